//! Training trials in environments that evolve: each genome's own, or a population's.

use std::collections::BTreeMap;

use er_lanes::{Outcome, Seed};
use rayon::prelude::*;

use crate::{Error, Evaluator, Genome};

/// Past this many, those that a generation did not use are forgotten.
const MOST_KEPT: usize = 64;

/// Some genomes' trials in one environment.
pub(crate) struct Sitting {
    /// The level of each parameter.
    pub environment: Vec<u16>,
    /// The indices of the genomes.
    pub members: Vec<usize>,
    pub trials: Vec<Seed>,
}

impl Sitting {
    /// One for each environment that any of the `genomes` has chosen.
    pub fn of_each(genomes: &[Genome], trials: &[Seed]) -> Vec<Self> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        genomes
            .iter()
            .enumerate()
            .for_each(|(index, it)| groups.entry(&it.environment).or_default().push(index));
        let sitting = |(environment, members): (&Vec<_>, _)| Self {
            environment: environment.clone(),
            members,
            trials: trials.to_vec(),
        };
        groups.into_iter().map(sitting).collect()
    }
}

impl Evaluator {
    /// As [`train`](Self::train). Each genome's outcomes are in the order of its `sittings`, and it
    /// keeps what it learned in the last.
    pub(crate) fn train_in(
        &mut self,
        sittings: &[Sitting],
        genomes: &mut [Genome],
        learning: Seed,
    ) -> Result<Vec<Outcome>, Error> {
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        sittings
            .iter()
            .enumerate()
            .for_each(|(index, it)| wanted.entry(&it.environment).or_default().push(index));
        if self.environments.len() > MOST_KEPT {
            self.environments.retain(|environment, _| wanted.contains_key(environment));
        }
        for &environment in wanted.keys() {
            if !self.environments.contains_key(environment) {
                let evaluator = Self::new(
                    &self.experiment.at(environment)?,
                    self.experiment.sections.search.engine,
                )?;
                self.environments.insert(environment.clone(), evaluator);
            }
        }

        let sit = |(environment, evaluator): (&Vec<u16>, &mut Self)| {
            let each = wanted.get(environment).into_iter().flatten().map(|&index| {
                let Sitting { members, trials, .. } = &sittings[index];
                let mut own: Vec<_> =
                    members.iter().map(|&member| genomes[member].clone()).collect();
                let outcomes = evaluator.train(&mut own, trials, learning.child(index as u64))?;
                Ok((index, (own, outcomes)))
            });
            each.collect::<Vec<Result<_, Error>>>()
        };
        let done: Vec<_> = self.environments.par_iter_mut().flat_map_iter(sit).collect();
        let done = done.into_iter().collect::<Result<BTreeMap<_, _>, _>>()?;
        self.pool.steps +=
            self.environments.values_mut().map(|it| it.pool.take_steps()).sum::<u64>();

        let mut of_each = vec![Vec::new(); genomes.len()];
        for (Sitting { members, trials, .. }, (learned, outcomes)) in
            sittings.iter().zip(done.into_values())
        {
            let mut outcomes = outcomes.into_iter();
            for (&member, learned) in members.iter().zip(learned) {
                of_each[member].extend(outcomes.by_ref().take(trials.len()));
                genomes[member] = learned;
            }
        }
        Ok(of_each.into_iter().flatten().collect())
    }
}
