use er_lab::{Experiment, Override, Plan, Scenario};

use crate::TINY;

const MORE: &str = r#"
[test.set]
world.object.can.count = 9

[[world.object]]
name = "post"
count = 1

[[stage]]
name = "sparse"
set.world.object = { count = 0, post.count = 2 }

[[stage]]
name = "plain"
"#;

fn plan(changes: &[&str]) -> Plan {
    let changes: Vec<Override> = changes.iter().map(|change| change.parse().unwrap()).collect();
    Scenario::from_text("tiny", &format!("{TINY}{MORE}"), &changes).unwrap().plan().unwrap()
}

/// How many cans and posts each stage has, and then the test.
fn counts(plan: &Plan) -> Vec<Vec<u32>> {
    let count = |experiment: &Experiment| {
        experiment.setup().unwrap().world.objects.iter().map(|object| object.count.high).collect()
    };
    plan.stages.iter().map(|stage| &stage.experiment).chain([&plan.test]).map(count).collect()
}

#[test]
fn each_stage_and_the_test_change_the_scenario_afresh() {
    assert_eq!(counts(&plan(&[])), [[0, 2], [3, 1], [9, 1]]);
}

#[test]
fn a_callers_change_holds_in_a_list_that_a_stage_replaces() {
    let replace = "stage.plain.set.world.object=[{ name = 'post' }, { name = 'can' }]";
    assert_eq!(counts(&plan(&[replace, "world.object.can.count=5"])), [[5, 2], [1, 5], [9, 1]]);
}

#[test]
fn a_callers_change_holds_in_every_stage_but_yields_to_the_test() {
    for (change, expected) in [
        ("world.object.count=4", [[4, 4], [4, 4], [9, 4]]),
        ("world.object.post.count=4", [[0, 4], [3, 4], [9, 4]]),
        ("world.object.0={ count = 4 }", [[4, 2], [4, 1], [9, 1]]),
        ("stage.plain.set.world.object.count=5", [[0, 2], [5, 5], [9, 1]]),
        ("stage.sparse.set.world.object.count=5", [[5, 2], [3, 1], [9, 1]]),
    ] {
        let changed = plan(&[change]);
        assert_eq!(counts(&changed), expected, "{change}");
        let saved = Scenario::from_text("saved", &changed.to_toml(), &[]).unwrap();
        assert_eq!(counts(&saved.plan().unwrap()), expected, "{change}, saved");
    }
}
