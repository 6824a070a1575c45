//! The description of a world: its arena, walls and objects.

use er_lanes::setting::{BadSetting, require, require_at_most};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::amount::{Length, Ratio};
use crate::limits::{COORDINATES, MOST_OBJECTS, SHADES, SIZES};
use crate::{Arena, Clutter, Maze, Object, Shape, Zone};

const MOST_SEGMENTS: usize = 100_000;
const MOST_ZONES: usize = 200;

/// Everything but the robots. The origin is the arena's lower-left corner.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = []))]
pub struct World {
    /// Its extent and its outer walls. A scenario needs this or a `map`.
    pub arena: Arena,
    /// The height of everything, between a black floor and a black ceiling. What is far off then fills
    /// less of a photoreceptor's cone, and looks darker. It cannot be a range.
    pub ceiling: Option<Length>,
    /// Further walls.
    #[serde(default, rename = "wall")]
    pub walls: Vec<Wall>,
    /// Groups of cylinders.
    #[serde(default, rename = "object")]
    pub objects: Vec<Object>,
    /// A generated maze.
    pub maze: Option<Maze>,
    /// Generated boxes.
    pub clutter: Option<Clutter>,
    /// Named areas of the floor, which may also be patches, sources of odour, or lamps.
    #[serde(default, rename = "zone")]
    pub zones: Vec<Zone>,
    /// Names of zones, which the signal `waypoints` counts in order and round again. Each must
    /// differ from the next, and the last from the first.
    #[serde(default)]
    pub route: Vec<String>,
    /// The side of the squares that the signal `visited` counts. It cannot be a range.
    pub tile: Option<Length>,
    /// Which of those squares count.
    #[serde(default)]
    pub tiles: TileKind,
}

/// Which tiles the signal `visited` counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TileKind {
    /// Every one.
    #[default]
    All,
    /// Those that a wall touches, if only at a corner.
    Edge,
}

/// A chain of straight, thin walls.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wall {
    /// Its corners, as `[x, y]`.
    pub points: Vec<[Length; 2]>,
    /// Whether it is the edge of something.
    #[serde(default)]
    pub kind: WallKind,
    /// How bright it looks, from 0 to 1.
    #[serde(default = "white")]
    pub shade: Ratio,
}

pub(crate) fn white() -> Ratio {
    1.0.into()
}

/// What a chain of walls is the edge of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WallKind {
    /// Nothing: there is floor on both sides.
    #[default]
    Thin,
    /// A solid, in which nothing is placed. The chain is closed, and solids may overlap.
    Solid,
    /// Floor inside a solid. The chain is closed.
    Hole,
}

impl World {
    /// An empty arena, in metres.
    pub fn new(width: f32, height: f32) -> Self {
        Self {
            arena: Arena {
                width: width.into(),
                height: Some(height.into()),
                shape: Shape::Rectangle,
                shade: white(),
            },
            ceiling: None,
            walls: Vec::new(),
            objects: Vec::new(),
            maze: None,
            clutter: None,
            zones: Vec::new(),
            route: Vec::new(),
            tile: None,
            tiles: TileKind::All,
        }
    }

    /// Whether every trial has the same walls.
    pub(crate) fn has_exact_walls(&self) -> bool {
        let mut coordinates = self.walls.iter().flat_map(|wall| wall.points.as_flattened());
        self.arena.is_exact()
            && self.maze.as_ref().is_none_or(Maze::is_exact)
            && self.clutter.as_ref().is_none_or(Clutter::is_exact)
            && self.walls.iter().all(|wall| wall.shade.is_exact())
            && coordinates.all(|one| one.is_exact())
    }

