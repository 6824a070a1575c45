//! What can go wrong.

use std::io;
use std::ops::Range;
use std::path::PathBuf;

use er_lanes::setting::BadSetting;

/// Why a command could not be carried out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The scenario has a fault.
    #[error(transparent)]
    Scenario(#[from] Box<ScenarioError>),
    /// A name is neither a file nor something built in.
    #[error("{}", .0.cause)]
    NoSuchName(BadSetting),
    /// An argument, or a request, cannot be met.
    #[error(transparent)]
    Refused(BadSetting),
    /// A file cannot be read, or is not what it should be.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: String,
    },
    /// The champion was evolved for other sensors, motors or another time step.
    #[error("the champion does not fit this robot: {0}")]
    Misfit(String),
    /// The folder for a new run already holds something.
    #[error("{} already exists, and a run never overwrites one", .0.display())]
    Occupied(PathBuf),
    /// Another process is writing to a folder.
    #[error("another er is at work in {}", .0.display())]
    Busy(PathBuf),
    /// A run has no champion yet.
    #[error("the run in {} has not finished, so it has no champion", .0.display())]
    Unfinished(PathBuf),
    /// Results were got with other settings than those now asked for.
    #[error("`{key}` is not what it was when the work in {} began", path.display())]
    Changed {
        /// The folder of those results.
        path: PathBuf,
        /// The first setting that differs.
        key: String,
    },
    /// A checkpoint is whole, but is not one that its scenario could have left.
    #[error("the checkpoint does not belong to this kind of run")]
    ForeignCheckpoint,
    /// The caller asked for a stop, and the work so far is saved in this folder.
    #[error("stopped; the work so far is saved in {}", .0.display())]
    Interrupted(PathBuf),
    /// The file for a new scenario is already there.
    #[error("{} already exists, and is left as it is", .0.display())]
    Exists(PathBuf),
    /// The folder for a new run, or the file for a new scenario, cannot be made.
    #[error("cannot make {}: {cause}", path.display())]
    CannotMake {
        /// The folder or file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A result cannot be saved.
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// Every score of a generation was infinite or NaN.
    #[error("no genome of generation {0} had a finite fitness, so there is nothing to select")]
    NoFiniteScore(u64),
}

/// A fault in a scenario, and where the user wrote it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{origin}: {fault}")]
pub struct ScenarioError {
    /// The key, the cause and any valid names.
    pub fault: BadSetting,
    /// Where it is written.
    pub origin: Origin,
    /// The stage or test in which it shows, if the scenario is sound without their changes.
    pub during: Option<String>,
}

/// Where a setting is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// In a file.
    File {
        /// Its path.
        name: String,
        /// All its text.
        text: String,
        /// The bytes of `text` that are at fault.
        span: Range<usize>,
    },
    /// In this [`Override`](crate::Override).
    Override(String),
}

impl std::fmt::Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File { name, text, span } => {
                let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
                write!(formatter, "{name}:{line}")
            }
            Self::Override(text) => formatter.write_str(text),
        }
    }
}
