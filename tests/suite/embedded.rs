//! Continuous and embedded learning.

use serde_json::Value;

use crate::{Desk, number};

const DEAD: &str = "set.robot.fault = [{ sensor = 'sonar.4', kind = 'dead' }]";

/// A short run of `sensor-failure`, with two generations of each of these `stages`.
fn run(desk: &Desk, folder: &str, stages: &[&str], changes: &[&str]) -> Value {
    let stages = format!(
        "stage=[{}]",
        stages.iter().map(|stage| format!("{{ {stage} }},")).collect::<String>()
    );
    let small = [
        "search={ generations = 2, population = 16, trials = 4 }",
        "validation.trials=20",
        "test.trials=8",
        "extra_test=[]",
    ];
    desk.json(
        &format!("run sensor-failure --out {folder}"),
        &[&small[..], &[&stages], changes].concat(),
    )
}

fn events(summary: &Value) -> Vec<String> {
    let events = summary["events"].as_array().into_iter().flatten();
    events
        .map(|it| {
            format!(
                "{} {}",
                it["generation"],
                it["text"].as_str().unwrap().replace("The monitor infers that ", "")
            )
        })
        .collect()
}

#[test]
fn the_monitor_notices_each_fault_and_each_recovery_at_once() {
    let desk = Desk::new();
    let stuck = "set.robot.fault = [{ sensor = 'sonar.1', kind = 'stuck', after = 2 }]";
    let summary =
        run(&desk, "run", &["", DEAD, "", stuck, "set.robot.body.left_gain = 0.6", ""], &[]);
    let expected = [
        "3 sonar.4 is dead.",
        "5 sonar.4 works again.",
        "7 sonar.1 is stuck.",
        "9 sonar.1 works again, the left wheel gives 60% of its speed.",
        "11 the left wheel works again.",
    ];
    assert_eq!(events(&summary), expected);
    assert_eq!(number(&summary["measures"]["alarms"]), 5.0);
    assert!(desk.read("run/report.html").contains("a change is detected"));
}

#[test]
fn it_raises_no_alarm_for_a_robot_that_is_noisy_noiseless_or_in_another_room() {
    let desk = Desk::new();
    let stages =
        ["", "set.robot.body.wheel_noise = 0.15", "set.world.wall = []", "set.trial.stop = false"];
    for (folder, change) in [
        ("noisy", "robot.sonar.noise=0.1"),
        ("exact", "robot.sonar.noise=0"),
        ("slow", "robot.body.lag=1"),
    ] {
        assert_eq!(events(&run(&desk, folder, &stages, &[change])), [""; 0], "{folder}");
    }
}

#[test]
fn it_raises_no_alarm_for_what_the_scenario_itself_says_of_the_body() {
    let desk = Desk::new();
    let bodies = [
        "robot.gripper=true",
        "robot.battery.life=1",
        "robot.body.lag=[0, 3]",
        "robot.body={ mass = 3, wheel_force = 0.05 }",
    ];
    for (folder, body) in bodies.into_iter().enumerate() {
        let changes = [
            body,
            "embedded.trials=10",
            "search.generations=12",
            "validation.every=1",
            "trial.stop=false",
        ];
        assert_eq!(
            events(&desk.json(&format!("run tiny.toml --out {folder}"), &changes)),
            [""; 0],
            "{body}"
        );
    }
}

#[test]
fn a_wheel_that_is_only_a_little_weak_is_seen_to_recover() {
    let stages = ["set.robot.body.left_gain = 0.8", "set.robot.body.left_gain = 0.93"];
    let summary = run(&Desk::new(), "run", &stages, &[]);
    assert_eq!(
        events(&summary),
        ["1 the left wheel gives 80% of its speed.", "3 the left wheel works again."]
    );
}

#[test]
fn without_the_monitor_learning_knows_nothing_of_a_fault() {
    let desk = Desk::new();
    run(&desk, "healthy", &["", ""], &[]);
    run(&desk, "blind", &["", DEAD], &["embedded.monitor=false"]);
    run(&desk, "watched", &["", DEAD], &[]);
    assert_eq!(desk.column("blind", "mean"), desk.column("healthy", "mean"));
    // The fault strikes in generation 3, and the model has it from generation 4.
    assert_eq!(desk.column("watched", "mean")[..3], desk.column("healthy", "mean")[..3]);
    assert_ne!(desk.column("watched", "mean")[3], desk.column("healthy", "mean")[3]);
}

#[test]
fn every_kind_of_controller_resumes_and_verifies_across_a_restart() {
    let stages = "stage=[{}, { set.robot.fault = [{ sensor = 'ir.2', kind = 'dead' }] }, {}]";
    for kind in
        [&["robot.controller.kind=rules"][..], &["robot.controller.kind=tree"], &["search.kind=es"]]
    {
        let desk = Desk::new();
        desk.assert_resumes(
            &[kind, &[stages, "search.generations=2", "embedded.trials=4"]].concat(),
            &[2, 3, 5],
        );
        assert_eq!(desk.column("whole", "alarm"), ["0.0", "0.0", "1.0", "0.0", "1.0", "0.0"]);
    }
}
