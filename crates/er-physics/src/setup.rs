//! All that a simulation is built from.

use std::ops::Range;

use er_lanes::Noise;
use er_lanes::setting::{BadSetting, require};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::amount::{Length, Time};
use crate::geometry::SHARPEST_TURN;
use crate::limits::{COORDINATES, GAPS};
use crate::robot::MOST_ROBOTS;
use crate::{EngineKind, Object, ObjectKind, Robot, Sensor, Signal, World};

const MOST_RAYS: usize = 200_000;
const MOST_STROKES: f32 = 1000.0;

/// A world, the robots in it, and how they are run.
///
/// Robots are numbered from 0, team by team.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// The world.
    pub world: World,
    /// The teams.
    pub robots: Vec<Robot>,
    /// Objects that wait outside the world until they are brought in.
    pub extras: Vec<Extra>,
    /// The length of a control step.
    pub step: Time,
    /// What moves the bodies.
    pub engine: EngineKind,
    /// What is worked out for each robot of a team, beyond its states and inputs.
    /// [`watch`](Self::watch) adds to it.
    pub watched: Vec<(usize, Signal)>,
}

/// One more object of a group, which can be stood before a robot during a trial.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Extra {
    /// The name of its group.
    pub object: String,
    /// How far ahead of the robot's centre the middle of the area is.
    pub ahead: Length,
    /// How far from that middle it may stand, in x and in y. It cannot be a range.
    #[serde(default)]
    pub within: Length,
}

impl Extra {
    /// Refuses an extra that `world` cannot supply.
    pub fn check(&self, world: &World) -> Result<(), BadSetting> {
        let Some(group) = self.group(world) else {
            let names = world.objects.iter().map(|object| &object.name);
            return Err(BadSetting::unknown(
                "object",
                "object",
                &self.object,
                names.filter(|name| !name.is_empty()),
            ));
        };
        require(
            world.objects[group].kind != ObjectKind::Flat,
            "object",
            "a flat object cannot be placed; `move` one",
        )?;
        self.ahead.check("ahead", COORDINATES)?;
        self.within.check_exact("within", GAPS)
    }

    fn group(&self, world: &World) -> Option<usize> {
        world.objects.iter().position(|object| object.name == self.object)
    }
}

impl Setup {
    /// `robots` in `world`, stepped ten times a second on `engine`.
    pub fn with_teams(world: World, robots: Vec<Robot>, engine: EngineKind) -> Self {
        Self { world, robots, extras: Vec::new(), step: 0.1.into(), engine, watched: Vec::new() }
    }

    /// The same for one team. If that names no inputs, it reads all its own sensors.
    pub fn new(world: World, robot: Robot, engine: EngineKind) -> Self {
        let mut setup = Self::with_teams(world, vec![robot], engine);
        if setup.robots[0].inputs.is_empty() {
            setup.robots[0].inputs = setup.own_sensors(0);
        }
        setup
    }

    /// Refuses a setup that cannot be simulated.
    pub fn check(&self) -> Result<(), BadSetting> {
        self.world.check().map_err(|bad| bad.under("world"))?;
        require(!self.robots.is_empty(), "robot", "there must be at least one")?;
        let (mut total, mut rays) = (0, 0);
        for (team, robot) in self.robots.iter().enumerate() {
            robot.check(&self.world).map_err(|bad| bad.under(format!("robot.{team}")))?;
            total += robot.count;
            let cause = format!("a world may have at most {MOST_ROBOTS} robots");
            require(total <= MOST_ROBOTS, format!("robot.{team}.count"), cause)?;
            rays += robot.count
                * robot.rings.values().map(|ring| ring.sensors() * ring.rays).sum::<usize>();
            let cause = format!("the robots' sensors may have at most {MOST_RAYS} rays in all");
            require(rays <= MOST_RAYS, format!("robot.{team}"), cause)?;
        }
        self.check_names()?;
        self.check_signals()?;
        for (index, extra) in self.extras.iter().enumerate() {
            extra.check(&self.world).map_err(|bad| bad.under(format!("extras.{index}")))?;
        }
        self.step.check_exact("trial.step", 0.001..=60.0)?;
        let cause = "is too long for a robot this small and fast";
        require(self.strokes() <= MOST_STROKES, "trial.step", cause)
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
        if let Some(clutter) = tight.world.clutter.as_mut().filter(|clutter| !clutter.is_exact()) {
            (clutter.count.low, clutter.gap.low) = (clutter.count.high, clutter.gap.high);
        }
        for robot in &mut tight.robots {
            robot.body.radius.low = robot.body.radius.high;
        }
        tight
    }

