//! The selection of NEAT (Stanley and Miikkulainen, 2002): species, which shelter new structure until it is tuned.
//!
//! A genome joins the first species whose example is within a `threshold` of it, or founds one. A species has children in
//! proportion to its mean score above the generation's worst, unless it has long ceased to improve. They are bred from its
//! best, and one of five or more keeps its champion. The operators, and the distance, belong to the kind of genome.

use er_genome::{Crossover, Kinship, Random};
use er_lanes::setting::{BadSetting, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::optimiser::{check_population, check_scores, first_generation};
use crate::{Batch, NoFiniteScore, Optimiser, Tally, best_first};

/// A species with this many members keeps its champion.
const ESTABLISHED: usize = 5;

/// How NEAT's species form and breed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NeatSettings {
    /// The distance at which two genomes are of different species, at first.
    pub threshold: f64,
    /// That is adjusted to keep about this many. With 0 it stays as it is.
    pub species: usize,
    /// The share of a species that breeds.
    pub parents: f64,
    /// The chance that a child has two parents.
    pub crossover_rate: f64,
    /// A species dies out after this many generations with no new best, unless it is one of the two best.
    pub patience: u32,
}

impl Default for NeatSettings {
    fn default() -> Self {
        Self { threshold: 3.0, species: 12, parents: 0.2, crossover_rate: 0.75, patience: 15 }
    }
}

impl NeatSettings {
    /// Refuses settings that make no sense.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("threshold", self.threshold, 1e-6..=1e9)?;
        require_within("parents", self.parents, 0.0..=1.0)?;
        require_within("crossover_rate", self.crossover_rate, 0.0..=1.0)
    }
}

/// NEAT over the genomes of `V`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Neat<V: Kinship> {
    variation: V,
    settings: NeatSettings,
    random: Random,
    members: Vec<V::Genome>,
    leader: V::Genome,
    species: Vec<Species<V::Genome>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Species<G> {
    example: G,
    record: f64,
    /// The generations since it set that.
    idle: u32,
    /// Their places in the last batch, the best first.
    members: Vec<usize>,
}

impl<V: Kinship> Neat<V> {
    /// A search that starts from the `founders` and their mutants, or else at random.
    pub fn new(
        founders: Vec<V::Genome>,
        variation: V,
        settings: NeatSettings,
        population: usize,
        seed: u64,
    ) -> Result<Self, BadSetting> {
        settings.check()?;
        check_population(population)?;
        let mut random = Random::new(seed);
        let members = first_generation(founders, &variation, population, &mut random);
        Ok(Self {
            variation,
            settings,
            random,
            leader: members[0].clone(),
            members,
            species: Vec::new(),
        })
    }

    /// How many species bred the next generation.
    pub fn species(&self) -> usize {
        self.species.len()
    }

    /// Sorts a `batch` into species, and leaves those that may breed, from the best down.
    fn speciate(&mut self, batch: &[V::Genome], scores: &[f64]) {
        let Self { variation, settings, random, species, .. } = self;
        species.iter_mut().for_each(|it| it.members.clear());
        for at in best_first(scores).into_iter().filter(|&at| scores[at].is_finite()) {
            match species
                .iter_mut()
                .find(|it| variation.distance(&it.example, &batch[at]) < settings.threshold)
            {
                Some(own) => own.members.push(at),
                None => species.push(Species {
                    example: batch[at].clone(),
                    record: f64::MIN,
                    idle: 0,
                    members: vec![at],
                }),
            }
        }
        species.retain(|it| !it.members.is_empty());
        if settings.species > 0 && species.len() != settings.species {
            let factor = if species.len() > settings.species { 1.1 } else { 1.0 / 1.1 };
            settings.threshold = (settings.threshold * factor).max(1e-6);
        }
        species.sort_by(|a, b| scores[b.members[0]].total_cmp(&scores[a.members[0]]));
        let mut rank = 0;
        species.retain_mut(|it| {
            let best = scores[it.members[0]];
            (it.record, it.idle, rank) =
                (it.record.max(best), if best > it.record { 0 } else { it.idle + 1 }, rank + 1);
            it.example.clone_from(&batch[it.members[random.index(it.members.len())]]);
            rank <= 2 || it.idle < settings.patience
        });
    }
}

impl<V: Kinship> Optimiser for Neat<V> {
    type Genome = V::Genome;

    fn ask(&mut self) -> Batch<V::Genome> {
        self.members.iter().cloned().collect()
    }

    fn tell(&mut self, batch: Batch<V::Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        check_scores(&batch, scores)?;
        self.speciate(&batch, scores);
        let Self { variation, settings, random, members, leader, species } = self;
        leader.clone_from(&batch[species[0].members[0]]);
        let Tally { best, worst, .. } = Tally::of(scores);
        let worth = |it: &Species<_>| {
            it.members.iter().map(|&at| scores[at] - worst).sum::<f64>() / it.members.len() as f64
                + f64::from(best == worst)
        };
        let (total, mut so_far, mut next) = (species.iter().map(worth).sum::<f64>(), 0.0, 0);
        for (rank, own) in species.iter().enumerate() {
            so_far += worth(own);
            let end = ((so_far / total * members.len() as f64).ceil() as usize).min(members.len());
            let parents = &own.members[..((settings.parents * own.members.len() as f64) as usize
                + 1)
            .min(own.members.len())];
            for (number, child) in
                members[std::mem::replace(&mut next, end)..end].iter_mut().enumerate()
            {
                if number == 0 && (rank == 0 || own.members.len() >= ESTABLISHED) {
                    child.clone_from(&batch[parents[0]]);
                    continue;
                }
                let (one, other) = (random.index(parents.len()), random.index(parents.len()));
                let is_crossed = random.chance(settings.crossover_rate);
                // The fitter parent gives the structure.
                child.clone_from(&batch[parents[if is_crossed { one.min(other) } else { one }]]);
                if is_crossed {
                    variation.cross(
                        child,
                        &batch[parents[one.max(other)]],
                        Crossover::Uniform,
                        random,
                    );
                }
                variation.mutate(child, random);
            }
        }
        Ok(())
    }

    /// The best of the last generation.
    fn leader(&self) -> V::Genome {
        self.leader.clone()
    }

    /// The first is the leader.
    fn members(&self) -> Vec<V::Genome> {
        self.members.clone()
    }
}
