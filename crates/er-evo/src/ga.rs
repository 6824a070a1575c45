//! A generational genetic algorithm (Holland, 1975), over any kind of genome.
//!
//! The `elites` best pass on unchanged. Every other child is a copy of a selected parent, crossed
//! with a second parent at `crossover_rate`, and then mutated.

use er_genome::{Crossover, Random, Variation};
use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::optimiser::{check_scores, first_generation};
use crate::selection::Selector;
use crate::{Batch, NoFiniteScore, Optimiser, Selection, best_first};

/// How a genetic algorithm breeds. Mutation belongs to the kind of genome.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GaSettings {
    /// How parents are chosen.
    pub selection: Selection,
    /// The share of a generation that breeds, under truncation.
    pub parents: f64,
    /// How many members compete to be a parent, under tournament selection.
    pub tournament: usize,
    /// How two parents are shared out.
    pub crossover: Crossover,
    /// The chance that a child has two parents.
    pub crossover_rate: f64,
    /// How many of the best pass on unchanged. They are scored again.
    pub elites: usize,
    /// Whether a random first generation is one genome and its mutants, as in SAGA.
    pub converged: bool,
}

impl Default for GaSettings {
    fn default() -> Self {
        Self {
            selection: Selection::Truncation,
            parents: 0.2,
            tournament: 3,
            crossover: Crossover::OnePoint,
            crossover_rate: 0.0,
            elites: 1,
            converged: false,
        }
    }
}

impl GaSettings {
    /// Refuses settings that cannot breed a `population` of this size.
    pub fn check(&self, population: usize) -> Result<(), BadSetting> {
        require(
            self.parents > 0.0 && self.parents <= 1.0,
            "parents",
            "must be a share above 0 and at most 1",
        )?;
        require_within("tournament", self.tournament, 1..=1000)?;
        require_within("crossover_rate", self.crossover_rate, 0.0..=1.0)?;
        require(
            self.elites < population,
            "elites",
            format!("must be fewer than the population of {population}"),
        )
    }
}

/// A genetic algorithm over the genomes of `V`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ga<V: Variation> {
    variation: V,
    settings: GaSettings,
    random: Random,
    /// The generation to be scored next.
    members: Vec<V::Genome>,
    leader: V::Genome,
}

impl<V: Variation> Ga<V> {
    /// A search that starts from `population` random genomes.
    pub fn new(
        variation: V,
        settings: GaSettings,
        population: usize,
        seed: u64,
    ) -> Result<Self, BadSetting> {
        Self::starting_from(Vec::new(), variation, settings, population, seed)
    }

    /// A search that starts from `founders`, best first, made up to `population` with their
    /// mutants. With no founders, it starts from random genomes.
    pub fn starting_from(
        mut founders: Vec<V::Genome>,
        variation: V,
        settings: GaSettings,
        population: usize,
        seed: u64,
    ) -> Result<Self, BadSetting> {
        settings.check(population)?;
        let mut random = Random::new(seed);
        if founders.is_empty() && settings.converged {
            founders.push(variation.random(&mut random));
        }
        let founders = first_generation(founders, &variation, population, &mut random);
        Ok(Self { variation, settings, random, leader: founders[0].clone(), members: founders })
    }
}

impl<V: Variation> Optimiser for Ga<V> {
    type Genome = V::Genome;

    fn ask(&mut self) -> Batch<V::Genome> {
        self.members.iter().cloned().collect()
    }

    fn tell(&mut self, batch: Batch<V::Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        check_scores(&batch, scores)?;
        let Self { variation, settings, random, members, leader } = self;
        let order = best_first(scores);
        let ranked = |place: usize| &batch[order[place]];
        let selector =
            Selector::new(settings, &order.iter().map(|&at| scores[at]).collect::<Vec<_>>());

        leader.clone_from(ranked(0));
        let (elites, children) = members.split_at_mut(settings.elites);
        for (place, elite) in elites.iter_mut().enumerate() {
            elite.clone_from(ranked(place));
        }
        for (number, child) in children.iter_mut().enumerate() {
            child.clone_from(ranked(selector.parent(number, random)));
            if random.chance(settings.crossover_rate) {
                variation.cross(child, ranked(selector.mate(random)), settings.crossover, random);
            }
            variation.mutate(child, random);
        }
        Ok(())
    }

    /// The best of the last generation.
    fn leader(&self) -> V::Genome {
        self.leader.clone()
    }

    fn members(&self) -> Vec<V::Genome> {
        // With elites, the first member is the leader already.
        let others = &self.members[self.settings.elites.min(1)..];
        [&self.leader].into_iter().chain(others).cloned().collect()
    }
}
