//! The ask/tell contract: the optimiser proposes, and the caller evaluates.

use std::ops::{Deref, DerefMut};

use er_genome::{Random, Variation};
use er_lanes::setting::{BadSetting, require};

/// Genomes to score. Telling consumes it, so it cannot be told twice.
#[derive(Debug)]
#[must_use = "score the batch and tell the optimiser"]
pub struct Batch<G>(Vec<G>);

impl<G> Batch<G> {
    /// The genomes themselves.
    pub fn into_vec(self) -> Vec<G> {
        self.0
    }
}

impl<G> FromIterator<G> for Batch<G> {
    fn from_iter<I: IntoIterator<Item = G>>(genomes: I) -> Self {
        Self(genomes.into_iter().collect())
    }
}

impl<G> Deref for Batch<G> {
    type Target = [G];

    fn deref(&self) -> &[G] {
        &self.0
    }
}

/// Genomes that learn while they are scored may be changed here. A genetic algorithm then breeds from
/// what they have become.
impl<G> DerefMut for Batch<G> {
    fn deref_mut(&mut self) -> &mut [G] {
        &mut self.0
    }
}

/// No genome of a generation had a finite score, so there was nothing to select on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no genome had a finite score")]
pub struct NoFiniteScore;

/// A search that maximises. Every optimiser here is also `Serialize`, and one that is saved after
/// a `tell` and restored goes on exactly as it would have.
pub trait Optimiser {
    /// What it searches over.
    type Genome;

    /// The next generation.
    fn ask(&mut self) -> Batch<Self::Genome>;

    /// Learns from the last batch's scores, in its order. A score that is not finite ranks last.
    ///
    /// # Panics
    /// If there is not one score for each genome.
    fn tell(&mut self, batch: Batch<Self::Genome>, scores: &[f64]) -> Result<(), NoFiniteScore>;

    /// Its best guess so far.
    fn leader(&self) -> Self::Genome;

    /// What another search should start from to carry this one on, with the leader first.
    fn members(&self) -> Vec<Self::Genome>;
}

/// What every `tell` demands of its scores.
pub(crate) fn check_scores<G>(batch: &Batch<G>, scores: &[f64]) -> Result<(), NoFiniteScore> {
    assert_eq!(batch.len(), scores.len(), "give one score for each genome of the batch");
    scores.iter().any(|score| score.is_finite()).ok_or(NoFiniteScore)
}

pub(crate) fn check_population(population: usize) -> Result<(), BadSetting> {
    require(population > 0, "population", "must be at least 1")
}

/// The `founders`, made up to a `population` with their mutants. With none, it is random.
pub(crate) fn first_generation<V: Variation>(
    mut founders: Vec<V::Genome>,
    variation: &V,
    population: usize,
    random: &mut Random,
) -> Vec<V::Genome> {
    if founders.is_empty() {
        founders.resize_with(population, || variation.random(random));
    }
    founders.truncate(population);
    for parent in (0..founders.len()).cycle().take(population - founders.len()) {
        let mut mutant = founders[parent].clone();
        variation.mutate(&mut mutant, random);
        founders.push(mutant);
    }
    founders
}

/// The first members of all the `parts`, then their second members, and so on.
pub(crate) fn side_by_side<O: Optimiser<Genome: Clone>>(parts: &[O]) -> Vec<Vec<O::Genome>> {
    let members: Vec<_> = parts.iter().map(O::members).collect();
    let row = |at: usize| members.iter().map(|own| own[at % own.len()].clone()).collect();
    (0..members.iter().map(Vec::len).max().unwrap_or(0)).map(row).collect()
}
