use er_lanes::{LaneSet, Lanes, Seed};
use er_physics::{
    Aspect, Fact, Object, Place, Pose, Sensor, Setup, Side, Signal, Simulation, Simulations, State,
    Thing, World, Zone,
};

use crate::{ENGINES, FORWARD, assert_near, both, both_reading, khepera};

fn zone(name: &str, x: f32, y: f32) -> Zone {
    Zone::new(name, 0.025, Place::at(x, y))
}

#[test]
fn a_zone_gives_its_distance_and_a_goal_sensor_its_bearing() {
    let world = World {
        zones: vec![zone("home", 0.1, 0.1), zone("goal", 0.5, 0.5)],
        ..World::new(1.2, 1.6)
    };
    for engine in ENGINES {
        let mut setup =
            Setup::new(world.clone(), khepera(0.1, 0.09, std::f32::consts::FRAC_PI_2), engine);
        let sensors = [Aspect::Ahead, Aspect::Left, Aspect::Angle, Aspect::Range]
            .map(|aspect| Signal::Sensor(Sensor::Goal(Thing::Zone(1), aspect)));
        let facts = [(0, Fact::Inside), (1, Fact::Inside), (1, Fact::Distance)]
            .map(|(zone, fact)| Signal::Of(Thing::Zone(zone), fact));
        let indices: Vec<_> =
            sensors.into_iter().chain(facts).map(|signal| setup.watch(0, signal)).collect();
        let mut simulations = Simulations::new(setup).unwrap();
        simulations.reset(0, Seed(0)).unwrap();
        (0..11).for_each(|_| simulations.step(LaneSet::only(0), &FORWARD.map(Lanes::splat)));
        simulations.sense(LaneSet::only(0));
        // The goal is 0.3 m ahead and 0.4 m to the right, in an arena with a diagonal of 2 m.
        for (index, expected) in indices.into_iter().zip([0.8, 0.1, 0.352_416, 0.25, 0.0, 0.0, 0.5])
        {
            assert_near(simulations.signals()[index][0], expected, 1e-5);
        }
    }
}

#[test]
fn waypoints_count_only_in_order_and_go_round() {
    let zones = vec![zone("a", 0.2, 0.2), zone("b", 0.4, 0.2), zone("c", 0.6, 0.2)];
    let world =
        World { zones, route: ["a", "c", "b"].map(str::to_owned).to_vec(), ..World::new(1.0, 0.4) };
    for mut simulation in both(&world, &khepera(0.1, 0.2, 0.0)) {
        let mut visit = |x: f32| {
            simulation.teleport(0, Pose::new(x, 0.2, 0.0));
            (0..2).for_each(|_| simulation.step(&FORWARD));
            simulation.state(State::Waypoints)
        };
        assert_eq!(
            [0.4, 0.2, 0.4, 0.6, 0.2, 0.4, 0.2].map(&mut visit),
            [0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 4.0]
        );
    }
}

#[test]
fn each_tile_is_counted_once_in_each_trial() {
    let world = World { tile: Some(0.1.into()), ..World::new(1.0, 0.4) };
    for mut simulation in both(&world, &khepera(0.155, 0.25, 0.0)) {
        for _ in 0..2 {
            assert_eq!(simulation.state(State::Visited), 1.0);
            (0..30).for_each(|_| simulation.step(&FORWARD));
            assert_eq!(simulation.state(State::Visited), 4.0);
            (0..40).for_each(|_| simulation.step(&[0.0; 4]));
            assert_eq!(simulation.state(State::Visited), 5.0);
            simulation.reset(1).unwrap();
        }
    }
}

