//! Subsumption (Brooks, 1986) that designs itself, after Farahmand.
//!
//! Behaviours run in parallel. Each has its own view of the sensors, which gives it a state, and a table that
//! gives that state an action or No Action. The highest that has an action is in control.
//!
//! An [`Architect`] proposes a [`Stack`] for each episode, and learns from its account: the [structure], which is
//! their order, and the [tables].

mod arrangement;
mod outing;
mod structure;
mod tables;

use er_lanes::Stream;
use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::outing::{Control, Outing};

/// A set of behaviours is the bits of a `u64`.
const MOST_BEHAVIOURS: usize = 64;

/// The size of a behaviour's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behaviour {
    /// How many states it can tell apart.
    pub states: usize,
    /// How many actions it has, besides No Action.
    pub actions: usize,
    /// Whether its table is learned.
    pub learns: bool,
}

impl Behaviour {
    /// One that is written by hand. Its state is whether it is active, and its table is [`WRITTEN_TABLE`](Self::WRITTEN_TABLE).
    pub const WRITTEN: Self = Self { states: 2, actions: 1, learns: false };
    /// No Action, and then its action.
    pub const WRITTEN_TABLE: [u16; 2] = [0, 1];
}

/// All that decides what a robot does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    /// The behaviour in each layer, from the top. Others are left out.
    pub order: Vec<usize>,
    /// By behaviour and state: 0 for No Action, or else an action's number from 1.
    pub tables: Vec<Vec<u16>>,
}

/// How a structure is valued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Structure {
    /// It is not learned.
    Fixed,
    /// By each behaviour in each layer.
    ZeroOrder,
    /// By each behaviour's being above each other.
    FirstOrder,
}

/// How a stack of behaviours learns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StackSettings {
    /// How their order is learned.
    pub structure: Structure,
    /// The share of the way to its target that a value of the structure moves after an episode.
    pub rate: f64,
    /// The chance that the first episode has a random order.
    pub exploration: f64,
    /// What that is multiplied by after each episode.
    pub exploration_decay: f64,
    /// The same rate, for the values in a table.
    pub table_rate: f64,
    /// The chance that an entry of a table is random for the first episode.
    pub table_exploration: f64,
    /// What that is multiplied by after each episode.
    pub table_decay: f64,
    /// How much a reward counts for an entry that was used a step earlier. At 0, only its own step's does.
    pub discount: f64,
}

impl Default for StackSettings {
    fn default() -> Self {
        Self {
            structure: Structure::Fixed,
            rate: 0.1,
            exploration: 1.0,
            exploration_decay: 0.98,
            table_rate: 0.03,
            table_exploration: 0.5,
            table_decay: 0.9998,
            discount: 1.0,
        }
    }
}

impl StackSettings {
    /// Refuses settings that make no sense.
    pub fn check(&self) -> Result<(), BadSetting> {
        [
            ("rate", self.rate),
            ("exploration", self.exploration),
            ("exploration_decay", self.exploration_decay),
            ("table_rate", self.table_rate),
            ("table_exploration", self.table_exploration),
            ("table_decay", self.table_decay),
            ("discount", self.discount),
        ]
        .into_iter()
        .try_for_each(|(key, value)| require_within(key, value, 0.0..=1.0))
    }
}

/// What has been learned. Each list is empty until it is needed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knowledge {
    /// In how many episodes it has learned its order.
    pub order_episodes: u64,
    /// In how many it has learned its tables.
    pub table_episodes: u64,
    /// Zero order: by layer, and then by behaviour.
    pub layers: Vec<Vec<f64>>,
    /// First order: by the higher behaviour, and then by the lower. Where they are one, it is active alone.
    pub pairs: Vec<Vec<f64>>,
    /// By behaviour, state and choice, with No Action first.
    pub tables: Vec<Vec<Vec<f64>>>,
}

/// A learner of a stack.
#[derive(Clone, Debug, PartialEq)]
pub struct Architect {
    toolbox: Vec<Behaviour>,
    settings: StackSettings,
    stack: Stack,
    knowledge: Knowledge,
}

impl Stack {
    /// That of `count` behaviours that are written by hand, with this many `layers`, in the order of their numbers.
    pub fn written(count: usize, layers: usize) -> Self {
        Self {
            order: (0..layers).collect(),
            tables: vec![Behaviour::WRITTEN_TABLE.to_vec(); count],
        }
    }

