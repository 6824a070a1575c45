//! Things for a controller to be good at, and the formulas that score them.
//!
//! [`ArenaTask`] is any experiment with wheeled robots: a simulation from `er-physics`, judged by
//! the [`formula`]s of a [`Trial`] and changed by [`Rule`]s. It knows no particular experiment.
//! A [`Rig`] is any other task, such as a body with legs or a [`Puzzle`], judged by the same formulas.

mod arena;
mod cues;
mod examples;
pub mod formula;
mod legs;
mod lifting;
mod mountain_car;
mod navigator;
mod poles;
mod puzzles;
mod referee;
mod rig;
mod routine;
mod rule;
mod signals;
mod trial;

pub use arena::ArenaTask;
pub use examples::Example;
pub use legs::{Crawler, FootPath, FootPaths, Leg, Locus, Quadruped};
pub use navigator::Labyrinth;
pub use puzzles::{Board, Cells, Grid, Payday, Puzzle, TaxiRules};
pub use rig::{Ports, Rig, RigKind};
pub use routine::{Behaviour, Routine};
pub use rule::{Move, Rule};
pub use trial::{Exchange, Reward, Trial};
