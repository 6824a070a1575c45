//! A whole run, checked before any work is done: its stages and its test.

use er_evo::Stages;
use er_lanes::setting::BadSetting;
use er_physics::EngineKind;

use super::sections::StageSection;
use super::{Experiment, OF_A_TEST, Override, Scenario, Supervisor};
use crate::controllers::{Genes, Part, Parts};
use crate::embedded::EmbeddedSection;
use crate::evolution::{Coevolution, SearchKind, SearchSection, Shaping, embodied};
use crate::{Design, Error, Founders, Genome, Progress};

/// A run that starts from another takes over its target, unless it gives one.
const TARGET: &str = "trial.routine.target";

/// Everything that a run will do.
#[derive(Clone, Debug)]
pub struct Plan {
    /// What it was made from.
    pub scenario: Scenario,
    /// The stages of the search. There is at least one.
    pub stages: Vec<Stage>,
    /// What finalists and the champion are scored on.
    pub test: Experiment,
    /// Further tests, whose scores are only reported.
    pub extra_tests: Vec<ExtraTest>,
    /// What the search starts from, if not from random genomes.
    pub founders: Option<Founders>,
    /// The processes that share its trials, if there are several.
    pub crew: Option<std::sync::Arc<dyn crate::Crew>>,
}

/// A further test.
#[derive(Clone, Debug)]
pub struct ExtraTest {
    /// What the scenario calls it.
    pub name: String,
    /// It tests the leader of this generation, or else the champion.
    pub generation: Option<u64>,
    /// The scenario with its changes, engine and number of trials.
    pub experiment: Experiment,
}

/// One stage of a search.
#[derive(Clone, Debug)]
pub struct Stage {
    /// What the scenario calls it. It may be empty.
    pub name: String,
    /// The scenario with this stage's changes.
    pub experiment: Experiment,
    pub(crate) supervisor: Supervisor,
    /// The value that it gives each parameter.
    parameters: Vec<Option<f64>>,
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
        test.task_with_phases()?;
        // These come last, when a failure would waste the whole search.
        test.rehearse(test.finals_trials().into_iter().chain(test.test_trials()))?;

        let extra_tests = (0..scenario.base.sections.extra_test.len())
            .map(|index| ExtraTest::new(&scenario, &stages, index));
        let extra_tests = extra_tests.collect::<Result<Vec<_>, _>>()?;

        let extras = extra_tests
            .iter()
            .enumerate()
            .map(|(index, extra)| (format!("extra_test.{index}"), &extra.experiment));
        let changed = stages
            .iter()
            .enumerate()
            .map(|(index, stage)| (format!("stage.{index}"), &stage.experiment));
        for (key, experiment) in changed.chain([("test".to_owned(), &test)]).chain(extras) {
            if let Some(difference) =
                Design::difference(scenario.base.designs(), experiment.designs())
            {
                let cause =
                    format!("one controller must fit every stage and the test, but {difference}");
                return Err(experiment.blame(BadSetting::new(format!("{key}.set"), cause)));
            }
        }
        let founders =
            scenario.start().map(|path| Founders::read(&path, &stages[0].experiment)).transpose();
        let founders =
            founders.map_err(|error| scenario.base.blame(BadSetting::new("start", error)))?;
        if let Some(target) = founders.as_ref().map(|it| &it.target).filter(|it| !it.is_empty())
            && !scenario.base.document.has(TARGET)
        {
            let base = scenario.base.with(&[Override::new(TARGET, target.clone())])?;
            return Self::new(Scenario { base, ..scenario });
        }
        let all = Parts::all(test.designs());
        let evolved: Vec<_> = stages.iter().flat_map(|stage| stage.evolved().0).collect();
        let is_written =
            |part: &Part| matches!(part.genes, Genes::Program(at) if test.given()[at].is_some());
        for part in all
            .0
            .iter()
            .filter(|part| founders.is_none() && !evolved.contains(part) && !is_written(part))
        {
            tracing::warn!("no stage evolves `{}`, so it stays as it is first drawn", part.name);
        }
        Ok(Self { scenario, stages, test, extra_tests, founders, crew: None })
    }

    /// The names of the two teams, if it ends in a competition between them.
    pub fn rivals(&self) -> Option<[&str; 2]> {
        let is_competitive = self.searches().last()?.coevolution == Coevolution::Competitive;
        is_competitive.then(|| [0, 1].map(|team| self.test.designs()[team].robot.as_str()))
    }

    pub(crate) fn searches(&self) -> impl Iterator<Item = &SearchSection> {
        self.stages.iter().map(|stage| &stage.experiment.sections.search)
    }

    pub(crate) fn embedded(&self) -> Option<EmbeddedSection> {
        self.scenario.base.sections.embedded
    }

    /// What the search starts from, which may be nothing.
    pub(crate) fn first_populations(&self) -> &[Vec<Genome>] {
        self.founders.as_ref().map_or(&[], |founders| &founders.genomes)
    }

    /// The share of the work that is done at this point, supposing that every trial runs to its limit.
    pub(crate) fn share_done(&self, point: &Stages) -> f64 {
        let Some(current) = point.current() else { return 1.0 };
        let work = |stages: &[Stage]| stages.iter().map(Stage::most_steps).sum::<f64>();
        let stage = &self.stages[current];
        let of_stage = point.generations_in_stage() as f64
            / stage.experiment.sections.search.generations as f64;
        (work(&self.stages[..current]) + of_stage.min(1.0) * stage.most_steps())
            / work(&self.stages)
    }

    /// The control steps after which the search ends, if it has such a limit.
    pub(crate) fn budget(&self) -> Option<f64> {
        self.scenario.base.sections.budget
    }

    /// What to say of a search that ends in the stage with this `index`, unless that is the last.
    pub(crate) fn early_end(&self, index: usize) -> Option<String> {
        let (stage, count) = (index + 1, self.stages.len());
        (stage < count).then(|| {
            format!(
                "the budget ran out in stage {stage} of {count}, so the champion comes from there"
            )
        })
    }

    /// The most generations of each stage. The last goes on until any budget is spent.
    pub(crate) fn stage_lengths(&self) -> Vec<u64> {
        let lengths = self.stages.iter().map(|stage| stage.experiment.sections.search.generations);
        let is_open = |index| self.budget().is_some() && index + 1 == self.stages.len();
        lengths
            .enumerate()
            .map(|(index, length)| if is_open(index) { u64::MAX } else { length })
            .collect()
    }

    /// The engine that judges the finalists and the champion.
    pub fn test_engine(&self) -> EngineKind {
        self.test.test_engine()
    }
}

