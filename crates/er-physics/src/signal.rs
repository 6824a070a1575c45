//! The named numbers that a simulation gives out.

use er_lanes::setting::BadSetting;

use crate::infrared::{BEARINGS, FRONT};
use crate::{Channel, Setup};

/// Something that a controller may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensor {
    /// An infrared cone, numbered clockwise from the robot's left: 0 is nothing near, 1 touching.
    Infrared(usize),
    /// The gripper's light barrier: 1 while it holds an object.
    Barrier,
    /// Where the centre of the zone with this index is, through any walls.
    Goal(usize, Aspect),
    /// 1 if the body touched anything in the last step.
    Bumper,
    /// How fast a wheel turned in the last step, even if it slipped: one half is at rest.
    Encoder(Side),
    /// The shade of the floor under the robot's centre.
    Floor,
    /// The strength of all odours together, on the rim 45° to one side.
    Odour(Side),
}

/// A side of the robot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Its left.
    Left,
    /// Its right.
    Right,
}

impl Side {
    const BOTH: [Self; 2] = [Self::Left, Self::Right];

    fn name(self) -> &'static str {
        ["left", "right"][self as usize]
    }
}

/// What a goal sensor measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// The cosine of the bearing: 1 is dead ahead, and 0 dead behind.
    Ahead,
    /// The sine of the bearing: 1 is square to the left, and 0 to the right.
    Left,
    /// The distance, as a share of the arena's diagonal.
    Range,
}

/// A fact about the robot and one zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZoneFact {
    /// 1 while the robot's centre is in it.
    Inside,
    /// From the robot's centre to its centre, in metres.
    Distance,
}

impl ZoneFact {
    /// Where this is among the signals.
    pub(crate) fn index(self, zone: usize) -> usize {
        State::COUNT + 2 * zone + self as usize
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
    /// How many waypoints of the world's route have been reached, in order and round again.
    Waypoints = "waypoints",
    /// How many of the floor's tiles the robot's centre has been on.
    Visited = "visited",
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

    /// The setting that `setup` would need for this to mean anything.
    fn needs(self, setup: &Setup) -> Option<&'static str> {
        match self {
            Self::Waypoints => setup.world.route.is_empty().then_some("world.route"),
            Self::Visited => setup.world.tile.is_none().then_some("world.tile"),
            _ => (self as usize >= Self::Struck as usize && !setup.robot.gripper)
                .then_some("gripper = true"),
        }
    }
}

/// Anything that a simulation can report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// A fact about the trial.
    State(State),
    /// A fact about the zone with this index.
    Zone(usize, ZoneFact),
    /// A sensor's latest reading.
    Sensor(Sensor),
}

impl Setup {
    /// Every sensor that the robot has.
    pub fn fitted_sensors(&self) -> impl Iterator<Item = Sensor> + use<> {
        let aimed_at = |zone| {
            [Aspect::Ahead, Aspect::Left, Aspect::Range].map(|aspect| Sensor::Goal(zone, aspect))
        };
        let own = (0..BEARINGS.len())
            .map(Sensor::Infrared)
            .chain(self.robot.gripper.then_some(Sensor::Barrier));
        let zones = &self.world.zones;
        let floor = zones.iter().any(|zone| zone.shade.is_some()).then_some(Sensor::Floor);
        let odour =
            zones.iter().any(|zone| zone.odour.is_some()).then_some(Side::BOTH.map(Sensor::Odour));
        let own = own.chain([Sensor::Bumper]).chain(Side::BOTH.map(Sensor::Encoder));
        own.chain(floor)
            .chain(odour.into_iter().flatten())
            .chain((0..zones.len()).flat_map(aimed_at))
    }

    /// Every name for one or more of the robot's sensors, with the sensors that it stands for.
    pub fn sensor_groups(&self) -> Vec<(String, Vec<Sensor>)> {
        let infrared =
            [("ir", 0..BEARINGS.len()), ("ir.front", 0..FRONT), ("ir.back", FRONT..BEARINGS.len())];
        let infrared =
            infrared.map(|(name, cones)| (name.to_owned(), cones.map(Sensor::Infrared).collect()));
        let bearings = self.world.zones.iter().enumerate().map(|(index, zone)| {
            let both = [Aspect::Ahead, Aspect::Left].map(|aspect| Sensor::Goal(index, aspect));
            (format!("{}.bearing", zone.name), both.to_vec())
        });
        let singles = self.fitted_sensors().map(|sensor| (self.channel(sensor).name, vec![sensor]));
        infrared.into_iter().chain(bearings).chain(singles).collect()
    }

