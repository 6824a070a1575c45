#![doc = include_str!("../README.md")]

mod ascent;
mod bins;
mod environment;
mod exact;
mod feudal;
mod flat;
mod hexq;
mod mdp;
mod options;
mod planning;
mod policy;
mod subsumption;
mod table;
mod tasks;
mod traces;
mod tuning;
mod values;

pub use ascent::{Ascent, AscentSettings};
pub use bins::{Bins, Variable};
pub use environment::{Agent, End, Environment, Episode, Observation, Tally};
pub use er_lanes::{Seed, Stream};
pub use exact::Expectation;
pub use feudal::Feudal;
pub use flat::{Flat, FlatSettings, Replay, Target};
pub use hexq::Hexq;
pub use mdp::{Mdp, Transition, Walk};
pub use options::{
    OptionSettings, OptionUpdate, Options, Simulator, Skill, plan_with_options, solve_by_regions,
};
pub use planning::{Solution, Sweeps, policy_iteration, value_iteration};
pub use policy::{Automaton, Decision, Node, Policy};
pub use subsumption::{
    Architect, Behaviour, Control, Knowledge, Outing, Stack, StackSettings, Structure,
};
pub use tasks::{Call, Callee, Machines, Maxq, MaxqSettings, Subtask, TaskGraph};
pub use tuning::{Choosing, Schedule, Tuning};
pub use values::{Basis, Values};

/// The most numbers that one agent may learn.
const MOST_VALUES: usize = 50_000_000;

fn require_room(key: &str, values: usize) -> Result<(), er_lanes::setting::BadSetting> {
    let cause = format_args!("this would learn more than the limit of {MOST_VALUES} values");
    er_lanes::setting::require(values <= MOST_VALUES, key, cause)
}
