//! Things for a controller to be good at, and the formulas that score them.
//!
//! [`ArenaTask`] is any experiment with a wheeled robot: a simulation from `er-physics`, judged by
//! the [`formula`]s of a [`Trial`] and changed by [`Rule`]s. It knows no particular experiment.

mod arena;
pub mod formula;
mod trial;

pub use arena::ArenaTask;
pub use trial::{Rule, Trial};
