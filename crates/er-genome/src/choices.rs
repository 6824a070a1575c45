//! Discrete genes.

use serde::{Deserialize, Serialize};

use crate::{Crossover, Random, Variation};

/// Lists of genes that each pick one of some options, by its number from 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    /// How many options each gene has: at least one.
    pub options: Vec<u16>,
    /// Whether the options are in order, so that mutation moves only to a neighbour.
    pub are_ordered: bool,
    /// The chance that mutation changes a gene.
    pub mutation: f64,
}

impl Variation for Choices {
    type Genome = Vec<u16>;

    fn random(&self, random: &mut Random) -> Vec<u16> {
        self.options.iter().map(|&options| random.index(options.into()) as u16).collect()
    }

    fn mutate(&self, genome: &mut Vec<u16>, random: &mut Random) {
        for (gene, &options) in genome.iter_mut().zip(&self.options) {
            if options < 2 || !random.chance(self.mutation) {
                continue;
            }
            *gene = if !self.are_ordered {
                let other = random.index(usize::from(options) - 1) as u16;
                other + u16::from(other >= *gene)
            } else if random.chance(0.5) {
                gene.saturating_sub(1)
            } else {
                (*gene + 1).min(options - 1)
            };
        }
    }

    fn cross(&self, genome: &mut Vec<u16>, mate: &Vec<u16>, style: Crossover, random: &mut Random) {
        style.deal(genome.len(), random, |gene| genome[gene] = mate[gene]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mutation_reaches_every_other_option_or_only_the_neighbours() {
        for (are_ordered, expected) in [(false, [1, 1, 0, 1, 1]), (true, [0, 2, 0, 2, 0])] {
            let choices = Choices { options: vec![5, 1], are_ordered, mutation: 1.0 };
            let (mut random, mut counts) = (Random::new(1), [0; 5]);
            for _ in 0..4000 {
                let mut genome = vec![2, 0];
                choices.mutate(&mut genome, &mut random);
                counts[usize::from(genome[0] + genome[1])] += 1;
            }
            assert_eq!(counts.map(|count| (count + 500) / 1000), expected);
        }
    }
}