    /// Each robot's team, with that team's index.
    pub fn members(&self) -> impl Iterator<Item = (usize, &Robot)> {
        self.robots.iter().enumerate().flat_map(|team| std::iter::repeat_n(team, team.1.count))
    }

    /// How many robots there are, in all teams.
    pub fn robot_count(&self) -> usize {
        self.robots.iter().map(|robot| robot.count).sum()
    }

    /// The numbers of a team's robots.
    pub fn team(&self, team: usize) -> Range<usize> {
        let first = self.robots[..team].iter().map(|robot| robot.count).sum();
        first..first + self.robots[team].count
    }

    /// The longest range of a team's short rays, or 0 if none is read.
    pub(crate) fn longest_fan(&self, team: usize) -> f32 {
        self.longest_fan_among(team, self.readings(team, 0).map(|(sensor, _)| sensor))
    }

    /// The same for only these `sensors`.
    pub(crate) fn longest_fan_among(
        &self,
        team: usize,
        sensors: impl Iterator<Item = Sensor>,
    ) -> f32 {
        let Robot { rings, body, .. } = &self.robots[team];
        let range = |sensor| match sensor {
            Sensor::Ring(kind, _) => rings
                .get(&kind)
                .filter(|ring| kind.is_fanned(ring, body.radius.high))
                .map(|ring| ring.range.high),
            _ => None,
        };
        sensors.filter_map(range).fold(0.0, f32::max)
    }

    /// The farthest that a wheel of `robot` can roll in a step.
    fn travel(&self, robot: &Robot) -> f32 {
        let noisiest = 1.0 + Noise::LARGEST * robot.body.wheel_noise.high;
        let gain =
            robot.body.wheel_gain.high * robot.body.left_gain.high.max(robot.body.right_gain.high);
        robot.body.top_speed.high * gain * noisiest * self.step.high
    }

    /// The farthest that any wheel can roll in a step.
    pub(crate) fn longest_travel(&self) -> f32 {
        self.robots.iter().map(|robot| self.travel(robot)).fold(0.0, f32::max)
    }

    /// Into how many strokes a step is cut, so that none moves or pushes a robot by more than half
    /// its radius. That is what keeps it from passing through a wall.
    pub(crate) fn strokes(&self) -> f32 {
        let longest = self.longest_travel();
        let needed = |robot: &Robot| {
            let for_travel = longest / (robot.body.radius.low / 2.0);
            for_travel.max(2.0 * self.travel(robot) / robot.body.axle.low / SHARPEST_TURN)
        };
        self.robots.iter().map(needed).fold(1.0, f32::max).ceil()
    }

    /// For each object with a body that a trial can hold, its group's index: the world's, then the extras.
    pub(crate) fn object_groups(&self) -> impl Iterator<Item = usize> {
        self.groups(false).chain(self.extras.iter().filter_map(|extra| extra.group(&self.world)))
    }

    /// The same for the world's objects that `are_flat`, or are not. Flat ones are numbered after all
    /// the others, and no engine knows of them.
    pub(crate) fn groups(&self, are_flat: bool) -> impl Iterator<Item = usize> {
        let groups = self.world.objects.iter().enumerate();
        let groups =
            groups.filter(move |(_, object)| (object.kind == ObjectKind::Flat) == are_flat);
        groups.flat_map(|(group, object)| std::iter::repeat_n(group, object.count.high as usize))
    }

    /// The same groups themselves.
    pub(crate) fn object_slots(&self) -> impl Iterator<Item = &Object> {
        self.object_groups().map(|group| &self.world.objects[group])
    }
}
