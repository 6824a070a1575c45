#![doc = include_str!("../README.md")]

mod architecture;
mod forward;
mod network;

pub use architecture::{Architecture, Feedback, Wiring};
pub use network::{Network, Networks};
