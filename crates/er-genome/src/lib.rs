//! Genomes, and the operators that vary them.
//!
//! A representation implements [`Variation`]; selection, in `er-evo`, is generic over it. Two
//! representations here [encode a list of reals](EncodesReals), such as a network's weights, and
//! [`Choices`] are discrete. A pair of representations is a mixed genome. [`Spans`] give reals
//! ranges of their own.
//!
//! ```
//! use er_genome::{BitStrings, EncodesReals, Random, Variation};
//!
//! let strings = BitStrings { genes: 32, bits: 8, range: 10.0, mutation: 0.02 };
//! let mut random = Random::new(1);
//! let mut genome = strings.random(&mut random);
//! strings.mutate(&mut genome, &mut random);
//! assert!(strings.decode(&genome).iter().all(|weight| weight.abs() <= 10.0));
//! ```

mod bits;
mod choices;
mod crossover;
mod random;
mod reals;
mod spans;

pub use bits::BitStrings;
pub use choices::Choices;
pub use crossover::Crossover;
pub use random::Random;
pub use reals::RealVectors;
pub use spans::{Span, Spans};

/// A kind of genome with its operators.
pub trait Variation {
    /// One individual.
    type Genome: Clone;

    /// A member of a first generation.
    fn random(&self, random: &mut Random) -> Self::Genome;
    /// Changes a genome a little.
    fn mutate(&self, genome: &mut Self::Genome, random: &mut Random);
    /// Replaces part of `genome` with the same part of `mate`.
    fn cross(
        &self,
        genome: &mut Self::Genome,
        mate: &Self::Genome,
        style: Crossover,
        random: &mut Random,
    );
    /// Moves a genome's real numbers, if it has any, this `share` of the way to those of `mate`.
    fn approach(&self, _genome: &mut Self::Genome, _mate: &Self::Genome, _share: f32) {}
}

/// A kind of genome that can be sorted into species.
pub trait Kinship: Variation {
    /// How unlike two genomes are, from 0.
    fn distance(&self, one: &Self::Genome, other: &Self::Genome) -> f64;
}

/// A mixed genome: each half has its own operators.
impl<A: Variation, B: Variation> Variation for (A, B) {
    type Genome = (A::Genome, B::Genome);

    fn random(&self, random: &mut Random) -> Self::Genome {
        (self.0.random(random), self.1.random(random))
    }

    fn mutate(&self, genome: &mut Self::Genome, random: &mut Random) {
        self.0.mutate(&mut genome.0, random);
        self.1.mutate(&mut genome.1, random);
    }

    fn cross(
        &self,
        genome: &mut Self::Genome,
        mate: &Self::Genome,
        style: Crossover,
        random: &mut Random,
    ) {
        self.0.cross(&mut genome.0, &mate.0, style, random);
        self.1.cross(&mut genome.1, &mate.1, style, random);
    }
}

/// A kind of genome that stands for a list of reals.
pub trait EncodesReals: Variation {
    /// The reals that `genome` stands for.
    fn decode(&self, genome: &Self::Genome) -> Vec<f32>;
    /// The genome that comes nearest to `reals`.
    fn encode(&self, reals: &[f32]) -> Self::Genome;
}
