//! Bit strings, read as fixed-point reals.

use serde::{Deserialize, Serialize};

use crate::{Crossover, EncodesReals, Random, Variation};

/// Strings of `genes` times `bits` bits, kept as one number per gene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BitStrings {
    /// How many reals a string encodes.
    pub genes: usize,
    /// The bits in a gene, from 1 to 16.
    pub bits: u32,
    /// A gene of all zeros stands for `-range`, and one of all ones for `range`.
    pub range: f32,
    /// The chance that mutation redraws a bit, which flips it half of the time.
    pub mutation: f64,
}

impl BitStrings {
    fn all_ones(&self) -> u16 {
        u16::MAX >> (16 - self.bits)
    }

    fn length(&self) -> usize {
        self.genes * self.bits as usize
    }

    /// The gene that holds the bit at `position`, and that bit's mask.
    fn locate(&self, position: usize) -> (usize, u16) {
        let bits = self.bits as usize;
        (position / bits, 1 << (position % bits))
    }
}

impl Variation for BitStrings {
    type Genome = Vec<u16>;

    fn random(&self, random: &mut Random) -> Vec<u16> {
        (0..self.genes).map(|_| random.bits() as u16 & self.all_ones()).collect()
    }

    fn mutate(&self, genome: &mut Vec<u16>, random: &mut Random) {
        random.sprinkle(self.length(), self.mutation / 2.0, |position, _| {
            let (gene, bit) = self.locate(position);
            genome[gene] ^= bit;
        });
    }

    fn cross(&self, genome: &mut Vec<u16>, mate: &Vec<u16>, style: Crossover, random: &mut Random) {
        style.deal(self.length(), random, |position| {
            let (gene, bit) = self.locate(position);
            genome[gene] = genome[gene] & !bit | mate[gene] & bit;
        });
    }
}

impl EncodesReals for BitStrings {
    fn decode(&self, genome: &Vec<u16>) -> Vec<f32> {
        let top = f32::from(self.all_ones());
        genome.iter().map(|&gene| (f32::from(gene) / top * 2.0 - 1.0) * self.range).collect()
    }

    fn encode(&self, reals: &[f32]) -> Vec<u16> {
        let top = f32::from(self.all_ones());
        let gene = |real: f32| ((real / self.range + 1.0) / 2.0 * top).round().clamp(0.0, top);
        reals.iter().map(|&real| gene(real) as u16).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRINGS: BitStrings = BitStrings { genes: 4, bits: 8, range: 10.0, mutation: 0.02 };

    #[test]
    fn genes_span_the_range_and_survive_a_round_trip() {
        assert_eq!(STRINGS.decode(&vec![0, 255]), [-10.0, 10.0]);
        assert_eq!(STRINGS.encode(&[-99.0, 99.0]), [0, 255]);
        let every_gene: Vec<u16> = (0..=255).collect();
        assert_eq!(STRINGS.encode(&STRINGS.decode(&every_gene)), every_gene);
    }

    #[test]
    fn redrawing_two_percent_of_bits_flips_one_percent() {
        let strings = BitStrings { genes: 50_000, ..STRINGS };
        let mut genome = vec![0; strings.genes];
        strings.mutate(&mut genome, &mut Random::new(1));
        let flipped: u32 = genome.iter().map(|gene| gene.count_ones()).sum();
        assert!((3800..4200).contains(&flipped), "{flipped}");
    }

    #[test]
    fn crossover_cuts_the_string_as_often_as_its_name_says() {
        let mut random = Random::new(1);
        let mut most_cuts = |style| {
            let cuts = (0..100).map(|_| {
                let mut child = vec![0; 4];
                STRINGS.cross(&mut child, &vec![255; 4], style, &mut random);
                let string = child.iter().rev().fold(0, |all, &gene| all << 8 | u32::from(gene));
                ((string ^ (string >> 1)) << 1).count_ones()
            });
            cuts.max().unwrap()
        };
        assert_eq!(most_cuts(Crossover::OnePoint), 1);
        assert_eq!(most_cuts(Crossover::TwoPoint), 2);
        assert!(most_cuts(Crossover::Uniform) > 15);
    }
}
