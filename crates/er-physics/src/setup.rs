//! All that a simulation is built from.

use er_lanes::Noise;
use er_lanes::setting::{BadSetting, require};
use serde::Deserialize;

use crate::amount::{Length, Time};
use crate::geometry::SHARPEST_TURN;
use crate::world::{COORDINATES, GAPS};
use crate::{EngineKind, Object, Robot, Sensor, World};

const MOST_STROKES: f32 = 1000.0;

/// A world, a robot in it, and how they are run.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// The world.
    pub world: World,
    /// The robot.
    pub robot: Robot,
    /// The sensors that are read, in order. Others cost nothing.
    pub sensors: Vec<Sensor>,
    /// Objects that wait outside the world until they are brought in.
    pub extras: Vec<Extra>,
    /// The length of a control step.
    pub step: Time,
    /// What moves the bodies.
    pub engine: EngineKind,
}

/// One more object of a group, which can be stood before the robot during a trial.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extra {
    /// The name of its group.
    pub object: String,
    /// How far ahead of the robot's centre the middle of the area is.
    pub ahead: Length,
    /// How far from that middle it may stand, in x and in y.
    #[serde(default)]
    pub within: Length,
}

impl Extra {
    /// Refuses an extra that `world` cannot supply.
    pub fn check(&self, world: &World) -> Result<(), BadSetting> {
        if self.group(world).is_none() {
            let names = world.objects.iter().map(|object| &object.name);
            return Err(BadSetting::unknown(
                "object",
                "object",
                &self.object,
                names.filter(|name| !name.is_empty()),
            ));
        }
        self.ahead.check("ahead", COORDINATES)?;
        self.within.check_exact("within", GAPS)
    }

    pub(crate) fn group<'a>(&self, world: &'a World) -> Option<&'a Object> {
        world.objects.iter().find(|object| object.name == self.object)
    }
}

impl Setup {
    /// `robot` in `world`, reading all its sensors ten times a second on `engine`.
    pub fn new(world: World, robot: Robot, engine: EngineKind) -> Self {
        let mut setup = Self {
            world,
            robot,
            sensors: Vec::new(),
            extras: Vec::new(),
            step: 0.1.into(),
            engine,
        };
        setup.sensors = setup.fitted_sensors().collect();
        setup
    }

    /// Refuses a setup that cannot be simulated.
    pub fn check(&self) -> Result<(), BadSetting> {
        self.world.check().map_err(|bad| bad.under("world"))?;
        self.robot.check().map_err(|bad| bad.under("robot"))?;
        for sensor in &self.sensors {
            let is_fitted = self.fitted_sensors().any(|fitted| fitted == *sensor);
            require(is_fitted, "sensors", format!("the robot has no {sensor:?}"))?;
        }
        for (index, extra) in self.extras.iter().enumerate() {
            extra.check(&self.world).map_err(|bad| bad.under(format!("extras.{index}")))?;
        }
        self.step.check_exact("step", 0.001..=60.0)?;
        let cause = "is too long for a robot this small and fast";
        require(self.strokes() <= MOST_STROKES, "step", cause)
    }

    /// This setup with the least room that its ranges allow: the smallest arena, and the most and
    /// largest things. If that can be laid out, the others are very likely to be.
    #[must_use]
    pub fn at_its_tightest(&self) -> Self {
        let mut tight = self.clone();
        let arena = &mut tight.world.arena;
        let corridor = tight.world.maze.as_mut().map(|maze| &mut maze.corridor);
        for extent in
            [Some(&mut arena.width), arena.height.as_mut(), corridor].into_iter().flatten()
        {
            extent.high = extent.low;
        }
        for object in &mut tight.world.objects {
            (object.count.low, object.radius.low) = (object.count.high, object.radius.high);
        }
        tight.robot.body.radius.low = tight.robot.body.radius.high;
        tight
    }

    /// How far from the robot's centre a ray or a stroke can meet anything, for a body of `radius`.
    pub(crate) fn reach(&self, radius: f32) -> f32 {
        // The margin covers rounding: an obstacle beyond reach must have no effect at all.
        (radius + self.robot.ir.range.high.max(radius)) * 1.01
    }

    /// The farthest that a wheel can roll in a step.
    pub(crate) fn longest_travel(&self) -> f32 {
        let body = &self.robot.body;
        let noisiest = 1.0 + Noise::LARGEST * body.wheel_noise.high;
        body.top_speed.high * body.wheel_gain.high * noisiest * self.step.high
    }

    /// Into how many strokes a step is cut, so that none moves the robot by more than half its
    /// radius. That is what keeps it from passing through a wall.
    pub(crate) fn strokes(&self) -> f32 {
        let (body, travel) = (&self.robot.body, self.longest_travel());
        let for_travel = travel / (body.radius.low / 2.0);
        let for_turn = 2.0 * travel / body.axle.low / SHARPEST_TURN;
        for_travel.max(for_turn).ceil().max(1.0)
    }

    /// The group of each object that a trial can hold: those of the world, then the extras.
    pub(crate) fn object_slots(&self) -> impl Iterator<Item = &Object> {
        let own = self.world.objects.iter();
        let own = own.flat_map(|object| std::iter::repeat_n(object, object.count.high as usize));
        own.chain(self.extras.iter().filter_map(|extra| extra.group(&self.world)))
    }
}
