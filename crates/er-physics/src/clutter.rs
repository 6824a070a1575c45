//! Generated rooms: boxes of any size and at any angle, with a way between every two.

use std::f32::consts::PI;

use er_lanes::setting::BadSetting;
use er_lanes::{Seed, Stream, Vec2};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::amount::{Count, Length, Ratio};
use crate::geometry::direction;
use crate::limits::{GAPS, MOST_OBJECTS, SHADES, SIZES};
use crate::scene::{LAYOUTS, Scene};
use crate::world::white;
use crate::{Disc, Place, Pose};

/// Solid boxes, scattered anew for each trial. More and larger boxes, and a smaller gap, make a
/// harder room.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Clutter {
    /// How many there are.
    pub count: Count,
    /// The length of a side, drawn for each side of each box.
    pub size: Length,
    /// The least gap between a box and another box, a wall, or anything that has an exact place.
    /// If the robot is narrower than this, boxes never close a way.
    pub gap: Length,
    /// How bright they look, from 0 to 1. It is drawn for each box.
    #[serde(default = "white")]
    pub shade: Ratio,
    /// Makes it the same room in every trial.
    pub seed: Option<u64>,
}

/// A box as drawn for one trial.
pub(crate) struct Block {
    pub corners: [Vec2; 4],
    pub shade: f32,
}

impl Clutter {
    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.count.check("count", 0..=MOST_OBJECTS)?;
        self.size.check("size", SIZES)?;
        self.gap.check("gap", GAPS)?;
        self.shade.check("shade", SHADES)
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.seed.is_some()
    }

    /// Boxes for a `room` that has all its other walls, clear of what is `reserved`.
    pub(crate) fn draw(
        &self,
        room: &Scene,
        reserved: &[Disc],
        stream: &mut Stream,
    ) -> Result<Vec<Block>, BadSetting> {
        let stream = &mut Seed(self.seed.unwrap_or_else(|| stream.bits())).stream();
        let (count, gap) = (self.count.draw(stream), self.gap.draw(stream).into());
        let place = Place { clearance: gap, spacing: gap, ..Place::default() };
        let scatter = |_| {
            let mut taken: Vec<_> = reserved.iter().map(|&disc| (disc, 0.0)).collect();
            let add = |_| {
                let half = Vec2::new(self.size.draw(stream), self.size.draw(stream)) * 0.5;
                let centre =
                    room.find_room(&place, half.length(), |_| taken.iter().copied(), stream)?;
                taken.push((Disc { centre, radius: half.length() }, 0.0));
                let pose = Pose { position: centre, heading: direction(stream.between(0.0, PI)) };
                let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
                    .map(|(x, y)| pose.to_world(Vec2::new(x * half.x, y * half.y)));
                Some(Block { corners, shade: self.shade.draw(stream) })
            };
            (0..count).map(add).collect()
        };
        let cause =
            "the world is too crowded: no room was found for this many boxes, with their gap";
        (0..LAYOUTS).find_map(scatter).ok_or_else(|| BadSetting::new("world.clutter.count", cause))
    }
}
