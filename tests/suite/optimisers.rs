//! CMA-ES, NEAT, novelty search, MAP-Elites and NSGA-II in scenarios, and the tasks that they are known for.

use crate::{Desk, number};

const DESCRIBED: &str =
    "trial={ behaviour = ['x', 'y'], terms = { pace = 'mean(speed)', east = 'x' } }";
const MAP: &str = "search={ kind = 'map-elites', map_elites.ranges = [[0, 0.4], [0, 0.3]] }";

#[test]
fn each_resumes_and_verifies() {
    for changes in [
        ["search.kind=cma", "robot.controller={ kind = 'lstm', hidden = [3] }"],
        [
            "search={ kind = 'cma', cma.separable = true, objective = 'novelty' }",
            "robot.controller={ kind = 'gru', hidden = [3] }",
        ],
        ["search={ kind = 'neat', growth.add_neuron = 0.5 }", "robot.controller.kind=circuit"],
        [MAP, "robot.controller.kind=rules"],
        ["search={ kind = 'nsga', objectives = ['pace', 'east'] }", "search.populations=2"],
    ] {
        Desk::new().assert_resumes(&[changes[0], changes[1], DESCRIBED], &[1, 3]);
    }
}

#[test]
fn an_elite_goes_where_the_archive_says() {
    let desk = Desk::new();
    desk.er(
        "run illuminated-maze --out out",
        &["search={ generations = 3, population = 32 }", "trial.steps=60"],
    )
    .done();
    let archive = desk.read("out/collection.csv");
    let last: Vec<f32> =
        archive.lines().last().unwrap().split(',').map(|cell| cell.parse().unwrap()).collect();
    desk.er(&format!("replay out --engine fast --member {} --out member.csv", last[0]), &[]).done();
    let trace = desk.read("member.csv");
    let end = |name| {
        let column = trace.lines().next().unwrap().split(',').position(|own| own == name).unwrap();
        trace.lines().last().unwrap().split(',').nth(column).unwrap().parse::<f32>().unwrap()
    };
    assert_eq!(["fitness", "x", "y"].map(end), last[1..]);
    assert_eq!(
        desk.read("out/report.html").matches("<rect data-reel=").count(),
        archive.lines().count() - 1
    );
    desk.er("replay out --member 999", &[]).ends(2, &["numbered from 1 to"]);
}

#[test]
fn neat_solves_xor_and_the_double_pole() {
    for (name, change) in [("xor", "seed=1"), ("double-pole", "trial.steps=2000")] {
        assert_eq!(Desk::new().json(&format!("run {name}"), &[change])["test"]["success"], 1.0);
    }
}

/// One trial of a built-in scenario under a `circuit`, and the values of its `formulas` at the end.
fn ends(name: &str, circuit: &str, steps: u32, formulas: &str) -> Vec<f64> {
    let changes = [
        format!("controller.text={circuit:?}"),
        format!("trial={{ steps = {steps}, behaviour = {formulas} }}"),
    ];
    let summary = Desk::new().json(
        &format!("run {name}"),
        &[
            &changes[0],
            &changes[1],
            "stage=[]",
            "search={ kind = 'lifetime', objective = 'fitness', generations = 1 }",
        ],
    );
    summary["test"]["behaviour"].as_array().unwrap().iter().map(number).collect()
}

#[test]
fn the_long_pole_falls_as_the_linear_equations_say() {
    // With the short pole's hinge free, the cart weighs 1.0025 kg, and angle'' = 3 g / (4 l) * (1 + 0.075 / 1.0275) * angle.
    let found = ends("double-pole", "neuron force tau 0 bias 0", 10, "['long.angle']")[0] * 0.52;
    let expected =
        1.0_f64.to_radians() * libm::cosh(0.2 * (14.7_f64 * (1.0 + 0.075 / 1.0275)).sqrt());
    assert!((found / expected - 1.0).abs() < 0.005, "{found} is not {expected}");
}

#[test]
fn the_navigator_speeds_up_and_stops_short_of_a_wall() {
    let ahead = "neuron turn tau 0 bias 0\nneuron speed tau 0 bias 20";
    assert_eq!(
        ends("hard-maze", ahead, 7, "['x', 'y', 'range_finder.4', 'goal.right']"),
        [36.0 + 10.5 + 3.0, 184.0, f64::from(0.16_f32), 1.0].map(|it| f64::from(it as f32))
    );
    // The wall from (77, 200) to (108, 164) is 8 away at x = 80.2.
    assert_eq!(ends("hard-maze", ahead, 100, "['x']"), [79.5]);
}

#[test]
fn one_that_does_not_fit_is_refused_with_what_would() {
    let desk = Desk::new();
    for (changes, cause) in [
        (&["search.kind=cma", "robot.controller.kind=rules"][..], r#"use "ga""#),
        (&["search.kind=neat"], r#"the kind "circuit""#),
        (&["search.objective=novelty"], "trial.behaviour"),
        (&["search.kind=map-elites", DESCRIBED], "each of the 2 descriptors"),
        (
            &["search={ kind = 'nsga', objectives = ['pace', 'eest'] }", DESCRIBED],
            "did you mean `east`?",
        ),
        (&["search.kind=cma", "robot.controller.hidden=[400]"], "search.cma.separable"),
        (&["search={ kind = 'nsga', objectives = ['east', 'east'] }", DESCRIBED], "twice"),
        (&["robot.controller.kind=lstm"], "hidden"),
    ] {
        desk.er("check tiny.toml", changes).ends(2, &[cause]);
    }
}

#[test]
fn an_archive_larger_than_the_population_carries_over_whole() {
    let desk = Desk::new();
    let size = |command: &str, generations: u32| {
        let search = format!(
            "search={{ generations = {generations}, population = 8, map_elites.retries = 0 }}"
        );
        number(&desk.json(command, &[&search, "trial.steps=60"])["measures"]["collection.size"])
    };
    let first = size("run illuminated-maze --out first", 20);
    assert!(first > 16.0, "{first}");
    assert_eq!(size("run illuminated-maze --from first --out second", 1), first);
}

#[test]
fn a_descriptor_that_is_not_finite_is_named() {
    Desk::new()
        .er("run tiny.toml", &[MAP, "trial.behaviour=['x', 'sqrt(-1)']"])
        .ends(2, &["trial.behaviour"]);
}
