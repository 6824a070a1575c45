//! The run folder: all that a run leaves on disk.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkpoint::Flaw;
use super::files::{Draft, LOCK, Lock, make_folder, save, to_json, unwritable};
use super::{Checkpoint, Log, Mark};
use crate::scenario::{read_text, require_same};
use crate::{Champion, Error, Founders, Plan, Progress, Scenario, Summary};

const SCENARIO: &str = "scenario.toml";
const PROGRESS: &str = "progress.csv";
const CHAMPION: &str = "champion.json";
const SUMMARY: &str = "summary.json";
const CHECKPOINT: &str = "checkpoint.bin";
const PREVIOUS: &str = "checkpoint.previous.bin";

/// The folder of one run.
#[derive(Clone, Debug)]
pub struct RunFolder {
    path: PathBuf,
    lock: Option<Arc<Lock>>,
}

impl RunFolder {
    /// Claims a new or empty folder for a run of `plan`, and saves its scenario there. No other
    /// process can write to it while this lasts.
    pub fn create(path: impl Into<PathBuf>, plan: &Plan) -> Result<Self, Error> {
        let folder = Self { path: path.into(), lock: None };
        let require_vacancy = || {
            // A run that was killed as it began may have left its founders.
            let is_ours = |name: &PathBuf| name == Founders::FILE && folder.file(LOCK).exists();
            if make_folder(&folder.path)?.iter().all(is_ours) {
                Ok(())
            } else {
                Err(Error::Occupied(folder.path.clone()))
            }
        };
        // First so as to leave no lock in a stranger's folder, and again since another may have won.
        require_vacancy()?;
        let locked = folder.locked()?;
        require_vacancy()?;
        if let Some(founders) = &plan.founders {
            save(&locked.file(Founders::FILE), founders.to_json())?;
        }
        save(&locked.file(SCENARIO), plan.to_toml())?;
        Ok(locked)
    }