    /// Refuses one that is not made from this `toolbox`.
    pub fn check(&self, toolbox: &[Behaviour]) -> Result<(), BadSetting> {
        let count = toolbox.len();
        require(
            (1..=MOST_BEHAVIOURS).contains(&count),
            "toolbox",
            format_args!("needs from 1 to {MOST_BEHAVIOURS} behaviours"),
        )?;
        require(!self.order.is_empty(), "order", "needs at least one behaviour")?;
        for (layer, behaviour) in self.order.iter().enumerate() {
            require(
                *behaviour < count,
                format_args!("order.{layer}"),
                "there is no such behaviour",
            )?;
            require(
                !self.order[..layer].contains(behaviour),
                format_args!("order.{layer}"),
                "a behaviour can be in only one layer",
            )?;
        }
        let fits = |(table, it): (&Vec<u16>, &Behaviour)| {
            table.len() == it.states && table.iter().all(|&entry| usize::from(entry) <= it.actions)
        };
        require(
            self.tables.len() == count && self.tables.iter().zip(toolbox).all(fits),
            "tables",
            "they do not fit the behaviours' states and actions",
        )
    }
}

impl Knowledge {
    /// Refuses one that is not of this `toolbox` in this many `layers`.
    pub fn check(&self, toolbox: &[Behaviour], layers: usize) -> Result<(), BadSetting> {
        let fits = |table: &[Vec<f64>], rows, columns| {
            table.is_empty() || table.len() == rows && table.iter().all(|row| row.len() == columns)
        };
        let count = toolbox.len();
        let are_whole = [0, count].contains(&self.tables.len())
            && self
                .tables
                .iter()
                .zip(toolbox)
                .all(|(table, it)| fits(table, it.states, it.actions + 1));
        require(
            fits(&self.layers, layers, count) && fits(&self.pairs, count, count) && are_whole,
            "knowledge",
            "it is of other behaviours or layers",
        )
    }
}

impl Architect {
    /// One that has come to this `stack` of a `toolbox`, with this `knowledge`. The stack keeps its number of layers.
    pub fn new(
        toolbox: Vec<Behaviour>,
        stack: Stack,
        knowledge: Knowledge,
        settings: StackSettings,
    ) -> Result<Self, BadSetting> {
        settings.check()?;
        stack.check(&toolbox)?;
        knowledge.check(&toolbox, stack.order.len())?;
        Ok(Self { toolbox, settings, stack, knowledge })
    }

    /// What it would use if it stopped exploring.
    pub fn stack(&self) -> &Stack {
        &self.stack
    }

    /// What it has learned.
    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// Gives it a random order, if it learns its structure, so that the one that it was made with gives nothing away.
    pub fn shuffle(&mut self, stream: &mut Stream) {
        if self.settings.structure != Structure::Fixed {
            self.stack.order = self.random_order(stream);
        }
    }

    fn random_order(&self, stream: &mut Stream) -> Vec<usize> {
        let mut order = arrangement::completed(&[], self.toolbox.len(), stream);
        order.truncate(self.stack.order.len());
        order
    }

    /// Begins an episode of this many `robots`, which all have one stack.
    pub fn begin(&self, robots: usize, stream: &mut Stream) -> Outing {
        let (Self { settings, toolbox, .. }, mut stack) = (self, self.stack.clone());
        let Knowledge { order_episodes, table_episodes, .. } = self.knowledge;
        let fallen = |first: f64, decay, episodes: u64| first * libm::pow(decay, episodes as f64);
        if settings.structure != Structure::Fixed
            && stream.unit()
                < fallen(settings.exploration, settings.exploration_decay, order_episodes)
        {
            stack.order = self.random_order(stream);
        }
        let chance = fallen(settings.table_exploration, settings.table_decay, table_episodes);
        for (table, behaviour) in stack.tables.iter_mut().zip(toolbox).filter(|it| it.1.learns) {
            for entry in table {
                if stream.unit() < chance {
                    *entry = stream.index(behaviour.actions + 1) as u16;
                }
            }
        }
        Outing::new(stack, robots, toolbox)
    }

    /// Learns from an `outing` that it began, and takes up the best stack that it then knows.
    pub fn learn(&mut self, outing: &Outing, stream: &mut Stream) {
        self.learn_structure(outing, stream);
        self.learn_tables(outing, stream);
        self.knowledge.order_episodes += u64::from(self.settings.structure != Structure::Fixed);
        self.knowledge.table_episodes += u64::from(self.toolbox.iter().any(|it| it.learns));
    }
}
