use er_lab::{Override, RunFolder};

use crate::{Desk, number};

#[test]
fn a_fresh_process_gives_the_champion_exactly_its_recorded_score() {
    let desk = Desk::new();
    let run = desk.json("run tiny.toml --seed 3 --out out --threads 2", &[]);
    assert_eq!(desk.json("test out --threads 1", &[])["test"], run["test"]);
}

#[test]
fn a_champion_is_refused_on_a_robot_that_differs() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out out", &[]).done();
    for (change, cause) in [
        ("robot.inputs=['ir.1', 'ir.0', 'ir.2', 'ir.3', 'ir.4', 'ir.5']", "it reads [ir.0, ir.1"),
        ("robot.gripper=true", "it drives"),
        ("robot.body.top_speed=0.2", "`wheel.left` spans -0.144 to 0.144 m/s"),
        ("trial.step=50 ms", "its step is 0.1 s"),
        ("robot.controller.memory=1", "its network"),
    ] {
        desk.er("test out", &[change]).ends(2, &["does not fit", cause]);
    }
    desk.er("test out", &["robot.body.wheel_gain=[0.9, 1.1]", "robot.ir.range=35 mm"]).done();
}

/// A chaotic function of the robot's path is a lottery that selection wins on any trials it sees.
#[test]
fn under_a_fitness_of_pure_noise_the_test_score_is_chance() {
    let desk = Desk::new();
    // A sum of opposite terms is left with its rounding error alone, whose sign is a coin toss.
    let coin = "if((x * 9973 + y * 7919 + 12582912 - 12582912) > x * 9973 + y * 7919, 1, 0)";
    let changes = [
        &format!("trial={{ steps = 3, stop = false, fitness = '{coin}' }}"),
        "search={ population = 200, generations = 10 }",
        "validation={ trials = 3, every = 1 }",
        "finals.trials=3",
        "test={ engine = 'fast', trials = 3 }",
    ];
    // With so few trials, a test that shared them with any other purpose would score about 1.
    let test_score = |seed| {
        let summary = desk.json(&format!("run tiny.toml --seed {seed} --out {seed}"), &changes);
        assert!(desk.column(&format!("{seed}"), "best").iter().all(|best| best == "1.0"));
        number(&summary["test"]["fitness"])
    };
    let mean = (0..50).map(test_score).sum::<f64>() / 50.0;
    assert!((mean - 0.5).abs() < 0.12, "{mean}");
}

#[test]
fn a_score_from_an_easier_stage_never_outranks_a_later_one() {
    let desk = Desk::new();
    let stages = "stage=[{ set.trial.fitness = '1000 + sum(speed)' }, {}]";
    desk.er("run tiny.toml --out out", &[stages, "finals.finalists=1", "validation.every=1"])
        .done();
    let validation: Vec<f64> =
        desk.column("out", "validation").iter().map(|score| score.parse().unwrap()).collect();
    let champion: serde_json::Value = desk.read("out/champion.json").parse().unwrap();
    let best_of_last_stage = validation[4..].iter().copied().fold(f64::MIN, f64::max);
    assert!(validation[0] > 1000.0);
    assert_eq!(validation[number(&champion["generation"]) as usize - 1], best_of_last_stage);
}

#[test]
fn a_controller_evolved_to_escape_cannot() {
    let desk = Desk::new();
    // How near the robot's centre came to being outside.
    let escape = "trial={ stop = false, fitness = 'highest(max(-x, -y, x - 0.4, y - 0.3))' }";
    for engine in ["fast", "rigid"] {
        for (index, (speed, step)) in
            [(0.144, 0.1), (0.144, 2.0), (20.0, 0.01)].into_iter().enumerate()
        {
            let robot = format!("robot.body={{ top_speed = {speed}, wheel_force = 1000 }}");
            let changes = [escape, &robot, &format!("trial.step={step}"), "search.generations=8"];
            let folder = format!("{engine}-{index}");
            desk.er(&format!("run tiny.toml --engine {engine} --out {folder}"), &changes).done();
            let best = desk
                .column(&folder, "best")
                .iter()
                .map(|best| best.parse().unwrap())
                .fold(f64::MIN, f64::max);
            assert!(
                (-0.0276..-0.025).contains(&best),
                "{engine} at {speed} m/s and {step} s: {best}"
            );
        }
    }
}

#[test]
fn the_1997_protocol_learns_to_put_a_can_outside() {
    let desk = Desk::new();
    let changes = ["search={ generations = 60, populations = 3 }", "test.trials=2"];
    desk.er("run garbage-collector-1997 --out out", &changes).done();
    let best = |row: usize| desk.column("out", "best")[row].parse::<f64>().unwrap();
    assert!(best(0) < 0.2 && best(59) > 0.4, "from {} to {}", best(0), best(59));
}

#[test]
fn a_rule_stands_an_object_before_the_robot() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out out", &[]).done();
    let changes = [
        "world={ arena = { width = 5, height = 5 }, object.count = 0 }",
        "robot={ place.clearance = 1, ir.noise = 0 }",
        "rule=[{ when = 'step == 2', place = { object = 'can', ahead = '45 mm' } }]",
        "trial={ steps = 3, terms = { before = 'ever(step < 3 and ir.2 > 0.01)', after = 'ir.2' } }",
    ];
    let terms = &desk.json("test out", &changes)["test"]["terms"];
    assert_eq!((number(&terms["before"]), number(&terms["after"])), (0.0, 1.0));
}

/// The folder is that of seed 101, the first in `docs/garbage-collector.md`. If this fails, the
/// figures there no longer hold.
#[test]
fn a_saved_garbage_collector_still_clears_its_arenas_on_both_engines() {
    let folder =
        RunFolder::open(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/garbage-collector"))
            .unwrap();
    let saved: serde_json::Value =
        include_str!("../fixtures/garbage-collector/summary.json").parse().unwrap();
    for (engine, key) in [("rigid", "test"), ("fast", "other_engine")] {
        let score = er_lab::retest(&folder, &[Override::new("test.engine", engine)]).unwrap().test;
        assert_eq!(serde_json::to_value(&score).unwrap(), saved[key]);
        assert!(score.success >= 0.9);
    }
}
