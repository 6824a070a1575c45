//! Defaults that depend on other keys: a robot's figures on its model, the arena on the map, and the
//! engines on the task, and the search on whether every controller learns.

use er_lanes::setting::BadSetting;
use er_physics::{Model, RingKind};
use er_tasks::RigKind;
use serde::Serialize;
use toml::{Table, Value};

use super::Override;
use super::document::Document;
use crate::Error;

/// The two ways to lay out a ring. A file that uses one gets no default from the other.
const RIVALS: [(&str, &[&str]); 2] = [("bearings", &["count", "arc"]), ("count", &["bearings"])];

/// `document` with those defaults written in.
pub(super) fn fill_in(document: &Document) -> Result<Document, Error> {
    let mut document = document.clone();
    if document.has("map") {
        if document.has("world.arena") {
            let cause = "the map gives the arena, so leave this out";
            return Err(document.blame(BadSetting::new("world.arena", cause)));
        }
        // It stands in until the map has been read.
        document.set(&Override::new("world.arena.width", 1))?;
    }
    if let Some(kind) =
        document.get("task.kind").and_then(|kind| kind.clone().try_into::<RigKind>().ok())
    {
        for key in ["search.engine", "test.engine"] {
            if !document.has(key) {
                document.set(&Override::new(key, kind.engine().to_string()))?;
            }
        }
    }
    if document.has("learner") && document.has("task") && !document.has("controller.kind") {
        document.set(&Override::new("controller.kind", "learner"))?;
    }
    let has_hierarchy =
        ["option", "subtask", "levels"].iter().any(|key| document.has(&format!("learner.{key}")));
    if has_hierarchy && !document.has("learner.kind") {
        return Err(document.blame(BadSetting::new(
            "learner",
            "it has a hierarchy, so say which `kind` is to use that",
        )));
    }
    let learns = |key: &str| {
        matches!(document.get(key).and_then(Value::as_str), Some("learner" | "subsumption"))
    };
    let teams = document.get("robot").and_then(Value::as_array).map_or(0, Vec::len);
    let all_learn =
        teams > 0 && (0..teams).all(|team| learns(&format!("robot.{team}.controller.kind")));
    if (all_learn || learns("controller.kind")) && !document.has("search.kind") {
        document.set(&Override::new("search.kind", "lifetime"))?;
    }
    let robots = document.tables.get_mut("robot").and_then(Value::as_array_mut);
    robots.into_iter().flatten().filter_map(Value::as_table_mut).for_each(fill_in_robot);
    Ok(document)
}

fn fill_in_robot(robot: &mut Table) {
    // A model that is wrong is reported when the robot is read.
    let model = robot.get("model").and_then(|model| model.clone().try_into::<Model>().ok());
    let mut preset = model.unwrap_or_default().robot();
    fill_in_table(robot, "body", &preset.body);
    for kind in RingKind::ALL {
        if preset.rings.contains_key(&kind) || robot.contains_key(kind.name()) {
            fill_in_table(robot, kind.name(), preset.ring(kind));
        }
    }
}

fn fill_in_table(robot: &mut Table, key: &str, defaults: &impl Serialize) {
    let Value::Table(table) = robot.entry(key).or_insert(Table::new().into()) else { return };
    let mut defaults = Table::try_from(defaults).expect("a preset is plain data");
    for (_, rivals) in RIVALS.iter().filter(|(own, _)| table.contains_key(*own)) {
        defaults.retain(|key, _| !rivals.contains(&key));
    }
    for (key, value) in defaults {
        table.entry(key).or_insert(value);
    }
}
