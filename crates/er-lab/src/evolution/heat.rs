//! Populations that race under one set of conditions, a generation at a time.

use std::collections::BTreeMap;

use er_evo::{Adversary, Choices, Ga, GaSettings, Optimiser, Race, Tally, Transfer};
use er_lanes::setting::BadSetting;
use er_lanes::{Outcome, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::coevolution::Coevolution;
use super::environments::Sitting;
use super::kind::{Keeps, SearchKind};
use super::population::Population;
use super::section::{Combine, SearchSection, Shaping};
use super::{embodied, exploring};
use crate::controllers::Parts;
use crate::pool::mean;
use crate::run::Progress;
use crate::seeds::{Purpose, learning_seed, seeds};
use crate::stacks::{self, Sharing};
use crate::{Error, Evaluator, Experiment, Genome, Plan, learning};

/// After this many generations in which every genome ties, the run says so.
const LONG_TIE: u32 = 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Heat {
    pub race: Race<Population>,
    /// How many genomes it has scored.
    pub evaluations: u64,
    setting: Setting,
    tied_for: u32,
    has_warned_of_non_finite: bool,
}

/// What goes on around the populations.
#[derive(Serialize, Deserialize)]
enum Setting {
    Plain,
    SelfTuned,
    CoEvolved(Box<Adversary<Ga<Choices>>>),
    /// The energies in each world.
    Embodied(Vec<Transfer>),
}

/// Named values for a row's [`figures`](Progress::figures).
type Figures = Vec<(String, f64)>;

impl Heat {
    /// Starts a run's heat number `round` with the best of the populations `before` it, taken more
    /// than once if `experiment` wants more than there are. Their `fresh` parts are made anew.
    pub fn new(
        experiment: &Experiment,
        round: u64,
        before: &[Vec<Genome>],
        fresh: &Parts,
    ) -> Result<Self, Error> {
        let (sections, mut founders) = (&experiment.sections, before.iter().cycle().cloned());
        let (search, blame) =
            (&sections.search, |fault: BadSetting| experiment.blame(fault.under("search")));
        let mut seeds = seeds(sections.seed, Purpose::Optimiser, round);
        let population =
            |seed| Population::new(experiment, founders.next().unwrap_or_default(), fresh, seed);
        let populations =
            seeds.by_ref().take(search.populations).map(population).collect::<Result<Vec<_>, _>>();
        let mut seed = || seeds.next().unwrap_or_default().0;
        let setting = match search.shaping {
            _ if search.kind == SearchKind::Embodied => {
                let world = |_| {
                    Transfer::new(
                        experiment.robots(),
                        search.embodied.rate,
                        search.embodied.cost,
                        seed(),
                    )
                };
                Setting::Embodied((0..search.populations).map(world).collect())
            }
            Shaping::Stages => Setting::Plain,
            Shaping::SelfTuned => Setting::SelfTuned,
            Shaping::CoEvolved => {
                let (settings, halving) =
                    (search.environments, GaSettings { parents: 0.5, ..GaSettings::default() });
                let ga = Ga::new(sections.environments(), halving, settings.population, seed())
                    .map_err(blame)?;
                Setting::CoEvolved(Box::new(Adversary {
                    search: ga,
                    virulence: settings.virulence,
                }))
            }
        };
        let race = Race::new(populations.map_err(blame)?, sections.finals.finalists);
        Ok(Self { race, evaluations: 0, setting, tied_for: 0, has_warned_of_non_finite: false })
    }

    /// Each population's members, with the best first.
    pub fn populations(&self) -> Vec<Vec<Genome>> {
        self.race.standings().into_iter().map(Optimiser::members).collect()
    }

    /// Scores and breeds one `generation` of `plan`. The row has no stage, steps or validation yet.
    /// With it come the statistics that a supervisor reads, from `best` on.
    pub fn train(
        &mut self,
        plan: &Plan,
        evaluator: &mut Evaluator,
        generation: u64,
    ) -> Result<(Progress, Vec<f64>), Error> {
        let (mut batch, mut figures) = (self.race.ask(), Figures::new());
        let outcomes = self.setting.try_out(&mut batch, evaluator, generation, &mut figures)?;
        let Experiment { sections, .. } = &evaluator.experiment;
        let of_each: Vec<_> = outcomes.chunks(outcomes.len() / batch.len()).collect();
        let scores: Vec<_> =
            of_each.iter().map(|trials| combine(&sections.search, trials)).collect();

        let term = |name: &String| sections.trial.terms.keys().position(|own| own == name);
        let (designs, mut of_behaviours) = (evaluator.experiment.designs(), BTreeMap::new());
        if sections.search.inheritance.sharing == Sharing::ValueBased {
            let parts = Parts::all(designs).0.into_iter();
            of_behaviours.extend(parts.filter_map(|part| {
                Some((part.name.clone(), stacks::shares(&batch, designs, &part)?))
            }));
        }
        let share = |genome: usize, pool: &Parts| {
            let is_cooperative = sections.search.coevolution == Coevolution::Cooperative;
            let part = pool.0.first().filter(|_| is_cooperative)?;
            if let Some(shares) = of_behaviours.get(&part.name) {
                return Some(shares[genome]);
            }
            // A module's own entry comes before its team's.
            let mut names = [part.name.as_str()].into_iter().chain(part.name.rsplit('.'));
            let name = names.find_map(|name| sections.search.cooperation.contribution.get(name))?;
            term(name).map(|term| mean(of_each[genome], |trial| trial.terms[term]))
        };
        let told = self.race.tell_each(batch, |population, own, places| {
            let share = |genome, pool: &Parts| share(places.start + genome, pool);
            let traits = |genome| exploring::traits(sections, of_each[places.start + genome]);
            population.tell_shares(own, &scores[places.clone()], share, traits)
        });
        if told.is_err() && sections.search.explores() && scores.iter().all(|it| it.is_finite()) {
            let key = if sections.search.kind.keeps() == Some(Keeps::Front) {
                "search.objectives"
            } else {
                "trial.behaviour"
            };
            let cause = format!(
                "no genome of generation {generation} had a finite value for each of these"
            );
            return Err(evaluator.experiment.blame(BadSetting::new(key, cause)));
        }
        told.map_err(|_| Error::NoFiniteScore(generation))?;
        if let Population::Competitive(_, rivalry) = self.race.standings()[0] {
            let names =
                evaluator.experiment.designs().iter().map(|it| format!("champion.{}", it.robot));
            figures.extend(names.zip(rivalry.bests()));
        }

        if sections.search.stack.structure != er_rl::Structure::Fixed {
            let layers = stacks::layers(&self.race.leader(), designs).into_iter();
            figures.extend(layers.filter_map(|(name, layer)| Some((name, layer?))));
        }
        figures.push((learning::FIGURE.to_owned(), mean(&outcomes, |trial| trial.steps as f32)));

        self.evaluations += scores.len() as u64;
        let tally = Tally::of(&scores);
        self.warn_of(tally, scores.len(), generation);
        let of_best = of_each[scores.iter().position(|&score| score == tally.best).unwrap_or(0)];
        let means = |term: usize| {
            [of_best, &outcomes].map(|trials| mean(trials, |trial| trial.terms[term]))
        };
        let terms: Vec<_> = (0..sections.trial.terms.len()).map(means).collect();
        let mut progress = Progress {
            generation,
            best: tally.best,
            mean: tally.mean,
            non_finite: tally.non_finite,
            terms: plan.terms().into_iter().map(|name| Some(terms[term(name)?][0])).collect(),
            ..Progress::default()
        };
        plan.fill(&mut progress.figures, figures);
        let success = mean(&outcomes, |trial| trial.success.into());
        Ok((
            progress,
            [&[tally.best, tally.mean, tally.worst, success], terms.as_flattened()].concat(),
        ))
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

impl Setting {
    /// Gives the `genomes` a generation's trials, and returns as many outcomes for each, in order.
    fn try_out(
        &mut self,
        genomes: &mut [Genome],
        evaluator: &mut Evaluator,
        generation: u64,
        figures: &mut Figures,
    ) -> Result<Vec<Outcome>, Error> {
        let (seed, search) =
            (evaluator.experiment.sections.seed, &evaluator.experiment.sections.search);
        let (count, learning) = (search.trials, learning_seed(seed, generation));
        let mut seeds = seeds(seed, Purpose::Training, generation);
        let mut trials = || -> Vec<Seed> { seeds.by_ref().take(count).collect() };
        match self {
            Self::Plain if search.coevolution == Coevolution::Competitive => {
                // Each opponent is met on trials of its own.
                let rounds = genomes.chunks_mut(genomes.len() / search.competition.count).zip(0..);
                let rounds = rounds
                    .map(|(games, round)| evaluator.train(games, &trials(), learning.child(round)));
                Ok(rounds.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
            }
            Self::Plain => evaluator.train(genomes, &trials(), learning),
            Self::SelfTuned => {
                figures.extend(parameters(
                    &evaluator.experiment,
                    genomes.iter().map(|it| &it.environment),
                ));
                evaluator.train_in(&Sitting::of_each(genomes, &trials()), genomes, learning)
            }
            Self::CoEvolved(adversary) => {
                let environments = adversary.ask();
                figures.extend(parameters(&evaluator.experiment, environments.iter()));
                let sitting = |it: &Vec<u16>| Sitting {
                    environment: it.clone(),
                    members: (0..genomes.len()).collect(),
                    trials: trials(),
                };
                let sittings: Vec<_> = environments.iter().map(sitting).collect();
                let outcomes = evaluator.train_in(&sittings, genomes, learning)?;
                let failures = |index: usize| {
                    let own = outcomes.chunks(count).skip(index).step_by(sittings.len()).flatten();
                    own.filter(|trial| !trial.success).count() as f64
                        / (count * genomes.len()) as f64
                };
                let told = adversary
                    .tell(environments, &(0..sittings.len()).map(failures).collect::<Vec<_>>());
                told.map(|()| outcomes).map_err(|_| Error::NoFiniteScore(generation))
            }
            Self::Embodied(worlds) => {
                let (experiment, trials) = (&evaluator.experiment, trials());
                let swarms = worlds.par_iter_mut().zip(genomes.par_chunks_mut(experiment.robots()));
                let epochs: Vec<_> = swarms
                    .map(|(world, own)| embodied::live(experiment, world, own, &trials))
                    .collect();
                let epochs = epochs.into_iter().collect::<Result<Vec<_>, _>>()?;
                evaluator.pool.steps += epochs.iter().map(|epoch| epoch.steps).sum::<u64>();
                let over_worlds = |at: usize| {
                    epochs.iter().map(|epoch| epoch.figures[at]).sum::<f64>() / epochs.len() as f64
                };
                figures.extend(
                    embodied::FIGURES
                        .iter()
                        .enumerate()
                        .map(|(at, name)| (name.to_string(), over_worlds(at))),
                );
                Ok(epochs.into_iter().flat_map(|epoch| epoch.outcomes).collect())
            }
        }
    }
}

/// The mean of each parameter over some `environments`.
fn parameters<'a>(
    experiment: &Experiment,
    environments: impl ExactSizeIterator<Item = &'a Vec<u16>> + Clone,
) -> Figures {
    let means = experiment.sections.parameter.iter().enumerate().map(|(index, parameter)| {
        let values = environments
            .clone()
            .filter_map(|levels| parameter.value(Some(levels[index]), experiment));
        (format!("parameter.{}", parameter.name), values.sum::<f64>() / environments.len() as f64)
    });
    means.collect()
}

/// A genome's score from its training trials. It is NaN if any of theirs is.
fn combine(search: &SearchSection, trials: &[Outcome]) -> f64 {
    let average = mean(trials, |trial| trial.fitness);
    let scores = || trials.iter().map(|trial| f64::from(trial.fitness));
    let variance = scores().map(|score| (score - average) * (score - average)).sum::<f64>()
        / trials.len() as f64;
    let base = match search.combine {
        Combine::Mean => average,
        Combine::Late => mean(&trials[trials.len() / 2..], |trial| trial.fitness),
        Combine::Worst => scores().fold(f64::INFINITY, f64::min),
    };
    base - search.caution * variance.sqrt()
}
