//! Studies: one scenario under several conditions, each run with many seeds.

mod claim;
mod conditions;
mod execute;
mod findings;
mod folder;
mod results;
mod tournament;

use std::collections::BTreeMap;
use std::path::Path;

use er_lanes::setting::{BadSetting, require, require_at_most, require_within};
use serde::Deserialize;
use toml::Table;

use self::claim::Claim;
pub use self::claim::{Statistic, Verdict};
use self::conditions::{Condition, ConditionSection};
pub use self::execute::{Shard, StudyProgress};
pub use self::findings::{Analysis, Comparison, Failed, Findings, Group, Middle};
pub use self::folder::StudyFolder;
use self::results::Measure;
pub use self::results::RunResult;
use crate::scenario::{Document, Source};
use crate::{Error, Override, Plan, Scenario};

/// The version of the study format.
const VERSION: i64 = 1;
const MOST_RUNS: usize = 1_000_000;

/// The keys of a study file. `docs/studies.md` says what they mean.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sections {
    #[serde(default, rename = "version")]
    _version: u32,
    #[serde(default)]
    title: String,
    #[serde(default)]
    notes: String,
    scenario: String,
    #[serde(default = "ten")]
    seeds: usize,
    #[serde(default = "one")]
    first_seed: u32,
    budget: Option<f64>,
    #[serde(default = "nine_in_ten")]
    solved_at: f64,
    measures: Option<Vec<String>>,
    #[serde(default)]
    set: Table,
    #[serde(default)]
    condition: Vec<ConditionSection>,
    #[serde(default)]
    grid: Table,
    #[serde(default)]
    claim: Vec<Claim>,
}

fn one() -> u32 {
    1
}

fn ten() -> usize {
    10
}

fn nine_in_ten() -> f64 {
    0.9
}

/// A study file, with every condition checked.
#[derive(Clone, Debug)]
pub struct Study {
    document: Document,
    sections: Sections,
    conditions: Vec<Condition>,
    /// What is measured of each run: the columns of `results.csv`.
    measures: Vec<Measure>,
    /// Each is read once, so that an edit cannot reach some runs and not others.
    scenarios: BTreeMap<String, Document>,
}

impl Study {
    /// The built-in study of this name, or else the one in this file, with `seeds` in place of its
    /// own number of them.
    pub fn open(name_or_file: impl AsRef<Path>, seeds: Option<u32>) -> Result<Self, Error> {
        let mut document =
            Document::parse(Source::find(name_or_file.as_ref(), "study", er_scenarios::STUDIES)?)?;
        document.require_version("studies", VERSION)?;
        if let Some(key) = ["robot", "task"].into_iter().find(|key| document.has(key)) {
            return Err(document.blame(BadSetting::new(
                key,
                "this is a scenario; a study names one in `scenario`",
            )));
        }
        seeds.map_or(Ok(()), |seeds| document.set(&Override::new("seeds", seeds)))?;
        let mut sections: Sections = document.read()?;
        sections
            .condition
            .iter_mut()
            .for_each(|own| own.seeds = own.seeds.filter(|_| seeds.is_none()));
        let conditions = sections
            .check()
            .and_then(|()| Condition::all(&sections))
            .map_err(|bad| document.blame(bad))?;
        let scenarios = sections.read_scenarios(&document)?;
        let mut study =
            Self { document, sections, conditions, measures: Measure::first(), scenarios };
        for condition in 0..study.conditions.len() {
            let plan = study.first_plan(condition)?;
            let own = &mut study.conditions[condition];
            (own.measures, own.last_stage) = (Measure::of(&plan), plan.stages.len() - 1);
            let new: Vec<_> =
                own.measures.iter().filter(|&it| !study.measures.contains(it)).cloned().collect();
            study.measures.extend(new);
            if plan.scenario.starts_by_seed() {
                study
                    .seeds(condition)
                    .try_for_each(|seed| study.plan(condition, seed).map(|_| ()))?;
            }
        }
        study.check_names().map_err(|bad| study.document.blame(bad))?;
        Ok(study)
    }

    /// The name and title of every built-in study.
    pub fn built_in() -> Result<Vec<(&'static str, String)>, Error> {
        let entry = |&(name, _): &(&'static str, _)| {
            let document =
                Document::parse(Source::find(name.as_ref(), "study", er_scenarios::STUDIES)?)?;
            Ok((name, document.read::<Sections>()?.title))
        };
        er_scenarios::STUDIES.iter().map(entry).collect()
    }

    /// That of its file, without the ending.
    pub fn name(&self) -> &str {
        &self.document.source.name
    }

    /// Its `title`, or else its name.
    pub fn title(&self) -> &str {
        if self.sections.title.is_empty() { self.name() } else { &self.sections.title }
    }

