//! Stochastic gradient ascent, and its actor-critic form (Kimura and Kobayashi, 1998 and 1999).
//!
//! The chance of an action is in proportion to the exponential of its preference. After each step:
//!
//! ```text
//! traces   = discount * traces + the slopes of the log of the chance of that action
//! weights += rate * (1 - discount) * (reward - baseline) * traces
//! ```
//!
//! With a critic, `reward + discount * value(next) - value(state)` takes the place of `reward - baseline`,
//! and also trains the critic. The actor keeps its traces, so it can learn while the critic is poor.

use er_lanes::setting::{BadSetting, require, require_within};
use serde::{Deserialize, Serialize};

use crate::traces::Traces;
use crate::tuning::{draw, soften};
use crate::{Agent, Basis, Environment, Episode, Observation, Policy, Tuning, Values};

/// How an [`Ascent`] judges a step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AscentSettings {
    /// By its reward, less this.
    Baseline(f64),
    /// By a critic that learns at this rate.
    Critic(f64),
}

/// A learner of a stochastic policy. That is all the exploring that it does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ascent {
    tuning: Tuning,
    settings: AscentSettings,
    actor: Values,
    critic: Values,
}

impl Ascent {
    /// One that has this many `actions`.
    pub fn new(
        basis: Basis,
        actions: usize,
        tuning: Tuning,
        settings: AscentSettings,
    ) -> Result<Self, BadSetting> {
        tuning.check()?;
        require(tuning.discount < 1.0, "discount", "gradient ascent needs one that is under 1")?;
        match settings {
            AscentSettings::Baseline(baseline) => require_within("baseline", baseline, -1e9..=1e9)?,
            AscentSettings::Critic(rate) => require_within("critic_rate", rate, 0.0..=1.0)?,
        }
        Ok(Self {
            tuning,
            settings,
            actor: Values::new(basis, actions, 0.0)?,
            critic: Values::new(basis, 1, tuning.initial)?,
        })
    }
}

impl Agent for Ascent {
    fn learn(&mut self, episode: &mut Episode<impl Environment>) {
        let Self { tuning: Tuning { discount, rate, .. }, settings, actor, critic } = self;
        let (mut seen, mut slopes, mut traces) =
            (Observation::default(), Vec::new(), Traces::default());
        let chances = &mut vec![0.0; actor.outputs];
        while !episode.is_over() {
            seen.copy(episode.seen());
            actor.read(&seen, chances);
            soften(chances, 1.0);
            let taken = draw(chances.iter().copied(), &mut episode.stream);
            traces.fade(*discount);
            for (action, chance) in chances.iter().enumerate() {
                actor.slopes(&seen, action, &mut slopes);
                traces.add(&slopes, f64::from(action == taken) - chance, false);
            }
            let reward = episode.step(taken);
            let merit = match *settings {
                AscentSettings::Baseline(baseline) => reward - baseline,
                AscentSettings::Critic(rate) => {
                    let rest = if episode.is_terminal() {
                        0.0
                    } else {
                        critic.slopes(episode.seen(), 0, &mut slopes)
                    };
                    let error = reward + *discount * rest - critic.slopes(&seen, 0, &mut slopes);
                    critic.climb(&slopes, rate * error);
                    error
                }
            };
            actor.climb(&traces.slopes, rate.now * (1.0 - *discount) * merit);
        }
        self.tuning.end_episode();
    }

    fn policy(&self) -> Policy {
        Policy::Softmax(self.actor.clone())
    }

    fn size(&self) -> usize {
        let has_critic = matches!(self.settings, AscentSettings::Critic(_));
        self.actor.weights.len() + if has_critic { self.critic.weights.len() } else { 0 }
    }
}
