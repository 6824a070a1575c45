//! A scenario's `[learner]`.

use std::collections::BTreeMap;

use er_rl::{Basis, Choosing, MaxqSettings, OptionSettings, Replay, Schedule, Sweeps, Tuning};
use er_tasks::formula::Formula;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Action;
use super::hierarchy::{OptionSection, SubtaskSection};
use super::states::StateSection;

/// [Planning or reinforcement learning](learning.md), for a controller of the kind `"learner"`. A kind ignores
/// the keys of the others, so that one override can change it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LearnerSection {
    /// The method.
    pub(super) kind: Kind,
    /// What it gets after each step. Without this, the task's own `reward`.
    pub reward: Option<Formula>,
    /// The variables of its state. Without any, those are the inputs of a table, a gridworld or the taxi.
    pub(super) state: Vec<StateSection>,
    /// What it can do. A task that has actions of its own needs none.
    pub(super) action: Vec<Action>,
    /// What a reward is worth a step earlier.
    pub discount: f64,
    /// The share of the way to its target that a value moves.
    rate: f64,
    /// What that is multiplied by after each episode.
    rate_decay: f64,
    /// It falls no lower than this.
    least_rate: f64,
    /// How it explores.
    choosing: Choosing,
    /// Epsilon, or the temperature.
    exploration: f64,
    /// What that is multiplied by after each episode. Under MAXQ, each subtask has its own, which falls when it ends.
    exploration_decay: f64,
    /// It falls no lower than this.
    least_exploration: f64,
    /// What the entries of a table start at.
    initial: f64,
    /// Lambda, for the eligibility traces of Q-learning and SARSA.
    pub(super) trace: f64,
    /// For Q-learning.
    pub(super) replay: Replay,
    /// What the values or the preferences of a flat learner are made of.
    basis: BasisKind,
    /// How many grids of tiles there are.
    tilings: usize,
    /// How many tiles of one span each input.
    tiles: usize,
    /// How many fuzzy sets span each input.
    sets: usize,
    /// How many hidden units a network has.
    hidden: usize,
    /// What gradient ascent takes off each reward.
    pub(super) baseline: f64,
    /// The learning rate of a critic.
    pub(super) critic_rate: f64,
    /// How value iteration goes through the states.
    pub(super) sweeps: Sweeps,
    /// Named formulas over the variables of the state, which those below can use.
    pub(super) terms: BTreeMap<String, Formula>,
    /// For decomposition: states in which these formulas agree are one region.
    pub(super) regions: Vec<Formula>,
    /// For feudal learning: the same for each level of managers, from the coarsest.
    pub(super) levels: Vec<Vec<Formula>>,
    /// For HEXQ: how many episodes are random, before it finds its hierarchy.
    pub(super) survey: u64,
    /// Its options.
    pub(super) option: Vec<OptionSection>,
    /// How they are learned and used.
    pub(super) options: OptionSettings,
    /// Whether the way to an option's `goal` is planned from the task's own table, and not learned.
    pub(super) given_ways: bool,
    /// Its task graph, from the root.
    pub(super) subtask: Vec<SubtaskSection>,
    /// For an action, formulas that tell apart all the states in which its reward differs.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub(super) action_sees: BTreeMap<String, Vec<Formula>>,
    /// Whether every `sees` and `last` is used. If not, each table has an entry for every state.
    pub(super) abstraction: bool,
    /// For MAXQ.
    pub(super) maxq: MaxqSettings,
    /// While it learns, an option or a subtask is cut off after this many steps.
    longest: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    /// Planning, by sweeps over the task's own table.
    ValueIteration,
    /// Planning, by Howard's method.
    PolicyIteration,
    /// Planning, one of the `regions` at a time.
    Decomposition,
    /// Value iteration with the models of its options.
    OptionPlanning,
    /// Learning from whole returns.
    MonteCarlo,
    /// Learning the values of the best policy.
    QLearning,
    /// Learning the values of the policy that explores.
    Sarsa,
    /// Kimura and Kobayashi's stochastic gradient ascent.
    GradientAscent,
    /// The same, with a critic.
    ActorCritic,
    /// Learning with options.
    Options,
    /// Dietterich's MAXQ, on the task graph.
    Maxq,
    /// Parr and Russell's hierarchy of abstract machines, on the task graph.
    Ham,
    /// Andre and Russell's three-part decomposition, on the task graph.
    Alisp,
    /// Dayan and Hinton's managers, on the `levels`.
    Feudal,
    /// Hengst's HEXQ, which finds its own hierarchy.
    Hexq,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum BasisKind {
    /// An entry for each state.
    Table,
    /// A weight for each input, and a constant.
    Linear,
    /// Tile coding over the inputs.
    Tiles,
    /// Fuzzy rules over the inputs, with triangular sets.
    Fuzzy,
    /// A network with one hidden layer.
    Network,
}

impl Default for LearnerSection {
    fn default() -> Self {
        let Tuning { discount, rate, choosing, exploration, initial, longest } = Tuning::default();
        Self {
            kind: Kind::QLearning,
            reward: None,
            state: Vec::new(),
            action: Vec::new(),
            discount,
            rate: rate.now,
            rate_decay: rate.decay,
            least_rate: rate.least,
            choosing,
            exploration: exploration.now,
            exploration_decay: exploration.decay,
            least_exploration: exploration.least,
            initial,
            trace: 0.0,
            replay: Replay::default(),
            basis: BasisKind::Table,
            tilings: 8,
            tiles: 8,
            sets: 9,
            hidden: 32,
            baseline: 0.0,
            critic_rate: 0.1,
            sweeps: Sweeps::InPlace,
            terms: BTreeMap::new(),
            regions: Vec::new(),
            levels: Vec::new(),
            survey: 100,
            option: Vec::new(),
            options: OptionSettings::default(),
            given_ways: false,
            subtask: Vec::new(),
            action_sees: BTreeMap::new(),
            abstraction: true,
            maxq: MaxqSettings::default(),
            longest,
        }
    }
}

impl LearnerSection {
    pub(super) fn tuning(&self) -> Tuning {
        Tuning {
            discount: self.discount,
            rate: Schedule { now: self.rate, decay: self.rate_decay, least: self.least_rate },
            choosing: self.choosing,
            exploration: Schedule {
                now: self.exploration,
                decay: self.exploration_decay,
                least: self.least_exploration,
            },
            initial: self.initial,
            longest: self.longest,
        }
    }

    /// Whether it works from the task's own table, and not from episodes.
    pub fn plans(&self) -> bool {
        matches!(
            self.kind,
            Kind::ValueIteration
                | Kind::PolicyIteration
                | Kind::Decomposition
                | Kind::OptionPlanning
        )
    }

    /// Whether it reads the number of a state, and not its inputs themselves.
    pub(super) fn is_tabular(&self) -> bool {
        let is_flat = matches!(
            self.kind,
            Kind::MonteCarlo
                | Kind::QLearning
                | Kind::Sarsa
                | Kind::GradientAscent
                | Kind::ActorCritic
        );
        !is_flat || self.basis == BasisKind::Table
    }

    pub(super) fn basis(&self, states: usize, readings: usize) -> Basis {
        match self.basis {
            BasisKind::Table => Basis::Table { states },
            BasisKind::Linear => Basis::Linear { readings },
            BasisKind::Tiles => Basis::Tiles { readings, tilings: self.tilings, tiles: self.tiles },
            BasisKind::Fuzzy => Basis::Fuzzy { readings, sets: self.sets },
            BasisKind::Network => Basis::Network { readings, hidden: self.hidden },
        }
    }
}
