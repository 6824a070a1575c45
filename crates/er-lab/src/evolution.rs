//! Evolution as a [`Method`]: populations race through the stages of a plan.

use er_evo::{Optimiser, Race, Stages, Tally, best_first};
use er_lanes::Outcome;
use serde::{Deserialize, Serialize};

use crate::method::{Finalist, Method, Progress};
use crate::pool::mean;
use crate::population::Population;
use crate::scenario::sections::{Combine, Search};
use crate::seeds::{Purpose, seeds};
use crate::store::{decode, encode};
use crate::{Error, Evaluator, Plan, Stage};

/// After this many generations in which every genome ties, the run says so.
const LONG_TIE: u32 = 20;

pub(crate) struct Evolution<'a> {
    plan: &'a Plan,
    stages: Stages,
    steps: u64,
    heat: Heat,
    /// The stage of that heat, and what runs its trials.
    stage: Stage,
    evaluator: Evaluator,
}

/// The state of the stage under way, or of the one that has just ended.
#[derive(Serialize, Deserialize)]
struct Heat {
    index: usize,
    race: Race<Population>,
    /// The best of the latest validation scores.
    validation: f64,
    tied_for: u32,
    has_warned_of_non_finite: bool,
}

impl Heat {
    /// Starts stage `index` with the best of the populations `before` it, taken more than once if
    /// the stage wants more than there are.
    fn new(plan: &Plan, index: usize, before: &[Vec<Vec<f32>>]) -> Result<Self, Error> {
        let Stage { name, experiment, .. } = &plan.stages[index];
        let search = &experiment.sections.search;
        tracing::info!(index, name, engine = %search.engine, search.populations, "stage begins");

        let mut founders = before.iter().cycle().cloned();
        let seeds =
            seeds(plan.scenario.seed(), Purpose::Optimiser, index as u64).take(search.populations);
        let populations = seeds.map(|seed| {
            Population::new(search, experiment.genes(), founders.next().unwrap_or_default(), seed)
        });
        let populations = populations.collect::<Result<Vec<_>, _>>();
        let populations = populations.map_err(|fault| experiment.blame(fault.under("search")))?;
        Ok(Self {
            index,
            race: Race::new(populations, experiment.sections.finals.finalists),
            validation: f64::NAN,
            tied_for: 0,
            has_warned_of_non_finite: false,
        })
    }

    fn warn_of(&mut self, tally: Tally, generation: u64) {
        self.tied_for = if tally.best == tally.worst { self.tied_for + 1 } else { 0 };
        if self.tied_for == LONG_TIE {
            let score = tally.best;
            tracing::warn!(
                "every genome has tied for {LONG_TIE} generations, now at {score}: selection has nothing to act on"
            );
        }
        if tally.non_finite > 0 && !std::mem::replace(&mut self.has_warned_of_non_finite, true) {
            let count = tally.non_finite;
            tracing::warn!(
                "{count} genomes of generation {generation} had no finite fitness; such genomes rank last"
            );
        }
    }
}

/// A genome's score from its training trials. It is NaN if any of theirs is.
fn combine(search: &Search, trials: &[Outcome]) -> f64 {
    let average = mean(trials, |trial| trial.fitness);
    let scores = || trials.iter().map(|trial| f64::from(trial.fitness));
    let variance = scores().map(|score| (score - average) * (score - average)).sum::<f64>()
        / trials.len() as f64;
    let base = match search.combine {
        Combine::Mean => average,
        Combine::Worst => scores().fold(f64::INFINITY, f64::min),
    };
    base - search.caution * variance.sqrt()
}

impl<'a> Evolution<'a> {
    pub fn new(plan: &'a Plan, saved: Option<&[u8]>) -> Result<Self, Error> {
        let (stages, steps, heat, memory): (_, _, Heat, Vec<f32>) = match saved {
            Some(saved) => decode(saved).ok_or(Error::ForeignCheckpoint)?,
            None => {
                let founders =
                    plan.founders.as_ref().map_or(&[][..], |founders| &founders.populations);
                (Stages::new(plan.stage_lengths()), 0, Heat::new(plan, 0, founders)?, Vec::new())
            }
        };
        let mut stage = plan.stages.get(heat.index).ok_or(Error::ForeignCheckpoint)?.clone();
        stage.recall(&memory);
        let evaluator = Evaluator::new(&stage.experiment, stage.engine())?;
        Ok(Self { plan, stages, steps, heat, stage, evaluator })
    }

