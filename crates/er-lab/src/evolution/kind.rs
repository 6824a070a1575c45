//! The kinds of search, and what sets each apart. These matches are exhaustive, so that a new kind must answer them all.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::section::{Objective, SearchSection};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SearchKind {
    /// A generational genetic algorithm.
    Ga,
    /// Harvey's microbial genetic algorithm: the loser of each pair takes genes from the winner.
    Microbial,
    /// An evolution strategy with mirrored samples, ranks and Adam. It varies only numbers.
    Es,
    /// Kohl and Stone's policy gradient, by finite differences. It too varies only numbers.
    PolicyGradient,
    /// CMA-ES. It too varies only numbers.
    Cma,
    /// NEAT, which grows a controller of the kind `"circuit"`.
    Neat,
    /// MAP-Elites, over the descriptors in `trial.behaviour`.
    MapElites,
    /// NSGA-II, over the `objectives`.
    Nsga,
    /// No breeding: each of the `populations` is one controller, which keeps what it learns in its
    /// trials.
    Lifetime,
    /// Each robot of a team has a network of its own, and they pass genes to each other. Each of the
    /// `populations` is one world.
    Embodied,
}

/// How one generation leads to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    /// By each part's own mutation and crossover.
    Breeding,
    /// By adding to circuits.
    Growth,
    /// By moving one vector of numbers.
    Numbers,
    /// Only by what happens in trials.
    Living,
}

/// What a kind of search keeps, by the traits of its genomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeps {
    /// The best in each cell of the descriptors.
    Grid,
    /// Those that no other beats at every objective.
    Front,
}

impl SearchKind {
    pub(super) fn change(self) -> Change {
        match self {
            Self::Ga | Self::Microbial | Self::MapElites | Self::Nsga => Change::Breeding,
            Self::Neat => Change::Growth,
            Self::Es | Self::PolicyGradient | Self::Cma => Change::Numbers,
            Self::Lifetime | Self::Embodied => Change::Living,
        }
    }

    pub(super) fn keeps(self) -> Option<Keeps> {
        match self {
            Self::MapElites => Some(Keeps::Grid),
            Self::Nsga => Some(Keeps::Front),
            Self::Ga
            | Self::Microbial
            | Self::Es
            | Self::PolicyGradient
            | Self::Cma
            | Self::Neat
            | Self::Lifetime
            | Self::Embodied => None,
        }
    }

    /// Whether it selects on scores alone, so that novelty can take their place.
    pub(super) fn can_seek_novelty(self) -> bool {
        self.keeps().is_none() && self.change() != Change::Living
    }
}

impl SearchSection {
    /// Whether it is told traits as well as scores, and so collects an archive or a front.
    pub fn explores(&self) -> bool {
        self.objective == Objective::Novelty || self.kind.keeps().is_some()
    }

    /// The most members that one population comes to have. A world of embodied evolution counts as one.
    pub(super) fn most_members(&self) -> usize {
        match self.kind {
            SearchKind::Lifetime | SearchKind::Embodied => 1,
            SearchKind::Cma => self.population << self.cma.doublings.min(10),
            SearchKind::Ga
            | SearchKind::Microbial
            | SearchKind::Es
            | SearchKind::PolicyGradient
            | SearchKind::Neat
            | SearchKind::MapElites
            | SearchKind::Nsga => self.population,
        }
    }
}
