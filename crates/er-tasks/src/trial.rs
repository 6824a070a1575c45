//! How a trial is run and judged.

use std::collections::BTreeMap;

use er_physics::amount::{Count, Ratio, Time};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Routine;
use crate::formula::Formula;

/// A trial's length, and the formulas that judge it.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    /// The most control steps that it lasts.
    pub steps: Count,
    /// The length of a control step. It cannot be a range.
    #[serde(default = "tenth_of_a_second")]
    pub step: Time,
    /// Ends it early, after any step at which this holds.
    pub stop: Option<Formula>,
    /// Its score, as of its last step. More is better.
    pub fitness: Formula,
    /// Whether it achieved the task, as of its last step. Without this, none does.
    pub success: Option<Formula>,
    /// Named formulas, which the others can use. Their values at its last step are reported.
    #[serde(default)]
    pub terms: BTreeMap<String, Formula>,
    /// Named numbers that formulas can read and rules can change, with their starting values.
    /// No controller sees them.
    #[serde(default)]
    pub variables: BTreeMap<String, Ratio>,
    /// Descriptors of how the robots behaved, such as `["x", "y"]`, as of its last step. They are
    /// reported, and are no part of the fitness.
    #[serde(default)]
    pub behaviour: Vec<Formula>,
    /// A sequence of fixed behaviours that the robot plays on a cue.
    pub routine: Option<Routine>,
}

/// What passes between a task and its controller, besides inputs and motors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exchange {
    /// What the task gives after every step.
    pub rewards: Vec<Reward>,
    /// The names of the controller's last outputs, which drive nothing. Formulas read them.
    pub reports: Vec<String>,
}

/// A trainer's judgement of each step, for a controller that learns.
#[derive(Clone, Debug, PartialEq)]
pub struct Reward {
    /// The setting to blame if the formula is wrong.
    pub key: String,
    /// More is better.
    pub formula: Formula,
    /// The robot whose signals it reads.
    pub robot: usize,
}

fn tenth_of_a_second() -> Time {
    0.1.into()
}
