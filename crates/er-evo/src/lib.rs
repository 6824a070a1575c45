#![doc = include_str!("../README.md")]

mod adversary;
mod cooperation;
mod es;
mod ga;
mod microbial;
mod optimiser;
mod policy_gradient;
mod race;
mod ranking;
mod rivalry;
mod selection;
mod stages;
mod tournament;
mod transfer;

pub use adversary::Adversary;
pub use cooperation::Cooperation;
pub use er_genome::{BitStrings, Choices, Crossover, EncodesReals, RealVectors, Variation};
pub use es::{Es, EsSettings};
pub use ga::{Ga, GaSettings};
pub use microbial::{Microbial, MicrobialSettings};
pub use optimiser::{Batch, NoFiniteScore, Optimiser};
pub use policy_gradient::{PolicyGradient, PolicyGradientSettings};
pub use race::{Race, Record};
pub use ranking::{Tally, best_first};
pub use rivalry::{Opponents, Rivalry};
pub use selection::Selection;
pub use stages::Stages;
pub use tournament::Tournament;
pub use transfer::{Traffic, Transfer};
