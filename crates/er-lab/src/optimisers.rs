//! The optimisers that a scenario can name, each presented as a search over genomes.

use er_evo::{Batch, Es, Ga, NoFiniteScore, Optimiser, Variation, best_first};
use er_genome::Random;
use er_lanes::Seed;
use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use crate::controllers::Breeder;
use crate::scenario::search::SearchKind;
use crate::{Experiment, Genome, Program};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Named {
    Ga(Box<Ga<Breeder>>),
    Es(Box<Es>),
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
        mut founders: Vec<Genome>,
        seed: Seed,
    ) -> Result<Self, BadSetting> {
        let (search, random) = (&experiment.sections.search, &mut Random::new(seed.child(0).0));
        match search.kind {
            SearchKind::Ga => {
                if founders.is_empty() && given.iter().any(Option::is_some) {
                    founders = first_generation(&breeder, given, search.population, random);
                }
                let founders =
                    founders.into_iter().map(|founder| breeder.fitted(founder, random)).collect();
                Ok(Self::Ga(Box::new(Ga::starting_from(
                    founders,
                    breeder,
                    search.ga,
                    search.population,
                    seed.0,
                )?)))
            }
            SearchKind::Es => {
                let at_random = || random_weights(experiment.genes(), search.genome.range, seed);
                let centre =
                    founders.into_iter().next().map_or_else(at_random, |founder| founder.weights);
                Ok(Self::Es(Box::new(Es::new(centre, search.es, search.population, seed.0)?)))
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
                Ok(Self::Lifetime((0..count).map(member).collect(), 0))
            }
        }
    }
}

/// Random genomes but for the programs that are `given`, which all but the first have mutated.
pub(crate) fn first_generation(
    breeder: &Breeder,
    given: &[Option<Program>],
    count: usize,
    random: &mut Random,
) -> Vec<Genome> {
    let mut founders: Vec<_> = (0..count).map(|_| breeder.founder(given, random)).collect();
    founders[1..].iter_mut().for_each(|founder| breeder.mutate(founder, random));
    founders
}

/// Weights that are uniform from `-range` to `range`.
pub(crate) fn random_weights(genes: usize, range: f32, seed: Seed) -> Vec<f32> {
    let mut stream = seed.stream();
    (0..genes).map(|_| stream.between(-range, range)).collect()
}

impl Optimiser for Named {
    type Genome = Genome;

    fn ask(&mut self) -> Batch<Genome> {
        match self {
            Self::Ga(ga) => ga.ask(),
            Self::Es(es) => es.ask().into_vec().into_iter().map(Genome::from).collect(),
            Self::Lifetime(members, _) => members.iter().cloned().collect(),
        }
    }

    fn tell(&mut self, batch: Batch<Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        match self {
            Self::Ga(ga) => ga.tell(batch, scores),
            Self::Es(es) => {
                es.tell(batch.into_vec().into_iter().map(|it| it.weights).collect(), scores)
            }
            Self::Lifetime(members, best) => {
                (*members, *best) = (batch.into_vec(), best_first(scores)[0]);
                if scores[*best].is_finite() { Ok(()) } else { Err(NoFiniteScore) }
            }
        }
    }

    fn leader(&self) -> Genome {
        match self {
            Self::Ga(ga) => ga.leader(),
            Self::Es(es) => es.leader().into(),
            Self::Lifetime(members, best) => members[*best].clone(),
        }
    }

    fn members(&self) -> Vec<Genome> {
        match self {
            Self::Ga(ga) => ga.members(),
            Self::Es(es) => es.members().into_iter().map(Genome::from).collect(),
            Self::Lifetime(members, best) => [&members[*best..], &members[..*best]].concat(),
        }
    }
}
