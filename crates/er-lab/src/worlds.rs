//! Many copies of a one-robot experiment, driven by their caller a step at a time.

use er_lanes::picture::{Figure, Part};
use er_lanes::setting::{BadSetting, require, require_within};
use er_lanes::{LANES, LaneSet, Lanes, Seed, Task};
use er_physics::EngineKind;
use er_tasks::formula::Formula;
use rayon::prelude::*;

use crate::controllers::reports;
use crate::{Error, Experiment, Genome};

const MOST_WORLDS: usize = 1_000_000;

/// Worlds with one robot each. One whose trial has ended starts its next in place of its next step.
pub struct Worlds {
    experiment: Experiment,
    engine: EngineKind,
    /// Whether the task's reward is its fitness so far, of which a step earns the rise.
    is_cumulative: bool,
    /// How many inputs and outputs a robot has.
    widths: [usize; 2],
    batches: Vec<Batch>,
}

/// Up to sixteen of them.
struct Batch {
    task: Box<dyn Task>,
    trials: Vec<Journey>,
    paces: Vec<Pace>,
    /// The fitness that each has been paid for.
    earned: [f32; LANES],
    inputs: Vec<Lanes>,
    outputs: Vec<Lanes>,
}

/// A trial so far. It is all that is needed to have it again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Journey {
    /// Which trial it is.
    pub seed: u64,
    /// The outputs of each step, one after another.
    pub actions: Vec<f32>,
}

/// What a step came to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pace {
    /// What it paid.
    pub reward: f64,
    /// Whether the trial came to an end of its own.
    pub is_terminal: bool,
    /// Whether it ran out of steps.
    pub has_timed_out: bool,
    /// If it has ended, its fitness.
    pub fitness: f32,
    /// The same for its success.
    pub success: bool,
}

impl Batch {
    /// Steps the lanes that are `moving` by their `actions`, and then begins trials in those that are `starting`.
    fn advance<'a>(
        &mut self,
        [moving, starting]: [LaneSet; 2],
        actions: impl Fn(usize) -> &'a [f32],
        is_cumulative: bool,
    ) -> Result<(), BadSetting> {
        if !moving.is_empty() {
            for lane in moving {
                self.outputs
                    .iter_mut()
                    .zip(actions(lane))
                    .for_each(|(output, action)| output[lane] = action.clamp(0.0, 1.0));
                self.trials[lane].actions.extend(actions(lane));
            }
            self.task.act(moving, &self.outputs);
            let (ended, rewards) = (self.task.judge(moving), self.task.rewards()[0]);
            for lane in moving {
                let pace = &mut self.paces[lane];
                pace.reward = match rewards[lane] {
                    reward if !is_cumulative => reward.into(),
                    fitness if fitness.is_finite() || ended.contains(lane) => {
                        f64::from(fitness)
                            - f64::from(std::mem::replace(&mut self.earned[lane], fitness))
                    }
                    _ => 0.0,
                };
                if ended.contains(lane) {
                    let outcome = self.task.outcome(lane);
                    (pace.is_terminal, pace.has_timed_out, pace.fitness, pace.success) =
                        (!outcome.timed_out, outcome.timed_out, outcome.fitness, outcome.success);
                }
            }
        }
        for lane in starting {
            self.trials[lane].actions.clear();
            (self.paces[lane], self.earned[lane]) = Default::default();
            self.task.reset(lane, Seed(self.trials[lane].seed))?;
        }
        self.task.sense(moving | starting).clone_into(&mut self.inputs);
        Ok(())
    }

    fn lanes(&self, holds: impl Fn(usize) -> bool) -> LaneSet {
        (0..self.trials.len())
            .filter(|&lane| holds(lane))
            .fold(LaneSet::NONE, |set, lane| set | LaneSet::only(lane))
    }
}

impl Worlds {
    /// This `count` of them on an `engine`, in the trials with the seeds from 0. A step pays the `reward`, or else the scenario's
    /// `learner.reward`, or else the rise in its fitness.
    pub fn new(
        experiment: &Experiment,
        engine: EngineKind,
        count: usize,
        reward: Option<Formula>,
    ) -> Result<Self, Error> {
        let is_plain = experiment.robots() == 1 && experiment.designs()[0].repertoire.is_none();
        require(is_plain, "scenario", "an environment needs one robot, and no routine")
            .map_err(Error::Refused)?;
        require_within("count", count, 1..=MOST_WORLDS).map_err(Error::Refused)?;
        let (reward, interface) = (
            reward.or(experiment.sections.learner.reward.clone()),
            &experiment.designs()[0].interface,
        );
        let batch = |first: usize| {
            let size = LANES.min(count - first);
            Ok(Batch {
                task: experiment.task_paying(
                    engine,
                    reward.as_ref().unwrap_or(&experiment.sections.trial.fitness),
                )?,
                trials: vec![Journey::default(); size],
                paces: vec![Pace::default(); size],
                earned: [0.0; LANES],
                inputs: Vec::new(),
                outputs: vec![
                    Lanes::ZERO;
                    interface.outputs.len() + reports(experiment.designs()).len()
                ],
            })
        };
        let batches = (0..count).step_by(LANES).map(batch).collect::<Result<_, Error>>()?;
        let widths = [interface.inputs.len(), interface.outputs.len()];
        let mut worlds = Self {
            experiment: experiment.clone(),
            engine,
            is_cumulative: reward.is_none(),
            widths,
            batches,
        };
        worlds.start(
            &(0..count as u64)
                .map(|seed| Journey { seed, actions: Vec::new() })
                .collect::<Vec<_>>(),
        )?;
        Ok(worlds)
    }

