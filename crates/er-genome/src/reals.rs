//! Vectors of bounded reals.

use serde::{Deserialize, Serialize};

use crate::{Crossover, EncodesReals, Random, Variation};

/// Vectors of `genes` reals, varied by Gaussian steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RealVectors {
    /// The length of a vector.
    pub genes: usize,
    /// Genes start uniform in `-range..range`, and mutation keeps them there.
    pub range: f32,
    /// The chance that mutation moves a gene.
    pub mutation: f64,
    /// The standard deviation of that move.
    pub sigma: f32,
}

impl Variation for RealVectors {
    type Genome = Vec<f32>;

    fn random(&self, random: &mut Random) -> Vec<f32> {
        (0..self.genes).map(|_| random.around_zero(self.range)).collect()
    }

    fn mutate(&self, genome: &mut Vec<f32>, random: &mut Random) {
        random.sprinkle(self.genes, self.mutation, |gene, random| {
            let moved = genome[gene] + self.sigma * random.normal();
            genome[gene] = moved.clamp(-self.range, self.range);
        });
    }

    fn cross(&self, genome: &mut Vec<f32>, mate: &Vec<f32>, style: Crossover, random: &mut Random) {
        style.deal(self.genes, random, |gene| genome[gene] = mate[gene]);
    }

    fn approach(&self, genome: &mut Vec<f32>, mate: &Vec<f32>, share: f32) {
        genome.iter_mut().zip(mate).for_each(|(own, other)| {
            *own = (*own + share * (other - *own)).clamp(-self.range, self.range)
        });
    }
}

impl EncodesReals for RealVectors {
    fn decode(&self, genome: &Vec<f32>) -> Vec<f32> {
        genome.clone()
    }

    fn encode(&self, reals: &[f32]) -> Vec<f32> {
        reals.iter().map(|real| real.clamp(-self.range, self.range)).collect()
    }
}
