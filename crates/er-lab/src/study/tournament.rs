//! A master tournament across the runs of a study of competitions.
//!
//! A run's own test sets its two champions against each other, which says nothing of how good either is.

use er_evo::Tournament;

use super::results::Measure;
use super::{RunResult, Study};
use crate::seeds::{Purpose, seeds};
use crate::{Brain, Error, Evaluator, Genome, Override, Plan, RunFolder};

/// With more runs than this, each meets this many, evenly spread.
const MOST_OPPONENTS: usize = 64;

/// A run's condition, and its two champions.
type Entrant = (usize, Vec<Brain>);

/// Gives each of the `results` of a competition its measures.
pub(super) fn judge(study: &Study, results: &mut [RunResult]) -> Result<(), Error> {
    let competes = |run: &&mut RunResult| {
        run.values.is_ok()
            && study.conditions[run.condition].measures.contains(&Measure::Tournament(None))
    };
    let runs: Vec<_> = results.iter_mut().filter(competes).collect();
    let Some(host) = runs.first().map(|run| study.first_plan(run.condition)).transpose()? else {
        return Ok(());
    };
    let entrant = |run: &&mut RunResult| {
        Ok((run.condition, RunFolder::open(&run.path)?.champion()?.controllers))
    };
    let entrants = runs.iter().map(entrant).collect::<Result<Vec<Entrant>, Error>>()?;
    let opponents: Vec<_> = Tournament::entrants(entrants.len(), MOST_OPPONENTS)
        .map(|at| entrants[at].clone())
        .collect();

    let mut totals = Vec::new();
    for own in entrants.chunk_by(|a, b| a.0 == b.0) {
        let mut sums = vec![[0.0; 2]; own.len()];
        for rivals in opponents.chunk_by(|a, b| a.0 == b.0) {
            for (game, score) in play(study, &host, [own, rivals])?.into_iter().enumerate() {
                sums[game / rivals.len()][0] += score;
            }
            for (game, score) in play(study, &host, [rivals, own])?.into_iter().enumerate() {
                sums[game % own.len()][1] -= score;
            }
        }
        totals.extend(sums);
    }
    for (run, sums) in runs.into_iter().zip(totals) {
        for (value, measure) in run.values.iter_mut().flatten().zip(&study.measures) {
            if let Measure::Tournament(side) = measure {
                *value = side.as_ref().map_or(sums[0] + sums[1], |&(side, _)| sums[side])
                    / opponents.len() as f64;
            }
        }
    }
    Ok(())
}

/// The mean fitness of each of the first of two `sides` against each of the second. Each side is of
/// one condition, and brings that condition's robots to the test of the `host`.
fn play(study: &Study, host: &Plan, sides: [&[Entrant]; 2]) -> Result<Vec<f64>, Error> {
    let mut robots = Vec::new();
    for (team, side) in sides.into_iter().enumerate() {
        robots.extend(
            study.first_plan(side[0].0)?.test.document.get(&format!("robot.{team}")).cloned(),
        );
    }
    let (experiment, last) =
        (host.test.with(&[Override::new("robot", robots)])?, &host.stages[host.stages.len() - 1]);
    let count = last.experiment.sections.search.competition.trials;
    let trials: Vec<_> = seeds(host.scenario.seed(), Purpose::Test, 1).take(count).collect();
    let pairs = sides[0]
        .iter()
        .flat_map(|first| sides[1].iter().map(move |second| [&first.1[0].mind, &second.1[1].mind]));
    let games = pairs.map(|minds| Genome::of(experiment.designs().iter().zip(minds)));
    let games =
        games.collect::<Result<Vec<_>, _>>().map_err(|bad| Error::Misfit(bad.to_string()))?;
    Evaluator::new(&experiment, last.engine())?.fitness(&games, &trials)
}
