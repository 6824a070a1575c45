//! The edge of a world.

use std::f32::consts::{PI, TAU};

use er_lanes::maths::small_cos;
use er_lanes::setting::{BadSetting, require};
use er_lanes::{Stream, Vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::amount::{Length, Ratio};
use crate::geometry::direction;
use crate::limits::{SHADES, SIZES};
use crate::walls::Walls;
use crate::world::white;

/// A round wall is this many straight pieces, which stray from it by 0.12% of its radius.
const ROUND_PIECES: u8 = 64;

/// The part of the floor on which things are placed, from the origin to `(width, height)`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arena {
    /// Its extent in x.
    pub width: Length,
    /// Its extent in y. Without one, it is as high as it is wide.
    pub height: Option<Length>,
    /// What surrounds it.
    #[serde(default)]
    pub shape: Shape,
    /// How bright its walls and its maze look, from 0 to 1.
    #[serde(default = "white")]
    pub shade: Ratio,
}

/// What surrounds an arena.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// Four walls.
    #[default]
    Rectangle,
    /// A round wall of 64 pieces, or an oval one if the width and height differ.
    Round,
    /// Nothing: the robot can drive away.
    Unbounded,
}

impl Arena {
    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.width.check("width", SIZES)?;
        self.shade.check("shade", SHADES)?;
        self.height.map_or(Ok(()), |height| height.check("height", SIZES))
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.width.is_exact() && self.shade.is_exact() && self.height.is_none_or(Length::is_exact)
    }

    /// The greatest width and height that it can have.
    pub fn largest(&self) -> Vec2 {
        Vec2::new(self.width.high, self.height.unwrap_or(self.width).high)
    }

    /// Refuses a chain of points that lies wholly past this arena.
    pub(crate) fn check_reaches(&self, points: &[[Length; 2]]) -> Result<(), BadSetting> {
        let is_beyond =
            |axis: usize, extent: f32| points.iter().all(|point| point[axis].low > extent);
        let is_outside = is_beyond(0, self.largest().x) || is_beyond(1, self.largest().y);
        let cause = "this wall is outside the arena; a bare number is in metres";
        require(!is_outside || self.shape == Shape::Unbounded, "points", cause)
    }

    pub(crate) fn draw(&self, stream: &mut Stream) -> Vec2 {
        let width = self.width.draw(stream);
        Vec2::new(width, self.height.map_or(width, |height| height.draw(stream)))
    }
}

impl Shape {
    pub(crate) fn surround(self, size: Vec2, walls: &mut Walls) {
        if self != Self::Unbounded {
            walls.join(self.corners(size));
        }
    }

    pub(crate) fn outline(self, size: Vec2) -> Vec<Vec2> {
        self.corners(size).collect()
    }

    /// Anticlockwise, and back to the first.
    fn corners(self, size: Vec2) -> impl Iterator<Item = Vec2> {
        let count = if self == Self::Round { ROUND_PIECES } else { 4 };
        (0..=count).map(move |corner| {
            let (x, y) = if self == Self::Round {
                let out = direction(TAU * f32::from(corner % count) / f32::from(count));
                (0.5 + out.x / 2.0, 0.5 + out.y / 2.0)
            } else {
                [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)][usize::from(corner % count)]
            };
            Vec2::new(x * size.x, y * size.y)
        })
    }

    /// Whether `point` is in an arena of this shape and `size`.
    pub(crate) fn contains(self, size: Vec2, point: Vec2) -> bool {
        if self == Self::Round {
            // It reaches the middles of the pieces, so that none of it is outside them.
            let from_middle = Vec2::new(point.x / size.x - 0.5, point.y / size.y - 0.5);
            return from_middle.length() <= 0.5 * small_cos(PI / f32::from(ROUND_PIECES));
        }
        (0.0..=size.x).contains(&point.x) && (0.0..=size.y).contains(&point.y)
    }
}
