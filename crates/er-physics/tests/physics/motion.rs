use er_lanes::Seed;
use er_physics::{Model, Place, Sensor, Side, State, Steering, World};

use crate::{FORWARD, assert_near, both, both_reading, khepera};

#[test]
fn top_speed_and_turn_rate_are_the_presets() {
    let nomad = (Model::Nomad200, [1.0, 0.5], [0.5, 1.0], 0.508, 60_f32.to_radians());
    let wheeled =
        |model, speed: f32, axle: f32| (model, [1.0, 1.0], [0.0, 1.0], speed, 2.0 * speed / axle);
    let presets =
        [wheeled(Model::Khepera, 0.144, 0.053), wheeled(Model::EPuck, 0.129, 0.052), nomad];
    for (model, ahead, round, speed, turn) in presets {
        let mut robot = model.robot();
        (robot.place, robot.heading) = (Place::at(1.0, 1.0), 0.0.into());
        for mut simulation in both(&World::new(3.0, 2.0), &robot) {
            (0..10).for_each(|_| simulation.step(&ahead));
            assert_near(simulation.pose().position.x, 1.0 + speed, 1e-5);
            assert_near(simulation.state(State::Speed), speed, 1e-5);

            (0..10).for_each(|_| simulation.step(&round));
            assert_near(simulation.state(State::East), libm::cosf(turn), 3e-4);
            assert_near(simulation.state(State::North), libm::sinf(turn), 3e-4);
            assert_near(simulation.pose().position.x, 1.0 + speed, 1e-5);
        }
    }
}

#[test]
fn unequal_wheels_follow_the_exact_circle() {
    let (left, right) = (0.02, 0.1);
    let (rate, radius) = ((right - left) / 0.053, 0.053 / 2.0 * (right + left) / (right - left));
    for mut simulation in both(&World::new(1.0, 1.0), &khepera(0.5, 0.5, 0.0)) {
        for step in 1..=100_u8 {
            simulation.step(&[0.6, 1.0, 0.0, 0.0]);
            let (angle, position) = (rate * 0.1 * f32::from(step), simulation.pose().position);
            assert_near(position.x, 0.5 + radius * libm::sinf(angle), 1e-5);
            assert_near(position.y, 0.5 + radius * (1.0 - libm::cosf(angle)), 1e-5);
        }
    }
}

#[test]
fn the_engines_paths_agree_in_free_space() {
    for seed in 0..30 {
        let mut stream = Seed(seed).stream();
        let [mut fast, mut rigid] =
            both(&World::new(3.0, 3.0), &khepera(1.5, 1.5, seed as f32 / 5.0));
        for _ in 0..100 {
            // Beyond 0 and 1, so that full reversals of a wheel are common.
            let motors = [
                stream.between(-0.5, 2.0),
                stream.between(-0.5, 2.0),
                stream.between(0.0, 0.8),
                0.0,
            ];
            fast.step(&motors);
            rigid.step(&motors);
            assert_near((fast.pose().position - rigid.pose().position).length(), 0.0, 5e-5);
        }
    }
}

#[test]
fn weak_wheels_accelerate_a_rigid_robot_as_newton_says() {
    let mut robot = khepera(0.5, 0.5, 0.0);
    (robot.body.mass, robot.body.wheel_force) = (0.5.into(), 0.025.into());
    let [_, mut rigid] = both(&World::new(1.0, 1.0), &robot);
    for step in 1..=15_u8 {
        rigid.step(&FORWARD);
        let unlimited = 2.0 * 0.025 / 0.5 * 0.1 * f32::from(step);
        assert_near(rigid.state(State::Speed), unlimited.min(0.1), 1e-5);
    }
}

#[test]
fn speed_and_turn_commands_drive_the_wheels_that_encoders_read() {
    let mut robot = khepera(0.5, 0.5, 0.0);
    robot.body.steering = Steering::SpeedAndTurn;
    let encoders = [Side::Left, Side::Right].map(Sensor::Encoder);
    for mut simulation in both_reading(&encoders, &World::new(1.0, 1.0), &robot) {
        assert_eq!(simulation.sense(), [0.5, 0.5]);
        simulation.step(&[0.75, 0.875, 0.0, 0.0]);
        assert_eq!(simulation.sense(), [0.375, 1.0]);
        assert_near(simulation.pose().heading.y, libm::sinf(0.0125 / 0.053), 1e-6);
    }
}

#[test]
fn a_lagging_motor_rises_exponentially_and_starts_each_trial_at_rest() {
    let mut robot = khepera(0.5, 0.5, 0.0);
    robot.body.lag = 0.3.into();
    for mut simulation in both(&World::new(1.0, 1.0), &robot) {
        for step in (1..=10_u8).chain(1..=10) {
            if step == 1 {
                simulation.reset(0).unwrap();
            }
            simulation.step(&FORWARD);
            assert_near(
                simulation.state(State::Speed),
                0.1 * (1.0 - libm::expf(-f32::from(step) / 3.0)),
                2e-6,
            );
        }
    }
}

#[test]
fn each_wheel_has_its_own_noise_of_the_stated_size() {
    let mut robot = khepera(50.0, 50.0, 0.0);
    robot.body.wheel_noise = 0.1.into();
    let encoders = [Side::Left, Side::Right].map(Sensor::Encoder);
    for mut simulation in both_reading(&encoders, &World::new(100.0, 100.0), &robot) {
        let difference = |_| {
            simulation.step(&[0.75, 0.75, 0.0, 0.0]);
            simulation.sense()[0] - simulation.sense()[1]
        };
        let variance = (0..4000).map(difference).map(|error| error * error).sum::<f32>() / 4000.0;
        assert_near((variance / 2.0).sqrt(), 0.025, 0.001);
    }
}

#[test]
fn a_weak_left_wheel_turns_the_robot_left() {
    let mut robot = khepera(0.5, 0.5, 0.0);
    (robot.body.left_gain, robot.body.right_gain) = (0.9.into(), 1.1.into());
    for mut simulation in both(&World::new(1.0, 1.0), &robot) {
        (0..10).for_each(|_| simulation.step(&FORWARD));
        assert_near(simulation.state(State::North), libm::sinf(0.02 / 0.053), 1e-4);
    }
}
