use er_lanes::Seed;
use er_physics::amount::{Count, Length};
use er_physics::{
    Clutter, EngineKind, Extra, Fact, Model, Object, ObjectKind, Place, Setup, Signal, Simulation,
    Simulations, Thing, World, Zone,
};

use crate::{CAN, RADIUS, khepera};

fn scattered(count: Count, place: Place) -> Setup {
    let cans = Object { name: "can".to_owned(), count, place, ..Object::default() };
    let world = World { objects: vec![cans], ..World::new(0.6, 0.35) };
    Setup::new(world, Model::Khepera.robot(), EngineKind::Fast)
}

#[test]
fn things_go_anywhere_that_keeps_their_gaps() {
    let place = Place { clearance: 0.06.into(), spacing: 0.01.into(), ..Place::default() };
    let mut simulation = Simulation::new(scattered(Count { low: 2, high: 5 }, place), 0).unwrap();
    let (mut to_wall, mut to_other, mut counts) = (1.0_f32, 1.0_f32, [0; 6]);
    for seed in 0..3000 {
        simulation.reset(seed).unwrap();
        let cans = simulation.objects();
        counts[cans.len()] += 1;
        for (index, can) in cans.iter().enumerate() {
            let at = can.centre;
            to_wall = to_wall.min(at.x.min(0.6 - at.x).min(at.y).min(0.35 - at.y) - CAN);
            to_other = to_other.min((at - simulation.pose().position).length() - CAN - RADIUS);
            to_other = cans[..index]
                .iter()
                .map(|other| (at - other.centre).length() - 2.0 * CAN)
                .fold(to_other, f32::min);
        }
    }
    assert!((0.059_99..0.0605).contains(&to_wall), "{to_wall}");
    assert!((0.009_99..0.0105).contains(&to_other), "{to_other}");
    assert!(
        counts[..2] == [0, 0] && counts[2..].iter().all(|count| (650..850).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_crowded_world_is_refused_with_the_cause() {
    let refusal = |setup| Simulation::new(setup, 0).err().unwrap().to_string();
    assert!(
        refusal(scattered(900.into(), Place::default()))
            .starts_with("world.object.0.place: the world is too crowded")
    );
    assert!(refusal(scattered(1.into(), Place::at(0.7, 0.1))).contains("outside the arena"));
    let too_wide = Place { clearance: 0.2.into(), ..Place::default() };
    assert!(refusal(scattered(1.into(), too_wide)).contains("wider than the arena"));
}

#[test]
fn an_extra_is_stood_clear_of_the_robot_within_its_area() {
    let mut setup = scattered(0.into(), Place::default());
    setup.robots[0] = khepera(0.3, 0.175, 0.0);
    setup.extras.push(Extra {
        object: "can".to_owned(),
        ahead: Length::exactly(0.065),
        within: 0.06.into(),
    });
    let mut simulations = Simulations::new(setup).unwrap();
    simulations.reset(3, Seed(0)).unwrap();
    assert_eq!(simulations.objects(3).count(), 0);
    for _ in 0..200 {
        simulations.bring_in(3, 0, 0);
        let [can] = simulations.objects(3).collect::<Vec<_>>()[..] else { panic!("not one can") };
        let offset = can.centre - simulations.pose(3, 0).position;
        assert!((offset.x - 0.065).abs() < 0.060_01 && offset.y.abs() < 0.060_01);
        assert!(offset.length() > RADIUS + CAN - 1e-5);
    }
}

#[test]
fn clutter_is_new_in_each_trial_and_never_closes_a_way() {
    let clutter = |count: u32| Clutter {
        count: count.into(),
        size: Length::between(0.04, 0.12),
        gap: 0.06.into(),
        shade: 1.0.into(),
        seed: None,
    };
    let room = |count| World {
        clutter: Some(clutter(count)),
        zones: vec![Zone::new("goal", 0.01, Place::at(0.8, 0.8))],
        ..World::new(1.0, 1.0)
    };
    let start = |count| {
        Simulation::new(Setup::new(room(count), khepera(0.2, 0.2, 0.0), EngineKind::Fast), 0)
    };
    let mut simulation = start(12).unwrap();
    let areas = [1, 2, 3, 1].map(|seed| {
        simulation.reset(seed).unwrap();
        let survey = simulation.survey();
        assert_eq!((survey.walls, survey.reach.unwrap().zones), (4 + 12 * 4, vec![true]));
        // The mean box is 8 cm square.
        assert!((survey.free_area - (1.0 - 12.0 * 0.0064)).abs() < 0.03);
        survey.free_area
    });
    assert!(areas[0] == areas[3] && areas[0] != areas[1]);
    assert!(
        start(100)
            .err()
            .unwrap()
            .to_string()
            .starts_with("world.clutter.count: the world is too crowded")
    );
}

#[test]
fn a_random_zone_is_never_inside_a_fixed_object() {
    let post = Object {
        kind: ObjectKind::Fixed,
        radius: 0.15.into(),
        place: Place::at(0.3, 0.3),
        ..Object::default()
    };
    let world = World {
        objects: vec![post],
        zones: vec![Zone::new("lamp", 0.01, Place::default())],
        ..World::new(0.6, 0.6)
    };
    let mut setup = Setup::new(world, khepera(0.05, 0.05, 0.0), EngineKind::Fast);
    let facts = [Fact::X, Fact::Y];
    let indices = facts.map(|fact| setup.watch(0, Signal::Of(Thing::Zone(0), fact)));
    let mut simulation = Simulation::new(setup, 0).unwrap();
    for seed in 0..200 {
        simulation.reset(seed).unwrap();
        simulation.step(&[0.5, 0.5, 0.0, 0.0]);
        let [x, y] = indices.map(|index| simulation.signal(index) - 0.3);
        assert!(libm::hypotf(x, y) > 0.1499);
    }
}
