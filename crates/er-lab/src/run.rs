//! The run loop: search, finals, test.

use std::time::Instant;

use cpu_time::ProcessTime;
use er_evo::best_first;
use er_physics::EngineKind;
use serde::Serialize;

use crate::evolution::Evolution;
use crate::method::{Finalist, Method};
use crate::{Champion, Error, Experiment, Override, Plan, Progress, RunFolder, Score};

/// The contents of `summary.json`, and the result of testing a champion again.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The name of the scenario.
    pub scenario: String,
    /// The seed that named the trials.
    pub seed: u64,
    /// Every control step that was run.
    pub steps: u64,
    /// The time on the clock.
    pub seconds: f64,
    /// The processor time of the whole process.
    pub cpu_seconds: f64,
    /// Whether the scenario says what success is.
    #[serde(skip)]
    pub defines_success: bool,
    /// The champion's score on the test trials.
    pub test: Score,
    /// Its score on the same trials on the other engine. Only a run has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_engine: Option<Score>,
}

/// Carries out `plan`, saving the results in `folder` and showing each generation to `watch`.
pub fn run(
    plan: &Plan,
    folder: &RunFolder,
    mut watch: impl FnMut(&Progress),
) -> Result<Summary, Error> {
    let clocks = (Instant::now(), ProcessTime::now());
    let method: &mut dyn Method = &mut Evolution::new(plan)?;
    let mut log = folder.progress_log(plan)?;
    let mut last = Progress::default();
    while let Some(progress) = method.advance()? {
        tracing::debug!(progress.generation, progress.best, progress.mean, progress.steps);
        log(&progress)?;
        watch(&progress);
        last = progress;
    }

    let (winner, finals_steps) = hold_finals(plan, method.finalists())?;
    let winner = winner.ok_or(Error::NoFiniteScore(last.generation))?;
    let champion = Champion {
        version: Champion::VERSION,
        scenario: plan.scenario.name().to_owned(),
        seed: plan.scenario.seed(),
        generation: winner.generation,
        controllers: Champion::brains(plan.test.designs(), &winner.genome),
    };
    folder.save_champion(&champion)?;

    let other_engine = score(&champion, &plan.test, plan.test_engine().other())?;
    let mut summary = test(&champion, &plan.test, clocks)?;
    summary.steps += last.steps + finals_steps + other_engine.steps;
    summary.other_engine = Some(other_engine);
    folder.save_summary(&summary)?;
    Ok(summary)
}

/// Scores a run's champion again, under its scenario's test settings and then `overrides`.
pub fn retest(folder: &RunFolder, overrides: &[Override]) -> Result<Summary, Error> {
    let clocks = (Instant::now(), ProcessTime::now());
    let (champion, experiment) = (folder.champion()?, folder.scenario()?.test(overrides)?);
    test(&champion, &experiment, clocks)
}

/// The finalist that does best under the test's conditions and on its engine, but on other trials,
/// and the control steps that finding it took.
fn hold_finals<'a>(
    plan: &Plan,
    finalists: &'a [Finalist],
) -> Result<(Option<&'a Finalist>, u64), Error> {
    if finalists.len() < 2 {
        return Ok((finalists.first(), 0));
    }
    let genomes: Vec<_> = finalists.iter().map(|finalist| finalist.genome.clone()).collect();
    let scores =
        Score::of_each(&genomes, &plan.test, plan.test_engine(), &plan.test.finals_trials())?;
    for (finalist, score) in finalists.iter().zip(&scores) {
        tracing::info!(finalist.generation, %score.engine, score.fitness, score.success, "finalist");
    }
    let fitness: Vec<_> = scores.iter().map(|score| score.fitness).collect();
    Ok((Some(&finalists[best_first(&fitness)[0]]), scores.iter().map(|score| score.steps).sum()))
}

fn test(
    champion: &Champion,
    experiment: &Experiment,
    since: (Instant, ProcessTime),
) -> Result<Summary, Error> {
    let test = score(champion, experiment, experiment.sections.test.engine)?;
    Ok(Summary {
        scenario: champion.scenario.clone(),
        seed: experiment.sections.seed,
        steps: test.steps,
        seconds: since.0.elapsed().as_secs_f64(),
        cpu_seconds: since.1.elapsed().as_secs_f64(),
        defines_success: experiment.sections.trial.success.is_some(),
        test,
        other_engine: None,
    })
}

fn score(champion: &Champion, experiment: &Experiment, engine: EngineKind) -> Result<Score, Error> {
    let trials = experiment.test_trials();
    Ok(Score::of_each(&[champion.genome_for(experiment)?], experiment, engine, &trials)?.remove(0))
}
