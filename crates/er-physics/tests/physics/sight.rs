use std::f32::consts::PI;

use er_lanes::{Seed, Stream};
use er_physics::RingKind::{self, Camera, Infrared, Photoreceptor, RangeFinder, Sonar, Whisker};
use er_physics::amount::{Length, Ratio};
use er_physics::{
    Battery, Clutter, EngineKind, Maze, Model, Object, Place, Pose, Response, Ring, Robot, Setup,
    Shape, Simulation, Wall, World, Zone,
};

use crate::{ENGINES, RADIUS, assert_near, both, khepera, wall};

/// A robot with only this ring, which is noiseless.
fn carrying(kind: RingKind, ring: Ring, x: f32, y: f32) -> Robot {
    let inputs = (0..ring.sensors()).map(|number| er_physics::Sensor::Ring(kind, number)).collect();
    Robot {
        rings: [(kind, Ring { noise: 0.0.into(), ..ring })].into(),
        inputs,
        ..khepera(x, y, 0.0)
    }
}

#[track_caller]
fn assert_reads(world: &World, robot: &Robot, expected: &[f32]) {
    for mut simulation in both(world, robot) {
        let readings = simulation.sense();
        assert_eq!(readings.len(), expected.len());
        readings.into_iter().zip(expected).for_each(|(read, &it)| assert_near(read, it, 1e-5));
    }
}

#[test]
fn a_range_finder_gives_the_distance_and_a_sonar_the_least_in_its_cone() {
    let world = World::new(1.0, 2.0);
    let slant = |degrees: f32| 0.3 / libm::cosf(degrees.to_radians()) - RADIUS;
    let ring = |kind: RingKind| Ring {
        range: 1.0.into(),
        ..Ring::at(&[0.0, 45.0, 90.0, 180.0], kind.ring())
    };
    let robot = |kind| carrying(kind, ring(kind), 0.7, 0.5);
    assert_reads(&world, &robot(RangeFinder), &[slant(0.0), slant(45.0), 1.0, 0.7 - RADIUS]);
    assert_reads(&world, &robot(Sonar), &[slant(0.0), slant(37.5), 1.0, 0.7 - RADIUS]);
}

#[test]
fn a_whisker_feels_only_what_it_reaches() {
    let ring = Ring::at(&[0.0, 60.0, 180.0], Whisker.ring());
    assert_reads(&World::new(1.0, 1.0), &carrying(Whisker, ring, 0.95, 0.5), &[1.0, 0.0, 0.0]);
}

#[test]
fn a_camera_sees_shades_from_left_to_right_and_a_photoreceptor_their_mean() {
    let mut world = World::new(1.0, 1.0);
    world.arena.shape = Shape::Unbounded;
    world.walls.push(Wall { shade: 0.75.into(), ..wall(&[(0.9, 0.5), (0.9, 1.0)]) });
    // It spans from 10° to 20° to the left.
    let place = Place::at(0.5 + 0.2 * libm::cosf(PI / 12.0), 0.5 + 0.2 * libm::sinf(PI / 12.0));
    world.objects.push(Object {
        radius: 0.017.into(),
        shade: 0.25.into(),
        place,
        ..Object::default()
    });
    let arc = (PI / 3.0).into();
    let camera = Ring { count: Some(6), arc: Some(arc), ..Camera.ring() };
    assert_reads(&world, &carrying(Camera, camera, 0.5, 0.5), &[0.75, 0.25, 0.75, 0.0, 0.0, 0.0]);
    let eye = Ring { spread: arc, rays: 6, ..Ring::at(&[0.0], Photoreceptor.ring()) };
    assert_reads(&world, &carrying(Photoreceptor, eye.clone(), 0.5, 0.5), &[1.75 / 6.0]);
    let short = Ring { range: 0.3.into(), ..eye };
    assert_reads(&world, &carrying(Photoreceptor, short, 0.5, 0.5), &[0.25 / 6.0]);
}

