//! The command line.

use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum, value_parser};
use er_lab::{Override, Pick, Shard};
use er_physics::EngineKind;

/// Evolve robot controllers on a fast simulator, and prove them on a rigid-body one.
#[derive(Parser)]
#[command(name = "er", version, after_help = "Start with: er run garbage-collector")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON object on stdout
    #[arg(long, global = true)]
    pub json: bool,
    /// Log stages and validation scores; twice, every generation
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the built-in scenarios and studies
    List,
    /// Write a commented scenario file to edit
    New(New),
    /// Validate and describe a scenario without running it
    Check(Check),
    /// Print the JSON Schema of scenario files, for an editor
    Schema,
    /// Evolve a controller, test it, and save both in a run folder
    Run(Run),
    /// Continue a run that was stopped, from its last checkpoint
    Resume(InFolder),
    /// Derive a run again, and say whether its folder is identical
    Verify(InFolder),
    /// Run a scenario under several conditions and many seeds, and compare them
    Study(Study),
    /// Score a run's champion again, under its scenario's test settings
    Test(Test),
    /// Save a test trial as a page, an animation, a picture of its paths, or a table
    Replay(Replay),
    /// Write a champion's controller as C, Rust or ONNX
    Export(Export),
    /// Measure control steps per CPU-second, and where the time goes
    Bench(Bench),
}

#[derive(Args)]
pub struct New {
    /// The file to write, which must not exist
    pub file: PathBuf,
    /// Start from a copy of this built-in scenario
    #[arg(long, value_name = "NAME")]
    pub from: Option<String>,
    /// Navigate this ROS map, bitmap, maze text or character grid
    #[arg(long, conflicts_with = "from")]
    pub map: Option<PathBuf>,
}

#[derive(Args)]
pub struct Check {
    /// A built-in scenario, or a scenario file
    #[arg(value_name = "NAME|FILE")]
    pub scenario: PathBuf,
    #[command(flatten)]
    pub changes: Changes,
}

#[derive(Args)]
pub struct Run {
    /// A built-in scenario, or a scenario file
    #[arg(value_name = "NAME|FILE")]
    pub scenario: PathBuf,
    /// Names the result: the same seed gives the same champion [default: the scenario's, or 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..))]
    pub seed: Option<i64>,
    /// The run folder, which must be new or empty [default: runs/NAME-SEED]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Start from the population in this run folder, or from this champion.json
    #[arg(long, value_name = "DIR|FILE")]
    pub from: Option<PathBuf>,
    /// The engine that the search runs on [default: the scenario's, or fast]
    #[arg(long)]
    pub engine: Option<Engine>,
    #[command(flatten)]
    pub changes: Changes,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads())]
    pub threads: Option<u16>,
}

#[derive(Args)]
pub struct InFolder {
    /// A run folder
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads())]
    pub threads: Option<u16>,
}

#[derive(Args)]
pub struct Study {
    /// A built-in study, or a study file
    #[arg(value_name = "NAME|FILE")]
    pub study: PathBuf,
    /// The study's folder; runs that have finished there are kept [default: studies/NAME]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// How many seeds each condition gets [default: the study's]
    #[arg(long, value_name = "N")]
    pub seeds: Option<u32>,
    /// Do only share I of N equal shares of the runs, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    pub shard: Shard,
    /// Run nothing, but write DIR/job.sh: a Slurm array of N tasks [default: one for each run, up to 1000]
    #[arg(long, value_name = "N", require_equals = true, conflicts_with_all = ["shard", "threads"])]
    pub slurm: Option<Option<std::num::NonZeroUsize>>,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads())]
    pub threads: Option<u16>,
}

#[derive(Args)]
pub struct Test {
    /// A run folder
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The engine to test on [default: the scenario's, or rigid]
    #[arg(long)]
    pub engine: Option<Engine>,
    /// How many trials [default: the scenario's]
    #[arg(long, value_name = "N")]
    pub trials: Option<u32>,
    /// Names the trials [default: the run's seed, which repeats its test]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..))]
    pub seed: Option<i64>,
    #[command(flatten)]
    pub changes: Changes,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads())]
    pub threads: Option<u16>,
}

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    pub test: Test,
    /// A .html, .gif, .svg or .csv file [default: DIR/replay.html]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// typical, best, worst, or a trial's number from 1
    #[arg(long, value_name = "WHICH", default_value = "typical")]
    pub trial: Pick,
    /// Show this member of the run's collection.csv, and not the champion
    #[arg(long, value_name = "N")]
    pub member: Option<usize>,
}

impl Test {
    /// The changes that its options stand for.
    pub fn overrides(&self) -> Vec<Override> {
        self.changes.and([
            self.seed.map(|seed| Override::new("seed", seed)),
            self.engine.map(|engine| engine.at("test.engine")),
            self.trials.map(|trials| Override::new("test.trials", trials)),
        ])
    }
}

#[derive(Args)]
pub struct Export {
    /// A run folder
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// What to write [default: by the ending of --out, or c]
    #[arg(long)]
    pub format: Option<Language>,
    /// The file to write [default: DIR/controller.c, .rs or .onnx]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Whose controller, if there are several teams
    #[arg(long, value_name = "NAME")]
    pub team: Option<String>,
    /// What the names in C start with, so that several exports can be linked together
    #[arg(long, value_name = "WORD", default_value = "er")]
    pub prefix: String,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    /// C99, with no allocation
    C,
    /// Rust that needs only core
    Rust,
    /// An ONNX model
    Onnx,
}

impl Language {
    /// What `er-lab` calls it, and how its files' names end.
    pub fn kind(self) -> (er_lab::Language, &'static str) {
        match self {
            Self::C => (er_lab::Language::C, "c"),
            Self::Rust => (er_lab::Language::Rust, "rs"),
            Self::Onnx => (er_lab::Language::Onnx, "onnx"),
        }
    }
}

#[derive(Args)]
pub struct Bench {
    /// A built-in scenario, or a scenario file
    #[arg(value_name = "NAME|FILE", default_value = "reference")]
    pub scenario: PathBuf,
    /// The engine to time [default: the one that the scenario searches on]
    #[arg(long)]
    pub engine: Option<Engine>,
    /// For how long
    #[arg(long, value_name = "S", default_value = "3", value_parser = seconds)]
    pub seconds: std::time::Duration,
    #[command(flatten)]
    pub changes: Changes,
    /// How many threads to use
    #[arg(long, value_name = "N", default_value = "1", value_parser = threads())]
    pub threads: u16,
}

#[derive(Args)]
pub struct Changes {
    /// Change the scenario, as in --set trial.steps=300; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
}

impl Changes {
    /// The `--set` changes, then those that other flags stand for.
    pub fn and(&self, flags: impl IntoIterator<Item = Option<Override>>) -> Vec<Override> {
        self.set.iter().cloned().chain(flags.into_iter().flatten()).collect()
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Engine {
    /// Sixteen trials at once in vector lanes
    Fast,
    /// rapier2d: mass, friction and jointed fingers
    Rigid,
}

impl Engine {
    pub fn kind(self) -> EngineKind {
        match self {
            Self::Fast => EngineKind::Fast,
            Self::Rigid => EngineKind::Rigid,
        }
    }

    /// The change that makes this the engine at `key`.
    pub fn at(self, key: &str) -> Override {
        Override::new(key, self.kind().to_string())
    }
}

fn threads() -> clap::builder::RangedI64ValueParser<u16> {
    value_parser!(u16).range(1..=4096)
}

fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds.map(std::time::Duration::from_secs_f64).ok_or("expected a number from 0.01 to 3600")
}
