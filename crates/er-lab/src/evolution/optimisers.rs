//! The optimisers that a scenario can name, each presented as a search over genomes.

use er_evo::{
    Batch, Cma, Es, Ga, Microbial, Neat, NoFiniteScore, Optimiser, PolicyGradient, Variation,
    best_first,
};
use er_genome::Random;
use er_lanes::Seed;
use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use super::SearchKind;
use super::over_genes::OverGenes;
use crate::controllers::Breeder;
use crate::{Experiment, Genome, Program};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Named {
    Ga(Box<Ga<Breeder>>),
    Microbial(Box<Microbial<Breeder>>),
    Neat(Box<Neat<Breeder>>),
    Cma(Box<OverGenes<Cma>>),
    Es(Box<OverGenes<Es>>),
    PolicyGradient(Box<OverGenes<PolicyGradient>>),
    /// Genomes that only their own trials change, and the index of the best in the last of those.
    Lifetime(Vec<Genome>, usize),
}

impl Named {
    /// The optimiser of `experiment`, starting from `founders`. With none, it starts from the programs
    /// that are `given`, and otherwise at random.
    pub fn new(
        experiment: &Experiment,
        breeder: Breeder,
        given: &[Option<Program>],
        founders: Vec<Genome>,
        seed: Seed,
    ) -> Result<Self, BadSetting> {
        let (search, random) = (&experiment.sections.search, &mut Random::new(seed.child(0).0));
        let population = search.population;
        let centre = |founders: Vec<Genome>| {
            let at_random = || {
                breeder.weights.born(random_genes(experiment.genes(), search.genome.range, seed))
            };
            let start =
                founders.into_iter().next().map_or_else(at_random, |founder| founder.weights);
            breeder.weights.spans.genes(start)
        };
        Ok(match search.kind {
            SearchKind::Ga => {
                let founders = stock(&breeder, given, founders, population, random);
                Self::Ga(
                    Ga::starting_from(founders, breeder, search.ga, population, seed.0)?.into(),
                )
            }
            SearchKind::Microbial => {
                let founders = stock(&breeder, given, founders, population, random);
                let it = Microbial::new(founders, breeder, search.microbial, population, seed.0)?;
                Self::Microbial(it.into())
            }
            SearchKind::Neat => {
                let founders = stock(&breeder, given, founders, population, random);
                Self::Neat(Neat::new(founders, breeder, search.neat, population, seed.0)?.into())
            }
            SearchKind::Es => {
                let it = Es::new(centre(founders), search.es, population, seed.0)?;
                Self::Es(OverGenes::new(it, breeder.weights.spans))
            }
            SearchKind::Cma => {
                let it = Cma::new(centre(founders), search.cma, population, seed.0)?;
                Self::Cma(OverGenes::new(it, breeder.weights.spans))
            }
            SearchKind::PolicyGradient => {
                let it = PolicyGradient::new(
                    centre(founders),
                    search.policy_gradient,
                    population,
                    seed.0,
                )?;
                Self::PolicyGradient(OverGenes::new(it, breeder.weights.spans))
            }
            SearchKind::Lifetime | SearchKind::Embodied => {
                let count =
                    if search.kind == SearchKind::Embodied { experiment.robots() } else { 1 };
                let mut founders = founders.iter().cycle();
                let member = |_| match founders.next() {
                    Some(founder) => Genome {
                        environment: breeder.fitted(founder.clone(), random).environment,
                        ..founder.clone()
                    },
                    None => breeder.founder(given, random),
                };
                Self::Lifetime((0..count).map(member).collect(), 0)
            }
            SearchKind::MapElites | SearchKind::Nsga => {
                unreachable!("a kind that needs traits is an `Exploring`")
            }
        })
    }
}

/// What a search that breeds starts from: its `founders`, or else the programs that are `given`, or else nothing.
pub(crate) fn stock(
    breeder: &Breeder,
    given: &[Option<Program>],
    mut founders: Vec<Genome>,
    population: usize,
    random: &mut Random,
) -> Vec<Genome> {
    if founders.is_empty() && given.iter().any(Option::is_some) {
        founders = newcomers(breeder, given, population, random);
    }
    founders.into_iter().map(|founder| breeder.fitted(founder, random)).collect()
}

/// Random genomes but for the programs that are `given`, which all but the first have mutated.
pub(crate) fn newcomers(
    breeder: &Breeder,
    given: &[Option<Program>],
    count: usize,
    random: &mut Random,
) -> Vec<Genome> {
    let mut founders: Vec<_> = (0..count).map(|_| breeder.founder(given, random)).collect();
    founders[1..].iter_mut().for_each(|founder| breeder.mutate(founder, random));
    founders
}

/// Genes that are uniform from `-range` to `range`.
pub(crate) fn random_genes(genes: usize, range: f32, seed: Seed) -> Vec<f32> {
    let mut stream = seed.stream();
    (0..genes).map(|_| stream.between(-range, range)).collect()
}

/// Does some `work` with whichever optimiser there is, or `otherwise` with a lifetime's members.
macro_rules! with_optimiser {
    ($named:expr, $it:ident => $work:expr, ($members:pat, $best:pat) => $otherwise:expr) => {
        match $named {
            Named::Ga($it) => $work,
            Named::Microbial($it) => $work,
            Named::Neat($it) => $work,
            Named::Cma($it) => $work,
            Named::Es($it) => $work,
            Named::PolicyGradient($it) => $work,
            Named::Lifetime($members, $best) => $otherwise,
        }
    };
}

impl Optimiser for Named {
    type Genome = Genome;

    fn ask(&mut self) -> Batch<Genome> {
        with_optimiser!(self, it => it.ask(), (members, _) => members.iter().cloned().collect())
    }

    fn tell(&mut self, batch: Batch<Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        with_optimiser!(self, it => it.tell(batch, scores), (members, best) => {
            (*members, *best) = (batch.into_vec(), best_first(scores)[0]);
            scores[*best].is_finite().ok_or(NoFiniteScore)
        })
    }

    fn leader(&self) -> Genome {
        with_optimiser!(self, it => it.leader(), (members, best) => members[*best].clone())
    }

    fn members(&self) -> Vec<Genome> {
        with_optimiser!(self, it => it.members(), (members, best) => [&members[*best..], &members[..*best]].concat())
    }
}
