//! The named numbers that a simulation gives out.

use std::fmt;

use crate::infrared::{BEARINGS, FRONT};
use crate::{Channel, Robot};

/// Something that a controller may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensor {
    /// An infrared cone, numbered clockwise from the robot's left: 0 is nothing near, 1 touching.
    Infrared(usize),
    /// The gripper's light barrier: 1 while it holds an object.
    Barrier,
}

impl Sensor {
    /// Every sensor of `robot`.
    pub fn all(robot: &Robot) -> impl Iterator<Item = Self> + use<> {
        (0..BEARINGS.len()).map(Self::Infrared).chain(robot.gripper.then_some(Self::Barrier))
    }

    /// Every name for one or more of `robot`'s sensors, with the sensors that it stands for.
    pub fn groups(robot: &Robot) -> Vec<(String, Vec<Self>)> {
        let infrared =
            [("ir", 0..BEARINGS.len()), ("ir.front", 0..FRONT), ("ir.back", FRONT..BEARINGS.len())];
        let groups =
            infrared.map(|(name, cones)| (name.to_owned(), cones.map(Self::Infrared).collect()));
        groups.into_iter().chain(Self::all(robot).map(|one| (one.to_string(), vec![one]))).collect()
    }

    /// This sensor as a controller's input.
    pub fn channel(self) -> Channel {
        let unit = match self {
            Self::Infrared(_) => "proximity",
            Self::Barrier => "holding",
        };
        Channel::new(self, unit, [0.0, 1.0])
    }
}

impl fmt::Display for Sensor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Infrared(cone) => write!(formatter, "ir.{cone}"),
            Self::Barrier => formatter.write_str("gripper.barrier"),
        }
    }
}

macro_rules! states {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A fact about a trial, for judging it. Controllers never see these.
        ///
        /// An event is 1 after the step in which it happens, and 0 otherwise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum State {
            $($(#[$doc])* $variant,)*
        }

        impl State {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// What formulas call it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

states! {
    /// How many steps have been taken.
    Step = "step",
    /// The x of the robot's centre, in metres.
    X = "x",
    /// The y of the robot's centre, in metres.
    Y = "y",
    /// How fast the robot really moved in the last step, in metres a second.
    Speed = "speed",
    /// The left wheel's command, from -1 to 1.
    LeftWheel = "wheel.left",
    /// The right wheel's command, from -1 to 1.
    RightWheel = "wheel.right",
    /// Event: the body touched a wall or a standing object.
    Bumped = "bumped",
    /// Event: `bumped` or `struck`.
    Crashed = "crashed",
    /// Event: a descending finger hit an object.
    Struck = "struck",
    /// Event: the gripper came down on a wall, or closed on something that it cannot lift.
    GraspedWall = "grasped_wall",
    /// Event: the gripper lifted an object.
    Grasped = "grasped",
    /// Event: the gripper let go of an object, anywhere.
    Released = "released",
    /// Event: the gripper let go of an object inside the arena.
    DroppedInside = "dropped_inside",
    /// 1 while the gripper holds an object.
    Holding = "holding",
    /// How many objects have been put outside the arena.
    Removed = "removed",
    /// How many graspable objects have not: standing, or in the gripper.
    Remaining = "remaining",
}

impl State {
    pub(crate) const COUNT: usize = Self::ALL.len();
}

/// Anything that a simulation can report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// A fact about the trial.
    State(State),
    /// A sensor's latest reading.
    Sensor(Sensor),
}

impl Signal {
    /// Every signal of a simulation with `robot` in it.
    pub fn all(robot: &Robot) -> impl Iterator<Item = Self> + use<> {
        let count = if robot.gripper { State::COUNT } else { State::Struck as usize };
        let states = State::ALL[..count].iter().copied().map(Self::State);
        states.chain(Sensor::all(robot).map(Self::Sensor))
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::State(state) => formatter.write_str(state.name()),
            Self::Sensor(sensor) => sensor.fmt(formatter),
        }
    }
}
