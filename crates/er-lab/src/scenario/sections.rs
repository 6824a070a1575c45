//! The sections of a scenario file. Those of the world and the trial belong to their own crates.

use std::collections::BTreeMap;

use er_evo::Choices;
use er_lanes::setting::{BadSetting, require, require_at_most, require_within};
use er_physics::{EngineKind, World, check_name};
use er_rl::Structure;
use er_tasks::formula::Formula;
use er_tasks::{Rig, Rule, Trial};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Table;

use super::Override;
use super::controller::ControllerSection;
use super::document::Document;
use super::map::MapSection;
use super::parameter::Parameter;
use super::robot::RobotSection;
use crate::embedded::EmbeddedSection;
use crate::evolution::{Coevolution, Search, SearchKind, Shaping};
use crate::learning::LearnerSection;
use crate::stacks::Sharing;
use crate::{Design, Error, Form, Map, Recording};

const MOST_TRIALS: usize = 1_000_000;
/// Bounds the memory for one generation's outcomes.
const MOST_TRIALS_AT_ONCE: usize = 10_000_000;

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
    pub search: Search,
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

    /// Refuses a mixture of a rig and an arena, or a part of one.
    fn check_venue(&self) -> Result<(), BadSetting> {
        if self.task.is_none() {
            require(
                self.controller.is_none(),
                "controller",
                "this drives a `task`; a robot has `robot.controller`",
            )?;
            return require(
                self.world.is_some(),
                "",
                "a scenario needs a `[world]`, a `[map]` or a `[task]`",
            );
        }
        let others = [
            ("map", self.map.is_some()),
            ("world", self.world.is_some()),
            ("robot", !self.robot.is_empty()),
            ("rule", !self.rule.is_empty()),
            ("embedded", self.embedded.is_some()),
        ];
        let cause = "this is for wheeled robots, and the scenario has a `task`";
        others.into_iter().try_for_each(|(key, is_there)| require(!is_there, key, cause))?;
        require(self.controller.is_some(), "task", "needs a `[controller]`")?;
        let extras = self
            .extra_test
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((format!("extra_test.{index}"), it.engine?)));
        let own = [("search", self.search.engine), ("test", self.test.engine)]
            .map(|(key, engine)| (key.to_owned(), engine));
        own.into_iter()
            .chain(extras)
            .try_for_each(|(key, engine)| self.admit_engine(&format!("{key}.engine"), engine))
    }

    /// Refuses the `engine` at `key` if its trials cannot run on that.
    pub fn admit_engine(&self, key: &str, engine: EngineKind) -> Result<(), BadSetting> {
        let is_able = self.task.as_ref().is_none_or(|rig| rig.kind.engine() == engine);
        require(is_able, key, format_args!("this task runs only on {}", engine.other()))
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

    /// Refuses a reinforcement learner anything but a life of its own.
    fn check_learner(&self, designs: &[Design]) -> Result<(), BadSetting> {
        if !designs.iter().any(|design| matches!(design.form, Form::Learner(_))) {
            return Ok(());
        }
        let is_alone = designs.len() == 1
            && self.robot.iter().all(|team| team.count == 1)
            && self.task.iter().all(|rig| rig.kind.robots() == 1);
        require(is_alone, "robot", "a learner needs a world with one robot")?;
        require(
            self.search.kind == SearchKind::Lifetime,
            "search.kind",
            r#"a learner has no genes, so this must be "lifetime""#,
        )?;
        require(
            designs[0].body.is_empty() && designs[0].repertoire.is_none(),
            "learner",
            "has no genes, for a body or a routine",
        )?;
        require(
            self.search.shaping == Shaping::Stages,
            "search.shaping",
            "only stages can shape a learner",
        )?;
        require(self.embedded.is_none(), "embedded", "cannot be combined with a learner")?;
        require(
            self.start.is_none(),
            "start",
            "a learner cannot carry on from another run; use stages",
        )
    }

    /// Refuses a stack that would learn with no reward.
    fn check_stacks(&self, designs: &[Design]) -> Result<(), BadSetting> {
        let Search { kind, stack, inheritance, coevolution, .. } = &self.search;
        for (design, (key, section)) in designs.iter().zip(self.controllers()) {
            let Form::Subsumption(toolbox) = &design.form else { continue };
            let has_tables = toolbox.behaviours.iter().any(|tool| tool.is_table);
            let shares = inheritance.sharing == Sharing::ValueBased;
            let learns =
                stack.structure != Structure::Fixed || has_tables && *kind == SearchKind::Lifetime;
            require(
                !(learns || shares) || section.rewards(1).next().is_some(),
                key,
                "to learn, a stack needs a `reward`",
            )?;
            require(
                !shares || *coevolution == Coevolution::Cooperative,
                "search.inheritance.sharing",
                r#"needs `search.coevolution = "cooperative"`"#,
            )?;
            let can_inherit = *kind != SearchKind::Lifetime && stack.structure != Structure::Fixed;
            require(
                !inheritance.memes || can_inherit,
                "search.inheritance.memes",
                "needs a search that breeds, and a structure that is learned",
            )?;
        }
        Ok(())
    }

    /// The environments that its parameters span.
    pub fn environments(&self) -> Choices {
        let options = self.parameter.iter().map(|it| it.values.len() as u16).collect();
        Choices { options, are_ordered: true, mutation: self.search.environments.mutation }
    }

    /// Checks the sections that are this crate's own, for controllers of these `designs`.
    pub fn check(&self, designs: &[Design]) -> Result<(), BadSetting> {
        let Self { search, validation, finals, test, .. } = self;
        let is_a_path =
            self.name.as_ref().is_some_and(|name| name.contains(std::path::is_separator));
        require(!is_a_path, "name", "names the run folder, so it cannot have a slash")?;
        Parameter::check_all(&self.parameter)?;
        self.check_learner(designs)?;
        self.check_stacks(designs)?;
        search.check(self, designs).map_err(|bad| bad.under("search"))?;
        self.embedded.map_or(Ok(()), |embedded| embedded.check(self, designs))?;
        require(validation.every > 0, "validation.every", "must be at least 1")?;
        check_trials("validation.trials", validation.trials, search.populations)?;
        require_within("finals.finalists", finals.finalists, 1..=1000)?;
        check_trials("finals.trials", finals.trials, finals.finalists)?;
        require_within("budget", self.budget.unwrap_or(1.0), 1.0..=1e18)?;
        require_at_most("phase", self.phase.len(), 20)?;
        require_at_most("extra_test", self.extra_test.len(), 100)?;
        for (index, extra) in self.extra_test.iter().enumerate() {
            let key = |key: &str| format!("extra_test.{index}.{key}");
            check_name(&key("name"), &extra.name)?;
            let mut earlier =
                self.extra_test[..index].iter().map(|other| other.name.as_str()).chain(["test"]);
            require(
                earlier.all(|name| name != extra.name),
                key("name"),
                "another test has this name",
            )?;
            require(
                extra.generation != Some(0),
                key("generation"),
                "generations are counted from 1",
            )?;
            check_trials(&key("trials"), extra.trials.unwrap_or(1), 1)?;
        }
        check_trials("test.trials", test.trials, 1)
    }
}

pub(crate) fn check_trials(key: &str, trials: usize, genomes: usize) -> Result<(), BadSetting> {
    require_within(key, trials, 1..=MOST_TRIALS)?;
    let cause = format!(
        "{genomes} genomes with {trials} trials each pass the limit of {MOST_TRIALS_AT_ONCE} at once"
    );
    require(genomes * trials <= MOST_TRIALS_AT_ONCE, key, cause)
}
