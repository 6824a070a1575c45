//! Trials of any task and controller, spread over threads.

use std::borrow::Borrow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use er_lanes::{
    Controller, Job, LANES, LaneSet, Life, Outcome, Seed, SetupError, Task, run_lives, run_trials,
};
use rayon::prelude::*;

/// One thread's lanes.
pub struct Worker<G: ?Sized> {
    /// What is tried.
    pub task: Box<dyn Task>,
    /// Who is tried.
    pub controller: Box<dyn Controller<Genome = G>>,
}

/// A worker for each thread. No result depends on how many there are.
pub struct Pool<G: ?Sized> {
    pub(crate) workers: Vec<Worker<G>>,
    /// Whether a task's lanes take turns, so that using fewer costs little.
    pub(crate) is_serial: bool,
    pub(crate) steps: u64,
}

impl<G: ?Sized + Sync> Pool<G> {
    /// A pool with a `worker` for each thread of rayon's current pool.
    pub fn new<E>(worker: impl FnMut() -> Result<Worker<G>, E>) -> Result<Self, E> {
        let workers = std::iter::repeat_with(worker).take(rayon::current_num_threads());
        Ok(Self { workers: workers.collect::<Result<_, E>>()?, is_serial: false, steps: 0 })
    }

    /// How many control steps it has run since this was last called.
    pub fn take_steps(&mut self) -> u64 {
        std::mem::take(&mut self.steps)
    }

    /// The outcomes of the first genome on each of `seeds`, then those of the second, and so on.
    pub fn outcomes(
        &mut self,
        genomes: &[impl Borrow<G> + Sync],
        seeds: &[Seed],
    ) -> Result<Vec<Outcome>, SetupError> {
        self.run(genomes.len() * seeds.len(), |id| {
            (genomes[id / seeds.len()].borrow(), seeds[id % seeds.len()])
        })
    }

    /// Each genome's mean fitness over the trials that `seeds` name.
    pub fn fitness(
        &mut self,
        genomes: &[impl Borrow<G> + Sync],
        seeds: &[Seed],
    ) -> Result<Vec<f64>, SetupError> {
        Ok(means(&self.outcomes(genomes, seeds)?, seeds.len()))
    }

    /// Runs `count` trials, and returns their outcomes in order.
    pub fn run<'a>(
        &mut self,
        count: usize,
        trial: impl Fn(usize) -> (&'a G, Seed) + Sync,
    ) -> Result<Vec<Outcome>, SetupError>
    where
        G: 'a,
    {
        let share = count.div_ceil(self.workers.len());
        let lanes = self.lanes(share);
        // Claiming a few at a time spares the counter, and keeps a genome's trials together.
        let claim = (share / 256).clamp(1, 32);
        let next = AtomicUsize::new(0);

        let work = |worker: &mut Worker<G>| {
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
        self.gather(count, work)
    }

    /// The same as [`outcomes`](Self::outcomes), but each genome has its trials in order, learns
    /// from them and is changed by that. `learning` names each learner's own random choices.
    pub fn train(
        &mut self,
        genomes: &mut [G],
        seeds: &[Seed],
        learning: impl Fn(usize) -> Seed + Sync,
    ) -> Result<Vec<Outcome>, SetupError>
    where
        G: Sized + Send,
    {
        let count = genomes.len() * seeds.len();
        let lanes = self.lanes(genomes.len().div_ceil(self.workers.len()));
        let queue = Mutex::new(genomes.iter_mut().enumerate().take(count));
        self.gather(count, |worker| {
            let lives = std::iter::from_fn(|| {
                let (id, genome) = queue.lock().unwrap_or_else(PoisonError::into_inner).next()?;
                Some(Life { id, genome, trials: seeds, seed: learning(id) })
            });
            let mut done = Vec::new();
            let finished = |id, outcomes| done.extend((id * seeds.len()..).zip(outcomes));
            run_lives(&mut *worker.task, &mut *worker.controller, lanes, lives, finished)
                .map(|()| done)
        })
    }

    /// The lanes for a worker with this `share` of the jobs. Where they take turns, fewer keep the
    /// threads evenly loaded.
    fn lanes(&self, share: usize) -> LaneSet {
        LaneSet::first(if self.is_serial { (share / 16).clamp(1, 4) } else { LANES })
    }

    /// Sets every worker to `work`, and puts the `count` outcomes that they give in order.
    fn gather(
        &mut self,
        count: usize,
        work: impl Fn(&mut Worker<G>) -> Result<Vec<(usize, Outcome)>, SetupError> + Send + Sync,
    ) -> Result<Vec<Outcome>, SetupError> {
        let done: Result<Vec<_>, _> =
            self.workers.par_iter_mut().with_max_len(1).map(work).collect();

        let mut outcomes = vec![Outcome::default(); count];
        for (id, outcome) in done?.into_iter().flatten() {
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

/// The mean fitness of each run of this many `trials`.
pub(crate) fn means(outcomes: &[Outcome], trials: usize) -> Vec<f64> {
    outcomes.chunks(trials.max(1)).map(|own| mean(own, |trial| trial.fitness)).collect()
}
