//! A value for each action, as a function of what is seen: a weighted sum of features.

use er_lanes::Seed;
use er_lanes::setting::{BadSetting, require_within};
use serde::{Deserialize, Serialize};

use crate::{Observation, require_room};

/// The features of an observation. Readings are held from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Basis {
    /// One for each state.
    Table {
        /// How many there are.
        states: usize,
    },
    /// A constant, and each reading scaled from -1 to 1.
    Linear {
        /// How many there are.
        readings: usize,
    },
    /// Grids that are displaced by 1, 3, 5 and so on steps along the readings (Sutton and Barto, 2018).
    Tiles {
        /// How many there are.
        readings: usize,
        /// How many grids.
        tilings: usize,
        /// How many tiles span each reading.
        tiles: usize,
    },
    /// A rule for each combination of triangular sets, which fires with the product of its memberships.
    Fuzzy {
        /// How many there are.
        readings: usize,
        /// How many sets span each.
        sets: usize,
    },
    /// A constant, and a layer of rectified units over the linear features, whose weights are learned too.
    Network {
        /// How many there are.
        readings: usize,
        /// How many units.
        hidden: usize,
    },
}

/// Weights on a [`Basis`]: for each feature, one for each output; and then those of any hidden units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Values {
    pub(crate) basis: Basis,
    pub(crate) outputs: usize,
    pub(crate) weights: Vec<f64>,
}

impl Basis {
    fn check(self) -> Result<(), BadSetting> {
        match self {
            Self::Table { states } => require_within("states", states, 1..=usize::MAX),
            Self::Linear { .. } => Ok(()),
            Self::Tiles { tilings, tiles, .. } => require_within("tilings", tilings, 1..=256)
                .and(require_within("tiles", tiles, 1..=1000)),
            Self::Fuzzy { sets, .. } => require_within("sets", sets, 2..=1000),
            Self::Network { hidden, .. } => require_within("hidden", hidden, 1..=10_000),
        }
    }

    fn features(self) -> usize {
        let power = |base: usize, readings| {
            base.saturating_pow(u32::try_from(readings).unwrap_or(u32::MAX))
        };
        match self {
            Self::Table { states } => states,
            Self::Linear { readings } => readings.saturating_add(1),
            Self::Tiles { readings, tilings, tiles } => {
                power(tiles + 1, readings).saturating_mul(tilings)
            }
            Self::Fuzzy { readings, sets } => power(sets, readings),
            Self::Network { hidden, .. } => hidden + 1,
        }
    }

    fn weights(self, outputs: usize) -> usize {
        let inner = if let Self::Network { readings, hidden } = self {
            hidden.saturating_mul(readings.saturating_add(1))
        } else {
            0
        };
        self.features().saturating_mul(outputs).saturating_add(inner)
    }

    /// Whether each feature is either on or off.
    pub(crate) fn is_binary(self) -> bool {
        matches!(self, Self::Table { .. } | Self::Tiles { .. })
    }
}

fn held(seen: &Observation) -> impl Iterator<Item = f64> + Clone {
    seen.reals.iter().map(|real| real.clamp(0.0, 1.0))
}

fn linear(seen: &Observation) -> impl Iterator<Item = f64> + Clone {
    [1.0].into_iter().chain(held(seen).map(|real| 2.0 * real - 1.0))
}

impl Values {
    /// Those in which a table's entries are `initial`, and other outputs are zero.
    pub(crate) fn new(basis: Basis, outputs: usize, initial: f64) -> Result<Self, BadSetting> {
        basis.check()?;
        require_within("actions", outputs, 1..=1000)?;
        require_room("basis", basis.weights(outputs))?;
        let mut weights = vec![
            if let Basis::Table { .. } = basis { initial } else { 0.0 };
            basis.features() * outputs
        ];
        let stream = &mut Seed(0).stream();
        weights.resize_with(basis.weights(outputs), || 2.0 * stream.unit() - 1.0);
        Ok(Self { basis, outputs, weights })
    }

    pub(crate) fn fits(&self, states: usize, readings: usize, outputs: usize) -> bool {
        let is_for_them = match self.basis {
            Basis::Table { states: own } => own == states,
            Basis::Linear { readings: own }
            | Basis::Tiles { readings: own, .. }
            | Basis::Fuzzy { readings: own, .. }
            | Basis::Network { readings: own, .. } => own == readings,
        };
        is_for_them
            && self.basis.check().is_ok()
            && self.outputs == outputs
            && self.weights.len() == self.basis.weights(outputs)
    }

