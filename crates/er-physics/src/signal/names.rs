//! What sensors and signals are called, and which of them a setup has.

use std::collections::HashSet;

use er_lanes::setting::{BadSetting, require};

use super::SIMPLE;
use crate::{Aspect, Channel, Fact, RingKind, Sensor, Setup, Side, Signal, State, Thing, Zone};

/// A thing with one of these names would have a signal with the name of another.
const TAKEN: [&str; 4] = ["wheel", "encoder", "odour", "facing"];

impl Setup {
    /// Every zone, named group of objects and team, with its name.
    pub fn things(&self) -> impl Iterator<Item = (&str, Thing)> {
        let zones = (0..self.world.zones.len()).map(Thing::Zone);
        let objects = (0..self.world.objects.len()).map(Thing::Objects);
        let things = zones.chain(objects).chain((0..self.robots.len()).map(Thing::Team));
        let named = things.map(|thing| (self.name_of(thing), thing));
        named.filter(|&(name, thing)| !(name.is_empty() && matches!(thing, Thing::Objects(_))))
    }

    /// The thing called `name`.
    pub fn thing(&self, name: &str) -> Result<Thing, BadSetting> {
        let known = self.things().map(|(name, _)| name);
        let found = self.things().find(|&(known, _)| known == name).map(|(_, thing)| thing);
        found.ok_or_else(|| BadSetting::unknown("", "zone, object or robot", name, known))
    }

    fn name_of(&self, thing: Thing) -> &str {
        match thing {
            Thing::Zone(zone) => &self.world.zones[zone].name,
            Thing::Objects(group) => &self.world.objects[group].name,
            Thing::Team(team) => &self.robots[team].name,
        }
    }

    /// The things that a robot of `team` can ask about: all but itself.
    fn things_around(&self, team: usize) -> impl Iterator<Item = Thing> {
        let is_alone = self.robots[team].count == 1;
        let things = self.things().map(|(_, thing)| thing);
        things.filter(move |&thing| !(is_alone && thing == Thing::Team(team)))
    }

    /// The setting that a robot of `team` would need for `signal` to mean anything.
    fn lacks(&self, team: usize, signal: Signal) -> Option<String> {
        let (world, robot) = (&self.world, &self.robots[team]);
        let any_zone = |has: fn(&Zone) -> bool| world.zones.iter().any(has);
        let (has, setting) = match signal {
            Signal::State(State::Met) => (self.robot_count() > 1, "robot.count"),
            Signal::State(State::Waypoints) => (!world.route.is_empty(), "world.route"),
            Signal::State(State::Visited) => (world.tile.is_some(), "world.tile"),
            Signal::State(State::Removed | State::Remaining) => {
                (self.robots.iter().any(|robot| robot.gripper), "gripper = true")
            }
            Signal::State(
                State::Struck
                | State::GraspedWall
                | State::Grasped
                | State::Released
                | State::DroppedInside
                | State::Holding,
            ) => (robot.gripper, "gripper = true"),
            Signal::Sensor(Sensor::Barrier) => (robot.gripper, "gripper = true"),
            Signal::Sensor(Sensor::Battery) => (robot.battery.is_some(), "robot.battery"),
            Signal::Sensor(Sensor::Floor) => (any_zone(|z| z.shade.is_some()), "world.zone.shade"),
            Signal::Sensor(Sensor::Odour(_)) => {
                (any_zone(|z| z.odour.is_some()), "world.zone.odour")
            }
            Signal::Sensor(Sensor::Ring(kind, _)) if !robot.rings.contains_key(&kind) => {
                return Some(format!("robot.{} = {{}}", kind.name()));
            }
            Signal::Sensor(Sensor::Ring(RingKind::Light, _)) => {
                (any_zone(|z| z.light.is_some()), "world.zone.light")
            }
            Signal::State(_) | Signal::Sensor(_) | Signal::Of(..) => return None,
        };
        (!has).then(|| setting.to_owned())
    }

    /// The sensors that a robot of `team` has, other than goal sensors.
    pub(crate) fn own_sensors(&self, team: usize) -> Vec<Sensor> {
        let rings = self.robots[team].rings.iter().flat_map(|(&kind, ring)| {
            (0..ring.sensors()).map(move |number| Sensor::Ring(kind, number))
        });
        let is_fitted = |&sensor: &Sensor| self.lacks(team, Signal::Sensor(sensor)).is_none();
        let variables = (0..self.robots[team].variables.len()).map(Sensor::Variable);
        rings.chain(SIMPLE).filter(is_fitted).chain(variables).collect()
    }

