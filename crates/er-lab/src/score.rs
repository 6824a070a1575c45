//! How a controller did on trials that it was not evolved on.

use std::collections::BTreeMap;

use er_lanes::{Outcome, Seed};
use er_physics::EngineKind;
use serde::{Deserialize, Deserializer, Serialize};

use crate::pool::mean;
use crate::{Error, Evaluator, Experiment, Genome};

/// Means over a controller's trials. In JSON, one that is not finite is `null`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The engine that ran them.
    pub engine: EngineKind,
    /// How many there were.
    pub trials: usize,
    /// Their mean fitness.
    #[serde(deserialize_with = "mean_or_null")]
    pub fitness: f64,
    /// The share that succeeded, if the scenario says what success is; otherwise 0.
    pub success: f64,
    /// Their control steps, in all.
    pub steps: u64,
    /// The mean of each of the scenario's terms.
    #[serde(deserialize_with = "means_by_name")]
    pub terms: BTreeMap<String, f64>,
    /// The mean of each of its descriptors of behaviour.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "means")]
    pub behaviour: Vec<f64>,
    /// If `fitness` and `success` are exact, and not means over those trials: what else is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exact: Option<Exact>,
    /// Each trial. A summary that is read from a file has none: they are in `trials.csv`.
    #[serde(skip)]
    pub each: Vec<TrialScore>,
}

/// Means over every trial that there could be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exact {
    /// The return, with the learner's discount.
    pub discounted: f64,
    /// The number of steps.
    pub steps: f64,
}

/// One trial of a test: a row of `trials.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrialScore {
    /// Its number, from 1.
    pub trial: usize,
    /// Its fitness.
    pub fitness: f32,
    /// Whether it succeeded.
    pub success: bool,
    /// How many steps it lasted.
    pub steps: u32,
    /// Why it ended.
    pub ending: String,
}

impl TrialScore {
    pub(crate) fn new(trial: usize, outcome: &Outcome) -> Self {
        let Outcome { fitness, success, steps, ending, .. } = *outcome;
        Self { trial, fitness, success, steps, ending: ending.to_owned() }
    }
}

fn mean_or_null<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or(f64::NAN))
}

fn means<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<f64>, D::Error> {
    Ok(Vec::<Option<_>>::deserialize(from)?
        .into_iter()
        .map(|mean| mean.unwrap_or(f64::NAN))
        .collect())
}

fn means_by_name<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, f64>, D::Error> {
    let means = BTreeMap::<_, Option<_>>::deserialize(from)?.into_iter();
    Ok(means.map(|(name, mean)| (name, mean.unwrap_or(f64::NAN))).collect())
}

impl Score {
    /// Scores a `genome` on the test trials of an `experiment`.
    pub(crate) fn of(
        genome: &Genome,
        experiment: &Experiment,
        engine: EngineKind,
    ) -> Result<Self, Error> {
        Ok(Self::of_each(
            std::slice::from_ref(genome),
            experiment,
            engine,
            &experiment.test_trials(),
        )?
        .remove(0))
    }

    /// Scores each of `genomes` on the trials that `seeds` name.
    pub(crate) fn of_each(
        genomes: &[Genome],
        experiment: &Experiment,
        engine: EngineKind,
        seeds: &[Seed],
    ) -> Result<Vec<Self>, Error> {
        let score = |(trials, genome): (&[Outcome], &Genome)| {
            let exact = experiment.expect(genome);
            let names = experiment.sections.trial.terms.keys().cloned().enumerate();
            Self {
                engine,
                each: trials
                    .iter()
                    .zip(1..)
                    .map(|(outcome, trial)| TrialScore::new(trial, outcome))
                    .collect(),
                trials: trials.len(),
                fitness: exact.map_or_else(|| mean(trials, |trial| trial.fitness), |it| it.total),
                success: exact.map_or_else(
                    || mean(trials, |trial| trial.success.into()),
                    |it| it.ended.min(1.0),
                ),
                exact: exact.map(|it| Exact { discounted: it.discounted, steps: it.steps }),
                steps: trials.iter().map(|trial| u64::from(trial.steps)).sum::<u64>()
                    * experiment.robots() as u64,
                behaviour: (0..experiment.sections.trial.behaviour.len())
                    .map(|at| mean(trials, |trial| trial.behaviour[at]))
                    .collect(),
                terms: names
                    .map(|(at, name)| (name, mean(trials, |trial| trial.terms[at])))
                    .collect(),
            }
        };
        let outcomes = Evaluator::new(experiment, engine)?.outcomes(genomes, seeds)?;
        Ok(outcomes.chunks(seeds.len()).zip(genomes).map(score).collect())
    }
}
