//! The one way to vary an experiment: `key = value` changes to a scenario's tables.
//!
//! In a list of tables, a key may name an element by its index or its `name`, or name none and so
//! change them all.

use std::fmt;
use std::str::FromStr;

use er_lanes::setting::BadSetting;
use serde::{Deserialize, Deserializer};
use toml::{Table, Value};

/// The steps of a dotted key.
pub(crate) type Key = Vec<String>;

/// Real keys are under ten steps long. The limit bounds the recursion.
const LONGEST_KEY: usize = 64;

pub(super) fn split(key: &str) -> Key {
    key.split('.').map(str::trim).filter(|step| !step.is_empty()).map(str::to_owned).collect()
}

/// One change to a scenario, parsed from `KEY=VALUE`. A value that is not TOML is taken as text.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    key: Key,
    value: Value,
}

impl Override {
    /// Sets the dotted `key` to `value`.
    pub fn new(key: &str, value: impl Into<Value>) -> Self {
        Self { key: split(key), value: value.into() }
    }

    /// The changes in a `set` table, one for each value that is not itself a table. The general
    /// come before the specific, whatever order they were written in.
    pub(crate) fn list(set: &Table) -> Vec<Self> {
        let mut changes = Self { key: Key::new(), value: set.clone().into() }.leaves();
        changes.retain(|change| !change.key.is_empty());
        changes.sort_by(|a, b| (a.key.len(), &a.key).cmp(&(b.key.len(), &b.key)));
        changes
    }

    /// This change, as changes to single values: a table changes only the keys that it lists.
    pub(super) fn leaves(&self) -> Vec<Self> {
        let Some(table) = self.value.as_table().filter(|table| !table.is_empty()) else {
            return vec![self.clone()];
        };
        let inner = |(key, value): (&String, &Value)| {
            Self { key: [self.key.clone(), split(key)].concat(), value: value.clone() }.leaves()
        };
        table.iter().flat_map(inner).collect()
    }

    /// The first step of its key.
    pub(crate) fn section(&self) -> &str {
        self.key.first().map_or("", String::as_str)
    }

    pub(crate) fn key(&self) -> &Key {
        &self.key
    }

    /// Makes the change, and returns the keys that it wrote, with list elements named by index.
    pub(super) fn apply(&self, scenario: &mut Value) -> Result<Vec<Key>, BadSetting> {
        let mut written = Vec::new();
        let result = if self.key.len() > LONGEST_KEY {
            Err(format!("a key may have at most {LONGEST_KEY} parts"))
        } else {
            self.write(scenario, &self.key, Key::new(), &mut written)
        };
        result.map(|()| written).map_err(|cause| BadSetting::new(self.key.join("."), cause))
    }

    fn write(
        &self,
        target: &mut Value,
        rest: &[String],
        at: Key,
        written: &mut Vec<Key>,
    ) -> Result<(), String> {
        let Some((step, later)) = rest.split_first() else {
            if !(target.is_table() && self.value.is_table()) {
                target.clone_from(&self.value);
            }
            written.push(at);
            return Ok(());
        };
        let below = |step: String| [&at[..], &[step]].concat();
        match target {
            Value::Table(table) => {
                let entry = table.entry(step).or_insert_with(|| Table::new().into());
                self.write(entry, later, below(step.clone()), written)
            }
            Value::Array(list) => {
                let is_named =
                    |element: &Value| element.get("name").and_then(Value::as_str) == Some(step);
                match step.parse().ok().or_else(|| list.iter().position(is_named)) {
                    Some(index) if index < list.len() => {
                        self.write(&mut list[index], later, below(index.to_string()), written)
                    }
                    Some(_) => Err(format!(
                        "`{}` has {} elements, numbered from 0",
                        at.join("."),
                        list.len()
                    )),
                    None if list.is_empty() => Err(format!("`{}` is empty", at.join("."))),
                    None => list.iter_mut().enumerate().try_for_each(|(index, element)| {
                        self.write(element, rest, below(index.to_string()), written)
                    }),
                }
            }
            _ => Err(format!("`{}` is a single value, so it has no `{step}`", at.join("."))),
        }
    }
}

impl FromStr for Override {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<Self, BadSetting> {
        let parts = text.split_once('=').filter(|(key, _)| !split(key).is_empty());
        let (key, value) = parts
            .ok_or_else(|| BadSetting::new(text, "write KEY=VALUE, such as trial.steps=300"))?;
        let value = value.trim();
        match value.parse::<Value>() {
            Ok(value) => Ok(Self::new(key, value)),
            Err(error) if value.starts_with(['[', '{', '"']) => Err(BadSetting::new(
                key,
                format!("{}; text in a list or table needs quotes", error.message()),
            )),
            Err(_) => Ok(Self::new(key, value)),
        }
    }
}

impl<'de> Deserialize<'de> for Override {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl fmt::Display for Override {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}={}", self.key.join("."), self.value)
    }
}
