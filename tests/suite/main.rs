//! `er` as its users meet it: through the command line, scenario files and `er-lab`.

mod bad_input;
mod circuits;
mod coevolution;
mod commands;
mod docs;
mod embedded;
mod exports;
mod learning;
mod legs;
mod manual;
mod maps;
mod optimisers;
mod overrides;
mod programs;
mod readers;
mod recordings;
mod reference;
mod repeatability;
mod reports;
mod results;
mod resuming;
mod rules;
mod selection;
mod shaping;
mod studies;
mod subsumption;
mod teams;

use std::fs;
use std::process::Command;

use er_lab::{Evaluator, Genome, Scenario};
use er_lanes::{Outcome, Seed};
use er_physics::EngineKind;
use serde_json::Value;
use tempfile::TempDir;

/// A whole experiment that runs in a few hundredths of a second.
const TINY: &str = r#"title = "Tiny"

[world]
arena = { width = "400 mm", height = "300 mm" }

[[world.object]]
name = "can"
count = 3

[[robot]]
model = "khepera"
inputs = ["ir.front"]
controller = { kind = "recurrent" }

[trial]
steps = 40
stop = "crashed"
fitness = "sum(speed)"
success = "not crashed"

[search]
generations = 4
population = 10
trials = 3

[validation]
trials = 5
every = 2

[finals]
trials = 5

[test]
trials = 20
"#;

/// An empty folder to run `er` in, but for [`TINY`] as `tiny.toml`.
struct Desk(TempDir);

struct Reply {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("tiny.toml", TINY);
        desk
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// One column of a run's `progress.csv`.
    fn column(&self, folder: &str, name: &str) -> Vec<String> {
        let mut table = csv::Reader::from_path(self.path(folder).join("progress.csv")).unwrap();
        let column = table.headers().unwrap().iter().position(|header| header == name).unwrap();
        table.records().map(|row| row.unwrap()[column].to_owned()).collect()
    }

    /// Runs `er` with the words of `line`, and a `--set` for each of `changes`.
    fn er(&self, line: &str, changes: &[&str]) -> Reply {
        self.er_on("", line, changes)
    }

    fn er_on(&self, simd: &str, line: &str, changes: &[&str]) -> Reply {
        let mut command = Command::new(env!("CARGO_BIN_EXE_er-under-test"));
        command
            .args(line.split_whitespace())
            .args(changes.iter().flat_map(|change| ["--set", change]));
        let output = command
            .current_dir(&self.0)
            .env("ER_SIMD", simd)
            .env("NO_COLOR", "1")
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Reply { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    fn json(&self, line: &str, changes: &[&str]) -> Value {
        serde_json::from_str(&self.er(&format!("{line} --json"), changes).done().stdout).unwrap()
    }
}

/// One trial of a scenario's `text` with these `changes`, for robots that drive straight ahead
/// at full speed, on each engine. A program does as its `text` says.
#[track_caller]
fn driving_ahead(text: &str, changes: &[&str]) -> [Outcome; 2] {
    let changes: Vec<_> = changes.iter().map(|change| change.parse().unwrap()).collect();
    let scenario = Scenario::from_text("test", text, &changes).unwrap();
    let biases = scenario.experiment().designs().iter().flat_map(|design| {
        let each_unit = design.form.network().map_or(1, |network| network.inputs() + 1);
        (0..design.form.weights()).map(move |at| if at % each_unit == 0 { 20.0 } else { 0.0 })
    });
    let stacks = scenario.experiment().designs().iter();
    let stacks = stacks.filter(|design| matches!(design.form, er_lab::Form::Subsumption(_)));
    let given = scenario.experiment().given().iter().flatten().cloned();
    let programs =
        given.chain(stacks.map(|_| er_lab::Program::Stack(Default::default()))).collect();
    let genome = [Genome { weights: biases.collect(), programs, ..Genome::default() }];
    [EngineKind::Fast, EngineKind::Rigid].map(|engine| {
        let mut evaluator = Evaluator::new(scenario.experiment(), engine).unwrap();
        evaluator.outcomes(&genome, &[Seed(1)]).unwrap().remove(0)
    })
}

/// Checks that on each engine, `formulas` end the trial of [`driving_ahead`] with their values.
#[track_caller]
fn assert_ends_with(text: &str, changes: &[&str], formulas: &[(&str, f32)]) {
    let listed: Vec<_> = formulas.iter().map(|(formula, _)| formula).collect();
    let behaviour = format!("trial.behaviour={listed:?}");
    for outcome in driving_ahead(text, &[changes, &[&behaviour]].concat()) {
        for (value, (formula, expected)) in outcome.behaviour.iter().zip(formulas) {
            assert!((value - expected).abs() < 1e-3, "{formula} is {value}, not {expected}");
        }
    }
}

impl Reply {
    #[track_caller]
    fn done(self) -> Self {
        self.ends(0, &[])
    }

    /// Checks the exit status, and that stderr has each of `phrases`.
    #[track_caller]
    fn ends(self, status: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in:\n{}", self.stderr);
        }
        self
    }
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
