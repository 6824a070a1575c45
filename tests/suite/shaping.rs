//! Supervisors, environments that evolve, routines and frozen modules.

use er_lab::{Champion, Evaluator, Genome, Scenario};
use er_lanes::Seed;
use er_physics::EngineKind;

use crate::{Desk, assert_ends_with, number};

const STEPS: &str =
    "parameter=[{ name = 'length', key = 'trial.steps', values = [5, 10, 20, 40] }]";
const MODULES: &str = "robot.controller={ kind = 'coordinated', module = [{ name = 'a' }, { name = 'b', reads = ['ir.2'] }] }";

#[test]
fn the_supervisor_advances_and_steps_back_and_its_parameters_are_logged() {
    let desk = Desk::new();
    let stages = "stage=[{ until = 'success == 1', set.trial = { steps = 2, success = true } }, { back = 'generation == 2 and mean.one == 1' }]";
    desk.assert_resumes(&[STEPS, stages, "trial.terms.one=1"], &[1, 3, 4]);
    assert_eq!(desk.column("whole", "stage"), ["0", "1", "1", "0", "1", "1"]);
    assert_eq!(
        desk.column("whole", "parameter.length"),
        ["2.0", "40.0", "40.0", "2.0", "40.0", "40.0"]
    );
    assert!(
        ["Environment: length", "can go back"]
            .iter()
            .all(|it| desk.read("whole/report.html").contains(it))
    );
}

#[test]
fn a_stage_that_never_meets_its_condition_ends_with_the_budget_and_says_how_close_it_came() {
    let desk = Desk::new();
    let changes = [
        "stage=[{ name = 'hard', until = 'best > 99' }, {}]",
        "budget=5000",
        "search.generations=1000",
        "trial={ fitness = 7, stop = false }",
    ];
    let said = desk.er("run tiny.toml --out run", &changes).done().stdout;
    assert!(said.contains("Stage 1 (hard) ended after 4 generations without meeting `best > 99`. `best` was from 7 to 7."), "{said}");
    assert!(said.contains("The budget ran out in stage 1 of 2"));
    let unmet = &desk.json("resume run", &[])["unmet"];
    assert_eq!((number(&unmet[0]["stage"]), number(&unmet[0]["seen"]["best"][1])), (0.0, 7.0));
}

#[test]
fn environments_go_where_their_selection_leads() {
    // A genome gains by a short trial. An environment gains by failures, which need a long one.
    for (shaping, is_long) in [("self-tuned", false), ("co-evolved", true)] {
        let desk = Desk::new();
        let search = format!(
            "search={{ shaping = '{shaping}', generations = 16, environments.mutation = 0.3 }}"
        );
        desk.assert_resumes(
            &[STEPS, &search, "trial={ fitness = '-step', stop = false, success = 'step < 40' }"],
            &[2, 7],
        );
        let length: f64 = desk.column("whole", "parameter.length")[15].parse().unwrap();
        assert!(if is_long { length > 25.0 } else { length < 9.0 }, "{shaping}: {length}");
        assert_eq!(desk.column("whole", "mean")[15].parse(), Ok(-length));
        assert_eq!(desk.column("whole", "validation")[15], "-40.0");
    }
}

#[test]
fn a_faulty_parameter_is_refused_before_any_work() {
    for (parameter, cause) in [
        ("key = 'trial.stpes'", "must give `trial.stpes` a bare number"),
        ("key = 'search.population'", "must be in one of"),
        ("key = 'trial.steps', values = [5, 0]", "parameter.0.values.1"),
        (
            "key = 'world.object.can.count' }, { name = 'q', key = 'world.object.0.count'",
            "the same number",
        ),
        ("key = 'trial.steps', values = ['5']", "bare numbers"),
        ("key = 'world.object.can.count', values = [1900]", "too crowded"),
    ] {
        Desk::new()
            .er("check tiny.toml", &[&format!("parameter=[{{ name = 'p', {parameter} }}]")])
            .ends(2, &[cause]);
    }
}

#[test]
fn values_that_are_too_much_only_together_are_refused_before_any_work() {
    let both = "parameter=[{ name = 'n', key = 'world.object.count', values = [1, 30] }, { name = 'r', key = 'world.object.radius', values = [0.01, 0.05] }]";
    Desk::new()
        .er("check tiny.toml", &[both, "world.object.radius=0.01"])
        .ends(2, &["count=30 and world.object.radius=0.05", "crowded"]);
}

#[test]
fn a_condition_can_gather_validation_from_the_first_generation() {
    let desk = Desk::new();
    desk.er(
        "run tiny.toml --out run",
        &["stage=[{ until = 'generation == 3 and lowest(validation) >= 0' }, {}]"],
    )
    .done();
    assert_eq!(desk.column("run", "stage")[..4], ["0", "0", "0", "1"]);
}

