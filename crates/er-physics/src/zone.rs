//! Named areas of the floor: goals, patches, sources of odour, and lamps.

use std::f32::consts::PI;

use er_lanes::setting::BadSetting;
use er_lanes::{Stream, Vec2};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::amount::{Length, Ratio, Speed};
use crate::geometry::direction;
use crate::limits::{SHADES, SIZES};
use crate::{Disc, Place};

/// A round area of the floor. Nothing bumps into it.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    /// What its signals and sensors are called.
    pub name: String,
    /// Half its width.
    pub radius: Length,
    /// Where its centre is. Its clearance and spacing are measured from that centre. A random
    /// one is never inside a solid or a fixed object, but may be under anything else.
    #[serde(default)]
    pub place: Place,
    /// Paints it for the `floor` sensor, from 0 like the rest of the floor to 1. A later zone is
    /// painted over an earlier.
    pub shade: Option<Ratio>,
    /// Makes it smell, through walls: `odour / (1 + (distance / radius)²)` at a distance from its
    /// centre.
    pub odour: Option<Ratio>,
    /// Puts a lamp at its centre, which fades as an odour does. Walls, objects and robots cast
    /// shadows.
    pub light: Option<Ratio>,
    /// Whether its paint, odour and lamp start switched on.
    #[serde(default = "switched_on")]
    pub on: bool,
    /// Makes it roam: straight on from a random heading, through anything, turning back at its
    /// clearance from the arena's width and height.
    pub speed: Option<Speed>,
}

fn switched_on() -> bool {
    true
}

/// A [`Zone`] as drawn for one trial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub disc: Disc,
    pub shade: f32,
    pub odour: f32,
    pub light: f32,
    pub velocity: Vec2,
    pub clearance: f32,
}

impl Zone {
    /// A zone with no paint, odour or lamp, and a `radius` in metres.
    pub fn new(name: &str, radius: f32, place: Place) -> Self {
        let (name, radius) = (name.to_owned(), radius.into());
        Self { name, radius, place, shade: None, odour: None, light: None, on: true, speed: None }
    }

    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.radius.check("radius", SIZES)?;
        self.shade.unwrap_or_default().check("shade", SHADES)?;
        self.odour.unwrap_or_default().check("odour", 0.0..=1e6)?;
        self.light.unwrap_or_default().check("light", 0.0..=1e6)?;
        self.speed.unwrap_or_default().check("speed", 0.0..=100.0)?;
        self.place.check().map_err(|bad| bad.under("place"))
    }

    pub(crate) fn draw(&self, centre: Vec2, stream: &mut Stream) -> Patch {
        let disc = Disc { centre, radius: self.radius.draw(stream) };
        let [shade, odour, light] = [self.shade, self.odour, self.light]
            .map(|strength| strength.unwrap_or_default().draw(stream));
        let velocity =
            self.speed.map(|speed| direction(stream.between(-PI, PI)) * speed.draw(stream));
        let (velocity, clearance) = (velocity.unwrap_or_default(), self.place.clearance.high);
        Patch { disc, shade, odour, light, velocity, clearance }
    }
}
