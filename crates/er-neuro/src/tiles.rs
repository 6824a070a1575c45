//! The weights of sixteen networks.
//!
//! With a vector of lanes for each weight, a large network falls out of the processor's cache. So its wide layers are tiled:
//! one lane at a time is worked out, with sixteen of its units in a vector, and lanes that have one genome share its tiles.

use std::sync::Arc;

use er_lanes::{LANES, LaneSet, Lanes, Real, Simd, Wide, dispatch};

use crate::Architecture;
use crate::weights::{Tap, Weights, weigh};

/// A network with more weights than this is large.
const SMALL: usize = 3000;
/// How many vectors of units are worked out together.
const ABREAST: usize = 4;

#[derive(Clone, Copy, Debug)]
struct Matrix {
    /// The weights of one sum, with its bias.
    row: usize,
    sums: usize,
    is_tiled: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct LaneWeights {
    matrices: Vec<Matrix>,
    /// Those of the matrices that are not tiled.
    cells: Vec<Lanes>,
    /// Those of the others, for each lane that is `loaded`.
    tiles: [Arc<Vec<Lanes>>; LANES],
    loaded: LaneSet,
    /// The last genome to be tiled, and its tiles.
    latest: (Vec<f32>, Arc<Vec<Lanes>>),
}

impl LaneWeights {
    /// Every weight is zero.
    pub fn new(architecture: &Architecture) -> Self {
        let is_large = architecture.weight_count() > SMALL;
        let matrix = |[sources, sums]: [usize; 2]| Matrix {
            row: sources + 1,
            sums,
            is_tiled: is_large && sums >= 2 * LANES,
        };
        let matrices: Vec<_> = architecture.matrices().map(matrix).collect();
        let cells = matrices.iter().filter(|it| !it.is_tiled).map(|it| it.row * it.sums).sum();
        Self {
            matrices,
            cells: vec![Lanes::ZERO; cells],
            tiles: Default::default(),
            loaded: LaneSet::NONE,
            latest: Default::default(),
        }
    }

    pub fn load(&mut self, lane: usize, genome: &[f32]) {
        let count: usize = self.matrices.iter().map(|it| it.row * it.sums).sum();
        assert_eq!(genome.len(), count, "wrong number of weights for this network");
        let (mut rest, mut cells) = (genome, self.cells.iter_mut());
        let mut tiles = (count > cells.len() && !are_identical(genome, &self.latest.0))
            .then(|| Vec::with_capacity(self.latest.1.len()));
        for &Matrix { row, sums, is_tiled } in &self.matrices {
            let weights = rest.split_off(..row * sums).unwrap_or_default();
            if !is_tiled {
                weights.iter().zip(&mut cells).for_each(|(&weight, cell)| cell[lane] = weight);
            } else if let Some(tiles) = &mut tiles {
                for rows in weights.chunks(LANES * row) {
                    let first = tiles.len();
                    tiles.resize(first + row, Lanes::ZERO);
                    for (unit, own) in (0..LANES).zip(rows.chunks(row)) {
                        tiles[first..]
                            .iter_mut()
                            .zip(own)
                            .for_each(|(tile, &weight)| tile[unit] = weight);
                    }
                }
            }
        }
        if let Some(tiles) = tiles {
            self.latest = (genome.to_vec(), tiles.into());
        }
        if count > self.cells.len() {
            self.tiles[lane] = self.latest.1.clone();
            self.loaded.set(lane, true);
        }
    }

    /// For one step.
    #[inline(always)]
    pub fn unused(&self) -> Unused<'_> {
        Unused { all: self, matrices: self.matrices.iter(), cells: &self.cells, tile: 0 }
    }

    /// Fills a `layer` from the tiles that start at `first`.
    #[inline(always)]
    fn weigh_tiled<S: Simd>(&self, simd: S, first: usize, sources: &[Lanes], layer: &mut [Lanes]) {
        let mut sums = [[Lanes::ZERO; ABREAST]; LANES];
        // The lanes are the inner loop, so that those which share tiles find them in the cache.
        for (index, units) in layer.chunks_mut(ABREAST * LANES).enumerate() {
            let (start, vectors) =
                (first + index * ABREAST * (sources.len() + 1), units.len().div_ceil(LANES));
            for lane in self.loaded {
                weigh::<Wide<S>>(
                    simd,
                    &self.tiles[lane][start..],
                    sources,
                    OneLane(lane),
                    &mut sums[lane][..vectors],
                );
            }
            for (vector, units) in units.chunks_mut(LANES).enumerate() {
                Wide::transpose(
                    simd,
                    |lane| &sums[lane][vector],
                    |at, sums| units.get_mut(at).into_iter().for_each(|unit| *unit = *sums),
                );
            }
        }
    }

    #[inline(never)]
    fn weigh_apart(&self, first: usize, sources: &[Lanes], layer: &mut [Lanes]) {
        dispatch!(simd => self.weigh_tiled(simd, first, sources, layer));
    }
}

fn are_identical(a: &[f32], b: &[f32]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits())
}

pub(crate) struct Unused<'a> {
    all: &'a LaneWeights,
    matrices: std::slice::Iter<'a, Matrix>,
    cells: &'a [Lanes],
    tile: usize,
}

impl<S: Simd> Weights<Wide<S>> for Unused<'_> {
    #[inline(always)]
    fn weigh(&mut self, simd: S, sources: &[Lanes], layer: &mut [Lanes]) {
        if self.matrices.next().is_some_and(|matrix| matrix.is_tiled) {
            self.all.weigh_apart(self.tile, sources, layer);
            self.tile += layer.len().div_ceil(LANES) * (sources.len() + 1);
        } else {
            Weights::<Wide<S>>::weigh(&mut self.cells, simd, sources, layer);
        }
    }
}

/// Reads one lane of a source into all.
#[derive(Clone, Copy)]
struct OneLane(usize);

impl<S: Simd> Tap<Wide<S>> for OneLane {
    #[inline(always)]
    fn read(self, simd: S, source: &Lanes) -> Wide<S> {
        Wide::splat(simd, source[self.0 % LANES])
    }
}
