//! From a scenario file to a run folder.
//!
//! A run flows one way: a [`Scenario`] is checked into a [`Plan`], which [`run`] carries out, with
//! its results going to a [`RunFolder`]. Trials spread over rayon's current thread pool.
//!
//! ```
//! use er_lab::{Override, RunFolder, Scenario};
//!
//! let quick: Override = "search.generations=3".parse()?;
//! let plan = Scenario::open("reference", &[quick])?.plan()?;
//! # let scratch = tempfile::tempdir()?;
//! let folder = RunFolder::create(scratch.path(), &plan)?;
//! let summary = er_lab::run(&plan, &folder, |_progress| {})?;
//! assert!(summary.test.fitness > 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bench;
mod champion;
mod check;
mod error;
mod evaluate;
mod evolution;
mod folder;
mod map;
mod method;
mod pool;
mod population;
mod recording;
mod run;
mod scenario;
mod score;
mod seeds;
mod starter;
mod teams;

pub use bench::{Benchmark, Split, bench};
pub use champion::{Brain, Champion, Design, Interface};
pub use check::{Description, Floor, Warning, describe};
pub use error::{Error, Origin, ScenarioError};
pub use evaluate::Evaluator;
pub use folder::RunFolder;
pub use map::Map;
pub use method::Progress;
pub use pool::{Pool, Worker};
pub use recording::Recording;
pub use run::{Summary, retest, run};
pub use scenario::{Experiment, Override, Plan, Scenario, Stage, schema};
pub use score::Score;
pub use starter::Starter;
