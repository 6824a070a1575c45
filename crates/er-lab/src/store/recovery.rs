//! A run folder's two checkpoints: saving one, and finding the one to trust.

use std::fs;
use std::io::ErrorKind;

use super::checkpoint::Flaw;
use super::files::{Draft, unwritable};
use super::folder::{CHECKPOINT, PREVIOUS, PROGRESS};
use super::{Checkpoint, RunFolder};
use crate::Error;
use crate::scenario::require_same;

const LOG_DIFFERS: &str = "progress.csv has since lost or changed rows";

/// The names of checkpoints that cannot be used, each with the cause.
type PassedOver = Vec<(&'static str, String)>;

impl RunFolder {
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
                require_same(&checkpoint.scenario, &self.scenario_text()?, self.path())?
            }
        }
        Ok(Some(checkpoint))
    }

    /// Fails if the scenario has been edited since the last checkpoint.
    pub(crate) fn require_unchanged(&self) -> Result<(), Error> {
        self.read_checkpoint(CHECKPOINT).map(|_| ())
    }

    /// The latest checkpoint that is whole and agrees with the log, and what is wrong with any that
    /// is later.
    fn find_checkpoint(&self) -> Result<(Option<Checkpoint>, PassedOver), Error> {
        let mut passed_over = Vec::new();
        for name in [CHECKPOINT, PREVIOUS] {
            match self.read_checkpoint(name)? {
                None => {}
                Some(Err(flaw)) => passed_over.push((name, flaw.to_string())),
                Some(Ok(checkpoint)) if checkpoint.log.fits(&self.file(PROGRESS)) => {
                    return Ok((Some(checkpoint), passed_over));
                }
                Some(Ok(_)) => passed_over.push((name, LOG_DIFFERS.to_owned())),
            }
        }
        Ok((None, passed_over))
    }

    /// That checkpoint, for reading.
    pub(crate) fn checkpoint(&self) -> Result<Option<Checkpoint>, Error> {
        Ok(self.find_checkpoint()?.0)
    }

    /// That checkpoint, for resuming. Later ones are reported and deleted, so that none takes the
    /// place of a good one. It fails rather than start again if only the log is at fault.
    pub(crate) fn recover(&self) -> Result<Option<Checkpoint>, Error> {
        let (found, passed_over) = self.find_checkpoint()?;
        if found.is_none() && passed_over.iter().any(|(_, cause)| cause == LOG_DIFFERS) {
            let cause = "it has been changed, or saved again by another program; put it back, or delete the checkpoints to start again";
            return Err(Error::Unreadable { path: self.file(PROGRESS), cause: cause.to_owned() });
        }
        let instead =
            found.as_ref().map_or("starting again from the first generation".to_owned(), |found| {
                format!("going back to the one before, of generation {}", found.generation)
            });
        for (name, cause) in passed_over {
            let path = self.file(name);
            tracing::warn!("cannot use {}: {cause}; {instead}", path.display());
            fs::remove_file(&path).map_err(unwritable(&path))?;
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
}
