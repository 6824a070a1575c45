//! A scenario's tables with their overrides made, which remembers where each value came from.

use std::sync::Arc;

use er_lanes::setting::BadSetting;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::overrides::{Key, Override, split};
use super::source::Source;
use crate::{Error, Origin, ScenarioError};

/// Who made a change.
#[derive(Clone, Debug)]
enum Author {
    /// The caller, with this override.
    Caller(Override),
    /// The scenario itself, at this key.
    Scenario(Key),
}

#[derive(Clone, Debug)]
pub(super) struct Document {
    pub source: Arc<Source>,
    pub tables: Value,
    /// Each key that was overridden, oldest first.
    changes: Vec<(Key, Author)>,
    /// The stage or test that these tables are for.
    pub during: Option<String>,
}

impl Document {
    pub fn parse(source: Source) -> Result<Self, Error> {
        let tables = source.text.parse::<Table>().map_err(|error| {
            let origin = source.origin(error.span().unwrap_or_default());
            Box::new(ScenarioError {
                fault: BadSetting::new("", error.message()),
                origin,
                during: None,
            })
        })?;
        Ok(Self {
            source: Arc::new(source),
            tables: tables.into(),
            changes: Vec::new(),
            during: None,
        })
    }

    /// Makes a change that the caller asked for, and returns the keys that it wrote.
    pub fn set(&mut self, change: &Override) -> Result<Vec<Key>, Error> {
        let written = change
            .leaves()
            .into_iter()
            .map(|leaf| self.change(&leaf, Author::Caller(change.clone())));
        Ok(written.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Makes the changes of the scenario's own `set` table at `key`, which may change `sections`.
    pub fn set_all(&mut self, key: &str, set: &Table, sections: &[&str]) -> Result<(), Error> {
        for change in Override::list(set) {
            let section = &change.key()[0];
            if !sections.contains(&section.as_str()) {
                let fault = BadSetting::unknown(
                    section,
                    "changeable section",
                    section,
                    sections.iter().copied(),
                );
                return Err(self.blame(fault.under(key)));
            }
            self.change(&change, Author::Scenario([split(key), change.key().clone()].concat()))?;
        }
        Ok(())
    }

    fn change(&mut self, change: &Override, author: Author) -> Result<Vec<Key>, Error> {
        let written = change.apply(&mut self.tables);
        let written = written
            .map_err(|fault| self.error(fault, self.origin_of(&author, &[], self.changes.len())))?;
        self.changes.extend(written.iter().map(|key| (key.clone(), author.clone())));
        Ok(written)
    }

    /// The tables as a `T`.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_path_to_error::deserialize(self.tables.clone()).map_err(|error| {
            let key = error.path().to_string().replace('[', ".").replace(']', "");
            self.blame(fault_from_serde(split(&key).join("."), error.inner().message()))
        })
    }

    /// The error for a `fault`, pointing at where its setting was written.
    pub fn blame(&self, fault: BadSetting) -> Error {
        let origin = self.origin(&split(&fault.key), self.changes.len());
        self.error(fault, origin)
    }

    fn error(&self, fault: BadSetting, origin: Origin) -> Error {
        Box::new(ScenarioError { fault, origin, during: self.during.clone() }).into()
    }

    /// Where `key` got the value that it had after the first `changes` changes.
    fn origin(&self, key: &Key, changes: usize) -> Origin {
        let (span, is_in_file) = self.source.locate(key);
        let made_it = |(changed, _): &(Key, Author)| {
            key.starts_with(changed) || (!is_in_file && changed.starts_with(key))
        };
        match self.changes[..changes].iter().rposition(made_it) {
            Some(at) => {
                let (changed, author) = &self.changes[at];
                self.origin_of(author, key.get(changed.len()..).unwrap_or_default(), at)
            }
            None => self.source.origin(span),
        }
    }

    fn origin_of(&self, author: &Author, inner: &[String], changes: usize) -> Origin {
        match author {
            Author::Caller(change) => Origin::Override(change.to_string()),
            Author::Scenario(key) => self.origin(&[key, inner].concat(), changes),
        }
    }
}

/// Turns serde's ``unknown field `a`, expected one of `b`, `c` `` into a fault with choices.
fn fault_from_serde(key: String, message: &str) -> BadSetting {
    let things =
        [("unknown field `", "key"), ("unknown variant `", "name"), ("unknown unit `", "unit")];
    let unknown = things.into_iter().find_map(|(opening, thing)| {
        let (name, valid) = message.strip_prefix(opening)?.rsplit_once("`, expected")?;
        Some(BadSetting::unknown(&key, thing, name, valid.split('`').skip(1).step_by(2)))
    });
    unknown.unwrap_or_else(|| {
        let plain = [
            ("missing field", "missing key"),
            ("invalid type: ", "found "),
            ("invalid value: ", "found "),
            ("unit variant, expected string only", "something that is not text, expected a name"),
            ("a sequence", "a list"),
            ("sequence", "a list"),
            ("found map", "found a table"),
            ("expected struct", "expected a table:"),
            ("expected usize", "expected a whole number, 0 or more"),
            ("expected u64", "expected a whole number, 0 or more"),
            ("expected u32", "expected a whole number, 0 or more"),
            ("expected f32", "expected a number"),
            ("expected f64", "expected a number"),
        ];
        let reword = |message: String, (from, to): (&str, &str)| message.replacen(from, to, 1);
        BadSetting::new(key, plain.into_iter().fold(message.to_owned(), reword))
    })
}
