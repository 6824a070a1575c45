#![doc = include_str!("../README.md")]

mod adversary;
mod cma;
mod cooperation;
mod es;
mod explorer;
mod ga;
mod map_elites;
mod microbial;
mod neat;
mod novelty;
mod nsga;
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
pub use cma::{Cma, CmaSettings, Restart};
pub use cooperation::Cooperation;
pub use er_genome::{
    BitStrings, Choices, Crossover, EncodesReals, Kinship, RealVectors, Variation,
};
pub use es::{Es, EsSettings};
pub use explorer::{Explorer, Specimen};
pub use ga::{Ga, GaSettings};
pub use map_elites::{MapElites, MapElitesSettings};
pub use microbial::{Microbial, MicrobialSettings};
pub use neat::{Neat, NeatSettings};
pub use novelty::{Novelty, NoveltySettings};
pub use nsga::Nsga;
pub use optimiser::{Batch, NoFiniteScore, Optimiser};
pub use policy_gradient::{PolicyGradient, PolicyGradientSettings};
pub use race::{Race, Record};
pub use ranking::{Tally, best_first};
pub use rivalry::{Opponents, Rivalry};
pub use selection::Selection;
pub use stages::Stages;
pub use tournament::Tournament;
pub use transfer::{Traffic, Transfer};
