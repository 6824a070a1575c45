//! Where an object, a zone or a robot starts.

use er_lanes::Vec2;
use er_lanes::setting::{BadSetting, require};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::amount::Length;
use crate::limits::{COORDINATES, GAPS};

/// Where something starts: by default, anywhere that it fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Place {
    /// Restricts the x of its centre.
    pub x: Option<Length>,
    /// Restricts the y of its centre.
    pub y: Option<Length>,
    /// The least gap between it and any wall. It cannot be a range.
    pub clearance: Length,
    /// The least gap between it and any object or robot. It cannot be a range.
    pub spacing: Length,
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

    /// Whether a zone in this place keeps away from an object or a robot. Having no body, it does so
    /// only if it asks to, or if its lamp or goal would otherwise land inside something fixed.
    pub(crate) fn keeps_zone_from(&self, is_fixed: bool) -> bool {
        self.spacing.high > 0.0 || is_fixed && !self.is_exact()
    }

    /// Refuses a place that has no point in an arena of this `size`.
    pub fn check_within(&self, size: Vec2) -> Result<(), BadSetting> {
        let misses = |along: Option<Length>, extent| {
            along.is_some_and(|it| it.high < 0.0 || it.low > extent)
        };
        let cause = "this place is outside the arena; a bare number is in metres";
        require(!misses(self.x, size.x) && !misses(self.y, size.y), "", cause)
    }

    /// Refuses a place that is past the limits.
    pub fn check(&self) -> Result<(), BadSetting> {
        self.x.map_or(Ok(()), |x| x.check("x", COORDINATES))?;
        self.y.map_or(Ok(()), |y| y.check("y", COORDINATES))?;
        self.clearance.check_exact("clearance", GAPS)?;
        self.spacing.check_exact("spacing", GAPS)
    }
}
