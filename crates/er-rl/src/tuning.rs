//! What every learner is told: how to discount, how fast to learn, and how to explore.

use er_lanes::Stream;
use er_lanes::setting::{BadSetting, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The value of a choice that cannot be made.
pub(crate) const BARRED: f64 = f64::NEG_INFINITY;

/// The settings that all learners share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// What a reward is worth a step earlier.
    pub discount: f64,
    /// The share of the way to its target that a value moves.
    pub rate: Schedule,
    /// How it explores.
    pub choosing: Choosing,
    /// Epsilon, or the temperature.
    pub exploration: Schedule,
    /// What the entries of a table start at.
    pub initial: f64,
    /// An option or a subtask is cut off after this many steps.
    pub longest: usize,
}

/// A number that falls after each episode.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// What it is.
    pub now: f64,
    /// What it is multiplied by.
    pub decay: f64,
    /// It falls no lower than this.
    pub least: f64,
}

/// How a learner explores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Choosing {
    /// With the chance `exploration` it chooses at random, and otherwise one of the best.
    EpsilonGreedy,
    /// In proportion to `exp(value / exploration)`.
    Boltzmann,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            discount: 0.99,
            rate: 0.25.into(),
            choosing: Choosing::EpsilonGreedy,
            exploration: 0.1.into(),
            initial: 0.0,
            longest: 1000,
        }
    }
}

impl From<f64> for Schedule {
    fn from(now: f64) -> Self {
        Self { now, decay: 1.0, least: 0.0 }
    }
}

impl Schedule {
    #[inline]
    pub(crate) fn fall(&mut self) {
        self.now = (self.now * self.decay).max(self.least.min(self.now));
    }

    fn check(self, name: &str, most: f64) -> Result<(), BadSetting> {
        require_within(name, self.now, 0.0..=most)?;
        require_within(format_args!("{name}_decay"), self.decay, 0.0..=1.0)?;
        require_within(format_args!("least_{name}"), self.least, 0.0..=most)
    }
}

impl Tuning {
    /// Refuses settings that make no sense.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("discount", self.discount, 0.0..=1.0)?;
        self.rate.check("rate", 1.0)?;
        self.exploration
            .check("exploration", if self.choosing == Choosing::Boltzmann { 1e9 } else { 1.0 })?;
        require_within("initial", self.initial, -1e9..=1e9)?;
        require_within("longest", self.longest, 1..=1_000_000_000)
    }

    pub(crate) fn end_episode(&mut self) {
        self.rate.fall();
        self.exploration.fall();
    }

    /// Moves a `value` towards its `target`.
    #[inline]
    pub(crate) fn nudge(&self, value: &mut f64, target: f64) {
        *value += self.rate.now * (target - *value);
    }

    /// The index of one of these `values` that is not barred. It may spoil them.
    #[inline]
    pub(crate) fn choose(&self, values: &mut [f64], stream: &mut Stream) -> usize {
        self.choosing.choose(self.exploration.now, values, stream)
    }
}

impl Choosing {
    #[inline]
    pub(crate) fn choose(self, level: f64, values: &mut [f64], stream: &mut Stream) -> usize {
        let top = highest(values);
        match self {
            Self::Boltzmann if level > 0.0 => {
                soften(values, level);
                draw(values.iter().copied(), stream)
            }
            Self::EpsilonGreedy if stream.unit() < level => {
                any_of(values, |value| value > BARRED, stream)
            }
            _ => any_of(values, |value| value == top, stream),
        }
    }
}

#[inline]
fn any_of(values: &[f64], will_do: impl Fn(f64) -> bool, stream: &mut Stream) -> usize {
    let (mut count, mut last) = (0, 0);
    for (index, &value) in values.iter().enumerate() {
        (count, last) = if will_do(value) { (count + 1, index) } else { (count, last) };
    }
    if count < 2 {
        return last;
    }
    (0..values.len())
        .filter(|&index| will_do(values[index]))
        .nth(stream.index(count))
        .unwrap_or(last)
}

/// Turns `values` into their chances at this `temperature`.
pub(crate) fn soften(values: &mut [f64], temperature: f64) {
    let top = highest(values);
    values.iter_mut().for_each(|value| *value = libm::exp((*value - top) / temperature));
    let sum: f64 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= sum);
}

/// The index of one of some `chances` that add up to 1.
#[inline]
pub(crate) fn draw(chances: impl Iterator<Item = f64>, stream: &mut Stream) -> usize {
    let (mut left, mut last) = (stream.unit(), 0);
    for (index, chance) in chances.enumerate().filter(|&(_, chance)| chance > 0.0) {
        (left, last) = (left - chance, index);
        if left < 0.0 {
            break;
        }
    }
    last
}

#[inline]
pub(crate) fn highest(values: &[f64]) -> f64 {
    best(values.iter().copied()).1
}

/// The index of the first of the highest `values`, and that value.
#[inline]
pub(crate) fn best(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().fold((0, BARRED), |best, next| if next.1 > best.1 { next } else { best })
}
