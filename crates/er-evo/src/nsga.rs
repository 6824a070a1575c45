//! NSGA-II (Deb and others, 2002), which maximises several objectives at once.
//!
//! One genome dominates another if it is no worse at any objective, and better at some. The first front is those
//! that none dominates, the second those that only the first do, and so on. Parents and children are put in the order
//! of their fronts, and within one by how far apart their neighbours are. The first half go on. Each parent of a child is
//! the earlier of two of those.

use er_genome::{Crossover, Random, Variation};
use er_lanes::setting::{BadSetting, require_within};
use serde::{Deserialize, Serialize};

use crate::explorer::by_score;
use crate::optimiser::{check_population, first_generation};
use crate::{Batch, Explorer, NoFiniteScore, Specimen};

/// NSGA-II over the genomes of `V`. Their traits are their objectives, and their scores choose only its leader.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "V: Serialize, V::Genome: Serialize",
    deserialize = "V: Deserialize<'de>, V::Genome: Deserialize<'de>"
))]
pub struct Nsga<V: Variation> {
    variation: V,
    crossover: Crossover,
    crossover_rate: f64,
    random: Random,
    children: Vec<V::Genome>,
    /// In order, and how many of them are the first front.
    parents: Vec<Specimen<V::Genome>>,
    front: usize,
}

impl<V: Variation> Nsga<V> {
    /// A search that starts from the `founders` and their mutants, or else at random. A child has two parents at the `crossover_rate`.
    pub fn new(
        founders: Vec<V::Genome>,
        variation: V,
        crossover: Crossover,
        crossover_rate: f64,
        population: usize,
        seed: u64,
    ) -> Result<Self, BadSetting> {
        require_within("crossover_rate", crossover_rate, 0.0..=1.0)?;
        check_population(population)?;
        let mut random = Random::new(seed);
        let children = first_generation(founders, &variation, population, &mut random);
        Ok(Self {
            variation,
            crossover,
            crossover_rate,
            random,
            children,
            parents: Vec::new(),
            front: 0,
        })
    }
}

/// In descending order of their objectives, none can dominate an earlier one. So each joins the first front in which
/// none dominates it, and that can be found by bisection (Zhang and others, 2015).
fn fronts<G>(mut all: Vec<Specimen<G>>) -> Vec<Vec<Specimen<G>>> {
    all.sort_by(|a, b| b.traits.partial_cmp(&a.traits).expect("objectives are finite"));
    let mut fronts: Vec<Vec<Specimen<G>>> = Vec::new();
    for own in all {
        let dominates = |other: &Specimen<G>| {
            other.traits != own.traits && other.traits.iter().zip(&own.traits).all(|(a, b)| a >= b)
        };
        let index = fronts.partition_point(|front| front.iter().rev().any(dominates));
        fronts.resize_with(fronts.len().max(index + 1), Vec::new);
        fronts[index].push(own);
    }
    fronts
}

/// A `front`, with its ends and then its loneliest first.
fn by_room<G>(front: Vec<Specimen<G>>) -> impl Iterator<Item = Specimen<G>> {
    let objectives = front[0].traits.len();
    let mut all: Vec<_> = front.into_iter().map(|it| (0.0, it)).collect();
    for objective in 0..objectives {
        all.sort_by(|a, b| a.1.traits[objective].total_cmp(&b.1.traits[objective]));
        let values: Vec<_> = all.iter().map(|it| it.1.traits[objective]).collect();
        let (last, span) =
            (values.len() - 1, (values[values.len() - 1] - values[0]).max(f64::MIN_POSITIVE));
        for (at, (room, _)) in all.iter_mut().enumerate() {
            *room += if at == 0 || at == last {
                f64::INFINITY
            } else {
                (values[at + 1] - values[at - 1]) / span
            };
        }
    }
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.into_iter().map(|it| it.1)
}

impl<V: Variation> Explorer for Nsga<V> {
    type Genome = V::Genome;

    fn ask(&mut self) -> Batch<V::Genome> {
        self.children.iter().cloned().collect()
    }

    fn tell(
        &mut self,
        batch: Batch<V::Genome>,
        scores: &[f64],
        traits: &[Vec<f64>],
    ) -> Result<(), NoFiniteScore> {
        let Self { variation, crossover, crossover_rate, random, children, parents, front } = self;
        parents.extend(
            Specimen::all(batch.into_vec().into_iter(), scores, traits)?.into_iter().flatten(),
        );
        let fronts = fronts(std::mem::take(parents));
        *front = fronts[0].len().min(children.len());
        parents.extend(fronts.into_iter().flat_map(by_room).take(children.len()));
        let parent = |random: &mut Random| {
            &parents[random.index(parents.len()).min(random.index(parents.len()))].genome
        };
        for child in children {
            child.clone_from(parent(random));
            if random.chance(*crossover_rate) {
                variation.cross(child, parent(random), *crossover, random);
            }
            variation.mutate(child, random);
        }
        Ok(())
    }

    fn leader(&self) -> V::Genome {
        by_score(self.parents.iter())
            .chain(&self.children)
            .next()
            .expect("it has a population")
            .clone()
    }

    fn members(&self) -> Vec<V::Genome> {
        by_score(self.parents.iter()).chain(&self.children).cloned().collect()
    }

    /// The first front, from the least of the first objective up.
    fn collection(&self) -> Vec<&Specimen<V::Genome>> {
        let mut front: Vec<_> = self.parents[..self.front].iter().collect();
        front.sort_by(|a, b| a.traits.partial_cmp(&b.traits).expect("objectives are finite"));
        front
    }
}
