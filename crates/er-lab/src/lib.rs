//! From a scenario file to a run folder.
//!
//! A run flows one way: a [`Scenario`] is checked into a [`Plan`], which [`run`] carries out, with
//! its results going to a [`RunFolder`]. Trials spread over rayon's current thread pool. A
//! [`Study`] is many such runs, and their [`statistics`].
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use er_lab::{Override, RunFolder, Scenario};
//!
//! let quick: Override = "search.generations=3".parse()?;
//! let plan = Scenario::open("reference", &[quick])?.plan()?;
//! # let scratch = tempfile::tempdir()?;
//! let folder = RunFolder::create(scratch.path(), &plan)?;
//! let summary = er_lab::run(&plan, &folder, |_progress| ControlFlow::Continue(()))?;
//! assert!(summary.test.fitness > 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bench;
mod champion;
mod check;
mod controllers;
mod crew;
mod embedded;
mod error;
mod evaluate;
mod evolution;
mod export;
mod learning;
mod map;
mod pilot;
mod pool;
mod recording;
mod replay;
mod run;
mod scenario;
mod score;
mod seeds;
mod stacks;
mod starter;
pub mod statistics;
mod store;
mod study;
mod summary;
mod worlds;

pub use bench::{Benchmark, Split, bench};
pub use champion::{Brain, Champion};
pub use check::{Description, Floor, Warning, describe};
pub use controllers::{Design, Form, Genome, Interface, Mind, Program, Repertoire};
pub use crew::{Crew, dismiss, follow};
pub use er_evo::Tournament;
pub use error::{Error, Origin, ScenarioError};
pub use evaluate::Evaluator;
pub use evolution::{Collection, Founders};
pub use export::{EXPORT_SIGNATURE, Language, export};
pub use learning::{Action, Learning, Pupil};
pub use map::Map;
pub use pilot::Pilot;
pub use pool::{Pool, Worker};
pub use recording::Recording;
pub use replay::{Lesions, Loss, ModuleUse, Pick, Replay, Trace, ValueMap};
pub use run::{Difference, Progress, Verification, run, verify};
pub use scenario::{Experiment, ExtraTest, Override, Plan, Scenario, Stage, schema};
pub use score::{Exact, Score, TrialScore};
pub use stacks::{Arrangement, Layout, Tool, Toolbox};
pub use starter::Starter;
pub use store::RunFolder;
pub use store::files::save;
pub use study::{
    Analysis, Comparison, Failed, Findings, Group, Middle, RunResult, Shard, Statistic, Study,
    StudyFolder, StudyProgress, Verdict,
};
pub use summary::{Event, Summary, Unmet, retest};
pub use worlds::{Journey, Pace, Worlds};
