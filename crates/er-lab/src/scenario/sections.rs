//! The sections of a scenario file. Those of the world and the trial belong to their own crates.

use std::collections::BTreeMap;

use er_evo::Choices;
use er_physics::{EngineKind, World};
use er_tasks::formula::Formula;
use er_tasks::{Rig, Rule, Trial};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Table;

use super::Override;
use super::document::Document;
use super::map::MapSection;
use super::parameter::Parameter;
use super::robot::RobotSection;
use crate::controllers::ControllerSection;
use crate::embedded::EmbeddedSection;
use crate::evolution::SearchSection;
use crate::learning::LearnerSection;
use crate::{Error, Map, Recording};

/// An experiment for er.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Scenario", extend("required" = ["trial"]))]
pub(crate) struct Sections {
    /// The version of this format.
    #[serde(default = "one", rename = "version")]
    _version: u64,
    /// Names the run folder. Without this, the file's name does.
    pub name: Option<String>,
    /// What it is about, in a line.
    #[serde(default)]
    pub title: String,
    /// Names the result.
    #[serde(default = "one")]
    pub seed: u64,
    /// Overrides, as `KEY=VALUE`, that are made again after each stage's own. A run folder's
    /// scenario keeps its `--set`s here.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub every_stage: Vec<Override>,
    /// A floor plan in another file.
    pub map: Option<MapSection>,
    /// In a run folder's scenario, what its maps held. Delete it to read the files again.
    #[serde(default)]
    #[schemars(with = "Anything")]
    pub saved_maps: BTreeMap<String, Map>,
    /// The same for its recordings.
    #[serde(default)]
    #[schemars(with = "Anything")]
    pub saved_recordings: BTreeMap<String, Recording>,
    /// The same for the table or the map of its `task`.
    #[serde(default)]
    pub saved_files: BTreeMap<String, String>,
    /// Everything but the robots. A scenario needs this, a `map` or a `task`.
    pub world: Option<World>,
    /// The teams of robots in it.
    #[serde(default)]
    pub robot: Vec<RobotSection>,
    /// In place of a world and robots: [a body with legs](legs.md), or [a problem for a learner](learning.md#tasks).
    pub task: Option<Rig>,
    /// What drives the `task`. With a `learner`, it is that by default.
    pub controller: Option<ControllerSection>,
    /// How a controller of the kind `"learner"` plans or learns.
    #[serde(default)]
    pub learner: LearnerSection,
    /// How a trial is run and judged.
    pub trial: Trial,
    /// What happens to the world during a trial.
    #[serde(default)]
    pub rule: Vec<Rule>,
    /// Starts the search from the populations of this run folder, or from this `champion.json`. The
    /// path is from the folder of the scenario file, and `{seed}` in it stands for the seed.
    pub start: Option<String>,
    /// Ends the search with the generation that reaches this many control steps. The last stage
    /// goes on until then, whatever its `search.generations`.
    pub budget: Option<f64>,
    /// Settings that make the task easier or harder. They are logged, and `search.shaping` can tune them.
    #[serde(default)]
    pub parameter: Vec<Parameter>,
    /// How controllers are evolved.
    #[serde(default)]
    pub search: SearchSection,
    /// How the leaders are compared along the way.
    #[serde(default)]
    pub validation: Validation,
    /// The stages of the search, in order. Without any, there is one with no changes.
    #[serde(default)]
    pub stage: Vec<StageSection>,
    /// Makes the search go on in a model, beside a robot that uses what it finds. The stages are then
    /// what happens to that robot, and the search is not told of them.
    pub embedded: Option<EmbeddedSection>,
    /// How the champion is chosen.
    #[serde(default)]
    pub finals: Finals,
    /// How it is scored.
    #[serde(default)]
    pub test: Test,
    /// Further scores: under other conditions, or of an earlier generation.
    #[serde(default)]
    pub extra_test: Vec<ExtraTestSection>,
    /// An observer's names for parts of the behaviour. The report sets them against the modules that
    /// are in control. A step is in the first whose condition holds after it.
    #[serde(default)]
    pub phase: Vec<Phase>,
}

/// For the schema: a table with any keys.
type Anything = serde_json::Map<String, serde_json::Value>;

fn one() -> u64 {
    1
}

/// Trials that selection never sees, on the search's engine and under the stage's conditions.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Validation {
    /// For each population's leader.
    pub trials: usize,
    /// The generations between validations. A stage's last generation is always validated.
    pub every: u64,
}

/// A part of the search, with changes of its own.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StageSection {
    /// What progress and overrides call it.
    pub name: String,
    /// Ends it before its `search.generations` are up.
    pub until: Option<Formula>,
    /// Sends the search back to the stage before, unless either has used up its `search.generations`.
    pub back: Option<Formula>,
    /// Overrides of `map`, `world`, `robot`, `task`, `controller`, `trial`, `rule`, `search` and `validation`.
    #[schemars(with = "Anything")]
    pub set: Table,
}

/// Trials under the test's conditions and on its engine, but not the test's own.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Finals {
    /// How many validated leaders of the last stage meet.
    pub finalists: usize,
    /// For each of them.
    pub trials: usize,
}

/// Trials that have no part in choosing the champion.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Test {
    /// What runs the finals and the test.
    pub engine: EngineKind,
    /// How many there are.
    pub trials: usize,
    /// Overrides of `map`, `world`, `robot`, `task`, `controller`, `trial` and `rule`, for the finals and the test.
    #[schemars(with = "Anything")]
    pub set: Table,
}

/// A further test, on the same seeds as the main one. It changes nothing else in the run.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExtraTestSection {
    /// What the summary and a study's columns call it.
    pub name: String,
    /// Tests the leader of this generation, and not the champion. If the search ends sooner, there
    /// is no score.
    pub generation: Option<u64>,
    /// Without this, the main test's.
    pub engine: Option<EngineKind>,
    /// Without this, the main test's.
    pub trials: Option<usize>,
    /// Overrides in place of the main test's. With `{}`, the scenario is tested as it is written.
    #[schemars(with = "Option<Anything>")]
    pub set: Option<Table>,
}

/// A part of the behaviour. It is worked out only for a report.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Phase {
    /// What the observer calls it.
    pub name: String,
    /// Its condition.
    pub when: Formula,
}

impl Default for Validation {
    fn default() -> Self {
        Self { trials: 100, every: 10 }
    }
}

impl Default for Finals {
    fn default() -> Self {
        Self { finalists: 4, trials: 100 }
    }
}

impl Default for Test {
    fn default() -> Self {
        Self { engine: EngineKind::Rigid, trials: 200, set: Table::new() }
    }
}

impl Sections {
    pub(super) fn read(document: &Document) -> Result<Self, Error> {
        let sections: Self = super::defaults::fill_in(document)?.read()?;
        sections.check_venue().map_err(|fault| document.blame(fault))?;
        Ok(sections)
    }

    /// Each team's controller, with its key.
    pub fn controllers(&self) -> impl Iterator<Item = (String, &ControllerSection)> {
        let teams = self
            .robot
            .iter()
            .enumerate()
            .map(|(team, it)| (format!("robot.{team}.controller"), &it.controller));
        teams.chain(self.controller.iter().map(|it| ("controller".to_owned(), it)))
    }

    /// The environments that its parameters span.
    pub fn environments(&self) -> Choices {
        let options = self.parameter.iter().map(|it| it.values.len() as u16).collect();
        Choices { options, are_ordered: true, mutation: self.search.environments.mutation }
    }
}
