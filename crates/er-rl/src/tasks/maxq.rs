//! MAXQ (Dietterich, 2000): the value of a call is that of its callee, plus that of finishing afterwards.
//!
//! When a call returns in `next`, with `best` the call that the subtask would then make, every state
//! that was passed `steps` before has
//!
//! ```text
//! completion[state][call] moves towards discount^steps * (value(best, next) + completion[next][best])
//! ```
//!
//! with zero in the brackets if the subtask has ended. That is MAXQ-0. A subtask with pseudo-rewards does
//! MAXQ-Q: it chooses by a second table, which also counts those. A call that is interrupted takes the
//! completion of the same call in `next`.

use er_lanes::setting::BadSetting;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parts::{self, Completions};
use super::{Child, Frame, TaskGraph};
use crate::table::Table;
use crate::tuning::{BARRED, best};
use crate::{Agent, Automaton, Environment, Episode, Policy, Schedule, Tuning};

/// With polling, the root at first chooses again after this many steps.
const FIRST_LEASH: u64 = 500;

/// How MAXQ learns and acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MaxqSettings {
    /// Whether a call teaches every state that it passed through, and not just its first.
    pub all_states: bool,
    /// Whether it chooses again from the root after every step.
    pub polling: bool,
    /// While it learns, it comes to that over this many episodes, from choosing again every 500 steps.
    pub phase_in: u64,
}

impl Default for MaxqSettings {
    fn default() -> Self {
        Self { all_states: true, polling: false, phase_in: 50 }
    }
}

/// A learner of the best way to do each subtask, given those below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Maxq {
    graph: TaskGraph,
    tuning: Tuning,
    settings: MaxqSettings,
    rewards: Vec<Table>,
    completions: Completions,
    /// The same with pseudo-rewards, for the subtasks that have any.
    private: Completions,
    explorations: Vec<Schedule>,
    cut_offs: Vec<u64>,
    episodes: u64,
}

/// An episode so far.
#[derive(Default)]
struct Course {
    /// Every state, with the present one.
    trail: Vec<usize>,
    stack: Vec<Frame>,
    /// The root chooses again at this step.
    recall: usize,
    row: Vec<f64>,
}

impl Maxq {
    /// One for this `graph`.
    pub fn new(
        graph: TaskGraph,
        tuning: Tuning,
        settings: MaxqSettings,
    ) -> Result<Self, BadSetting> {
        tuning.check()?;
        let exploration = |cooling: Option<f64>| Schedule {
            decay: cooling.unwrap_or(tuning.exploration.decay),
            ..tuning.exploration
        };
        Ok(Self {
            rewards: parts::rewards(&graph, tuning.initial),
            completions: Completions::new(&graph, tuning.initial, |_| true),
            private: Completions::new(&graph, tuning.initial, |subtask| {
                !subtask.pseudo_rewards.is_empty()
            }),
            explorations: graph
                .subtasks
                .iter()
                .map(|subtask| exploration(subtask.cooling))
                .collect(),
            cut_offs: vec![0; graph.subtasks.len()],
            episodes: 0,
            graph,
            tuning,
            settings,
        })
    }

    /// The completion of a call as callers see it, and as the subtask itself does.
    #[inline]
    fn completion(
        &self,
        Frame { task, argument, .. }: Frame,
        call: usize,
        state: usize,
    ) -> [f64; 2] {
        let public = self.completions.0[task][call].get(state, argument);
        [public, self.private.0[task].get(call).map_or(public, |table| table.get(state, argument))]
    }

    /// The value of each call, in those two ways.
    #[inline]
    fn values(&self, frame: Frame, state: usize) -> impl Iterator<Item = [f64; 2]> {
        self.graph.subtasks[frame.task].calls.iter().enumerate().map(move |(index, call)| {
            let own = match self.graph.child(call, state) {
                Some(Child::Action(action)) => self.rewards[action].get(state, 0),
                Some(Child::Subtask(child)) => self.best(child, state)[0],
                None => BARRED,
            };
            self.completion(frame, index, state).map(|rest| own + rest)
        })
    }

    /// Those of the call that the subtask prefers.
    fn best(&self, frame: Frame, state: usize) -> [f64; 2] {
        self.values(frame, state)
            .fold([BARRED; 2], |best, next| if next[1] > best[1] { next } else { best })
    }

    fn leash(&self) -> usize {
        let MaxqSettings { polling, phase_in, .. } = self.settings;
        let left = phase_in.saturating_sub(self.episodes) as f64 / phase_in.max(1) as f64;
        if polling { (FIRST_LEASH as f64 * left).max(1.0) as usize } else { usize::MAX }
    }

