use crate::{Desk, assert_ends_with};

/// The robot drives east from x = 0.1, 10 mm in a step.
const ROAD: &str = r#"
[world]
arena = { width = 1, height = 0.4 }
zone = [{ name = "lamp", radius = 0.1, light = 1, shade = 1, place = { x = 0.9, y = 0.2 } }]
object = [{ name = "food", count = 3, place = { x = [0.2, 0.5], y = 0.25, spacing = 0.03 } }]

[[robot]]
model = "khepera"
body.top_speed = 0.1
light = { bearings = [0], noise = 0 }
place = { x = 0.1, y = 0.2 }
heading = 0
inputs = ["light", "encoder.left"]
controller.kind = "feed-forward"

[trial]
steps = 50
fitness = 0
variables = { a = 1, b = 2 }
"#;

#[test]
fn rules_set_and_add_to_variables_from_the_values_before_any_acted() {
    let rules = "rule=[{ when = 'step == 3', set = { a = 'b', b = 'a' } }, \
        { when = 'step == 3', add.a = '10 * a' }, { when = 'step > 45', add.b = 1 }]";
    // The last step's rules would come too late to be scored.
    assert_ends_with(ROAD, &[rules], &[("a", 12.0), ("b", 5.0), ("sum(a == 1)", 3.0)]);
}

#[test]
fn a_rule_switches_a_zone() {
    let rule = "rule=[{ when = 'true', switch.lamp = 'step < 10 or step >= 30' }]";
    assert_ends_with(ROAD, &[rule], &[("sum(light.0 == 0)", 20.0), ("sum(lamp.on)", 30.0)]);
}

#[test]
fn a_rule_removes_or_moves_the_nearest_object() {
    let eat = "rule=[{ when = 'food.distance < 0.055', remove = 'food', add.a = 1 }]";
    assert_ends_with(ROAD, &[eat], &[("a", 4.0), ("food.count", 0.0), ("food.range", 1.0)]);
    let store = "rule=[{ when = 'food.distance < 0.055', move = { thing = 'food', to = { x = [0.85, 0.95], y = [0.15, 0.25] } } }]";
    assert_ends_with(ROAD, &[store], &[("food.in.lamp", 3.0), ("food.count", 3.0)]);
}

#[test]
fn a_rule_moves_a_zone_or_sends_the_robot_back() {
    let rules = "rule=[{ when = 'step == 20', move.thing = 'robot' }, \
        { when = 'step == 20', move = { thing = 'lamp', to = { x = 0.4, y = 0.2 } } }]";
    let ends = [("x", 0.4), ("highest(speed)", 0.1), ("lamp.x", 0.4), ("floor", 1.0)];
    assert_ends_with(ROAD, &[rules], &ends);
}

#[test]
fn a_rule_breaks_a_sensor_for_good() {
    let rule = "rule=[{ when = 'step == 20', fault = { sensor = 'encoder.left', kind = 'dead' } }]";
    assert_ends_with(ROAD, &[rule], &[("sum(encoder.left == 0)", 30.0)]);
}

#[test]
fn a_faulty_rule_is_refused_with_the_cause() {
    let desk = Desk::new();
    desk.write("road.toml", ROAD);
    for (effect, phrase) in [
        ("robot = 'robot'", "a rule needs `set`"),
        ("set.c = 1", "unknown variable"),
        ("switch.lmap = 1", "did you mean `lamp`?"),
        ("remove = 'lamp'", "only an object can be removed"),
        ("move.thing = 'fod'", "did you mean `food`?"),
        ("robot = 'robt', set.a = 1", "did you mean `robot`?"),
        ("fault = { sensor = 'ir.1', kind = 'dead' }", "rule.0.fault.sensor"),
    ] {
        desk.er("check road.toml", &[&format!("rule=[{{ when = 1, {effect} }}]")])
            .ends(2, &[phrase]);
    }
    desk.er("check road.toml", &["trial.variables.x=1"]).ends(2, &["a signal has this name"]);
}

#[test]
fn the_best_genomes_terms_are_logged_in_the_stages_that_have_them() {
    let desk = Desk::new();
    let changes = ["trial.terms.far=sum(speed)", "stage=[{}, { set.trial.terms.late = 'step' }]"];
    desk.er("run tiny.toml --out out", &changes).done();
    assert_eq!(desk.column("out", "term.far"), desk.column("out", "best"));
    let is_logged: Vec<_> =
        desk.column("out", "term.late").iter().map(|it| !it.is_empty()).collect();
    assert_eq!(is_logged, [[false; 4], [true; 4]].concat());
}