    /// The names of its conditions, in order.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.conditions.iter().map(|condition| condition.name.as_str())
    }

    /// Its runs, as a condition's index and a seed. Every condition has a seed before any has the
    /// next, so a study that is stopped early is still even.
    pub fn runs(&self) -> impl Iterator<Item = (usize, u64)> + use<> {
        let seeds: Vec<_> = (0..self.conditions.len()).map(|at| self.seeds(at)).collect();
        let all = seeds[0].start..seeds.iter().map(|own| own.end).max().unwrap_or_default();
        all.flat_map(move |seed| {
            let conditions = seeds.iter().enumerate().filter(|(_, own)| own.contains(&seed));
            conditions.map(|(at, _)| (at, seed)).collect::<Vec<_>>()
        })
    }

    fn seeds(&self, condition: usize) -> std::ops::Range<u64> {
        let first = u64::from(self.sections.first_seed);
        first..first + self.conditions[condition].seeds as u64
    }

    fn first_plan(&self, condition: usize) -> Result<Plan, Error> {
        self.plan(condition, self.seeds(condition).start)
    }

    /// The plan of one run. A fault in an override is blamed on the study's file.
    fn plan(&self, condition: usize, seed: u64) -> Result<Plan, Error> {
        let condition = &self.conditions[condition];
        let changes = condition.changes.iter().map(|(change, _)| change.clone());
        let changes: Vec<_> = changes.chain([Override::new("seed", seed as i64)]).collect();
        let plan = Scenario::of(self.scenarios[&condition.scenario].clone(), &changes)
            .and_then(Scenario::plan);
        plan.map_err(|error| condition.blame(error, &self.document))
    }

    /// The measure that is called `name` at `key`, if any condition has it.
    fn measure(&self, key: &str, name: &str) -> Result<&Measure, BadSetting> {
        let is_had =
            |measure: &&Measure| self.conditions.iter().any(|own| own.measures.contains(measure));
        let names: Vec<_> = self.measures.iter().map(Measure::to_string).collect();
        let measure = &self.measures[find(key, "measure", name, names.iter().map(String::as_str))?];
        Some(measure)
            .filter(is_had)
            .ok_or_else(|| BadSetting::new(key, "the scenario has no `trial.success`"))
    }

    /// The measures that get tables: those that it lists or else the test's fitness, and any others
    /// that its claims use.
    fn analysed(&self) -> Vec<String> {
        let mut measures = self
            .sections
            .measures
            .clone()
            .unwrap_or_else(|| vec![Measure::test_fitness().to_string()]);
        for claim in &self.sections.claim {
            if !measures.contains(&claim.measure) {
                measures.push(claim.measure.clone());
            }
        }
        measures
    }

    fn check_names(&self) -> Result<(), BadSetting> {
        for (index, name) in self.sections.measures.iter().flatten().enumerate() {
            self.measure(&format!("measures.{index}"), name)?;
        }
        for (index, claim) in self.sections.claim.iter().enumerate() {
            claim.check(self).map_err(|bad| bad.under(format!("claim.{index}")))?;
        }
        Ok(())
    }
}

/// Where `name`, which is written at `key`, is among the `known` names of such `thing`s.
fn find<'a>(
    key: &str,
    thing: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Result<usize, BadSetting> {
    let known: Vec<_> = known.collect();
    known
        .iter()
        .position(|&known| known == name)
        .ok_or_else(|| BadSetting::unknown(key, thing, name, known))
}

/// Refuses a name that a table could not show on one line.
fn check_label(key: &str, name: &str) -> Result<(), BadSetting> {
    require(
        !name.trim().is_empty() && !name.contains(char::is_control),
        key,
        "must be one line of text",
    )
}

impl Sections {
    /// The study's and any conditions' own, by what it calls them.
    fn read_scenarios(&self, study: &Document) -> Result<BTreeMap<String, Document>, Error> {
        let own = self.condition.iter().enumerate().filter_map(|(index, it)| {
            Some((format!("condition.{index}.scenario"), it.scenario.as_ref()?))
        });
        let read = |(key, name): (String, &String)| {
            let path = if er_scenarios::text(name).is_some() {
                name.into()
            } else {
                study.source.folder().join(name)
            };
            let source =
                Source::find(&path, "scenario", er_scenarios::ALL).map_err(|error| match error {
                    Error::NoSuchName(fault) => study.blame(fault.under(key)),
                    other => study.blame(BadSetting::new(key, other)),
                });
            Ok((name.clone(), Document::parse(source?)?))
        };
        [("scenario".to_owned(), &self.scenario)].into_iter().chain(own).map(read).collect()
    }

    fn check(&self) -> Result<(), BadSetting> {
        require_within("seeds", self.seeds, 1..=MOST_RUNS)?;
        require_within("solved_at", self.solved_at, 0.0..=1.0)?;
        require_at_most("claim", self.claim.len(), 1000)
    }
}
