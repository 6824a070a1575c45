#![doc = include_str!("../README.md")]

mod es;
mod ga;
mod optimiser;
mod race;
mod ranking;
mod selection;
mod stages;

pub use er_genome::{BitStrings, Crossover, EncodesReals, RealVectors, Variation};
pub use es::{Es, EsSettings};
pub use ga::{Ga, GaSettings};
pub use optimiser::{Batch, NoFiniteScore, Optimiser};
pub use race::{Race, Record};
pub use ranking::{Tally, best_first};
pub use selection::Selection;
pub use stages::Stages;
