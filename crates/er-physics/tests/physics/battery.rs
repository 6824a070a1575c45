use er_physics::{Battery, Object, Place, Robot, Sensor, World, Zone};

use crate::{FORWARD, assert_near, both_reading, khepera};

fn robot(life: f32) -> Robot {
    let battery = Battery {
        life: life.into(),
        effort: 1.0.into(),
        start: 0.5.into(),
        charger: Some("dock".to_owned()),
        charge_time: 2.0.into(),
    };
    Robot { battery: Some(battery), ..khepera(0.1, 0.2, 0.0) }
}

fn world() -> World {
    World { zones: vec![Zone::new("dock", 0.05, Place::at(0.8, 0.2))], ..World::new(1.0, 0.4) }
}

#[test]
fn it_runs_down_with_effort_stops_the_wheels_and_charges_in_its_zone() {
    for mut simulation in both_reading(&[Sensor::Battery], &world(), &robot(10.1)) {
        (0..10).for_each(|_| simulation.step(&[0.5, 0.5, 0.0, 0.0]));
        assert_near(simulation.sense()[0], 0.5 - 1.0 / 10.1, 1e-6);
        // What is left lasts 20.25 steps at full speed.
        (0..40).for_each(|_| simulation.step(&FORWARD));
        assert_eq!(simulation.sense(), [0.0]);
        assert_near(simulation.pose().position.x, 0.31, 1e-4);

        simulation.teleport(0, er_physics::Pose::new(0.8, 0.2, 0.0));
        (0..10).for_each(|_| simulation.step(&[0.5, 0.5, 0.0, 0.0]));
        assert_near(simulation.sense()[0], 0.5, 1e-6);
    }
}

#[test]
fn a_drain_too_small_for_one_step_to_show_still_adds_up() {
    let [mut simulation, _] = both_reading(&[Sensor::Battery], &world(), &robot(1e6));
    (0..10_000).for_each(|_| simulation.step(&[0.5, 0.5, 0.0, 0.0]));
    assert_near(simulation.sense()[0], 0.499, 1e-6);
}

#[test]
fn a_flat_battery_works_no_gripper() {
    let mut world = world();
    world.objects.push(Object { place: Place::at(0.155, 0.2), ..Object::default() });
    for (charge, grasps) in [(0.5, 1.0), (0.0, 0.0)] {
        let mut robot = robot(10.0);
        robot.battery.as_mut().unwrap().start = charge.into();
        for mut simulation in both_reading(&[Sensor::Barrier], &world, &robot) {
            simulation.step(&[0.5, 0.5, 1.0, 0.0]);
            assert_eq!(simulation.sense(), [grasps]);
        }
    }
}
