//! Whole runs on inputs of unusual shapes, and every built-in scenario, each beside the reference workload.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

const ENGINES: [&str; 2] = ["fast", "rigid"];
/// A search is made longer until it takes about this many seconds.
const PATIENCE: f64 = 0.8;
/// Each figure is the best of this many.
const ROUNDS: usize = 3;

/// Changes to `reference`: a name, and its overrides. Larger worlds are as crowded as smaller ones.
const SHAPES: [(&str, &str); 22] = [
    ("the reference", ""),
    ("1 trial a genome", "search.trials=1"),
    ("a population of 7", "search.population=7"),
    ("7 genomes, 1 trial each", "search={population=7,trials=1}"),
    ("a population of 10,000", "search.population=10000"),
    ("10,000 weights", "robot.controller.hidden=[95,95]"),
    ("100,000 weights", "robot.controller.hidden=[310,310]"),
    ("10,000 weights, 1 trial", "robot.controller.hidden=[95,95] search.trials=1"),
    ("64 sensors", "robot.ir.count=64"),
    ("640 sensors", "robot.ir.count=640"),
    ("200 fixed objects", "world={arena={width=2.9,height=2.9},object=[{kind='fixed',count=200}]}"),
    (
        "2,000 fixed objects",
        "world={arena={width=9.2,height=9.2},object=[{kind='fixed',count=2000}]}",
    ),
    ("200 loose objects", "world={arena={width=2.9,height=2.9},object=[{count=200}]}"),
    ("2,000 loose objects", "world={arena={width=9.2,height=9.2},object=[{count=2000}]}"),
    ("50 robots", "robot.count=50 world={arena={width=2.1,height=2.1},object=[]}"),
    ("500 robots", "robot.count=500 world={arena={width=6.7,height=6.7},object=[]}"),
    ("trials of 100,000 steps", "trial.steps=100000 search={population=16,trials=1}"),
    ("trials of a million steps", "trial.steps=1000000 search={population=16,trials=1}"),
    ("a round arena", "world={arena.shape='round',object=[]}"),
    (
        "a maze of 4,000 walls",
        "world={arena={width=13.5,height=13.5},maze={corridor=0.15,seed=1},object=[]}",
    ),
    (
        "a maze of 40,000 walls",
        "world={arena={width=42,height=42},maze={corridor=0.15,seed=1},object=[]}",
    ),
    (
        "a new maze in each trial",
        "world={arena={width=1.5,height=1.5},maze.corridor=0.15,object=[]}",
    ),
];
/// All that a run does besides its search, made small.
const BRIEF: &str = "test.trials=2 finals.finalists=1 validation={trials=16,every=1000000}";

/// Prints both tables, with only the rows whose names contain `only`.
pub fn measure(shell: &Shell, er: &Path, only: &str) -> Result<()> {
    println!(
        "| Input | Million steps a CPU-second | Cost beside the reference | Seconds outside the search | Cost on `rigid` |"
    );
    println!("|---|---|---|---|---|");
    let mut usual = None;
    for (name, changes) in SHAPES.iter().filter(|it| it.1.is_empty() || it.0.contains(only)) {
        let (rate, outside) = whole_run(shell, er, changes)?;
        let rigid = bench(shell, er, "reference", "rigid", changes)?;
        let [of_fast, of_rigid] = *usual.get_or_insert([rate, rigid]);
        println!(
            "| {name} | {:.2} | {:.1} | {outside:.2} | {:.1} |",
            rate / 1e6,
            of_fast / rate,
            of_rigid / rigid
        );
    }

    println!("\n| Scenario | Million steps a CPU-second on `fast` | On `rigid` |\n|---|---|---|");
    let list: Value = cmd!(shell, "{er} list --json").read()?.parse()?;
    let names =
        list["scenarios"].as_array().into_iter().flatten().filter_map(|it| it["name"].as_str());
    for name in names.filter(|name| name.contains(only)) {
        // Some tasks have only one engine.
        let rates = ENGINES.map(|engine| bench(shell, er, name, engine, "").ok());
        ensure!(rates != [None; 2], "`er bench {name}` fails");
        let [fast, rigid] =
            rates.map(|rate| rate.map_or(String::new(), |it| format!("{:.3}", it / 1e6)));
        println!("| `{name}` | {fast} | {rigid} |");
    }
    Ok(())
}

/// The same for the doors into Python.
pub fn measure_python(shell: &Shell, er: &Path) -> Result<()> {
    let python = crate::python::environment(shell, "checks", &["./crates/er-py"])?;
    Ok(cmd!(shell, "{python} benches/doors.py {er}").run()?)
}

pub fn overrides(changes: &str) -> Vec<String> {
    changes.split_whitespace().map(|change| format!("--set={change}")).collect()
}

fn number(report: &Value, key: &str) -> Result<f64> {
    report[key].as_f64().with_context(|| format!("er gave no `{key}`"))
}

fn bench(shell: &Shell, er: &Path, name: &str, engine: &str, changes: &str) -> Result<f64> {
    let changes = overrides(changes);
    let bench =
        cmd!(shell, "{er} bench {name} --engine {engine} --seconds 0.3 --json {changes...}")
            .ignore_stderr();
    let rate =
        |best: f64, _| Ok(best.max(number(&bench.read()?.parse()?, "steps_per_cpu_second")?));
    (0..ROUNDS).try_fold(0.0, rate)
}

/// The rate of a search on one thread, and the seconds that the command takes for all else: starting, testing and its report.
fn whole_run(shell: &Shell, er: &Path, changes: &str) -> Result<(f64, f64)> {
    let run = |generations: f64, test: &str| -> Result<[f64; 3]> {
        let (scratch, clock) = (shell.create_temp_dir()?, Instant::now());
        let (out, changes) = (
            scratch.path(),
            overrides(&format!("{BRIEF} {changes} {test} search.generations={generations}")),
        );
        let run = cmd!(shell, "{er} run reference --threads 1 --out {out} --json {changes...}");
        let summary = run.ignore_stderr().read()?.parse()?;
        Ok([
            number(&summary, "steps")?,
            number(&summary, "cpu_seconds")?,
            clock.elapsed().as_secs_f64(),
        ])
    };
    // How long a test takes depends on its champion, so the search is timed with next to none.
    let search = |generations| run(generations, "test.set.trial.steps=1");
    let best = |generations: f64| -> Result<[f64; 3]> {
        let quicker = |best: [f64; 3], _| {
            search(generations).map(|it| if it[1] < best[1] { it } else { best })
        };
        (1..ROUNDS).try_fold(search(generations)?, quicker)
    };
    let (first, mut generations) = (best(1.0)?, 2.0);
    while let seconds = search(generations)?[1] - first[1]
        && seconds < PATIENCE / 2.0
    {
        generations = (generations * (PATIENCE / seconds.max(0.0)).min(10.0)).ceil();
    }
    let longer = best(generations)?;
    let (steps, seconds) = (longer[0] - first[0], longer[1] - first[1]);
    Ok((steps / seconds, (run(1.0, "")?[2] - seconds / (generations - 1.0)).max(0.0)))
}