#[test]
fn a_recorded_response_is_what_a_sensor_reads_square_to_a_wall() {
    let readings = vec![vec![1.0, 0.6, 0.0], vec![0.5, 0.2, 0.1]];
    let response = Some(Response { distances: vec![0.02, 0.04, 0.1], readings });
    for kind in [Infrared, Sonar, RangeFinder] {
        for (gap, [first, second]) in
            [(0.01, [1.0, 0.5]), (0.03, [0.8, 0.35]), (0.07, [0.3, 0.15]), (0.2, [0.0, 0.1])]
        {
            let robot = |bearings: &[f32]| {
                let ring = Ring {
                    response: response.clone(),
                    range: 0.1.into(),
                    ..Ring::at(bearings, kind.ring())
                };
                carrying(kind, ring, 1.0 - RADIUS - gap, 0.5)
            };
            assert_reads(&World::new(1.0, 1.0), &robot(&[0.0, 0.0]), &[first, second]);
            assert_reads(&World::new(1.0, 1.0), &robot(&[0.0]), &[(first + second) / 2.0]);
        }
    }
}

#[test]
fn no_ray_leaves_a_room_by_a_corner_or_along_a_wall() {
    let mut world = World::new(9.0, 9.0);
    world.arena.shade = 0.0.into();
    // From most of these starts, rays meet its corners exactly, or run along a side of the step.
    let room =
        [(4.0, 4.0), (5.0, 4.0), (5.0, 4.5), (5.25, 4.5), (5.25, 5.0), (4.0, 5.0), (4.0, 4.0)];
    world.walls.push(wall(&room));
    let camera = Ring { count: Some(720), arc: None, ..Camera.ring() };
    for mut simulation in both(&world, &carrying(Camera, camera, 4.5, 4.5)) {
        for (x, y) in [4.25, 4.5, 4.75].into_iter().flat_map(|x| [(x, 4.25), (x, 4.5), (x, 4.75)]) {
            for quarters in 0..8_u8 {
                simulation.teleport(0, Pose::new(x, y, f32::from(quarters) * PI / 4.0));
                assert!(simulation.sense().iter().all(|&shade| shade == 1.0), "from ({x}, {y})");
            }
        }
    }
}

fn random_world(stream: &mut Stream, kind: u64) -> World {
    let side = [0.8, 1.5, 4.5, 1.2][kind as usize];
    let (mut world, any) = (World::new(side, side), Ratio::between(0.0, 1.0));
    let point = [Length::between(0.0, side); 2];
    world.arena.shade = any;
    world.walls.push(Wall { points: vec![point; 3], shade: any, ..wall(&[]) });
    let radius = Length::between(0.01, 0.04);
    world.objects.push(Object {
        name: "can".to_owned(),
        count: 6.into(),
        radius,
        shade: any,
        ..Object::default()
    });
    for name in ["a", "b"] {
        let zone = Zone::new(name, stream.between(0.1, 0.5), Place::default());
        world.zones.push(Zone { shade: Some(any), odour: Some(any), light: Some(any), ..zone });
    }
    let size = Length::between(0.03, 0.1);
    match kind {
        0 => world.arena.shape = Shape::Round,
        1 => {
            world.clutter =
                Some(Clutter { count: 8.into(), size, gap: 0.02.into(), shade: any, seed: None })
        }
        2 => world.maze = Some(Maze { corridor: 0.15.into(), loops: 0.3.into(), seed: None }),
        _ => world.arena.shape = Shape::Unbounded,
    }
    world
}

