//! Policy gradient by finite differences (Kohl and Stone, 2004).
//!
//! Each policy that is tried moves every parameter of the centre by `-shift`, 0 or `+shift`, at random.
//! For each parameter, that sorts the policies into three groups, with mean scores `minus`, `same` and
//! `plus`:
//!
//! ```text
//! slope   = 0 if same > minus and same > plus, and otherwise plus - minus
//! centre += step * shift * slopes / length(slopes)
//! ```
//!
//! The paper does not say that the step is in shifts, but its parameters differ too much in size for
//! anything else. A parameter that lacks a shifted group stays where it is.

use er_genome::Random;
use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::optimiser::check_scores;
use crate::{Batch, NoFiniteScore, Optimiser, Tally};

/// How far a policy gradient looks, and how far it moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyGradientSettings {
    /// How far each gene is moved to try it.
    pub shift: f32,
    /// How far the centre moves in a generation, in those shifts.
    pub step: f32,
}

impl Default for PolicyGradientSettings {
    fn default() -> Self {
        Self { shift: 0.3, step: 2.0 }
    }
}

impl PolicyGradientSettings {
    /// Refuses settings that cannot drive a search.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("shift", self.shift, 1e-6..=1e6)?;
        require_within("step", self.step, 0.0..=1e6)
    }
}

/// A policy gradient over vectors of reals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolicyGradient {
    settings: PolicyGradientSettings,
    policies: usize,
    random: Random,
    centre: Vec<f32>,
}

impl PolicyGradient {
    /// A search that tries this many `policies` a generation, starting around `centre`.
    pub fn new(
        centre: Vec<f32>,
        settings: PolicyGradientSettings,
        policies: usize,
        seed: u64,
    ) -> Result<Self, BadSetting> {
        settings.check()?;
        require(policies > 1, "population", "a slope needs two policies")?;
        Ok(Self { settings, policies, random: Random::new(seed), centre })
    }
}

impl Optimiser for PolicyGradient {
    type Genome = Vec<f32>;

    fn ask(&mut self) -> Batch<Vec<f32>> {
        let Self { settings, policies, random, centre } = self;
        let mut shifted = |gene: &f32| gene + settings.shift * (random.index(3) as f32 - 1.0);
        (0..*policies).map(|_| centre.iter().map(&mut shifted).collect()).collect()
    }

    fn tell(&mut self, batch: Batch<Vec<f32>>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        check_scores(&batch, scores)?;
        let worst = Tally::of(scores).worst;
        let slope = |(at, centre): (usize, &f32)| {
            let mut groups = [[0.0; 2]; 3];
            for (policy, &score) in batch.iter().zip(scores) {
                let [sum, count] = &mut groups
                    [usize::from(policy[at] >= *centre) + usize::from(policy[at] > *centre)];
                (*sum, *count) =
                    (*sum + if score.is_finite() { score } else { worst }, *count + 1.0);
            }
            let [minus, same, plus] = groups.map(|[sum, count]| sum / count);
            let stays = (same > minus && same > plus) || !(plus - minus).is_finite();
            if stays { 0.0 } else { plus - minus }
        };
        let slopes: Vec<f64> = self.centre.iter().enumerate().map(slope).collect();
        let length = slopes.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
        for (gene, slope) in self.centre.iter_mut().zip(slopes).filter(|_| length > 0.0) {
            *gene += self.settings.step * self.settings.shift * (slope / length) as f32;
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
