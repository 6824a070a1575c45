use er_lanes::Seed;
use er_physics::{ObjectKind, Setup, Simulation, State, World};

use crate::{CAN, ENGINES, FORWARD, RADIUS, arena, assert_near, both, khepera, wall};

#[test]
fn a_wall_stops_the_robot_and_is_felt_only_on_touching() {
    for mut simulation in both(&arena(&[]), &khepera(0.6 - RADIUS - 0.0305, 0.2, 0.0)) {
        for step in 1..=20 {
            simulation.step(&FORWARD);
            assert_eq!(simulation.state(State::Bumped), f32::from(step > 3), "step {step}");
        }
        assert_near(simulation.pose().position.x, 0.6 - RADIUS, 1e-4);
        simulation.step(&[0.0; 4]);
        assert_eq!(simulation.state(State::Crashed), 0.0);
    }
}

#[test]
fn passing_a_can_is_a_bump_only_if_the_body_reaches_it() {
    for (gap, touches) in [(0.0003, false), (-0.0006, true)] {
        for offset in [0.0, 0.002, 0.005, 0.008] {
            let world = arena(&[(0.2 + offset, 0.15 + RADIUS + CAN + gap)]);
            for mut simulation in both(&world, &khepera(0.1, 0.15, 0.0)) {
                let bumped = (0..20).any(|_| {
                    simulation.step(&FORWARD);
                    simulation.state(State::Bumped) == 1.0
                });
                assert_eq!(bumped, touches, "gap {gap}, offset {offset}");
            }
        }
    }
}

#[test]
fn sliding_along_a_wall_of_many_pieces_is_smooth() {
    let pieces: Vec<_> = (0..=40_u8).map(|corner| (f32::from(corner) * 0.0147, 0.1)).collect();
    let world = World { walls: vec![wall(&pieces)], ..arena(&[]) };
    for mut simulation in both(&world, &khepera(0.05, 0.1 + RADIUS, -0.5)) {
        simulation.step(&FORWARD);
        for _ in 0..50 {
            let before = simulation.pose().position;
            simulation.step(&FORWARD);
            let after = simulation.pose().position;
            assert_near(after.x - before.x, 0.01 * libm::cosf(0.5), 1e-4);
            assert_near(after.y, 0.1 + RADIUS, 2e-4);
        }
    }
}

#[test]
fn a_wedge_holds_the_robot_where_it_touches_both_sides() {
    for half_width in [0.04, 0.1] {
        let wedge = wall(&[(0.1, 0.175 + half_width), (0.5, 0.175), (0.1, 0.175 - half_width)]);
        let world = World { walls: vec![wedge], ..arena(&[]) };
        let from_tip = RADIUS * libm::hypotf(0.4, half_width) / half_width;
        for mut simulation in both(&world, &khepera(0.11, 0.18, 0.05)) {
            (0..200).for_each(|_| simulation.step(&FORWARD));
            assert_near(simulation.pose().position.x, 0.5 - from_tip, 0.005);
            assert_near(simulation.pose().position.y, 0.175, 0.001);
        }
    }
}

#[test]
fn no_speed_or_step_takes_a_robot_through_a_thin_wall() {
    let world = World {
        walls: vec![wall(&[(0.0, 0.0), (0.6, 0.35)])],
        ..arena(&[(0.4, 0.1), (0.45, 0.1)])
    };
    for engine in ENGINES {
        for (speed, step, steps) in [
            (0.1, 0.1, 1500),
            (5.0, 0.1, 150),
            (0.1, 60.0, 10),
            (100.0, 0.001, 500),
            (100.0, 0.1, 10),
        ] {
            let mut robot = khepera(0.5, 0.06, 2.0);
            (robot.gripper, robot.body.top_speed, robot.body.wheel_force) =
                (false, speed.into(), 1e6.into());
            let setup = Setup { step: step.into(), ..Setup::new(world.clone(), robot, engine) };
            let (mut simulation, mut stream) =
                (Simulation::new(setup, 0).unwrap(), Seed(1).stream());
            for _ in 0..steps {
                simulation.step(&[stream.between(0.7, 1.5), stream.between(0.7, 1.5)]);
                let at = simulation.pose().position;
                let is_inside = at.x < 0.6 && at.y > 0.0 && at.y < at.x * 0.35 / 0.6;
                assert!(is_inside, "{engine} at {speed} m/s and {step} s reached {at:?}");
            }
        }
    }
}

#[test]
fn a_pushed_can_goes_ahead_and_stops_when_the_robot_does() {
    for mut simulation in both(&arena(&[(0.2, 0.15), (0.24, 0.15)]), &khepera(0.1, 0.15, 0.0)) {
        (0..20).for_each(|_| simulation.step(&FORWARD));
        let (front, pushed) = (simulation.pose().position.x + RADIUS, simulation.objects());
        assert_near(front, 0.3 + RADIUS, 0.015);
        assert_near(pushed[0].centre.x, front + CAN, 0.001);
        assert_near(pushed[1].centre.x, front + 3.0 * CAN, 0.002);

        (0..5).for_each(|_| simulation.step(&[0.0; 4]));
        assert_near(simulation.objects()[1].centre.x, pushed[1].centre.x, 0.002);
    }
}

#[test]
fn a_can_that_is_fixed_or_against_a_wall_stops_the_robot() {
    for (kind, last_x) in [(ObjectKind::Fixed, 0.5), (ObjectKind::Pushable, 0.6 - CAN)] {
        let mut world = arena(&[(0.5, 0.15)]);
        world.objects[0].kind = kind;
        for mut simulation in both(&world, &khepera(0.4, 0.15, 0.0)) {
            (0..40).for_each(|_| simulation.step(&FORWARD));
            assert_near(simulation.objects()[0].centre.x, last_x, 0.001);
            assert_near(simulation.pose().position.x, last_x - CAN - RADIUS, 0.002);
        }
    }
}

#[test]
fn on_rigid_the_floor_holds_a_can_that_is_too_heavy_for_the_wheels() {
    // The wheels push with 0.6 N, and friction holds 0.4 of a can's weight.
    let travel = |mass: f32| {
        let mut world = arena(&[(0.2, 0.15)]);
        world.objects[0].mass = mass.into();
        let [_, mut rigid] = both(&world, &khepera(0.15, 0.15, 0.0));
        (0..21).for_each(|_| rigid.step(&FORWARD));
        rigid.objects()[0].centre.x - 0.2
    };
    assert!(travel(0.02) > 0.15, "{}", travel(0.02));
    assert!(travel(2.0) < 0.01, "{}", travel(2.0));
}
