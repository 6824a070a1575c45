//! Cooperative co-evolution (Potter and De Jong, 1994): a pool for each part of a solution.
//!
//! Members of the pools are dealt into teams at random, and it is teams that are scored. A member's
//! score is the mean, over its teams, of the team's score or else of its own share in that.

use er_genome::Random;
use serde::{Deserialize, Serialize};

use crate::optimiser::{check_scores, side_by_side};
use crate::{Batch, NoFiniteScore, Optimiser};

/// Pools that are asked for teams: a genome from each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cooperation<O> {
    pools: Vec<O>,
    teams: usize,
    random: Random,
    /// For each pool, which of its members is in each team of the last batch.
    #[serde(skip)]
    seats: Vec<Vec<usize>>,
}

impl<O: Optimiser<Genome: Clone>> Cooperation<O> {
    /// Each member of the `pools` is tried in at least this many `teams` a generation.
    ///
    /// # Panics
    /// If there is no pool, or `teams` is zero.
    pub fn new(pools: Vec<O>, teams: usize, seed: u64) -> Self {
        assert!(!pools.is_empty() && teams > 0, "cooperation needs a pool and a team");
        Self { pools, teams, random: Random::new(seed), seats: Vec::new() }
    }

    /// As [`tell`](Optimiser::tell), but a member is credited only with its contribution:
    /// `share(team, pool)`. A pool with no finite score misses the generation.
    pub fn tell_shares(
        &mut self,
        batch: Batch<Vec<O::Genome>>,
        share: impl Fn(usize, usize) -> f64,
    ) -> Result<(), NoFiniteScore> {
        let mut result = Err(NoFiniteScore);
        for (index, (pool, seats)) in self.pools.iter_mut().zip(&self.seats).enumerate() {
            let mut teams = vec![Vec::new(); seats.iter().max().map_or(0, |last| last + 1)];
            seats.iter().enumerate().for_each(|(team, &member)| teams[member].push(team));
            let mean = |own: &Vec<usize>| {
                own.iter().map(|&team| share(team, index)).sum::<f64>() / own.len() as f64
            };
            // What a member has learned in its first team is kept.
            let members = teams.iter().map(|own| batch[own[0]][index].clone()).collect();
            result = result.or(pool.tell(members, &teams.iter().map(mean).collect::<Vec<_>>()));
        }
        result
    }
}

impl<O: Optimiser<Genome: Clone>> Optimiser for Cooperation<O> {
    type Genome = Vec<O::Genome>;

    fn ask(&mut self) -> Batch<Self::Genome> {
        let batches: Vec<_> = self.pools.iter_mut().map(O::ask).collect();
        let count = self.teams * batches.iter().map(|batch| batch.len()).max().unwrap_or(0);
        let deal = |batch: &Batch<O::Genome>| {
            let mut seats: Vec<_> = (0..batch.len()).cycle().take(count).collect();
            seats.chunks_mut(batch.len()).for_each(|round| self.random.shuffle(round));
            seats
        };
        self.seats = batches.iter().map(deal).collect();
        let team = |team: usize| {
            batches
                .iter()
                .zip(&self.seats)
                .map(|(batch, seats)| batch[seats[team]].clone())
                .collect()
        };
        (0..count).map(team).collect()
    }

    /// Credit is uniform: each member gets its team's whole score.
    fn tell(&mut self, batch: Batch<Self::Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        check_scores(&batch, scores)?;
        self.tell_shares(batch, |team, _| scores[team])
    }

    /// Each pool's leader.
    fn leader(&self) -> Self::Genome {
        self.pools.iter().map(O::leader).collect()
    }

    fn members(&self) -> Vec<Self::Genome> {
        side_by_side(&self.pools)
    }
}
