//! Planning and reinforcement learning.

use serde_json::Value;

use crate::{Desk, number};

const SECOND_GOAL: &str = "#############\n#S....#.....#\n#.....#.....#\n#...........#\n#.....#.....#\n#.....#.....#\n##.####.....#\n\
    #.....###.###\n#.....#.....#\n#.....#..G..#\n#...........#\n#.....#.....#\n#############\n";

#[track_caller]
fn run(name: &str, changes: &[&str]) -> Value {
    Desk::new().json(&format!("run {name}"), changes)
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, within: f64) {
    assert!((number(found) - expected).abs() <= within, "{found} is not {expected}");
}

#[test]
fn each_taxi_has_its_known_optimum() {
    for (rules, best) in
        [("gymnasium", 7.93), ("dietterich", 8.555), ("noisy", 5.148522), ("fickle", 5.614326)]
    {
        let rules = format!("task.taxi={rules}");
        let changes = [
            &rules,
            "task.inputs=['cell', 'passenger', 'destination', 'fresh']",
            "learner.kind=value-iteration",
            "search={ generations = 1, trials = 1 }",
        ];
        assert_near(&run("taxi", &changes)["test"]["fitness"], best, 1e-6);
    }
}

#[test]
fn learners_come_to_the_taxis_optimum_with_tables_of_the_published_sizes() {
    for (learner, size, best) in [
        ("kind = 'q-learning'", 3000.0, 7.93),
        ("kind = 'maxq', initial = 0", 632.0, 7.93),
        ("kind = 'hexq', initial = 0", 776.0, 7.93),
    ] {
        let summary = run("taxi", &[&format!("learner={{ {learner} }}"), "search.generations=30"]);
        assert_near(&summary["test"]["fitness"], best, 1e-9);
        assert_near(&summary["measures"]["table_size"], size, 0.0);
    }
    let whole =
        run("taxi", &["learner={ kind = 'maxq', abstraction = false }", "search.generations=1"]);
    assert_near(&whole["measures"]["table_size"], 14000.0, 0.0);
}

#[test]
fn the_four_rooms_have_their_known_values_and_sweeps() {
    let second = format!("task.grid.cells={SECOND_GOAL:?}");
    for (goal, learner, value, sweeps) in [
        (None, "kind = 'value-iteration'", 0.083_798_41, "1; 3; 9; 19;"),
        (None, "kind = 'option-planning'", 0.083_798_41, "1; 53; 104"),
        (None, "kind = 'option-planning', options.primitives = false", 0.083_468_06, "1; 53; 104"),
        (None, "kind = 'decomposition'", 0.083_798_41, ""),
        (Some(&second[..]), "kind = 'value-iteration'", 0.056_287_03, "1; 5; 13; 20;"),
        (Some(&second), "kind = 'option-planning'", 0.056_287_03, "1; 22; 79; 104"),
        (Some(&second), "kind = 'option-planning', options.primitives = false", 0.020_256_19, ""),
    ] {
        let (desk, learner) = (Desk::new(), format!("learner={{ {learner} }}"));
        let changes: Vec<_> =
            goal.into_iter().chain([&learner[..], "search.generations=1"]).collect();
        let summary = desk.json("run four-rooms --out out", &changes);
        let first = desk.read("out/values.csv").lines().nth(1).unwrap().replace("0,", "");
        assert_near(&first.parse().unwrap(), value, 1e-8);
        assert!(summary["events"][0]["text"].as_str().unwrap().contains(sweeps), "{summary}");
    }
}

#[test]
fn a_formula_for_the_reward_changes_nothing_but_the_speed() {
    let desk = Desk::new();
    let small = "search={ generations = 3, trials = 20 }";
    desk.er("run taxi --out plain", &[small]).done();
    desk.er("run taxi --out formula", &[small, "learner.reward='1 * reward'"]).done();
    assert_eq!(desk.read("plain/values.csv"), desk.read("formula/values.csv"));
}

#[test]
fn each_learner_resumes_verifies_and_replays() {
    let small = [
        "search={ generations = 4, trials = 3 }",
        "trial.steps=60",
        "validation={ every = 1, trials = 2 }",
        "finals.trials=2",
        "test.trials=2",
    ];
    let on_the_taxi =
        ["monte-carlo", "options", "maxq", "ham", "alisp", "hexq", "policy-iteration"];
    let on_the_taxi = on_the_taxi.map(|kind| {
        (
            "taxi",
            format!(
                "kind = '{kind}', survey = 5, discount = {}",
                if kind == "hexq" { 1.0 } else { 0.99 }
            ),
        )
    });
    let others = [
        ("four-rooms", "options = { update = 'model', discover_after = 8 }"),
        ("feudal-maze", "kind = 'feudal'"),
        ("mountain-car", "trace = 0.8"),
        ("mountain-car", "kind = 'q-learning', basis = 'network', rate = 0.003, replay.draws = 2"),
        ("crawler", "kind = 'actor-critic'"),
        ("learned-avoidance", "kind = 'options'"),
    ];
    for (name, learner) in on_the_taxi.into_iter().chain(others.map(|it| (it.0, it.1.to_owned()))) {
        let (desk, learner) = (Desk::new(), format!("learner={{ {learner} }}"));
        desk.write("tiny.toml", er_scenarios::text(name).unwrap());
        desk.assert_resumes(&[&small[..], &[&learner]].concat(), &[2]);
        desk.er("replay whole --out trial.csv", &[]).done();
        assert_eq!(
            desk.json("test whole", &[])["test"],
            desk.read("whole/summary.json").parse::<Value>().unwrap()["test"]
        );
    }
}

