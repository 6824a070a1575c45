//! Trials, spread over threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use er_lanes::{Controller, Job, LANES, LaneSet, Outcome, Seed, Task, run_trials};
use er_neuro::Networks;
use er_physics::EngineKind;
use rayon::prelude::*;

use crate::{Error, Experiment};

/// One thread's lanes.
pub(crate) struct Worker {
    pub task: Box<dyn Task>,
    pub controller: Box<dyn Controller<Genome = [f32]>>,
}

/// Runs trials of one experiment on one engine. No result depends on the number of threads.
pub struct Evaluator {
    experiment: Experiment,
    engine: EngineKind,
    pub(crate) workers: Vec<Worker>,
    steps: u64,
}

impl Evaluator {
    /// An evaluator with a worker for each thread of rayon's current pool.
    pub fn new(experiment: &Experiment, engine: EngineKind) -> Result<Self, Error> {
        let worker = |_| {
            let networks = Networks::new(experiment.architecture().clone());
            let controller = Box::new(networks.map_err(|fault| experiment.blame(fault))?);
            Ok(Worker { task: Box::new(experiment.task(engine)?), controller })
        };
        let workers =
            (0..rayon::current_num_threads()).map(worker).collect::<Result<_, Error>>()?;
        Ok(Self { experiment: experiment.clone(), engine, workers, steps: 0 })
    }

    /// How many control steps it has run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The outcomes of the first genome on each of `seeds`, then those of the second, and so on.
    ///
    /// # Panics
    /// If a genome does not have the architecture's number of weights.
    pub fn outcomes(
        &mut self,
        genomes: &[Vec<f32>],
        seeds: &[Seed],
    ) -> Result<Vec<Outcome>, Error> {
        self.run(genomes.len() * seeds.len(), |id| {
            (&genomes[id / seeds.len()], seeds[id % seeds.len()])
        })
    }

    /// Each genome's mean fitness over the trials that `seeds` name.
    pub fn fitness(&mut self, genomes: &[Vec<f32>], seeds: &[Seed]) -> Result<Vec<f64>, Error> {
        let outcomes = self.outcomes(genomes, seeds)?;
        let of_each = outcomes.chunks(seeds.len().max(1));
        Ok(of_each.map(|trials| mean(trials, |trial| trial.fitness)).collect())
    }

    /// Runs `count` trials, and returns their outcomes in order.
    pub(crate) fn run<'a>(
        &mut self,
        count: usize,
        trial: impl Fn(usize) -> (&'a [f32], Seed) + Sync,
    ) -> Result<Vec<Outcome>, Error> {
        let share = count.div_ceil(self.workers.len());
        let lanes = LaneSet::first(match self.engine {
            EngineKind::Fast => LANES,
            // Its lanes take turns, so fewer cost little, and keep the threads evenly loaded.
            EngineKind::Rigid => (share / 16).clamp(1, 4),
        });
        // Claiming a few at a time spares the counter, and keeps a genome's trials together.
        let claim = (share / 256).clamp(1, 32);
        let next = AtomicUsize::new(0);

        let work = |worker: &mut Worker| {
            let claims = std::iter::repeat_with(|| next.fetch_add(claim, Ordering::Relaxed));
            let ids = claims
                .take_while(|&first| first < count)
                .flat_map(|first| first..count.min(first + claim));
            let jobs = ids.map(|id| {
                let (genome, seed) = trial(id);
                Job { id, genome, seed }
            });
            let mut done = Vec::with_capacity(share);
            let finished = |id, outcome| done.push((id, outcome));
            run_trials(&mut *worker.task, &mut *worker.controller, lanes, jobs, finished)
                .map(|()| done)
        };
        let done: Result<Vec<_>, _> =
            self.workers.par_iter_mut().with_max_len(1).map(work).collect();

        let mut outcomes = vec![Outcome::default(); count];
        for (id, outcome) in
            done.map_err(|fault| self.experiment.blame(fault))?.into_iter().flatten()
        {
            self.steps += u64::from(outcome.steps);
            outcomes[id] = outcome;
        }
        Ok(outcomes)
    }
}

/// The mean of a figure over `trials`, summed in their order.
pub(crate) fn mean(trials: &[Outcome], figure: impl Fn(&Outcome) -> f32) -> f64 {
    trials.iter().map(|trial| f64::from(figure(trial))).sum::<f64>() / trials.len() as f64
}
