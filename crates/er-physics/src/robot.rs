//! The description of a robot: a disc on two wheels.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use er_lanes::Stream;
use er_lanes::setting::{BadSetting, require, require_at_most, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::amount::{Angle, Force, Length, Mass, Ratio, Speed, Time};
use crate::gripper::FINGER_SPAN;
use crate::limits::{MASSES, SHADES, SIZES};
use crate::{Battery, Fault, Place, Ring, RingKind, Sensor, Variants, World};

pub(crate) const MOST_ROBOTS: usize = 1000;

/// A team of like robots, often of one, and where they start.
#[derive(Clone, Debug, PartialEq)]
pub struct Robot {
    /// What formulas and rules call the team.
    pub name: String,
    /// How many there are.
    pub count: usize,
    /// Their size and wheels.
    pub body: Body,
    /// The sensors on the rim.
    pub rings: BTreeMap<RingKind, Ring>,
    /// Whether each has a gripper.
    pub gripper: bool,
    /// Without one, power never runs out.
    pub battery: Option<Battery>,
    /// Without this, goal sensors sense all round, and through anything.
    pub vision: Option<crate::Vision>,
    /// Numbers that each robot has for itself, by name, with their starting values.
    pub variables: Vec<(String, Ratio)>,
    /// The sensors that a controller sees, in order. Those that are not read cost nothing.
    pub inputs: Vec<Sensor>,
    /// Inputs that break.
    pub faults: Vec<Fault>,
    /// Where each starts.
    pub place: Place,
    /// Which way each starts, anticlockwise from east.
    pub heading: Angle,
    /// The keys of the amounts that [genes set](crate::Simulations::embody).
    pub genes: Vec<String>,
}

/// A robot's size and wheels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = []))]
pub struct Body {
    /// Half its width.
    pub radius: Length,
    /// The distance between its wheels.
    pub axle: Length,
    /// The wheel speed that a full output asks for. It cannot be a range: vary `wheel_gain`.
    pub top_speed: Speed,
    /// The share of the asked speed that a wheel gives, drawn for each wheel.
    pub wheel_gain: Ratio,
    /// A further factor for the left wheel alone.
    pub left_gain: Ratio,
    /// The same for the right.
    pub right_gain: Ratio,
    /// The standard deviation of each wheel's speed in each step, as a share of that speed.
    pub wheel_noise: Ratio,
    /// The time in which a motor goes 63% of the way to a new speed. The gripper's routines have
    /// no lag or noise.
    pub lag: Time,
    /// What the first two outputs mean.
    pub steering: Steering,
    /// How bright it looks, from 0 to 1.
    pub shade: Ratio,
    /// Its mass. On `fast`, this only decides which of two robots gives way.
    pub mass: Mass,
    /// The most that one wheel can push. Only `rigid` uses it.
    pub wheel_force: Force,
}

/// What a controller's first two outputs mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Steering {
    /// The left wheel's speed and the right's.
    #[default]
    Wheels,
    /// The mean of those, and half of how much faster the right is. Neither wheel passes top speed.
    SpeedAndTurn,
}

/// One input or output of a controller, and what its values of 0 and 1 stand for. Or else a gene of a
/// body, and its range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    /// The sensor, the motor or the amount.
    pub name: String,
    /// The unit of `scale`.
    pub unit: String,
    /// The quantity at 0 and at 1.
    pub scale: [f32; 2],
}

impl Channel {
    /// The one with this `name`.
    pub fn new(name: impl ToString, unit: &str, scale: [f32; 2]) -> Self {
        Self { name: name.to_string(), unit: unit.to_owned(), scale }
    }
}

impl Robot {
    /// Its ring of this `kind`, which is fitted first if it has none.
    pub fn ring(&mut self, kind: RingKind) -> &mut Ring {
        self.rings.entry(kind).or_insert_with(|| kind.ring())
    }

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

    pub(crate) fn check(&self, world: &World) -> Result<(), BadSetting> {
        require_within("count", self.count, 1..=MOST_ROBOTS)?;
        self.body.check().map_err(|bad| bad.under("body"))?;
        let fits = !self.gripper || self.body.radius.high < FINGER_SPAN[0];
        require(fits, "gripper", "it is the Khepera's, and fits only a robot under 85 mm across")?;
        for (&kind, ring) in &self.rings {
            let response = ring.response.as_ref().map_or(Ok(()), crate::Response::check);
            response.and(ring.check(kind)).map_err(|bad| bad.under(kind.name()))?;
        }
        self.vision.map_or(Ok(()), |vision| vision.check()).map_err(|bad| bad.under("vision"))?;
        if let Some(battery) = &self.battery {
            battery.check(world).map_err(|bad| bad.under("battery"))?;
        }
        require_at_most("variables", self.variables.len(), 100)?;
        for (name, start) in &self.variables {
            start.check(&format!("variables.{name}"), -1e30..=1e30)?;
        }
        Variants::new(self, &self.genes)?;
        self.heading.check("heading", -TAU..=TAU)?;
        let cause = "several robots cannot start at one point; give `x` or `y` a range";
        require(self.count == 1 || !self.place.is_exact(), "place", cause)?;
        self.place.check().map_err(|bad| bad.under("place"))
    }
}

impl Body {
    fn check(&self) -> Result<(), BadSetting> {
        self.radius.check("radius", SIZES)?;
        self.axle.check("axle", SIZES)?;
        self.top_speed.check_exact("top_speed", 0.0..=100.0)?;
        self.wheel_gain.check("wheel_gain", 0.0..=10.0)?;
        self.left_gain.check("left_gain", 0.0..=10.0)?;
        self.right_gain.check("right_gain", 0.0..=10.0)?;
        self.wheel_noise.check("wheel_noise", 0.0..=1.0)?;
        self.lag.check("lag", 0.0..=60.0)?;
        self.shade.check("shade", SHADES)?;
        self.mass.check("mass", MASSES)?;
        self.wheel_force.check("wheel_force", 0.0..=1e6)
    }

    pub(crate) fn draw(&self, stream: &mut Stream) -> Chassis {
        Chassis {
            radius: self.radius.draw(stream),
            axle: self.axle.draw(stream),
            top_speeds: [self.left_gain, self.right_gain]
                .map(|own| self.top_speed.high * self.wheel_gain.draw(stream) * own.draw(stream)),
            wheel_noise: self.wheel_noise.draw(stream),
            lag: self.lag.draw(stream),
            shade: self.shade.draw(stream),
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
    pub shade: f32,
    pub mass: f32,
    pub wheel_force: f32,
}
