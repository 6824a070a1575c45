//! Duplication of modules (Calabretta, Nolfi, Parisi and Wagner, 2000).
//!
//! An emergent-modular network starts with one module for each output, and the rest dormant. A
//! duplicate takes a dormant one's place. The twins tie, so nothing changes until mutation parts them.

use std::ops::Range;

use er_genome::Random;
use serde::{Deserialize, Serialize};

use crate::anatomy::NEVER;
use crate::{Architecture, Wiring};

/// Where the modules are among the weights of an emergent-modular network. A dormant one has a selector
/// that never wins, and no other weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modules {
    first: usize,
    /// The weights of one: its driver's, and then as many of its selector's.
    size: usize,
    outputs: usize,
    rivals: usize,
}

impl Modules {
    /// Those of `architecture`, if it is emergent-modular.
    pub fn of(architecture: &Architecture) -> Option<Self> {
        let Wiring::EmergentModular { modules } = architecture.wiring else { return None };
        let size = 2 * (1 + architecture.hidden.last().copied().unwrap_or(architecture.inputs()));
        let first = architecture.weight_count() - size * modules * architecture.outputs;
        Some(Self { first, size, outputs: architecture.outputs, rivals: modules })
    }

    fn place(self, module: usize) -> Range<usize> {
        self.first + module * self.size..self.first + (module + 1) * self.size
    }

    /// The modules that never win, numbered output by output.
    pub fn dormant(self, weights: &[f32]) -> Vec<usize> {
        let never_wins = |&module: &usize| weights[self.place(module)][self.size / 2] <= NEVER;
        (0..self.outputs * self.rivals).filter(never_wins).collect()
    }

    /// Makes these `modules` dormant.
    pub fn silence(self, modules: &[usize], weights: &mut [f32]) {
        for &module in modules {
            let own = &mut weights[self.place(module)];
            own.fill(0.0);
            own[self.size / 2] = NEVER;
        }
    }

    /// Leaves each output only its first module.
    pub fn prune(self, weights: &mut [f32]) {
        let later = (0..self.outputs * self.rivals).filter(|module| module % self.rivals > 0);
        self.silence(&later.collect::<Vec<_>>(), weights);
    }

    /// Gives a `mate` the modules of `weights` wherever its own are dormant, so that it can be crossed.
    pub fn complete(self, mate: &mut [f32], weights: &[f32]) {
        for module in self.dormant(mate) {
            mate[self.place(module)].copy_from_slice(&weights[self.place(module)]);
        }
    }

    /// Copies a random module of a random output, if that output has a dormant one.
    pub fn duplicate(self, weights: &mut [f32], random: &mut Random) {
        let (first, dormant) = (random.index(self.outputs) * self.rivals, self.dormant(weights));
        let (free, awake): (Vec<_>, Vec<_>) =
            (first..first + self.rivals).partition(|module| dormant.contains(module));
        if let Some(&twin) = free.first().filter(|_| !awake.is_empty()) {
            let original = awake[random.index(awake.len())];
            weights.copy_within(self.place(original), self.place(twin).start);
        }
    }
}
