//! Scenarios: from the text of a file to a checked plan.

mod arena;
mod checks;
mod defaults;
mod difference;
mod document;
mod experiment;
mod genes;
mod map;
mod overrides;
mod parameter;
mod plan;
mod resolved;
mod robot;
pub(crate) mod sections;
mod socket;
mod source;
mod supervisor;
mod task;
pub(crate) mod words;

use std::path::{Path, PathBuf};

use er_lanes::setting::BadSetting;
use er_physics::EngineKind;

pub(crate) use self::checks::check_trials;
pub(crate) use self::difference::require_same;
pub(crate) use self::document::Document;
pub use self::experiment::Experiment;
pub use self::overrides::Override;
pub use self::plan::{ExtraTest, Plan, Stage};
pub(crate) use self::socket::Socket;
pub(crate) use self::source::{Source, read_text, read_text_within};
pub(crate) use self::supervisor::{Move, Supervisor};
use crate::Error;

/// The version of the scenario format. A file that names none has this one's meaning.
const VERSION: i64 = 1;

/// The sections that a test can change.
const OF_A_TEST: &[&str] = &["map", "world", "robot", "task", "controller", "trial", "rule"];
/// The sections that a stage can change.
const OF_A_STAGE: &[&str] =
    &["map", "world", "robot", "task", "controller", "trial", "rule", "search", "validation"];

/// The JSON Schema of a scenario file, for editors.
pub fn schema() -> serde_json::Value {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<sections::Sections>().to_value()
}

/// A scenario with its caller's overrides made.
#[derive(Clone, Debug)]
pub struct Scenario {
    base: Experiment,
    /// Changes that are made again after each stage's own.
    every_stage: Vec<Override>,
}

impl Scenario {
    /// The built-in scenario of this name, or else the one in this file.
    ///
    /// `overrides` hold in every stage, even one that sets the same key. The test's own `set` is
    /// made after them, so that runs which differ in training can share a test.
    pub fn open(name_or_file: impl AsRef<Path>, overrides: &[Override]) -> Result<Self, Error> {
        Self::new(Source::find(name_or_file.as_ref(), "scenario", er_scenarios::ALL)?, overrides)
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
        Self::of(Document::parse(source)?, overrides)
    }

    pub(crate) fn of(mut document: Document, overrides: &[Override]) -> Result<Self, Error> {
        if document.has("scenario") && !document.has("trial") {
            return Err(document
                .blame(BadSetting::new("scenario", "this is a study, which `er study` runs")));
        }
        overrides.iter().try_for_each(|change| document.set(change))?;
        document.require_version("scenarios", VERSION)?;
        let base = Experiment::new(document)?;
        let mut every_stage = base.sections.every_stage.clone();
        if !base.sections.stage.is_empty() {
            every_stage.extend(
                overrides.iter().filter(|change| OF_A_STAGE.contains(&change.section())).cloned(),
            );
        }
        Ok(Self { base, every_stage })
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

    /// Whether what it starts from depends on its seed.
    pub(crate) fn starts_by_seed(&self) -> bool {
        self.base.sections.start.as_ref().is_some_and(|path| path.contains("{seed}"))
    }

    /// The run or champion that it starts from.
    fn start(&self) -> Option<PathBuf> {
        let path = self.base.sections.start.as_ref()?.replace("{seed}", &self.seed().to_string());
        Some(self.base.document.source.folder().join(path))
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
        let mut document = self.as_tested(self.base.sections.stage.len().saturating_sub(1))?;
        let (of_test, of_rest): (Vec<_>, Vec<_>) =
            overrides.iter().partition(|change| ["test", "seed"].contains(&change.section()));
        of_test.into_iter().try_for_each(|change| document.set(change))?;
        let set = sections::Sections::read(&document)?.test.set;
        document.set_all("test.set", &set, OF_A_TEST)?;
        of_rest.into_iter().try_for_each(|change| document.set_within(change, OF_A_TEST))?;
        document.during = (!set.is_empty()).then(|| "the test".to_owned());
        let experiment = Experiment::new(document)?;
        let pairs = experiment.sections.controllers().zip(self.base.sections.controllers());
        let changed = pairs
            .filter(|((_, new), (_, old))| new.text != old.text)
            .map(|((key, _), _)| key)
            .next();
        let Some(key) = changed else { return Ok(experiment) };
        let cause = r#"a test scores the champion. To score a text, `er run` it with `search = { kind = "lifetime", generations = 1, rules.rate = 0 }`"#;
        Err(experiment.blame(BadSetting::new(format!("{key}.text"), cause)))
    }

    /// Its tables in the stage with this `index`, or as they are if it lists none.
    fn in_stage(&self, index: usize) -> Result<Document, Error> {
        let mut document = self.base.document.clone();
        if let Some(section) = self.base.sections.stage.get(index) {
            document.set_all(&format!("stage.{index}.set"), &section.set, OF_A_STAGE)?;
            let label = if section.name.is_empty() {
                (index + 1).to_string()
            } else {
                format!("`{}`", section.name)
            };
            document.during = (!section.set.is_empty()).then(|| format!("stage {label}"));
        }
        self.every_stage.iter().try_for_each(|change| document.set_within(change, OF_A_STAGE))?;
        Ok(document)
    }

    /// What a test's changes are made to. An embedded learner is tested on the robot as it is in the
    /// `stage` with this index.
    fn as_tested(&self, stage: usize) -> Result<Document, Error> {
        if self.base.sections.embedded.is_some() {
            self.in_stage(stage)
        } else {
            Ok(self.base.document.clone())
        }
    }
}
