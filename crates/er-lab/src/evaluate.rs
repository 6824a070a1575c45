//! Trials of an experiment.

use std::collections::BTreeMap;
use std::sync::Arc;

use er_lanes::{Outcome, Seed, SetupError};
use er_physics::EngineKind;

use crate::crew::{self, Share};
use crate::pool::means;
use crate::{Crew, Error, Experiment, Genome, Plan, Pool, Stage, Worker};

/// Runs trials of one experiment on one engine. No result depends on the number of threads.
///
/// Its methods panic if a genome is not one for the experiment's [`designs`](Experiment::designs).
pub struct Evaluator {
    pub(crate) experiment: Experiment,
    pub(crate) pool: Pool<Genome>,
    /// Those of the experiment at other levels of its parameters.
    pub(crate) environments: BTreeMap<Vec<u16>, Evaluator>,
    crew: Option<Arc<dyn Crew>>,
}

impl Evaluator {
    /// An evaluator with a worker for each thread of rayon's current pool.
    pub fn new(experiment: &Experiment, engine: EngineKind) -> Result<Self, Error> {
        let mut pool = Pool::new(|| {
            let (task, controller) = (experiment.task(engine)?, experiment.controller()?);
            Ok::<_, Error>(Worker { task, controller })
        })?;
        pool.is_serial = engine == EngineKind::Rigid;
        Ok(Self { experiment: experiment.clone(), pool, environments: BTreeMap::new(), crew: None })
    }

    /// That of a `stage` of a `plan`. It shares its trials with the plan's crew.
    pub(crate) fn of(plan: &Plan, stage: &Stage) -> Result<Self, Error> {
        Ok(Self { crew: plan.crew.clone(), ..Self::new(&stage.experiment, stage.engine())? })
    }

    /// Has a crew, if there is one, `work` through `count` jobs. If that fails, each process does them all, and so meets the same fault.
    fn share(
        &mut self,
        count: usize,
        work: impl FnOnce(&mut Pool<Genome>, &[usize]) -> Result<Share, SetupError>,
    ) -> Option<Share> {
        let before = self.pool.steps;
        let all = crew::share(self.crew.as_deref()?, count, |jobs| work(&mut self.pool, jobs).ok());
        self.pool.steps =
            before + all.iter().flat_map(|all| &all.0).map(|it| u64::from(it.steps)).sum::<u64>();
        all
    }

    /// The outcomes of `count` trials, in order. `trial` gives the genome and the seed of each.
    pub fn run<'a>(
        &mut self,
        count: usize,
        trial: impl Fn(usize) -> (&'a Genome, Seed) + Sync,
    ) -> Result<Vec<Outcome>, Error> {
        match self.share(count, |pool, jobs| {
            Ok((pool.run(jobs.len(), |at| trial(jobs[at]))?, Vec::new()))
        }) {
            Some((outcomes, _)) => Ok(outcomes),
            None => self.pool.run(count, trial).map_err(|fault| self.experiment.blame(fault)),
        }
    }

    /// How many control steps it has run since this was last called, counting each robot's.
    pub(crate) fn take_steps(&mut self) -> u64 {
        self.pool.take_steps() * self.experiment.robots() as u64
    }

    /// The outcomes of the first genome on each of `seeds`, then those of the second, and so on.
    pub fn outcomes(&mut self, genomes: &[Genome], seeds: &[Seed]) -> Result<Vec<Outcome>, Error> {
        self.run(genomes.len() * seeds.len(), |id| {
            (&genomes[id / seeds.len()], seeds[id % seeds.len()])
        })
    }

    /// The same, but controllers that can learn from their trials do, and their genomes keep what
    /// they learn. `learning` names their own random choices.
    pub(crate) fn train(
        &mut self,
        genomes: &mut [Genome],
        seeds: &[Seed],
        learning: Seed,
    ) -> Result<Vec<Outcome>, Error> {
        if let Some(syllabus) = self.experiment.syllabus.clone() {
            return self.teach(&syllabus, genomes, seeds);
        }
        if !self.experiment.designs().iter().any(|design| design.form.learns()) {
            return self.outcomes(genomes, seeds);
        }
        let shared = self.share(genomes.len(), |pool, jobs| {
            let mut own: Vec<_> = jobs.iter().map(|&job| genomes[job].clone()).collect();
            Ok((pool.train(&mut own, seeds, |at| learning.child(jobs[at] as u64))?, own))
        });
        if let Some((outcomes, taught)) = shared {
            genomes.iter_mut().zip(taught).for_each(|(genome, taught)| *genome = taught);
            return Ok(outcomes);
        }
        self.pool
            .train(genomes, seeds, |id| learning.child(id as u64))
            .map_err(|fault| self.experiment.blame(fault))
    }

    /// Each genome's mean fitness over the trials that `seeds` name.
    pub fn fitness(&mut self, genomes: &[Genome], seeds: &[Seed]) -> Result<Vec<f64>, Error> {
        Ok(means(&self.outcomes(genomes, seeds)?, seeds.len()))
    }
}
