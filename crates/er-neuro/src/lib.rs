#![doc = include_str!("../README.md")]

mod anatomy;
mod architecture;
mod coordinated;
mod forward;
mod network;

pub use anatomy::{Lesion, Unit};
pub use architecture::{Architecture, Feedback, Wiring};
pub use coordinated::{Coordinated, Coordination, Module};
pub use network::{Network, Networks};
