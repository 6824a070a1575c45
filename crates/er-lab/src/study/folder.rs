//! A study's folder: a copy of its file, and a run folder for each condition and seed.

use std::path::{Path, PathBuf};

use super::{Findings, Study};
use crate::{Error, Founders, Plan, RunFolder};

use crate::scenario::{read_text, require_same};
use crate::store::files::{LOCK, Lock, make_folder, save, to_json};

const STUDY: &str = "study-as-run.toml";
const RUNS: &str = "runs";
/// A condition's scenario, with no seed.
const SETTINGS: &str = "settings.toml";

/// The folder of a study. Processes that work on different shards may share it.
#[derive(Clone, Debug)]
pub struct StudyFolder(PathBuf);

impl StudyFolder {
    /// Claims a new or empty folder for `study`, or one that it has been run in. It fails, before
    /// changing anything, if any of its runs was begun there with other settings.
    pub fn claim(path: impl Into<PathBuf>, study: &Study) -> Result<Self, Error> {
        let folder = Self(path.into());
        let names = make_folder(&folder.0)?;
        let has_settings = |condition| folder.settings(study, condition).exists();
        if !names.is_empty()
            && !Self::is_at(&folder.0)
            && !(0..study.conditions.len()).any(has_settings)
        {
            return Err(Error::Occupied(folder.0));
        }
        let _turn = Lock::wait_for(&folder.0, LOCK)?;
        for condition in 0..study.conditions.len() {
            folder.require_settings(study, condition, &study.first_plan(condition)?)?;
        }
        let record = format!(
            "# This was last run with {} seeds.\n{}",
            study.sections.seeds, study.document.source.text
        );
        save(&folder.0.join(STUDY), record)?;
        for condition in (0..study.conditions.len()).filter(|&condition| !has_settings(condition)) {
            make_folder(&folder.condition(study, condition))?;
            save(&folder.settings(study, condition), study.first_plan(condition)?.settings())?;
        }
        Ok(folder)
    }

    /// Fails unless a condition and each of its runs have the settings of `plan`. Runs may have been
    /// copied here from another folder.
    fn require_settings(&self, study: &Study, condition: usize, plan: &Plan) -> Result<(), Error> {
        let (own, settings) = (self.condition(study, condition), plan.settings());
        if own.join(SETTINGS).exists() {
            require_same(&read_text(&own.join(SETTINGS))?, &settings, &own)?;
        }
        let founders = plan
            .founders
            .as_ref()
            .filter(|_| !plan.scenario.starts_by_seed())
            .map(Founders::to_json);
        for seed in study.seeds(condition) {
            let Ok(run) = RunFolder::open(self.run(study, condition, seed)) else { continue };
            let unseeded = run.scenario_text()?.replacen(&format!("\nseed = {seed}\n"), "\n", 1);
            require_same(&unseeded, &settings, run.path())?;
            if founders.is_some() && founders != read_text(&run.path().join(Founders::FILE)).ok() {
                return Err(Error::Changed {
                    path: run.path().to_owned(),
                    key: "start".to_owned(),
                });
            }
        }
        Ok(())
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
        self.0.join(RUNS).join(study.conditions[condition].folder())
    }

    pub(super) fn settings(&self, study: &Study, condition: usize) -> PathBuf {
        self.condition(study, condition).join(SETTINGS)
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
