use er_lab::Scenario;

use crate::{Desk, number};

#[test]
fn a_run_leaves_its_folder_and_says_what_it_achieved() {
    let desk = Desk::new();
    let reply =
        desk.er("run tiny.toml --seed 7 -v", &[]).ends(0, &["Tiny (seed 7)", "validation scores"]);
    for phrase in
        ["On rigid, the champion succeeds in", "of 20 unseen trials", "tiny-7", "Try next"]
    {
        assert!(reply.stdout.contains(phrase), "{}", reply.stdout);
    }
    assert_eq!(desk.column("runs/tiny-7", "generation"), ["1", "2", "3", "4"]);
    assert!(
        desk.has("runs/tiny-7/champion.json")
            && desk.read("runs/tiny-7/scenario.toml").contains("seed = 7")
    );
}

#[test]
fn json_output_is_the_summary_file() {
    let desk = Desk::new();
    let summary = desk.json("run tiny.toml --out out", &[]);
    assert_eq!(summary, desk.read("out/summary.json").parse::<serde_json::Value>().unwrap());
    assert_eq!((&summary["scenario"], &summary["seed"]), (&"tiny".into(), &1.into()));
    assert_eq!(
        (&summary["test"]["engine"], &summary["other_engine"]["engine"]),
        (&"rigid".into(), &"fast".into())
    );
    assert!(number(&summary["seconds"]) > 0.0 && number(&summary["test"]["fitness"]) > 0.0);
}

#[test]
fn steps_count_live_robots_and_never_idle_lanes() {
    let desk = Desk::new();
    let summary = desk.json("run tiny.toml --out out", &["trial.stop=false", "finals.finalists=1"]);
    let (training, validation, tests) = (4 * 10 * 3, 2 * 5, 2 * 20);
    assert_eq!(summary["steps"], 40 * (training + validation + tests));
}

#[test]
fn the_search_can_run_on_rigid() {
    let desk = Desk::new();
    // Wheels this weak hold a robot back only where it has mass.
    let best = |engine: &str| {
        let line = format!("run tiny.toml --engine {engine} --out {engine}");
        let changes = ["robot.body.wheel_force=1e-5", "stage=[{ set.search.engine = 'fast' }]"];
        desk.er(&line, &changes).ends(0, &[&format!("stage 1/1, on {engine}")]);
        desk.column(engine, "best")[3].parse::<f64>().unwrap()
    };
    assert!(best("fast") > 1.0 && best("rigid") < 0.05);
}

#[test]
fn test_takes_another_engine_trials_seed_and_changes() {
    let desk = Desk::new();
    let run = desk.json("run tiny.toml --out out", &["test.set.trial.steps=30"]);
    let saved = desk.read("out/summary.json");
    assert_eq!(desk.json("test out --engine fast", &[])["test"], run["other_engine"]);
    assert_ne!(desk.json("test out --seed 2", &[])["test"], run["test"]);
    let changed = desk.json(
        "test out --trials 7",
        &["trial.steps=2", "trial.stop=false", "trial.terms.last=step"],
    );
    assert_eq!((&changed["steps"], &changed["test"]["terms"]["last"]), (&14.into(), &2.0.into()));
    desk.er("test out", &["search.engine=fast"]).ends(2, &["not a section that can be changed"]);
    assert_eq!(desk.read("out/summary.json"), saved);
}

#[test]
fn bench_accounts_for_its_steps_and_time() {
    for engine in ["fast", "rigid"] {
        let report = Desk::new().json(&format!("bench --engine {engine} --seconds 0.1"), &[]);
        assert_eq!(number(&report["steps"]) % 200.0, 0.0);
        assert_eq!(
            number(&report["steps_per_cpu_second"]),
            number(&report["steps"]) / number(&report["cpu_seconds"])
        );
        let shares = ["physics", "sensors", "controller", "task"]
            .map(|phase| number(&report["split"][phase]));
        assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn every_built_in_scenario_is_listed_and_runs() {
    let desk = Desk::new();
    let listed = desk.er("list", &[]).done().stdout;
    let quick = [
        "search={ generations = 1, population = 4, trials = 1 }",
        "validation.trials=2",
        "finals.trials=1",
        "test.trials=2",
    ];
    for scenario in Scenario::built_in().unwrap() {
        assert!(listed.contains(scenario.title()) && !scenario.title().is_empty());
        assert_eq!(desk.json(&format!("run {}", scenario.name()), &quick)["test"]["trials"], 2);
    }
}

#[test]
fn new_writes_a_scenario_that_check_describes_and_never_overwrites() {
    let desk = Desk::new();
    desk.er("new mine.toml", &[]).done();
    let description = desk.json("check mine.toml", &[]);
    assert_eq!(
        (&description["parameters"], &description["world"]["walls"]),
        (&36.into(), &5.into())
    );
    assert_eq!(number(&description["most_steps"]), 150.0 * 100.0 * 8.0 * 600.0);

    desk.er("new copy.toml --from reference", &[]).done();
    assert_eq!(desk.read("copy.toml"), include_str!("../../scenarios/reference.toml"));
    desk.er("new copy.toml", &[]).ends(2, &["already exists"]);
    assert!(desk.read("copy.toml").contains("Reference workload"));
}

/// With no variables there is no display, and with no `PATH` no other program to call on.
#[cfg(unix)]
#[test]
fn a_run_and_its_pictures_need_nothing_of_the_machine() {
    let desk = Desk::new();
    for line in ["run tiny.toml --out out", "replay out --out trial.gif"] {
        let mut er = std::process::Command::new(env!("CARGO_BIN_EXE_er-under-test"));
        assert!(
            er.args(line.split(' '))
                .env_clear()
                .current_dir(&desk.0)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    assert!(desk.has("trial.gif") && desk.read("out/report.html").contains("default-src 'none'"));
}
