//! How every crate refuses a setting: by its key, so that a caller can point into a file.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{key}: {cause}")]
pub struct BadSetting {
    /// The dotted path to the setting. An element of a list is named by its index.
    pub key: String,
    /// What is wrong with it.
    pub cause: String,
    /// The names that would have been valid, nearest first, if the fault is an unknown name.
    pub choices: Vec<String>,
}

impl BadSetting {
    /// The setting at `key` is wrong, for this `cause`.
    pub fn new(key: impl Display, cause: impl Display) -> Self {
        Self { key: key.to_string(), cause: cause.to_string(), choices: Vec::new() }
    }

    /// The setting at `key` uses `name`, which is not one of the `valid` names for such a `thing`.
    pub fn unknown(
        key: impl Display,
        thing: &str,
        name: &str,
        valid: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let mut choices: Vec<String> = valid.into_iter().map(Into::into).collect();
        let lowercase = name.to_lowercase();
        let likeness = |choice: &str| {
            strsim::jaro_winkler(&lowercase, choice)
                + strsim::normalized_damerau_levenshtein(&lowercase, choice)
        };
        choices.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        Self { choices, ..Self::new(key, format!("unknown {thing} `{name}`")) }
    }

    /// The same fault, seen from the table that holds this one at `parent`.
    #[must_use]
    pub fn under(mut self, parent: impl Display) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        self.key = format!("{parent}{dot}{}", self.key);
        self
    }
}

/// Refuses the setting at `key` unless `holds`.
pub fn require(holds: bool, key: impl Display, cause: impl Display) -> Result<(), BadSetting> {
    holds.ok_or_else(|| BadSetting::new(key, cause))
}

/// Refuses the list at `key` if its `count` of elements is over `most`.
pub fn require_at_most(key: impl Display, count: usize, most: usize) -> Result<(), BadSetting> {
    require(count <= most, key, format_args!("there may be at most {most} of these"))
}

/// Refuses the setting at `key` unless its `value` lies in `range`.
pub fn require_within<T: PartialOrd + Display>(
    key: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), BadSetting> {
    let (low, high) = (range.start(), range.end());
    require(range.contains(&value), key, format_args!("must be from {low} to {high}, not {value}"))
}
