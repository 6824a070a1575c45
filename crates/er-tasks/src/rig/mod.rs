//! Tasks that are not wheeled robots in an arena. Each kind is a [`Plant`], and all share the rest.

mod task;

use er_lanes::picture::{Figure, GaugeKind, Part};
use er_lanes::setting::{BadSetting, require};
use er_lanes::{LaneSet, Lanes, Seed, Task};
use er_physics::{Channel, EngineKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::task::RigTask;
use crate::legs::{Insect, Trotter};
use crate::{Exchange, Leg, Quadruped, Trial};

/// A body other than wheeled robots in an arena. A kind ignores the tables of the others.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rig {
    /// What it is.
    pub kind: RigKind,
    /// The sensors that the controller sees, in order. The last word of some names stands for them all.
    #[serde(default)]
    pub inputs: Vec<String>,
    /// The keys of amounts, such as `leg.length`, that evolve within the ranges that they are given.
    #[serde(default)]
    pub genes: Vec<String>,
    /// For the walker and the hexapod.
    #[serde(default)]
    pub leg: Leg,
    /// For the quadruped.
    #[serde(default)]
    pub quadruped: Quadruped,
}

/// The kinds of [`Rig`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RigKind {
    /// Beer's body with one leg, on `fast`.
    Walker,
    /// Beer's insect, with six such legs, on `fast`.
    Hexapod,
    /// Four jointed legs, seen from the side, on `rigid`.
    Quadruped,
}

/// What a rig reads and drives, and what can be known of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ports {
    /// The signals that no controller sees, and how a replay shows each.
    pub states: Vec<(String, GaugeKind)>,
    /// The signals that one can.
    pub sensors: Vec<Channel>,
    /// Its motors, in order.
    pub motors: Vec<Channel>,
    /// The genes of its body, in order.
    pub genes: Vec<Channel>,
}

/// A rig's physics, in sixteen lanes. Its `signals` are its states and then its sensors.
pub(crate) trait Plant: Send {
    fn ports(&self) -> Ports;
    fn embody(&mut self, lane: usize, genes: &[f32]);
    /// The lane's signals have been zeroed.
    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]);
    fn step(&mut self, live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]);
    /// What has gone wrong in the last step, if anything has.
    fn mishap(&self, _lane: usize, _signals: &[Lanes]) -> Option<&'static str> {
        None
    }
    fn scenery(&self) -> Vec<Figure>;
    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part>;
}

impl RigKind {
    /// The only one that it runs on.
    pub fn engine(self) -> EngineKind {
        match self {
            Self::Walker | Self::Hexapod => EngineKind::Fast,
            Self::Quadruped => EngineKind::Rigid,
        }
    }
}

impl Rig {
    fn plant(&self, trial: &Trial) -> Result<Box<dyn Plant>, BadSetting> {
        trial.step.check_exact("trial.step", 0.001..=1.0)?;
        require(trial.routine.is_none(), "trial.routine", "a routine needs a wheeled robot")?;
        let (step, of_task) = (trial.step.high, |bad: BadSetting| bad.under("task"));
        Ok(match self.kind {
            RigKind::Walker => {
                Box::new(Insect::<1>::new(&self.leg, &self.genes, step).map_err(of_task)?)
            }
            RigKind::Hexapod => {
                Box::new(Insect::<6>::new(&self.leg, &self.genes, step).map_err(of_task)?)
            }
            RigKind::Quadruped => {
                Box::new(Trotter::new(&self.quadruped, &self.genes, step).map_err(of_task)?)
            }
        })
    }

    /// Its ports in such a `trial`, and the controller's inputs among their sensors.
    pub fn ports(&self, trial: &Trial) -> Result<(Ports, Vec<Channel>), BadSetting> {
        let ports = self.plant(trial)?.ports();
        let inputs =
            self.find_inputs(&ports)?.into_iter().map(|at| ports.sensors[at].clone()).collect();
        Ok((ports, inputs))
    }

    /// Sixteen lanes of such trials.
    pub fn task(&self, trial: &Trial, exchange: &Exchange) -> Result<Box<dyn Task>, BadSetting> {
        let plant = self.plant(trial)?;
        let inputs = self.find_inputs(&plant.ports())?;
        Ok(Box::new(RigTask::new(plant, &inputs, trial, exchange)?))
    }

    fn find_inputs(&self, ports: &Ports) -> Result<Vec<usize>, BadSetting> {
        let (mut inputs, names) = (Vec::new(), ports.sensors.iter().map(|it| it.name.as_str()));
        for (index, name) in self.inputs.iter().enumerate() {
            let (key, before) = (format!("task.inputs.{index}"), inputs.len());
            for (at, own) in names.clone().enumerate() {
                if own == name || own.rsplit('.').next() == Some(name) {
                    require(!inputs.contains(&at), &key, format!("`{own}` is already an input"))?;
                    inputs.push(at);
                }
            }
            if inputs.len() == before {
                return Err(BadSetting::unknown(key, "sensor", name, names));
            }
        }
        Ok(inputs)
    }
}

impl Ports {
    /// What formulas call each signal, in order.
    pub fn signals(&self) -> impl Iterator<Item = &str> + Clone {
        let states = self.states.iter().map(|(name, _)| name.as_str());
        task::CLOCK.into_iter().chain(states).chain(self.sensors.iter().map(|it| it.name.as_str()))
    }
}
