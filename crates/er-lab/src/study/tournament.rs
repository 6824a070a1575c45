//! A master tournament across the runs of a study of competitions.
//!
//! A run's own test sets its two champions against each other, which says nothing of how good either is.

use er_evo::Tournament;

use super::results::Measure;
use super::{RunResult, Study};
use crate::competition::play;
use crate::seeds::{Purpose, seeds};
use crate::{Error, Evaluator, RunFolder};

/// With more runs than this, each meets this many, evenly spread.
const MOST_OPPONENTS: usize = 64;

/// Gives each of the `results` of a competition its measures. They play in the first one's test.
pub(super) fn judge(study: &Study, results: &mut [RunResult]) -> Result<(), Error> {
    let competes = |run: &&mut RunResult| {
        run.values.is_ok()
            && study.conditions[run.condition].measures.contains(&Measure::Tournament(None))
    };
    let runs: Vec<_> = results.iter_mut().filter(competes).collect();
    let Some(first) = runs.first() else { return Ok(()) };
    let plan = study.plan(first.condition, first.seed)?;
    let champion =
        |run: &&mut RunResult| RunFolder::open(&run.path)?.champion()?.genome_for(&plan.test);
    let champions = runs.iter().map(champion).collect::<Result<Vec<_>, _>>()?;
    let opponents: Vec<_> =
        Tournament::entrants(champions.len(), MOST_OPPONENTS).map(|at| &champions[at]).collect();

    let last = &plan.stages[plan.stages.len() - 1];
    let count = last.experiment.sections.search.competition.trials;
    let trials: Vec<_> = seeds(first.seed, Purpose::Test, 1).take(count).collect();
    let mut evaluator = Evaluator::new(&plan.test, last.engine())?;
    for (run, own) in runs.into_iter().zip(&champions) {
        let mean = |scores: Vec<f64>| scores.iter().sum::<f64>() / scores.len() as f64;
        let sides = [
            mean(play(&mut evaluator, opponents.iter().map(|&rival| [own, rival]), &trials)?),
            -mean(play(&mut evaluator, opponents.iter().map(|&rival| [rival, own]), &trials)?),
        ];
        for (value, measure) in run.values.iter_mut().flatten().zip(&study.measures) {
            if let Measure::Tournament(side) = measure {
                *value = side.as_ref().map_or(sides[0] + sides[1], |&(side, _)| sides[side]);
            }
        }
    }
    Ok(())
}
