use std::fs;
use std::ops::ControlFlow;

use er_lab::{Shard, Study, StudyFolder};

use crate::{Desk, number};

/// Whatever the robot does, a trial scores its length.
const LENGTHS: &str = r#"scenario = "tiny.toml"
seeds = 5
set.trial = { stop = false, fitness = "step", success = "step > 2" }

[[condition]]
name = "short"
set.trial.steps = [1, 2]

[[condition]]
name = "long"
set.trial.steps = [3, 4]

[[claim]]
name = "long wins"
condition = "long"
beats = ["short"]

[[claim]]
name = "short wins"
condition = "short"
beats = ["long"]

[[claim]]
name = "long always solves it"
measure = "solved"
condition = "long"
at_least = 1

[[claim]]
name = "long gets there sooner"
measure = "steps_to_success"
condition = "long"
beats = ["short"]

[[claim]]
name = "short stays under 1"
condition = "short"
at_most = 1
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("lengths.toml", LENGTHS);
    desk
}

fn verdicts(findings: &serde_json::Value) -> Vec<bool> {
    findings["claims"]
        .as_array()
        .unwrap()
        .iter()
        .map(|claim| claim["holds"].as_bool().unwrap())
        .collect()
}

#[test]
fn a_study_gives_a_row_for_each_run_and_a_verdict_for_each_claim() {
    let desk = desk();
    let findings = desk.json("study lengths.toml", &[]);
    assert_eq!(verdicts(&findings), [true, false, true, true, false]);
    assert_eq!(number(&findings["analyses"][0]["comparisons"][0]["p"]), 2.0 / 252.0);
    let results = desk.read("studies/lengths/results.csv");
    assert!(
        results.starts_with("condition,seed,test_fitness,test_success,")
            && results.lines().count() == 11
    );

    // A run of a study is the run that its overrides name.
    let alone = desk.json(
        "run tiny.toml --seed 4",
        &["trial={ stop = false, fitness = 'step', success = 'step > 2', steps = [3, 4] }"],
    );
    assert!(results.contains(&format!("\nlong,4,{},1,1,", alone["test"]["fitness"])));
    desk.er("verify studies/lengths/runs/long/seed-4", &[]).done();
    // Three seeds each are too few to show anything.
    assert_eq!(
        verdicts(&desk.json("study lengths.toml --seeds 3 --out few", &[]))[..2],
        [false; 2]
    );
}

