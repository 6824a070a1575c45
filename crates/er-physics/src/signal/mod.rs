//! The numbers that a simulation gives out, and where it keeps them.
//!
//! They are one list: every robot's states, then every robot's inputs, then what is watched.

mod meanings;
mod mirror;
mod names;

use std::ops::Range;

pub use self::names::check_name;
use crate::{RingKind, Setup};

/// Something that a controller may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensor {
    /// The sensor with this number in the robot's ring of this kind.
    Ring(RingKind, usize),
    /// The gripper's light barrier: 1 while it holds an object.
    Barrier,
    /// Where the centre of the nearest such thing is: through any walls, unless the robot has [`Vision`](crate::Vision).
    Goal(Thing, Aspect),
    /// 1 if the body touched anything in the last step.
    Bumper,
    /// How fast a wheel turned in the last step, even if it slipped: one half is at rest.
    Encoder(Side),
    /// The shade of the floor under the robot's centre.
    Floor,
    /// The strength of all odours together, on the rim 45° to one side.
    Odour(Side),
    /// The battery's charge, from 0 to 1.
    Battery,
    /// The robot's own variable with this index.
    Variable(usize),
}

/// The sensors that are on neither a ring nor aimed at anything.
const SIMPLE: [Sensor; 8] = [
    Sensor::Barrier,
    Sensor::Bumper,
    Sensor::Encoder(Side::Left),
    Sensor::Encoder(Side::Right),
    Sensor::Floor,
    Sensor::Odour(Side::Left),
    Sensor::Odour(Side::Right),
    Sensor::Battery,
];

/// A side of the robot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Its left.
    Left,
    /// Its right.
    Right,
}

/// Something in the world that has a name, by its index in the setup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thing {
    /// A zone.
    Zone(usize),
    /// Those of a group of objects that stand on the floor.
    Objects(usize),
    /// The robots of a team, other than the one that is asking.
    Team(usize),
}

/// What a goal sensor measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// The cosine of the bearing: 1 is dead ahead, and 0 dead behind.
    Ahead,
    /// The sine of the bearing: 1 is square to the left, and 0 to the right.
    Left,
    /// The bearing itself: 0.5 is dead ahead, and it rises to 1 round the left.
    Angle,
    /// The distance, as a share of the arena's diagonal.
    Range,
    /// 1 if it senses any.
    Seen,
}

/// A fact about a [`Thing`], as of the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// From the robot's centre to that of the nearest, or the arena's diagonal if there is none.
    Distance,
    /// 1 while the robot's centre is in the zone.
    Inside,
    /// 1 while the zone is switched on.
    On,
    /// The mean x of the centres, or 0 if there is none.
    X,
    /// The same for y.
    Y,
    /// How many there are.
    Count,
    /// How many have their centres in the zone with this index.
    In(usize),
}

macro_rules! states {
    ($($variant:ident = $name:literal: $meaning:literal,)*) => {
        /// A fact about a robot, for judging it. Controllers never see these.
        ///
        /// An event is 1 after the step in which it happens, and 0 otherwise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum State {
            $(#[doc = $meaning] $variant,)*
        }

        impl State {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// What formulas call it.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub(crate) fn meaning(self) -> &'static str {
                [$($meaning),*][self as usize]
            }
        }
    };
}

states! {
    Step = "step": "How many steps have been taken.",
    Time = "time": "How many seconds those have lasted.",
    X = "x": "The x of the robot's centre.",
    Y = "y": "The y of the robot's centre.",
    East = "facing.x": "The cosine of its heading.",
    North = "facing.y": "The sine of its heading.",
    Speed = "speed": "How fast it really moved in the last step, whichever way.",
    LeftWheel = "wheel.left": "The left wheel's command, from -1 to 1.",
    RightWheel = "wheel.right": "The right wheel's command, from -1 to 1.",
    Bumped = "bumped": "Event: the body touched a wall, a standing object or another robot.",
    Crashed = "crashed": "Event: `bumped` or `struck`.",
    Met = "met": "Event: the body touched another robot.",
    Waypoints = "waypoints": "How many zones of the route it has entered in order. At most one counts in a step.",
    Visited = "visited": "How many tiles any robot's centre has been on, after a step or at the start.",
    Struck = "struck": "Event: a descending finger hit an object or a robot.",
    GraspedWall = "grasped_wall": "Event: the gripper came down on a wall, or closed on something that it cannot lift.",
    Grasped = "grasped": "Event: the gripper lifted an object.",
    Released = "released": "Event: the gripper let go of an object, anywhere.",
    DroppedInside = "dropped_inside": "Event: the gripper let go of an object inside the arena.",
    Holding = "holding": "1 while the gripper holds an object.",
    Removed = "removed": "How many objects all grippers have put outside the arena.",
    Remaining = "remaining": "How many graspable objects are left: standing, or in a gripper.",
}

