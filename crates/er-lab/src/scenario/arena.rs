//! A scenario's world and robots, with its map and its recordings worked in.

use std::collections::BTreeMap;

use er_lanes::setting::BadSetting;
use er_physics::{EngineKind, Robot, Setup, Variants, World};

use super::document::Document;
use super::robot::RobotSection;
use super::sections::Sections;
use super::socket::Socket;
use crate::{Error, Interface, Map, Recording};

#[derive(Clone, Debug)]
pub(super) struct Arena {
    pub map: Option<Map>,
    pub recordings: BTreeMap<String, Recording>,
    pub setup: Setup,
}

impl Arena {
    /// It has yet to be furnished.
    pub fn new(world: &World, sections: &Sections, document: &Document) -> Result<Self, Error> {
        let map = sections.map.as_ref().map(|map| map.load(&sections.saved_maps, document));
        let robots = sections.robot.iter().map(RobotSection::robot).collect();
        Ok(Self {
            map: map.transpose()?,
            recordings: BTreeMap::new(),
            setup: Setup::with_teams(world.clone(), robots, EngineKind::Fast),
        })
    }

    /// Works the map, the recordings and the inputs into the setup. Returns each team's socket.
    pub fn furnish(
        &mut self,
        sections: &Sections,
        document: &Document,
    ) -> Result<Vec<Socket>, BadSetting> {
        let setup = &mut self.setup;
        if let Some((section, map)) = sections.map.as_ref().zip(self.map.as_ref()) {
            map.furnish(section.scale.map_or(map.scale, |scale| scale.high), setup);
            if let Some((robot, section)) = setup.robots.first_mut().zip(sections.robot.first()) {
                robot.heading =
                    section.heading.or(map.heading.map(Into::into)).unwrap_or(robot.heading);
            }
        }
        for (team, section) in sections.robot.iter().enumerate() {
            for (kind, file) in section.recordings() {
                let read = || Recording::read(&document.source.folder().join(file));
                let recording = sections.saved_recordings.get(file).cloned().map_or_else(read, Ok);
                let key = format!("robot.{team}.recording.{}", kind.name());
                let recording = recording.map_err(|error| BadSetting::new(key, error))?;
                let ring = setup.robots[team].ring(kind);
                if !document.has(&format!("robot.{team}.{}.range", kind.name())) {
                    ring.range = recording.response.range().into();
                }
                ring.response = Some(recording.response.clone());
                self.recordings.insert(file.clone(), recording);
            }
        }
        setup.step = sections.trial.step;
        setup.check()?;

        let socket = |(team, section): (usize, &RobotSection)| {
            let key = format!("robot.{team}");
            if let Some(name) =
                section.inputs.iter().find(|&name| sections.trial.variables.contains_key(name))
            {
                let cause = format!(
                    "no controller sees `trial.variables`; make `{name}` one of the robot's own `variables`"
                );
                return Err(BadSetting::new(format!("{key}.inputs"), cause));
            }
            setup.robots[team].inputs =
                section.inputs(setup, team).map_err(|bad| bad.under(&key))?;
            let robot = &setup.robots[team];
            Ok(Socket {
                robot: robot.name.clone(),
                interface: Interface {
                    inputs: robot
                        .inputs
                        .iter()
                        .map(|&sensor| setup.channel(team, sensor))
                        .collect(),
                    outputs: robot.motors(),
                    step_seconds: setup.step.high,
                },
                is_discrete: false,
                body: Variants::new(robot, &robot.genes)?.genes().to_vec(),
                images: setup.mirror(team),
            })
        };
        sections.robot.iter().enumerate().map(socket).collect()
    }

    /// A `fault` that the map has caused, as one of the map's.
    pub fn reword(&self, fault: BadSetting, sections: &Sections) -> BadSetting {
        if self.map.is_some() && fault.key.starts_with("world.arena") {
            return BadSetting::new(
                "map.scale",
                format!("at this scale, the map's size {}", fault.cause),
            );
        }
        let is_moved =
            |(section, robot): (&RobotSection, &Robot)| section.robot().place != robot.place;
        let starts_by_map =
            sections.robot.first().zip(self.setup.robots.first()).is_some_and(is_moved);
        if starts_by_map && fault.key == "robot.0.place" {
            let cause = "at this scale, the robot and its clearance do not fit at the map's start";
            return BadSetting::new("map.scale", cause);
        }
        fault
    }
}
