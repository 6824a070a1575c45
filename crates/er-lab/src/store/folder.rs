//! The run folder: all that a run leaves on disk.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use er_evo::Tournament;
use er_rl::Policy;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::{LOCK, Lock, make_folder, save, to_csv, to_json, unwritable};
use super::log::{self, Log, Mark};
use crate::scenario::read_text;
use crate::{
    Brain, Champion, Error, Form, Founders, Plan, Progress, Scenario, Summary, TrialScore,
};

const SCENARIO: &str = "scenario.toml";
pub(super) const PROGRESS: &str = "progress.csv";
const CHAMPION: &str = "champion.json";
const TEXT: &str = "champion.txt";
const VALUES: &str = "values.csv";
const COLLECTION: &str = "collection.csv";
const POLICY: &str = "policy.csv";
const TRIALS: &str = "trials.csv";
const TOURNAMENT: &str = "tournament.csv";
const SUMMARY: &str = "summary.json";
pub(super) const CHECKPOINT: &str = "checkpoint.bin";
pub(super) const PREVIOUS: &str = "checkpoint.previous.bin";

/// A row of `tournament.csv`: the generations of the two champions, and their mean fitness.
#[derive(Serialize, Deserialize)]
struct Game {
    first: u64,
    second: u64,
    fitness: f64,
}

/// A row of `values.csv`.
#[derive(Serialize)]
struct Worth {
    state: usize,
    value: f64,
}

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
        Self::open(path).is_ok_and(|folder| folder.summary().is_some())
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

    pub(super) fn file(&self, name: &str) -> PathBuf {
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

    /// The run's result, if it has finished. If one of its files has since been lost, or its summary
    /// damaged, it has not: resuming writes them again.
    pub fn summary(&self) -> Option<Summary> {
        let is_whole = [CHAMPION, PROGRESS].iter().all(|name| self.file(name).exists());
        serde_json::from_str(&read_text(&self.file(SUMMARY)).ok().filter(|_| is_whole)?).ok()
    }

    /// The champion's test trials, if they were recorded.
    pub fn trials(&self) -> Result<Option<Vec<TrialScore>>, Error> {
        self.rows(TRIALS)
    }

    /// Its master tournament, if it is a competition that has finished.
    pub fn tournament(&self) -> Result<Option<Tournament>, Error> {
        let Some(games) = self.rows::<Game>(TOURNAMENT)? else { return Ok(None) };
        let rows: Vec<_> = games.chunk_by(|a, b| a.first == b.first).collect();
        if rows.is_empty() || rows.iter().any(|row| row.len() != rows.len()) {
            let cause = "it needs a row for each pair of generations, in order".to_owned();
            return Err(Error::Unreadable { path: self.file(TOURNAMENT), cause });
        }
        Ok(Some(Tournament {
            generations: rows.iter().map(|row| row[0].first).collect(),
            scores: rows.iter().map(|row| row.iter().map(|game| game.fitness).collect()).collect(),
        }))
    }

    fn rows<T: DeserializeOwned>(&self, name: &str) -> Result<Option<Vec<T>>, Error> {
        let path = self.file(name);
        if !path.exists() {
            return Ok(None);
        }
        let rows = csv::Reader::from_reader(read_text(&path)?.as_bytes())
            .deserialize()
            .collect::<Result<_, _>>();
        rows.map(Some).map_err(|error| Error::Unreadable { path, cause: error.to_string() })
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
        let mut lines = self.progress_lines()?.enumerate();
        let terms = lines.next().map_or(0, |(_, header)| log::count_terms(&header));
        let parse = move |(number, line): (usize, String)| {
            let cause = || format!("line {} is not a generation's row", number + 1);
            log::parse(&line, terms)
                .ok_or_else(|| Error::Unreadable { path: path.clone(), cause: cause() })
        };
        Ok(lines.map(parse))
    }

    pub(crate) fn log(&self, plan: &Plan, mark: Option<Mark>) -> Result<Log, Error> {
        Log::open(self.file(PROGRESS), plan, mark)
    }

    /// Saves the results, which marks the run as finished.
    pub(crate) fn finish(&self, champion: &Champion, summary: &Summary) -> Result<(), Error> {
        save(&self.file(CHAMPION), to_json(champion))?;
        champion.text().map_or(Ok(()), |text| save(&self.file(TEXT), text))?;
        if let Some(Brain { design, mind }) = champion.controllers.first()
            && let (Form::Learner(learning), Some(Policy::Table(automaton))) =
                (&design.form, &mind.policy)
        {
            let rows =
                automaton.values.iter().enumerate().map(|(state, &value)| Worth { state, value });
            save(&self.file(VALUES), to_csv(&rows.collect::<Vec<_>>()))?;
            save(&self.file(POLICY), learning.policy_csv(automaton))?;
        }
        summary.collection.iter().try_for_each(|it| save(&self.file(COLLECTION), it.to_csv()))?;
        save(&self.file(TRIALS), to_csv(&summary.test.each))?;
        if let Some(Tournament { generations, scores }) = &summary.tournament {
            let pairs = generations
                .iter()
                .flat_map(|&first| generations.iter().map(move |&second| (first, second)));
            let games = pairs.zip(scores.concat()).map(|((first, second), fitness)| Game {
                first,
                second,
                fitness,
            });
            save(&self.file(TOURNAMENT), to_csv(&games.collect::<Vec<_>>()))?;
        }
        let previous = self.file(PREVIOUS);
        if previous.exists() {
            fs::remove_file(&previous).map_err(unwritable(&previous))?;
        }
        save(&self.file(SUMMARY), to_json(summary))
    }
}
