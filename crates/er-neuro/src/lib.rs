#![doc = include_str!("../README.md")]

mod anatomy;
mod architecture;
mod circuit;
mod coordinated;
mod duplication;
mod forward;
mod network;
mod taping;
mod tiles;
mod weights;

pub use anatomy::{Lesion, Unit};
pub use architecture::{Architecture, Feedback, Wiring};
pub use circuit::{
    Blueprint, Circuit, CircuitBreeder, CircuitSettings, Circuits, Ctrnn, Dynamics, GrowthSettings,
    Layout, Link, NeatBreeder, Neuron, Plasticity, Ranges, Rule, RunningCircuit, Sensing, Sharing,
    Source,
};
pub use coordinated::{Coordinated, Coordination, Module};
pub use duplication::Modules;
pub use network::{Network, Networks};
