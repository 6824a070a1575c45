//! What a learner and its world know of each other.

use er_lanes::{Seed, Stream};
use serde::{Deserialize, Serialize};

use crate::Policy;

/// What an agent sees. A table reads the first, and any other [`Basis`](crate::Basis) the second.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// The number of a state.
    pub state: usize,
    /// Readings, each from about 0 to 1.
    pub reals: Vec<f64>,
}

impl Observation {
    /// Becomes the `other`, in the room that it has.
    #[inline]
    pub(crate) fn copy(&mut self, other: &Self) {
        self.state = other.state;
        if !other.reals.is_empty() {
            self.reals.clone_from(&other.reals);
        }
    }
}

/// Why an episode is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Nothing can follow, so nothing is bootstrapped.
    Terminal,
    /// It was cut short, and the state that it reached still has its value.
    TimeOut,
}

/// A world with numbered actions. Every episode must come to an [`End`].
pub trait Environment {
    /// Starts the episode that `seed` names.
    fn reset(&mut self, seed: Seed);
    /// What can be seen now, even after the end.
    fn observe(&self) -> &Observation;
    /// Takes an action. It returns the reward, and the end if this is it.
    fn step(&mut self, action: usize) -> (f64, Option<End>);
}

/// How an episode has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// The sum of its rewards.
    pub total: f64,
    /// Its length.
    pub steps: usize,
    /// Why it is over, if it is.
    pub end: Option<End>,
}

/// An episode under way.
pub struct Episode<'a, E> {
    environment: &'a mut E,
    /// For the agent's own random choices.
    pub stream: Stream,
    tally: Tally,
}

impl<E: Environment> Episode<'_, E> {
    /// What can be seen.
    #[inline]
    pub fn seen(&self) -> &Observation {
        self.environment.observe()
    }

    /// The number of its state.
    #[inline]
    pub fn state(&self) -> usize {
        self.seen().state
    }

    /// Takes an `action`, and returns the reward.
    #[inline]
    pub fn step(&mut self, action: usize) -> f64 {
        let (reward, end) = self.environment.step(action);
        self.tally = Tally { total: self.tally.total + reward, steps: self.tally.steps + 1, end };
        reward
    }

    /// How many steps it has had.
    #[inline]
    pub fn steps(&self) -> usize {
        self.tally.steps
    }

    /// Whether it has ended in either way.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.tally.end.is_some()
    }

    /// Whether it has ended for good.
    #[inline]
    pub fn is_terminal(&self) -> bool {
        self.tally.end == Some(End::Terminal)
    }
}

/// Something that learns from episodes. It panics on a state or a reading that it was not made for.
pub trait Agent {
    /// Acts and learns until the `episode` is over.
    fn learn(&mut self, episode: &mut Episode<impl Environment>);
    /// What it would do if it stopped exploring.
    fn policy(&self) -> Policy;
    /// How many numbers it learns.
    fn size(&self) -> usize;

    /// The name of each option or subtask that has been cut off for running too long, and how often.
    fn cut_offs(&self) -> Vec<(&str, u64)> {
        Vec::new()
    }

    /// Learns from the episode that `seed` names.
    fn practise(&mut self, environment: &mut impl Environment, seed: Seed) -> Tally {
        environment.reset(seed);
        let mut episode = Episode {
            environment,
            stream: seed.child(u64::MAX - 2).stream(),
            tally: Tally::default(),
        };
        self.learn(&mut episode);
        episode.tally
    }
}
