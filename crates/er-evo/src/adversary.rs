//! Environments that co-evolve against the agents who are tried in them.
//!
//! Rewarded for every failure, they would soon be too hard for any agent, and leave selection nothing
//! to act on. So, as with Cartlidge and Bullock's reduced virulence (2004), the best is one at which a
//! set share of the agents' trials fail:
//!
//! ```text
//! score = -|failures - virulence|
//! ```

use serde::{Deserialize, Serialize};

use crate::{Batch, NoFiniteScore, Optimiser};

/// A search over environments. It is told the share of trials that failed in each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adversary<O> {
    /// What varies them.
    pub search: O,
    /// The share that it aims for. At 1, harder is always better.
    pub virulence: f64,
}

impl<O: Optimiser> Optimiser for Adversary<O> {
    type Genome = O::Genome;

    fn ask(&mut self) -> Batch<O::Genome> {
        self.search.ask()
    }

    fn tell(&mut self, batch: Batch<O::Genome>, failures: &[f64]) -> Result<(), NoFiniteScore> {
        let scores: Vec<_> = failures.iter().map(|share| -(share - self.virulence).abs()).collect();
        self.search.tell(batch, &scores)
    }

    fn leader(&self) -> O::Genome {
        self.search.leader()
    }

    fn members(&self) -> Vec<O::Genome> {
        self.search.members()
    }
}