    /// Gives the robots of later trials the body that a `genome` has evolved.
    pub fn embody(&mut self, genome: &Genome) -> Result<(), Error> {
        let body = self.experiment.controller()?.body(genome);
        for Batch { task, trials, .. } in &mut self.batches {
            (0..trials.len()).for_each(|lane| task.embody(lane, body));
        }
        Ok(())
    }

    /// How many there are, and how many inputs and outputs each robot has.
    pub fn shape(&self) -> [usize; 3] {
        [
            (self.batches.len() - 1) * LANES + self.batches[self.batches.len() - 1].trials.len(),
            self.widths[0],
            self.widths[1],
        ]
    }

    /// Begins a trial in each, and takes it as far as its journey goes.
    pub fn start(&mut self, journeys: &[Journey]) -> Result<(), Error> {
        let [count, _, width] = self.shape();
        let fits =
            journeys.len() == count && journeys.iter().all(|it| it.actions.len() % width == 0);
        require(fits, "seeds", format_args!("expected {count}, not {}", journeys.len()))
            .map_err(Error::Refused)?;
        for (batch, own) in self.batches.iter_mut().zip(journeys.chunks(LANES)) {
            batch.trials.iter_mut().zip(own).for_each(|(trial, journey)| trial.seed = journey.seed);
            // They all end together, since a lane that waits may be left in any state.
            let length = |lane: usize| own[lane].actions.len() / width;
            for left in (0..=(0..own.len()).map(length).max().unwrap_or(0)).rev() {
                let lanes = [
                    batch.lanes(|lane| length(lane) > left),
                    batch.lanes(|lane| length(lane) == left),
                ];
                let actions =
                    |lane: usize| &own[lane].actions[(length(lane) - left - 1) * width..][..width];
                batch
                    .advance(lanes, actions, self.is_cumulative)
                    .map_err(|fault| self.experiment.blame(fault))?;
            }
        }
        Ok(())
    }

    /// Gives each robot in turn its outputs, which are held within 0 to 1.
    pub fn step(&mut self, actions: &[f32]) -> Result<(), Error> {
        let ([count, _, width], is_cumulative) = (self.shape(), self.is_cumulative);
        require(
            actions.len() == count * width,
            "action",
            format_args!("expected {} numbers, not {}", count * width, actions.len()),
        )
        .and_then(|()| {
            require(
                actions.iter().all(|it| it.is_finite()),
                "action",
                "expected finite numbers from 0 to 1",
            )
        })
        .map_err(Error::Refused)?;
        let step = |(batch, actions): (&mut Batch, &[f32])| {
            let over = batch
                .lanes(|lane| batch.paces[lane].is_terminal || batch.paces[lane].has_timed_out);
            over.for_each(|lane| {
                batch.trials[lane].seed = Seed(batch.trials[lane].seed).child(0).0
            });
            batch.advance(
                [LaneSet::first(batch.trials.len()) - over, over],
                |lane| &actions[lane * width..][..width],
                is_cumulative,
            )
        };
        // On `fast`, a batch takes less time than waking a thread does.
        let result = if self.engine == EngineKind::Rigid && count > LANES {
            self.batches.par_iter_mut().zip(actions.par_chunks(LANES * width)).try_for_each(step)
        } else {
            self.batches.iter_mut().zip(actions.chunks(LANES * width)).try_for_each(step)
        };
        result.map_err(|fault| self.experiment.blame(fault))
    }

    /// The inputs of each robot in turn.
    pub fn observations(&self) -> Vec<f32> {
        let mut all = Vec::with_capacity(self.batches.len() * LANES * self.widths[0]);
        for Batch { trials, inputs, .. } in &self.batches {
            (0..trials.len()).for_each(|lane| all.extend(inputs.iter().map(|input| input[lane])));
        }
        all
    }

    /// What the last step came to in each.
    pub fn paces(&self) -> impl Iterator<Item = &Pace> {
        self.batches.iter().flat_map(|batch| &batch.paces)
    }

    /// The trial of each so far.
    pub fn journeys(&self) -> impl Iterator<Item = &Journey> {
        self.batches.iter().flat_map(|batch| &batch.trials)
    }

    /// What stays still in the world with this `index`, and what moves.
    pub fn picture(&mut self, index: usize) -> Option<(Vec<Figure>, Vec<Part>)> {
        let Batch { task, .. } = self
            .batches
            .get_mut(index / LANES)
            .filter(|batch| index % LANES < batch.trials.len())?;
        Some((task.scenery(index % LANES), task.draw(index % LANES)))
    }
}
