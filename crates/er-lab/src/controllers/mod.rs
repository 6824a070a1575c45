//! The kinds of controller: their designs, their genomes, and how they are bred and run.

mod breeder;
mod circuits;
mod design;
mod driver;
mod form;
mod gauges;
mod genome;
mod notation;
mod parts;
mod section;
mod teams;
mod weights;

pub(crate) use self::breeder::Breeder;
pub use self::design::{Design, Interface, Repertoire};
pub use self::form::Form;
pub use self::genome::{Genome, Mind, Program};
pub(crate) use self::parts::{Genes, Part, Parts};
pub(crate) use self::section::ControllerSection;
pub(crate) use self::teams::{controller, reports};
