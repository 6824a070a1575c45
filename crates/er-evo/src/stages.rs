//! Incremental evolution: a search that passes through stages, from easy to hard.

use serde::{Deserialize, Serialize};

/// Where a search is in its stages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stages {
    lengths: Vec<u64>,
    current: usize,
    in_stage: u64,
    in_all: u64,
}

impl Stages {
    /// The start of stages that last at most these numbers of generations, and at least one.
    pub fn new(lengths: Vec<u64>) -> Self {
        Self { lengths, current: 0, in_stage: 0, in_all: 0 }
    }

    /// The index of the stage under way, or `None` after the last.
    pub fn current(&self) -> Option<usize> {
        (self.current < self.lengths.len()).then_some(self.current)
    }

    /// How many generations of the current stage are done.
    pub fn generations_in_stage(&self) -> u64 {
        self.in_stage
    }

    /// How many generations of all stages are done.
    pub fn generations(&self) -> u64 {
        self.in_all
    }

    /// Whether the generation under way is the last that its stage may have.
    pub fn is_last_generation(&self) -> bool {
        self.lengths.get(self.current).is_none_or(|&length| self.in_stage + 1 >= length)
    }

    /// Counts a generation. Its stage ends if it is out of generations or its `goal_is_met`.
    pub fn advance(&mut self, goal_is_met: bool) {
        self.in_all += 1;
        if goal_is_met || self.is_last_generation() {
            (self.current, self.in_stage) = (self.current + 1, 0);
        } else {
            self.in_stage += 1;
        }
    }
}
