use crate::{Desk, assert_ends_with, driving_ahead};

/// Three hares at 0.2 m/s, and a tortoise at 0.05 m/s, all driving east.
const RACE: &str = r#"
[world]
arena = { width = 3, height = 2 }
object = [{ name = "food", place = { x = 2.9, y = 1.9 } }]

[[robot]]
name = "hare"
model = "e-puck"
count = 3
body.top_speed = 0.2
place = { x = 0.5, y = [0.1, 0.9] }
heading = 0
inputs = ["ir.front", "tortoise.bearing"]
controller.kind = "feed-forward"

[[robot]]
name = "tortoise"
model = "khepera"
body.top_speed = 0.05
place = { x = 0.5, y = 1.5 }
heading = 0
inputs = ["ir"]
controller.kind = "feed-forward"

[trial]
steps = 10
fitness = "hare.x - tortoise.x"
terms.squared = "speed * speed"
variables.count = 0

[search]
generations = 3
population = 6
"#;

#[test]
fn a_bare_signal_is_the_mean_and_functions_gather_across_robots() {
    assert_ends_with(
        RACE,
        &[],
        &[
            ("speed", 0.1625),
            ("step", 10.0),
            ("hare.x - tortoise.x", 0.15),
            ("100 * squared", 2.6406),
            ("100 * average(squared)", 3.0625),
            ("total(hare, sum(speed))", 6.0),
            ("least(x) + most(x)", 1.25),
            ("total(x > average(x))", 3.0),
            ("hare.distance == least(hare, tortoise.distance)", 1.0),
        ],
    );
}

#[test]
fn a_rule_is_tried_for_each_robot_of_its_team_and_two_never_take_one_object() {
    let count = |rule: &str| format!("rule=[{{ when = 'step == 1', add.count = 1, {rule} }}]");
    assert_ends_with(RACE, &[&count("")], &[("count", 1.0)]);
    assert_ends_with(RACE, &[&count("robot = 'hare'")], &[("count", 3.0)]);
    assert_ends_with(RACE, &[&count("robot = 'hare', remove = 'food'")], &[("count", 1.0)]);
    let both = "rule=[{ when = 'step == 1', robot = 'tortoise', remove = 'food' }, \
        { when = 'step == 1', robot = 'hare', remove = 'food' }]";
    // Of three in a row beyond them all, the same one is nearest to every robot.
    let row = "world.object.food={ count = 3, place = { x = [1, 2.9], y = 1.9, spacing = 0.2 } }";
    assert_ends_with(RACE, &[both, row], &[("food.count", 2.0)]);
}

#[test]
fn each_robot_has_its_own_variables_which_its_controller_can_read() {
    let changes = [
        "robot.hare={ variables.load = 1, inputs = ['load'] }",
        "rule=[{ when = 'step <= 3 and y == most(hare, y)', robot = 'hare', add.load = 2 }]",
    ];
    assert_ends_with(RACE, &changes, &[("most(hare, load)", 7.0), ("load", 3.0), ("time", 1.0)]);
}

#[test]
fn each_robot_has_noise_of_its_own() {
    for outcome in driving_ahead(RACE, &["trial.fitness=most(hare, ir.0) - least(hare, ir.0)"]) {
        assert!(outcome.fitness > 0.001);
    }
}

#[test]
fn each_team_evolves_its_own_controller_and_every_robots_steps_count() {
    let desk = Desk::new();
    desk.write("race.toml", RACE);
    let described = desk.json("check race.toml", &[]);
    assert_eq!((&described["robots"], &described["parameters"]), (&4.into(), &36.into()));
    let run =
        desk.json("run race.toml --out out", &["search.generations=30", "search.population=30"]);
    assert_eq!(run["test"]["steps"], 200 * 10 * 4);
    // The best that can be done is for the hares to advance and the tortoise to reverse.
    assert!(crate::number(&run["test"]["fitness"]) > 0.22, "{run}");
    assert_eq!(desk.json("test out", &[])["test"], run["test"]);
    desk.er("test out", &["robot.hare.count=5"]).done();
    desk.er("test out", &["robot.tortoise.inputs=['ir.front']"])
        .ends(2, &["for `tortoise`, it reads"]);
}

#[test]
fn a_faulty_team_or_ring_is_refused_with_the_cause() {
    let desk = Desk::new();
    desk.write("race.toml", RACE);
    for (change, phrase) in [
        ("robot.tortoise.count=2", "several robots cannot start at one point"),
        ("robot.hare.count=30", "too crowded"),
        ("robot.hare.count=4000000000", "must be from 1 to 1000"),
        ("robot.tortoise.name=food", "`food` is taken"),
        ("robot.hare.inputs=['count']", "one of the robot's own `variables`"),
        ("robot.hare.variables.speed=1", "a signal has this name"),
        ("robot.hare.camera={ count = 2048, rays = 64 }", "200000 rays in all"),
        ("rule=[{ when = 1, move = { thing = 'hare', to.x = 50 } }]", "outside the arena"),
        ("robot=[]", "at least one"),
        ("trial.fitness=total(hares, x)", "did you mean `hare`?"),
        ("trial.fitness=hare.sped", "did you mean `hare.speed`?"),
        ("trial.fitness=total(camera.0)", "needs `robot.camera = {}`"),
        ("rule=[{ when = 1, remove = 'food' }]", "must name a team"),
        ("robot.hare.inputs=['light']", "needs `world.zone.light`"),
        ("robot.hare.ir={ count = 4, bearings = [0] }", "give this or `bearings`"),
        ("robot.hare.ir.bearings=[45]", "must be from -6.28"),
        ("robot.hare.sonar.count=4000000000", "from 1 to 2048 sensors"),
        ("robot.hare.model=epuck", "did you mean `e-puck`?"),
        ("robot.hare.battery={ life = 9, charger = 'dock' }", "unknown zone `dock`"),
    ] {
        desk.er("check race.toml", &[change]).ends(2, &[phrase]);
    }
}

#[test]
fn a_formula_that_reads_a_sensor_changes_nothing_that_the_robots_do() {
    let crowd =
        ["robot={count=14,inputs=['bumper'],body.mass=[0.01,5]}", "trial={steps=150,stop=false}"];
    let [plain, watched] = ["0", "ir.0"].map(|term| {
        let term = format!("trial.terms.watched='mean({term})'");
        crate::driving_ahead(crate::TINY, &[crowd[0], crowd[1], &term]).map(|it| it.fitness)
    });
    assert_eq!(plain, watched);
}
