//! What any agent comes to: something that chooses actions, and learns no more.

use std::collections::HashMap;
use std::hash::Hash;

use er_lanes::Stream;
use er_lanes::setting::{BadSetting, require};
use serde::{Deserialize, Serialize};

use crate::tuning::{best, draw, soften};
use crate::{Observation, Values};

/// A way to choose actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    /// By the number of the state, and a little memory.
    Table(Automaton),
    /// The first action with the highest of these values.
    Greedy(Values),
    /// At random, in proportion to the exponentials of these.
    Softmax(Values),
}

/// Any hierarchy, worked out for every state. All that it remembers, such as the option that is running,
/// is the number of its mode. An episode starts in mode 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Automaton {
    /// The hierarchy, from its root, or nothing if it is flat.
    pub tasks: Vec<Node>,
    /// What it takes each state to be worth.
    pub values: Vec<f64>,
    modes: Vec<Mode>,
}

/// One task of a hierarchy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    /// What it is called.
    pub name: String,
    /// The tasks that it can call.
    pub calls: Vec<usize>,
    /// The actions that it can take.
    pub actions: Vec<usize>,
}

/// The parts of a [`Decision`], by state. One that is always zero is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Mode {
    action: Vec<u32>,
    task: Vec<u32>,
    mode: Vec<u32>,
}

/// One step's choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// What is done.
    pub action: usize,
    /// The innermost of the [`tasks`](Automaton::tasks) that it is done for.
    pub task: usize,
    /// The mode for the next step.
    pub mode: usize,
}

impl Decision {
    pub(crate) fn of(action: usize) -> Self {
        Self { action, ..Self::default() }
    }
}

impl Automaton {
    /// That of an agent which `decide`s by its memory and the state, and may change that memory.
    pub(crate) fn unroll<M: Clone + Default + Eq + Hash>(
        states: usize,
        mut decide: impl FnMut(&mut M, usize) -> Decision,
    ) -> Self {
        let (mut memories, mut modes) = (vec![M::default()], Vec::new());
        let mut numbers = HashMap::from([(M::default(), 0)]);
        while let Some(before) = memories.get(modes.len()).cloned() {
            let mut own = Mode::default();
            for state in 0..states {
                let mut memory = before.clone();
                let Decision { action, task, .. } = decide(&mut memory, state);
                own.action.push(action as u32);
                own.task.push(task as u32);
                own.mode.push(*numbers.entry(memory).or_insert_with_key(|new| {
                    memories.push(new.clone());
                    memories.len() as u32 - 1
                }));
            }
            for column in [&mut own.task, &mut own.mode]
                .into_iter()
                .filter(|it| it.iter().all(|&one| one == 0))
            {
                *column = Vec::new();
            }
            modes.push(own);
        }
        Self { modes, ..Self::default() }
    }

    pub(crate) fn with(self, values: Vec<f64>, tasks: Vec<Node>) -> Self {
        Self { tasks, values, ..self }
    }

    /// What it does in this `mode` and `state`.
    pub fn decide(&self, mode: usize, state: usize) -> Decision {
        let Mode { action, task, mode } = &self.modes[mode];
        let [action, task, mode] =
            [action, task, mode].map(|column| column.get(state).map_or(0, |&it| it as usize));
        Decision { action, task, mode }
    }

    fn fits(&self, states: usize, actions: usize) -> bool {
        let fits = |column: &[u32], count: usize| {
            column.len() == states && column.iter().all(|&it| (it as usize) < count)
        };
        let mode_fits = |Mode { action, task, mode }: &Mode| {
            fits(action, actions)
                && (task.is_empty() || fits(task, self.tasks.len()))
                && (mode.is_empty() || fits(mode, self.modes.len()))
        };
        let node_fits = |node: &Node| {
            node.calls.iter().all(|&it| it < self.tasks.len())
                && node.actions.iter().all(|&it| it < actions)
        };
        self.values.len() == states
            && !self.modes.is_empty()
            && self.modes.iter().all(mode_fits)
            && self.tasks.iter().all(node_fits)
    }
}

impl Policy {
    /// What it does in this `mode` on what is `seen`.
    pub fn decide(&self, mode: usize, seen: &Observation, stream: &mut Stream) -> Decision {
        match self {
            Self::Table(automaton) => automaton.decide(mode, seen.state),
            Self::Greedy(values) => Decision::of(best(values.of(seen).into_iter()).0),
            Self::Softmax(preferences) => {
                let mut chances = preferences.of(seen);
                soften(&mut chances, 1.0);
                Decision::of(draw(chances.into_iter(), stream))
            }
        }
    }

    /// Its likeliest action at the start of an episode, and what it takes that to be worth if it knows.
    pub fn outlook(&self, seen: &Observation) -> (usize, Option<f64>) {
        match self {
            Self::Table(automaton) => {
                (automaton.decide(0, seen.state).action, Some(automaton.values[seen.state]))
            }
            Self::Greedy(values) | Self::Softmax(values) => {
                let (action, value) = best(values.of(seen).into_iter());
                (action, matches!(self, Self::Greedy(_)).then_some(value))
            }
        }
    }

    /// Its hierarchy, from the root, or nothing if it is flat.
    pub fn tasks(&self) -> &[Node] {
        if let Self::Table(automaton) = self { &automaton.tasks } else { &[] }
    }

    /// Whether all its numbers are. They cease to be if its learning diverges.
    pub fn is_finite(&self) -> bool {
        match self {
            Self::Table(automaton) => automaton.values.iter().all(|value| value.is_finite()),
            Self::Greedy(values) | Self::Softmax(values) => {
                values.weights.iter().all(|weight| weight.is_finite())
            }
        }
    }

    /// Refuses one that is not for this many `states` or `readings`, and `actions`.
    pub fn check(&self, states: usize, readings: usize, actions: usize) -> Result<(), BadSetting> {
        let fits = match self {
            Self::Table(automaton) => states > 0 && automaton.fits(states, actions),
            Self::Greedy(values) | Self::Softmax(values) => values.fits(states, readings, actions),
        };
        require(fits, "", "its tables do not fit its states and actions")
    }
}
