//! The walker, the hexapod and the quadruped.

use er_lab::Scenario;
use er_lanes::{LaneSet, Lanes, Outcome, Seed};

use crate::{Desk, number};

const SMALL: [&str; 3] = [
    "search={ population = 4, populations = 1, generations = 3, trials = 1 }",
    "trial.steps=30",
    "test.trials=2",
];

/// A trial of a built-in scenario, with `motors` that are a function of the step and the inputs.
fn driven(
    name: &str,
    changes: &[&str],
    mut motors: impl FnMut(u32, &[f32]) -> Vec<f32>,
) -> Outcome {
    let changes: Vec<_> = changes.iter().map(|change| change.parse().unwrap()).collect();
    let scenario = Scenario::open(name, &changes).unwrap();
    let (mut task, live) =
        (scenario.experiment().task(scenario.search_engine()).unwrap(), LaneSet::only(0));
    task.reset(0, Seed(1)).unwrap();
    for step in 0.. {
        let inputs: Vec<_> = task.sense(live).iter().map(|input| input[0]).collect();
        task.act(live, &motors(step, &inputs).into_iter().map(Lanes::splat).collect::<Vec<_>>());
        if !task.judge(live).is_empty() {
            break;
        }
    }
    task.outcome(0)
}

#[test]
fn the_ideal_stride_has_its_known_speed() {
    // Push and coast for 24.49 + 10.21 seconds, and swing for 9.15.
    let stride = |step: u32, _: &[f32]| {
        if step % 4386 < 3470 { vec![1.0, 1.0, 0.0] } else { vec![0.0, 0.0, 1.0] }
    };
    let speed = driven("walker", &["trial={ step = 0.01, steps = 21930 }"], stride).fitness;
    assert!((speed - 0.6271).abs() < 1e-3, "{speed}");
}

#[test]
fn the_hexapod_moves_only_while_its_feet_surround_its_middle() {
    let changes =
        ["task.leg.start=0", "trial={ steps = 50, fitness = 'x', behaviour = ['mean(stable)'] }"];
    for (feet, is_stable) in [
        ("100110", true),
        ("111111", true),
        ("110011", true),
        ("101010", false),
        ("100001", false),
        ("111000", false),
        ("000000", false),
    ] {
        let outcome = driven("hexapod", &changes, |_, _| {
            feet.chars().flat_map(|foot| [f32::from(foot == '1'), 1.0, 0.0]).collect()
        });
        // Euler steps under a steady force; without support, each starts from rest.
        let push = feet.matches('1').count() as f32 * 0.05 * 0.01;
        let expected = push * if is_stable { 50.0 * 51.0 / 2.0 } else { 50.0 };
        assert_eq!(outcome.behaviour, [f32::from(is_stable)], "{feet}");
        assert!((outcome.fitness - expected).abs() < 1e-3, "{feet}: {}", outcome.fitness);
    }
}

#[test]
fn a_slow_trot_goes_as_far_as_its_feet_sweep_and_weak_legs_fall() {
    let desk = Desk::new();
    let locus = "{ height = 0.104, offset = 0, length = 0.06, lift = 0.02 }";
    let path = format!(
        "controller.path={{ front = {locus}, rear = {locus}, cycle = 0.5, ground = 0.5, rear_phase = 0.5, side_phase = 0.5 }}"
    );
    let changes = [
        &path,
        "stage=[]",
        "search={ kind = 'lifetime', generations = 1, trials = 1 }",
        "validation.trials=1",
        "test.trials=2",
        "extra_test=[]",
    ];
    let speed = number(&desk.json("run gait --out out", &changes)["test"]["fitness"]);
    assert!((speed / (2.0 * 0.06 / 0.5) - 1.0).abs() < 0.06, "{speed}");
    assert_eq!(
        driven("gait", &["task.quadruped.torque=0.02"], |_, _| [0.5, 0.8].repeat(4)).ending,
        "fell"
    );
}

#[test]
fn each_body_resumes_verifies_and_replays_its_footfalls() {
    let evolved = ["task={ genes = ['leg.length'], leg.length = [10, 20] }"];
    for (name, changes, column) in [
        ("walker", &evolved[..], "neuron.hidden.1"),
        ("hexapod", &[], "foot.rear.left.down"),
        ("gait", &[], "motor.front.left.ahead"),
    ] {
        let desk = Desk::new();
        desk.write("tiny.toml", er_scenarios::text(name).unwrap());
        desk.assert_resumes(&[&SMALL, changes, &["extra_test=[]"]].concat(), &[2]);
        for ending in ["csv", "svg", "gif"] {
            desk.er(&format!("replay whole --out trial.{ending}"), &[]).done();
        }
        assert!(
            desk.read("trial.csv").lines().next().unwrap().split(',').any(|name| name == column),
            "{name}"
        );
        assert!(
            desk.read("trial.svg").contains("seconds")
                && desk.read("whole/report.html").contains("Footfalls")
        );
        assert!(desk.json("check tiny.toml", &[])["world"].is_null());
    }
}

#[test]
fn what_is_for_wheels_is_refused() {
    let desk = Desk::new();
    desk.er("run walker --engine rigid", &[]).ends(2, &["runs only on fast"]);
    desk.er("bench gait --engine fast", &[]).ends(2, &["runs only on rigid"]);
    desk.er("check hexapod", &["task.inputs=['front.left.angle', 'rear.left.angle']"])
        .ends(2, &["for each leg"]);
    desk.er("check gait", &["task.quadruped={ thigh = 0.02, shin = 0.02 }"])
        .ends(2, &["legs reach only"]);
    desk.er("check tiny.toml", &["controller.kind=ctrnn"]).ends(2, &["`robot.controller`"]);
    for (change, cause) in [
        ("world.arena.width=1", "is for wheeled robots"),
        ("task.inputs=['angel']", "did you mean `angle`?"),
        ("task.leg.limit='80 deg'", "task.leg.limit"),
        ("trial.fitness=speed", "unknown signal `speed`"),
        ("search.kind=embodied", "two or more robots"),
    ] {
        desk.er("check walker", &[change]).ends(2, &[cause]);
    }
}
