//! Rule sets, trees and classifier systems in scenarios.

use crate::{Desk, TINY, assert_ends_with, number};

const RULES: &[&str] = &["robot.controller.kind=rules", "search.ga.crossover_rate=0.5"];
const TREE: &[&str] = &["robot.controller.kind=tree", "search.ga.crossover_rate=0.5"];
const CLASSIFIERS: &[&str] = &[
    "robot.controller={ kind = 'classifiers', switch.reward = 'speed' }",
    "robot.controller.behaviour=[{ name = 'go', reward = 'speed' }, { name = 'spin', reward = '-speed' }]",
    "search.kind=lifetime",
];

#[test]
fn each_kind_resumes_verifies_and_replays_with_its_rule_shown() {
    for (changes, column) in
        [(RULES, "rule.wheel.left"), (TREE, "motor.wheel.left"), (CLASSIFIERS, "rule.switch")]
    {
        let desk = Desk::new();
        desk.assert_resumes(changes, &[1, 3]);
        desk.er("replay whole --out trace.csv --trial 2", &[]).done();
        let trace = desk.read("trace.csv");
        assert!(trace.lines().next().unwrap().split(',').any(|name| name == column), "{column}");
        let last_line = desk
            .read("whole/champion.txt")
            .lines()
            .last()
            .unwrap()
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        assert!(desk.read("whole/report.html").contains(&last_line));
    }
}

#[test]
fn a_champions_text_in_a_scenario_is_the_same_controller() {
    for changes in [RULES, TREE, CLASSIFIERS] {
        let desk = Desk::new();
        let evolved = desk.json("run tiny.toml --out first", changes);
        let text = format!("robot.controller.text='''{}'''", desk.read("first/champion.txt"));
        let still = "search={ kind = 'lifetime', generations = 1, rules.rate = 0, classifiers = { bid = 0, exploration = 0, breeding = 0 } }";
        let copied = desk.json("run tiny.toml --out second", &[changes, &[&text, still]].concat());
        desk.er("test first", &[&text]).ends(2, &["a test scores the champion"]);
        desk.er("run tiny.toml --from first/champion.txt", changes).ends(2, &["`controller.text`"]);
        assert!(number(&evolved["test"]["fitness"]) > 0.0);
        assert_eq!(copied["test"], evolved["test"], "{changes:?}");
    }
}

#[test]
fn a_malformed_rule_is_shown_at_its_place_in_the_file() {
    let desk = Desk::new();
    let controller = "[robot.controller]\nkind = 'rules'\ntext = '''\nIF true THEN SET wheel.left = 1\nIF ir.9 > 0.5 THEN SET wheel.left = 0\n'''";
    desk.write("bad.toml", TINY.replace(r#"controller = { kind = "recurrent" }"#, controller));
    desk.er("check bad.toml", &[]).ends(2, &["unknown input `ir.9`", "bad.toml:17:4"]);
    desk.er("check tiny.toml", &["robot.controller={ kind = 'rules', text = 'IF true THEN' }"])
        .ends(2, &["line 1, column 9"]);
    desk.er("check tiny.toml", &["robot.controller.kind=tree", "search.kind=es"])
        .ends(2, &["search.kind"]);
}

#[test]
fn the_articles_rule_is_in_the_words_of_sensor_failure() {
    let rule = "IF range = [10,20] AND front_sonar < 50 AND left_sonar > 20 THEN SET turn = 5 (Strength 0.7)";
    Desk::new().er("check sensor-failure", &[&format!("robot.controller.text={rule}")]).done();
}

#[test]
fn kozas_moves_have_their_sizes_and_his_room_has_56_edge_tiles() {
    let room = include_str!("../../scenarios/wall-following.toml");
    let start = ["robot.place={ x = 4, y = 4 }", "robot.heading=0", "trial.steps=1"];
    for (name, x, sine) in
        [("forward", 4.3048, 0.0), ("back", 3.60376, 0.0), ("left", 4.0, 0.5), ("right", 4.0, -0.5)]
    {
        let text = format!("robot.controller.text=({name})");
        assert_ends_with(room, &[&start[..], &[&text]].concat(), &[("x", x), ("facing.y", sine)]);
    }
    let hop = [
        "robot.controller.text=(+ 0 0)",
        "robot.body.radius=0.01",
        "trial={ steps = 3000, stop = false }",
    ];
    let rule = "rule=[{ when = true, move = { thing = 'robot', to = {} } }]";
    assert_ends_with(room, &[&hop[..], &[rule]].concat(), &[("visited", 56.0)]);
}

#[test]
fn a_reward_that_is_not_finite_spoils_its_trial() {
    let desk = Desk::new();
    let changes = ["robot.controller.behaviour.reward=0/0", "search.generations=1"];
    desk.er("run light-chasing", &changes).ends(1, &["finite"]);
}