#[test]
fn the_floor_shows_the_last_shade_painted_and_odours_add_up() {
    let zones = vec![
        Zone { shade: Some(1.0.into()), odour: Some(2.0.into()), ..zone("under", 0.5, 0.5) },
        Zone { shade: Some(0.25.into()), odour: Some(1.0.into()), ..zone("over", 0.53, 0.5) },
        zone("plain", 0.5, 0.5),
    ];
    let sensors = [Sensor::Floor, Sensor::Odour(Side::Left), Sensor::Odour(Side::Right)];
    for mut simulation in
        both_reading(&sensors, &World { zones, ..World::new(1.0, 1.0) }, &khepera(0.1, 0.1, 0.0))
    {
        for (x, shade) in [(0.4, 0.0), (0.49, 1.0), (0.51, 0.25)] {
            simulation.teleport(0, Pose::new(x, 0.51, 0.0));
            let (readings, out) = (simulation.sense(), crate::RADIUS / 2_f32.sqrt());
            let smell = |source: f32, y: f32| {
                1.0 / (1.0 + ((x + out - source) * (x + out - source) + y * y) / 0.000_625)
            };
            assert_eq!(readings[0], shade);
            for (reading, y) in readings[1..].iter().zip([0.01 + out, 0.01 - out]) {
                assert_near(*reading, 2.0 * smell(0.5, y) + smell(0.53, y), 1e-4);
            }
        }
    }
}

#[test]
fn a_group_of_objects_gives_its_nearest_its_middle_and_how_many_are_in_a_zone() {
    let row = Place {
        x: Some(er_physics::amount::Length::between(0.2, 0.8)),
        y: Some(0.5.into()),
        ..Place::default()
    };
    let group = |name: &str, count: u32| Object {
        name: name.to_owned(),
        count: count.into(),
        place: row,
        ..Object::default()
    };
    let world = World {
        objects: vec![group("can", 6), group("none", 0)],
        zones: vec![Zone::new("west", 0.4, Place::at(0.1, 0.5))],
        ..World::new(3.0, 4.0)
    };
    for engine in ENGINES {
        let mut setup = Setup::new(world.clone(), khepera(0.5, 0.1, 0.0), engine);
        let facts = [
            (0, Fact::Distance),
            (0, Fact::X),
            (0, Fact::Y),
            (0, Fact::Count),
            (0, Fact::In(0)),
            (1, Fact::Distance),
        ];
        let indices =
            facts.map(|(group, fact)| setup.watch(0, Signal::Of(Thing::Objects(group), fact)));
        let mut simulation = Simulation::new(setup, 4).unwrap();
        simulation.step(&[0.5, 0.5, 0.0, 0.0]);
        let xs: Vec<_> = simulation.objects().iter().map(|can| can.centre.x).collect();
        let nearest = xs.iter().map(|x| libm::hypotf(x - 0.5, 0.4)).fold(9.0, f32::min);
        let west = xs.iter().filter(|&&x| x < 0.5).count() as f32;
        let expected = [nearest, xs.iter().sum::<f32>() / 6.0, 0.5, 6.0, west, 5.0];
        indices
            .into_iter()
            .zip(expected)
            .for_each(|(at, it)| assert_near(simulation.signal(at), it, 1e-5));
    }
}

#[test]
fn a_roaming_zone_keeps_its_speed_and_stays_in_the_arena() {
    let lamp = Zone { speed: Some(0.1.into()), ..zone("lamp", 0.1, 0.1) };
    let world = World { zones: vec![lamp], ..World::new(0.4, 0.3) };
    let mut setup = Setup::new(world, khepera(0.1, 0.1, 0.0), ENGINES[0]);
    let indices = [Fact::X, Fact::Y].map(|fact| setup.watch(0, Signal::Of(Thing::Zone(0), fact)));
    let (mut simulations, mut last) = (Simulations::new(setup).unwrap(), [0.1, 0.1]);
    simulations.reset(0, Seed(0)).unwrap();
    for _ in 0..500 {
        simulations.step(LaneSet::only(0), &FORWARD.map(Lanes::splat));
        let [x, y] = indices.map(|index| simulations.signals()[index][0]);
        assert_near(libm::hypotf(x - last[0], y - last[1]), 0.01, 1e-5);
        assert!((0.0..=0.4).contains(&x) && (0.0..=0.3).contains(&y));
        last = [x, y];
    }
}
