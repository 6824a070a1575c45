//! Learning the choices of a partial program, with its whole call stack in view.
//!
//! **HAM** (Parr and Russell, 1998) is Q-learning from one choice to the next, by state and stack.
//!
//! **ALisp** (Andre and Russell, 2002) splits the same value in three: the call itself, the rest of its
//! subtask, and all that follows the subtask's exit. Only the last depends on the stack. When a call returns:
//!
//! ```text
//! subtask goes on  completion towards weight * (call + completion)(best), exit towards weight * exit(best)
//! subtask ends     completion towards 0, exit towards weight * the value of the callers' next choice
//! ```
//!
//! Either finds the best policy that the program allows, where MAXQ finds the best for each subtask alone.

use std::collections::BTreeMap;

use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use super::parts::{self, Completions};
use super::{Child, Frame, TaskGraph};
use crate::table::Table;
use crate::tuning::{BARRED, best};
use crate::{Agent, Automaton, Environment, Episode, Policy, Tuning};

/// A HAM or ALisp learner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machines {
    graph: TaskGraph,
    tuning: Tuning,
    /// ALisp's first two parts.
    split: Option<(Vec<Table>, Completions)>,
    /// For each stack that has been met, by state and call: the rest of the value.
    contexts: BTreeMap<Vec<Frame>, Table>,
    cut_offs: Vec<u64>,
}

impl Machines {
    /// A hierarchy of abstract machines. It has no use for the views of the `graph`.
    pub fn ham(graph: TaskGraph, tuning: Tuning) -> Result<Self, BadSetting> {
        tuning.check()?;
        Ok(Self {
            cut_offs: vec![0; graph.subtasks.len()],
            graph,
            tuning,
            split: None,
            contexts: BTreeMap::new(),
        })
    }

    /// The same program, with ALisp's three-part values.
    pub fn alisp(graph: TaskGraph, tuning: Tuning) -> Result<Self, BadSetting> {
        let split = (
            parts::rewards(&graph, tuning.initial),
            Completions::new(&graph, tuning.initial, |_| true),
        );
        Ok(Self { split: Some(split), ..Self::ham(graph, tuning)? })
    }

    /// The view of the last part of the innermost subtask of a `stack`, and the column of a `call` in it.
    fn view(&self, stack: &[Frame], call: usize) -> (&[u32], usize) {
        let view = &self.graph.subtasks[stack[stack.len() - 1].task].exit_view;
        if self.split.is_some() && !view.is_empty() { (view, 0) } else { (&[], call) }
    }

    /// Each call's value until the innermost subtask of a `stack` ends, and after that.
    fn values(&self, stack: &[Frame], state: usize) -> Vec<[f64; 2]> {
        let (frame, context) = (stack[stack.len() - 1], self.contexts.get(stack));
        let calls = &self.graph.subtasks[frame.task].calls;
        let mut turns = (frame.turn..frame.turn + calls.len()).map(|turn| turn % calls.len());
        let due = turns
            .find(|&turn| self.graph.child(&calls[turn], state).is_some())
            .filter(|_| self.graph.subtasks[frame.task].is_ordered);
        let value = |index: usize| {
            let Some(child) = self
                .graph
                .child(&calls[index], state)
                .filter(|_| due.is_none_or(|due| due == index))
            else {
                return [BARRED, 0.0];
            };
            let rest = context
                .map_or(self.tuning.initial, |table| table.get(state, self.view(stack, index).1));
            let Some((rewards, completions)) = &self.split else { return [0.0, rest] };
            let own = match child {
                Child::Action(action) => rewards[action].get(state, 0),
                Child::Subtask(child) => {
                    self.best(&[&self.after(stack, index)[..], &[child]].concat(), state).1[0]
                }
            };
            [own + completions.0[frame.task][index].get(state, frame.argument), rest]
        };
        (0..calls.len()).map(value).collect()
    }

    /// The call with the highest sum of those, and its parts.
    fn best(&self, stack: &[Frame], state: usize) -> (usize, [f64; 2]) {
        let values = self.values(stack, state);
        let call = best(values.iter().map(|[within, after]| within + after)).0;
        (call, values[call])
    }

    /// The `stack` once its innermost subtask has made this `call`.
    fn after(&self, stack: &[Frame], call: usize) -> Vec<Frame> {
        let (mut stack, last) = (stack.to_vec(), stack.len() - 1);
        let subtask = &self.graph.subtasks[stack[last].task];
        stack[last].turn = if subtask.is_ordered { (call + 1) % subtask.calls.len() } else { 0 };
        stack
    }

