#![doc = include_str!("../README.md")]

pub mod amount;
mod arena;
mod builder;
mod engine;
mod fast;
mod faults;
mod geometry;
mod gripper;
mod infrared;
mod landmarks;
mod maze;
mod rigid;
mod robot;
mod scene;
mod setup;
mod signal;
mod simulation;
mod simulations;
mod survey;
mod walls;
mod wheels;
mod world;

pub use arena::{Arena, Shape};
pub use engine::EngineKind;
pub use faults::{Fault, FaultKind};
pub use geometry::{Disc, Pose};
pub use infrared::Infrared;
pub use maze::Maze;
pub use robot::{Body, Channel, Model, Robot, Steering};
pub use setup::{Extra, Setup};
pub use signal::{Aspect, Sensor, Side, Signal, State, ZoneFact};
pub use simulation::Simulation;
pub use simulations::Simulations;
pub use survey::{Reach, Survey};
pub use world::{Object, ObjectKind, Place, Wall, WallKind, World, Zone};
