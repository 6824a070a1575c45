//! A scenario's tables with their overrides made, which remembers where each value came from.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use er_lanes::setting::BadSetting;
use er_rules::TextError;
use er_tasks::{Puzzle, Rig};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::overrides::{Key, Override, split};
use super::source::{Source, read_text};
use crate::{Error, Map, Origin, ScenarioError};

/// Who made a change.
#[derive(Clone, Debug)]
enum Author {
    /// The caller, with this override.
    Caller(Override),
    /// The scenario itself, at this key.
    Scenario(Key),
}

type Built = (Option<Arc<Puzzle>>, Option<Arc<str>>);

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub source: Arc<Source>,
    /// The maps read so far, shared with every stage and test that is derived from this.
    maps: Arc<Mutex<BTreeMap<String, Map>>>,
    /// The same for the puzzles built so far, each with the text of its file, by the settings that made it.
    puzzles: Arc<Mutex<BTreeMap<String, Built>>>,
    pub tables: Value,
    /// Each key that was overridden, oldest first.
    changes: Vec<(Key, Author)>,
    /// The stage or test that these tables are for.
    pub during: Option<String>,
    /// The run's own seed, once that is known. A later test may have another.
    pub run_seed: Option<u64>,
}

impl Document {
    pub fn parse(source: Source) -> Result<Self, Error> {
        let tables = source.text.parse::<Table>().map_err(|error| {
            let span = error.span().unwrap_or_default();
            let line = source.text.lines().nth(source.text.bytes().take(span.start).filter(|&it| it == b'\n').count());
            // Text that is pasted from a page or a slide has these, and they are hard to see.
            let cause = match line.and_then(|line| line.chars().find(|it| "\u{a0}\u{200b}\u{202f}“”‘’".contains(*it))) {
                Some(odd) => format!("{}; this line has U+{:04X}, where TOML needs a plain space or a straight quote", error.message(), u32::from(odd)),
                None => error.message().to_owned(),
            };
            Box::new(ScenarioError { fault: BadSetting::new("", cause), origin: source.origin(span), during: None })
        })?;
        Ok(Self {
            source: Arc::new(source),
            maps: Arc::default(),
            puzzles: Arc::default(),
            tables: tables.into(),
            changes: Vec::new(),
            run_seed: None,
            during: None,
        })
    }

    /// Refuses a file that names a version of these `files` other than the `known` one.
    pub fn require_version(&self, files: &str, known: i64) -> Result<(), Error> {
        match self.tables.get("version").filter(|&version| *version != known.into()) {
            None => Ok(()),
            Some(other) => {
                let cause = format!("this er reads {files} of version {known}, not {other}");
                Err(self.blame(BadSetting::new("version", cause)))
            }
        }
    }

    /// Whether it has a value at this dotted `key`.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The value there.
    pub fn get(&self, key: &str) -> Option<&Value> {
        split(key).iter().try_fold(&self.tables, |value, step| {
            step.parse::<usize>().map_or_else(|_| value.get(step), |index| value.get(index))
        })
    }

    /// The keys, with lists' elements by index, that an override of this `key` would write.
    pub fn places(&self, key: &str) -> Vec<String> {
        let written = Override::new(key, 0).apply(&mut self.tables.clone()).unwrap_or_default();
        written.iter().map(|key| key.join(".")).collect()
    }

    /// Makes a change that the caller asked for.
    pub fn set(&mut self, change: &Override) -> Result<(), Error> {
        change
            .leaves()
            .iter()
            .try_for_each(|leaf| self.change(leaf, Author::Caller(change.clone())))
    }

    /// As [`set`](Self::set), for a change that must be to one of `sections`.
    pub fn set_within(&mut self, change: &Override, sections: &[&str]) -> Result<(), Error> {
        check_section(change, sections)
            .map_err(|fault| self.error(fault, Origin::Override(change.to_string())))?;
        self.set(change)
    }

    /// Makes the changes of the scenario's own `set` table at `key`, which may change `sections`.
    pub fn set_all(&mut self, key: &str, set: &Table, sections: &[&str]) -> Result<(), Error> {
        for change in Override::list(set) {
            let author = Author::Scenario([split(key), change.key().clone()].concat());
            check_section(&change, sections).map_err(|fault| self.blame_author(fault, &author))?;
            self.change(&change, author)?;
        }
        Ok(())
    }

    fn change(&mut self, change: &Override, author: Author) -> Result<(), Error> {
        let written =
            change.apply(&mut self.tables).map_err(|fault| self.blame_author(fault, &author))?;
        self.changes.extend(written.into_iter().map(|key| (key, author.clone())));
        Ok(())
    }

    fn blame_author(&self, fault: BadSetting, author: &Author) -> Error {
        self.error(fault, self.origin_of(author, &[], self.changes.len()))
    }

