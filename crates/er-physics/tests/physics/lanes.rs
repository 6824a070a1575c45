use er_lanes::{LANES, LaneSet, Lanes, Seed};
use er_physics::RingKind::{Camera, Infrared, Sonar};
use er_physics::amount::{Length, Ratio};
use er_physics::{Maze, Model, Object, Place, Setup, Simulation, Simulations, World, Zone};

use crate::{ENGINES, wall};

/// Every lane has its own body, sensors and arena, and spends its time in contact.
#[test]
fn a_lane_gives_the_bits_of_a_simulation_on_its_own() {
    let mut world = World::new(0.3, 0.25);
    world.arena.width = Length::between(0.25, 0.4);
    world.walls.push(wall(&[(0.0, 0.1), (0.1, 0.12), (0.05, 0.25)]));
    world.objects.push(Object {
        count: 6.into(),
        radius: Length::between(0.008, 0.013),
        ..Object::default()
    });
    world.maze = Some(Maze { corridor: 0.08.into(), loops: 0.7.into(), seed: None });
    world.zones.push(Zone { light: Some(1.0.into()), ..Zone::new("lamp", 0.1, Place::default()) });
    let mut robot = Model::Khepera.robot();
    (robot.gripper, robot.body.radius) = (true, Length::between(0.02, 0.03));
    robot.count = 3;
    robot.ring(Sonar).range = Length::between(0.1, 0.3);
    robot.ring(Camera);
    (robot.body.wheel_gain, robot.ring(Infrared).range) =
        (Ratio::between(0.8, 1.2), Length::between(0.03, 0.05));

    let policy = |ir: &dyn Fn(usize) -> f32| [0.9 + ir(0), 0.8 + ir(4) - ir(1), ir(2) + 0.3, ir(3)];
    for engine in ENGINES {
        let setup = Setup::new(world.clone(), robot.clone(), engine);
        let mut together = Simulations::new(setup.clone()).unwrap();
        (0..LANES).for_each(|lane| together.reset(lane, Seed(lane as u64)).unwrap());
        let mut alone: Vec<_> =
            (0..LANES as u64).map(|seed| Simulation::new(setup.clone(), seed).unwrap()).collect();

        for step in 0..400 {
            let readings = together.sense(LaneSet::ALL);
            let mut motors = [Lanes::ZERO; 12];
            for (lane, simulation) in alone.iter_mut().enumerate() {
                let own = simulation.sense();
                assert!(
                    own.iter().zip(readings).all(|(own, lanes)| *own == lanes[lane]),
                    "{engine}, step {step}"
                );
                let of_each =
                    own.chunks(own.len() / 3).flat_map(|own| policy(&|sensor| own[sensor]));
                let command: Vec<_> = of_each.collect();
                simulation.step(&command);
                motors.iter_mut().zip(command).for_each(|(motor, value)| motor[lane] = value);
            }
            together.step(LaneSet::ALL, &motors);
            assert!((0..LANES).all(|lane| together.pose(lane, 0) == alone[lane].pose()));

            let (lane, seed) = (step * 7 % LANES, 100 + step as u64);
            if step % 10 == 0 {
                together.reset(lane, Seed(seed)).unwrap();
                alone[lane].reset(seed).unwrap();
            }
        }
    }
}
