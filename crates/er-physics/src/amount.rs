//! Parameters with units, each exact or a range that is drawn anew for every trial.
//!
//! In a file, an amount is a bare number in SI units, a string such as `"23 mm"`, or a pair of
//! either for a range.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use er_lanes::Stream;
use er_lanes::setting::{BadSetting, require, require_within};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, SeqAccess, Visitor};

/// What an [`Amount`] measures.
pub trait Dimension: Copy {
    /// How to write one, for messages.
    const EXAMPLE: &'static str;
    /// Each unit's symbol and size. The first is the SI unit.
    const UNITS: &'static [(&'static str, f64)];
}

macro_rules! dimensions {
    ($($alias:ident in $unit:ident: $example:literal, $units:expr;)*) => {$(
        #[doc = concat!("The dimension of [`", stringify!($alias), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $unit;

        impl Dimension for $unit {
            const EXAMPLE: &'static str = $example;
            const UNITS: &'static [(&'static str, f64)] = &$units;
        }

        #[doc = concat!("In a file, ", $example, ".")]
        pub type $alias = Amount<$unit>;
    )*};
}

dimensions! {
    Length in Metres: "a length such as \"23 mm\"", [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254)];
    Speed in MetresPerSecond: "a speed such as \"80 mm/s\"", [("m/s", 1.0), ("cm/s", 0.01), ("mm/s", 0.001), ("in/s", 0.0254)];
    Angle in Radians: "an angle such as \"90 deg\"", [("rad", 1.0), ("deg", DEGREE), ("°", DEGREE)];
    Time in Seconds: "a time such as \"100 ms\"", [("s", 1.0), ("ms", 0.001)];
    Mass in Kilograms: "a mass such as \"80 g\"", [("kg", 1.0), ("g", 0.001)];
    Force in Newtons: "a force such as \"0.3 N\"", [("N", 1.0), ("mN", 0.001)];
    Ratio in Ones: "a number such as 0.03", [("", 1.0), ("%", 0.01)];
}

const DEGREE: f64 = std::f64::consts::PI / 180.0;

/// A quantity in SI units, uniform from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount<D> {
    /// The least value.
    pub low: f32,
    /// The greatest value.
    pub high: f32,
    dimension: PhantomData<D>,
}

impl<D: Dimension> Amount<D> {
    /// The same value in every trial.
    pub const fn exactly(value: f32) -> Self {
        Self::between(value, value)
    }

    /// A value that varies between trials.
    pub const fn between(low: f32, high: f32) -> Self {
        Self { low, high, dimension: PhantomData }
    }

    /// Whether every trial gets the same value.
    pub fn is_exact(self) -> bool {
        self.low == self.high
    }

    /// A value for one trial.
    #[inline]
    pub fn draw(self, stream: &mut Stream) -> f32 {
        if self.is_exact() { self.low } else { stream.between(self.low, self.high) }
    }

    /// Refuses the setting at `key` unless all its values are `allowed`.
    pub fn check(self, key: &str, allowed: RangeInclusive<f32>) -> Result<(), BadSetting> {
        let show = |value: f32| format!("{value} {}", D::UNITS[0].0).trim_end().to_owned();
        for value in [self.low, self.high] {
            if !allowed.contains(&value) {
                let [low, high, value] = [*allowed.start(), *allowed.end(), value].map(show);
                return Err(BadSetting::new(
                    key,
                    format!("must be from {low} to {high}, not {value}"),
                ));
            }
        }
        require(self.low <= self.high, key, BACKWARDS)
    }

    /// As [`check`](Self::check), and also refuses a range.
    pub fn check_exact(self, key: &str, allowed: RangeInclusive<f32>) -> Result<(), BadSetting> {
        self.check(key, allowed)?;
        require(self.is_exact(), key, "must be one value, not a range")
    }
}

const BACKWARDS: &str = "a range lists its lower end first";

impl<D: Dimension> Default for Amount<D> {
    fn default() -> Self {
        Self::exactly(0.0)
    }
}

impl<D: Dimension> From<f32> for Amount<D> {
    fn from(value: f32) -> Self {
        Self::exactly(value)
    }
}

/// A whole number, uniform from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    /// The least value.
    pub low: u32,
    /// The greatest value.
    pub high: u32,
}

impl Count {
    /// A value for one trial.
    #[inline]
    pub fn draw(self, stream: &mut Stream) -> u32 {
        if self.low == self.high { self.low } else { stream.whole_between(self.low, self.high) }
    }

    /// Refuses the setting at `key` unless all its values are `allowed`.
    pub fn check(self, key: &str, allowed: RangeInclusive<u32>) -> Result<(), BadSetting> {
        require_within(key, self.low, allowed.clone())?;
        require_within(key, self.high, allowed)?;
        require(self.low <= self.high, key, BACKWARDS)
    }
}

