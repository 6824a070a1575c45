//! Trials of an experiment.

use std::collections::BTreeMap;

use er_lanes::{Outcome, Seed};
use er_physics::EngineKind;

use crate::{Error, Experiment, Genome, Pool, Worker};

/// Runs trials of one experiment on one engine. No result depends on the number of threads.
///
/// Its methods panic if a genome is not one for the experiment's [`designs`](Experiment::designs).
pub struct Evaluator {
    pub(crate) experiment: Experiment,
    pub(crate) pool: Pool<Genome>,
    /// Those of the experiment at other levels of its parameters.
    pub(crate) environments: BTreeMap<Vec<u16>, Evaluator>,
}

impl Evaluator {
    /// An evaluator with a worker for each thread of rayon's current pool.
    pub fn new(experiment: &Experiment, engine: EngineKind) -> Result<Self, Error> {
        let mut pool = Pool::new(|| {
            let (task, controller) = (experiment.task(engine)?, experiment.controller()?);
            Ok::<_, Error>(Worker { task, controller })
        })?;
        pool.is_serial = engine == EngineKind::Rigid;
        Ok(Self { experiment: experiment.clone(), pool, environments: BTreeMap::new() })
    }

    /// How many control steps it has run since this was last called, counting each robot's.
    pub fn take_steps(&mut self) -> u64 {
        self.pool.take_steps() * self.experiment.robots() as u64
    }

    /// The outcomes of the first genome on each of `seeds`, then those of the second, and so on.
    pub fn outcomes(&mut self, genomes: &[Genome], seeds: &[Seed]) -> Result<Vec<Outcome>, Error> {
        self.pool.outcomes(genomes, seeds).map_err(|fault| self.experiment.blame(fault))
    }

    /// The same, but controllers that can learn from their trials do, and their genomes keep what
    /// they learn. `learning` names their own random choices.
    pub fn train(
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
        self.pool.train(genomes, seeds, learning).map_err(|fault| self.experiment.blame(fault))
    }

    /// Each genome's mean fitness over the trials that `seeds` name.
    pub fn fitness(&mut self, genomes: &[Genome], seeds: &[Seed]) -> Result<Vec<f64>, Error> {
        self.pool.fitness(genomes, seeds).map_err(|fault| self.experiment.blame(fault))
    }
}
