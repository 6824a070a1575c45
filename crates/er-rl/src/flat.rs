//! Learning the values of primitive actions (Sutton and Barto, 2018).
//!
//! ```text
//! Monte Carlo  target = the discounted rewards of the rest of the episode
//! Q-learning   target = reward + discount * the highest value of the next state
//! SARSA        target = reward + discount * the value of the action that is taken next
//! weights += rate * (target - value) * traces
//! ```
//!
//! Q-learning forgets its traces when it explores, as Watkins's does. If an episode times out, the last
//! state's value stands for what would have followed, even in Monte Carlo.

use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::traces::Traces;
use crate::tuning::{best, highest};
use crate::{
    Agent, Automaton, Basis, Decision, Environment, Episode, Observation, Policy, Tuning, Values,
};

/// What a value moves towards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// The return, at every visit.
    MonteCarlo,
    /// The best that could follow.
    #[default]
    QLearning,
    /// What does follow.
    Sarsa,
}

/// How a [`Flat`] learner learns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FlatSettings {
    /// Its method.
    pub target: Target,
    /// Lambda: the share of a trace that is left after a step, before the discount.
    pub trace: f64,
    /// For Q-learning.
    pub replay: Replay,
}

/// Learning again from remembered steps, which keeps a network steady (Mnih and others, 2015).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Replay {
    /// How many are drawn after each new step.
    pub draws: usize,
    /// How many are kept.
    pub memory: usize,
    /// Their targets come from a copy of the values that is made after this many steps.
    pub lag: usize,
}

impl Default for Replay {
    fn default() -> Self {
        Self { draws: 0, memory: 50_000, lag: 200 }
    }
}

/// A learner with no hierarchy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flat {
    tuning: Tuning,
    settings: FlatSettings,
    values: Values,
    /// For replay: the copy, the steps that are kept, and how many there have been.
    lagging: Option<Values>,
    memory: Vec<(Step, Option<Observation>)>,
    steps: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Step {
    seen: Observation,
    action: usize,
    reward: f64,
}

impl Flat {
    /// One that has this many `actions`.
    pub fn new(
        basis: Basis,
        actions: usize,
        tuning: Tuning,
        settings: FlatSettings,
    ) -> Result<Self, BadSetting> {
        let FlatSettings { target, trace, replay } = settings;
        tuning.check()?;
        require_within("trace", trace, 0.0..=1.0)?;
        require_within("replay.draws", replay.draws, 0..=10_000)?;
        require_within("replay.memory", replay.memory, 1..=10_000_000)?;
        require_within("replay.lag", replay.lag, 1..=1_000_000_000)?;
        require(
            replay.draws == 0 || target == Target::QLearning,
            "replay.draws",
            "only Q-learning can learn from old steps",
        )?;
        let values = Values::new(basis, actions, tuning.initial)?;
        Ok(Self {
            tuning,
            settings,
            lagging: (replay.draws > 0).then(|| values.clone()),
            values,
            memory: Vec::new(),
            steps: 0,
        })
    }

    /// What it has learned.
    pub fn values(&self) -> &Values {
        &self.values
    }

    #[inline]
    fn choose(&self, episode: &mut Episode<impl Environment>, row: &mut [f64]) -> usize {
        self.values.read(episode.seen(), row);
        self.tuning.choose(row, &mut episode.stream)
    }

    #[inline]
    fn update(&mut self, step: &Step, target: f64, slopes: &mut Vec<(usize, f64)>) {
        let error = target - self.values.slopes(&step.seen, step.action, slopes);
        self.values.climb(slopes, self.tuning.rate.now * error);
    }

    fn monte_carlo(&mut self, episode: &mut Episode<impl Environment>, row: &mut [f64]) {
        let (mut steps, mut slopes) = (Vec::new(), Vec::new());
        while !episode.is_over() {
            let (seen, action) = (episode.seen().clone(), self.choose(episode, row));
            steps.push(Step { seen, action, reward: episode.step(action) });
        }
        let mut rest =
            if episode.is_terminal() { 0.0 } else { highest(&self.values.of(episode.seen())) };
        for step in steps.iter().rev() {
            rest = step.reward + self.tuning.discount * rest;
            self.update(step, rest, &mut slopes);
        }
    }

