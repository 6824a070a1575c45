//! Sixteen trials at once: the numbers they are computed in and the loop that drives them.
//!
//! Between stages, data is plain: slices of [`Lanes`], one entry per sensor or motor. Inside a
//! stage, a kernel is generic over [`Real`] and enters through [`dispatch!`], which picks the
//! instruction set at run time. Every operation offered here gives the same bits on every
//! instruction set, and on a plain `f32`.
//!
//! ```
//! use er_lanes::{Lanes, Simd, dispatch, maths::logistic};
//!
//! #[inline(always)]
//! fn squash<S: Simd>(simd: S, values: &mut Lanes) {
//!     values.store(logistic(values.load(simd)));
//! }
//!
//! let mut values = Lanes::splat(0.7);
//! dispatch!(simd => squash(simd, &mut values));
//! assert_eq!(values[9], logistic(0.7));
//! ```
//!
//! A kernel and all that it calls must be `#[inline(always)]`, and must not do vector work inside
//! a closure. Otherwise it is compiled for the baseline instruction set and runs many times slower.

mod arithmetic;
mod isa;
mod lanes;
pub mod maths;
mod octet;
pub mod picture;
mod random;
mod real;
pub mod setting;
pub mod tape;
mod trial;
mod vec2;
mod wide;

pub use fearless_simd::Simd;
pub use isa::Isa;
pub use lanes::{LANES, LaneSet, Lanes};
pub use octet::{Eight, Eights, Octet, OctetMask};
pub use random::{Noise, Seed, Stream};
pub use real::Real;
pub use trial::{
    Controller, Job, Life, Outcome, SetupError, Task, begin_trial, load_genome, outcome_of,
    run_lives, run_trials,
};
pub use vec2::{Vec2, signed_area};
pub use wide::{Mask, Wide};

#[doc(hidden)]
pub mod __private {
    pub use crate::isa::level;
    pub use fearless_simd::{Level, dispatch};
}
