//! Novelty search (Lehman and Stanley, 2011), which makes any optimiser seek new behaviour in place of fitness.
//!
//! ```text
//! novelty = the mean distance to the nearest `neighbours` among the rest of the generation and the archive
//! ```
//!
//! The paper's archive takes whatever passes a threshold, which it tunes to keep the intake steady. Ours takes the
//! most novel few of each generation, which needs no unit of distance.

use er_genome::Random;
use er_lanes::setting::{BadSetting, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Batch, Explorer, NoFiniteScore, Optimiser, Specimen, best_first};

/// How novelty is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NoveltySettings {
    /// How many of the nearest behaviours count.
    pub neighbours: usize,
    /// How many of each generation join the archive.
    pub intake: usize,
    /// The most that the archive holds. After that, each newcomer takes a place at random.
    pub capacity: usize,
}

impl Default for NoveltySettings {
    fn default() -> Self {
        Self { neighbours: 15, intake: 4, capacity: 2500 }
    }
}

impl NoveltySettings {
    /// Refuses settings that make no sense.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("neighbours", self.neighbours, 1..=1000)?;
        require_within("capacity", self.capacity, 1..=100_000)
    }
}

/// An optimiser that is told novelty.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "O: Serialize, O::Genome: Serialize",
    deserialize = "O: Deserialize<'de>, O::Genome: Deserialize<'de>"
))]
pub struct Novelty<O: Optimiser> {
    optimiser: O,
    settings: NoveltySettings,
    random: Random,
    archive: Vec<Specimen<O::Genome>>,
    /// The best that there has ever been, since nothing else keeps it.
    best: Option<Specimen<O::Genome>>,
}

impl<O: Optimiser> Novelty<O> {
    /// One that drives this `optimiser`.
    pub fn new(optimiser: O, settings: NoveltySettings, seed: u64) -> Result<Self, BadSetting> {
        settings.check()?;
        Ok(Self { optimiser, settings, random: Random::new(seed), archive: Vec::new(), best: None })
    }
}

impl<O: Optimiser<Genome: Clone>> Explorer for Novelty<O> {
    type Genome = O::Genome;

    fn ask(&mut self) -> Batch<O::Genome> {
        self.optimiser.ask()
    }

    fn tell(
        &mut self,
        batch: Batch<O::Genome>,
        scores: &[f64],
        traits: &[Vec<f64>],
    ) -> Result<(), NoFiniteScore> {
        let generation = Specimen::all(batch.iter(), scores, traits)?;
        let known = generation
            .iter()
            .flatten()
            .map(|it| &it.traits)
            .chain(self.archive.iter().map(|it| &it.traits));
        // Trait by trait, so that the distances are worked out in vectors.
        let columns: Vec<Vec<_>> =
            (0..traits[0].len()).map(|at| known.clone().map(|it| it[at]).collect()).collect();
        let mut squares = vec![0.0; known.count()];
        let count = self.settings.neighbours.min(squares.len() - 1);
        let mut novelty_of = |own: &[f64]| {
            squares.fill(0.0);
            for (column, own) in columns.iter().zip(own) {
                squares
                    .iter_mut()
                    .zip(column)
                    .for_each(|(square, other)| *square += (other - own) * (other - own));
            }
            // The nearest of all is itself.
            let mut nearest = vec![f64::INFINITY; count + 1];
            for &square in &squares {
                if square < nearest[count] {
                    nearest.pop();
                    nearest.insert(nearest.partition_point(|&it| it < square), square);
                }
            }
            nearest.iter().map(|square| square.sqrt()).sum::<f64>() / count.max(1) as f64
        };
        let novelties: Vec<_> = generation
            .iter()
            .map(|it| it.as_ref().map_or(f64::NAN, |it| novelty_of(&it.traits)))
            .collect();

        let kept = |it: &Specimen<&O::Genome>| Specimen {
            genome: it.genome.clone(),
            score: it.score,
            traits: it.traits.clone(),
        };
        for newcomer in best_first(&novelties)
            .into_iter()
            .take(self.settings.intake)
            .filter_map(|at| generation[at].as_ref())
        {
            if self.archive.len() == self.settings.capacity {
                self.archive.swap_remove(self.random.index(self.archive.len()));
            }
            self.archive.push(kept(newcomer));
        }
        for it in generation.iter().flatten() {
            if self.best.as_ref().is_none_or(|best| it.score > best.score) {
                self.best = Some(kept(it));
            }
        }
        self.optimiser.tell(batch, &novelties)
    }

    fn leader(&self) -> O::Genome {
        self.best.as_ref().map_or_else(|| self.optimiser.leader(), |best| best.genome.clone())
    }

    fn members(&self) -> Vec<O::Genome> {
        [self.leader()].into_iter().chain(self.optimiser.members()).collect()
    }

    fn collection(&self) -> Vec<&Specimen<O::Genome>> {
        self.archive.iter().collect()
    }
}
