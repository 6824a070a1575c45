//! The controller that a run leaves behind.

use std::path::Path;

use er_lanes::setting::BadSetting;
use er_neuro::{Architecture, Network, Unit};
use er_physics::Channel;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::scenario::read_text;
use crate::{Error, Experiment, Plan};

/// What a controller's numbers mean. It works only where they mean the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interface {
    /// Its sensors, in order.
    pub inputs: Vec<Channel>,
    /// Its motors, in order.
    pub outputs: Vec<Channel>,
    /// The time between its steps.
    pub step_seconds: f32,
}

impl Interface {
    /// The first way in which `other` is not this.
    fn difference(&self, other: &Self) -> Option<String> {
        let names = |channels: &[Channel]| {
            channels.iter().map(|one| one.name.clone()).collect::<Vec<_>>().join(", ")
        };
        for (role, ours, theirs) in
            [("reads", &self.inputs, &other.inputs), ("drives", &self.outputs, &other.outputs)]
        {
            if names(ours) != names(theirs) {
                return Some(format!("it {role} [{}], not [{}]", names(ours), names(theirs)));
            }
            if let Some((ours, theirs)) =
                ours.iter().zip(theirs).find(|(ours, theirs)| ours != theirs)
            {
                let scale =
                    |one: &Channel| format!("{} to {} {}", one.scale[0], one.scale[1], one.unit);
                return Some(format!(
                    "its `{}` spans {}, not {}",
                    ours.name,
                    scale(ours),
                    scale(theirs)
                ));
            }
        }
        let (ours, theirs) = (self.step_seconds, other.step_seconds);
        (ours != theirs).then(|| format!("its step is {ours} s, not {theirs} s"))
    }
}

/// All of a team's controller but its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// The name of the team.
    pub robot: String,
    /// What its inputs and outputs mean.
    pub interface: Interface,
    /// The shape of its network.
    pub architecture: Architecture,
}

impl Design {
    /// What one of its network's units is called.
    pub fn name_of(&self, unit: Unit) -> String {
        let output = |index: usize| &self.interface.outputs[index].name;
        match unit {
            Unit::Input(index) => self.interface.inputs[index].name.clone(),
            Unit::Context(index) => format!("fed back {index}"),
            Unit::Hidden(0, index) if self.architecture.hidden.len() == 1 => {
                format!("hidden {index}")
            }
            Unit::Hidden(layer, index) => format!("hidden {layer}.{index}"),
            Unit::Output(index) => output(index).clone(),
            Unit::Memory(index) => format!("memory {index}"),
            Unit::Driver(index, module) => format!("{} driver {module}", output(index)),
            Unit::Selector(index, module) => format!("{} selector {module}", output(index)),
        }
    }

    /// The first way in which `theirs` are not `ours`, so that one genome cannot serve both.
    pub fn difference(ours: &[Self], theirs: &[Self]) -> Option<String> {
        if ours.len() != theirs.len() {
            return Some(format!("it drives {} teams, not {}", ours.len(), theirs.len()));
        }
        ours.iter().zip(theirs).find_map(|(own, other)| {
            let reshaped = || {
                (own.architecture != other.architecture)
                    .then(|| "its network has another shape".to_owned())
            };
            let difference = own.interface.difference(&other.interface).or_else(reshaped)?;
            Some(if ours.len() > 1 {
                format!("for `{}`, {difference}", own.robot)
            } else {
                difference
            })
        })
    }
}

/// A team's controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brain {
    /// What it is for, and its shape.
    #[serde(flatten)]
    pub design: Design,
    /// The weights, in the order that [`Architecture`] gives.
    pub weights: Vec<f32>,
}

impl Brain {
    /// Its network, ready to step.
    pub fn network(&self) -> Result<Network, BadSetting> {
        Network::new(self.design.architecture.clone(), &self.weights)
    }
}

/// The contents of `champion.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Champion {
    /// The version of this format.
    pub version: u32,
    /// The scenario that it evolved in.
    pub scenario: String,
    /// The seed of its run.
    pub seed: u64,
    /// The generation that it led.
    pub generation: u64,
    /// One for each team.
    pub controllers: Vec<Brain>,
}

impl Champion {
    const VERSION: u32 = 1;

    /// The `genome` that led this `generation` of a run of `plan`.
    pub(crate) fn new(plan: &Plan, generation: u64, genome: &[f32]) -> Self {
        Self {
            version: Self::VERSION,
            scenario: plan.scenario.name().to_owned(),
            seed: plan.scenario.seed(),
            generation,
            controllers: Self::brains(plan.test.designs(), genome),
        }
    }

    /// The champion in a `champion.json`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_json(&read_text(path)?)
            .map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })
    }

    /// The champion in the text of a `champion.json`, or why there is none.
    pub fn from_json(text: &str) -> Result<Self, String> {
        let champion: Self = from_versioned_json(text, "champions", Self::VERSION)?;
        for brain in &champion.controllers {
            brain.network().map_err(|bad| bad.to_string())?;
        }
        Ok(champion)
    }

    /// Shares a `genome` out among `designs`.
    pub(crate) fn brains(designs: &[Design], genome: &[f32]) -> Vec<Brain> {
        let mut genes = genome.iter().copied();
        let brain = |design: &Design| Brain {
            design: design.clone(),
            weights: genes.by_ref().take(design.architecture.weight_count()).collect(),
        };
        designs.iter().map(brain).collect()
    }

    /// All its weights, if they fit the robots of `experiment`.
    pub fn genome_for(&self, experiment: &Experiment) -> Result<Vec<f32>, Error> {
        let designs: Vec<_> = self.controllers.iter().map(|brain| brain.design.clone()).collect();
        match Design::difference(&designs, experiment.designs()) {
            Some(difference) => Err(Error::Misfit(difference)),
            None => Ok(self.controllers.iter().flat_map(|brain| brain.weights.clone()).collect()),
        }
    }
}

/// The `T` in `text`, unless that is not of the `known` version of such `files`.
pub(crate) fn from_versioned_json<T: DeserializeOwned>(
    text: &str,
    files: &str,
    known: u32,
) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }

    let Header { version } = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if version != known {
        return Err(format!("this er reads {files} of version {known}, not {version}"));
    }
    serde_json::from_str(text).map_err(|error| error.to_string())
}
