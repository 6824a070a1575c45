//! Evolution as a [`Method`]: populations race through the stages of a plan.

use er_evo::{Optimiser, Race, Stages, Tally};
use er_lanes::Outcome;

use crate::method::{Finalist, Method, Progress};
use crate::pool::mean;
use crate::population::Population;
use crate::scenario::sections::{Combine, Search};
use crate::seeds::{Purpose, seeds};
use crate::{Error, Evaluator, Plan, Stage};

/// After this many generations in which every genome ties, the run says so.
const LONG_TIE: u32 = 20;

pub(crate) struct Evolution<'a> {
    plan: &'a Plan,
    stages: Stages,
    heat: Heat,
    /// The control steps of earlier stages.
    earlier_steps: u64,
}

/// The stage under way.
struct Heat {
    stage: Stage,
    race: Race<Population>,
    evaluator: Evaluator,
    /// The best of the latest validation scores.
    validation: f64,
    tied_for: u32,
    has_warned_of_non_finite: bool,
}

impl Heat {
    /// Starts stage `index` with the best of the populations `before` it, taken more than once if
    /// the stage wants more than there are.
    fn new(plan: &Plan, index: usize, before: &[&Population]) -> Result<Self, Error> {
        let stage = plan.stages[index].clone();
        let (experiment, search) = (&stage.experiment, &stage.experiment.sections.search);
        tracing::info!(index, name = stage.name, engine = %search.engine, search.populations, "stage begins");

        let genes = experiment.genes();
        let mut founders = before.iter().cycle().map(|population| population.members());
        let seeds =
            seeds(plan.scenario.seed(), Purpose::Optimiser, index as u64).take(search.populations);
        let populations = seeds
            .map(|seed| Population::new(search, genes, founders.next().unwrap_or_default(), seed));
        let populations = populations.collect::<Result<Vec<_>, _>>();
        let populations = populations.map_err(|fault| experiment.blame(fault.under("search")))?;
        Ok(Self {
            race: Race::new(populations, experiment.sections.finals.finalists),
            evaluator: Evaluator::new(experiment, search.engine)?,
            stage,
            validation: f64::NAN,
            tied_for: 0,
            has_warned_of_non_finite: false,
        })
    }

    /// Returns the scores, and the best genome's mean of each term.
    fn train(&mut self, seed: u64, generation: u64) -> Result<(Tally, Vec<f64>), Error> {
        let search = &self.stage.experiment.sections.search;
        let trials: Vec<_> =
            seeds(seed, Purpose::Training, generation).take(search.trials).collect();
        let batch = self.race.ask();
        let outcomes = self.evaluator.outcomes(&batch, &trials)?;
        let scores: Vec<_> =
            outcomes.chunks(trials.len()).map(|trials| combine(search, trials)).collect();
        self.race.tell(batch, &scores).map_err(|_| Error::NoFiniteScore(generation))?;

        let tally = Tally::of(&scores);
        self.tied_for = if tally.best == tally.worst { self.tied_for + 1 } else { 0 };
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
        let of_best = scores.iter().position(|&score| score == tally.best).unwrap_or(0);
        let of_best = &outcomes[of_best * trials.len()..][..trials.len()];
        let terms = (0..of_best[0].terms.len()).map(|at| mean(of_best, |trial| trial.terms[at]));
        Ok((tally, terms.collect()))
    }

    fn validate(&mut self, seed: u64, generation: u64) -> Result<f64, Error> {
        let trials = self.stage.experiment.sections.validation.trials;
        let trials: Vec<_> = seeds(seed, Purpose::Validation, 0).take(trials).collect();
        let scores =
            self.race.validate(generation, |leaders| self.evaluator.fitness(leaders, &trials))?;
        tracing::info!(generation, "validation scores {scores:.3?}");
        self.validation = Tally::of(&scores).best;
        Ok(self.validation)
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

impl<'a> Evolution<'a> {
    pub fn new(plan: &'a Plan) -> Result<Self, Error> {
        let lengths = plan.stages.iter().map(|stage| stage.experiment.sections.search.generations);
        Ok(Self {
            plan,
            stages: Stages::new(lengths.collect()),
            heat: Heat::new(plan, 0, &[])?,
            earlier_steps: 0,
        })
    }

    /// The share of the work that is done, supposing that every trial runs to its limit.
    fn share_done(&self) -> f64 {
        let Some(current) = self.stages.current() else { return 1.0 };
        let work = |stages: &[Stage]| stages.iter().map(Stage::most_steps).sum::<f64>();
        let stage = &self.plan.stages[current];
        let of_stage = self.stages.generations_in_stage() as f64
            / stage.experiment.sections.search.generations as f64;
        (work(&self.plan.stages[..current]) + of_stage * stage.most_steps())
            / work(&self.plan.stages)
    }
}

impl Method for Evolution<'_> {
    fn advance(&mut self) -> Result<Option<Progress>, Error> {
        let Some(stage) = self.stages.current() else { return Ok(None) };
        if stage > 0 && self.stages.generations_in_stage() == 0 {
            self.earlier_steps += self.heat.evaluator.steps();
            self.heat = Heat::new(self.plan, stage, &self.heat.race.standings())?;
        }
        let (heat, seed) = (&mut self.heat, self.plan.scenario.seed());
        let (generation, in_stage) =
            (self.stages.generations() + 1, self.stages.generations_in_stage() + 1);

        let (Tally { best, mean, non_finite, .. }, means) = heat.train(seed, generation)?;
        let own = &heat.stage.experiment.sections.trial.terms;
        let mean_of = |name| own.keys().position(|own| own == name).map(|at| means[at]);
        let terms = self.plan.terms().into_iter().map(mean_of).collect();
        let is_due = in_stage.is_multiple_of(heat.stage.experiment.sections.validation.every);
        let mut validation = is_due.then(|| heat.validate(seed, generation)).transpose()?;
        let goal_is_met = heat.stage.goal_is_met([in_stage as f64, best, mean, heat.validation]);
        if !is_due && (goal_is_met || self.stages.is_last_generation()) {
            validation = Some(heat.validate(seed, generation)?);
        }
        self.stages.advance(goal_is_met);

        let steps = self.earlier_steps + self.heat.evaluator.steps();
        Ok(Some(Progress {
            generation,
            stage,
            steps,
            best,
            mean,
            validation,
            non_finite,
            terms,
            done: self.share_done(),
        }))
    }

    fn finalists(&self) -> &[Finalist] {
        self.heat.race.finalists()
    }
}
