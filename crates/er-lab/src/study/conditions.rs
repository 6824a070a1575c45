//! A study's conditions: its list, crossed with its grid.

use std::collections::HashSet;

use er_lanes::setting::{BadSetting, require, require_within};
use serde::Deserialize;
use toml::{Table, Value};

use super::results::Measure;
use super::{MOST_RUNS, Sections, check_label};
use crate::scenario::Document;
use crate::{Error, Origin, Override};

const MOST_CONDITIONS: usize = 10_000;
/// The most of a name that goes into a folder's.
const LONGEST_STEM: usize = 48;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ConditionSection {
    name: String,
    pub seeds: Option<usize>,
    pub scenario: Option<String>,
    #[serde(default)]
    set: Table,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Condition {
    pub name: String,
    pub seeds: usize,
    /// The name or the path of its scenario.
    pub scenario: String,
    /// Its overrides in order, each with the key of the study that gives it.
    pub changes: Vec<(Override, String)>,
    /// What its plan measures, and the index of that plan's last stage, once those are known.
    pub measures: Vec<Measure>,
    pub last_stage: usize,
}

impl Condition {
    pub fn all(study: &Sections) -> Result<Vec<Self>, BadSetting> {
        let written_at = |key: &str, set: &Table| {
            let with_key =
                |change: Override| (change.clone(), format!("{key}.{}", change.key().join(".")));
            Override::list(set).into_iter().map(with_key).collect::<Vec<_>>()
        };
        let mut common = written_at("set", &study.set);
        common.extend(
            study.budget.map(|steps| (Override::new("budget", steps), "budget".to_owned())),
        );

        let (mut conditions, mut names) = (Vec::new(), HashSet::new());
        for (index, ConditionSection { name, seeds, scenario, set }) in
            study.condition.iter().enumerate()
        {
            let key = format!("condition.{index}");
            check_label(&format!("{key}.name"), name)?;
            require(names.insert(name), format!("{key}.name"), "another condition has this name")?;
            let changes = [&common[..], &written_at(&format!("{key}.set"), set)].concat();
            let seeds = seeds.unwrap_or(study.seeds);
            require_within(format!("{key}.seeds"), seeds, 1..=MOST_RUNS)?;
            let scenario = scenario.as_ref().unwrap_or(&study.scenario).clone();
            conditions.push(Self {
                name: name.clone(),
                seeds,
                scenario,
                changes,
                ..Self::default()
            });
        }
        if conditions.is_empty() {
            let name = if study.grid.is_empty() { "all" } else { "" };
            conditions.push(Self {
                name: name.to_owned(),
                seeds: study.seeds,
                scenario: study.scenario.clone(),
                changes: common,
                ..Self::default()
            });
        }
        let seeds = conditions.iter().map(|own| own.seeds).max().unwrap_or(1);
        for (key, values) in axes("", &study.grid)? {
            require_room(&format!("grid.{key}"), conditions.len() * values.len(), seeds)?;
            conditions = conditions
                .iter()
                .flat_map(|own| values.iter().map(|value| own.with(&key, value)))
                .collect();
        }
        require_room("seeds", conditions.len(), seeds)?;

        let reseeds = conditions
            .iter()
            .flat_map(|own| &own.changes)
            .find(|(change, _)| change.section() == "seed");
        reseeds.map_or(Ok(()), |(_, key)| {
            Err(BadSetting::new(key, "a study's seeds are set by `seeds` and `first_seed`"))
        })?;
        let mut folders = HashSet::new();
        for own in &conditions {
            let cause =
                format!("two conditions are both `{}`, or differ only in capitals", own.name);
            let key = if study.grid.is_empty() { "condition" } else { "grid" };
            require(folders.insert(own.folder().to_lowercase()), key, cause)?;
        }
        Ok(conditions)
    }

    /// This condition at one `value` of the grid's `key`.
    fn with(&self, key: &str, value: &Value) -> Self {
        let shown =
            value.as_str().map_or(value.to_string(), str::to_owned).replace(char::is_control, " ");
        let comma = if self.name.is_empty() { "" } else { ", " };
        let change = (Override::new(key, value.clone()), format!("grid.{key}"));
        Self {
            name: format!("{}{comma}{key}={shown}", self.name),
            changes: [&self.changes[..], &[change]].concat(),
            seeds: self.seeds,
            scenario: self.scenario.clone(),
            ..Self::default()
        }
    }

    /// The name of its folder: its own if that is safe everywhere, or else a likeness and a hash.
    pub fn folder(&self) -> String {
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
        let stem: String = self.name.chars().map(plain).take(LONGEST_STEM).collect();
        let device = stem.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
        let is_reserved = ["con", "prn", "aux", "nul", "com", "lpt"].contains(&device.as_str());
        if stem == self.name && !is_reserved {
            stem
        } else {
            format!("{stem}-{:08x}", crc32fast::hash(self.name.as_bytes()))
        }
    }

    /// Points an `error` in one of its overrides into the `study`.
    pub fn blame(&self, error: Error, study: &Document) -> Error {
        let Error::Scenario(mut error) = error else { return error };
        let is_at_fault = |change: &Override| error.origin == Origin::Override(change.to_string());
        if let Some((_, key)) = self.changes.iter().rfind(|(change, _)| is_at_fault(change)) {
            error.origin = study.origin_of_key(key);
        }
        let within = error.during.map_or(String::new(), |during| format!("{during} of "));
        error.during = Some(format!("{within}condition `{}`", self.name));
        error.into()
    }
}

/// Each dotted key of a `grid` with its values, in the order of the file.
fn axes<'a>(prefix: &str, grid: &'a Table) -> Result<Vec<(String, &'a [Value])>, BadSetting> {
    let mut found = Vec::new();
    for (key, value) in grid {
        let key = format!("{prefix}{key}");
        match value {
            Value::Table(inner) => found.extend(axes(&format!("{key}."), inner)?),
            Value::Array(values) if !values.is_empty() => found.push((key, &values[..])),
            _ => {
                return Err(BadSetting::new(
                    format!("grid.{key}"),
                    "must be a list of values to try",
                ));
            }
        }
    }
    Ok(found)
}

fn require_room(key: &str, conditions: usize, seeds: usize) -> Result<(), BadSetting> {
    let cause =
        format!("a study may have at most {MOST_CONDITIONS} conditions and {MOST_RUNS} runs");
    require(conditions <= MOST_CONDITIONS && conditions * seeds <= MOST_RUNS, key, cause)
}
