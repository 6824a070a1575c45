//! The run folder: all that a run leaves on disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::Serialize;

use crate::scenario::read_text;
use crate::{Champion, Error, Plan, Progress, Scenario, Summary};

const SCENARIO: &str = "scenario.toml";
const PROGRESS: &str = "progress.csv";
const CHAMPION: &str = "champion.json";
const SUMMARY: &str = "summary.json";

/// The folder of one run.
#[derive(Clone, Debug)]
pub struct RunFolder(PathBuf);

impl RunFolder {
    /// Claims a new or empty folder for a run of `plan`, and saves its scenario there.
    pub fn create(path: impl Into<PathBuf>, plan: &Plan) -> Result<Self, Error> {
        let path = path.into();
        let claim = || {
            fs::create_dir_all(&path)?;
            if fs::read_dir(&path)?.next().is_some() {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
            // Of two runs that race to here, only one can create the file.
            File::create_new(path.join(SCENARIO))?.write_all(plan.to_toml().as_bytes())
        };
        match claim() {
            _ if path.is_file() => {
                Err(Error::CannotMake { path, cause: io::Error::other("it is a file") })
            }
            Ok(()) => Ok(Self(path)),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                Err(Error::Occupied(path))
            }
            Err(cause) => Err(Error::CannotMake { path, cause }),
        }
    }

    /// The folder of an earlier run.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        if path.join(SCENARIO).is_file() {
            return Ok(Self(path));
        }
        let cause = if path.exists() {
            "it is not a run folder, which has a scenario.toml"
        } else {
            "there is no such folder"
        };
        Err(Error::Unreadable { path, cause: cause.to_owned() })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The scenario that was run.
    pub fn scenario(&self) -> Result<Scenario, Error> {
        Scenario::open(self.0.join(SCENARIO), &[])
    }

    /// The run's champion.
    pub fn champion(&self) -> Result<Champion, Error> {
        let path = self.0.join(CHAMPION);
        let champion = if path.exists() {
            Champion::from_json(&read_text(&path)?)
        } else {
            Err("the run has not finished, so it has no champion".to_owned())
        };
        champion.map_err(|cause| Error::Unreadable { path, cause })
    }

    /// A function that adds a row to `progress.csv`.
    pub(crate) fn progress_log(
        &self,
        plan: &Plan,
    ) -> Result<impl FnMut(&Progress) -> Result<(), Error>, Error> {
        let path = self.0.join(PROGRESS);
        let file = File::create(&path).map_err(unwritable(&path))?;
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        let fixed = ["generation", "stage", "steps", "best", "mean", "validation", "non_finite"];
        let terms = plan.terms().into_iter().map(|name| format!("term.{name}"));
        let header = table.write_record(fixed.map(str::to_owned).into_iter().chain(terms));
        header.map_err(io::Error::from).map_err(unwritable(&path))?;
        Ok(move |row: &Progress| {
            let written =
                table.serialize(row).map_err(io::Error::from).and_then(|()| table.flush());
            written.map_err(unwritable(&path))
        })
    }

    pub(crate) fn save_champion(&self, champion: &Champion) -> Result<(), Error> {
        self.save(CHAMPION, champion)
    }

    pub(crate) fn save_summary(&self, summary: &Summary) -> Result<(), Error> {
        self.save(SUMMARY, summary)
    }

    fn save(&self, name: &str, contents: &impl Serialize) -> Result<(), Error> {
        let path = self.0.join(name);
        let write = || {
            let mut file = AtomicWriteFile::open(&path)?;
            file.write_all((serde_json::to_string_pretty(contents)? + "\n").as_bytes())?;
            file.commit()
        };
        write().map_err(unwritable(&path))
    }
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Unwritable { path: path.to_owned(), cause }
}
