//! Watching a run's controller again, and taking it apart.

mod cost;
mod lesions;
mod maps;
mod phases;
mod trace;

use std::str::FromStr;

use er_lanes::Seed;
use er_lanes::setting::BadSetting;

pub use self::lesions::{Lesions, Loss};
pub use self::maps::ValueMap;
pub use self::phases::ModuleUse;
pub use self::trace::Trace;
use crate::run::{Finalist, method};
use crate::seeds::{Purpose, seeds};
use crate::{
    Brain, Champion, Collection, Design, Error, Experiment, Genome, Override, Plan, RunFolder,
    Score, TrialScore,
};

/// Which test trial to watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// The one in the middle, by fitness and then by how soon it succeeded.
    Typical,
    /// The first by the same order.
    Best,
    /// The last.
    Worst,
    /// The one with this number, from 1.
    Number(usize),
}

impl FromStr for Pick {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "typical" => Ok(Self::Typical),
            "best" => Ok(Self::Best),
            "worst" => Ok(Self::Worst),
            _ => text
                .parse()
                .map(Self::Number)
                .map_err(|_| "expected typical, best, worst or a trial's number"),
        }
    }
}

/// A run's champion under the conditions of a test. For a run that has not finished, it is the leader
/// at the last checkpoint.
pub struct Replay {
    /// The scenario as it is tested.
    pub experiment: Experiment,
    /// The overrides that make that differ from the run's own test.
    pub changes: Vec<Override>,
    /// Whether the controller is the champion, and not a leader of an unfinished run.
    pub is_finished: bool,
    /// The generation that the controller led.
    pub generation: u64,
    /// How each test trial goes.
    pub trials: Vec<TrialScore>,
    /// The generations before it whose leaders were kept.
    pub earlier: Vec<u64>,
    /// The archive or the front of a finished run that has one.
    pub collection: Option<Collection>,
    /// The number of the member of that which is shown in place of the champion, if one is.
    pub member: Option<usize>,
    genome: Genome,
    gallery: Vec<Finalist>,
}

impl Replay {
    /// That of the run of `plan` in `folder`, with `overrides` made as [`retest`](crate::retest)
    /// makes them. It is `None` if the run has not yet saved a controller.
    ///
    /// The test is run again unless its trials are on record. Without overrides, an unfinished run
    /// gets only a few of them.
    pub fn open(
        plan: &Plan,
        folder: &RunFolder,
        overrides: &[Override],
    ) -> Result<Option<Self>, Error> {
        const FEW: usize = 5;
        let checkpoint = folder.checkpoint()?;
        let (champion, is_finished) = match (folder.champion(), &checkpoint) {
            (Err(Error::Unfinished(_)), None) => return Ok(None),
            (Err(Error::Unfinished(_)), Some(checkpoint)) => {
                let leader = method::start(plan, Some(&checkpoint.method))?.leader();
                (Champion::new(plan, checkpoint.generation, &leader), false)
            }
            (champion, _) => (champion?, true),
        };
        let (mut experiment, mut recorded) = (plan.test.clone(), None);
        let count = &mut experiment.sections.test.trials;
        match (overrides, is_finished) {
            ([], true) => recorded = folder.trials()?.filter(|trials| trials.len() == *count),
            ([], false) => *count = FEW.min(*count),
            _ => experiment = plan.scenario.test(overrides)?,
        }
        let genome = champion.genome_for(&experiment)?;
        let trials = match recorded {
            Some(trials) => trials,
            None => Score::of(&genome, &experiment, experiment.test_engine())?.each,
        };
        let fits_plan = Design::difference(plan.test.designs(), experiment.designs()).is_none();
        let explores = is_finished
            && fits_plan
            && plan.stages.iter().any(|stage| stage.experiment.sections.search.explores());
        let collection = match checkpoint.as_ref().filter(|_| explores) {
            Some(checkpoint) => method::start(plan, Some(&checkpoint.method))?.collection(),
            None => None,
        };
        let mut gallery = checkpoint.map(|checkpoint| checkpoint.gallery).unwrap_or_default();
        gallery.retain(|leader| leader.generation < champion.generation && fits_plan);
        let earlier = gallery.iter().map(|leader| leader.generation).collect();
        Ok(Some(Self {
            experiment,
            changes: overrides.to_vec(),
            is_finished,
            generation: champion.generation,
            trials,
            earlier,
            collection,
            member: None,
            genome,
            gallery,
        }))
    }

