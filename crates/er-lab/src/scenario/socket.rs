//! What a controller plugs into, whether that is a team of robots or a rig.

use er_lanes::setting::BadSetting;
use er_physics::{Channel, Model};
use er_tasks::{Rig, Trial};

use crate::Interface;

pub(crate) struct Socket {
    pub robot: String,
    pub interface: Interface,
    /// Whether its outputs are actions, of which one is taken.
    pub is_discrete: bool,
    /// The genes of the body.
    pub body: Vec<Channel>,
    /// The index of the mirror image of each input, and of each output, or why some have none.
    pub images: Result<[Vec<usize>; 2], BadSetting>,
}

impl Socket {
    /// That of a `rig`, whose sides are in the names of its sensors and motors.
    pub fn of(rig: &Rig, trial: &Trial) -> Result<Self, BadSetting> {
        let (ports, inputs) = rig.ports(trial)?;
        let images = |channels: &[Channel]| {
            let image = |Channel { name, .. }: &Channel| {
                let other = if name.contains("left") {
                    name.replace("left", "right")
                } else {
                    name.replace("right", "left")
                };
                let cause =
                    || BadSetting::new("", format!("no input is the mirror image of `{name}`"));
                channels.iter().position(|it| it.name == other).ok_or_else(cause)
            };
            channels.iter().map(image).collect::<Result<_, _>>()
        };
        Ok(Self {
            robot: Model::default().robot().name,
            images: images(&inputs).and_then(|of_inputs| Ok([of_inputs, images(&ports.motors)?])),
            interface: Interface { inputs, outputs: ports.motors, step_seconds: trial.step.high },
            is_discrete: ports.is_discrete,
            body: ports.genes,
        })
    }
}
