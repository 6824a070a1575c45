//! A scenario's `[[robot]]`, which joins a body from `er-physics` to a network from `er-neuro`.

use er_lanes::setting::{BadSetting, require};
use er_neuro::{Architecture, Feedback, Wiring};
use er_physics::amount::Angle;
use er_physics::{Body, Fault, Infrared, Model, Place, Robot, Sensor, Setup};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RobotSection {
    model: Model,
    #[serde(default)]
    gripper: bool,
    body: Option<Body>,
    ir: Option<Infrared>,
    #[serde(default)]
    place: Place,
    pub heading: Option<Angle>,
    #[serde(default)]
    fault: Vec<Fault>,
    inputs: Vec<String>,
    controller: Controller,
}

/// A kind ignores the keys of the others, so that one override can change it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Controller {
    kind: Kind,
    #[serde(default)]
    hidden: Vec<usize>,
    gains: Option<Vec<f32>>,
    feedback: Option<FedBack>,
    memory: Option<usize>,
    gates: Option<Vec<String>>,
    modules: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    FeedForward,
    Recurrent,
    Gated,
    EmergentModular,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum FedBack {
    Memory,
    Outputs,
    Hidden,
}

impl RobotSection {
    pub fn robot(&self) -> Robot {
        let preset = self.model.robot();
        Robot {
            body: self.body.unwrap_or(preset.body),
            ir: self.ir.unwrap_or(preset.ir),
            gripper: self.gripper,
            faults: self.fault.clone(),
            place: self.place,
            heading: self.heading.unwrap_or(preset.heading),
        }
    }

    /// The controller's inputs, in order.
    pub fn sensors(&self, setup: &Setup) -> Result<Vec<Sensor>, BadSetting> {
        let mut sensors = Vec::new();
        for (index, name) in self.inputs.iter().enumerate() {
            let key = format!("inputs.{index}");
            let group = setup.look_up("sensor", name, setup.sensor_groups());
            for sensor in group.map_err(|bad| bad.under(&key))? {
                let cause = format!("`{}` is already an input", setup.channel(sensor).name);
                require(!sensors.contains(&sensor), &key, cause)?;
                sensors.push(sensor);
            }
        }
        Ok(sensors)
    }

    /// The controller for the sensors that `setup` reads.
    pub fn architecture(&self, setup: &Setup) -> Result<Architecture, BadSetting> {
        let sensors: &[_] =
            &setup.sensors.iter().map(|&sensor| setup.channel(sensor).name).collect::<Vec<_>>();
        let build = || {
            let gains = self.controller.gains.clone().unwrap_or_else(|| vec![1.0; sensors.len()]);
            let cause = format!("needs one number for each of the {} inputs", sensors.len());
            require(gains.len() == sensors.len(), "gains", cause)?;
            let architecture = Architecture {
                gains,
                hidden: self.controller.hidden.clone(),
                outputs: setup.robot.motors().len(),
                wiring: self.controller.wiring(sensors)?,
            };
            architecture.check().map(|()| architecture)
        };
        build().map_err(|bad| bad.under("controller"))
    }
}

impl Controller {
    fn wiring(&self, names: &[String]) -> Result<Wiring, BadSetting> {
        Ok(match self.kind {
            Kind::FeedForward => Wiring::FeedForward,
            Kind::Recurrent => Wiring::Recurrent(match self.feedback.unwrap_or(FedBack::Memory) {
                FedBack::Memory => Feedback::Memory(self.memory.unwrap_or(2)),
                FedBack::Outputs => Feedback::Outputs,
                FedBack::Hidden => Feedback::Hidden,
            }),
            Kind::Gated => {
                let find = |gate: &String| {
                    let index = names.iter().position(|name| name == gate);
                    index.ok_or_else(|| BadSetting::unknown("gates", "input", gate, names))
                };
                Wiring::Gated {
                    gates: self.gates.iter().flatten().map(find).collect::<Result<_, _>>()?,
                }
            }
            Kind::EmergentModular => Wiring::EmergentModular { modules: self.modules.unwrap_or(2) },
        })
    }
}