    /// Where the zone called `name` is among the zones.
    pub fn zone_index(&self, name: &str) -> Option<usize> {
        self.zones.iter().position(|zone| zone.name == name)
    }

    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.arena.check().map_err(|bad| bad.under("arena"))?;
        self.ceiling.map_or(Ok(()), |ceiling| ceiling.check_exact("ceiling", SIZES))?;
        self.check_walls()?;
        if let Some(clutter) = &self.clutter {
            clutter.check().map_err(|bad| bad.under("clutter"))?;
        }
        self.check_objects()?;
        self.check_zones()?;
        self.tile.map_or(Ok(()), |tile| tile.check_exact("tile", SIZES))
    }

    fn check_walls(&self) -> Result<(), BadSetting> {
        let pieces: usize = self.walls.iter().map(|wall| wall.points.len()).sum();
        require(
            pieces <= MOST_SEGMENTS,
            "wall",
            format!("walls may have at most {MOST_SEGMENTS} points in all"),
        )?;
        if let Some(maze) = &self.maze {
            maze.check().map_err(|bad| bad.under("maze"))?;
            let (size, cause) =
                (self.arena.largest(), "is wider than the arena; a bare number is in metres");
            require(maze.corridor.high <= size.x.min(size.y), "maze.corridor", cause)?;
            let [columns, rows] = Maze::shape(size, maze.corridor.low);
            let cause =
                format!("this gives {columns} by {rows} cells, and the limit is {MOST_SEGMENTS}");
            require(columns * rows <= MOST_SEGMENTS, "maze.corridor", cause)?;
            require(self.arena.shape != Shape::Round, "maze", "a maze cannot fill a round arena")?;
        }
        for (index, wall) in self.walls.iter().enumerate() {
            wall.check(&self.arena).map_err(|bad| bad.under(format!("wall.{index}")))?;
        }
        Ok(())
    }

    fn check_zones(&self) -> Result<(), BadSetting> {
        require_at_most("zone", self.zones.len(), MOST_ZONES)?;
        for (index, zone) in self.zones.iter().enumerate() {
            zone.check().map_err(|bad| bad.under(format!("zone.{index}")))?;
        }
        if let Some(unknown) = self.route.iter().find(|name| self.zone_index(name).is_none()) {
            return Err(BadSetting::unknown(
                "route",
                "zone",
                unknown,
                self.zones.iter().map(|zone| &zone.name),
            ));
        }
        let mut legs = self.route.iter().zip(self.route.iter().cycle().skip(1));
        require(
            legs.all(|(from, to)| from != to),
            "route",
            "it goes round, so each zone must differ from the next, and the last from the first",
        )
    }

    fn check_objects(&self) -> Result<(), BadSetting> {
        let mut total = 0;
        for (index, object) in self.objects.iter().enumerate() {
            let key = format!("object.{index}");
            object.check().map_err(|bad| bad.under(&key))?;
            total += object.count.high.max(1);
            let cause = format!("a world may have at most {MOST_OBJECTS} objects");
            require(total <= MOST_OBJECTS, format!("{key}.count"), cause)?;
        }
        Ok(())
    }
}

impl Wall {
    /// A white chain through these `[x, y]`, in metres.
    pub fn new(points: impl IntoIterator<Item = [f32; 2]>, kind: WallKind) -> Self {
        let points = points.into_iter().map(|point| point.map(Length::exactly)).collect();
        Self { points, kind, shade: white() }
    }

    fn check(&self, arena: &Arena) -> Result<(), BadSetting> {
        require(self.points.len() >= 2, "points", "a wall needs at least two points")?;
        require(
            self.points.len() >= 3 || self.kind == WallKind::Thin,
            "points",
            "an outline needs at least three points",
        )?;
        for (index, point) in self.points.iter().enumerate() {
            let key = format!("points.{index}");
            point.iter().try_for_each(|coordinate| coordinate.check(&key, COORDINATES))?;
            let is_exact = point.iter().all(|coordinate| coordinate.is_exact());
            let repeats = is_exact && index > 0 && self.points[index - 1] == *point;
            require(!repeats, key, "repeats the point before it")?;
        }
        self.shade.check("shade", SHADES)?;
        arena.check_reaches(&self.points)
    }
}