    fn temporal_differences(&mut self, episode: &mut Episode<impl Environment>, row: &mut [f64]) {
        let (FlatSettings { target, trace, .. }, discount) = (self.settings, self.tuning.discount);
        let (mut step, mut slopes, mut traces) = (Step::default(), Vec::new(), Traces::default());
        let mut action = self.choose(episode, row);
        while !episode.is_over() {
            step.seen.copy(episode.seen());
            (step.action, step.reward) = (action, episode.step(action));
            let rest = if episode.is_terminal() {
                0.0
            } else if target == Target::Sarsa {
                action = self.choose(episode, row);
                self.values.slopes(episode.seen(), action, &mut slopes)
            } else {
                self.lagging.as_ref().unwrap_or(&self.values).read(episode.seen(), row);
                highest(row)
            };
            if trace > 0.0 {
                let error = step.reward + discount * rest
                    - self.values.slopes(&step.seen, step.action, &mut slopes);
                traces.fade(discount * trace);
                traces.add(&slopes, 1.0, self.values.basis.is_binary());
                self.values.climb(&traces.slopes, self.tuning.rate.now * error);
            } else {
                self.update(&step, step.reward + discount * rest, &mut slopes);
            }
            if self.lagging.is_some() {
                self.replay(&step, episode, row, &mut slopes);
            }
            if target == Target::QLearning && !episode.is_over() {
                action = self.choose(episode, row);
                if trace > 0.0 {
                    self.values.read(episode.seen(), row);
                    traces.fade(f64::from(row[action] == highest(row)));
                }
            }
        }
    }

    #[inline(never)]
    fn replay(
        &mut self,
        step: &Step,
        episode: &mut Episode<impl Environment>,
        row: &mut [f64],
        slopes: &mut Vec<(usize, f64)>,
    ) {
        let (Replay { draws, memory: most, lag }, mut memory) =
            (self.settings.replay, std::mem::take(&mut self.memory));
        let newest = (step.clone(), (!episode.is_terminal()).then(|| episode.seen().clone()));
        match memory.get_mut(self.steps % most) {
            Some(oldest) => *oldest = newest,
            None => memory.push(newest),
        }
        self.steps += 1;
        for _ in 0..draws {
            let (step, next) = &memory[episode.stream.index(memory.len())];
            let rest = next.as_ref().zip(self.lagging.as_ref()).map_or(0.0, |(next, lagging)| {
                lagging.read(next, row);
                highest(row)
            });
            self.update(step, step.reward + self.tuning.discount * rest, slopes);
        }
        self.memory = memory;
        if self.steps.is_multiple_of(lag) {
            self.lagging = Some(self.values.clone());
        }
    }
}

impl Agent for Flat {
    fn learn(&mut self, episode: &mut Episode<impl Environment>) {
        let row = &mut vec![0.0; self.values.outputs];
        if self.settings.target == Target::MonteCarlo {
            self.monte_carlo(episode, row);
        } else {
            self.temporal_differences(episode, row);
        }
        self.tuning.end_episode();
    }

    fn policy(&self) -> Policy {
        let Basis::Table { states } = self.values.basis else {
            return Policy::Greedy(self.values.clone());
        };
        let bests: Vec<_> = self
            .values
            .weights
            .chunks(self.values.outputs)
            .map(|row| best(row.iter().copied()))
            .collect();
        let automaton =
            Automaton::unroll(states, |(): &mut (), state| Decision::of(bests[state].0));
        Policy::Table(automaton.with(bests.into_iter().map(|it| it.1).collect(), Vec::new()))
    }

    fn size(&self) -> usize {
        self.values.weights.len()
    }
}
