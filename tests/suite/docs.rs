//! The manual's examples and names, held against the code.

use er_lab::Scenario;

const SCENARIOS: &str = include_str!("../../docs/scenarios.md");
const ROBOTS: &str = include_str!("../../docs/robots.md");
const RULES: &str = include_str!("../../docs/rules.md");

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
fn each_example_is_sound_after_the_first_of_its_page() {
    for page in [
        ROBOTS,
        RULES,
        include_str!("../../docs/circuits.md"),
        include_str!("../../docs/embedded.md"),
        include_str!("../../docs/shaping.md"),
        include_str!("../../docs/subsumption.md"),
        include_str!("../../docs/coevolution.md"),
    ] {
        let first = blocks(page, "toml").next().unwrap();
        for block in blocks(page, "toml").skip(1).chain([""]) {
            Scenario::from_text("example", &format!("{first}{block}"), &[])
                .and_then(Scenario::plan)
                .unwrap();
        }
    }
}

#[test]
fn the_studies_pages_examples_add_up_to_a_study() {
    let desk = crate::Desk::new();
    desk.write(
        "memory.toml",
        blocks(include_str!("../../docs/studies.md"), "toml").collect::<String>(),
    );
    assert_eq!(er_lab::Study::open(desk.path("memory.toml"), None).unwrap().runs().count(), 40);
}

#[test]
fn each_example_of_a_program_is_sound_after_the_first() {
    let blocks: Vec<_> = blocks(include_str!("../../docs/programs.md"), "toml").collect();
    for block in &blocks[1..] {
        Scenario::from_text("example", &format!("{}{block}", blocks[0]), &[])
            .and_then(Scenario::plan)
            .unwrap();
    }
    assert_eq!(blocks.len(), 4);
}

#[test]
fn each_example_of_a_learner_or_an_optimiser_runs() {
    let page = include_str!("../../docs/learning.md");
    for block in
        blocks(page, "toml").chain(blocks(include_str!("../../docs/optimisers.md"), "toml"))
    {
        let desk = crate::Desk::new();
        desk.write("example.toml", block);
        desk.er("run example.toml", &["search.generations=2", "test.trials=2"]).done();
    }
    let desk = crate::Desk::new();
    desk.write("table.json", blocks(page, "json").next().unwrap());
    desk.er("run value-iteration --out out", &["task.table=table.json"]).done();
    assert!(desk.read("out/values.csv").ends_with("\n1,5.0\n"));
}

#[test]
fn each_example_with_legs_is_a_scenario_and_beers_circuit_walks_at_its_known_speed() {
    let desk = crate::Desk::new();
    let blocks: Vec<_> = blocks(include_str!("../../docs/legs.md"), "toml").collect();
    for block in &blocks {
        Scenario::from_text("example", block, &[]).and_then(Scenario::plan).unwrap();
    }
    desk.write("beer.toml", blocks.iter().find(|block| block.contains("Beer")).unwrap());
    let speed = crate::number(&desk.json("run beer.toml", &[])["test"]["fitness"]);
    assert!((speed - 0.619).abs() < 5e-4, "{speed}");
}
