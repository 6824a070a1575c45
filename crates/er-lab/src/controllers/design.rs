//! All of a team's controller that no search changes.

use er_neuro::{Module, Unit};
use er_physics::Channel;
use serde::{Deserialize, Serialize};

use super::Form;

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
        let (ours, theirs) = (self.step_seconds, other.step_seconds);
        channel_difference("reads", &self.inputs, &other.inputs)
            .or_else(|| channel_difference("drives", &self.outputs, &other.outputs))
            .or_else(|| (ours != theirs).then(|| format!("its step is {ours} s, not {theirs} s")))
    }
}

/// The first way in which `theirs` are not `ours`, which have this `role`.
fn channel_difference(role: &str, ours: &[Channel], theirs: &[Channel]) -> Option<String> {
    let names = |channels: &[Channel]| {
        channels.iter().map(|one| one.name.clone()).collect::<Vec<_>>().join(", ")
    };
    if names(ours) != names(theirs) {
        return Some(format!("it {role} [{}], not [{}]", names(ours), names(theirs)));
    }
    let (ours, theirs) = ours.iter().zip(theirs).find(|(ours, theirs)| ours != theirs)?;
    let scale = |Channel { scale, unit, .. }: &Channel| match unit.as_str() {
        "rad" => format!("{:.1} to {:.1} deg", scale[0].to_degrees(), scale[1].to_degrees()),
        _ => format!("{} to {} {unit}", scale[0], scale[1]).trim_end().to_owned(),
    };
    Some(format!("its `{}` spans {}, not {}", ours.name, scale(ours), scale(theirs)))
}

/// All of a team's controller but its genes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// The name of the team.
    pub robot: String,
    /// What its inputs and outputs mean.
    pub interface: Interface,
    /// What lies between them.
    #[serde(flatten)]
    pub form: Form,
    /// The genes of its body: each one's key, unit and range.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub body: Vec<Channel>,
    /// What its routine is made of, if the trial has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repertoire: Option<Repertoire>,
}

/// The shape of a routine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repertoire {
    /// How many genes it has.
    pub length: usize,
    /// The names of the behaviours that each can be.
    pub behaviours: Vec<String>,
}

impl Design {
    /// Each of its networks as a design of its own, with its name if it is one of several.
    pub fn networks(&self) -> Vec<(Option<&str>, Self)> {
        let Form::Coordinated(shape) = &self.form else {
            return self.form.network().iter().map(|_| (None, self.clone())).collect();
        };
        let bid = |module: &Module| Channel {
            name: module.name.clone(),
            unit: "bid".to_owned(),
            scale: [0.0, 1.0],
        };
        let designs = shape.networks().map(|module| {
            let mut design =
                Self { form: Form::Network(module.architecture.clone()), ..self.clone() };
            design.interface.inputs =
                module.reads.iter().map(|&at| self.interface.inputs[at].clone()).collect();
            if *module == shape.coordinator {
                design.interface.outputs = shape.modules.iter().map(bid).collect();
            }
            (Some(module.name.as_str()), design)
        });
        designs.collect()
    }

    /// What one of its network's units is called.
    pub fn name_of(&self, unit: Unit) -> String {
        let output = |index: usize| &self.interface.outputs[index].name;
        match unit {
            Unit::Input(index) => self.interface.inputs[index].name.clone(),
            Unit::Context(index) => format!("fed back {index}"),
            Unit::Hidden(0, index)
                if self.form.network().is_some_and(|it| it.hidden.len() == 1) =>
            {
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
    pub(crate) fn difference(ours: &[Self], theirs: &[Self]) -> Option<String> {
        if ours.len() != theirs.len() {
            return Some(format!("it drives {} teams, not {}", ours.len(), theirs.len()));
        }
        ours.iter().zip(theirs).find_map(|(own, other)| {
            let reshaped = || own.form.difference(&other.form);
            let retrained = || {
                (own.repertoire != other.repertoire)
                    .then(|| "its routine has another `length` or other behaviours".to_owned())
            };
            let rebuilt = || channel_difference("evolves", &own.body, &other.body);
            let difference = own
                .interface
                .difference(&other.interface)
                .or_else(reshaped)
                .or_else(rebuilt)
                .or_else(retrained)?;
            Some(if ours.len() > 1 {
                format!("for `{}`, {difference}", own.robot)
            } else {
                difference
            })
        })
    }
}
