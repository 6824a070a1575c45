//! How a trial is run and judged.

use std::collections::BTreeMap;

use er_physics::Extra;
use er_physics::amount::{Count, Time};
use serde::Deserialize;

use crate::formula::Formula;

/// A trial's length, and the formulas that judge it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    /// The most control steps that it lasts.
    pub steps: Count,
    /// The length of a control step.
    #[serde(default = "tenth_of_a_second")]
    pub step: Time,
    /// Ends it early, after any step at which this holds.
    pub stop: Option<Formula>,
    /// Its score, as of its last step.
    pub fitness: Formula,
    /// Whether it achieved the task, as of its last step. Without this, none does.
    pub success: Option<Formula>,
    /// Named formulas, which the others can use. Their values at its last step are reported.
    #[serde(default)]
    pub terms: BTreeMap<String, Formula>,
}

fn tenth_of_a_second() -> Time {
    0.1.into()
}

/// A change to the world, made after every step at which a condition holds.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The condition.
    pub when: Formula,
    /// Stands an object before the robot. A rule has one such object, which it moves each time.
    pub place: Extra,
}
