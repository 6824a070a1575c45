//! An evolution strategy with mirrored samples, ranks and Adam (Salimans and others, 2017).
//!
//! Each generation tries `centre + sigma * noise` and `centre - sigma * noise` for fresh normal
//! `noise`. With `rank` running from -0.5 to 0.5:
//!
//! ```text
//! gradient = mean over pairs of (rank_plus - rank_minus) * noise
//! centre  += learning_rate * (adam(gradient) - decay * centre)
//! ```

use er_genome::Random;
use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::optimiser::check_scores;
use crate::ranking::centred_ranks;
use crate::{Batch, NoFiniteScore, Optimiser};

/// How an evolution strategy samples and moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EsSettings {
    /// The standard deviation of a sample about the centre.
    pub sigma: f32,
    /// About the most that a gene of the centre moves in a generation.
    pub learning_rate: f32,
    /// Each generation, genes shrink by this share times the learning rate.
    pub decay: f32,
}

impl Default for EsSettings {
    fn default() -> Self {
        Self { sigma: 0.5, learning_rate: 0.1, decay: 0.0 }
    }
}

impl EsSettings {
    /// Refuses settings that cannot drive a search.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("sigma", self.sigma, 1e-6..=1e6)?;
        require_within("learning_rate", self.learning_rate, 0.0..=1e6)?;
        require_within("decay", self.decay, 0.0..=1.0)?;
        require(
            self.decay * self.learning_rate <= 1.0,
            "decay",
            "times the learning rate must be at most 1",
        )
    }

    /// Refuses a `population` that cannot be split into mirrored pairs.
    pub fn check_population(population: usize) -> Result<(), BadSetting> {
        let cause = format!(
            "an evolution strategy samples in pairs, so this must be even, not {population}"
        );
        require(population > 0 && population.is_multiple_of(2), "population", cause)
    }
}

/// An evolution strategy over vectors of reals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Es {
    settings: EsSettings,
    pairs: usize,
    random: Random,
    centre: Vec<f32>,
    adam: Adam,
}

impl Es {
    /// A search that tries `population` samples a generation, starting around `centre`.
    pub fn new(
        centre: Vec<f32>,
        settings: EsSettings,
        population: usize,
        seed: u64,
    ) -> Result<Self, BadSetting> {
        settings.check()?;
        EsSettings::check_population(population)?;
        let adam = Adam::new(centre.len());
        Ok(Self { settings, pairs: population / 2, random: Random::new(seed), centre, adam })
    }
}

impl Optimiser for Es {
    type Genome = Vec<f32>;

    fn ask(&mut self) -> Batch<Vec<f32>> {
        let sample_pair = |_| {
            let sample = |&gene: &f32| {
                let shift = self.settings.sigma * self.random.normal();
                (gene + shift, gene - shift)
            };
            <[Vec<f32>; 2]>::from(self.centre.iter().map(sample).unzip())
        };
        (0..self.pairs).flat_map(sample_pair).collect()
    }

    fn tell(&mut self, batch: Batch<Vec<f32>>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        check_scores(&batch, scores)?;
        let EsSettings { sigma, learning_rate, decay } = self.settings;
        let ranks = centred_ranks(scores);
        let mut gradient = vec![0.0; self.centre.len()];
        for ([plus, minus], [rank_plus, rank_minus]) in
            batch.as_chunks().0.iter().zip(ranks.as_chunks().0)
        {
            let weight = (rank_plus - rank_minus) as f32 / (2.0 * sigma * self.pairs as f32);
            for (slope, (plus, minus)) in gradient.iter_mut().zip(plus.iter().zip(minus)) {
                *slope += weight * (plus - minus);
            }
        }
        for (gene, step) in self.centre.iter_mut().zip(self.adam.steps(&gradient)) {
            *gene += learning_rate * (step - decay * *gene);
        }
        Ok(())
    }

    /// The centre.
    fn leader(&self) -> Vec<f32> {
        self.centre.clone()
    }

    fn members(&self) -> Vec<Vec<f32>> {
        vec![self.leader()]
    }
}

/// Adam (Kingma and Ba, 2015), with their constants.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Adam {
    /// For each gene, the running means of its slope and of its slope's square.
    moments: Vec<[f32; 2]>,
    /// How much of each running mean is still the zero that it started from.
    bias: [f32; 2],
}

impl Adam {
    const MEMORY: [f32; 2] = [0.9, 0.999];

    fn new(genes: usize) -> Self {
        Self { moments: vec![[0.0; 2]; genes], bias: [1.0; 2] }
    }

    fn steps(&mut self, gradient: &[f32]) -> impl Iterator<Item = f32> {
        let [keep_mean, keep_square] = Self::MEMORY;
        self.bias = [self.bias[0] * keep_mean, self.bias[1] * keep_square];
        let [mean_bias, square_bias] = self.bias;
        self.moments.iter_mut().zip(gradient).map(move |([mean, square], slope)| {
            *mean = keep_mean * *mean + (1.0 - keep_mean) * slope;
            *square = keep_square * *square + (1.0 - keep_square) * slope * slope;
            *mean / (1.0 - mean_bias) / ((*square / (1.0 - square_bias)).sqrt() + 1e-8)
        })
    }
}
