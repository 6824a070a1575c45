//! A whole run, checked before any work is done: its stages and its test.

use std::collections::{BTreeMap, BTreeSet};

use er_lanes::Lanes;
use er_lanes::setting::BadSetting;
use er_physics::EngineKind;
use er_tasks::formula::{Program, Timing, Value, is_true};
use toml::Table;

use super::sections::StageSection;
use super::{Experiment, OF_A_STAGE, Scenario};
use crate::{Design, Error};

/// What a stage's `until` formula can read, in the order that [`Stage::goal_is_met`] takes.
const SIGNALS: [&str; 4] = ["generation", "best", "mean", "validation"];

/// Everything that a run will do.
#[derive(Clone, Debug)]
pub struct Plan {
    /// What it was made from.
    pub scenario: Scenario,
    /// The stages of the search. There is at least one.
    pub stages: Vec<Stage>,
    /// What finalists and the champion are scored on.
    pub test: Experiment,
}

/// One stage of a search.
#[derive(Clone, Debug)]
pub struct Stage {
    /// What the scenario calls it. It may be empty.
    pub name: String,
    /// The scenario with this stage's changes.
    pub experiment: Experiment,
    until: Option<(Program, Value)>,
}

impl Plan {
    pub(super) fn new(scenario: Scenario) -> Result<Self, Error> {
        let whole_run = [StageSection::default()];
        let listed = &scenario.base.sections.stage;
        let sections = if listed.is_empty() { &whole_run[..] } else { listed };
        let stages = sections
            .iter()
            .enumerate()
            .map(|(index, section)| Stage::new(&scenario, index, section));
        let stages = stages.collect::<Result<Vec<_>, _>>()?;
        let test = scenario.test(&[])?;
        // These come last, when a failure would waste the whole search.
        test.rehearse(test.finals_trials().into_iter().chain(test.test_trials()))?;

        let changed = stages
            .iter()
            .enumerate()
            .map(|(index, stage)| (format!("stage.{index}"), &stage.experiment));
        for (key, experiment) in changed.chain([("test".to_owned(), &test)]) {
            if let Some(difference) =
                Design::difference(scenario.base.designs(), experiment.designs())
            {
                let cause =
                    format!("one controller must fit every stage and the test, but {difference}");
                return Err(experiment.blame(BadSetting::new(format!("{key}.set"), cause)));
            }
        }
        Ok(Self { scenario, stages, test })
    }

    /// A scenario file that gives this plan, and needs no other file.
    pub fn to_toml(&self) -> String {
        let experiments = self
            .stages
            .iter()
            .map(|stage| &stage.experiment)
            .chain([&self.scenario.base, &self.test]);
        let maps: BTreeMap<_, _> = experiments.clone().filter_map(Experiment::map).collect();
        let recordings: BTreeMap<_, _> = experiments.flat_map(Experiment::recordings).collect();
        let mut tables = self.scenario.resolved();
        for (key, files) in [
            ("saved_maps", Table::try_from(maps)),
            ("saved_recordings", Table::try_from(recordings)),
        ] {
            let files = files.expect("maps and recordings are plain data");
            if !files.is_empty() {
                tables.insert(key.to_owned(), files.into());
            }
        }
        tables.to_string()
    }

    /// The names of the terms of every stage, in order.
    pub fn terms(&self) -> Vec<&String> {
        let terms =
            self.stages.iter().flat_map(|stage| stage.experiment.sections.trial.terms.keys());
        terms.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The engine that judges the finalists and the champion.
    pub fn test_engine(&self) -> EngineKind {
        self.test.sections.test.engine
    }
}

impl Stage {
    fn new(scenario: &Scenario, index: usize, section: &StageSection) -> Result<Self, Error> {
        let base = &scenario.base;
        let mut document = base.document.clone();
        document.set_all(&format!("stage.{index}.set"), &section.set, OF_A_STAGE)?;
        if !section.set.is_empty() {
            let label = if section.name.is_empty() {
                index.to_string()
            } else {
                format!("`{}`", section.name)
            };
            document.during = Some(format!("stage {label}"));
        }

        scenario
            .every_stage
            .iter()
            .try_for_each(|change| document.set_within(change, OF_A_STAGE))?;

        let compile = |formula| {
            let mut find = |name: &str| {
                let index = SIGNALS.iter().position(|&signal| signal == name);
                index.ok_or_else(|| BadSetting::unknown("", "signal", name, SIGNALS))
            };
            let mut program = Program::default();
            program.add(formula, Timing::EveryStep, &mut find).map(|value| (program, value))
        };
        let until = section.until.as_ref().map(compile).transpose();
        let until = until.map_err(|bad| base.blame(bad.under(format!("stage.{index}.until"))))?;
        Ok(Self { name: section.name.clone(), experiment: Experiment::new(document)?, until })
    }

    /// The engine that it searches on.
    pub fn engine(&self) -> EngineKind {
        self.experiment.sections.search.engine
    }

    /// The control steps of its training, if neither it nor any trial ends early.
    pub fn most_steps(&self) -> f64 {
        let (search, trial) = (&self.experiment.sections.search, &self.experiment.sections.trial);
        (search.genomes() * search.trials) as f64
            * f64::from(trial.steps.high)
            * search.generations as f64
            * self.experiment.robots() as f64
    }

    /// Takes in a generation's [`SIGNALS`], and says whether they end this stage.
    pub(crate) fn goal_is_met(&mut self, signals: [f64; SIGNALS.len()]) -> bool {
        let Some((program, goal)) = &mut self.until else { return false };
        let signals = signals.map(|signal| Lanes::splat(signal as f32));
        program.evaluate(Timing::EveryStep, &signals);
        is_true(program.get(*goal)[0])
    }
}
