//! Stacks of behaviours, and the vision that one of them uses.

use serde_json::{Value, json};

use crate::{Desk, assert_ends_with, number};

const WRITTEN: &str = r#"
world.arena = { width = 2 }
trial = { steps = 10, fitness = 0 }

[[robot]]
model = "khepera"
body = { top_speed = 0.1, wheel_noise = 0 }
place = { x = 1, y = 1 }
heading = 0
inputs = ["bumper"]
controller.kind = "subsumption"
controller.toolbox = [
  { name = "back", when = "sum(1) > 7", outputs.wheel = { left = -9, right = -1 } },
  { name = "on", when = "sum(1) > 2", outputs.wheel = { left = 1, right = 1 } },
]
"#;

fn order(desk: &Desk, folder: &str) -> Value {
    desk.read(&format!("{folder}/champion.json")).parse::<Value>().unwrap()["controllers"][0]["stack"]["order"].take()
}

#[test]
fn the_highest_active_behaviour_has_control_and_with_none_the_robot_rests() {
    for (change, steps) in [
        ("seed=1", 2.0),
        ("robot.controller.order=['on', 'back']", 8.0),
        ("robot.controller.layers=1", -3.0),
    ] {
        assert_ends_with(
            WRITTEN,
            &[change],
            &[("sum(wheel.left)", steps), ("sum(wheel.right)", steps)],
        );
    }
}

#[test]
fn vision_sees_the_nearest_that_is_in_its_field_and_not_hidden() {
    let world = |more: &str| {
        let ball = |name, x, y| {
            format!("{{ name = '{name}', kind = 'flat', place = {{ x = {x}, y = {y} }} }}")
        };
        format!(
            "world.object=[{}, {}, {{ name = 'post', kind = 'fixed', radius = 0.05, place = {more} }}]",
            ball("ahead", 1.8, 1.0),
            ball("aside", 1.3, 1.2)
        )
    };
    let robot = "robot={ vision.field = '60 deg', controller.layers = 1 }";
    for (post, seen) in [("{ x = 1.5, y = 1.0 }", 0.0), ("{ x = 1.5, y = 0.9 }", 1.0)] {
        let formulas = [
            ("ahead.seen", seen),
            ("aside.seen", 0.0),
            ("post.seen", 1.0),
            ("aside.range", 1.0),
            ("ahead.ahead", 0.5 + seen / 2.0),
        ];
        assert_ends_with(WRITTEN, &[&world(post), robot, "trial.steps=1"], &formulas);
    }
}

#[test]
fn first_order_recovers_the_hidden_order_and_leaves_the_useless_out() {
    let desk = Desk::new();
    let summary = desk.json("run abstract-subsumption --out all", &[]);
    assert_eq!(order(&desk, "all"), json!(["b3", "b0", "b4", "b1", "b2"]));
    assert!((number(&summary["test"]["fitness"]) - 31.0 / 32.0).abs() < 0.01);
    assert_eq!(desk.column("all", "layer.b4").last().unwrap().parse::<f64>(), Ok(3.0));

    let tool = |name, cue, answer| {
        format!("{{ name = '{name}', when = 'cue.{cue}', outputs.answer.{answer} = 1 }}")
    };
    let useless = (0..18).map(|at| tool(format!("u{at}"), at % 2, 1 - at % 2));
    let toolbox: Vec<_> =
        useless.chain([0, 1].map(|cue| tool(format!("b{cue}"), cue, cue))).collect();
    let toolbox = format!("controller={{ layers = 2, toolbox = [{}] }}", toolbox.join(", "));
    for structure in ["zero-order", "first-order"] {
        let search = format!(
            "search={{ generations = 400, stack = {{ structure = '{structure}', exploration_decay = 0.998 }} }}"
        );
        desk.er(
            &format!("run abstract-subsumption --out {structure}"),
            &["task.precedence=[1, 0]", &toolbox, &search],
        )
        .done();
        assert_eq!(order(&desk, structure), json!(["b1", "b0"]));
    }
}

#[test]
fn a_higher_table_learns_to_leave_a_state_to_the_behaviour_below() {
    let desk = Desk::new();
    let controller = "controller={ tables = true, toolbox = [{ name = 'top', sees = ['cue.0'], actions = [{ answer.0 = 1 }] }, { name = 'low', outputs.answer.1 = 1 }] }";
    desk.er(
        "run abstract-subsumption --out out",
        &[
            "task.precedence=[0, 1]",
            controller,
            "search.stack={ structure = 'fixed', discount = 0 }",
        ],
    )
    .done();
    let champion: Value = desk.read("out/champion.json").parse().unwrap();
    assert_eq!(champion["controllers"][0]["stack"]["tables"]["top"], json!([0, 1]));
}

#[test]
fn the_hand_design_lifts_as_the_model_says() {
    let summary = Desk::new()
        .json("run object-lifting", &["search={ generations = 1, stack.structure = 'fixed' }"]);
    assert!(
        (number(&summary["test"]["fitness"]) - 0.675).abs() < 0.02
            && summary["test"]["success"] == 1.0,
        "{summary}"
    );
}

#[test]
fn each_way_to_design_a_stack_resumes_verifies_and_replays() {
    let small = [
        "search={ generations = 4, trials = 2 }",
        "trial.steps=30",
        "validation={ every = 2, trials = 2 }",
        "finals.trials=2",
        "test.trials=2",
    ];
    let evolved = "search={ kind = 'ga', coevolution = 'cooperative', population = 4, inheritance = { memes = true, sharing = 'value-based' } }";
    for (name, changes) in [
        ("ball-collector", &[][..]),
        ("object-lifting", &["controller.tables=true"]),
        ("object-lifting", &["controller.tables=true", evolved]),
    ] {
        let desk = Desk::new();
        desk.write("tiny.toml", er_scenarios::text(name).unwrap());
        desk.assert_resumes(&[&small[..], changes].concat(), &[2]);
        desk.er("replay whole --out trial.csv", &[]).done();
        assert!(
            desk.read("trial.csv").contains(",module.behaviour,")
                && desk.read("whole/report.html").contains("First-order values")
        );
        assert_eq!(desk.json("test whole", &[])["test"], desk.json("resume whole", &[])["test"]);
    }
}

#[test]
fn a_behaviour_that_names_something_unknown_is_refused_with_its_line() {
    let desk = Desk::new();
    for (right, wrong, cause) in [
        ("sum(1) > 2", "x > 2", "unknown signal `x`"),
        ("left = 1,", "lift = 1,", "unknown output `wheel.lift`"),
    ] {
        desk.write("bad.toml", WRITTEN.replace(right, wrong));
        desk.er("check bad.toml", &[]).ends(2, &[cause, "bad.toml:14:"]);
    }
    desk.write("good.toml", WRITTEN);
    desk.er("check good.toml", &["search.stack.structure=zero-order"])
        .ends(2, &["needs a `reward`"]);
    desk.er("check good.toml", &["robot.controller.order=['on', 'on']"])
        .ends(2, &["only one layer"]);
}

#[test]
fn a_stage_that_begins_to_learn_the_order_has_all_its_exploration() {
    let desk = Desk::new();
    let stages = "stage=[{ set.search = { generations = 5, stack.structure = 'fixed' } }, { set.search.generations = 2 }]";
    desk.er("run abstract-subsumption --out out", &[stages, "search.trials=3"]).done();
    let champion: Value = desk.read("out/champion.json").parse().unwrap();
    assert_eq!(champion["controllers"][0]["stack"]["knowledge"]["order_episodes"], 6);
}
