//! The constants of CMA-ES, from the number of genes and the population.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Rates {
    /// By rank. The positive ones add up to 1.
    pub weights: Vec<f64>,
    /// How many samples those are worth: mu_eff.
    pub mass: f64,
    /// How fast each path fades: c_sigma and c_c.
    pub noise_path: f64,
    pub step_path: f64,
    /// How fast the covariance learns from the path, and from the samples: c_1 and c_mu.
    pub rank_one: f64,
    pub rank_many: f64,
    pub damping: f64,
    /// The mean length of noise.
    pub usual_length: f64,
    /// The covariance changes so slowly that its factor serves for this many generations.
    pub patience: usize,
}

impl Rates {
    pub fn new(genes: usize, population: usize, is_separable: bool) -> Self {
        let n = genes as f64;
        let raw: Vec<_> = (1..=population)
            .map(|rank| libm::log((population + 1) as f64 / 2.0 / rank as f64))
            .collect();
        let [(good, mass), (bad, bad_mass)] =
            [&raw[..population / 2], &raw[population / 2..]].map(|half| {
                let sum: f64 = half.iter().sum();
                (sum.abs(), sum * sum / half.iter().map(|it| it * it).sum::<f64>())
            });
        // Ros and Hansen (2008): with only variances to learn, it can learn this much faster.
        let haste = if is_separable { (n + 2.0) / 3.0 } else { 1.0 };
        let rank_one = (haste * 2.0 / ((n + 1.3) * (n + 1.3) + mass)).min(0.5);
        let rank_many = (haste * 2.0 * (mass - 1.75 + 1.0 / mass) / ((n + 2.0) * (n + 2.0) + mass))
            .min(1.0 - rank_one);
        let noise_path = (mass + 2.0) / (n + mass + 3.0);
        // The last bound keeps the covariance positive.
        let bounds = [
            1.0 + rank_one / rank_many,
            1.0 + 2.0 * bad_mass / (mass + 2.0),
            (1.0 - rank_one - rank_many) / (n * rank_many),
        ];
        let negative = bounds.into_iter().fold(f64::MAX, f64::min);
        Self {
            weights: raw
                .iter()
                .map(|&it| if it > 0.0 { it / good } else { it * negative / bad })
                .collect(),
            mass,
            noise_path,
            step_path: (4.0 + mass / n) / (n + 4.0 + 2.0 * mass / n),
            rank_one,
            rank_many,
            damping: 1.0 + noise_path + 2.0 * (((mass - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0),
            usual_length: n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n)),
            patience: ((0.5 / (n * (rank_one + rank_many))) as usize).max(1),
        }
    }
}
