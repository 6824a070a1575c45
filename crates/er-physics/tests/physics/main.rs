//! Both engines against closed forms, hardware figures and each other.

mod battery;
mod contact;
mod crowds;
mod faults;
mod genes;
mod gripper;
mod infrared;
mod landmarks;
mod lanes;
mod large_worlds;
mod layout;
mod light;
mod linkage;
mod motion;
mod sight;

use er_physics::RingKind::Infrared;
use er_physics::{
    EngineKind, Model, Object, Place, Robot, Sensor, Setup, Simulation, Wall, WallKind, World,
};

const ENGINES: [EngineKind; 2] = [EngineKind::Fast, EngineKind::Rigid];
const RADIUS: f32 = 0.0275;
const CAN: f32 = 0.0115;
const FORWARD: [f32; 4] = [1.0, 1.0, 0.0, 0.0];

/// A noiseless Khepera with a gripper, which rolls 10 mm in a step.
fn khepera(x: f32, y: f32, heading: f32) -> Robot {
    let mut robot = Model::Khepera.robot();
    (robot.place, robot.heading, robot.gripper) = (Place::at(x, y), heading.into(), true);
    (robot.body.top_speed, robot.ring(Infrared).noise) = (0.1.into(), 0.0.into());
    robot
}

/// Nolfi's arena, with cans at these points.
fn arena(cans: &[(f32, f32)]) -> World {
    let can = |&(x, y): &(f32, f32)| Object { place: Place::at(x, y), ..Object::default() };
    World { objects: cans.iter().map(can).collect(), ..World::new(0.6, 0.35) }
}

fn wall(points: &[(f32, f32)]) -> Wall {
    Wall::new(points.iter().map(|&point| point.into()), WallKind::Thin)
}

/// The same trial on each engine.
fn both(world: &World, robot: &Robot) -> [Simulation; 2] {
    ENGINES
        .map(|engine| Simulation::new(Setup::new(world.clone(), robot.clone(), engine), 0).unwrap())
}

/// As [`both`], reading only `sensors`.
fn both_reading(sensors: &[Sensor], world: &World, robot: &Robot) -> [Simulation; 2] {
    both(world, &Robot { inputs: sensors.to_vec(), ..robot.clone() })
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