    /// The value of the next choice that a `stack` comes to.
    fn ahead(&self, stack: &[Frame], episode: &Episode<impl Environment>) -> f64 {
        let state = episode.state();
        if episode.is_terminal() {
            0.0
        } else {
            self.best(&stack[..self.graph.going_on(stack, state)], state).1.iter().sum()
        }
    }

    fn nudge(&mut self, stack: &[Frame], state: usize, call: usize, target: f64) {
        let (view, column) = self.view(stack, call);
        if !self.contexts.contains_key(stack) {
            let width = if view.is_empty() {
                self.graph.subtasks[stack[stack.len() - 1].task].calls.len()
            } else {
                1
            };
            let table = Table::new(self.graph.states, view, |_| true, width, self.tuning.initial);
            self.contexts.insert(stack.to_vec(), table);
        }
        self.contexts
            .get_mut(stack)
            .into_iter()
            .for_each(|it| it.nudge(state, column, target, self.tuning.rate.now));
    }

    /// Does the innermost subtask of a `stack`, and returns whether that ran to its end.
    fn run(&mut self, mut stack: Vec<Frame>, episode: &mut Episode<impl Environment>) -> bool {
        let (frame, began, rate) = (stack[stack.len() - 1], episode.steps(), self.tuning.rate.now);
        loop {
            let (state, first) = (episode.state(), episode.steps());
            let mut row: Vec<_> =
                self.values(&stack, state).iter().map(|[within, after]| within + after).collect();
            let call = self.tuning.choose(&mut row, &mut episode.stream);
            let after = self.after(&stack, call);
            let has_returned =
                match self.graph.child(&self.graph.subtasks[frame.task].calls[call], state) {
                    Some(Child::Subtask(child)) => {
                        let inner = [&after[..], &[child]].concat();
                        if self.split.is_none() {
                            self.nudge(&stack, state, call, self.ahead(&inner, episode));
                        }
                        self.run(inner, episode)
                    }
                    child => {
                        let action =
                            if let Some(Child::Action(action)) = child { action } else { 0 };
                        let reward = episode.step(action);
                        match &mut self.split {
                            Some((rewards, _)) => rewards[action].nudge(state, 0, reward, rate),
                            None => self.nudge(
                                &stack,
                                state,
                                call,
                                reward + self.tuning.discount * self.ahead(&after, episode),
                            ),
                        }
                        true
                    }
                };
            let has_ended =
                episode.is_terminal() || self.graph.going_on(&after, episode.state()) < after.len();
            if self.split.is_some() && (has_returned || has_ended) {
                let weight = libm::pow(self.tuning.discount, (episode.steps() - first) as f64);
                let rest = if has_ended {
                    [0.0, self.ahead(&after, episode)]
                } else {
                    self.best(&after, episode.state()).1
                };
                self.nudge(&stack, state, call, weight * rest[1]);
                self.split.iter_mut().for_each(|(_, it)| {
                    it.0[frame.task][call].nudge(state, frame.argument, weight * rest[0], rate)
                });
            }
            if has_ended || episode.is_over() {
                return has_ended;
            }
            if after.len() > 1 && episode.steps() - began >= self.tuning.longest {
                self.cut_offs[frame.task] += 1;
                return false;
            }
            stack = after;
        }
    }
}

impl Agent for Machines {
    fn learn(&mut self, episode: &mut Episode<impl Environment>) {
        self.run(vec![Frame::default()], episode);
        self.tuning.end_episode();
    }

    fn policy(&self) -> Policy {
        let automaton = Automaton::unroll(self.graph.states, |stack, state| {
            self.graph.descend(stack, state, |stack| {
                let call = self.best(stack, state).0;
                *stack = self.after(stack, call);
                call
            })
        });
        let values = (0..self.graph.states)
            .map(|state| self.best(&[Frame::default()], state).1.iter().sum());
        Policy::Table(automaton.with(values.collect(), self.graph.outline()))
    }

    fn size(&self) -> usize {
        let split = self
            .split
            .iter()
            .map(|(rewards, completions)| parts::size(rewards) + completions.size());
        self.contexts.values().map(|table| table.values.len()).chain(split).sum()
    }

    fn cut_offs(&self) -> Vec<(&str, u64)> {
        self.graph.named(&self.cut_offs)
    }
}
