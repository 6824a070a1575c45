//! Generates `docs/reference.md` and the JSON Schema from the code, and checks the committed ones.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;

use er_lab::Scenario;
use er_physics::{Model, RingKind, Signal};
use serde_json::Value;

/// Tables that several keys have, and that get one section under their own name.
const SHARED: [&str; 5] = ["Controller", "Place", "Ring", "Fault", "Locus"];

/// A scenario that has every kind of signal.
const EVERYTHING: &str = r#"
[world]
arena.width = 9
tile = 1
route = ["ZONE", "other"]
zone = [{ name = "ZONE", radius = 1 }, { name = "other", radius = 1, shade = 1, odour = 1, light = 1 }]
object = [{ name = "OBJECT" }]

[[robot]]
name = "TEAM"
model = "e-puck"
count = 2
gripper = true
battery.life = 1
variables.VARIABLE = 0
sonar = {}
range_finder = {}
whisker = {}
photoreceptor = {}
inputs = []
controller.kind = "feed-forward"

[trial]
steps = 1
fitness = 0
"#;

#[test]
fn the_committed_files_are_those_that_the_code_gives() {
    let schema = er_lab::schema();
    for (name, text) in
        [("scenario.schema.json", format!("{schema:#}\n")), ("reference.md", page(&schema))]
    {
        let path = format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("ER_REWRITE").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(path).unwrap() == text,
            "{name} is out of date: run `cargo xtask docs`"
        );
    }
}

fn page(schema: &Value) -> String {
    let mut page = "# Reference\n\n\
        Every key and signal of a [scenario file](scenarios.md). `cargo xtask docs` writes this page from the code.\n\n\
        A bare number is in SI units. A length, angle, time, speed, mass, force, ratio or count may also be\n\
        [a range](scenarios.md#amounts), unless its row says not. Keys in **bold** are needed.\n"
        .to_owned();
    section(&mut page, schema, "", schema);
    for name in SHARED {
        section(&mut page, schema, name, &schema["definitions"][name]);
    }
    presets(&mut page);
    signals(&mut page);
    page
}

/// The schema behind any reference, option or list, with its name and how deep it is in lists.
fn resolve<'a>(root: &'a Value, schema: &'a Value) -> (&'a Value, &'a str, usize) {
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return (&root["definitions"][name], name, 0);
    }
    if let Some(inner) = schema["allOf"].get(0).or(schema["anyOf"].get(0)) {
        return resolve(root, inner);
    }
    schema.get("items").map_or((schema, "", 0), |item| {
        let (inner, name, depth) = resolve(root, item);
        (inner, name, depth + 1)
    })
}

