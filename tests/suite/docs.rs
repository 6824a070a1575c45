//! The manual's examples and names, held against the code.

use er_lab::{Override, Scenario};

const README: &str = include_str!("../../README.md");
const SCENARIOS: &str = include_str!("../../docs/scenarios.md");
const FORMULAS: &str = include_str!("../../docs/formulas.md");

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[test]
fn the_scenario_pages_examples_add_up_to_a_scenario() {
    let mut text = String::new();
    for block in blocks(SCENARIOS, "toml") {
        text += block;
        Scenario::from_text("example", &text, &[]).and_then(Scenario::plan).unwrap();
    }
    assert!(text.contains("[[stage]]"));
}

#[test]
fn every_run_that_the_readme_shows_is_sound() {
    let lines = blocks(README, "sh").flat_map(str::lines);
    let runs: Vec<_> =
        lines.filter_map(|line| line.split(" #").next()?.split_once(" run ")).collect();
    for (_, arguments) in &runs {
        let words: Vec<_> = arguments.split_whitespace().collect();
        let changes = words.windows(2).filter(|pair| pair[0] == "--set");
        let changes: Vec<Override> = changes.map(|pair| pair[1].parse().unwrap()).collect();
        Scenario::open(words[0], &changes).and_then(Scenario::plan).unwrap();
    }
    assert!(runs.len() >= 2);
}

#[test]
fn every_signal_is_documented() {
    let changes = [
        "world.tile=0.1",
        "world.zone=[{ name = 'NAME', radius = 1 }, { name = 'b', radius = 1, shade = 1, odour = 1 }]",
        "world.route=['NAME', 'b']",
    ];
    let scenario =
        Scenario::open("garbage-collector", &changes.map(|change| change.parse().unwrap()))
            .unwrap();
    let names = scenario.experiment().setup().signals().into_iter().map(|(name, _)| name);
    for name in names.filter(|name| !name.starts_with("ir.") && !name.starts_with("b.")) {
        assert!(FORMULAS.contains(&format!("`{name}`")), "{name}");
    }
}
