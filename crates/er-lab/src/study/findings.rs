//! A study's results, and what they show.

use std::collections::BTreeMap;
use std::collections::HashMap;

use serde::Serialize;

use super::results::Measure;
use super::{RunResult, Study, StudyFolder, Verdict};
use crate::RunFolder;
use crate::statistics::{Estimate, RankTest, Sample, holm};

/// With more conditions than this, each is compared with the first that has values, and not with every other.
const MOST_PAIRED: usize = 8;

/// The contents of a study's `summary.json`.
#[derive(Clone, Debug, Serialize)]
pub struct Findings {
    /// The name of the study.
    pub study: String,
    /// Its title.
    pub title: String,
    /// What its author says of it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub notes: String,
    /// How many runs it has.
    pub runs: usize,
    /// How many of them have a score.
    pub finished: usize,
    /// Those that failed. They count in no figure.
    pub failed: Vec<Failed>,
    /// The share of its trials in which a controller must succeed to solve the task.
    pub solved_at: f64,
    /// One for each condition.
    pub conditions: Vec<Group>,
    /// One for each measure that is of interest.
    pub analyses: Vec<Analysis>,
    /// One for each claim.
    pub claims: Vec<Verdict>,
    /// The names of every run's values.
    #[serde(skip)]
    pub measures: Vec<String>,
    /// Every run that has ended, by condition and then by seed.
    #[serde(skip)]
    pub results: Vec<RunResult>,
}

/// A run with no score.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Failed {
    /// The name of its condition.
    pub condition: String,
    /// Its seed.
    pub seed: u64,
    /// Why it failed.
    pub error: String,
}

/// The runs of one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    /// What the study calls its scenario.
    pub scenario: String,
    /// The name of the condition.
    pub name: String,
    /// How many have a score.
    pub finished: usize,
    /// How many of those have a champion that solves the test, if the scenario says what success is.
    pub solved: Option<usize>,
    /// That as a share.
    pub success_rate: Option<f64>,
    /// The median steps until a leader of the last stage solved its validation trials. It is
    /// infinite unless most runs got there.
    pub steps_to_success: Option<Estimate>,
    /// How many got there.
    pub reached: usize,
}

/// One measure, across the conditions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Analysis {
    /// Its column in `results.csv`.
    pub measure: String,
    /// One for each condition that has any value.
    pub conditions: Vec<Middle>,
    /// Pairs of those. Together they are one family for Holm's correction.
    pub comparisons: Vec<Comparison>,
}

/// Where one condition's values lie.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Middle {
    /// The name of the condition.
    pub name: String,
    /// How many values there are.
    pub runs: usize,
    /// Their median.
    pub median: Estimate,
    /// Their interquartile mean.
    pub iqm: Estimate,
    /// Their mean.
    pub mean: f64,
}

/// One condition against another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The name of the one.
    pub first: String,
    /// The name of the other.
    pub second: String,
    /// The test.
    #[serde(flatten)]
    pub test: RankTest,
    /// Its p-value after Holm's correction.
    pub p_holm: f64,
}

impl Comparison {
    /// The tests of a family of `pairs` of named samples.
    pub(super) fn family<'a>(pairs: impl Iterator<Item = [(&'a str, &'a Sample); 2]>) -> Vec<Self> {
        let compare = |[first, second]: [(&str, &Sample); 2]| Self {
            first: first.0.to_owned(),
            second: second.0.to_owned(),
            test: RankTest::of(first.1, second.1),
            p_holm: 1.0,
        };
        let mut family: Vec<_> = pairs.map(compare).collect();
        let adjusted = holm(&family.iter().map(|one| one.test.p).collect::<Vec<_>>());
        family.iter_mut().zip(adjusted).for_each(|(one, p)| one.p_holm = p);
        family
    }
}

impl Findings {
    pub(super) fn gather(study: &Study, folder: &StudyFolder) -> Self {
        let results = study
            .runs()
            .filter_map(|(condition, seed)| RunResult::read(study, folder, condition, seed));
        let mut results: Vec<_> = results.collect();
        results.sort_by_key(|run| run.condition);
        if results.len() == study.runs().count()
            && let Err(error) = super::tournament::judge(study, &mut results)
        {
            tracing::warn!("the tournament across runs could not be held: {error}");
        }
        warn_of_oddities(study, folder, &results);
        let failure = |run: &RunResult| {
            let condition = study.conditions[run.condition].name.clone();
            Some(Failed { condition, seed: run.seed, error: run.values.as_ref().err()?.clone() })
        };
        let mut findings = Self {
            study: study.name().to_owned(),
            title: study.title().to_owned(),
            notes: study.sections.notes.trim().to_owned(),
            runs: study.runs().count(),
            finished: results.iter().filter(|run| run.values.is_ok()).count(),
            failed: results.iter().filter_map(failure).collect(),
            solved_at: study.sections.solved_at,
            conditions: Vec::new(),
            analyses: Vec::new(),
            claims: Vec::new(),
            measures: study.measures.iter().map(Measure::to_string).collect(),
            results,
        };
        findings.conditions = study
            .conditions
            .iter()
            .enumerate()
            .map(|(at, name)| findings.group(at, name))
            .collect();
        findings.analyses =
            study.analysed().into_iter().map(|measure| findings.analyse(measure)).collect();
        findings.claims =
            study.sections.claim.iter().map(|claim| claim.judge(study, &findings)).collect();
        findings
    }

