//! A scenario's `[[robot]]`, which joins a body from `er-physics` to a controller.

use std::collections::BTreeMap;

use er_lanes::setting::{BadSetting, require};
use er_physics::amount::{Angle, Ratio};
use er_physics::{
    Battery, Body, Fault, Model, Place, Ring, RingKind, Robot, Sensor, Setup, Vision,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::controllers::ControllerSection;

/// A team of like robots, often of one. Its members share one controller's weights.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RobotSection {
    /// What formulas, rules and overrides call the team.
    #[serde(default = "robot")]
    name: String,
    /// Gives the defaults of `body` and of the rings of sensors.
    model: Model,
    /// How many there are.
    #[serde(default = "one")]
    pub count: usize,
    /// The sensors that the controller sees, in order.
    pub inputs: Vec<String>,
    /// What turns its inputs into outputs.
    pub controller: ControllerSection,
    /// The keys of amounts, such as `photoreceptor.bearings`, that [evolve](circuits.md#bodies-that-evolve)
    /// within the ranges that they are given.
    #[serde(default)]
    genes: Vec<String>,
    /// Where each starts.
    #[serde(default)]
    place: Place,
    /// Which way each starts, anticlockwise from east. Without this, any way.
    pub heading: Option<Angle>,
    /// Its size and wheels.
    #[schemars(with = "Option<Body>")]
    body: Body,
    /// Adds the outputs `gripper.pick` and `gripper.release` after the two wheels.
    #[serde(default)]
    gripper: bool,
    /// Without one, power never runs out.
    battery: Option<Battery>,
    /// Without this, its goal sensors sense all round, and through anything.
    vision: Option<Vision>,
    /// Named numbers that each robot has for itself, with their starting values. Rules change them,
    /// and formulas and `inputs` can read them.
    #[serde(default)]
    variables: BTreeMap<String, Ratio>,
    /// Infrared proximity sensors.
    ir: Option<Ring>,
    /// Sonars.
    sonar: Option<Ring>,
    /// Range finders.
    range_finder: Option<Ring>,
    /// Whiskers. With a short range and a wide spread, they are a ring of bumpers.
    whisker: Option<Ring>,
    /// Light sensors, which see lamps.
    light: Option<Ring>,
    /// Photoreceptors, which see the shades of walls, objects and robots.
    photoreceptor: Option<Ring>,
    /// The pixels of a linear camera, which see the same.
    camera: Option<Ring>,
    /// Files of real readings that give a ring its response.
    #[serde(default)]
    recording: Recordings,
    /// Inputs that break.
    #[serde(default)]
    fault: Vec<Fault>,
}

/// Paths, from the folder of the scenario file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Recordings {
    /// For the infrared sensors.
    ir: Option<String>,
    /// For the sonars.
    sonar: Option<String>,
    /// For the range finders.
    range_finder: Option<String>,
}

fn robot() -> String {
    Model::default().robot().name
}

fn one() -> usize {
    1
}

impl RobotSection {
    /// The robot, with no inputs and no recorded responses yet.
    pub fn robot(&self) -> Robot {
        let rings = [
            (RingKind::Infrared, &self.ir),
            (RingKind::Sonar, &self.sonar),
            (RingKind::RangeFinder, &self.range_finder),
            (RingKind::Whisker, &self.whisker),
            (RingKind::Light, &self.light),
            (RingKind::Photoreceptor, &self.photoreceptor),
            (RingKind::Camera, &self.camera),
        ];
        Robot {
            name: self.name.clone(),
            count: self.count,
            body: self.body,
            rings: rings
                .into_iter()
                .filter_map(|(kind, ring)| Some((kind, ring.clone()?)))
                .collect(),
            gripper: self.gripper,
            battery: self.battery.clone(),
            vision: self.vision,
            variables: self.variables.clone().into_iter().collect(),
            inputs: Vec::new(),
            faults: self.fault.clone(),
            genes: self.genes.clone(),
            place: self.place,
            heading: self.heading.unwrap_or(self.model.robot().heading),
        }
    }

    /// The file for each ring that has one.
    pub fn recordings(&self) -> impl Iterator<Item = (RingKind, &String)> {
        let Recordings { ir, sonar, range_finder } = &self.recording;
        let files = [
            (RingKind::Infrared, ir),
            (RingKind::Sonar, sonar),
            (RingKind::RangeFinder, range_finder),
        ]
        .into_iter();
        files.filter_map(|(kind, file)| Some((kind, file.as_ref()?)))
    }

    /// The controller's inputs, in order, if this is `team` of `setup`.
    pub fn inputs(&self, setup: &Setup, team: usize) -> Result<Vec<Sensor>, BadSetting> {
        let groups: BTreeMap<_, _> = setup.sensor_groups(team).into_iter().collect();
        let mut sensors = Vec::new();
        for (index, name) in self.inputs.iter().enumerate() {
            let key = format!("inputs.{index}");
            let unknown = || setup.unknown(team, "sensor", name, groups.keys()).under(&key);
            for &sensor in groups.get(name).ok_or_else(unknown)? {
                let cause = format!("`{}` is already an input", setup.channel(team, sensor).name);
                require(!sensors.contains(&sensor), &key, cause)?;
                sensors.push(sensor);
            }
        }
        Ok(sensors)
    }
}