    fn sensors(&self, team: usize) -> impl Iterator<Item = Sensor> {
        let aimed_at = |thing| {
            [Aspect::Ahead, Aspect::Left, Aspect::Angle, Aspect::Range, Aspect::Seen]
                .map(|aspect| Sensor::Goal(thing, aspect))
        };
        self.own_sensors(team).into_iter().chain(self.things_around(team).flat_map(aimed_at))
    }

    /// Every name for one or more of a team's sensors, with the sensors that it stands for.
    pub fn sensor_groups(&self, team: usize) -> Vec<(String, Vec<Sensor>)> {
        let (own, mut groups) = (self.own_sensors(team), Vec::new());
        for (&kind, ring) in &self.robots[team].rings {
            let faces = |front: Option<bool>| {
                let is_front = |number| ring.usual_bearing(number).abs() <= 90.0;
                let matches = |sensor: &Sensor| {
                    matches!(*sensor, Sensor::Ring(own, number)
                        if own == kind && front.is_none_or(|front| front == is_front(number)))
                };
                own.iter().copied().filter(matches).collect::<Vec<_>>()
            };
            for (ending, front) in [("", None), (".front", Some(true)), (".back", Some(false))] {
                groups.push((format!("{}{ending}", kind.name()), faces(front)));
            }
        }
        groups.retain(|(_, sensors)| !sensors.is_empty());
        groups.extend(self.things_around(team).map(|thing| {
            let both = [Aspect::Ahead, Aspect::Left].map(|aspect| Sensor::Goal(thing, aspect));
            (format!("{}.bearing", self.name_of(thing)), both.to_vec())
        }));
        groups.extend(self.sensors(team).map(|one| (self.channel(team, one).name, vec![one])));
        groups
    }

    /// A sensor's name and scale, on a robot of `team`.
    ///
    /// # Panics
    /// If it is aimed at a thing that the setup does not have.
    pub fn channel(&self, team: usize, sensor: Sensor) -> Channel {
        let share = |name: &str, unit| Channel::new(name, unit, [0.0, 1.0]);
        let sided = |name: &str, side: Side| format!("{name}.{}", ["left", "right"][side as usize]);
        match sensor {
            Sensor::Ring(kind, number) => {
                let unit = match kind {
                    RingKind::Infrared => "proximity",
                    RingKind::Sonar | RingKind::RangeFinder => "ranges",
                    RingKind::Whisker => "touching",
                    RingKind::Light => "brightness",
                    RingKind::Photoreceptor | RingKind::Camera => "shade",
                };
                share(&format!("{}.{number}", kind.name()), unit)
            }
            Sensor::Barrier => share("gripper.barrier", "holding"),
            Sensor::Bumper => share("bumper", "touching"),
            Sensor::Encoder(side) => {
                let top = self.robots[team].body.top_speed.high;
                Channel::new(sided("encoder", side), "m/s", [-top, top])
            }
            Sensor::Floor => share("floor", "shade"),
            Sensor::Odour(side) => share(&sided("odour", side), "strength"),
            Sensor::Variable(index) => share(&self.robots[team].variables[index].0, "variable"),
            Sensor::Battery => share("battery", "charge"),
            Sensor::Goal(thing, aspect) => {
                let (name, unit, scale) = match aspect {
                    Aspect::Ahead => ("ahead", "cosine", [-1.0, 1.0]),
                    Aspect::Left => ("left", "sine", [-1.0, 1.0]),
                    Aspect::Angle => ("angle", "degrees", [-180.0, 180.0]),
                    Aspect::Range => ("range", "diagonals", [0.0, 1.0]),
                    Aspect::Seen => ("seen", "truth", [0.0, 1.0]),
                };
                Channel::new(format!("{}.{name}", self.name_of(thing)), unit, scale)
            }
        }
    }

    fn facts(&self, thing: Thing) -> Vec<(String, Signal)> {
        use Fact::{Count, Distance, In, Inside, On, X, Y};
        let facts: &[_] = match thing {
            Thing::Zone(_) => &[("inside", Inside), ("on", On), ("x", X), ("y", Y)],
            Thing::Objects(_) => &[("count", Count), ("x", X), ("y", Y)],
            Thing::Team(_) => &[],
        };
        let facts = [("distance", Distance)].iter().chain(facts);
        let mut facts: Vec<_> = facts.map(|&(name, fact)| (name.to_owned(), fact)).collect();
        if let Thing::Objects(_) = thing {
            let zones = self.world.zones.iter().enumerate();
            facts.extend(zones.map(|(index, zone)| (format!("in.{}", zone.name), In(index))));
        }
        let named =
            |(name, fact)| (format!("{}.{name}", self.name_of(thing)), Signal::Of(thing, fact));
        facts.into_iter().map(named).collect()
    }

