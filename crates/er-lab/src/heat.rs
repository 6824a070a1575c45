//! Populations that race under one set of conditions, a generation at a time.

use er_evo::{Optimiser, Race, Tally};
use er_lanes::Outcome;
use serde::{Deserialize, Serialize};

use crate::method::Progress;
use crate::pool::mean;
use crate::population::Population;
use crate::scenario::sections::{Combine, Search};
use crate::seeds::{Purpose, learning_seed, seeds};
use crate::{Error, Evaluator, Experiment, Genome, Plan};

/// After this many generations in which every genome ties, the run says so.
const LONG_TIE: u32 = 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Heat {
    pub race: Race<Population>,
    tied_for: u32,
    has_warned_of_non_finite: bool,
}

impl Heat {
    /// Starts a run's heat number `round` with the best of the populations `before` it, taken more
    /// than once if `experiment` wants more than there are.
    pub fn new(experiment: &Experiment, round: u64, before: &[Vec<Genome>]) -> Result<Self, Error> {
        let (sections, mut founders) = (&experiment.sections, before.iter().cycle().cloned());
        let seeds =
            seeds(sections.seed, Purpose::Optimiser, round).take(sections.search.populations);
        let populations = seeds
            .map(|seed| Population::new(experiment, founders.next().unwrap_or_default(), seed));
        let populations = populations.collect::<Result<Vec<_>, _>>();
        let populations = populations.map_err(|fault| experiment.blame(fault.under("search")))?;
        Ok(Self {
            race: Race::new(populations, sections.finals.finalists),
            tied_for: 0,
            has_warned_of_non_finite: false,
        })
    }

    /// Each population's members, with the best first.
    pub fn populations(&self) -> Vec<Vec<Genome>> {
        self.race.standings().into_iter().map(Optimiser::members).collect()
    }

    /// Scores and breeds one `generation` of `plan`. The row has no stage, steps or validation yet.
    pub fn train(
        &mut self,
        plan: &Plan,
        evaluator: &mut Evaluator,
        generation: u64,
    ) -> Result<Progress, Error> {
        let seed = plan.scenario.seed();
        let trials = seeds(seed, Purpose::Training, generation);
        let trials: Vec<_> = trials.take(evaluator.experiment.sections.search.trials).collect();
        let mut batch = self.race.ask();
        let outcomes = evaluator.train(&mut batch, &trials, learning_seed(seed, generation))?;
        let (sections, of_each) =
            (&evaluator.experiment.sections, outcomes.chunks(trials.len()).collect::<Vec<_>>());
        let scores: Vec<_> =
            of_each.iter().map(|trials| combine(&sections.search, trials)).collect();
        self.race.tell(batch, &scores).map_err(|_| Error::NoFiniteScore(generation))?;

        let tally = Tally::of(&scores);
        self.warn_of(tally, scores.len(), generation);
        let of_best = of_each[scores.iter().position(|&score| score == tally.best).unwrap_or(0)];
        let mean_of = |name| {
            let term = sections.trial.terms.keys().position(|own| own == name)?;
            Some(mean(of_best, |trial| trial.terms[term]))
        };
        Ok(Progress {
            generation,
            best: tally.best,
            mean: tally.mean,
            non_finite: tally.non_finite,
            terms: plan.terms().into_iter().map(mean_of).collect(),
            ..Progress::default()
        })
    }

    fn warn_of(&mut self, tally: Tally, genomes: usize, generation: u64) {
        self.tied_for =
            if genomes > 1 && tally.best == tally.worst { self.tied_for + 1 } else { 0 };
        if self.tied_for == LONG_TIE {
            let score = tally.best;
            tracing::warn!(
                "every genome has tied for {LONG_TIE} generations, now at {score}: selection has nothing to act on"
            );
        }
        if tally.non_finite > 0 && !std::mem::replace(&mut self.has_warned_of_non_finite, true) {
            let count = tally.non_finite;
            tracing::warn!(
                "{count} genomes of generation {generation} had no finite fitness; such genomes rank last"
            );
        }
    }
}

/// A genome's score from its training trials. It is NaN if any of theirs is.
fn combine(search: &Search, trials: &[Outcome]) -> f64 {
    let average = mean(trials, |trial| trial.fitness);
    let scores = || trials.iter().map(|trial| f64::from(trial.fitness));
    let variance = scores().map(|score| (score - average) * (score - average)).sum::<f64>()
        / trials.len() as f64;
    let base = match search.combine {
        Combine::Mean => average,
        Combine::Worst => scores().fold(f64::INFINITY, f64::min),
    };
    base - search.caution * variance.sqrt()
}
