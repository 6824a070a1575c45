//! Searches that are told traits as well as scores, and what they collect.

use er_evo::{Explorer, MapElites, MapElitesSettings, Novelty, Nsga, Specimen};
use er_genome::Random;
use er_lanes::setting::BadSetting;
use er_lanes::{Outcome, Seed};
use serde::{Deserialize, Serialize};

use crate::controllers::Breeder;
use crate::optimisers::{Named, stock};
use crate::pool::mean;
use crate::scenario::search::SearchKind;
use crate::scenario::sections::Sections;
use crate::{Experiment, Genome};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Exploring {
    Novelty(Novelty<Named>),
    MapElites(MapElites<Breeder>),
    Nsga(Nsga<Breeder>),
}

/// The archive of MAP-Elites or of novelty search, or the front of NSGA-II.
#[derive(Clone, Debug, PartialEq)]
pub struct Collection {
    /// Whether it is a front.
    pub is_front: bool,
    /// What each trait is: the formula of a descriptor, or the name of an objective.
    pub traits: Vec<String>,
    /// That of MAP-Elites.
    pub grid: Option<MapElitesSettings>,
    /// They are numbered from 1. Their scores and traits are from their training trials.
    pub members: Vec<Specimen<Genome>>,
}

impl Exploring {
    pub fn new(
        experiment: &Experiment,
        breeder: Breeder,
        founders: Vec<Genome>,
        seed: Seed,
    ) -> Result<Self, BadSetting> {
        let (search, given) = (&experiment.sections.search, experiment.given());
        if !matches!(search.kind, SearchKind::MapElites | SearchKind::Nsga) {
            let optimiser = Named::new(experiment, breeder, given, founders, seed)?;
            return Novelty::new(optimiser, search.novelty, seed.child(2).0).map(Self::Novelty);
        }
        let founders =
            stock(&breeder, given, founders, search.population, &mut Random::new(seed.child(0).0));
        if search.kind == SearchKind::Nsga {
            Nsga::new(
                founders,
                breeder,
                search.ga.crossover,
                search.ga.crossover_rate,
                search.population,
                seed.0,
            )
            .map(Self::Nsga)
            .map_err(|bad| bad.under("ga"))
        } else {
            MapElites::new(founders, breeder, search.map_elites.clone(), search.population, seed.0)
                .map(Self::MapElites)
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
        let is_front = search.kind == SearchKind::Nsga;
        Collection {
            is_front,
            traits: if is_front {
                search.objectives.clone()
            } else {
                trial.behaviour.iter().map(ToString::to_string).collect()
            },
            grid: (search.kind == SearchKind::MapElites).then(|| search.map_elites.clone()),
            members: self.get().collection().into_iter().cloned().collect(),
        }
    }
}

impl Collection {
    /// The names of its [`measures`](Self::measures).
    pub(crate) const MEASURES: [&str; 2] = ["collection.size", "collection.fitness"];

    /// How many members it has, and the sum of their scores.
    pub(crate) fn measures(&self) -> impl Iterator<Item = (String, f64)> {
        let values = [self.members.len() as f64, self.members.iter().map(|it| it.score).sum()];
        Self::MEASURES.map(String::from).into_iter().zip(values)
    }

    /// How full it is, as a sentence.
    pub(crate) fn fullness(&self) -> String {
        let size = self.members.len();
        match self.grid.as_ref().and_then(|grid| grid.check().ok()) {
            Some(cells) => format!("The archive fills {size} of its {cells} cells."),
            None => format!(
                "The size of the {} is {size}.",
                if self.is_front { "front" } else { "archive" }
            ),
        }
    }

    /// A row for each member. Descriptors are numbered, as a formula is no name for a column.
    pub(crate) fn to_csv(&self) -> String {
        let column = |(at, name)| {
            if self.is_front { format!(",term.{name}") } else { format!(",behaviour.{at}") }
        };
        let row = |(member, Specimen { score, traits, .. }): (usize, &Specimen<_>)| {
            format!(
                "{member},{score}{}\n",
                traits.iter().map(|value| format!(",{value}")).collect::<String>()
            )
        };
        let (columns, rows): (String, String) = (
            self.traits.iter().enumerate().map(column).collect(),
            (1..).zip(&self.members).map(row).collect(),
        );
        format!("member,fitness{columns}\n{rows}")
    }
}

/// The traits of a genome that had these `trials`: the mean of each objective, or else of each descriptor.
pub(crate) fn traits(Sections { search, trial, .. }: &Sections, trials: &[Outcome]) -> Vec<f64> {
    if search.kind != SearchKind::Nsga {
        return (0..trial.behaviour.len()).map(|at| mean(trials, |it| it.behaviour[at])).collect();
    }
    let terms =
        search.objectives.iter().filter_map(|name| trial.terms.keys().position(|own| own == name));
    terms.map(|at| mean(trials, |it| it.terms[at])).collect()
}
