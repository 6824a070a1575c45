//! What is measured of each run.

use std::path::PathBuf;

use super::{Study, StudyFolder};
use crate::scenario::read_text;
use crate::{Error, Experiment, Plan, RunFolder, Score, Summary};

pub(super) const SOLVED: &str = "solved";
pub(super) const STEPS_TO_SUCCESS: &str = "steps_to_success";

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

/// The names of what is measured of a run of `plan`.
pub(super) fn measures(plan: &Plan) -> Vec<String> {
    let of_test = |name: &str, experiment: &Experiment| {
        let terms = experiment.sections.trial.terms.keys().map(|term| format!("{name}.{term}"));
        [format!("{name}_fitness"), format!("{name}_success")]
            .into_iter()
            .chain(terms)
            .collect::<Vec<_>>()
    };
    let mut names = of_test("test", &plan.test);
    names.splice(2..2, [SOLVED, STEPS_TO_SUCCESS, "steps"].map(str::to_owned));
    names.extend(plan.extra_tests.iter().flat_map(|extra| of_test(&extra.name, &extra.experiment)));
    names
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
        let values = if RunFolder::is_finished(&path) {
            let values = RunFolder::open(&path).and_then(|run| values(study, condition, &run));
            values.map_err(|error| error.to_string()).and_then(|values| {
                if values[0].is_finite() {
                    Ok(values)
                } else {
                    Err("its test fitness is not finite".to_owned())
                }
            })
        } else {
            Err(read_text(&folder.failure(study, condition, seed)).ok()?.trim_end().to_owned())
        };
        Some(Self { condition, seed, path, values })
    }
}

fn values(study: &Study, condition: usize, run: &RunFolder) -> Result<Vec<f64>, Error> {
    let summary = run.summary()?.ok_or_else(|| Error::Unfinished(run.path().to_owned()))?;
    let (enough, last_stage) = (study.sections.solved_at, study.conditions[condition].last_stage);
    let mut steps_to_success = f64::INFINITY;
    for row in run.progress()? {
        let row = row?;
        if row.stage == last_stage && row.validation_success.is_some_and(|share| share >= enough) {
            steps_to_success = row.steps as f64;
            break;
        }
    }
    let value = |measure: &String| match measure.as_str() {
        SOLVED | STEPS_TO_SUCCESS if !summary.defines_success => None,
        SOLVED => Some(f64::from(summary.test.success >= enough)),
        STEPS_TO_SUCCESS => Some(steps_to_success),
        "steps" => Some(summary.steps as f64),
        _ => score_in(&summary, measure),
    };
    Ok(study.measures.iter().map(|measure| value(measure).unwrap_or(f64::NAN)).collect())
}

fn score_in(summary: &Summary, measure: &str) -> Option<f64> {
    let test = |name: &str| -> Option<&Score> {
        if name == "test" { Some(&summary.test) } else { summary.extra_tests.get(name) }
    };
    match (measure.split_once('.'), measure.rsplit_once('_')) {
        (Some((name, term)), _) => test(name)?.terms.get(term).copied(),
        (None, Some((name, "fitness"))) => Some(test(name)?.fitness),
        (None, Some((name, _))) => Some(test(name)?.success),
        (None, None) => None,
    }
}
