//! The microbial genetic algorithm (Harvey, 1996).
//!
//! Members live on a ring. Two neighbours are tried; the loser takes each of the winner's genes with
//! probability one half, and then mutates. The winner is left as it is.
//!
//! Harvey holds one tournament at a time. Here a generation is as many at once as share no member, so
//! that their trials can run together.

use er_genome::{Crossover, Random, Variation};
use er_lanes::setting::{BadSetting, require};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::optimiser::{check_scores, first_generation};
use crate::{Batch, NoFiniteScore, Optimiser, best_first};

/// Who meets whom in a microbial genetic algorithm. Mutation belongs to the kind of genome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MicrobialSettings {
    /// A member meets one of this many that follow it on the ring. Few keep a population diverse.
    pub neighbourhood: usize,
}

impl Default for MicrobialSettings {
    fn default() -> Self {
        Self { neighbourhood: 10 }
    }
}

impl MicrobialSettings {
    /// Refuses settings under which no two members meet.
    pub fn check(&self) -> Result<(), BadSetting> {
        require(self.neighbourhood > 0, "neighbourhood", "must be at least 1")
    }
}

/// A microbial genetic algorithm over the genomes of `V`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "V: Serialize, V::Genome: Serialize",
    deserialize = "V: Deserialize<'de>, V::Genome: Deserialize<'de>"
))]
pub struct Microbial<V: Variation> {
    variation: V,
    settings: MicrobialSettings,
    random: Random,
    ring: Vec<V::Genome>,
    leader: usize,
}

impl<V: Variation> Microbial<V> {
    /// A search that starts from `founders`, best first, made up to `population` with their mutants.
    /// With no founders, it starts from random genomes.
    pub fn new(
        founders: Vec<V::Genome>,
        variation: V,
        settings: MicrobialSettings,
        population: usize,
        seed: u64,
    ) -> Result<Self, BadSetting> {
        settings.check()?;
        require(population > 1, "population", "a tournament needs two members")?;
        let mut random = Random::new(seed);
        let ring = first_generation(founders, &variation, population, &mut random);
        Ok(Self { variation, settings, random, ring, leader: 0 })
    }
}

impl<V: Variation> Optimiser for Microbial<V> {
    type Genome = V::Genome;

    fn ask(&mut self) -> Batch<V::Genome> {
        self.ring.iter().cloned().collect()
    }

    fn tell(&mut self, batch: Batch<V::Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        check_scores(&batch, scores)?;
        let Self { variation, settings, random, ring, leader } = self;
        let (order, count) = (best_first(scores), scores.len());
        let mut ranks = vec![0; count];
        order.iter().enumerate().for_each(|(rank, &member)| ranks[member] = rank);
        (*ring, *leader) = (batch.into_vec(), order[0]);

        let (mut is_free, start) = (vec![true; count], random.index(count));
        for member in (start..start + count).map(|at| at % count) {
            let rival = (member + 1 + random.index(settings.neighbourhood.min(count - 1))) % count;
            if !(is_free[member] && is_free[rival]) {
                continue;
            }
            (is_free[member], is_free[rival]) = (false, false);
            let pair = if ranks[member] < ranks[rival] { [member, rival] } else { [rival, member] };
            let [winner, loser] =
                ring.get_disjoint_mut(pair).expect("no member is its own neighbour");
            variation.cross(loser, winner, Crossover::Uniform, random);
            variation.mutate(loser, random);
        }
        Ok(())
    }

    /// The best of the last generation, which cannot have lost.
    fn leader(&self) -> V::Genome {
        self.ring[self.leader].clone()
    }

    fn members(&self) -> Vec<V::Genome> {
        [&self.ring[self.leader..], &self.ring[..self.leader]].concat()
    }
}