#[test]
fn shards_interruptions_and_more_seeds_add_up_to_the_same_table() {
    let desk = desk();
    desk.er("study lengths.toml --out whole --threads 1", &[]).done();

    let study = Study::open(desk.path("lengths.toml"), Some(2)).unwrap();
    let (folder, mut calls) = (StudyFolder::claim(desk.path("parts"), &study).unwrap(), 0);
    let stop_soon = |_: &_| {
        calls += 1;
        if calls > 7 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert!(study.run(&folder, Shard::WHOLE, stop_soon).is_err());
    let first = desk.json("study lengths.toml --out parts --shard 1/3", &[]);
    assert!(number(&first["finished"]) < 7.0 && !verdicts(&first).contains(&true));
    desk.er("study lengths.toml --out parts --shard 3/3", &[]).done();
    desk.er("study lengths.toml --out parts --shard 2/3", &[]).done();
    let before = desk.read("parts/runs/long/seed-1/summary.json");
    desk.er("study lengths.toml --out parts", &[]).ends(0, &["10 of 10 had already finished"]);
    assert_eq!(desk.read("parts/runs/long/seed-1/summary.json"), before);
    for name in ["results.csv", "statistics.md", "statistics.tex", "summary.json"] {
        assert_eq!(desk.read(&format!("parts/{name}")), desk.read(&format!("whole/{name}")));
    }
}

#[test]
fn changed_settings_are_never_mixed_with_old_runs() {
    let desk = desk();
    desk.er("study lengths.toml --out out --seeds 1", &[]).done();
    desk.write("lengths.toml", LENGTHS.replace("[3, 4]", "[3, 5]"));
    desk.er("study lengths.toml --out out", &[])
        .ends(2, &["`trial.steps.1` is not what it was", "long"]);
    desk.write("lengths.toml", LENGTHS);
    desk.write("tiny.toml", crate::TINY.replace("count = 3", "count = 2"));
    desk.er("study lengths.toml --out out", &[]).ends(2, &["`world.object.0.count`"]);
    assert!(!desk.has("out/runs/short/seed-2"));
    desk.write("study.toml", "mine");
    desk.er("study lengths.toml --out .", &[]).ends(2, &["already exists"]);

    // Nor is a run that was copied in from a shard with other settings.
    desk.er("study lengths.toml --out other --seeds 2", &[]).done();
    fs::rename(desk.path("other/runs/long/seed-2"), desk.path("out/runs/long/seed-2")).unwrap();
    desk.write("tiny.toml", crate::TINY.replace("Tiny", "A title changes nothing"));
    desk.er("study lengths.toml --out out", &[]).ends(2, &["`world.object.0.count`", "seed-2"]);
}

#[test]
fn a_claim_is_undecided_while_any_of_its_runs_has_no_value() {
    let desk = desk();
    let some_fail = "set.trial = { steps = 3, variables.coin = [0, 1] }\nset.test = { trials = 1, set.trial.fitness = '9 / (coin < 0.5)' }";
    let claim = "[[claim]]\nname = 'high'\ncondition = 'long'\nat_least = 9";
    desk.write("some.toml", LENGTHS.replace("set.trial.steps = [3, 4]", some_fail) + claim);
    let verdict = &desk.json("study some.toml --seeds 8", &[])["claims"][5];
    assert_eq!(
        (&verdict["holds"], number(&verdict["figures"][0][1]["value"])),
        (&false.into(), 9.0)
    );
    assert!((1.0..8.0).contains(&number(&verdict["lacking"])));
}

#[test]
fn a_grid_crosses_the_conditions_and_a_budget_is_shared() {
    let desk = desk();
    let grid = "budget = 5000\ngrid = { search.population = [4, 8], search.kind = ['ga', 'es'] }\n";
    desk.write("grid.toml", format!("{grid}{}", LENGTHS.split("[[claim]]").next().unwrap()));
    let findings = desk.json("study grid.toml --seeds 1 --out out", &[]);
    assert_eq!(findings["conditions"][7]["name"], "long, search.population=8, search.kind=es");
    for run in fs::read_dir(desk.path("out/runs")).unwrap() {
        let folder = format!("out/runs/{}/seed-1", run.unwrap().file_name().display());
        assert!(
            (5000..5150).contains(&desk.column(&folder, "steps").pop().unwrap().parse().unwrap())
        );
    }
}

#[test]
fn a_failed_run_is_listed_and_counts_in_no_figure() {
    let desk = desk();
    desk.write(
        "lengths.toml",
        LENGTHS.replace("set.trial.steps = [1, 2]", "set.trial.fitness = '0 / 0'"),
    );
    let findings = desk.json("study lengths.toml --out out", &[]);
    assert_eq!(
        (number(&findings["finished"]), findings["failed"].as_array().unwrap().len()),
        (5.0, 5)
    );
    assert_eq!(verdicts(&findings), [false, false, true, false, false]);
    assert!(
        desk.read("out/results.csv")
            .contains("\nshort,3,,,,,,,\"no genome of generation 1 had a finite fitness")
    );
    assert!(desk.read("out/statistics.md").contains("5 failed"));
}

#[test]
fn a_fault_in_a_study_gets_its_line_before_any_run_starts() {
    let desk = desk();
    for (good, bad, line, phrase) in [
        ("steps = [3, 4]", "stpes = 3", 11, "did you mean `steps`?"),
        ("steps = [3, 4]", "steps = 0", 11, "in condition `long`"),
        ("trial.steps = [3, 4]", "seed = 3", 11, "set by `seeds`"),
        ("tiny.toml", "tin.toml", 1, "cannot read"),
        ("seeds = 5", "seeds = 4000000000", 2, "must be from 1 to 1000000"),
        ("seeds = 5", "version = 2", 2, "studies of version 1, not 2"),
        ("seeds = 5", "grid.search.population = 4", 2, "must be a list"),
        ("seeds = 5", "grid.search.popluation = [4]", 2, "did you mean `population`?"),
        ("name = \"long\"", "name = \"short\"", 10, "another condition has this name"),
        ("[\"short\"]", "[\"shrot\"]", 16, "did you mean `short`?"),
        ("\"solved\"", "\"solvd\"", 25, "did you mean `solved`?"),
        ("at_least = 1", "", 23, "needs `beats`"),
    ] {
        desk.write("bad.toml", LENGTHS.replacen(good, bad, 1));
        desk.er("study bad.toml", &[]).ends(2, &[phrase, &format!("bad.toml:{line}:")]);
        assert!(!desk.has("studies"));
    }
    desk.er("study tiny.toml", &[]).ends(2, &["this is a scenario"]);
    desk.er("study lengths.toml --shard 0/2", &[]).ends(2, &["I from 1 to N"]);
}

#[test]
fn names_stay_text_in_every_table() {
    let desk = desk();
    desk.write("odd.toml", LENGTHS.replace("\"long\"", r#"'=../a|b, "c" \input{d} 5% <i>_'"#));
    desk.er("study odd.toml --out out --seeds 2", &[]).done();
    for (file, cell) in [
        ("results.csv", r#""'=../a|b, ""c"" \input{d} 5% <i>_",1,"#),
        ("statistics.md", r#"| =../a\|b, "c" \\input{d} 5% &lt;i\>\_ |"#),
        (
            "statistics.tex",
            r#"=../a\textbar{}b, "c" \textbackslash{}input\{d\} 5\% \textless{}i\textgreater{}\_ &"#,
        ),
    ] {
        assert!(desk.read(&format!("out/{file}")).contains(cell), "{file}");
    }
    assert_eq!(fs::read_dir(desk.path("out/runs")).unwrap().count(), 2);
}

#[test]
fn the_built_in_studies_are_sound_and_each_has_its_findings_in_the_manual() {
    for (name, _) in Study::built_in().unwrap() {
        Study::open(name, None).unwrap();
        assert!(include_str!("../../docs/replications.md").contains(&format!("## `{name}`")));
    }
}

#[test]
fn a_condition_may_have_its_own_number_of_seeds() {
    let desk = Desk::new();
    desk.write(
        "study.toml",
        LENGTHS.replacen("name = \"long\"\n", "name = \"long\"\nseeds = 2\n", 1),
    );
    let runs = |seeds| Study::open(desk.path("study.toml"), seeds).unwrap().runs().count();
    assert_eq!([None, Some(3)].map(runs), [7, 6]);
    desk.er("study study.toml --out study", &[]).done();
    assert_eq!(desk.read("study/results.csv").lines().count(), 8);
}

#[test]
fn settings_with_no_effect_and_seeds_that_are_left_out_are_pointed_out() {
    let desk = Desk::new();
    desk.write("idle.toml", "scenario = 'tiny.toml'\nseeds = 2\ngrid.search.es.sigma = [0.1, 0.2]");
    desk.er("study idle.toml --seeds 3", &[]).ends(0, &["agree in every measure"]);
    desk.er("study idle.toml", &[]).ends(0, &["runs of more seeds"]);
}