    /// Every signal of a robot of `team`, with what formulas call it.
    pub fn signals(&self, team: usize) -> Vec<(String, Signal)> {
        let states =
            State::ALL.iter().map(|&state| (state.name().to_owned(), Signal::State(state)));
        let states = states.filter(|&(_, state)| self.lacks(team, state).is_none());
        let facts = self.things_around(team).flat_map(|thing| self.facts(thing));
        let named = |sensor| (self.channel(team, sensor).name, Signal::Sensor(sensor));
        states.chain(facts).chain(self.sensors(team).map(named)).collect()
    }

    /// Why `name` is not among the `known` names of such `thing`s for a robot of `team`.
    pub fn unknown<'a>(
        &self,
        team: usize,
        thing: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a String>,
    ) -> BadSetting {
        let states = State::ALL.iter().find(|state| state.name() == name);
        let simple = SIMPLE.into_iter().find(|&sensor| self.channel(team, sensor).name == name);
        let ring =
            RingKind::ALL.into_iter().find(|kind| name.split('.').next() == Some(kind.name()));
        let sensor = simple.or(ring.map(|kind| Sensor::Ring(kind, 0))).map(Signal::Sensor);
        let meant = states.copied().map(Signal::State).or(sensor);
        match meant.and_then(|signal| self.lacks(team, signal)) {
            Some(setting) => BadSetting::new("", format!("`{name}` needs `{setting}`")),
            None => BadSetting::unknown("", thing, name, known),
        }
    }

    pub(crate) fn check_names(&self) -> Result<(), BadSetting> {
        let mut seen = HashSet::new();
        for (name, thing) in self.things() {
            let key = match thing {
                Thing::Zone(zone) => format!("world.zone.{zone}.name"),
                Thing::Objects(group) => format!("world.object.{group}.name"),
                Thing::Team(team) => format!("robot.{team}.name"),
            };
            check_name(&key, name)?;
            require(!TAKEN.contains(&name), &key, "the robot's own signals use this name")?;
            let cause =
                format!("`{name}` is taken: each zone, object and robot needs a name of its own");
            require(seen.insert(name), &key, cause)?;
        }
        for (team, robot) in self.robots.iter().enumerate() {
            for (name, _) in &robot.variables {
                let key = format!("robot.{team}.variables.{name}");
                let of_simple = SIMPLE.map(|sensor| self.channel(team, sensor).name);
                let of_states = State::ALL.iter().map(|state| state.name());
                let mut taken = of_states
                    .chain(RingKind::ALL.map(RingKind::name))
                    .chain(of_simple.iter().map(String::as_str));
                check_name(&key, name)?;
                require(
                    taken.all(|taken| taken != name),
                    key,
                    "a signal has this name; choose another",
                )?;
            }
        }
        Ok(())
    }

    pub(crate) fn check_signals(&self) -> Result<(), BadSetting> {
        for team in 0..self.robots.len() {
            let has = |signal: Signal| match signal {
                Signal::Of(_, Fact::In(zone)) if zone >= self.world.zones.len() => false,
                Signal::Of(thing, _) | Signal::Sensor(Sensor::Goal(thing, _)) => {
                    self.things().any(|(_, known)| known == thing)
                }
                Signal::Sensor(Sensor::Ring(kind, number)) => {
                    self.robots[team].rings.get(&kind).is_some_and(|ring| number < ring.sensors())
                }
                Signal::Sensor(Sensor::Variable(index)) => {
                    index < self.robots[team].variables.len()
                }
                _ => self.lacks(team, signal).is_none(),
            };
            for (signal, _) in self.kept(team, 0) {
                let cause = format_args!("the robot has no {signal:?}");
                require(has(signal), format_args!("robot.{team}.inputs"), cause)?;
            }
        }
        Ok(())
    }
}

/// Refuses the `name` at `key` unless formulas can use it.
pub fn check_name(key: &str, name: &str) -> Result<(), BadSetting> {
    let is_word = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    require(is_word, key, "it must be a letter and then letters, digits or `_`")?;
    require(!["and", "or", "not", "true", "false"].contains(&name), key, "formulas use this word")
}
