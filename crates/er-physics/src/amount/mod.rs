//! Parameters with units, each exact or a range that is drawn anew for every trial.
//!
//! In a file, an amount is a bare number in SI units, a string such as `"23 mm"`, or a pair of
//! either for a range.

mod format;

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use er_lanes::Stream;
use er_lanes::setting::{BadSetting, require, require_within};

/// What an [`Amount`] measures.
pub trait Dimension: Copy {
    /// What one is called.
    const NAME: &'static str;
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
            const NAME: &'static str = stringify!($alias);
            const EXAMPLE: &'static str = $example;
            const UNITS: &'static [(&'static str, f64)] = &$units;
        }

        #[doc = concat!("In a file, ", $example, ".")]
        pub type $alias = Amount<$unit>;
    )*};
}

dimensions! {
    Length in Metres: "a length such as \"23 mm\"", [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)];
    Speed in MetresPerSecond: "a speed such as \"80 mm/s\"", [("m/s", 1.0), ("cm/s", 0.01), ("mm/s", 0.001), ("in/s", 0.0254), ("ft/s", 0.3048)];
    Angle in Radians: "an angle such as \"90 deg\"", [("rad", 1.0), ("deg", DEGREE), ("°", DEGREE)];
    Time in Seconds: "a time such as \"100 ms\"", [("s", 1.0), ("ms", 0.001)];
    Mass in Kilograms: "a mass such as \"80 g\"", [("kg", 1.0), ("g", 0.001)];
    Force in Newtons: "a force such as \"0.3 N\"", [("N", 1.0), ("mN", 0.001)];
    Torque in NewtonMetres: "a torque such as \"0.5 Nm\"", [("Nm", 1.0), ("mNm", 0.001)];
    Spin in RadiansPerSecond: "a rate of turn such as \"90 deg/s\"", [("rad/s", 1.0), ("deg/s", DEGREE), ("°/s", DEGREE)];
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
    pub const fn is_exact(self) -> bool {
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
                let advice =
                    if D::NAME == Radians::NAME { "; for degrees, write \"90 deg\"" } else { "" };
                let [low, high, value] = [*allowed.start(), *allowed.end(), value].map(show);
                return Err(BadSetting::new(
                    key,
                    format!("must be from {low} to {high}, not {value}{advice}"),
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
