use er_lanes::Seed;
use er_physics::State::{self, *};
use er_physics::{Object, ObjectKind, Place, Pose, Robot, Setup, Signal, Simulation, World};

use crate::{CAN, ENGINES, FORWARD, RADIUS, arena, assert_near, both, khepera};

const PICK: [f32; 4] = [1.0, 0.0, 0.8, 0.0];
const RELEASE: [f32; 4] = [1.0, 0.0, 0.0, 0.8];

fn events(simulation: &Simulation) -> Vec<State> {
    let all = [Bumped, Crashed, Struck, GraspedWall, Grasped, Released, DroppedInside];
    all.into_iter().filter(|&event| simulation.state(event) == 1.0).collect()
}

/// What picking up does on each engine, with cans so far ahead and to the left once it backs off.
fn pick_among(cans: &[(f32, f32)]) -> [Vec<State>; 2] {
    let cans: Vec<_> = cans.iter().map(|(ahead, left)| (0.29 + ahead, 0.175 + left)).collect();
    both(&arena(&cans), &khepera(0.3, 0.175, 0.0)).map(|mut simulation| {
        simulation.step(&PICK);
        events(&simulation)
    })
}

#[test]
fn both_engines_follow_the_fingers_geometry_wherever_the_can_is() {
    let distance_to = |x: f32, y: f32, from: f32, to: f32| libm::hypotf(x - x.clamp(from, to), y);
    for ahead in (0..33_u8).map(|step| 0.0493 + f32::from(step) * 0.00131) {
        for left in (-30..=30_i8).map(|step| f32::from(step) * 0.00127) {
            let expected = if distance_to(ahead, left.abs() - 0.025, 0.0425, 0.0775) < CAN {
                vec![Crashed, Struck]
            } else if distance_to(ahead, left, 0.0425, 0.0645) < CAN {
                vec![Grasped]
            } else {
                vec![]
            };
            assert_eq!(
                pick_among(&[(ahead, left)]),
                [expected.clone(), expected],
                "at {ahead}, {left}"
            );
        }
    }
}

#[test]
fn a_neighbour_under_a_finger_is_struck_and_one_behind_the_can_is_not() {
    assert_eq!(pick_among(&[(0.06, 0.0), (0.08, 0.02)]), [[Crashed, Struck]; 2]);
    assert_eq!(pick_among(&[(0.06, 0.003), (0.084, 0.0)]), [[Grasped]; 2]);
    assert_eq!(pick_among(&[(0.051, 0.003), (0.075, -0.002)]), [[Grasped]; 2]);
}

#[test]
fn a_can_is_lifted_carried_and_put_over_the_wall() {
    for mut simulation in both(&arena(&[(0.355, 0.18)]), &khepera(0.3, 0.175, 0.0)) {
        simulation.step(&PICK);
        assert_near(simulation.pose().position.x, 0.29, 2e-4);
        assert_eq!(simulation.sense()[8], 1.0);
        assert!(simulation.objects().is_empty() && simulation.sense()[2] < 1e-9);
        assert_eq!(
            [Holding, Removed, Remaining].map(|state| simulation.state(state)),
            [1.0, 0.0, 1.0]
        );

        (0..26).for_each(|_| simulation.step(&FORWARD));
        simulation.step(&RELEASE);
        assert_eq!(events(&simulation), [Released]);
        assert_eq!(
            [Holding, Removed, Remaining].map(|state| simulation.state(state)),
            [0.0, 1.0, 0.0]
        );
        assert!(simulation.objects().is_empty());
    }
}

#[test]
fn backing_off_is_no_faster_than_the_wheels() {
    for (top_speed, gain, travel) in [(0.144, 1.0, 0.01), (0.03, 1.0, 0.003), (0.1, 0.0, 0.0)] {
        let mut robot = khepera(0.3, 0.175, 0.0);
        (robot.body.top_speed, robot.body.wheel_gain) = (top_speed.into(), gain.into());
        for mut simulation in both(&arena(&[]), &robot) {
            simulation.step(&PICK);
            assert_near(simulation.pose().position.x, 0.3 - travel, 1e-6);
        }
    }
}

