#![doc = include_str!("../README.md")]

mod anatomy;
mod architecture;
mod forward;
mod network;

pub use anatomy::{Lesion, Unit};
pub use architecture::{Architecture, Feedback, Wiring};
pub use network::{Network, Networks};
