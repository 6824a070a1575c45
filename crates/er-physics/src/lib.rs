#![doc = include_str!("../README.md")]

pub mod amount;
mod engine;
mod fast;
mod geometry;
mod gripper;
mod infrared;
mod rigid;
mod robot;
mod scene;
mod setup;
mod signal;
mod simulation;
mod simulations;
mod world;

pub use engine::EngineKind;
pub use geometry::{Disc, Pose};
pub use infrared::Infrared;
pub use robot::{Body, Channel, Model, Robot};
pub use setup::{Extra, Setup};
pub use signal::{Sensor, Signal, State};
pub use simulation::Simulation;
pub use simulations::Simulations;
pub use world::{Arena, Object, ObjectKind, Place, Wall, World};