/// A ray that grazes an edge may meet it on one engine alone, so a few readings may differ.
#[test]
fn every_sensor_reads_the_same_on_both_engines_at_random_poses_in_random_worlds() {
    let mut robot = Robot { count: 3, gripper: true, ..Model::EPuck.robot() };
    robot.body.shade = Ratio::between(0.0, 1.0);
    let (effort, start, charge_time) = (1.0.into(), Ratio::between(0.5, 1.0), 1.0.into());
    robot.battery = Some(Battery {
        life: 30.0.into(),
        effort,
        start,
        charger: Some("a".to_owned()),
        charge_time,
    });
    RingKind::ALL.into_iter().for_each(|kind| robot.ring(kind).noise = 0.0.into());
    robot.ring(Infrared).range = Length::between(0.04, 0.1);

    let (mut stream, mut tallies) =
        (Seed(1).stream(), std::collections::BTreeMap::<_, [u32; 3]>::new());
    for seed in 0..200 {
        let world = random_world(&mut stream, seed % 4);
        let mut setup = Setup::with_teams(world, vec![robot.clone()], EngineKind::Fast);
        let singles = setup
            .sensor_groups(0)
            .into_iter()
            .filter(|(name, sensors)| setup.channel(0, sensors[0]).name == *name);
        let (names, sensors): (Vec<_>, Vec<_>) =
            singles.map(|(name, sensors)| (name, sensors[0])).unzip();
        setup.robots[0].inputs = sensors;
        let [mut fast, mut rigid] =
            ENGINES.map(|engine| Simulation::new(Setup { engine, ..setup.clone() }, seed).unwrap());
        for _ in 0..4 {
            for ((name, a), b) in names.iter().cycle().zip(fast.sense()).zip(rigid.sense()) {
                let kind = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
                let [all, unusual, differing] = tallies.entry(kind).or_default();
                *all += 1;
                *unusual +=
                    u32::from(a != 0.0 && a != 1.0 || a == 1.0 && name.starts_with("whisker"));
                *differing += u32::from((a - b).abs() > 1e-3);
            }
            let spin = stream.between(0.0, 1.0);
            [&mut fast, &mut rigid]
                .into_iter()
                .for_each(|one| one.step([[spin, 1.0 - spin, 0.0, 0.0]; 3].as_flattened()));
            rigid
                .poses()
                .into_iter()
                .enumerate()
                .for_each(|(robot, pose)| fast.teleport(robot, pose));
        }
    }
    for (kind, [all, unusual, differing]) in tallies {
        let is_binary =
            ["bumper", "gripper.barrier"].contains(&kind.as_str()) || kind.ends_with(".seen");
        assert!(is_binary || unusual > all / 20, "{kind} read nothing in {all} tries");
        assert!(differing * 2000 <= all, "{kind} differs in {differing} of {all}");
    }
}

#[test]
fn long_rays_follow_robots_and_objects_that_move() {
    let mut robot =
        Robot { count: 4, place: Place::default(), ..carrying(Sonar, Sonar.ring(), 0.0, 0.0) };
    (robot.gripper, robot.heading) = (false, Model::Khepera.robot().heading);
    let [mut fast, mut rigid] = both(&World::new(0.6, 0.6), &robot);
    let (mut stream, mut differing) = (Seed(3).stream(), 0);
    for _ in 0..300 {
        rigid.step(&[(); 8].map(|()| stream.between(0.4, 1.5)));
        rigid.poses().into_iter().enumerate().for_each(|(robot, pose)| fast.teleport(robot, pose));
        differing += fast
            .sense()
            .into_iter()
            .zip(rigid.sense())
            .filter(|(a, b)| (a - b).abs() > 1e-4)
            .count();
    }
    assert!(differing <= 2, "{differing}");
}

#[test]
fn under_a_ceiling_a_wall_is_as_bright_as_the_share_of_the_cone_that_it_fills() {
    let world = World { ceiling: Some(0.2.into()), ..World::new(1.0, 1.0) };
    let eye = Ring { spread: 1.0.into(), rays: 1, ..Ring::at(&[0.0, 180.0], Photoreceptor.ring()) };
    for mut simulation in both(&world, &carrying(Photoreceptor, eye, 0.1, 0.5)) {
        let readings = simulation.sense();
        assert_near(readings[0], 2.0 * libm::atanf(0.1 / (0.9 - RADIUS)), 1e-4);
        assert_near(readings[1], 1.0, 1e-6);
    }
}
