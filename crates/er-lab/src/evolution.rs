//! Evolution as a [`Method`]: populations race through the stages of a plan.

use er_evo::{Optimiser, Stages, Tally, best_first};
use serde::{Deserialize, Serialize};

use crate::heat::Heat;
use crate::method::{Finalist, Method, Progress};
use crate::pool::mean;
use crate::seeds::{Purpose, seeds};
use crate::store::{decode, encode};
use crate::{Error, Evaluator, Genome, Plan, Stage};

pub(crate) struct Evolution<'a> {
    plan: &'a Plan,
    stages: Stages,
    steps: u64,
    leg: Leg,
    /// The stage of that leg, and what runs its trials.
    stage: Stage,
    evaluator: Evaluator,
}

/// The state of the stage under way, or of the one that has just ended.
#[derive(Serialize, Deserialize)]
struct Leg {
    index: usize,
    heat: Heat,
    /// The best of the latest validation scores.
    validation: f64,
}

impl Leg {
    fn new(plan: &Plan, index: usize, before: &[Vec<Genome>]) -> Result<Self, Error> {
        let Stage { name, experiment, .. } = &plan.stages[index];
        let search = &experiment.sections.search;
        tracing::info!(index, name, engine = %search.engine, search.populations, "stage begins");
        Ok(Self { index, heat: Heat::new(experiment, index as u64, before)?, validation: f64::NAN })
    }
}

impl<'a> Evolution<'a> {
    pub fn new(plan: &'a Plan, saved: Option<&[u8]>) -> Result<Self, Error> {
        let (stages, steps, leg, memory): (_, _, Leg, Vec<f32>) = match saved {
            Some(saved) => decode(saved).ok_or(Error::ForeignCheckpoint)?,
            None => (
                Stages::new(plan.stage_lengths()),
                0,
                Leg::new(plan, 0, plan.first_populations())?,
                Vec::new(),
            ),
        };
        let mut stage = plan.stages.get(leg.index).ok_or(Error::ForeignCheckpoint)?.clone();
        stage.recall(&memory);
        let evaluator = Evaluator::new(&stage.experiment, stage.engine())?;
        Ok(Self { plan, stages, steps, leg, stage, evaluator })
    }

    fn begin(&mut self, index: usize) -> Result<(), Error> {
        self.leg = Leg::new(self.plan, index, &self.populations())?;
        self.stage = self.plan.stages[index].clone();
        self.evaluator = Evaluator::new(&self.stage.experiment, self.stage.engine())?;
        Ok(())
    }

    /// Scores the leaders, and notes the best of them in `progress`.
    fn validate(&mut self, progress: &mut Progress) -> Result<(), Error> {
        let count = self.stage.experiment.sections.validation.trials;
        let trials: Vec<_> =
            seeds(self.plan.scenario.seed(), Purpose::Validation, 0).take(count).collect();
        let mut outcomes = Vec::new();
        let scores = self.leg.heat.race.validate(progress.generation, |leaders| {
            outcomes = self.evaluator.outcomes(leaders, &trials)?;
            Ok::<_, Error>(
                outcomes.chunks(count).map(|trials| mean(trials, |trial| trial.fitness)).collect(),
            )
        })?;
        self.steps += self.evaluator.take_steps();
        tracing::info!(progress.generation, "validation scores {scores:.3?}");
        self.leg.validation = Tally::of(&scores).best;
        let of_best = &outcomes[best_first(&scores)[0] * count..][..count];
        progress.validation = Some(self.leg.validation);
        progress.validation_success = Some(mean(of_best, |trial| trial.success.into()));
        Ok(())
    }
}

impl Method for Evolution<'_> {
    fn advance(&mut self, budget: f64) -> Result<Option<Progress>, Error> {
        let Some(stage) = self.stages.current() else { return Ok(None) };
        if stage != self.leg.index {
            self.begin(stage)?;
        }
        let mut progress =
            self.leg.heat.train(self.plan, &mut self.evaluator, self.stages.generations() + 1)?;
        self.steps += self.evaluator.take_steps();
        let in_stage = self.stages.generations_in_stage() + 1;
        let is_due = in_stage.is_multiple_of(self.stage.experiment.sections.validation.every);
        if is_due {
            self.validate(&mut progress)?;
        }
        let goal_is_met = self.stage.goal_is_met([
            in_stage as f64,
            progress.best,
            progress.mean,
            self.leg.validation,
        ]);
        if !is_due
            && (goal_is_met || self.stages.is_last_generation() || self.steps as f64 >= budget)
        {
            self.validate(&mut progress)?;
        }
        self.stages.advance(goal_is_met);
        Ok(Some(Progress {
            stage,
            steps: self.steps,
            done: self.plan.share_done(&self.stages),
            ..progress
        }))
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn leader(&self) -> Genome {
        self.leg.heat.race.leader()
    }

    fn populations(&self) -> Vec<Vec<Genome>> {
        self.leg.heat.populations()
    }

    fn finalists(&self) -> &[Finalist] {
        self.leg.heat.race.finalists()
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.stages, self.steps, &self.leg, self.stage.memory()))
    }
}
