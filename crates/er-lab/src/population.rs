//! The optimisers that a scenario can name, each presented as a search over whole genomes.

use er_evo::{Batch, Es, Ga, NoFiniteScore, Optimiser, Variation};
use er_genome::Random;
use er_lanes::Seed;
use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use crate::controllers::Breeder;
use crate::scenario::sections::SearchKind;
use crate::{Experiment, Genome};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Population {
    Ga(Box<Ga<Breeder>>),
    Es(Box<Es>),
    /// One genome, which only its own learning changes.
    Lifetime(Genome),
}

impl Population {
    /// The optimiser of `experiment`, starting from `founders`. With none, it starts from the
    /// scenario's own texts, and otherwise at random.
    pub fn new(
        experiment: &Experiment,
        mut founders: Vec<Genome>,
        seed: Seed,
    ) -> Result<Self, BadSetting> {
        let (search, given) = (&experiment.sections.search, experiment.given());
        let (breeder, random) =
            (Breeder::new(search, experiment.designs())?, &mut Random::new(seed.child(0).0));
        if search.kind != SearchKind::Ga {
            founders.truncate(1);
        }
        match search.kind {
            SearchKind::Ga => {
                if founders.is_empty() && given.iter().any(Option::is_some) {
                    founders.resize_with(search.population, || breeder.founder(given, random));
                    founders[1..].iter_mut().for_each(|founder| breeder.mutate(founder, random));
                }
                let founders =
                    founders.into_iter().map(|founder| breeder.fitted(founder)).collect();
                let ga =
                    Ga::starting_from(founders, breeder, search.ga, search.population, seed.0)?;
                Ok(Self::Ga(Box::new(ga)))
            }
            SearchKind::Es => {
                let at_random = || random_weights(experiment.genes(), search.genome.range, seed);
                let centre = founders.pop().map_or_else(at_random, |founder| founder.weights);
                Ok(Self::Es(Box::new(Es::new(centre, search.es, search.population, seed.0)?)))
            }
            SearchKind::Lifetime => {
                Ok(Self::Lifetime(founders.pop().unwrap_or_else(|| breeder.founder(given, random))))
            }
        }
    }
}

/// Weights that are uniform from `-range` to `range`.
pub(crate) fn random_weights(genes: usize, range: f32, seed: Seed) -> Vec<f32> {
    let mut stream = seed.stream();
    (0..genes).map(|_| stream.between(-range, range)).collect()
}

impl Optimiser for Population {
    type Genome = Genome;

    fn ask(&mut self) -> Batch<Genome> {
        match self {
            Self::Ga(ga) => ga.ask(),
            Self::Es(es) => es.ask().into_vec().into_iter().map(Genome::from).collect(),
            Self::Lifetime(learner) => [learner.clone()].into_iter().collect(),
        }
    }

    fn tell(&mut self, batch: Batch<Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        match self {
            Self::Ga(ga) => ga.tell(batch, scores),
            Self::Es(es) => {
                es.tell(batch.into_vec().into_iter().map(|it| it.weights).collect(), scores)
            }
            Self::Lifetime(learner) => {
                *learner = batch.into_vec().remove(0);
                if scores[0].is_finite() { Ok(()) } else { Err(NoFiniteScore) }
            }
        }
    }

    fn leader(&self) -> Genome {
        match self {
            Self::Ga(ga) => ga.leader(),
            Self::Es(es) => es.leader().into(),
            Self::Lifetime(learner) => learner.clone(),
        }
    }

    fn members(&self) -> Vec<Genome> {
        match self {
            Self::Ga(ga) => ga.members(),
            Self::Es(es) => es.members().into_iter().map(Genome::from).collect(),
            Self::Lifetime(learner) => vec![learner.clone()],
        }
    }
}
