//! Users' maps, read into walls.

mod bitmap;
mod outline;
mod ros;
mod text;

use std::path::Path;

use er_lanes::{Vec2, signed_area};
use er_physics::amount::Length;
use er_physics::{Arena, Place, Setup, Shape, Wall, WallKind};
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
    /// An outline has its solid on the left.
    is_solid: bool,
    pub(crate) start: Option<Point>,
    /// In radians.
    pub(crate) heading: Option<f32>,
    pub(crate) goal: Option<Point>,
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
            "jpg" | "jpeg" | "bmp" | "gif" | "tif" | "tiff" | "svg" | "webp" => {
                Err("a picture must be saved as PNG, PGM, PBM or PPM".to_owned())
            }
            _ => text::read(&read_text(path)?),
        };
        map.map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })
    }

    /// Its width and height in metres, at its own scale.
    pub(crate) fn extent(&self) -> [f32; 2] {
        self.size.map(|units| units * self.scale)
    }

    /// Gives `setup` this map's arena and walls. Its start goes to the first robot, if that is a
    /// team of one, and its goal to a zone called `goal`, unless those have a place of their own.
    pub(crate) fn furnish(&self, scale: f32, setup: &mut Setup) {
        let world = &mut setup.world;
        let metres = |point: Point| point.map(|units| Length::exactly(units * scale));
        let [width, height] = metres(self.size);
        let shape = if self.is_solid { Shape::Rectangle } else { Shape::Unbounded };
        world.arena = Arena { width, height: Some(height), shape, ..world.arena };
        let wall = |chain: &Vec<Point>| {
            let corners: Vec<_> = chain.iter().map(|&[x, y]| Vec2::new(x, y)).collect();
            let outline =
                if signed_area(&corners) < 0.0 { WallKind::Hole } else { WallKind::Solid };
            let points = chain.iter().map(|point| point.map(|units| units * scale));
            Wall::new(points, if self.is_solid { outline } else { WallKind::Thin })
        };
        world.walls.extend(self.chains.iter().map(wall));

        let pin = |place: &mut Place, point: Option<Point>| {
            if let (None, None, Some(point)) = (place.x, place.y, point) {
                [place.x, place.y] = metres(point).map(Some);
            }
        };
        if let Some(robot) = setup.robots.first_mut().filter(|robot| robot.count == 1) {
            pin(&mut robot.place, self.start);
        }
        for zone in world.zones.iter_mut().filter(|zone| zone.name == "goal") {
            pin(&mut zone.place, self.goal);
        }
    }
}
