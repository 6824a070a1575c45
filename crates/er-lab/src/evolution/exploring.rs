//! Searches that are told traits as well as scores.

use er_evo::{Explorer, GaSettings, MapElites, Novelty, Nsga};
use er_genome::Random;
use er_lanes::setting::BadSetting;
use er_lanes::{Outcome, Seed};
use serde::{Deserialize, Serialize};

use super::Collection;
use super::kind::Keeps;
use super::optimisers::{Named, stock};
use crate::controllers::Breeder;
use crate::pool::mean;
use crate::scenario::sections::Sections;
use crate::{Experiment, Genome};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Exploring {
    Novelty(Novelty<Named>),
    MapElites(MapElites<Breeder>),
    Nsga(Nsga<Breeder>),
}

impl Exploring {
    pub fn new(
        experiment: &Experiment,
        breeder: Breeder,
        founders: Vec<Genome>,
        seed: Seed,
    ) -> Result<Self, BadSetting> {
        let (search, given) = (&experiment.sections.search, experiment.given());
        let Some(keeps) = search.kind.keeps() else {
            let optimiser = Named::new(experiment, breeder, given, founders, seed)?;
            return Novelty::new(optimiser, search.novelty, seed.child(2).0).map(Self::Novelty);
        };
        let (population, random) = (search.population, &mut Random::new(seed.child(0).0));
        let founders = stock(&breeder, given, founders, population, random);
        match keeps {
            Keeps::Grid => {
                MapElites::new(founders, breeder, search.map_elites.clone(), population, seed.0)
                    .map(Self::MapElites)
            }
            Keeps::Front => {
                let GaSettings { crossover, crossover_rate, .. } = search.ga;
                Nsga::new(founders, breeder, crossover, crossover_rate, population, seed.0)
                    .map(Self::Nsga)
                    .map_err(|bad| bad.under("ga"))
            }
        }
    }

    pub fn get(&self) -> &dyn Explorer<Genome = Genome> {
        match self {
            Self::Novelty(it) => it,
            Self::MapElites(it) => it,
            Self::Nsga(it) => it,
        }
    }

    pub fn get_mut(&mut self) -> &mut dyn Explorer<Genome = Genome> {
        match self {
            Self::Novelty(it) => it,
            Self::MapElites(it) => it,
            Self::Nsga(it) => it,
        }
    }

    pub fn collection(&self, Sections { search, trial, .. }: &Sections) -> Collection {
        let is_front = search.kind.keeps() == Some(Keeps::Front);
        Collection {
            is_front,
            traits: if is_front {
                search.objectives.clone()
            } else {
                trial.behaviour.iter().map(ToString::to_string).collect()
            },
            grid: (search.kind.keeps() == Some(Keeps::Grid)).then(|| search.map_elites.clone()),
            members: self.get().collection().into_iter().cloned().collect(),
        }
    }
}

/// The traits of a genome that had these `trials`: the mean of each objective, or else of each descriptor.
pub(crate) fn traits(Sections { search, trial, .. }: &Sections, trials: &[Outcome]) -> Vec<f64> {
    if search.kind.keeps() != Some(Keeps::Front) {
        return (0..trial.behaviour.len()).map(|at| mean(trials, |it| it.behaviour[at])).collect();
    }
    let terms =
        search.objectives.iter().filter_map(|name| trial.terms.keys().position(|own| own == name));
    terms.map(|at| mean(trials, |it| it.terms[at])).collect()
}
