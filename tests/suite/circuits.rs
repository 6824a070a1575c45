//! Continuous-time networks and evolved bodies in scenarios.

use crate::{Desk, TINY, assert_ends_with, number};

const CTRNN: &[&str] = &[
    "robot.controller={ kind = 'ctrnn', symmetric = true, noise = 0.05, plasticity = 'hebbian', ranges.delay = [0, 2] }",
    "robot={ count = 2, genes = ['ir.range', 'body.wheel_gain'], ir.range = [0.02, 0.08], body.wheel_gain = [0.5, 1] }",
    "stage=[{ set.search = { kind = 'microbial', genome.centre_crossing = true } }, { set.search.kind = 'policy-gradient' }, { set.search.kind = 'es' }]",
];
const CIRCUIT: &[&str] = &[
    "robot.controller={ kind = 'circuit', plasticity = 'homeostatic', ranges.delay = [0, 2] }",
    "search={ circuit = { hidden = 3, add_neuron = 0.5 }, ga = { converged = true, crossover_rate = 0.5 } }",
    "trial.terms.calm=mean(homeostasis)",
];

#[test]
fn each_kind_resumes_verifies_and_replays_with_its_neurons_shown() {
    for changes in [CTRNN, CIRCUIT] {
        let desk = Desk::new();
        desk.assert_resumes(changes, &[1, 3]);
        let replayed = desk.json("replay whole --out trace.csv --trial 2", &[]);
        assert!(
            desk.read("whole/trials.csv")
                .contains(&format!("\n2,{},", number(&replayed["fitness"]) as f32))
        );
        assert!(desk.read("trace.csv").lines().next().unwrap().contains(",neuron.hidden.1,"));
        let report = desk.read("whole/report.html");
        assert!(
            ["The path", "links. Squares are inputs", "neuron hidden.1  tau"]
                .iter()
                .all(|it| report.contains(it))
        );
        desk.er("run tiny.toml --from whole --out next", changes).done();
    }
}

#[test]
fn a_champions_text_as_a_circuit_is_the_same_controller() {
    for changes in [&CTRNN[..1], CIRCUIT] {
        let desk = Desk::new();
        let evolved = desk.json("run tiny.toml --out first", changes);
        let text = format!(
            "robot.controller={{ kind = 'circuit', text = '''{}''' }}",
            desk.read("first/champion.txt")
        );
        let still = "search={ kind = 'lifetime', generations = 1 }";
        assert!(number(&evolved["test"]["fitness"]) > 0.0);
        assert_eq!(
            desk.json("run tiny.toml --out second", &[changes, &[&text, still]].concat())["test"],
            evolved["test"]
        );
    }
}

#[test]
fn selection_moves_a_gene_of_the_body_and_the_test_uses_it() {
    let desk = Desk::new();
    let changes = [
        "robot={ genes = ['variables.size'], variables.size = [1, 100] }",
        "trial={ steps = 1, fitness = '-abs(size - 42)', terms.size = 'size' }",
        "search={ generations = 40, population = 30, genome.mutation = 0.5, genome.sigma = 0.3 }",
    ];
    let tested = number(&desk.json("run tiny.toml --out out", &changes)["test"]["terms"]["size"]);
    let champion: serde_json::Value = desk.read("out/champion.json").parse().unwrap();
    assert!((tested - 42.0).abs() < 0.1);
    assert_eq!(
        number(&champion["controllers"][0]["build"]["variables.size"]) as f32,
        tested as f32
    );
    desk.er("test out", &["robot.variables.size=[1, 50]"]).ends(2, &["spans 1 to 100"]);
}

#[test]
fn a_network_that_diverges_is_counted_and_the_run_goes_on() {
    let desk = Desk::new();
    let wild = [
        "robot.controller={ kind = 'ctrnn', neurons = 4, ranges.weight = [-3e38, 3e38] }",
        "search.population=40",
    ];
    assert!(number(&desk.json("run tiny.toml --out out", &wild)["test"]["fitness"]).is_finite());
    let first: u32 = desk.column("out", "non_finite")[0].parse().unwrap();
    assert!((1..40).contains(&first), "{first}");
}

