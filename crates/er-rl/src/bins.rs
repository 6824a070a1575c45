//! From readings to the number of a state.

use er_lanes::setting::{BadSetting, require};
use serde::{Deserialize, Serialize};

const MOST_STATES: usize = 5_000_000;

/// One digit of a state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// What it is called.
    pub name: String,
    /// It takes the highest of the readings with these indices.
    pub of: Vec<usize>,
    /// Its value is how many of these that reaches. With none, the reading is a whole number already.
    pub cuts: Vec<f64>,
    /// How many values it has.
    pub count: usize,
}

/// Variables whose combinations are states, numbered with the first as the highest digit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bins {
    /// In order.
    pub variables: Vec<Variable>,
    /// The only combinations that are states, in order. If there are none, all are.
    only: Vec<usize>,
}

impl Bins {
    /// Those in which every combination is a state.
    pub fn new(variables: Vec<Variable>) -> Self {
        Self { variables, only: Vec::new() }
    }

    /// Keeps only the combinations that some of these `readings` give, and returns the state of each.
    pub fn restrict<R: Fn(usize) -> f64>(&mut self, readings: impl Iterator<Item = R>) -> Vec<u32> {
        let codes: Vec<_> = readings.map(|reading| self.code(reading)).collect();
        self.only.clone_from(&codes);
        self.only.sort_unstable();
        self.only.dedup();
        if self.only.len() == self.combinations() {
            self.only = Vec::new();
        }
        codes.into_iter().map(|code| self.rank(code) as u32).collect()
    }

    /// Refuses those that are too many, or are not for this many `readings`.
    pub fn check(&self, readings: usize) -> Result<(), BadSetting> {
        for (index, Variable { of, cuts, count, .. }) in self.variables.iter().enumerate() {
            let reads =
                !of.is_empty() && of.iter().all(|&reading| reading < readings) && *count > 0;
            require(reads, format_args!("{index}.of"), "needs one or more inputs")?;
            let rise = cuts.is_sorted_by(|a, b| a < b) && cuts.iter().all(|cut| cut.is_finite());
            require(
                rise && cuts.len() < *count,
                format_args!("{index}.cuts"),
                "must be finite, and each above the one before",
            )?;
        }
        require(
            self.states() <= MOST_STATES && self.combinations() < usize::MAX,
            "",
            format_args!("there may be at most {MOST_STATES} states"),
        )
    }

    fn combinations(&self) -> usize {
        self.variables.iter().fold(1, |product, it| product.saturating_mul(it.count))
    }

    /// How many states there are. With no variables, there are none.
    pub fn states(&self) -> usize {
        match self.only.len() {
            _ if self.variables.is_empty() => 0,
            0 => self.combinations(),
            listed => listed,
        }
    }

    fn code(&self, reading: impl Fn(usize) -> f64) -> usize {
        self.variables.iter().fold(0, |code, Variable { of, cuts, count, .. }| {
            let highest = of.iter().map(|&index| reading(index)).fold(f64::NEG_INFINITY, f64::max);
            let value = if cuts.is_empty() {
                highest as usize
            } else {
                cuts.partition_point(|&cut| cut <= highest)
            };
            code * count + value.min(count - 1)
        })
    }

    fn rank(&self, code: usize) -> usize {
        if self.only.is_empty() {
            code
        } else {
            self.only.partition_point(|&it| it < code).min(self.only.len() - 1)
        }
    }

    /// The state in which each `reading` is as it is.
    pub fn state(&self, reading: impl Fn(usize) -> f64) -> usize {
        self.rank(self.code(reading))
    }

    /// The value of the `variable` with this index in a `state`.
    pub fn value(&self, state: usize, variable: usize) -> usize {
        let below: usize = self.variables[variable + 1..].iter().map(|it| it.count).product();
        self.only.get(state).copied().unwrap_or(state) / below % self.variables[variable].count
    }
}
