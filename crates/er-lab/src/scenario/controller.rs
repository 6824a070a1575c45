//! A robot's `controller`.

use er_lanes::setting::{BadSetting, require};
use er_neuro::{Architecture, Feedback, Wiring};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Interface;

/// Fully connected layers of logistic units. A kind ignores the keys of the others, so that one
/// override can change it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ControllerSection {
    /// What it has beyond plain layers.
    kind: Kind,
    /// The size of each hidden layer.
    #[serde(default)]
    hidden: Vec<usize>,
    /// A factor for each input, by default 1. It adds nothing that weights could not, but it lets a
    /// search tune its response to a weak reading as readily as it tunes a bias.
    gains: Option<Vec<f32>>,
    /// What a recurrent network feeds back.
    #[serde(default)]
    feedback: FedBack,
    /// How many units of memory that is.
    #[serde(default = "two")]
    memory: usize,
    /// The inputs that choose the copy of a gated network. An input is on above 0.5.
    #[serde(default)]
    gates: Vec<String>,
    /// How many modules compete for each output of an emergent-modular network.
    #[serde(default = "two")]
    modules: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    /// Nothing.
    FeedForward,
    /// The first layer also reads values from the step before.
    Recurrent,
    /// A copy of the network for each on/off state of the `gates`.
    Gated,
    /// Each output has pairs of a driver and a selector. The driver with the most active selector
    /// gives the output.
    EmergentModular,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum FedBack {
    /// Extra outputs that drive nothing.
    #[default]
    Memory,
    /// The outputs.
    Outputs,
    /// The first hidden layer.
    Hidden,
}

fn two() -> usize {
    2
}

impl ControllerSection {
    /// The network for these inputs and outputs.
    pub fn architecture(&self, interface: &Interface) -> Result<Architecture, BadSetting> {
        let names: Vec<_> = interface.inputs.iter().map(|input| input.name.clone()).collect();
        let gains = self.gains.clone().unwrap_or_else(|| vec![1.0; names.len()]);
        let cause = format!("needs one number for each of the {} inputs", names.len());
        require(gains.len() == names.len(), "gains", cause)?;
        let architecture = Architecture {
            gains,
            hidden: self.hidden.clone(),
            outputs: interface.outputs.len(),
            wiring: self.wiring(&names)?,
        };
        architecture.check().map(|()| architecture)
    }

    fn wiring(&self, names: &[String]) -> Result<Wiring, BadSetting> {
        Ok(match self.kind {
            Kind::FeedForward => Wiring::FeedForward,
            Kind::Recurrent => Wiring::Recurrent(match self.feedback {
                FedBack::Memory => Feedback::Memory(self.memory),
                FedBack::Outputs => Feedback::Outputs,
                FedBack::Hidden => Feedback::Hidden,
            }),
            Kind::Gated => {
                let find = |gate: &String| {
                    let index = names.iter().position(|name| name == gate);
                    index.ok_or_else(|| BadSetting::unknown("gates", "input", gate, names))
                };
                Wiring::Gated { gates: self.gates.iter().map(find).collect::<Result<_, _>>()? }
            }
            Kind::EmergentModular => Wiring::EmergentModular { modules: self.modules },
        })
    }
}
