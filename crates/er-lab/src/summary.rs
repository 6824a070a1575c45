//! A run's result.

use std::collections::BTreeMap;
use std::fmt;

use er_evo::Tournament;
use serde::{Deserialize, Serialize};

use crate::run::{Clock, Times};
use crate::{Champion, Error, Experiment, Override, RunFolder, Score};

/// The contents of `summary.json`, and the result of testing a champion again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The name of the scenario.
    pub scenario: String,
    /// The seed that named the trials.
    pub seed: u64,
    /// Every control step that was run.
    pub steps: u64,
    /// The time on the clock.
    pub seconds: f64,
    /// The processor time.
    pub cpu_seconds: f64,
    /// Whether the scenario says what success is.
    #[serde(default)]
    pub defines_success: bool,
    /// The champion's score on the test trials.
    pub test: Score,
    /// Its score on the same trials on the other engine. Only a run has this, and only of wheeled robots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_engine: Option<Score>,
    /// The scores of the scenario's extra tests.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extra_tests: BTreeMap<String, Score>,
    /// What the search started from, if not from random genomes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_from: Option<String>,
    /// What the method has to tell of, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
    /// The method's own figures for the whole run. Those that are not finite are left out.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub measures: BTreeMap<String, f64>,
    /// The stages that ended without meeting their `until`. Each is also an event.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmet: Vec<Unmet>,
    /// A competition's master tournament. A summary that is read from a file has none: it is in
    /// `tournament.csv`.
    #[serde(skip)]
    pub tournament: Option<Tournament>,
    /// Likewise, the archive or the front that is in `collection.csv`.
    #[serde(skip)]
    pub collection: Option<crate::Collection>,
}

/// A stage that ran out of generations, or of the budget, before its `until` held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unmet {
    /// Its index.
    pub stage: usize,
    /// Its name, which may be empty.
    pub name: String,
    /// Its formula.
    pub until: String,
    /// The run's generation at which it ended.
    pub generation: u64,
    /// How many it had, over all its visits.
    pub generations: u64,
    /// The least and greatest in those of each signal that the formula reads, if they are finite.
    pub seen: BTreeMap<String, [f64; 2]>,
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { stage, name, until, generations, seen, .. } = self;
        let name = if name.is_empty() { String::new() } else { format!(" ({name})") };
        write!(
            f,
            "Stage {}{name} ended after {generations} generations without meeting `{until}`.",
            stage + 1
        )?;
        let short = |value: f64| format!("{value:.3e}").parse().unwrap_or(value);
        seen.iter().try_for_each(|(signal, ends)| {
            write!(f, " `{signal}` was from {} to {}.", short(ends[0]), short(ends[1]))
        })
    }
}

/// Something that happened during a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// When.
    pub generation: u64,
    /// What, in a sentence.
    pub text: String,
}

impl Summary {
    /// Tests a `champion`. The times are left at zero.
    pub(crate) fn of(champion: &Champion, experiment: &Experiment) -> Result<Self, Error> {
        let test = Score::of(
            &champion.genome_for(experiment)?,
            experiment,
            experiment.sections.test.engine,
        )?;
        Ok(Self {
            scenario: champion.scenario.clone(),
            seed: experiment.sections.seed,
            steps: test.steps,
            seconds: 0.0,
            cpu_seconds: 0.0,
            defines_success: experiment.defines_success(),
            test,
            other_engine: None,
            extra_tests: BTreeMap::new(),
            started_from: None,
            events: Vec::new(),
            measures: BTreeMap::new(),
            unmet: Vec::new(),
            tournament: None,
            collection: None,
        })
    }

    pub(crate) fn taking(self, Times { seconds, cpu_seconds }: Times) -> Self {
        Self { seconds, cpu_seconds, ..self }
    }
}

/// Scores a run's champion again, under its scenario's test settings and then `overrides`.
pub fn retest(folder: &RunFolder, overrides: &[Override]) -> Result<Summary, Error> {
    let clock = Clock::after(Times::default());
    let summary = Summary::of(&folder.champion()?, &folder.scenario()?.test(overrides)?)?;
    Ok(summary.taking(clock.read()))
}
