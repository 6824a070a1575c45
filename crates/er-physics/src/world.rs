//! The description of a world: its arena, walls and objects.

use std::ops::RangeInclusive;

use er_lanes::setting::{BadSetting, require};
use serde::Deserialize;

use crate::amount::{Count, Length, Mass, Ratio};

/// Positions are `f32`, which at 200 m still resolves 0.02 mm.
pub(crate) const SIZES: RangeInclusive<f32> = 0.001..=200.0;
pub(crate) const GAPS: RangeInclusive<f32> = 0.0..=200.0;
pub(crate) const COORDINATES: RangeInclusive<f32> = -200.0..=200.0;
pub(crate) const MASSES: RangeInclusive<f32> = 0.0001..=10_000.0;
const MOST_SEGMENTS: usize = 20_000;
pub(crate) const MOST_OBJECTS: u32 = 2_000;

/// Everything but the robot. The origin is the arena's lower-left corner.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct World {
    /// The outer walls.
    pub arena: Arena,
    /// Further walls.
    #[serde(default, rename = "wall")]
    pub walls: Vec<Wall>,
    /// Groups of cylinders.
    #[serde(default, rename = "object")]
    pub objects: Vec<Object>,
}

/// A walled rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arena {
    /// Its extent in x.
    pub width: Length,
    /// Its extent in y.
    pub height: Length,
}

/// A chain of straight, thin walls.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wall {
    /// Its corners, as `[x, y]`.
    pub points: Vec<[Length; 2]>,
}

/// A group of like cylinders.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Object {
    /// What rules and overrides call the group.
    pub name: String,
    /// What the robot can do to one.
    pub kind: ObjectKind,
    /// Half its width.
    pub radius: Length,
    /// How many a trial starts with.
    pub count: Count,
    /// Where they start.
    pub place: Place,
    /// The mass of one. Only `rigid` uses it.
    pub mass: Mass,
    /// Its coefficient of friction on the floor. Only `rigid` uses it.
    pub friction: Ratio,
}

/// What the robot can do to an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectKind {
    /// Nothing.
    Fixed,
    /// Push it.
    Pushable,
    /// Push it, or lift it with a gripper.
    #[default]
    Graspable,
}

/// Where something starts: by default, anywhere that it fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Place {
    /// Restricts the x of its centre.
    pub x: Option<Length>,
    /// Restricts the y of its centre.
    pub y: Option<Length>,
    /// The least gap between it and any wall.
    pub clearance: Length,
    /// The least gap between it and any object or robot.
    pub spacing: Length,
}

impl World {
    /// An empty arena, in metres.
    pub fn new(width: f32, height: f32) -> Self {
        let arena = Arena { width: width.into(), height: height.into() };
        Self { arena, walls: Vec::new(), objects: Vec::new() }
    }

    /// How many straight pieces of wall there are, with the arena's four.
    pub(crate) fn segment_count(&self) -> usize {
        4 + self.walls.iter().map(|wall| wall.points.len().saturating_sub(1)).sum::<usize>()
    }

    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.arena.width.check("arena.width", SIZES)?;
        self.arena.height.check("arena.height", SIZES)?;
        let cause = format!("a world may have at most {MOST_SEGMENTS} pieces of wall");
        require(self.segment_count() <= MOST_SEGMENTS, "wall", cause)?;
        for (index, wall) in self.walls.iter().enumerate() {
            wall.check(&self.arena).map_err(|bad| bad.under(format!("wall.{index}")))?;
        }
        let mut total = 0;
        for (index, object) in self.objects.iter().enumerate() {
            let key = format!("object.{index}");
            object.check().map_err(|bad| bad.under(&key))?;
            total += object.count.high.max(1);
            let cause = format!("a world may have at most {MOST_OBJECTS} objects");
            require(total <= MOST_OBJECTS, format!("{key}.count"), cause)?;
            let name = &object.name;
            let is_new = name.is_empty() || self.objects[..index].iter().all(|o| o.name != *name);
            require(is_new, format!("{key}.name"), format!("two objects are named `{name}`"))?;
        }
        Ok(())
    }
}

impl Wall {
    fn check(&self, arena: &Arena) -> Result<(), BadSetting> {
        require(self.points.len() >= 2, "points", "a wall needs at least two points")?;
        for (index, point) in self.points.iter().enumerate() {
            let key = format!("points.{index}");
            point.iter().try_for_each(|coordinate| coordinate.check(&key, COORDINATES))?;
            let repeats = index > 0 && self.points[index - 1] == *point;
            require(!repeats, key, "repeats the point before it")?;
        }
        let is_beyond =
            |axis: usize, size: Length| self.points.iter().all(|point| point[axis].low > size.high);
        let is_outside = is_beyond(0, arena.width) || is_beyond(1, arena.height);
        require(!is_outside, "points", "this wall is outside the arena; a bare number is in metres")
    }
}

impl Default for Object {
    /// One of Nolfi's cylinders, anywhere. Its mass and friction are our own figures.
    fn default() -> Self {
        Self {
            name: String::new(),
            kind: ObjectKind::default(),
            radius: 0.0115.into(),
            count: 1.into(),
            place: Place::default(),
            mass: 0.01.into(),
            friction: 0.4.into(),
        }
    }
}

impl Object {
    fn check(&self) -> Result<(), BadSetting> {
        self.radius.check("radius", SIZES)?;
        self.count.check("count", 0..=MOST_OBJECTS)?;
        self.mass.check("mass", MASSES)?;
        self.friction.check("friction", 0.0..=10.0)?;
        self.place.check()
    }
}

impl Place {
    /// Exactly at `(x, y)`, in metres.
    pub fn at(x: f32, y: f32) -> Self {
        Self { x: Some(x.into()), y: Some(y.into()), ..Self::default() }
    }

    /// Whether it is the same point in every trial.
    pub(crate) fn is_exact(&self) -> bool {
        self.x.is_some_and(Length::is_exact) && self.y.is_some_and(Length::is_exact)
    }

    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.x.map_or(Ok(()), |x| x.check("place.x", COORDINATES))?;
        self.y.map_or(Ok(()), |y| y.check("place.y", COORDINATES))?;
        self.clearance.check_exact("place.clearance", GAPS)?;
        self.spacing.check_exact("place.spacing", GAPS)
    }
}