impl From<u32> for Count {
    fn from(value: u32) -> Self {
        Self { low: value, high: value }
    }
}

/// The value in SI units of text such as `23 mm` or `5CM`.
fn parse<D: Dimension>(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches(|c: char| !c.is_ascii_digit() && c != '.');
    let symbol = text[number.len()..].trim();
    let Ok(number) = number.trim().parse::<f64>() else {
        let advice =
            if number.contains(',') { "; write decimals with a point, and no commas" } else { "" };
        return Err(format!("expected {}, not \"{text}\"{advice}", D::EXAMPLE));
    };
    match D::UNITS.iter().find(|(unit, _)| unit.eq_ignore_ascii_case(symbol)) {
        Some((_, size)) => Ok(number * size),
        None if symbol.is_empty() => Ok(number),
        None => {
            let units = D::UNITS.iter().filter(|(unit, _)| !unit.is_empty());
            let units: Vec<_> = units.map(|(unit, _)| format!("`{unit}`")).collect();
            Err(format!("unknown unit `{symbol}`, expected one of {}", units.join(", ")))
        }
    }
}

/// Reads one value, or a pair as the ends of a range.
#[derive(Clone, Copy)]
struct Ends {
    expected: &'static str,
    from_text: fn(&str) -> Result<f64, String>,
}

impl<'de> Visitor<'de> for Ends {
    type Value = [f64; 2];

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, or [low, high]", self.expected)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<[f64; 2], E> {
        Ok([value; 2])
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<[f64; 2], E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<[f64; 2], E> {
        self.visit_f64(value as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<[f64; 2], E> {
        self.visit_f64((self.from_text)(text).map_err(E::custom)?)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<[f64; 2], A::Error> {
        let ends = (items.next_element_seed(self)?, items.next_element_seed(self)?);
        match (ends, items.next_element::<IgnoredAny>()?) {
            ((Some([low, _]), Some([_, high])), None) => Ok([low, high]),
            _ => Err(de::Error::custom("a range has two values: [low, high]")),
        }
    }
}

impl<'de> de::DeserializeSeed<'de> for Ends {
    type Value = [f64; 2];

    fn deserialize<T: Deserializer<'de>>(self, deserializer: T) -> Result<[f64; 2], T::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, D: Dimension> Deserialize<'de> for Amount<D> {
    fn deserialize<T: Deserializer<'de>>(deserializer: T) -> Result<Self, T::Error> {
        let ends = Ends { expected: D::EXAMPLE, from_text: parse::<D> };
        let [low, high] = deserializer.deserialize_any(ends)?;
        Ok(Self::between(low as f32, high as f32))
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<T: Deserializer<'de>>(deserializer: T) -> Result<Self, T::Error> {
        let from_text =
            |text: &str| Err(format!("expected a whole number, not the text \"{text}\""));
        let ends = deserializer.deserialize_any(Ends { expected: "a whole number", from_text })?;
        let [low, high] = ends.map(|value| match value as u32 {
            whole if f64::from(whole) == value => Ok(whole),
            _ if value > f64::from(u32::MAX) => Err(de::Error::custom("is far too large")),
            _ => Err(de::Error::custom(format!("expected a whole number, 0 or more, not {value}"))),
        });
        Ok(Self { low: low?, high: high? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<'de, T: Deserialize<'de>>(text: &str) -> Result<T, String> {
        T::deserialize(text.parse::<toml::Value>().unwrap()).map_err(|error| error.to_string())
    }

    #[test]
    fn every_spelling_gives_the_same_length() {
        for text in
            ["0.05", r#""5cm""#, r#""5 CM""#, r#"" 50.0 mm ""#, r#""5e1 mm""#, "\"5\u{a0}cm\""]
        {
            assert_eq!(read(text), Ok(Length::exactly(0.05)), "{text}");
        }
        assert_eq!(read(r#"["2 cm", 1]"#), Ok(Length::between(0.02, 1.0)));
        assert_eq!(read(r#""180°""#), Ok(Angle::exactly(std::f32::consts::PI)));
        assert_eq!(read("[1, 3.0]"), Ok(Count { low: 1, high: 3 }));
    }

    #[test]
    fn doubtful_amounts_are_refused_with_the_cause() {
        for (text, cause) in [
            (r#""1,500 mm""#, "with a point"),
            (r#""5 kg""#, "unknown unit `kg`"),
            (r#""wide""#, "expected a length"),
            ("[1, 2, 3]", "two values"),
        ] {
            let message = read::<Length>(text).unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
        assert!(read::<Count>("2.5").is_err() && read::<Count>("-1").is_err());
        assert!(read::<Length>("nan").unwrap().check("x", 0.0..=1.0).is_err());
    }
}
