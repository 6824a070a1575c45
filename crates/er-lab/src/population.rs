//! The optimisers that a scenario can name, each presented as a search over network weights.

use er_evo::{Batch, BitStrings, EncodesReals, Es, Ga, NoFiniteScore, Optimiser, RealVectors};
use er_lanes::Seed;
use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use crate::scenario::sections::{Genome, GenomeKind, Search, SearchKind};

type Weights = Vec<f32>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Population {
    Reals(Ga<RealVectors>),
    Bits(Ga<BitStrings>),
    Es(Es),
}

impl Population {
    /// The optimiser that `search` describes, starting from `founders`, or at random if none.
    pub fn new(
        search: &Search,
        genes: usize,
        mut founders: Vec<Weights>,
        seed: Seed,
    ) -> Result<Self, BadSetting> {
        let Genome { kind, range, mutation, sigma, bits } = search.genome;
        let Search { ga, es, population, .. } = *search;
        match (search.kind, kind) {
            (SearchKind::Ga, GenomeKind::Reals) => {
                let reals = RealVectors { genes, range, mutation, sigma };
                let founders = founders.iter().map(|weights| reals.encode(weights)).collect();
                Ga::starting_from(founders, reals, ga, population, seed.0).map(Self::Reals)
            }
            (SearchKind::Ga, GenomeKind::Bits) => {
                let strings = BitStrings { genes, bits, range, mutation };
                let founders = founders.iter().map(|weights| strings.encode(weights)).collect();
                Ga::starting_from(founders, strings, ga, population, seed.0).map(Self::Bits)
            }
            (SearchKind::Es, _) => {
                founders.truncate(1);
                let centre = founders.pop().unwrap_or_else(|| random_weights(genes, range, seed));
                Es::new(centre, es, population, seed.0).map(Self::Es)
            }
        }
    }
}

/// Weights that are uniform from `-range` to `range`.
pub(crate) fn random_weights(genes: usize, range: f32, seed: Seed) -> Weights {
    let mut stream = seed.stream();
    (0..genes).map(|_| stream.between(-range, range)).collect()
}

impl Optimiser for Population {
    type Genome = Weights;

    fn ask(&mut self) -> Batch<Weights> {
        match self {
            Self::Reals(ga) => ga.ask(),
            Self::Bits(ga) => ga.ask().iter().map(|string| ga.variation().decode(string)).collect(),
            Self::Es(es) => es.ask(),
        }
    }

    fn tell(&mut self, batch: Batch<Weights>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        match self {
            Self::Reals(ga) => ga.tell(batch, scores),
            Self::Bits(ga) => ga
                .tell(batch.iter().map(|weights| ga.variation().encode(weights)).collect(), scores),
            Self::Es(es) => es.tell(batch, scores),
        }
    }

    fn leader(&self) -> Weights {
        match self {
            Self::Reals(ga) => ga.leader(),
            Self::Bits(ga) => ga.variation().decode(&ga.leader()),
            Self::Es(es) => es.leader(),
        }
    }

    fn members(&self) -> Vec<Weights> {
        match self {
            Self::Reals(ga) => ga.members(),
            Self::Bits(ga) => {
                ga.members().iter().map(|string| ga.variation().decode(string)).collect()
            }
            Self::Es(es) => es.members(),
        }
    }
}