impl ExtraTest {
    fn new(scenario: &Scenario, stages: &[Stage], index: usize) -> Result<Self, Error> {
        let (base, key) = (&scenario.base, format!("extra_test.{index}"));
        let (own, test) = (&base.sections.extra_test[index], &base.sections.test);
        let mut ends = stages.iter().scan(0, |end, stage| {
            *end += stage.experiment.sections.search.generations;
            Some(*end)
        });
        let stage = own.generation.and_then(|generation| ends.position(|end| generation <= end));
        let mut document = scenario.as_tested(stage.unwrap_or(stages.len() - 1))?;
        match &own.set {
            Some(set) => document.set_all(&format!("{key}.set"), set, OF_A_TEST)?,
            None => document.set_all("test.set", &test.set, OF_A_TEST)?,
        }
        document.during = Some(format!("the test `{}`", own.name));
        let mut experiment = Experiment::new(document)?;
        experiment.sections.test.engine = own.engine.unwrap_or(test.engine);
        experiment.sections.test.trials = own.trials.unwrap_or(test.trials);
        experiment.rehearse(experiment.test_trials().into_iter())?;
        Ok(Self { name: own.name.clone(), generation: own.generation, experiment })
    }
}

impl Stage {
    fn new(scenario: &Scenario, index: usize, section: &StageSection) -> Result<Self, Error> {
        let base = &scenario.base;
        let document = scenario.in_stage(index)?;
        let experiment = Experiment::new(document)?;
        let supervisor = Supervisor::new(section, &experiment);
        let supervisor =
            supervisor.map_err(|bad| base.blame(bad.under(format!("stage.{index}"))))?;
        if index == 0 && supervisor.can_retreat() {
            return Err(
                base.blame(BadSetting::new("stage.0.back", "there is no stage before the first"))
            );
        }
        let search = &experiment.sections.search;
        if index == 0 || search.shaping != Shaping::Stages {
            experiment.check_parameters()?;
        }
        let is_idle = experiment.designs().iter().all(|design| !design.form.learns());
        if search.kind == SearchKind::Lifetime && is_idle && search.generations > 1 {
            let cause = "only learners, rule sets and classifier systems learn in a lifetime; to score another controller as it is, set `generations = 1`";
            return Err(experiment.blame(BadSetting::new("search.kind", cause)));
        }
        if search.kind != SearchKind::Lifetime {
            experiment.check_texts_can_mutate()?;
        }
        if search.kind == SearchKind::Embodied {
            embodied::task(&experiment)?;
        }
        let parameters =
            experiment.sections.parameter.iter().map(|it| it.value(None, &experiment)).collect();
        Ok(Self { name: section.name.clone(), experiment, supervisor, parameters })
    }

    /// Gives a row its own value of each parameter that nothing has tuned. Those are the first figures.
    pub(crate) fn note_parameters(&self, row: &mut Progress) {
        row.figures.iter_mut().zip(&self.parameters).for_each(|(cell, &own)| *cell = cell.or(own));
    }

    /// The parts that it varies.
    pub(crate) fn evolved(&self) -> Parts {
        self.experiment.sections.search.evolved(self.experiment.designs()).unwrap_or_default()
    }

    /// Whether its `back` can return the search to the stage before.
    pub fn can_retreat(&self) -> bool {
        self.supervisor.can_retreat()
    }

    /// The engine that it searches on.
    pub fn engine(&self) -> EngineKind {
        self.experiment.sections.search.engine
    }

    /// The control steps of its training, if neither it nor any trial ends early.
    pub fn most_steps(&self) -> f64 {
        let (search, trial) = (&self.experiment.sections.search, &self.experiment.sections.trial);
        (search.genomes() * search.trials_each()) as f64
            * f64::from(trial.steps.high)
            * search.generations as f64
            * self.experiment.robots() as f64
    }
}
