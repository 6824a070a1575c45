//! Embodied evolution by probabilistic gene transfer (Watson, Ficici and Pollack, 2002).
//!
//! There are no generations and nothing central. Each agent has an `energy`, which its rewards raise.
//! In each step:
//!
//! ```text
//! with chance rate * energy:  it broadcasts one gene, perhaps mutated, and energy -= cost
//! with chance 1 - energy:     an agent that hears it takes that gene in place of its own
//! ```

use er_genome::{Random, Variation};
use serde::{Deserialize, Serialize};

/// Even an agent that has never been rewarded broadcasts now and then, or nothing would ever change.
const LEAST_ENERGY: f64 = 0.02;

/// The energies of agents who pass genes to each other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transfer {
    energies: Vec<f64>,
    rate: f64,
    cost: f64,
    random: Random,
}

/// What has been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// How many genes were broadcast.
    pub broadcasts: u64,
    /// How often one was taken.
    pub accepted: u64,
}

impl Transfer {
    /// For this many `agents`, who start with the least energy.
    pub fn new(agents: usize, rate: f64, cost: f64, seed: u64) -> Self {
        Self { energies: vec![LEAST_ENERGY; agents], rate, cost, random: Random::new(seed) }
    }

    /// Each agent's, up to 1.
    pub fn energies(&self) -> &[f64] {
        &self.energies
    }

    /// Adds a `reward` to an `agent`'s energy. One that is not finite adds nothing.
    pub fn reward(&mut self, agent: usize, reward: f64) {
        if reward.is_finite() {
            self.energies[agent] = (self.energies[agent] + reward).clamp(LEAST_ENERGY, 1.0);
        }
    }

    /// Takes a step, in which a broadcast reaches those for whom `hears(sender, receiver)`.
    ///
    /// # Panics
    /// If there is not one of the `genomes` for each agent, all of one length above zero.
    pub fn step<G: Clone>(
        &mut self,
        genomes: &mut [Vec<G>],
        variation: &impl Variation<Genome = Vec<G>>,
        hears: impl Fn(usize, usize) -> bool,
    ) -> Traffic {
        assert_eq!(genomes.len(), self.energies.len(), "give one genome for each agent");
        let mut traffic = Traffic::default();
        for sender in 0..genomes.len() {
            if !self.random.chance(self.rate * self.energies[sender]) {
                continue;
            }
            let (gene, mut mutant) =
                (self.random.index(genomes[sender].len()), genomes[sender].clone());
            variation.mutate(&mut mutant, &mut self.random);
            self.reward(sender, -self.cost);
            traffic.broadcasts += 1;
            for (receiver, genome) in genomes.iter_mut().enumerate() {
                if receiver != sender
                    && hears(sender, receiver)
                    && !self.random.chance(self.energies[receiver])
                {
                    genome[gene] = mutant[gene].clone();
                    traffic.accepted += 1;
                }
            }
        }
        traffic
    }
}