    /// A sensor's name and scale.
    ///
    /// # Panics
    /// If it is aimed at a zone that the world does not have.
    pub fn channel(&self, sensor: Sensor) -> Channel {
        match sensor {
            Sensor::Infrared(cone) => Channel::new(format!("ir.{cone}"), "proximity", [0.0, 1.0]),
            Sensor::Barrier => Channel::new("gripper.barrier", "holding", [0.0, 1.0]),
            Sensor::Bumper => Channel::new("bumper", "touching", [0.0, 1.0]),
            Sensor::Encoder(side) => {
                let top = self.robot.body.top_speed.high;
                Channel::new(format!("encoder.{}", side.name()), "m/s", [-top, top])
            }
            Sensor::Floor => Channel::new("floor", "shade", [0.0, 1.0]),
            Sensor::Odour(side) => {
                Channel::new(format!("odour.{}", side.name()), "strength", [0.0, 1.0])
            }
            Sensor::Goal(zone, aspect) => {
                let (name, unit, low) = match aspect {
                    Aspect::Ahead => ("ahead", "cosine", -1.0),
                    Aspect::Left => ("left", "sine", -1.0),
                    Aspect::Range => ("range", "diagonals", 0.0),
                };
                Channel::new(format!("{}.{name}", self.world.zones[zone].name), unit, [low, 1.0])
            }
        }
    }

    /// Every signal, with what formulas call it.
    pub fn signals(&self) -> Vec<(String, Signal)> {
        let states = State::ALL.iter().filter(|state| state.needs(self).is_none());
        let states = states.map(|&state| (state.name().to_owned(), Signal::State(state)));
        let zones = self.world.zones.iter().enumerate().flat_map(|(index, zone)| {
            [("inside", ZoneFact::Inside), ("distance", ZoneFact::Distance)]
                .map(|(name, fact)| (format!("{}.{name}", zone.name), Signal::Zone(index, fact)))
        });
        let sensors =
            self.fitted_sensors().map(|sensor| (self.channel(sensor).name, Signal::Sensor(sensor)));
        states.chain(zones).chain(sensors).collect()
    }

    /// What `name` stands for among the `known` names of such `thing`s. If a setting of this setup
    /// is why it is not there, the fault says so.
    pub fn look_up<T>(
        &self,
        thing: &str,
        name: &str,
        mut known: Vec<(String, T)>,
    ) -> Result<T, BadSetting> {
        if let Some(index) = known.iter().position(|(known, _)| known == name) {
            return Ok(known.swap_remove(index).1);
        }
        let missing = match name {
            "gripper.barrier" => State::Holding.needs(self),
            "floor" => Some("world.zone.shade"),
            "odour.left" | "odour.right" => Some("world.zone.odour"),
            _ => State::ALL
                .iter()
                .find(|state| state.name() == name)
                .and_then(|state| state.needs(self)),
        };
        Err(match missing {
            Some(setting) => BadSetting::new("", format!("`{name}` needs `{setting}`")),
            None => BadSetting::unknown("", thing, name, known.into_iter().map(|(name, _)| name)),
        })
    }

    /// Where `signal` will be among [`Simulations::signals`](crate::Simulations::signals). A
    /// sensor that is not yet read is added after the others.
    pub fn watch(&mut self, signal: Signal) -> usize {
        match signal {
            Signal::State(state) => state as usize,
            Signal::Zone(zone, fact) => fact.index(zone),
            Signal::Sensor(sensor) => {
                if !self.sensors.contains(&sensor) {
                    self.sensors.push(sensor);
                }
                self.first_reading()
                    + self.sensors.iter().take_while(|&&read| read != sensor).count()
            }
        }
    }

    /// Where the sensors' readings start among the signals.
    #[inline]
    pub(crate) fn first_reading(&self) -> usize {
        ZoneFact::Inside.index(self.world.zones.len())
    }
}