    /// Shows `each` the index and the strength of every feature that is not zero.
    #[inline]
    fn features(&self, seen: &Observation, mut each: impl FnMut(usize, f64)) {
        match self.basis {
            Basis::Table { .. } => each(seen.state, 1.0),
            Basis::Linear { .. } => {
                linear(seen).enumerate().for_each(|(index, strength)| each(index, strength))
            }
            Basis::Tiles { tilings, tiles, .. } => {
                // So that one update moves a value by the learning rate, however many tilings there are.
                let strength = 1.0 / (tilings as f64).sqrt();
                for tiling in 0..tilings {
                    let place = |index, (axis, real): (usize, f64)| {
                        let shift = (tiling * (2 * axis + 1) % tilings) as f64 / tilings as f64;
                        index * (tiles + 1) + (real * tiles as f64 + shift) as usize
                    };
                    each(held(seen).enumerate().fold(tiling, place), strength);
                }
            }
            Basis::Fuzzy { readings, sets } => {
                for corner in 0..1_usize << readings {
                    let join = |(index, strength), (axis, real): (usize, f64)| {
                        let along = real * (sets - 1) as f64;
                        let set = (along as usize).min(sets - 2) + (corner >> axis & 1);
                        (index * sets + set, strength * (1.0 - (along - set as f64).abs()))
                    };
                    let (index, strength) = held(seen).enumerate().fold((0, 1.0), join);
                    each(index, strength);
                }
            }
            Basis::Network { readings, hidden } => {
                each(hidden, 1.0);
                for (unit, weights) in self.weights[(hidden + 1) * self.outputs..]
                    .chunks_exact(readings + 1)
                    .enumerate()
                {
                    let drive: f64 = weights
                        .iter()
                        .zip(linear(seen))
                        .map(|(weight, input)| weight * input)
                        .sum();
                    if drive > 0.0 {
                        each(unit, drive);
                    }
                }
            }
        }
    }

    /// The value of each action.
    pub fn of(&self, seen: &Observation) -> Vec<f64> {
        let mut values = vec![0.0; self.outputs];
        self.read(seen, &mut values);
        values
    }

    #[inline]
    pub(crate) fn read(&self, seen: &Observation, values: &mut [f64]) {
        let row = |feature: usize| &self.weights[feature * self.outputs..][..self.outputs];
        if let Basis::Table { .. } = self.basis {
            return values
                .iter_mut()
                .zip(row(seen.state))
                .for_each(|(value, weight)| *value = *weight);
        }
        values.fill(0.0);
        self.features(seen, |feature, strength| {
            values
                .iter_mut()
                .zip(row(feature))
                .for_each(|(value, weight)| *value += weight * strength);
        });
    }

    /// The value of one `output`. It also gives its `slopes`: how it rises with each weight that it depends on.
    #[inline]
    pub(crate) fn slopes(
        &self,
        seen: &Observation,
        output: usize,
        slopes: &mut Vec<(usize, f64)>,
    ) -> f64 {
        let mut value = 0.0;
        slopes.clear();
        self.features(seen, |feature, strength| {
            let weight = self.weights[feature * self.outputs + output];
            value += weight * strength;
            slopes.push((feature * self.outputs + output, strength));
            if let Basis::Network { readings, hidden } = self.basis
                && feature < hidden
            {
                let first = (hidden + 1) * self.outputs + feature * (readings + 1);
                slopes.extend((first..).zip(linear(seen).map(|input| input * weight)));
            }
        });
        value
    }

    /// Moves the weights this many `times` their `slopes`.
    #[inline]
    pub(crate) fn climb(&mut self, slopes: &[(usize, f64)], times: f64) {
        slopes.iter().for_each(|&(index, slope)| self.weights[index] += times * slope);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slopes_match_finite_differences_and_fuzzy_rules_share_one_firing() {
        let (seen, stream) =
            (Observation { state: 2, reals: vec![0.31, 0.87] }, &mut Seed(1).stream());
        let fuzzy = Basis::Fuzzy { readings: 2, sets: 4 };
        let others = [
            Basis::Table { states: 3 },
            Basis::Linear { readings: 2 },
            Basis::Network { readings: 2, hidden: 9 },
        ];
        for basis in
            others.into_iter().chain([fuzzy, Basis::Tiles { readings: 2, tilings: 4, tiles: 3 }])
        {
            let (mut values, mut slopes) = (Values::new(basis, 3, 0.0).unwrap(), Vec::new());
            values.weights.fill_with(|| stream.unit() - 0.5);
            let value = values.slopes(&seen, 1, &mut slopes);
            for index in 0..values.weights.len() {
                let mut moved = values.clone();
                moved.weights[index] += 1e-6;
                let slope = slopes.iter().find(|it| it.0 == index).map_or(0.0, |it| it.1);
                assert!(((moved.of(&seen)[1] - value) / 1e-6 - slope).abs() < 1e-6, "{basis:?}");
            }
            assert!(
                basis != fuzzy || (slopes.iter().map(|it| it.1).sum::<f64>() - 1.0).abs() < 1e-12
            );
        }
    }
}
