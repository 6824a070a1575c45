//! MAP-Elites (Mouret and Clune, 2015): the best genome for each cell of a grid of behaviours.
//!
//! A child is a random elite, moved along the line to another by a normal share (Vassiliades and Mouret, 2018) and then
//! mutated. It takes its cell if that is empty, or if it scores more.
//!
//! With noise, lucky genomes would fill the grid. So a share of each batch are elites that are tried again, the best
//! first for each try that they have had. An elite's score and traits are its means, and it moves if its traits do.

use std::collections::BTreeMap;

use er_genome::{Random, Variation};
use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::explorer::by_score;
use crate::optimiser::{check_population, first_generation};
use crate::{Batch, Explorer, NoFiniteScore, Specimen};

const MOST_CELLS: usize = 1_000_000;

/// The grid of MAP-Elites, and how it is filled. Mutation belongs to the kind of genome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MapElitesSettings {
    /// The least and the greatest of each descriptor. Anything beyond is in a cell at the edge.
    pub ranges: Vec<[f64; 2]>,
    /// How many cells there are along each.
    pub cells: usize,
    /// The standard deviation of a child's move towards a second elite, as a share of the way there.
    pub line: f32,
    /// The share of each generation that are elites which are tried again. With no noise, make it 0.
    pub retries: f64,
}

impl Default for MapElitesSettings {
    fn default() -> Self {
        Self { ranges: Vec::new(), cells: 20, line: 0.2, retries: 0.2 }
    }
}

impl MapElitesSettings {
    /// Refuses settings that make no grid. Otherwise it returns the number of cells.
    pub fn check(&self) -> Result<usize, BadSetting> {
        require(
            !self.ranges.is_empty(),
            "ranges",
            "needs one for each descriptor, such as [[0, 1], [0, 1]]",
        )?;
        for (index, [low, high]) in self.ranges.iter().enumerate() {
            require(
                low < high && (high - low).is_finite(),
                format_args!("ranges.{index}"),
                "needs a lower end and then a higher",
            )?;
        }
        require_within("line", self.line, 0.0..=10.0)?;
        require_within("retries", self.retries, 0.0..=0.9)?;
        let cells = self.cells.saturating_pow(self.ranges.len() as u32);
        require(
            (1..=MOST_CELLS).contains(&cells),
            "cells",
            format_args!("the grid must have from 1 to {MOST_CELLS} cells in all"),
        )
        .map(|()| cells)
    }

    /// The place along each descriptor of the cell that has these `traits`.
    pub fn cell(&self, traits: &[f64]) -> impl Iterator<Item = usize> {
        self.ranges.iter().zip(traits).map(|([low, high], value)| {
            (((value - low) / (high - low) * self.cells as f64) as usize).min(self.cells - 1)
        })
    }
}

/// MAP-Elites over the genomes of `V`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "V: Serialize, V::Genome: Serialize",
    deserialize = "V: Deserialize<'de>, V::Genome: Deserialize<'de>"
))]
pub struct MapElites<V: Variation> {
    variation: V,
    settings: MapElitesSettings,
    population: usize,
    random: Random,
    /// It asks for these until it has an elite.
    founders: Vec<V::Genome>,
    elites: Vec<Elite<V::Genome>>,
    /// The index of the elite of each cell that has one.
    grid: BTreeMap<usize, usize>,
    /// The elites that the batch which is out begins with.
    #[serde(skip)]
    retried: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Elite<G> {
    specimen: Specimen<G>,
    cell: usize,
    tries: f64,
}

impl<V: Variation> MapElites<V> {
    /// A search that tries `population` genomes a generation. The first are random, or else all the `founders`, and mutants if they are fewer.
    pub fn new(
        founders: Vec<V::Genome>,
        variation: V,
        settings: MapElitesSettings,
        population: usize,
        seed: u64,
    ) -> Result<Self, BadSetting> {
        settings.check()?;
        check_population(population)?;
        let mut random = Random::new(seed);
        let count = population.max(founders.len());
        let founders = first_generation(founders, &variation, count, &mut random);
        Ok(Self {
            variation,
            settings,
            population,
            random,
            founders,
            elites: Vec::new(),
            grid: BTreeMap::new(),
            retried: Vec::new(),
        })
    }

