//! What is measured of each run, and `results.csv`.

use std::fmt;
use std::path::PathBuf;

use super::{Findings, Study, StudyFolder};
use crate::scenario::read_text;
use crate::{Error, Experiment, Plan, RunFolder, Summary};

/// The main test's name among the extra ones.
const TEST: &str = "test";

/// A column of `results.csv`. Those that have a name are of the test with that name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    Fitness(String),
    Success(String),
    Term(String, String),
    Solved,
    StepsToSuccess,
    Steps,
    /// One of the method's own.
    Own(String),
    /// Across runs: that of the side with this index and name, or the sum of both.
    Tournament(Option<(usize, String)>),
}

impl Measure {
    pub fn test_fitness() -> Self {
        Self::Fitness(TEST.to_owned())
    }

    /// Those that a run of `plan` has.
    pub fn of(plan: &Plan) -> Vec<Self> {
        let of_test = |name: &str, experiment: &Experiment| {
            let terms = experiment
                .sections
                .trial
                .terms
                .keys()
                .map(|term| Self::Term(name.to_owned(), term.clone()));
            let success = experiment.defines_success().then(|| Self::Success(name.to_owned()));
            [Self::Fitness(name.to_owned())]
                .into_iter()
                .chain(success)
                .chain(terms)
                .collect::<Vec<_>>()
        };
        let mut measures = of_test(TEST, &plan.test);
        measures.extend(plan.test.defines_success().then_some(Self::Solved));
        measures.extend(
            plan.stages
                .last()
                .filter(|last| last.experiment.defines_success())
                .map(|_| Self::StepsToSuccess),
        );
        measures.push(Self::Steps);
        measures.extend(plan.measures().into_iter().map(Self::Own));
        if let Some(teams) = plan.rivals() {
            let sides = teams.map(String::from).into_iter().enumerate().map(Some);
            measures.extend([None].into_iter().chain(sides).map(Self::Tournament));
        }
        measures.extend(
            plan.extra_tests.iter().flat_map(|extra| of_test(&extra.name, &extra.experiment)),
        );
        measures
    }

    /// The columns that every study has, in order, even if they are empty.
    pub fn first() -> Vec<Self> {
        vec![
            Self::test_fitness(),
            Self::Success(TEST.to_owned()),
            Self::Solved,
            Self::StepsToSuccess,
            Self::Steps,
        ]
    }

    pub fn is_a_cost(&self) -> bool {
        matches!(self, Self::Steps | Self::StepsToSuccess)
    }

    fn read(&self, summary: &Summary, solved_at: f64, steps_to_success: f64) -> Option<f64> {
        let test = |name: &str| {
            if name == TEST { Some(&summary.test) } else { summary.extra_tests.get(name) }
        };
        match self {
            Self::Fitness(name) => Some(test(name)?.fitness),
            Self::Success(name) => Some(test(name)?.success),
            Self::Term(name, term) => test(name)?.terms.get(term).copied(),
            Self::Solved => Some(f64::from(summary.test.success >= solved_at)),
            Self::StepsToSuccess => Some(steps_to_success),
            Self::Own(name) => summary.measures.get(name).copied(),
            Self::Tournament(_) => None,
            Self::Steps => Some(summary.steps as f64),
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fitness(test) => write!(formatter, "{test}_fitness"),
            Self::Success(test) => write!(formatter, "{test}_success"),
            Self::Term(test, term) => write!(formatter, "{test}.{term}"),
            Self::Solved => formatter.write_str("solved"),
            Self::StepsToSuccess => formatter.write_str("steps_to_success"),
            Self::Own(name) => formatter.write_str(name),
            Self::Tournament(None) => formatter.write_str("tournament"),
            Self::Tournament(Some((_, team))) => write!(formatter, "tournament.{team}"),
            Self::Steps => formatter.write_str("steps"),
        }
    }
}

/// How one run of a study ended.
#[derive(Clone, Debug, PartialEq)]
pub struct RunResult {
    /// The index of its condition.
    pub condition: usize,
    /// Its seed.
    pub seed: u64,
    /// Its folder.
    pub path: PathBuf,
    /// A value for each of the study's measures, which is NaN if it has none; or why it failed.
    pub values: Result<Vec<f64>, String>,
}

impl RunResult {
    /// That of a run which has finished or failed.
    pub(super) fn read(
        study: &Study,
        folder: &StudyFolder,
        condition: usize,
        seed: u64,
    ) -> Option<Self> {
        let path = folder.run(study, condition, seed);
        let values = match RunFolder::open(&path).ok().and_then(|run| Some((run.summary()?, run))) {
            Some((summary, _)) if !summary.test.fitness.is_finite() => {
                Err("its test fitness is not finite".to_owned())
            }
            Some((summary, run)) => {
                values(study, condition, &summary, &run).map_err(|error| error.to_string())
            }
            None => {
                Err(read_text(&folder.failure(study, condition, seed)).ok()?.trim_end().to_owned())
            }
        };
        Some(Self { condition, seed, path, values })
    }
}

fn values(
    study: &Study,
    condition: usize,
    summary: &Summary,
    run: &RunFolder,
) -> Result<Vec<f64>, Error> {
    let (condition, solved_at) = (&study.conditions[condition], study.sections.solved_at);
    let mut steps_to_success = f64::INFINITY;
    for row in run.progress()? {
        let row = row?;
        if row.stage == condition.last_stage
            && row.validation_success.is_some_and(|share| share >= solved_at)
        {
            steps_to_success = row.steps as f64;
            break;
        }
    }
    let value = |measure: &Measure| {
        measure
            .read(summary, solved_at, steps_to_success)
            .filter(|_| condition.measures.contains(measure))
    };
    Ok(study.measures.iter().map(|measure| value(measure).unwrap_or(f64::NAN)).collect())
}

impl Findings {
    /// The contents of `results.csv`.
    pub(super) fn to_csv(&self) -> Vec<u8> {
        let mut table = csv::Writer::from_writer(Vec::new());
        let header = ["condition", "seed"]
            .into_iter()
            .chain(self.measures.iter().map(String::as_str))
            .chain(["error"]);
        let rows = self.results.iter().map(|run| {
            let value = |at: usize| {
                run.values.as_ref().ok().map(|values| values[at]).filter(|value| !value.is_nan())
            };
            let values = (0..self.measures.len())
                .map(move |at| value(at).map_or(String::new(), |value| value.to_string()));
            let error = run.values.as_ref().err().map_or(String::new(), |error| as_text(error));
            [as_text(&self.conditions[run.condition].name), run.seed.to_string()]
                .into_iter()
                .chain(values)
                .chain([error])
        });
        let written = table
            .write_record(header)
            .and_then(|()| rows.into_iter().try_for_each(|row| table.write_record(row)));
        written.ok().and_then(|()| table.into_inner().ok()).expect("memory cannot fill up")
    }
}

/// A spreadsheet would take a cell that starts like a formula for one.
fn as_text(cell: &str) -> String {
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    format!("{}{cell}", if is_formula { "'" } else { "" })
}