#[test]
fn an_option_that_never_ends_is_reported() {
    let changes = [
        "learner={ kind = 'options', longest = 20, option = [{ name = 'sink', action = 'down' }] }",
        "search.generations=1",
    ];
    let summary = run("gridworld", &changes);
    assert!(number(&summary["measures"]["cut_offs"]) > 0.0);
    assert!(summary["events"][0]["text"].as_str().unwrap().contains("`sink` did not end"));
}

#[test]
fn bad_tables_and_graphs_are_refused_with_the_place() {
    let desk = Desk::new();
    for (rows, cause) in [
        (
            "[0, 0, 0.5, 0, 1, false], [1, 0, 1, 0, 0, true]",
            "state 0, action 0: its probabilities add up to 0.5",
        ),
        ("[0, 0, 1, 0, 1, false], [1, 0, 1, 2, 0, true]", "transition 2 has next state 2"),
        (
            "[0.0, 0.0, 1.0, 0.0, 1.0, 0.0], [1, 0, 1, 0.5, 0, true]",
            "0.5 is not a count or an index",
        ),
        ("[0.0, 0.0, 1.0, 0.0, 1.0, 0.0]", "state 1, action 0: it has no transition"),
    ] {
        desk.write(
            "table.json",
            format!(r#"{{"states": 2, "actions": 1, "start": [[0, 1]], "transitions": [{rows}]}}"#),
        );
        desk.er("run value-iteration", &["task.table=table.json"]).ends(2, &[cause]);
    }
    desk.er("check taxi", &["learner.kind=maxq", "learner.subtask.3.calls=['south', 'get']"])
        .ends(2, &["get calls navigate calls get"]);
    desk.er("check taxi", &["learner.kind=options", "learner.option.0.goal='stnad == 0'"])
        .ends(2, &["stnad"]);
    desk.er("run gridworld", &["learner.kind=value-iteration", "task.grid.cells='S.G#.'"])
        .ends(2, &["no episode can end from state 3"]);
    desk.er("check mountain-car", &["learner.kind=value-iteration"]).ends(2, &["learner."]);
}

#[test]
fn a_plan_reaches_the_goal_where_going_round_is_worth_as_much() {
    let corridor = format!("task.grid.cells=S{}G", ".".repeat(400));
    for changes in [
        [
            "learner.kind=value-iteration",
            "task.grid={ step_reward = 0, goal_reward = 1, slip = 0.1 }",
        ],
        ["learner={ kind = 'value-iteration', discount = 0.9 }", &corridor],
        ["learner={ kind = 'policy-iteration', discount = 0.9 }", &corridor],
    ] {
        assert_near(
            &run("gridworld", &[changes[0], changes[1], "search.generations=1"])["test"]["success"],
            1.0,
            1e-9,
        );
    }
}

#[test]
fn a_hierarchy_learns_wherever_it_runs() {
    for learner in [
        "kind = 'options', options.primitives = false, option = [{ name = 'go', goal = 'column == 9' }]",
        "kind = 'maxq', subtask = [{ name = 'root', calls = ['go', 'left'] }, { name = 'go', when = 'column == 0', sees = ['column'], calls = ['left', 'right'] }]",
    ] {
        let desk = Desk::new();
        let summary = desk.json(
            "run gridworld --out out",
            &["task.grid.cells=S........G", &format!("learner={{ {learner} }}")],
        );
        assert_near(&summary["test"]["fitness"], -9.0, 0.0);
        assert!(desk.read("out/policy.csv").starts_with("state,row,column,action\n0,0,0,1\n"));
        assert_ne!(
            desk.read("out/champion.json").parse::<Value>().unwrap()["controllers"][0]["policy"]["table"]
                ["tasks"][1]["actions"][0],
            Value::Null
        );
    }
}

#[test]
fn settings_that_could_not_work_are_refused() {
    let desk = Desk::new();
    for (name, change, cause) in [
        ("feudal-maze", "learner.levels=[['floor(row / 16)']]", "no way between them"),
        ("value-iteration", "trial.stop='state == 2'", "no `trial.stop`"),
        ("four-rooms", "learner.options.run=false", "never run"),
        ("learned-avoidance", "learner.state.0.cuts=[100, 400]", "from 0 to 1"),
    ] {
        desk.er(&format!("check {name}"), &[change]).ends(2, &[cause]);
    }
    desk.er("run gridworld", &["learner.kind=value-iteration", "task.grid.step_reward=1"])
        .ends(2, &["for ever"]);
}
