use er_lanes::Seed;
use er_physics::{
    EngineKind, Maze, Object, Place, RingKind, Robot, Sensor, Setup, Shape, Simulation, State,
    Wall, WallKind, World, Zone,
};

use crate::{FORWARD, RADIUS, assert_near, both, khepera, wall};

fn anywhere() -> Robot {
    Robot { place: Place::default(), ..khepera(0.0, 0.0, 1.0) }
}

fn maze(side: f32, seed: Option<u64>) -> World {
    World {
        maze: Some(Maze { corridor: 0.1.into(), loops: 0.1.into(), seed }),
        ..World::new(side, side)
    }
}

#[test]
fn the_engines_read_the_same_wherever_the_robot_goes_in_a_maze() {
    let [mut fast, mut rigid] = both(&maze(3.0, None), &anywhere());
    let mut stream = Seed(1).stream();
    for trial in 0..40 {
        fast.reset(trial).unwrap();
        rigid.reset(trial).unwrap();
        for _ in 0..100 {
            let motors = [stream.between(0.5, 1.5), stream.between(0.5, 1.5), 0.0, 0.0];
            rigid.step(&motors);
            fast.teleport(0, rigid.pose());
            let differing = fast
                .sense()
                .into_iter()
                .zip(rigid.sense())
                .take(8)
                .filter(|(a, b)| (a - b).abs() > 2e-3);
            assert_eq!(differing.count(), 0, "trial {trial}");
        }
    }
}

#[test]
fn a_robot_and_its_cans_stay_in_a_pen_of_many_walls() {
    let corner = |at: u8| {
        (
            1.0 + 0.3 * libm::cosf(f32::from(at % 50) * 0.125_66),
            1.0 + 0.3 * libm::sinf(f32::from(at % 50) * 0.125_66),
        )
    };
    let inside = Place {
        x: Some(er_physics::amount::Length::between(0.85, 1.15)),
        y: Some(1.1.into()),
        ..Place::default()
    };
    let world = World {
        walls: vec![wall(&(0..=50).map(corner).collect::<Vec<_>>())],
        objects: vec![Object { count: 6.into(), place: inside, ..Object::default() }],
        ..World::new(2.0, 2.0)
    };
    for mut simulation in both(&world, &khepera(1.0, 0.9, 1.5)) {
        let mut stream = Seed(2).stream();
        for _ in 0..5000 {
            simulation.step(&[stream.between(0.3, 1.5), stream.between(0.7, 1.5), 0.0, 0.0]);
            let from_middle = |at: er_lanes::Vec2| libm::hypotf(at.x - 1.0, at.y - 1.0);
            let overlap = from_middle(simulation.pose().position) + RADIUS - 0.3;
            assert!(overlap < 0.001, "{overlap}");
            assert!(simulation.objects().iter().all(|can| from_middle(can.centre) < 0.3));
        }
    }
}

#[test]
fn a_maze_is_new_in_each_trial_unless_it_has_a_seed() {
    let wall_counts = |seed| {
        let mut simulation =
            Simulation::new(Setup::new(maze(1.0, seed), anywhere(), EngineKind::Fast), 0).unwrap();
        [1, 2, 3, 1]
            .map(|trial| simulation.reset(trial).map(|()| simulation.survey().walls).unwrap())
    };
    let (fresh, fixed) = (wall_counts(None), wall_counts(Some(7)));
    assert!(
        fresh[0] == fresh[3] && fresh != [fresh[0]; 4] && fixed == [fixed[0]; 4],
        "{fresh:?} {fixed:?}"
    );
}

#[test]
fn a_round_arena_holds_the_robot_and_an_unbounded_one_does_not() {
    for (shape, last_x, area) in
        [(Shape::Round, 0.6 - RADIUS, 0.2827), (Shape::Unbounded, 1.3, 0.36)]
    {
        let mut world = World::new(0.6, 0.6);
        world.arena.shape = shape;
        for mut simulation in both(&world, &khepera(0.3, 0.3, 0.0)) {
            (0..100).for_each(|_| simulation.step(&FORWARD));
            assert_near(simulation.pose().position.x, last_x, 5e-4);
            assert_eq!(simulation.state(State::Bumped) == 1.0, shape == Shape::Round);
            assert_near(simulation.survey().free_area, area, 0.001);
        }
    }
}