    /// How many runs have yet to end.
    pub fn missing(&self) -> usize {
        self.runs - self.results.len()
    }

    /// The runs of the `condition` with this index that have ended.
    pub fn results_of(&self, condition: usize) -> &[RunResult] {
        let [start, end] =
            [0, 1].map(|past| self.results.partition_point(|run| run.condition < condition + past));
        &self.results[start..end]
    }

    /// The values of a `measure` in the `condition` with this index, if it has any.
    pub fn sample(&self, measure: &str, condition: usize) -> Option<Sample> {
        let column = self.measures.iter().position(|known| known == measure)?;
        Sample::new(
            self.results_of(condition)
                .iter()
                .filter_map(|run| Some(run.values.as_ref().ok()?[column])),
        )
    }

    fn group(&self, condition: usize, own: &super::conditions::Condition) -> Group {
        let [solved, steps] = [Measure::Solved, Measure::StepsToSuccess]
            .map(|it| self.sample(&it.to_string(), condition));
        Group {
            scenario: own.scenario.clone(),
            name: own.name.clone(),
            finished: self.results_of(condition).iter().filter(|run| run.values.is_ok()).count(),
            solved: solved.as_ref().map(|solved| solved.scores().iter().sum::<f64>() as usize),
            success_rate: solved.as_ref().map(Sample::mean),
            steps_to_success: steps.as_ref().map(|steps| steps.estimate([Sample::median])[0]),
            reached: steps
                .iter()
                .flat_map(Sample::scores)
                .filter(|steps| steps.is_finite())
                .count(),
        }
    }

    fn analyse(&self, measure: String) -> Analysis {
        let named = self.conditions.iter().enumerate();
        let samples: Vec<_> = named
            .filter_map(|(at, group)| Some((group.name.as_str(), self.sample(&measure, at)?)))
            .collect();
        let middle = |(name, sample): &(&str, Sample)| {
            let [median, iqm] = sample.estimate([Sample::median, Sample::interquartile_mean]);
            Middle {
                name: (*name).to_owned(),
                runs: sample.scores().len(),
                median,
                iqm,
                mean: sample.mean(),
            }
        };
        // Scores from different scenarios are not compared.
        let scenarios: BTreeMap<_, _> =
            self.conditions.iter().map(|group| (group.name.as_str(), &group.scenario)).collect();
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        samples
            .iter()
            .enumerate()
            .for_each(|(at, (name, _))| kinds.entry(scenarios[name]).or_default().push(at));
        let pairs = kinds.values().flat_map(|own| {
            let baselines = if own.len() > MOST_PAIRED { 1 } else { own.len() };
            (0..baselines).flat_map(move |second| {
                own[second + 1..].iter().map(move |&first| [first, own[second]])
            })
        });
        let comparisons =
            Comparison::family(pairs.map(|pair| pair.map(|at| (samples[at].0, &samples[at].1))));
        Analysis { conditions: samples.iter().map(middle).collect(), comparisons, measure }
    }
}

/// Says what would make the tables mislead.
fn warn_of_oddities(study: &Study, folder: &StudyFolder, results: &[RunResult]) {
    let mut conditions = 0..study.conditions.len();
    if conditions.any(|at| RunFolder::is_finished(&folder.run(study, at, study.seeds(at).end))) {
        tracing::warn!(
            "the folder has runs of more seeds, which these tables leave out; raise `--seeds` to count them"
        );
    }
    let mut known = HashMap::new();
    for runs in results.chunk_by(|a, b| a.condition == b.condition).filter(|runs| runs.len() > 1) {
        let values = runs.iter().filter_map(|run| run.values.as_ref().ok()).flatten();
        let (bits, name): (Vec<_>, _) = (
            values.map(|value| value.to_bits()).collect(),
            &study.conditions[runs[0].condition].name,
        );
        if !bits.is_empty()
            && let Some(twin) = known.insert(bits, name)
        {
            tracing::warn!(
                "`{twin}` and `{name}` agree in every measure of every seed; do their settings have any effect?"
            );
        }
    }
}
