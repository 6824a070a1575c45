//! Incremental evolution: a search that passes through stages, from easy to hard.

use serde::{Deserialize, Serialize};

/// Where a search is in its stages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stages {
    /// The generations that each has left, over all the times that it is entered.
    left: Vec<u64>,
    current: usize,
    in_stage: u64,
    in_all: u64,
}

impl Stages {
    /// The start of stages that last at most these numbers of generations, and at least one.
    pub fn new(lengths: Vec<u64>) -> Self {
        Self { left: lengths, current: 0, in_stage: 0, in_all: 0 }
    }

    /// The index of the stage under way, or `None` after the last.
    pub fn current(&self) -> Option<usize> {
        (self.current < self.left.len()).then_some(self.current)
    }

    /// How many generations are done since the current stage was entered.
    pub fn generations_in_stage(&self) -> u64 {
        self.in_stage
    }

    /// How many generations of all stages are done.
    pub fn generations(&self) -> u64 {
        self.in_all
    }

    /// Whether the generation under way is the last that its stage may have.
    pub fn is_last_generation(&self) -> bool {
        self.left.get(self.current).is_none_or(|&left| left <= 1)
    }

    /// Counts a generation. Its stage ends if it is out of generations or its `goal_is_met`.
    pub fn advance(&mut self, goal_is_met: bool) {
        self.go_to(self.current + usize::from(goal_is_met || self.is_last_generation()));
    }

    /// Whether this stage and the one before both have generations left. So a search cannot go to and
    /// fro for ever.
    pub fn can_retreat(&self) -> bool {
        self.current > 0 && self.left[self.current - 1] > 0 && !self.is_last_generation()
    }

    /// Counts a generation, and goes back to the stage before if it [can](Self::can_retreat).
    pub fn retreat(&mut self) {
        if self.can_retreat() { self.go_to(self.current - 1) } else { self.advance(false) }
    }

    fn go_to(&mut self, next: usize) {
        if let Some(left) = self.left.get_mut(self.current) {
            *left = left.saturating_sub(1);
        }
        self.in_stage = if next == self.current { self.in_stage + 1 } else { 0 };
        (self.current, self.in_all) = (next, self.in_all + 1);
    }
}
