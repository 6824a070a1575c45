//! Things for a controller to be good at, and the formulas that score them.
//!
//! [`ArenaTask`] is any experiment with wheeled robots: a simulation from `er-physics`, judged by
//! the [`formula`]s of a [`Trial`] and changed by [`Rule`]s. It knows no particular experiment.

mod arena;
pub mod formula;
mod routine;
mod rule;
mod signals;
mod trial;

pub use arena::ArenaTask;
pub use routine::{Behaviour, Routine};
pub use rule::{Move, Rule};
pub use trial::{Reward, Trial};