impl State {
    pub(crate) const COUNT: usize = Self::ALL.len();

    /// Whether it is the same for every robot. It is then kept among the first robot's states.
    pub(crate) fn is_shared(self) -> bool {
        matches!(self, Self::Step | Self::Time | Self::Visited | Self::Removed | Self::Remaining)
    }

    /// Where this is for `robot` among the signals.
    #[inline]
    pub fn index(self, robot: usize) -> usize {
        self as usize + if self.is_shared() { 0 } else { robot * Self::COUNT }
    }
}

/// Anything that a simulation can report of a robot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// A fact about the robot.
    State(State),
    /// A fact about something else.
    Of(Thing, Fact),
    /// A sensor's latest reading.
    Sensor(Sensor),
}

impl Signal {
    /// Whether it is the same for every robot.
    pub(crate) fn is_shared(self) -> bool {
        match self {
            Self::State(state) => state.is_shared(),
            Self::Of(Thing::Team(_), _) | Self::Sensor(_) => false,
            Self::Of(_, fact) => !matches!(fact, Fact::Distance | Fact::Inside),
        }
    }
}

impl Setup {
    /// Where `signal` will be for `robot` among
    /// [`Simulations::signals`](crate::Simulations::signals), which from now on work it out.
    /// The robots and their inputs must not change after this.
    ///
    /// # Panics
    /// If there is no such robot.
    pub fn watch(&mut self, robot: usize, signal: Signal) -> usize {
        let robot = if signal.is_shared() { 0 } else { robot };
        let (team, _) = self.members().nth(robot).expect("there is no such robot");
        let member = robot - self.team(team).start;
        let find = |setup: &Self| match signal {
            Signal::State(state) => Some(state.index(robot)),
            _ => setup.kept(team, member).find(|&(kept, _)| kept == signal).map(|(_, at)| at),
        };
        find(self).unwrap_or_else(|| {
            self.watched.push((team, signal));
            self.signal_count() - self.robots[team].count + member
        })
    }

    /// Where all the robots' inputs are among the signals.
    pub(crate) fn inputs(&self) -> Range<usize> {
        let first = self.robot_count() * State::COUNT;
        first..first + self.inputs_before(self.robots.len())
    }

    pub(crate) fn signal_count(&self) -> usize {
        let watched = self.watched.iter().map(|&(team, _)| self.robots[team].count);
        self.inputs().end + watched.sum::<usize>()
    }

    fn inputs_before(&self, team: usize) -> usize {
        self.robots[..team].iter().map(|robot| robot.count * robot.inputs.len()).sum()
    }

    /// A robot's inputs and what is watched of it, each with its index among the signals.
    pub(crate) fn kept(&self, team: usize, member: usize) -> impl Iterator<Item = (Signal, usize)> {
        let (all, own) = (self.inputs(), &self.robots[team].inputs);
        let first = all.start + self.inputs_before(team) + member * own.len();
        let watched = self.watched.iter().scan(all.end, move |next, &(whose, signal)| {
            let first = std::mem::replace(next, *next + self.robots[whose].count);
            Some((whose == team).then_some((signal, first + member)))
        });
        own.iter().map(|&sensor| Signal::Sensor(sensor)).zip(first..).chain(watched.flatten())
    }

    /// The sensors among those.
    pub(crate) fn readings(
        &self,
        team: usize,
        member: usize,
    ) -> impl Iterator<Item = (Sensor, usize)> {
        self.kept(team, member).filter_map(|(signal, index)| match signal {
            Signal::Sensor(sensor) => Some((sensor, index)),
            _ => None,
        })
    }
}
