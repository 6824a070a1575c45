//! Users' maps, read into walls.

mod bitmap;
mod outline;
mod ros;
mod text;

use std::path::Path;

use er_physics::amount::Length;
use er_physics::{Arena, Place, Robot, Shape, Wall, World};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::scenario::read_text;

/// In a map's own units, with y upwards.
type Point = [f32; 2];

/// A map in its own units: pixels, cells, or those of a maze file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    /// What was found in the file, in words.
    pub description: String,
    /// The length of a unit in metres, unless the scenario says otherwise.
    pub scale: f32,
    /// Whether the file itself gave that scale.
    pub is_metric: bool,
    size: Point,
    /// Whether `chains` are the outlines of solids in a walled rectangle, or thin walls in the open.
    is_solid: bool,
    start: Option<Point>,
    /// In radians.
    heading: Option<f32>,
    goal: Option<Point>,
    chains: Vec<Vec<Point>>,
}

impl Map {
    /// Reads a ROS map (`.yaml`), a bitmap (`.png`, `.pgm`, `.pbm`, `.ppm`), or else maze text or a
    /// character grid.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let map = match ending.as_str() {
            "yaml" | "yml" => ros::read(&read_text(path)?, path.parent().unwrap_or(path)),
            "png" | "pgm" | "pbm" | "ppm" | "pnm" => bitmap::read(path),
            _ => text::read(&read_text(path)?),
        };
        map.map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })
    }

    /// Its width and height in metres, at its own scale.
    pub fn extent(&self) -> [f32; 2] {
        self.size.map(|units| units * self.scale)
    }

    /// Gives `world` this map's arena and walls. Its start and goal go to the robot and to a zone
    /// called `goal`, unless those have a place of their own.
    pub(crate) fn furnish(&self, scale: f32, world: &mut World, robot: &mut Robot) {
        let metres = |point: Point| point.map(|units| Length::exactly(units * scale));
        let [width, height] = metres(self.size);
        let shape = if self.is_solid { Shape::Rectangle } else { Shape::Unbounded };
        world.arena = Arena { width, height: Some(height), shape };
        let wall = |chain: &Vec<Point>| Wall {
            points: chain.iter().copied().map(metres).collect(),
            solid: self.is_solid,
        };
        world.walls.extend(self.chains.iter().map(wall));

        let is_open = |place: &Place| place.x.is_none() && place.y.is_none();
        let at = |[x, y]: Point| Place::at(x * scale, y * scale);
        if let Some(start) = self.start.filter(|_| is_open(&robot.place)) {
            robot.place = at(start);
            robot.heading = self.heading.map_or(robot.heading, Into::into);
        }
        let zone = world.zones.iter_mut().find(|zone| zone.name == "goal" && is_open(&zone.place));
        if let Some((zone, goal)) = zone.zip(self.goal) {
            zone.place = at(goal);
        }
    }
}