    /// The map in `file`, which is read only once.
    pub fn map(&self, file: &str) -> Result<Map, Error> {
        let mut maps = self.maps.lock().unwrap_or_else(PoisonError::into_inner);
        if !maps.contains_key(file) {
            maps.insert(file.to_owned(), Map::read(&self.source.folder().join(file))?);
        }
        Ok(maps[file].clone())
    }

    /// Gives a `rig` its puzzle, which is built only once. Returns the text of its file: that which is
    /// `saved` in a run folder's scenario, or else what the file holds.
    pub fn build(
        &self,
        rig: &mut Rig,
        saved: &BTreeMap<String, String>,
    ) -> Result<Option<Arc<str>>, Error> {
        let (mut puzzles, key) =
            (self.puzzles.lock().unwrap_or_else(PoisonError::into_inner), format!("{rig:?}"));
        if !puzzles.contains_key(&key) {
            let read = |(key, path): (&str, &str)| {
                let text = saved
                    .get(path)
                    .cloned()
                    .map_or_else(|| read_text(&self.source.folder().join(path)), Ok);
                text.map(Arc::<str>::from).map_err(|error| self.blame(BadSetting::new(key, error)))
            };
            let text = rig.file().map(read).transpose()?;
            let puzzle = rig.build(text.as_deref()).map_err(|fault| self.blame(fault))?;
            puzzles.insert(key.clone(), (puzzle.map(Arc::new), text));
        }
        rig.puzzle.clone_from(&puzzles[&key].0);
        Ok(puzzles[&key].1.clone())
    }

    /// The tables as a `T`.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_path_to_error::deserialize(self.tables.clone()).map_err(|error| {
            let key = error.path().to_string().replace('[', ".").replace(']', "");
            let key = split(&key);
            self.blame(fault_from_serde(
                key.join("."),
                error.inner().message(),
                self.names_beside(&key),
            ))
        })
    }

    /// If `key` is in an element of a list, the elements' names: an override may have meant one.
    fn names_beside(&self, key: &[String]) -> Vec<&str> {
        let [to_list @ .., _, _] = key else { return Vec::new() };
        let list = to_list.iter().try_fold(&self.tables, |value, step| value.get(step));
        let elements = list.and_then(Value::as_array).into_iter().flatten();
        let names = elements.filter_map(|element| element.get("name")?.as_str());
        names.filter(|_| !self.source.locate(key).1).collect()
    }

    /// The error for a `fault`, pointing at where its setting was written.
    pub fn blame(&self, fault: BadSetting) -> Error {
        let origin = self.origin_of_key(&fault.key);
        self.error(fault, origin)
    }

    /// The error for a fault in the `text` at `key`, pointing at that very place in the file.
    pub fn blame_text(&self, key: &str, text: &str, error: TextError) -> Error {
        let (mut origin, mut place) = (self.origin_of_key(key), (error.line, error.column));
        if let Origin::File { text: file, span, .. } = &mut origin
            && let Some(start) = find_line(&file[span.clone()], text, error.span.start)
        {
            let start = span.start + start;
            let mut lines = file[..start].split('\n');
            place = (
                lines.clone().count(),
                lines.next_back().map_or(0, |line| line.chars().count()) + 1,
            );
            *span = start..start + error.span.len();
        }
        let cause = format!("line {}, column {}: {}", place.0, place.1, error.cause);
        self.error(BadSetting { key: key.to_owned(), cause, choices: error.choices }, origin)
    }

    /// Where the value at a dotted `key` was written.
    pub fn origin_of_key(&self, key: &str) -> Origin {
        self.origin(&split(key), self.changes.len())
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

/// Where the byte `at` of a string's `text` is in its `source`, unless an escape hides that line.
fn find_line(source: &str, text: &str, at: usize) -> Option<usize> {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().filter(|line| !line.is_empty())?;
    let earlier = text[..start].matches(line).count();
    source.match_indices(line).nth(earlier).map(|(found, _)| found + at - start)
}

fn check_section(change: &Override, sections: &[&str]) -> Result<(), BadSetting> {
    let section = change.section();
    if sections.contains(&section) {
        return Ok(());
    }
    let fault = BadSetting::unknown(section, "section", section, sections.iter().copied());
    Err(BadSetting {
        cause: format!("`{section}` is not a section that can be changed here"),
        ..fault
    })
}

/// Turns serde's ``unknown field `a`, expected one of `b`, `c` `` into a fault with choices.
fn fault_from_serde(key: String, message: &str, other_choices: Vec<&str>) -> BadSetting {
    let things =
        [("unknown field `", "key"), ("unknown variant `", "name"), ("unknown unit `", "unit")];
    let unknown = things.into_iter().find_map(|(opening, thing)| {
        let (name, valid) = message.strip_prefix(opening)?.rsplit_once("`, expected")?;
        Some(BadSetting::unknown(
            &key,
            thing,
            name,
            valid.split('`').skip(1).step_by(2).chain(other_choices.iter().copied()),
        ))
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