#[test]
fn a_can_dropped_inside_is_reported_and_seen_at_once() {
    for mut simulation in both(&arena(&[(0.355, 0.175)]), &khepera(0.3, 0.175, 0.0)) {
        simulation.step(&PICK);
        simulation.step(&RELEASE);
        assert_eq!(events(&simulation), [Released, DroppedInside]);
        assert_near(simulation.objects()[0].centre.x, 0.355, 2e-4);
        assert!(simulation.sense()[2] > 0.05);
        assert_eq!([Removed, Remaining].map(|state| simulation.state(state)), [0.0, 1.0]);
    }
}

#[test]
fn picking_up_near_a_wall_or_at_a_post_grasps_the_wall() {
    let mut world = arena(&[(0.2, 0.175)]);
    world.objects[0].kind = ObjectKind::Fixed;
    for mut simulation in both(&world, &khepera(0.3, 0.175, 0.0)) {
        for (x, expected) in [(0.504, &[][..]), (0.506, &[GraspedWall]), (0.15, &[GraspedWall])] {
            simulation.teleport(0, Pose::new(x, 0.175, 0.0));
            simulation.step(&PICK);
            assert_eq!(events(&simulation), expected, "at {x}");
        }
    }
}

#[test]
fn ten_thousand_cycles_of_grip_ram_and_release_stay_bounded() {
    let cans = Object { count: 12.into(), ..Object::default() };
    let world = World { objects: vec![cans], ..World::new(0.35, 0.3) };
    for (engine, count) in ENGINES.into_iter().flat_map(|engine| [(engine, 1), (engine, 2)]) {
        let robot = Robot { count, place: Place::default(), ..khepera(0.0, 0.0, 0.0) };
        let mut setup = Setup::new(world.clone(), robot, engine);
        let holds: Vec<_> =
            (0..count).map(|robot| setup.watch(robot, Signal::State(Holding))).collect();
        let mut simulation = Simulation::new(setup, 0).unwrap();
        let (mut stream, mut grasps) = (Seed(2).stream(), 0.0);
        for cycle in 0..10_000 {
            if cycle % 200 == 0 {
                simulation.reset(cycle).unwrap();
            }
            let ram =
                [(); 2].map(|()| [stream.between(0.0, 2.0), stream.between(0.0, 2.0), 0.0, 0.0]);
            for motors in [[PICK; 2], ram, ram, ram, [RELEASE; 2]] {
                simulation.step(motors.as_flattened());
                grasps += simulation.state(Grasped);
            }
            let (at, cans) = (simulation.poses()[count - 1].position, simulation.objects());
            let margin = RADIUS - 0.002;
            assert!(
                at.x > margin && at.x < 0.35 - margin && at.y > margin && at.y < 0.3 - margin,
                "{engine}: {at:?}"
            );
            let is_inside = |x: f32, y: f32| (0.0..=0.35).contains(&x) && (0.0..=0.3).contains(&y);
            assert!(
                cans.iter().all(|can| is_inside(can.centre.x, can.centre.y)),
                "{engine} {cycle}: {cans:?}"
            );
            assert!(holds.iter().all(|&holds| simulation.signal(holds) == 0.0));
            assert_eq!(cans.len() as f32 + simulation.state(Removed), 12.0);
        }
        assert!(grasps > 100.0, "{engine} grasped only {grasps} times");
    }
}

#[test]
fn of_two_robots_that_reach_for_one_can_the_first_gets_it() {
    // Their fingers would cross, so they come from opposite sides.
    let robots = [("west", 0.24, 0.0), ("east", 0.36, std::f32::consts::PI)]
        .map(|(name, x, heading)| Robot { name: name.to_owned(), ..khepera(x, 0.175, heading) });
    for engine in ENGINES {
        let mut setup = Setup::with_teams(arena(&[(0.3, 0.175)]), robots.to_vec(), engine);
        let holds = [0, 1].map(|robot| setup.watch(robot, Signal::State(Holding)));
        let mut simulation = Simulation::new(setup, 0).unwrap();
        simulation.step([PICK; 2].as_flattened());
        assert_eq!(holds.map(|index| simulation.signal(index)), [1.0, 0.0], "{engine}");
        assert!(simulation.objects().is_empty());
    }
}
