use std::f32::consts::PI;

use er_lanes::Seed;
use er_physics::{Object, Place, RingKind, Robot, Sensor, Setup, Signal, Simulation, State, World};

use crate::{ENGINES, RADIUS, assert_near, khepera, wall};

const AHEAD: [f32; 2] = [1.0, 1.0];
const STILL: [f32; 2] = [0.5, 0.5];

/// Robots in a row, each at an x with a heading and a mass.
fn row(robots: &[(f32, f32, f32)]) -> [Simulation; 2] {
    let robot = |(index, &(x, heading, mass)): (usize, &(f32, f32, f32))| {
        let mut robot =
            Robot { name: format!("r{index}"), gripper: false, ..khepera(x, 0.2, heading) };
        (robot.body.mass, robot.inputs) = (mass.into(), vec![Sensor::Ring(RingKind::Infrared, 2)]);
        robot
    };
    let robots: Vec<_> = robots.iter().enumerate().map(robot).collect();
    ENGINES.map(|engine| {
        Simulation::new(Setup::with_teams(World::new(1.0, 0.4), robots.clone(), engine), 0).unwrap()
    })
}

fn xs(simulation: &Simulation) -> Vec<f32> {
    simulation.poses().iter().map(|pose| pose.position.x).collect()
}

#[test]
fn a_robot_pushes_another_at_the_speed_that_shares_its_momentum() {
    for (mass, share) in [(0.08, 0.5), (0.02, 0.8)] {
        for mut simulation in row(&[(0.2, 0.0, 0.08), (0.2 + 2.0 * RADIUS, 0.0, mass)]) {
            (0..20).for_each(|_| simulation.step([AHEAD, STILL].as_flattened()));
            assert_near(xs(&simulation)[0], 0.2 + 0.2 * share, 0.004);
            assert_near(xs(&simulation)[1] - xs(&simulation)[0], 2.0 * RADIUS, 0.001);
            assert_eq!([State::Met, State::Bumped].map(|state| simulation.state(state)), [1.0; 2]);
        }
    }
}

#[test]
fn robots_that_meet_head_on_stop_and_sense_each_other_but_never_themselves() {
    for mut simulation in row(&[(0.3, 0.0, 0.08), (0.7, PI, 0.08)]) {
        assert!(simulation.sense().iter().all(|&reading| reading < 1e-9));
        (0..30).for_each(|_| simulation.step([AHEAD, AHEAD].as_flattened()));
        assert_near(xs(&simulation)[0], 0.5 - RADIUS, 0.001);
        assert_near(xs(&simulation)[1], 0.5 + RADIUS, 0.001);
        assert_eq!(simulation.sense(), [1.0, 1.0]);
    }
}

#[test]
fn a_convoy_keeps_its_speed_and_a_row_against_a_wall_holds() {
    for mut simulation in row(&[(0.5, 0.0, 0.08), (0.557, 0.0, 0.08), (0.614, 0.0, 0.08)]) {
        for _ in 0..20 {
            simulation.step([AHEAD; 3].as_flattened());
            assert_eq!(simulation.state(State::Bumped), 0.0);
        }
        assert_near(xs(&simulation)[0], 0.7, 5e-4);
        (0..40).for_each(|_| simulation.step([AHEAD; 3].as_flattened()));
        for (x, radii) in xs(&simulation).into_iter().zip([5.0, 3.0, 1.0]) {
            assert_near(x, 1.0 - radii * RADIUS, 0.004);
        }
    }
}

#[test]
fn a_packed_crowd_stays_apart_and_on_its_side_of_a_wall() {
    let pen = Place { x: Some(er_physics::amount::Length::between(0.0, 0.37)), ..Place::default() };
    let world = World {
        walls: vec![wall(&[(0.4, 0.0), (0.4, 0.4)])],
        objects: vec![Object { count: 4.into(), place: pen, ..Object::default() }],
        ..World::new(0.8, 0.4)
    };
    let robot = Robot { count: 18, gripper: false, place: pen, ..khepera(0.0, 0.0, 0.0) };
    for engine in ENGINES {
        let mut setup = Setup::new(world.clone(), robot.clone(), engine);
        let speeds: Vec<_> =
            (0..18).map(|robot| setup.watch(robot, Signal::State(State::Speed))).collect();
        let (mut simulation, mut stream) = (Simulation::new(setup, 1).unwrap(), Seed(1).stream());
        let (mut least_gap, mut travel) = (1.0_f32, 0.0);
        for _ in 0..500 {
            simulation.step(&[(); 36].map(|()| stream.between(0.4, 1.6)));
            let poses = simulation.poses();
            for (index, at) in poses.iter().map(|pose| pose.position).enumerate() {
                let to_others =
                    poses[..index].iter().map(|other| (other.position - at).length() - RADIUS);
                least_gap = to_others
                    .chain([at.x, at.y, 0.4 - at.x, 0.4 - at.y])
                    .fold(least_gap + RADIUS, f32::min)
                    - RADIUS;
            }
            travel += speeds.iter().map(|&speed| simulation.signal(speed) * 0.1).sum::<f32>();
        }
        assert!(least_gap > -0.002 && travel > 10.0, "{engine}: {least_gap}, {travel}");
    }
}
