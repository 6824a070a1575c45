//! A study's folder: a copy of its file, and a run folder for each condition and seed.

use std::path::{Path, PathBuf};

use super::{Findings, Study};
use crate::Error;
use crate::scenario::{read_text, require_same};
use crate::store::files::{LOCK, Lock, make_folder, save, to_json};

const STUDY: &str = "study.toml";
/// A condition's scenario, with no seed.
const SETTINGS: &str = "settings.toml";

/// The folder of a study. Processes that work on different shards may share it.
#[derive(Clone, Debug)]
pub struct StudyFolder(PathBuf);

impl StudyFolder {
    /// Claims a new or empty folder for `study`, or one that it has been run in. It fails, before
    /// changing anything, if one of its conditions was run there with other settings.
    pub fn claim(path: impl Into<PathBuf>, study: &Study) -> Result<Self, Error> {
        let folder = Self(path.into());
        let names = make_folder(&folder.0)?;
        if !names.is_empty() && !names.iter().any(|name| name == STUDY) {
            return Err(Error::Occupied(folder.0));
        }
        let _turn = Lock::wait_for(&folder.0, LOCK)?;
        let settings = |condition| {
            study.plan(condition, study.sections.first_seed.into()).map(|plan| plan.settings())
        };
        let mut new = Vec::new();
        for condition in 0..study.conditions.len() {
            let own = folder.condition(study, condition);
            if own.join(SETTINGS).exists() {
                require_same(&read_text(&own.join(SETTINGS))?, &settings(condition)?, &own)?;
            } else {
                new.push((condition, own));
            }
        }
        save(&folder.0.join(STUDY), &study.document.source.text)?;
        for (condition, own) in new {
            make_folder(&own)?;
            save(&own.join(SETTINGS), settings(condition)?)?;
        }
        Ok(folder)
    }

    /// Whether `path` is the folder of a study.
    pub fn is_at(path: &Path) -> bool {
        path.join(STUDY).is_file()
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    fn condition(&self, study: &Study, condition: usize) -> PathBuf {
        self.0.join("runs").join(study.conditions[condition].folder())
    }

    /// Where the folder of one run is, or would be.
    pub fn run(&self, study: &Study, condition: usize, seed: u64) -> PathBuf {
        self.condition(study, condition).join(format!("seed-{seed}"))
    }

    /// Where the cause is kept if that run fails.
    pub(super) fn failure(&self, study: &Study, condition: usize, seed: u64) -> PathBuf {
        self.run(study, condition, seed).with_added_extension("failed")
    }

    /// Gathers the results of every run that has ended, saves them as `results.csv` and
    /// `summary.json`, and has `publish` save more while no other shard can.
    pub fn conclude(
        &self,
        study: &Study,
        publish: impl FnOnce(&Findings) -> Result<(), Error>,
    ) -> Result<Findings, Error> {
        let _turn = Lock::wait_for(&self.0, LOCK)?;
        let findings = Findings::gather(study, self);
        save(&self.0.join("results.csv"), findings.to_csv())?;
        save(&self.0.join("summary.json"), to_json(&findings))?;
        publish(&findings).map(|()| findings)
    }
}
