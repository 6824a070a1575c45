//! Scenarios: from the text of a file to a checked plan.

mod document;
mod experiment;
mod overrides;
mod plan;
mod robot;
pub(crate) mod sections;
mod source;

use std::path::Path;

use er_lanes::setting::BadSetting;
use er_physics::EngineKind;
use toml::{Table, Value};

use self::document::Document;
pub use self::experiment::Experiment;
use self::overrides::Key;
pub use self::overrides::Override;
pub use self::plan::{Plan, Stage};
use self::source::Source;
pub(crate) use self::source::read_text;
use crate::Error;

/// The version of the scenario format. A file that names none has this one's meaning.
const VERSION: i64 = 1;

/// A scenario with its caller's overrides made.
#[derive(Clone, Debug)]
pub struct Scenario {
    base: Experiment,
}

impl Scenario {
    /// The built-in scenario of this name, or else the one in this file.
    ///
    /// `overrides` hold in every stage, even one that sets the same key. The test's own `set` is
    /// made after them, so that runs which differ in training can share a test.
    pub fn open(name_or_file: impl AsRef<Path>, overrides: &[Override]) -> Result<Self, Error> {
        Self::new(Source::find(name_or_file.as_ref())?, overrides)
    }

    /// The scenario in `text`, called `name`.
    pub fn from_text(name: &str, text: &str, overrides: &[Override]) -> Result<Self, Error> {
        let source =
            Source { name: name.to_owned(), path: format!("{name}.toml"), text: text.to_owned() };
        Self::new(source, overrides)
    }

    /// Every built-in scenario.
    pub fn built_in() -> Result<Vec<Self>, Error> {
        er_scenarios::ALL.iter().map(|(name, _)| Self::open(name, &[])).collect()
    }

    fn new(source: Source, overrides: &[Override]) -> Result<Self, Error> {
        let mut document = Document::parse(source)?;
        for change in overrides {
            let written = document.set(change)?;
            yield_stages_to(&written, &mut document.tables);
        }
        if let Some(version) =
            document.tables.get("version").filter(|&version| *version != VERSION.into())
        {
            let cause = format!("this er reads scenarios of version {VERSION}, not {version}");
            return Err(document.blame(BadSetting::new("version", cause)));
        }
        Ok(Self { base: Experiment::new(document)? })
    }

    /// Its `name`, or else that of its file without the ending.
    pub fn name(&self) -> &str {
        self.base.sections.name.as_ref().unwrap_or(&self.base.document.source.name)
    }

    /// Its `title`, which may be empty.
    pub fn title(&self) -> &str {
        &self.base.sections.title
    }

    /// The seed of its run.
    pub fn seed(&self) -> u64 {
        self.base.sections.seed
    }

    /// The engine that its search uses, unless a stage says otherwise.
    pub fn search_engine(&self) -> EngineKind {
        self.base.sections.search.engine
    }

    /// The scenario without the changes of any stage or test.
    pub fn experiment(&self) -> &Experiment {
        &self.base
    }

    /// Checks every stage and the test.
    pub fn plan(self) -> Result<Plan, Error> {
        Plan::new(self)
    }

    /// The scenario with the changes of its test, and then with `overrides`.
    pub fn test(&self, overrides: &[Override]) -> Result<Experiment, Error> {
        let mut document = self.base.document.clone();
        let (of_test, of_rest): (Vec<_>, Vec<_>) = overrides
            .iter()
            .partition(|change| change.key().first().is_some_and(|section| section == "test"));
        of_test.into_iter().try_for_each(|change| document.set(change).map(drop))?;
        let set = document.read::<sections::Sections>()?.test.set;
        document.set_all("test.set", &set, &["world", "robot", "trial", "rule"])?;
        of_rest.into_iter().try_for_each(|change| document.set(change).map(drop))?;
        document.during = (!set.is_empty()).then(|| "the test".to_owned());
        Experiment::new(document)
    }

    /// A file that gives this scenario, with its overrides, name, seed and version written in.
    pub fn to_toml(&self) -> String {
        let mut tables = Table::new();
        tables.insert("version".to_owned(), VERSION.into());
        tables.insert("name".to_owned(), self.name().into());
        tables.insert("seed".to_owned(), (self.seed() as i64).into());
        tables.extend(self.base.document.tables.as_table().cloned().unwrap_or_default());
        tables.to_string()
    }
}

/// Keeps each stage from undoing the caller's changes to the keys `written`.
fn yield_stages_to(written: &[Key], tables: &mut Value) {
    let base = tables.clone();
    let is_written = |key: &Key| written.iter().any(|theirs| key.starts_with(theirs));
    let what_is_left = |change: &Override| match change.apply(&mut base.clone()) {
        Ok(keys) if keys.iter().any(is_written) => keys
            .into_iter()
            .filter(|key| !is_written(key))
            .map(|key| change.moved_to(key))
            .collect(),
        _ => vec![change.clone()],
    };
    for stage in tables.get_mut("stage").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(Value::Table(set)) = stage.get_mut("set") {
            let changes = Override::list(set);
            let left: Vec<_> = changes.iter().flat_map(what_is_left).collect();
            if left != changes {
                *set = Override::table(left);
            }
        }
    }
}