#[test]
fn a_frozen_module_keeps_its_weights_while_the_others_evolve() {
    let desk = Desk::new();
    let first = "{ set = { search.evolve = ['a'], robot.controller.active = ['a'] } }";
    let stages = format!(
        "stage=[{first}, {{ set.search = {{ evolve = ['b', 'coordinator'], kind = 'es' }} }}]"
    );
    let last_leader = ["finals.finalists=1", "validation.every=4"];
    desk.assert_resumes(&[&[MODULES, &stages][..], &last_leader].concat(), &[4, 5]);
    desk.er(
        "run tiny.toml --out first",
        &[&[MODULES, &format!("stage=[{first}]")][..], &last_leader].concat(),
    )
    .done();
    let [before, after] = ["first", "whole"].map(|run| {
        Champion::read(&desk.path(run).join("champion.json")).unwrap().genome().unwrap().weights
    });
    assert_eq!(before[..14], after[..14]);
    assert!(before[14..].iter().zip(&after[14..]).all(|(before, after)| before != after));
    desk.er("check tiny.toml", &[MODULES, "search.evolve=['c']"])
        .ends(2, &["unknown team or module `c`", "robot.coordinator"]);
}

/// The terms and the place at the end of a trial of `food-maze`, for a robot that rests on its food.
fn dine(routine: [u16; 4], plays: usize, engine: EngineKind) -> Vec<f32> {
    let changes = [
        "world.object.food.place={ x = 0.225, y = 0.225 }",
        "robot={ place = { x = 0.225, y = 0.225 }, heading = 0, body.wheel_noise = 0 }",
        "trial.routine.target=['far forward', '90° left', 'forward', 'wait']",
        "trial.behaviour=['eaten', 'found', 'routine.correct', 'x', 'y']",
        &format!("trial.routine.plays={plays}"),
    ];
    let scenario = Scenario::open("food-maze", &changes.map(|it| it.parse().unwrap())).unwrap();
    let genome =
        Genome { choices: routine.into(), ..vec![0.0; scenario.experiment().genes()].into() };
    Evaluator::new(scenario.experiment(), engine)
        .unwrap()
        .outcomes(&[genome], &[Seed(0)])
        .unwrap()
        .remove(0)
        .behaviour
}

#[test]
fn a_routine_really_moves_the_robot_and_only_the_right_one_eats() {
    for engine in [EngineKind::Fast, EngineKind::Rigid] {
        for (routine, plays, expected) in [
            ([3, 6, 2, 0], 4, [1.0, 1.0, 4.0, 0.2682, 0.2394]),
            ([3, 7, 2, 0], 4, [0.0, 1.0, 3.0, 0.2682, 0.2106]),
            ([3, 7, 2, 0], 1, [1.0, 1.0, 1.0, 0.2682, 0.225]),
        ] {
            let result = dine(routine, plays, engine);
            assert!(
                result.iter().zip(expected).all(|(got, it)| (got - it).abs() < 1e-3),
                "{engine}: {result:?}"
            );
        }
    }
}

#[test]
fn each_run_draws_its_target_and_keeps_it_for_tests_on_other_seeds() {
    let seed = |seed: u32| [format!("seed={seed}").parse().unwrap()];
    let [first, second] = [1, 2].map(|it| Scenario::open("food-maze", &seed(it)).unwrap());
    assert_ne!(first.experiment().target(), second.experiment().target());
    assert_eq!(first.test(&seed(2)).unwrap().target(), first.experiment().target());
}

#[test]
fn a_routine_resumes_and_is_part_of_the_champion() {
    let desk = Desk::new();
    desk.write("tiny.toml", include_str!("../../scenarios/food-maze.toml"));
    desk.assert_resumes(
        &[
            "search={ generations = 2, population = 8 }",
            "validation.trials=4",
            "finals.trials=2",
            "test.trials=4",
        ],
        &[3],
    );
    assert_eq!(
        Champion::read(&desk.path("whole/champion.json")).unwrap().controllers[0]
            .mind
            .routine
            .len(),
        4
    );
    assert_eq!(desk.json("test whole", &[])["test"], desk.json("resume whole", &[])["test"]);
    desk.er("run whole/scenario.toml --from whole/champion.json --seed 2 --out next", &[]).done();
    let stored = Scenario::open(desk.path("next/scenario.toml"), &[]).unwrap();
    assert_eq!(
        stored.experiment().target(),
        Champion::read(&desk.path("whole/champion.json")).unwrap().target
    );
}

#[test]
fn nothing_bumps_into_a_flat_object_or_sees_it_but_rules_can_take_it() {
    let world = "world.object=[{ name = 'post', kind = 'fixed', place = { x = 0.3, y = 0.05 } }, { name = 'crumb', kind = 'flat', count = 2, place = { x = 0.2, y = 0.15 } }]";
    let robot = "robot={ place = { x = 0.1, y = 0.15 }, heading = 0, ir.noise = 0, controller.kind = 'feed-forward' }";
    let rule = "rule=[{ when = 'step == 7', remove = 'crumb' }]";
    let expected = [
        ("x", 0.244),
        ("highest(ir.2)", 0.0),
        ("crumb.count", 1.0),
        ("crumb.distance", 0.044),
        ("post.count", 1.0),
    ];
    assert_ends_with(crate::TINY, &[world, robot, rule, "trial.steps=10"], &expected);
}
