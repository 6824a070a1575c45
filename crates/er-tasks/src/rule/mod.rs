//! Rules: a condition, and what then happens to the world.

mod compile;
mod fire;

use std::collections::BTreeMap;

use er_physics::amount::Length;
use er_physics::{Extra, Fault, Place};
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use self::compile::Compiler;
pub(crate) use self::fire::Rules;
use crate::formula::Formula;

/// Changes that are made after every step at which a condition holds, in the order below.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The condition.
    pub when: Formula,
    /// Tries the rule for each robot of this team, on that robot's own signals. Among several
    /// robots, an effect that concerns "the robot" needs this.
    pub robot: Option<String>,
    /// New values for variables: the robot's own, or the trial's.
    #[serde(default)]
    pub set: BTreeMap<String, Formula>,
    /// Amounts to add to variables.
    #[serde(default)]
    pub add: BTreeMap<String, Formula>,
    /// Whether each of these zones is to be on.
    #[serde(default)]
    pub switch: BTreeMap<String, Formula>,
    /// Takes the object of this group that is nearest to the robot out of the world.
    pub remove: Option<String>,
    /// Moves something to a random point where there is room.
    #[serde(rename = "move")]
    pub relocate: Option<Move>,
    /// Stands one more object before the robot, where there is room. A rule owns one such object,
    /// and moves it each time.
    pub place: Option<Extra>,
    /// Breaks one of the robot's inputs, from now on. It has no `after`.
    pub fault: Option<Fault>,
}

/// What a rule moves, and where to.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Move {
    /// A zone; or a group of objects, of which the nearest to the robot moves; or a team, of which
    /// the robot moves if it is a member, and otherwise all do.
    pub thing: String,
    /// Without this, it goes to its own `place`, as at the start of a trial.
    pub to: Option<Place>,
    /// In place of `to`, for a zone: how far from the robot it goes, in a random direction. It may leave
    /// an unbounded arena.
    pub distance: Option<Length>,
}