    fn offer(&mut self, specimen: Specimen<V::Genome>, tries: f64) {
        let cell = self
            .settings
            .cell(&specimen.traits)
            .fold(0, |cell, place| cell * self.settings.cells + place);
        let (index, elite) =
            (*self.grid.entry(cell).or_insert(self.elites.len()), Elite { specimen, cell, tries });
        match self.elites.get_mut(index) {
            None => self.elites.push(elite),
            Some(holder) if elite.specimen.score > holder.specimen.score => *holder = elite,
            Some(_) => {}
        }
    }

    fn withdraw(&mut self, index: usize) -> Elite<V::Genome> {
        let elite = self.elites.swap_remove(index);
        self.grid.remove(&elite.cell);
        self.grid.extend(self.elites.get(index).map(|moved| (moved.cell, index)));
        elite
    }
}

impl<V: Variation> Explorer for MapElites<V> {
    type Genome = V::Genome;

    fn ask(&mut self) -> Batch<V::Genome> {
        let Self { variation, settings, population, random, founders, elites, retried, .. } = self;
        retried.clear();
        if elites.is_empty() {
            return founders.iter().cloned().collect();
        }
        if let count @ 1.. =
            (settings.retries * *population as f64).ceil().min(*population as f64 - 1.0) as usize
        {
            let worst = elites.iter().map(|it| it.specimen.score).fold(f64::MAX, f64::min);
            let doubt = |&at: &usize| {
                (elites[at].specimen.score - worst + f64::MIN_POSITIVE) / elites[at].tries
            };
            retried.extend(0..elites.len());
            retried.sort_by(|a, b| doubt(b).total_cmp(&doubt(a)));
            retried.truncate(count);
            // From the last, so that withdrawing one moves none of the others.
            retried.sort_by(|a, b| b.cmp(a));
        }
        let child = |_| {
            let [parent, mate] =
                [(); 2].map(|()| &elites[random.index(elites.len())].specimen.genome);
            let mut child = parent.clone();
            variation.approach(&mut child, mate, settings.line * random.normal());
            variation.mutate(&mut child, random);
            child
        };
        retried
            .iter()
            .map(|&at| elites[at].specimen.genome.clone())
            .chain((retried.len()..*population).map(child))
            .collect()
    }

    fn tell(
        &mut self,
        batch: Batch<V::Genome>,
        scores: &[f64],
        traits: &[Vec<f64>],
    ) -> Result<(), NoFiniteScore> {
        let all = Specimen::all(batch.into_vec().into_iter(), scores, traits)?;
        let known: Vec<_> = std::mem::take(&mut self.retried)
            .into_iter()
            .map(|index| self.withdraw(index))
            .collect();
        for (at, mut specimen) in all.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?)))
        {
            let mut tries = 1.0;
            if let Some(Elite { specimen: before, tries: earlier, .. }) = known.get(at) {
                tries += earlier;
                let pairs = specimen
                    .traits
                    .iter_mut()
                    .zip(&before.traits)
                    .chain([(&mut specimen.score, &before.score)]);
                pairs.for_each(|(new, old)| *new = old + (*new - old) / tries);
            }
            self.offer(specimen, tries);
        }
        self.founders.truncate(1);
        Ok(())
    }

    /// Only an elite that has been tried at least as often as the mean is a candidate.
    fn leader(&self) -> V::Genome {
        let usual = self.elites.iter().map(|it| it.tries).sum::<f64>() / self.elites.len() as f64;
        let proven = self.elites.iter().filter(|it| it.tries >= usual).map(|it| &it.specimen);
        proven
            .max_by(|a, b| a.score.total_cmp(&b.score))
            .map_or(&self.founders[0], |it| &it.genome)
            .clone()
    }

    fn members(&self) -> Vec<V::Genome> {
        [self.leader()]
            .into_iter()
            .chain(by_score(self.collection().into_iter()).cloned())
            .collect()
    }

    /// In the order of their cells.
    fn collection(&self) -> Vec<&Specimen<V::Genome>> {
        self.grid.values().map(|&index| &self.elites[index].specimen).collect()
    }
}
