//! The randomness of search.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

/// A generator that can be saved, and whose samples are the same on every platform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// The generator that `seed` names.
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// Thirty-two random bits.
    pub fn bits(&mut self) -> u32 {
        self.0.random()
    }

    /// A uniform number in `0..1`.
    pub fn unit(&mut self) -> f64 {
        self.0.random()
    }

    /// A uniform number in `-range..range`.
    pub(crate) fn around_zero(&mut self, range: f32) -> f32 {
        (self.0.random::<f32>() * 2.0 - 1.0) * range
    }

    /// A uniform index into a list of `length` items.
    ///
    /// # Panics
    /// If `length` is zero.
    pub fn index(&mut self, length: usize) -> usize {
        self.0.random_range(0..length as u64) as usize
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.index(last + 1)));
    }

    /// True with this `probability`.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    /// A standard normal sample, by the Box-Muller transform.
    pub fn normal(&mut self) -> f32 {
        let radius = (-2.0 * libm::logf(1.0 - self.0.random::<f32>())).sqrt();
        radius * libm::cosf(self.around_zero(std::f32::consts::PI))
    }

    /// Calls `visit` on each index below `length` with this `probability`, at a cost in proportion
    /// to the visits: the gaps between them are geometric.
    pub fn sprinkle(
        &mut self,
        length: usize,
        probability: f64,
        mut visit: impl FnMut(usize, &mut Self),
    ) {
        if probability <= 0.0 {
            return;
        }
        let log_miss = libm::log1p(-probability.min(1.0));
        let mut index = 0_usize;
        loop {
            index = index.saturating_add((libm::log(1.0 - self.unit()) / log_miss) as usize);
            if index >= length {
                return;
            }
            visit(index, self);
            index += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An upgrade of `rand` that changes these changes every user's results.
    #[test]
    fn samples_are_pinned() {
        let mut random = Random::new(0);
        let samples = (random.bits(), random.index(1000), random.unit(), random.normal());
        assert_eq!(samples, (2_811_902_828, 729, 0.507_364_684_358_686_5, 1.437_583));
    }

    #[test]
    fn normal_samples_have_the_normal_moments() {
        let mut random = Random::new(1);
        let samples: Vec<f64> = (0..100_000).map(|_| f64::from(random.normal())).collect();
        let moment = |power| samples.iter().map(|&x| libm::pow(x, power)).sum::<f64>() / 1e5;
        assert!(moment(1.0).abs() < 0.01);
        assert!((moment(2.0) - 1.0).abs() < 0.02);
        assert!((moment(4.0) - 3.0).abs() < 0.1);
    }

    #[test]
    fn sprinkle_visits_each_index_at_its_rate() {
        let mut random = Random::new(2);
        for (probability, expected) in [(0.0, 0..=0), (0.1, 1850..=2150), (1.0, 20_000..=20_000)] {
            let mut visits = [0; 5];
            for _ in 0..20_000 {
                random.sprinkle(visits.len(), probability, |index, _| visits[index] += 1);
            }
            assert!(visits.iter().all(|count| expected.contains(count)), "{visits:?}");
        }
    }
}
