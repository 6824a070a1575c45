//! Summaries and comparisons of one score for each of several runs. None assumes a distribution.
//!
//! A sample may hold infinities, such as the steps of a run that never succeeded, but not NaN.

mod estimates;
mod ranks;

pub use self::estimates::{Estimate, Sample};
pub use self::ranks::{RankTest, holm};
