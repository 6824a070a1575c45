use std::f32::consts::PI;

use er_lanes::Seed;
use er_physics::RingKind::Light;
use er_physics::{Object, Place, Pose, Ring, Robot, Sensor, World, Zone};

use crate::{RADIUS, assert_near, both, khepera, wall};

fn robot(bearings: &[f32], x: f32, y: f32) -> Robot {
    let mut robot = khepera(x, y, 0.0);
    *robot.ring(Light) = Ring { noise: 0.0.into(), ..Ring::at(bearings, Light.ring()) };
    robot.inputs = (0..bearings.len()).map(|number| Sensor::Ring(Light, number)).collect();
    robot
}

fn lit_from(x: f32, y: f32) -> World {
    let lamp = Zone { light: Some(2.0.into()), ..Zone::new("lamp", 0.1, Place::at(x, y)) };
    World { zones: vec![lamp], ..World::new(2.0, 2.0) }
}

#[test]
fn light_fades_with_the_square_of_distance_and_the_cosine_of_the_angle() {
    for mut simulation in both(&lit_from(1.0, 0.5), &robot(&[0.0, 60.0, 90.0, 180.0], 0.5, 0.5)) {
        for (reading, degrees) in simulation.sense().into_iter().zip([0.0_f32, 60.0, 90.0, 180.0]) {
            let (sin, cos) = libm::sincosf(degrees.to_radians());
            let (x, y) = (0.5 - RADIUS * cos, -RADIUS * sin);
            let cosine = (x * cos + y * sin) / libm::hypotf(x, y);
            assert_near(reading, 2.0 / (1.0 + (x * x + y * y) / 0.01) * cosine.max(0.0), 1e-6);
        }
    }
}

#[test]
fn objects_and_robots_cast_shadows_and_a_lamp_that_is_off_gives_nothing() {
    let mut dark = [lit_from(1.0, 0.5), lit_from(1.0, 0.5)];
    dark[0].objects.push(Object { place: Place::at(0.8, 0.505), ..Object::default() });
    dark[1].zones[0].on = false;
    for mut simulation in dark.iter().flat_map(|world| both(world, &robot(&[0.0], 0.5, 0.5))) {
        assert_eq!(simulation.sense(), [0.0]);
    }
    let pair = Robot { count: 2, place: Place::default(), ..robot(&[0.0], 0.0, 0.0) };
    for mut simulation in both(&lit_from(1.0, 0.5), &pair) {
        (0..2).for_each(|robot| simulation.teleport(robot, Pose::new([0.5, 0.7][robot], 0.5, 0.0)));
        std::assert_matches!(simulation.sense()[..], [0.0, lit] if lit > 0.1);
    }
}

#[test]
fn light_never_crosses_a_wall_even_at_a_corner() {
    let mut world = lit_from(1.0, 1.0);
    let corners =
        [(0.75, 0.75), (1.25, 0.75), (1.25, 1.25), (1.0, 1.125), (0.75, 1.25), (0.75, 0.75)];
    world.walls.push(wall(&corners));
    for mut simulation in both(&world, &robot(&[0.0, 120.0, 240.0], 0.9, 0.9)) {
        assert!(simulation.sense().iter().sum::<f32>() > 0.5);
        let mut stream = Seed(1).stream();
        for (x, y) in corners.into_iter().cycle().take(6000) {
            // In line with the lamp and a corner, but for rounding.
            let out = stream.between(1.5, 3.5);
            simulation.teleport(
                0,
                Pose::new(1.0 + (x - 1.0) * out, 1.0 + (y - 1.0) * out, stream.between(-PI, PI)),
            );
            assert_eq!(simulation.sense(), [0.0; 3]);
        }
    }
}
