//! Ways to share two parents between a child's positions.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Random;

/// Which positions a child takes from its second parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Crossover {
    /// All those after a random cut.
    #[default]
    OnePoint,
    /// All those between two random cuts.
    TwoPoint,
    /// Each with probability one half.
    Uniform,
}

impl Crossover {
    /// Calls `take` on each position, of `length`, that comes from the second parent.
    pub fn deal(self, length: usize, random: &mut Random, take: impl FnMut(usize)) {
        if length < 2 {
            return;
        }
        let mut cut = || 1 + random.index(length - 1);
        let span: Range<usize> = match self {
            Self::OnePoint => cut()..length,
            Self::TwoPoint => {
                let (a, b) = (cut(), cut());
                a.min(b)..a.max(b)
            }
            Self::Uniform => return (0..length).filter(|_| random.chance(0.5)).for_each(take),
        };
        span.for_each(take);
    }
}
