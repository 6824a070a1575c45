//! Formulas: arithmetic and logic over named signals, compiled once and evaluated across lanes.
//!
//! ```
//! use er_lanes::Lanes;
//! use er_tasks::formula::{Program, Timing};
//!
//! let mut program = Program::default();
//! let formula = "highest(speed) - mean(speed)".parse()?;
//! let spread = program.add(&formula, Timing::AtEnd, &mut |_name: &str| Ok(0))?;
//! for speed in [1.0, 2.0, 6.0] {
//!     program.evaluate(Timing::EveryStep, &[Lanes::splat(speed)]);
//! }
//! program.evaluate(Timing::AtEnd, &[Lanes::splat(6.0)]);
//! assert_eq!(program.get(spread)[0], 3.0);
//! # Ok::<(), er_lanes::setting::BadSetting>(())
//! ```

mod compile;
mod names;
mod parse;
mod program;

use std::fmt;
use std::str::FromStr;

use er_lanes::setting::BadSetting;
use schemars::JsonSchema;
use serde::de::{self, Deserialize, Deserializer, Visitor};

pub use self::names::Signals;
pub use self::program::{Program, Timing, Value, is_true};

/// A parsed formula, whose names have not yet been looked up.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(transparent, title = "formula", description = "", extend("type" = ["string", "number", "boolean"]))]
pub struct Formula(#[schemars(with = "String")] Expression, #[schemars(skip)] String);

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// As it was written.
impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.1)
    }
}

impl serde::Serialize for Formula {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Expression {
    Number(f32),
    Signal(String),
    Negate(Box<Expression>),
    Not(Box<Expression>),
    /// Operators applied from left to right. As a list, a long sum needs no deep recursion.
    Chain(Box<Expression>, Vec<(Operator, Expression)>),
    Call(String, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
    // These take one operand, and ignore the second.
    Copy,
    Negate,
    Not,
    Abs,
    Sqrt,
    /// One of [`program::SLOW`], which goes lane by lane.
    Slow(u8),
    /// Replaces its target by the second operand where the first is true.
    ReplaceIf,
    /// Adds the first operand to its target by Kahan's method, and keeps what rounding has lost in
    /// the second. A plain `f32` sum would be a percent out after a million steps.
    Accumulate,
}

impl Formula {
    /// It holds if this does, or the `other`.
    pub(crate) fn or(self, other: Option<&Self>) -> Self {
        let Some(other) = other else { return self };
        let text = format!("({self}) or ({other})");
        Self(Expression::Chain(self.0.into(), vec![(Operator::Or, other.0.clone())]), text)
    }
}

impl FromStr for Formula {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<Self, BadSetting> {
        parse::parse(text)
            .map(|expression| Self(expression, text.to_owned()))
            .map_err(|cause| BadSetting::new("", cause))
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrConstant)
    }
}

struct TextOrConstant;

impl Visitor<'_> for TextOrConstant {
    type Value = Formula;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a formula such as \"mean(speed)\"")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Formula, E> {
        text.parse().map_err(|bad: BadSetting| E::custom(bad.cause))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Formula, E> {
        Ok(Formula(Expression::Number(number as f32), number.to_string()))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Formula, E> {
        self.visit_f64(number as f64)
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<Formula, E> {
        self.visit_i64(truth.into())
    }
}
