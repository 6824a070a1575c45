//! The description of a robot: a disc on two wheels.

use std::f32::consts::{PI, TAU};

use er_lanes::Stream;
use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use crate::amount::{Angle, Force, Length, Mass, Ratio, Speed, Time};
use crate::world::{MASSES, SIZES};
use crate::{Fault, Infrared, Place};

/// A real robot whose figures are the defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// The first Khepera, 55 mm across, with eight infrared sensors.
    #[default]
    Khepera,
}

/// A robot and where it starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Robot {
    /// Its size and wheels.
    pub body: Body,
    /// Its proximity sensors.
    pub ir: Infrared,
    /// Whether it has a gripper.
    pub gripper: bool,
    /// Sensors that break. Each must be one that is read.
    pub faults: Vec<Fault>,
    /// Where it starts.
    pub place: Place,
    /// Which way it starts, anticlockwise from east.
    pub heading: Angle,
}

/// A robot's size and wheels.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Body {
    /// Half its width.
    pub radius: Length,
    /// The distance between its wheels.
    pub axle: Length,
    /// The wheel speed that a full output asks for.
    pub top_speed: Speed,
    /// The share of the asked speed that a wheel gives, drawn for each wheel.
    pub wheel_gain: Ratio,
    /// The standard deviation of each wheel's speed in each step, as a share of that speed.
    pub wheel_noise: Ratio,
    /// The time in which a motor goes 63% of the way to a new speed.
    pub lag: Time,
    /// What the first two outputs mean.
    pub steering: Steering,
    /// Its mass. Only `rigid` uses it.
    pub mass: Mass,
    /// The most that one wheel can push. Only `rigid` uses it.
    pub wheel_force: Force,
}

/// What a controller's first two outputs mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Steering {
    /// The left wheel's speed and the right's.
    #[default]
    Wheels,
    /// The mean of those, and half of how much faster the right is. Neither wheel passes top speed.
    SpeedAndTurn,
}

/// One input or output of a controller, and what its values of 0 and 1 stand for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    /// The sensor or motor.
    pub name: String,
    /// The unit of `scale`.
    pub unit: String,
    /// The quantity at 0 and at 1.
    pub scale: [f32; 2],
}

impl Channel {
    pub(crate) fn new(name: impl ToString, unit: &str, scale: [f32; 2]) -> Self {
        Self { name: name.to_string(), unit: unit.to_owned(), scale }
    }
}

impl Model {
    /// The robot as it comes, starting anywhere and facing any way.
    pub fn robot(self) -> Robot {
        match self {
            Self::Khepera => Robot {
                body: Body::default(),
                ir: Infrared::default(),
                gripper: false,
                faults: Vec::new(),
                place: Place::default(),
                heading: Angle::between(-PI, PI),
            },
        }
    }
}

impl Robot {
    /// The motors, in the order in which a step takes them.
    pub fn motors(&self) -> Vec<Channel> {
        let top = self.body.top_speed.high;
        let names = match self.body.steering {
            Steering::Wheels => ["wheel.left", "wheel.right"],
            Steering::SpeedAndTurn => ["drive.speed", "drive.turn"],
        };
        let mut motors = Vec::from(names.map(|name| Channel::new(name, "m/s", [-top, top])));
        if self.gripper {
            motors.extend(
                ["gripper.pick", "gripper.release"]
                    .map(|name| Channel::new(name, "trigger", [0.0, 1.0])),
            );
        }
        motors
    }

    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.body.check().map_err(|bad| bad.under("body"))?;
        self.ir.check().map_err(|bad| bad.under("ir"))?;
        self.heading.check("heading", -TAU..=TAU)?;
        self.place.check()
    }
}

impl Default for Body {
    /// A Khepera. Its size and speed are those of Nolfi's simulators; mass and force are our own.
    fn default() -> Self {
        Self {
            radius: 0.0275.into(),
            axle: 0.053.into(),
            top_speed: 0.144.into(),
            wheel_gain: 1.0.into(),
            wheel_noise: 0.0.into(),
            lag: 0.0.into(),
            steering: Steering::Wheels,
            mass: 0.08.into(),
            wheel_force: 0.3.into(),
        }
    }
}

impl Body {
    fn check(&self) -> Result<(), BadSetting> {
        self.radius.check("radius", SIZES)?;
        self.axle.check("axle", SIZES)?;
        self.top_speed.check_exact("top_speed", 0.0..=100.0)?;
        self.wheel_gain.check("wheel_gain", 0.0..=10.0)?;
        self.wheel_noise.check("wheel_noise", 0.0..=1.0)?;
        self.lag.check("lag", 0.0..=60.0)?;
        self.mass.check("mass", MASSES)?;
        self.wheel_force.check("wheel_force", 0.0..=1e6)
    }

    pub(crate) fn draw(&self, stream: &mut Stream) -> Chassis {
        Chassis {
            radius: self.radius.draw(stream),
            axle: self.axle.draw(stream),
            top_speeds: [(); 2].map(|()| self.top_speed.high * self.wheel_gain.draw(stream)),
            wheel_noise: self.wheel_noise.draw(stream),
            lag: self.lag.draw(stream),
            mass: self.mass.draw(stream),
            wheel_force: self.wheel_force.draw(stream),
        }
    }
}

/// A [`Body`] as drawn for one trial.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Chassis {
    pub radius: f32,
    pub axle: f32,
    /// Left, then right.
    pub top_speeds: [f32; 2],
    pub wheel_noise: f32,
    pub lag: f32,
    pub mass: f32,
    pub wheel_force: f32,
}