#[test]
fn homeostasis_is_the_share_of_neurons_within_their_band() {
    let text = "robot.controller={ kind = 'circuit', plasticity = 'homeostatic', text = 'neuron wheel.left bias 1.9 \
        neuron wheel.right bias 2.1 neuron a neuron b bias -1' }";
    assert_ends_with(TINY, &[text, "trial.steps=2"], &[("mean(homeostasis)", 0.75)]);
}

#[test]
fn modules_are_duplicated_from_one_for_each_output() {
    let desk = Desk::new();
    let dormant = |folder: &str, chance: &str| {
        let changes = [
            "robot.controller={ kind = 'emergent-modular', modules = 3 }",
            "search.ga={ crossover_rate = 0.5, elites = 0 }",
            chance,
        ];
        desk.er(&format!("run tiny.toml --out {folder}"), &changes).done();
        let champion = er_lab::Champion::read(&desk.path(folder).join("champion.json")).unwrap();
        champion.controllers[0].mind.weights.iter().filter(|&&weight| weight < -1e9).count()
    };
    assert_eq!(dormant("never", "search.genome.duplication=0"), 0);
    assert_eq!(dormant("rarely", "search.genome.duplication=1e-9"), 4);
    assert!(dormant("always", "search.genome.duplication=1") < 4);
}

#[test]
fn a_rule_moves_a_zone_to_a_distance_from_the_robot() {
    let changes = [
        "world={ arena.shape = 'unbounded', zone = [{ name = 'lamp', radius = 0.1 }] }",
        "rule=[{ when = 'step == 1', move = { thing = 'lamp', distance = 3 } }]",
        "robot.body.wheel_gain=0",
    ];
    assert_ends_with(TINY, &changes, &[("lamp.distance", 3.0)]);
}

#[test]
fn what_cannot_work_is_refused_with_its_cause() {
    let desk = Desk::new();
    let text = |text: &str| {
        format!(
            "robot.controller={{ kind = 'circuit', text = 'neuron wheel.left neuron wheel.right {text}' }}"
        )
    };
    for (change, cause) in [
        ("robot.controller={ kind = 'ctrnn', neurons = 1 }", "each output is a neuron"),
        ("robot.controller={ kind = 'ctrnn', neurons = 1000000000 }", "from 2 to 500"),
        ("robot.controller={ kind = 'ctrnn', neurons = 7, sensing = 'own' }", "at least 8"),
        ("robot.controller={ kind = 'ctrnn', ranges.tau = [2, 1] }", "ranges.tau"),
        ("robot.controller={ kind = 'ctrnn', segments = 3 }", "6 limbs need as many legs"),
        (
            "robot={ inputs = ['ir.0'], controller = { kind = 'ctrnn', symmetric = true } }",
            "mirror image of `ir.0`",
        ),
        ("robot.controller.kind='foot-path'", "only the quadruped"),
        ("robot.genes=['body.radius']", "as a range"),
        ("robot.genes=['body.raduis']", "did you mean `body.radius`?"),
        (&text("from ir.9 weight 1"), "unknown input or neuron `ir.9`"),
        (&text("from ir.0"), "this link's `weight`"),
        (&text("from ir.0 weight 1 from ir.0 weight 2"), "already has a link"),
        (&text("from ir.0 weight 1 delay 300"), "at most 0 steps"),
        (&text("from ir.0 weight 1 rule hebb rate 1"), "has no `hebb` rule"),
        (&text("from ir.0 weight 1 rate 0.5"), "this link's `rule`"),
        (&text("from ir.0 weight 30"), "outside `ranges.input`"),
        ("robot.controller={ kind = 'ctrnn', text = 'neuron' }", "kind = \"circuit\""),
        (
            "robot={ ir.bearings = [[0, 1], [-1, 0]], genes = ['ir.bearings'], controller = { kind = 'ctrnn', symmetric = true } }",
            "mirrored = true",
        ),
        (&text("tau 1 tau 2"), "given twice"),
        (
            "robot.controller={ kind = 'circuit', text = 'neuron wheel.left' }",
            "`neuron wheel.right`",
        ),
    ] {
        desk.er("check tiny.toml", &[change]).ends(2, &[cause]);
    }
    desk.er("check tiny.toml", &["robot.controller.kind=circuit", "search.kind=policy-gradient"])
        .ends(2, &["only weights"]);
}