#[test]
fn nothing_starts_inside_a_solid() {
    // Two that overlap, and go round opposite ways, make up the square from 0.1 to 0.9.
    let halves = [
        [(0.1, 0.1), (0.7, 0.1), (0.7, 0.9), (0.1, 0.9)],
        [(0.3, 0.1), (0.3, 0.9), (0.9, 0.9), (0.9, 0.1)],
    ];
    let walls = halves.map(|corners| Wall { kind: WallKind::Solid, ..wall(&corners) }).to_vec();
    let world = World { walls, ..World::new(1.0, 1.0) };
    let mut simulation =
        Simulation::new(Setup::new(world, anywhere(), EngineKind::Fast), 0).unwrap();
    assert_near(simulation.survey().free_area, 0.36, 0.002);
    for trial in 0..500 {
        simulation.reset(trial).unwrap();
        let at = simulation.pose().position;
        assert!((at.x - 0.5).abs().max((at.y - 0.5).abs()) > 0.4);
    }
}

#[test]
fn a_survey_finds_whether_a_door_is_wide_enough() {
    for (door, is_reached) in [(0.051, false), (0.056, true)] {
        let world = World {
            walls: vec![wall(&[(0.3, 0.0), (0.3, 0.1)]), wall(&[(0.3, 0.1 + door), (0.3, 0.35)])],
            zones: vec![Zone::new("goal", 0.02, Place::at(0.5, 0.2))],
            ..World::new(0.6, 0.35)
        };
        let [fast, _] = both(&world, &khepera(0.1, 0.1, 0.0));
        assert_eq!(fast.survey().reach.unwrap().zones, [is_reached]);
    }
}

/// Objects and robots that are far away change how the near ones are found, and nothing else.
#[test]
fn a_scrum_goes_the_same_way_however_many_bystanders_there_are() {
    let at = |index: u16, across: u16, gap: f32, corner: f32| {
        Place::at(
            corner + gap * f32::from(index % across),
            corner + gap * f32::from(index / across),
        )
    };
    let scrum = |bystanders: u16| {
        let mut world = World::new(4.0, 4.0);
        world.walls.push(wall(&[(0.0, 0.55), (0.55, 0.55), (0.55, 0.0)]));
        let cans = (0..16)
            .map(|index| at(index, 4, 0.04, 0.3))
            .chain((0..bystanders).map(|index| at(index, 12, 0.1, 1.0)));
        world.objects.extend(cans.map(|place| Object { place, ..Object::default() }));
        let places = (0..4)
            .map(|index| at(index, 2, 0.1, 0.1))
            .chain((0..bystanders).map(|index| at(index, 12, 0.1, 2.5)));
        let robots = places.zip(0..).map(|(place, index)| Robot {
            name: format!("r{index}"),
            inputs: (0..8).map(|number| Sensor::Ring(RingKind::Infrared, number)).collect(),
            place,
            ..khepera(0.0, 0.0, 0.7)
        });
        let mut simulation =
            Simulation::new(Setup::with_teams(world, robots.collect(), EngineKind::Fast), 0)
                .unwrap();
        let (mut stream, mut history) = (Seed(1).stream(), Vec::new());
        for _ in 0..1500 {
            let mut motors = [0.5, 0.5, 0.0, 0.0].repeat(4 + usize::from(bystanders));
            for (motor, most) in motors.iter_mut().zip([1.0, 1.0, 0.76, 0.76].repeat(4)) {
                *motor = stream.between(0.45, most);
            }
            simulation.step(&motors);
            let readings = simulation.sense();
            history.extend_from_slice(&readings[..readings.len() * 16 / motors.len()]);
        }
        history
    };
    let alone = scrum(0);
    let close = alone.iter().filter(|&&reading| reading > 0.5).count();
    assert!(close > 1000, "{close} of {}", alone.len());
    assert!(alone == scrum(120));
}