    /// The same for the member of its [`collection`](Self::collection) that has this `number`, from 1.
    pub fn of_member(self, number: usize) -> Result<Self, Error> {
        let members = self.collection.as_ref().map_or(&[][..], |it| &it.members);
        let cause = match members.len() {
            0 => "this run has no archive or front".to_owned(),
            count => format!("those in collection.csv are numbered from 1 to {count}"),
        };
        let genome = members
            .get(number.wrapping_sub(1))
            .ok_or_else(|| Error::Refused(BadSetting::new("--member", cause)))?
            .genome
            .clone();
        let trials = Score::of(&genome, &self.experiment, self.experiment.test_engine())?.each;
        Ok(Self { genome, trials, member: Some(number), earlier: Vec::new(), ..self })
    }

    /// Begins a `trial` of any `genome` for this experiment, on the quickest engine.
    pub fn trace_of(&self, genome: &Genome, trial: usize) -> Result<Trace, Error> {
        Trace::new(
            &self.experiment,
            self.experiment.quickest_engine(),
            genome,
            trial,
            self.seed(trial),
        )
    }

    /// The controller of each team.
    pub fn brains(&self) -> Vec<Brain> {
        Champion::brains(self.experiment.designs(), &self.genome)
    }

    /// The mean fitness of every trial that there could be, if that can be worked out.
    pub fn exact_fitness(&self) -> Option<f64> {
        Some(self.experiment.expect(&self.genome)?.total)
    }

    /// One of the [`trials`](Self::trials).
    pub fn pick(&self, pick: Pick) -> Result<&TrialScore, BadSetting> {
        let mut ranked: Vec<_> = self.trials.iter().collect();
        let merit =
            |trial: &TrialScore| if trial.fitness.is_finite() { trial.fitness } else { f32::MIN };
        // A quick success is better than a slow one, and a quick failure worse.
        let haste = |trial: &TrialScore| {
            if trial.success { -i64::from(trial.steps) } else { trial.steps.into() }
        };
        ranked.sort_by(|a, b| {
            merit(b)
                .total_cmp(&merit(a))
                .then(b.success.cmp(&a.success))
                .then(haste(b).cmp(&haste(a)))
        });
        let found = match pick {
            Pick::Typical => ranked.get(ranked.len() / 2),
            Pick::Best => ranked.first(),
            Pick::Worst => ranked.last(),
            Pick::Number(number) => ranked.iter().find(|trial| trial.trial == number),
        };
        found.copied().ok_or_else(|| {
            BadSetting::new(
                "trial",
                format!("the test's trials are numbered from 1 to {}", ranked.len()),
            )
        })
    }

    /// Begins the `trial` with this number, for the controller or for the leader of one of the
    /// [`earlier`](Self::earlier) generations.
    pub fn trace(&self, trial: usize, generation: Option<u64>) -> Result<Trace, Error> {
        let leader = self.gallery.iter().find(|leader| Some(leader.generation) == generation);
        let genome = leader.map_or(&self.genome, |leader| &leader.genome);
        Trace::new(&self.experiment, self.experiment.test_engine(), genome, trial, self.seed(trial))
    }

    fn seed(&self, trial: usize) -> Seed {
        let mut all = seeds(self.experiment.sections.seed, Purpose::Test, 0);
        all.nth(trial.saturating_sub(1)).expect("seeds never run out")
    }
}

/// What `design` calls something, after its team's name if that is one of several `designs`.
pub(crate) fn qualified(designs: &[Design], design: &Design, name: &str) -> String {
    if designs.len() > 1 { format!("{}.{name}", design.robot) } else { name.to_owned() }
}
