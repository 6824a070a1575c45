//! The bounds on amounts that several descriptions share.

use std::ops::RangeInclusive;

/// Positions are `f32`, which at 200 m still resolves 0.02 mm.
pub(crate) const SIZES: RangeInclusive<f32> = 0.001..=200.0;
pub(crate) const GAPS: RangeInclusive<f32> = 0.0..=200.0;
pub(crate) const COORDINATES: RangeInclusive<f32> = -200.0..=200.0;
pub(crate) const MASSES: RangeInclusive<f32> = 0.0001..=10_000.0;
pub(crate) const SHADES: RangeInclusive<f32> = 0.0..=1.0;
pub(crate) const MOST_OBJECTS: u32 = 2_000;