    fn begin(&mut self, index: usize) -> Result<(), Error> {
        self.heat = Heat::new(self.plan, index, &self.populations())?;
        self.stage = self.plan.stages[index].clone();
        self.evaluator = Evaluator::new(&self.stage.experiment, self.stage.engine())?;
        Ok(())
    }

    fn train(&mut self, generation: u64) -> Result<Progress, Error> {
        let sections = &self.stage.experiment.sections;
        let trials = seeds(self.plan.scenario.seed(), Purpose::Training, generation);
        let trials: Vec<_> = trials.take(sections.search.trials).collect();
        let batch = self.heat.race.ask();
        let outcomes = self.evaluator.outcomes(&batch, &trials)?;
        self.steps += self.evaluator.take_steps();
        let of_each: Vec<_> = outcomes.chunks(trials.len()).collect();
        let scores: Vec<_> =
            of_each.iter().map(|trials| combine(&sections.search, trials)).collect();
        self.heat.race.tell(batch, &scores).map_err(|_| Error::NoFiniteScore(generation))?;

        let tally = Tally::of(&scores);
        self.heat.warn_of(tally, generation);
        let of_best = of_each[scores.iter().position(|&score| score == tally.best).unwrap_or(0)];
        let mean_of = |name| {
            let term = sections.trial.terms.keys().position(|own| own == name)?;
            Some(mean(of_best, |trial| trial.terms[term]))
        };
        Ok(Progress {
            generation,
            stage: self.heat.index,
            best: tally.best,
            mean: tally.mean,
            non_finite: tally.non_finite,
            terms: self.plan.terms().into_iter().map(mean_of).collect(),
            ..Progress::default()
        })
    }

    /// Scores the leaders, and notes the best of them in `progress`.
    fn validate(&mut self, progress: &mut Progress) -> Result<(), Error> {
        let count = self.stage.experiment.sections.validation.trials;
        let trials: Vec<_> =
            seeds(self.plan.scenario.seed(), Purpose::Validation, 0).take(count).collect();
        let mut outcomes = Vec::new();
        let scores = self.heat.race.validate(progress.generation, |leaders| {
            outcomes = self.evaluator.outcomes(leaders, &trials)?;
            Ok::<_, Error>(
                outcomes.chunks(count).map(|trials| mean(trials, |trial| trial.fitness)).collect(),
            )
        })?;
        self.steps += self.evaluator.take_steps();
        tracing::info!(progress.generation, "validation scores {scores:.3?}");
        self.heat.validation = Tally::of(&scores).best;
        let of_best = &outcomes[best_first(&scores)[0] * count..][..count];
        progress.validation = Some(self.heat.validation);
        progress.validation_success = Some(mean(of_best, |trial| trial.success.into()));
        Ok(())
    }

    /// The share of the work that is done, supposing that every trial runs to its limit.
    fn share_done(&self) -> f64 {
        let Some(current) = self.stages.current() else { return 1.0 };
        let work = |stages: &[Stage]| stages.iter().map(Stage::most_steps).sum::<f64>();
        let stage = &self.plan.stages[current];
        let of_stage = self.stages.generations_in_stage() as f64
            / stage.experiment.sections.search.generations as f64;
        (work(&self.plan.stages[..current]) + of_stage * stage.most_steps())
            / work(&self.plan.stages)
    }
}

impl Method for Evolution<'_> {
    fn advance(&mut self, budget: f64) -> Result<Option<Progress>, Error> {
        let Some(stage) = self.stages.current() else { return Ok(None) };
        if stage != self.heat.index {
            self.begin(stage)?;
        }
        let mut progress = self.train(self.stages.generations() + 1)?;
        let in_stage = self.stages.generations_in_stage() + 1;
        let is_due = in_stage.is_multiple_of(self.stage.experiment.sections.validation.every);
        if is_due {
            self.validate(&mut progress)?;
        }
        let goal_is_met = self.stage.goal_is_met([
            in_stage as f64,
            progress.best,
            progress.mean,
            self.heat.validation,
        ]);
        if !is_due
            && (goal_is_met || self.stages.is_last_generation() || self.steps as f64 >= budget)
        {
            self.validate(&mut progress)?;
        }
        self.stages.advance(goal_is_met);
        Ok(Some(Progress { steps: self.steps, done: self.share_done(), ..progress }))
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn leader(&self) -> Vec<f32> {
        self.heat.race.leader()
    }

    fn populations(&self) -> Vec<Vec<Vec<f32>>> {
        self.heat.race.standings().into_iter().map(Optimiser::members).collect()
    }

    fn finalists(&self) -> &[Finalist] {
        self.heat.race.finalists()
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.stages, self.steps, &self.heat, self.stage.memory()))
    }
}
