//! The words in which rules and programs speak of inputs and outputs.

use std::collections::HashSet;
use std::fmt;

use er_lanes::Real;
use er_lanes::setting::{BadSetting, require, require_within};
use serde::{Deserialize, Serialize};

/// One of a word's values, counted from the low end of its scale.
pub(crate) type Level = u16;

const MOST_STEPS: f64 = 1000.0;
/// A set of symbols is the bits of a `u64`.
const MOST_SYMBOLS: usize = 64;
const MOST_WORDS: usize = 10_000;
/// A number that is within this share of a step of a level means that level.
pub(crate) const SLACK: f64 = 1e-3;
const KEYWORDS: [&str; 7] = ["if", "and", "then", "set", "true", "behaviour", "switch"];

/// A name and a scale for an input or an output, which itself runs from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Word {
    /// What the text calls it.
    pub name: String,
    /// What the text writes for 0 and for 1.
    pub scale: [f64; 2],
    /// Rules see a reading rounded to a whole number of these, and set outputs likewise.
    pub step: f64,
    /// How its values are related.
    pub kind: WordKind,
}

/// How the values of a [`Word`] are related.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WordKind {
    /// They are in order.
    Linear,
    /// They go round, as bearings do: the two ends of the scale are one value.
    Cyclic,
    /// They have these names, and no order.
    Symbols(Vec<String>),
}

/// A word for each input and each output of a controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    /// In order.
    pub inputs: Vec<Word>,
    /// In order.
    pub outputs: Vec<Word>,
}

impl Word {
    /// A word whose values are in order.
    pub fn linear(name: &str, scale: [f64; 2], step: f64) -> Self {
        Self { name: name.to_owned(), scale, step, kind: WordKind::Linear }
    }

    /// A word whose values go round.
    pub fn cyclic(name: &str, scale: [f64; 2], step: f64) -> Self {
        Self { kind: WordKind::Cyclic, ..Self::linear(name, scale, step) }
    }

    /// A word whose first symbol stands for 0 and whose last stands for 1.
    pub fn symbolic(name: &str, symbols: impl IntoIterator<Item: Into<String>>) -> Self {
        let symbols: Vec<_> = symbols.into_iter().map(Into::into).collect();
        let scale = [0.0, symbols.len() as f64 - 1.0];
        Self { kind: WordKind::Symbols(symbols), ..Self::linear(name, scale, 1.0) }
    }

    /// Refuses a word that text could not use.
    pub fn check(&self) -> Result<(), BadSetting> {
        check_name("name", &self.name)?;
        let [low, high] = self.scale;
        if let WordKind::Symbols(symbols) = &self.kind {
            let cause = format!("there must be from 2 to {MOST_SYMBOLS} of these");
            require((2..=MOST_SYMBOLS).contains(&symbols.len()), "symbols", cause)?;
            check_names("symbols", symbols)?;
            require(self.steps() + 1.0 == symbols.len() as f64, "step", "must be one symbol")?;
        }
        require(low < high, "scale", "must rise from its first number to its second")?;
        require_within("scale", low.abs().max(high.abs()), 0.0..=1e9)?;
        require_within("step", self.step, 1e-6..=high - low)?;
        let cause = format!(
            "must divide the scale from {low} to {high} evenly, into at most {MOST_STEPS} steps"
        );
        let is_even = (self.position(high) - self.steps()).abs() < SLACK / 10.0;
        require(is_even && self.steps() <= MOST_STEPS, "step", cause)?;
        require(self.levels() > 1, "step", "must leave a cyclic word at least two values")
    }

    fn steps(&self) -> f64 {
        f64::from((self.position(self.scale[1]) + 0.5) as u32)
    }

    pub(crate) fn levels(&self) -> Level {
        self.steps() as Level + Level::from(self.kind != WordKind::Cyclic)
    }

    /// How many steps up the scale a `number` is.
    pub(crate) fn position(&self, number: f64) -> f64 {
        (number - self.scale[0]) / self.step
    }

    /// The number or symbol at a `level`.
    pub(crate) fn spell(&self, level: Level) -> String {
        if let WordKind::Symbols(symbols) = &self.kind {
            return symbols[usize::from(level)].clone();
        }
        let decimals = (5.0 - libm::log10(self.step).floor()).max(0.0) as usize;
        let rounded = format!("{:.decimals$}", self.scale[0] + f64::from(level) * self.step);
        // Adding zero takes the sign off -0.
        rounded.parse().map_or(rounded.clone(), |number: f64| (number + 0.0).to_string())
    }

    pub(crate) fn ruler(&self) -> Ruler {
        Ruler { steps: self.steps() as f32, levels: self.levels() }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, scale: [low, high], step, kind } = self;
        let step = *step as f32;
        match kind {
            WordKind::Linear => write!(f, "`{name}` runs from {low} to {high} in steps of {step}"),
            WordKind::Cyclic => {
                write!(f, "`{name}` goes round from {low} to {high} in steps of {step}")
            }
            WordKind::Symbols(symbols) => write!(f, "`{name}` is one of {}", symbols.join(", ")),
        }
    }
}

/// Turns a word's values from 0 to 1 into levels, and back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ruler {
    steps: f32,
    pub levels: Level,
}

impl Ruler {
    /// The last bit of 2²³ is worth 1, so adding it rounds, and costs less than a cast.
    pub const ROUNDER: f32 = 8_388_608.0;

    /// [`ROUNDER`](Self::ROUNDER) plus the level of a `reading`, before a cyclic word goes round.
    #[inline(always)]
    pub fn rounded<R: Real>(self, reading: R) -> R {
        reading.within(0.0, 1.0) * self.steps + Self::ROUNDER
    }

    #[inline]
    pub fn level(self, reading: f32) -> Level {
        let level = self.rounded(reading).to_bits() as Level;
        if level == self.levels { 0 } else { level }
    }

    #[inline]
    pub fn share(self, level: Level) -> f32 {
        f32::from(level) / self.steps
    }
}

impl Vocabulary {
    /// Refuses a vocabulary that text could not use.
    pub fn check(&self) -> Result<(), BadSetting> {
        require(!self.outputs.is_empty(), "outputs", "there must be at least one")?;
        for (key, words) in [("inputs", &self.inputs), ("outputs", &self.outputs)] {
            er_lanes::setting::require_at_most(key, words.len(), MOST_WORDS)?;
            for (index, word) in words.iter().enumerate() {
                word.check().map_err(|bad| bad.under(format!("{key}.{index}")))?;
            }
            check_names(key, words.iter().map(|word| &word.name))?;
        }
        Ok(())
    }
}

/// Refuses the `names` at `key` unless text can use each, and tell them apart.
pub(crate) fn check_names<'a>(
    key: &str,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<(), BadSetting> {
    let mut seen = HashSet::new();
    names.into_iter().try_for_each(|name| {
        check_name(key, name)?;
        require(seen.insert(name), key, format_args!("two of these are called `{name}`"))
    })
}

fn check_name(key: &str, name: &str) -> Result<(), BadSetting> {
    let is_word = name.starts_with(char::is_alphabetic) && name.chars().all(is_in_names);
    let cause = format_args!("`{name}` must be a letter and then letters, digits, `_` or `.`");
    require(is_word, key, cause)?;
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name));
    require(!is_keyword, key, format_args!("rules use the word `{name}`; choose another"))
}

pub(crate) fn is_in_names(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}
