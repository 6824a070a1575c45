//! The shape of a network, and so the meaning of each of its weights.

use std::iter::once;

use er_lanes::setting::{BadSetting, require, require_within};
use serde::{Deserialize, Serialize};

const MOST_UNITS: usize = 10_000;
const MOST_LAYERS: usize = 100;
const MOST_GATES: usize = 8;
const MOST_WEIGHTS: usize = 1_000_000;

/// Fully connected layers of logistic units.
///
/// Weights are listed layer by layer and unit by unit: a unit's bias, then one weight for each
/// unit of the layer before. [`Wiring`] says what each kind adds to that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    /// One factor for each input, by which the first layer sees it multiplied. A gain above 1
    /// makes a search feel a weak signal as much as it feels a bias.
    pub gains: Vec<f32>,
    /// The size of each hidden layer.
    pub hidden: Vec<usize>,
    /// How many outputs it gives, each from 0 to 1.
    pub outputs: usize,
    /// What it has beyond plain layers.
    pub wiring: Wiring,
}

/// The kinds of network.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Wiring {
    /// Plain layers.
    FeedForward,
    /// The first layer also reads, after the inputs, some units' values from the step before.
    /// They start at zero.
    Recurrent(Feedback),
    /// Copies of the whole network, one after another, of which the inputs choose one. If the
    /// input `gates[i]` is above one half, that adds `2^i` to the number of the chosen copy.
    Gated {
        /// The indices of the choosing inputs.
        gates: Vec<usize>,
    },
    /// Nolfi's emergent modularity. Each output has `modules` pairs of units, a driver and then a
    /// selector. The driver whose selector is most active gives the output; the first wins a tie.
    EmergentModular {
        /// How many modules compete for each output.
        modules: usize,
    },
}

/// The units that a recurrent network feeds back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Feedback {
    /// This many extra units, after the outputs in the last layer.
    Memory(usize),
    /// The outputs themselves: a Jordan network.
    Outputs,
    /// The first hidden layer: an Elman network.
    Hidden,
    /// The same, but that layer's units are gated recurrent units (Cho and others, 2014), from -1 to 1. Its weights are
    /// those of three plain layers in turn: `reset`, `update` and `new`.
    ///
    /// ```text
    /// unit = update * unit + (1 - update) * tanh(new), where new hears each unit times its reset
    /// ```
    Gru,
    /// The same, but they are long short-term memories (Gers and others, 2000). Its weights are those of four plain
    /// layers: `input`, `forget`, `new` and `output`.
    ///
    /// ```text
    /// cell = forget * cell + input * tanh(new); unit = output * tanh(cell)
    /// ```
    Lstm,
}

impl Architecture {
    /// A network with no hidden layer, and every gain 1.
    pub fn new(inputs: usize, outputs: usize, wiring: Wiring) -> Self {
        Self { gains: vec![1.0; inputs], hidden: Vec::new(), outputs, wiring }
    }

    /// How many inputs it reads.
    pub fn inputs(&self) -> usize {
        self.gains.len()
    }

    /// Refuses a shape that makes no sense or is too large.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("inputs", self.inputs(), 0..=MOST_UNITS)?;
        self.gains.iter().try_for_each(|&gain| require_within("gains", gain, -1e6..=1e6))?;
        require_within("outputs", self.outputs, 1..=MOST_UNITS)?;
        let layers = self.hidden.len();
        require(layers <= MOST_LAYERS, "hidden", format!("may have at most {MOST_LAYERS} layers"))?;
        for (layer, &units) in self.hidden.iter().enumerate() {
            require_within(format!("hidden.{layer}"), units, 1..=MOST_UNITS)?;
        }
        match &self.wiring {
            Wiring::FeedForward | Wiring::Recurrent(Feedback::Outputs) => {}
            Wiring::Recurrent(Feedback::Memory(units)) => {
                require_within("memory", *units, 1..=MOST_UNITS)?;
            }
            Wiring::Recurrent(Feedback::Hidden) => {
                require(layers > 0, "feedback", "there is no hidden layer to feed back")?;
            }
            Wiring::Recurrent(Feedback::Gru | Feedback::Lstm) => {
                require(layers > 0, "hidden", "needs a first layer, for its units with gates")?;
            }
            Wiring::Gated { gates } => {
                let cause = format!("must name from 1 to {MOST_GATES} inputs");
                require((1..=MOST_GATES).contains(&gates.len()), "gates", cause)?;
                require(gates.iter().all(|&gate| gate < self.inputs()), "gates", "no such input")?;
            }
            Wiring::EmergentModular { modules } => {
                require_within("modules", *modules, 1..=MOST_UNITS)?;
            }
        }
        let weights = self.weight_count();
        let cause = format!("the network has {weights} weights, and the limit is {MOST_WEIGHTS}");
        require(weights <= MOST_WEIGHTS, "", cause)
    }

    /// How many weights the network has, biases included.
    pub fn weight_count(&self) -> usize {
        self.matrices().map(|[sources, sums]| (sources + 1) * sums).sum()
    }

    /// How many sources and sums there are in each set of sums that a step works out together, in order.
    pub(crate) fn matrices(&self) -> impl Iterator<Item = [usize; 2]> {
        let sources = once(self.inputs() + self.context()).chain(self.hidden.iter().copied());
        let units = self.hidden.iter().copied().chain(once(self.last_layer()));
        let in_a_copy = sources.zip(units).enumerate().flat_map(|(layer, (sources, units))| {
            // A gated recurrent unit's third sum waits for its first two.
            let (all, late) = (self.sums(layer), usize::from(self.sums(layer) == 3));
            [all - late, late]
                .map(|sums| [sources, sums * units])
                .into_iter()
                .filter(|it| it[1] > 0)
        });
        std::iter::repeat_n(in_a_copy, self.copies()).flatten()
    }

    /// How many weighted sums each unit of a `layer` has, counting from the first hidden one.
    pub(crate) fn sums(&self, layer: usize) -> usize {
        match (layer, &self.wiring) {
            (0, Wiring::Recurrent(Feedback::Gru)) => 3,
            (0, Wiring::Recurrent(Feedback::Lstm)) => 4,
            _ => 1,
        }
    }

    /// How many values are carried from one step to the next: the context, and then any cells.
    pub fn memory(&self) -> usize {
        self.context() * if self.wiring == Wiring::Recurrent(Feedback::Lstm) { 2 } else { 1 }
    }

    /// How many values the first layer reads from the step before.
    pub(crate) fn context(&self) -> usize {
        match self.wiring {
            Wiring::Recurrent(Feedback::Memory(units)) => units,
            Wiring::Recurrent(Feedback::Outputs) => self.outputs,
            Wiring::Recurrent(Feedback::Hidden | Feedback::Gru | Feedback::Lstm) => {
                self.hidden.first().copied().unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// How many units the last layer has.
    pub(crate) fn last_layer(&self) -> usize {
        match self.wiring {
            Wiring::Recurrent(Feedback::Memory(units)) => self.outputs + units,
            Wiring::EmergentModular { modules } => self.outputs * modules * 2,
            _ => self.outputs,
        }
    }

    pub(crate) fn copies(&self) -> usize {
        match &self.wiring {
            Wiring::Gated { gates } => 1 << gates.len(),
            _ => 1,
        }
    }
}