    /// The folder of an earlier run.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        if path.join(SCENARIO).is_file() {
            return Ok(Self { path, lock: None });
        }
        let cause = if path.exists() {
            "it is not a run folder, which has a scenario.toml"
        } else {
            "there is no such folder"
        };
        Err(Error::Unreadable { path, cause: cause.to_owned() })
    }

    /// Whether there is a finished run at `path`.
    pub fn is_finished(path: &Path) -> bool {
        path.join(SUMMARY).is_file()
    }

    /// Fails unless its scenario is that of `plan`.
    pub(crate) fn require_plan(&self, plan: &Plan) -> Result<(), Error> {
        require_same(&self.scenario_text()?, &plan.to_toml(), &self.path)
    }

    /// The same folder, with other processes kept from writing to it.
    pub fn locked(&self) -> Result<Self, Error> {
        let lock =
            self.lock.clone().map_or_else(|| Lock::take(&self.path, LOCK).map(Arc::new), Ok)?;
        Ok(Self { path: self.path.clone(), lock: Some(lock) })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// The scenario that was run.
    pub fn scenario(&self) -> Result<Scenario, Error> {
        Scenario::open(self.file(SCENARIO), &[])
    }

    pub(crate) fn scenario_text(&self) -> Result<String, Error> {
        read_text(&self.file(SCENARIO))
    }

    /// The run's champion.
    pub fn champion(&self) -> Result<Champion, Error> {
        let path = self.file(CHAMPION);
        if !path.exists() {
            return Err(Error::Unfinished(self.path.clone()));
        }
        Champion::read(&path)
    }

    /// The run's result, if it has finished. It is the last file that a run writes.
    pub fn summary(&self) -> Result<Option<Summary>, Error> {
        let path = self.file(SUMMARY);
        if !path.exists() {
            return Ok(None);
        }
        let summary = serde_json::from_str(&read_text(&path)?);
        summary.map(Some).map_err(|error| Error::Unreadable { path, cause: error.to_string() })
    }

    /// The whole lines of `progress.csv`, with its header. A run that was killed may have half of
    /// one more.
    pub(crate) fn progress_lines(&self) -> Result<impl Iterator<Item = String> + use<>, Error> {
        let path = self.file(PROGRESS);
        let mut file = match fs::File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            file => Some(std::io::BufReader::new(
                file.map_err(|error| Error::Unreadable { path, cause: error.to_string() })?,
            )),
        };
        Ok(std::iter::from_fn(move || {
            let mut line = Vec::new();
            std::io::BufRead::read_until(file.as_mut()?, b'\n', &mut line).ok()?;
            line.ends_with(b"\n").then(|| String::from_utf8_lossy(&line).into_owned())
        }))
    }

    /// The generations so far.
    pub fn progress(&self) -> Result<impl Iterator<Item = Result<Progress, Error>> + use<>, Error> {
        let path = self.file(PROGRESS);
        let parse = move |(number, line): (usize, String)| {
            let cause = || format!("line {} is not a generation's row", number + 1);
            Progress::parse(&line)
                .ok_or_else(|| Error::Unreadable { path: path.clone(), cause: cause() })
        };
        Ok(self.progress_lines()?.enumerate().skip(1).map(parse))
    }

    pub(crate) fn log(&self, plan: &Plan, mark: Option<Mark>) -> Result<Log, Error> {
        Log::open(self.file(PROGRESS), plan, mark)
    }

    /// The checkpoint in the file called `name`, if there is that file. It fails if that is of a
    /// later version, or if the scenario has been edited since.
    fn read_checkpoint(&self, name: &str) -> Result<Option<Result<Checkpoint, Flaw>>, Error> {
        let refuse = |cause: String| Error::Unreadable { path: self.file(name), cause };
        let checkpoint = match fs::read(self.file(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => Checkpoint::from_bytes(&bytes.map_err(|error| refuse(error.to_string()))?),
        };
        match &checkpoint {
            Err(newer @ Flaw::Version(_)) => return Err(refuse(newer.to_string())),
            Err(Flaw::Damaged) => {}
            Ok(checkpoint) => {
                require_same(&checkpoint.scenario, &self.scenario_text()?, &self.path)?
            }
        }
        Ok(Some(checkpoint))
    }

    /// Fails if the scenario has been edited since the last checkpoint.
    pub(crate) fn require_unchanged(&self) -> Result<(), Error> {
        self.read_checkpoint(CHECKPOINT).map(|_| ())
    }

    /// The latest checkpoint that is whole and agrees with the log. Later ones are reported, and if
    /// this holds the lock they are deleted, so that none takes the place of a good one.
    pub(crate) fn checkpoint(&self) -> Result<Option<Checkpoint>, Error> {
        let (mut found, mut flawed) = (None, Vec::new());
        for name in [CHECKPOINT, PREVIOUS] {
            match self.read_checkpoint(name)? {
                None => {}
                Some(Err(flaw)) => flawed.push((name, flaw.to_string())),
                Some(Ok(checkpoint)) if !checkpoint.log.fits(&self.file(PROGRESS)) => {
                    flawed.push((name, format!("{PROGRESS} has since lost or changed rows")));
                }
                Some(Ok(checkpoint)) => {
                    found = Some(checkpoint);
                    break;
                }
            }
        }
        let instead =
            found.as_ref().map_or("starting again from the first generation".to_owned(), |found| {
                format!("going back to the one before, of generation {}", found.generation)
            });
        for (name, cause) in flawed {
            let path = self.file(name);
            tracing::warn!("cannot use {}: {cause}; {instead}", path.display());
            if self.lock.is_some() {
                fs::remove_file(&path).map_err(unwritable(&path))?;
            }
        }
        Ok(found)
    }

    /// Saves a checkpoint, and keeps the one before it.
    pub(crate) fn save_checkpoint(&self, checkpoint: &Checkpoint) -> Result<(), Error> {
        let (path, previous) = (self.file(CHECKPOINT), self.file(PREVIOUS));
        let draft = Draft::new(&path, &checkpoint.to_bytes())?;
        if path.exists() {
            fs::rename(path, &previous).map_err(unwritable(&previous))?;
        }
        draft.commit()
    }

    /// Saves the results, which marks the run as finished.
    pub(crate) fn finish(&self, champion: &Champion, summary: &Summary) -> Result<(), Error> {
        save(&self.file(CHAMPION), to_json(champion))?;
        let previous = self.file(PREVIOUS);
        if previous.exists() {
            fs::remove_file(&previous).map_err(unwritable(&previous))?;
        }
        save(&self.file(SUMMARY), to_json(summary))
    }
}