fn prose(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

/// Rounds away what an `f32` gains in becoming an `f64`, and gives nothing for an empty value.
fn shown(value: &Value) -> String {
    match value {
        Value::Number(number) => {
            format!("{:.5e}", number.as_f64().unwrap()).parse::<f64>().unwrap().to_string()
        }
        Value::Bool(_) => format!("`{value}`"),
        Value::String(text) if !text.is_empty() => format!("`{value}`"),
        Value::Array(ends) if ends.len() == 2 => {
            format!("{} to {}", shown(&ends[0]), shown(&ends[1]))
        }
        _ => String::new(),
    }
}

fn kind(root: &Value, schema: &Value) -> String {
    let plain = schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("string");
    match (schema["title"].as_str(), plain) {
        (Some(title), _) => title.to_owned(),
        (_, "object") if schema["additionalProperties"].is_object() => {
            format!("table of {}s", kind(root, resolve(root, &schema["additionalProperties"]).0))
        }
        (_, "object") => "table".to_owned(),
        (_, "integer") => "whole number".to_owned(),
        (_, "boolean") => "flag".to_owned(),
        (_, "string") => "string".to_owned(),
        (_, other) => other.to_owned(),
    }
}

fn choices(schema: &Value) -> String {
    let described = schema["oneOf"].as_array().into_iter().flatten();
    let described = described.map(|choice| format!("<br>`{}`: {}", choice["const"], prose(choice)));
    let bare =
        schema["enum"].as_array().into_iter().flatten().map(|choice| format!("<br>`{choice}`"));
    described.chain(bare).collect()
}

fn section(page: &mut String, root: &Value, title: &str, table: &Value) {
    let heading = if title.is_empty() { "The top level".to_owned() } else { format!("`{title}`") };
    writeln!(
        page,
        "\n## {heading}\n\n{}\n\n| Key | Type | Default | Meaning |\n|---|---|---|---|",
        prose(table)
    )
    .unwrap();
    let mut inner_tables = Vec::new();
    for (key, property) in table["properties"].as_object().unwrap() {
        let (schema, name, depth) = resolve(root, property);
        let mut kind = kind(root, schema);
        if schema.get("properties").is_some() {
            let path = if title.is_empty() { key.clone() } else { format!("{title}.{key}") };
            let target = if SHARED.contains(&name) { name } else { &path };
            let label = if SHARED.contains(&name) { name.to_lowercase() } else { kind };
            kind = format!("[{label}](#{})", target.replace('.', "").to_lowercase());
            inner_tables.extend((!SHARED.contains(&name)).then_some((path, schema)));
        }
        let is_needed =
            table["required"].as_array().is_some_and(|all| all.contains(&key.as_str().into()));
        let (bold, lists) = (if is_needed { "**" } else { "" }, " list".repeat(depth));
        let (default, meaning) = (shown(&property["default"]), prose(property) + &choices(schema));
        assert!(!meaning.is_empty(), "{title}.{key} has no doc comment");
        writeln!(page, "| {bold}`{key}`{bold} | {kind}{lists} | {default} | {meaning} |").unwrap();
    }
    inner_tables.into_iter().for_each(|(path, table)| section(page, root, &path, table));
}

fn presets(page: &mut String) {
    let bodies = Model::ALL.map(|(_, model)| serde_json::to_value(model.robot().body).unwrap());
    let names = Model::ALL.map(|(name, _)| format!("`\"{name}\"`")).join(" | ");
    writeln!(page, "\n## The models' defaults\n\n| `body` | {names} |\n|---|---|---|---|---|")
        .unwrap();
    for key in bodies[0].as_object().unwrap().keys() {
        writeln!(
            page,
            "| `{key}` | {} |",
            bodies.each_ref().map(|body| shown(&body[key])).join(" | ")
        )
        .unwrap();
    }

    page.push_str("\n| Model | Ring | Bearings | `spread` | `rays` | `range` | `noise` |\n|---|---|---|---|---|---|---|\n");
    let fitted = Model::ALL.into_iter().flat_map(|(name, model)| {
        model
            .robot()
            .rings
            .into_iter()
            .map(move |(kind, ring)| (format!("`\"{name}\"`"), kind, ring))
    });
    let degrees =
        |angle: er_physics::amount::Angle| format!("{}°", shown(&angle.low.to_degrees().into()));
    for (model, kind, ring) in
        fitted.chain(RingKind::ALL.map(|kind| ("Any other".to_owned(), kind, kind.ring())))
    {
        let bearings = match (ring.count, ring.arc) {
            (Some(count), Some(arc)) => format!("{count} over {}", degrees(arc)),
            (Some(count), None) => format!("{count} all round"),
            _ => ring.bearings.iter().copied().map(degrees).collect::<Vec<_>>().join(", "),
        };
        let (name, spread, rays, range, noise) =
            (kind.name(), degrees(ring.spread), ring.rays, ring.range.low, ring.noise.low);
        writeln!(
            page,
            "| {model} | `{name}` | {bearings} | {spread} | {rays} | {range} | {noise} |"
        )
        .unwrap();
    }
}

fn signals(page: &mut String) {
    let scenario = Scenario::from_text("everything", EVERYTHING, &[]).unwrap();
    let all = scenario.experiment().setup().unwrap().signals(0);
    let sections = [
        (
            "Signals",
            "What [formulas](formulas.md) read, and controllers never see. `ZONE`, `OBJECT` and `TEAM` stand for names. An\nevent is 1 after the step in which it happens and 0 otherwise, so use `ever(...)` or `sum(...)` to score it.",
        ),
        (
            "Sensors",
            "What a robot's `inputs` are chosen from. Each is also a signal, whether it is an input or not: its reading at\nthe start of the last step. `N` is a sensor's number in its ring, from 0.",
        ),
    ];
    for (title, introduction) in sections {
        writeln!(page, "\n## {title}\n\n{introduction}\n\n| Name | Value |\n|---|---|").unwrap();
        let (mut rows, mut seen) = (Vec::<(Vec<String>, &str)>::new(), HashSet::new());
        for (name, signal) in all.iter().filter(|(name, _)| !name.contains("other")) {
            let general = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let name = format!("`{general}{}`", if general == name { "" } else { "N" });
            if matches!(signal, Signal::Sensor(_)) != (title == "Sensors")
                || !seen.insert(name.clone())
            {
                continue;
            }
            match rows.iter_mut().find(|(_, meaning)| *meaning == signal.meaning()) {
                Some((names, _)) => names.push(name),
                None => rows.push((vec![name], signal.meaning())),
            }
        }
        rows.iter().for_each(|(names, meaning)| {
            writeln!(page, "| {} | {meaning} |", names.join(", ")).unwrap()
        });
    }
}