    fn act(&mut self, action: usize, episode: &mut Episode<impl Environment>, course: &mut Course) {
        let (state, reward) = (episode.state(), episode.step(action));
        let shares = course
            .stack
            .iter()
            .filter_map(|frame| self.graph.subtasks[frame.task].share.get(episode.state()));
        self.rewards[action].nudge(state, 0, reward - shares.sum::<f64>(), self.tuning.rate.now);
        course.trail.push(episode.state());
    }

    /// Does a subtask, and returns whether that ran to its end.
    fn run(
        &mut self,
        frame: Frame,
        episode: &mut Episode<impl Environment>,
        course: &mut Course,
    ) -> bool {
        let (began, is_root) = (episode.steps(), course.stack.is_empty());
        course.stack.push(frame);
        let has_ended = loop {
            let (state, first) = (episode.state(), episode.steps());
            if is_root {
                course.recall = first.saturating_add(self.leash());
            }
            course.row.clear();
            course.row.extend(self.values(frame, state).map(|[_, private]| private));
            let call = self.tuning.choosing.choose(
                self.explorations[frame.task].now,
                &mut course.row,
                &mut episode.stream,
            );
            let has_returned =
                match self.graph.child(&self.graph.subtasks[frame.task].calls[call], state) {
                    Some(Child::Subtask(child)) => self.run(child, episode, course),
                    child => {
                        self.act(
                            if let Some(Child::Action(action)) = child { action } else { 0 },
                            episode,
                            course,
                        );
                        true
                    }
                };
            let (next, subtask) = (episode.state(), &self.graph.subtasks[frame.task]);
            let has_ended = episode.is_terminal() || self.graph.has_ended(frame, next);
            let rest = if has_ended {
                Some([
                    0.0,
                    subtask.pseudo_rewards.get(frame.argument).map_or(0.0, |rewards| rewards[next]),
                ])
            } else if has_returned {
                Some(self.best(frame, next))
            } else {
                let is_same =
                    subtask.calls[call].argument_in(next) == subtask.calls[call].argument_in(state);
                is_same.then(|| self.completion(frame, call, next))
            };
            rest.into_iter()
                .for_each(|rest| self.complete(frame, call, &course.trail[first..], rest));

            let is_recalled = !is_root
                && (episode.steps() >= course.recall
                    || self.graph.going_on(&course.stack, next) < course.stack.len());
            if has_ended || episode.is_over() || is_recalled {
                break has_ended;
            }
            if !is_root && episode.steps() - began >= self.tuning.longest {
                self.cut_offs[frame.task] += 1;
                break false;
            }
        };
        if has_ended || is_root {
            self.explorations[frame.task].fall();
        }
        course.stack.pop();
        has_ended
    }

    /// Learns from a `call` that went along this `trail`, after which the `rest` was to come.
    #[inline]
    fn complete(
        &mut self,
        Frame { task, argument, .. }: Frame,
        call: usize,
        trail: &[usize],
        mut rest: [f64; 2],
    ) {
        let (subtask, Tuning { discount, rate, .. }) = (&self.graph.subtasks[task], self.tuning);
        let own = &subtask.calls[call];
        for (step, pair) in trail.windows(2).enumerate().rev() {
            rest = rest.map(|rest| subtask.share.get(pair[1]).unwrap_or(&0.0) + discount * rest);
            if step == 0
                || self.settings.all_states && own.argument_in(pair[0]) == own.argument_in(trail[0])
            {
                self.completions.0[task][call].nudge(pair[0], argument, rest[0], rate.now);
                self.private.0[task]
                    .get_mut(call)
                    .into_iter()
                    .for_each(|it| it.nudge(pair[0], argument, rest[1], rate.now));
            }
        }
    }
}

impl Agent for Maxq {
    fn learn(&mut self, episode: &mut Episode<impl Environment>) {
        let mut course = Course { trail: Vec::with_capacity(64), ..Course::default() };
        course.trail.push(episode.state());
        self.run(Frame::default(), episode, &mut course);
        self.tuning.end_episode();
        self.episodes += 1;
    }

    fn policy(&self) -> Policy {
        let automaton = Automaton::unroll(self.graph.states, |stack, state| {
            let choose = |stack: &mut Vec<Frame>| {
                best(self.values(stack[stack.len() - 1], state).map(|it| it[1])).0
            };
            let decision = self.graph.descend(stack, state, choose);
            stack.retain(|_| !self.settings.polling);
            decision
        });
        let values = (0..self.graph.states).map(|state| self.best(Frame::default(), state)[0]);
        Policy::Table(automaton.with(values.collect(), self.graph.outline()))
    }

    fn size(&self) -> usize {
        parts::size(&self.rewards) + self.completions.size() + self.private.size()
    }

    fn cut_offs(&self) -> Vec<(&str, u64)> {
        self.graph.named(&self.cut_offs)
    }
}
