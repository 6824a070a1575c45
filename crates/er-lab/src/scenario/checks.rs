//! Whether a scenario's sections fit each other and its controllers.

use er_lanes::setting::{BadSetting, require, require_at_most, require_within};
use er_physics::{EngineKind, check_name};
use er_rl::Structure;

use super::parameter::Parameter;
use super::sections::Sections;
use crate::evolution::{Coevolution, SearchKind, SearchSection, Shaping};
use crate::stacks::Sharing;
use crate::{Design, Form};

const MOST_TRIALS: usize = 1_000_000;
/// Bounds the memory for one generation's outcomes.
const MOST_TRIALS_AT_ONCE: usize = 10_000_000;

impl Sections {
    /// Refuses a mixture of a rig and an arena, or a part of one.
    pub(super) fn check_venue(&self) -> Result<(), BadSetting> {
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
        let SearchSection { kind, stack, inheritance, coevolution, .. } = &self.search;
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
