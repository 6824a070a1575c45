//! Sixteen numbers in vector registers.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask8x16, mask32x16, u8x16};

use crate::{LANES, LaneSet, Lanes, Real};

/// [`Lanes`] loaded for arithmetic on the instruction set `S`.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(pub(crate) f32x16<S>);

/// The lanes in which a comparison of [`Wide`] values holds.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(pub(crate) mask32x16<S>);

impl Lanes {
    /// Loads these lanes for arithmetic.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide(f32x16::load_array_ref(simd, &self.0))
    }

    /// Overwrites every lane.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Wide<S>) {
        value.0.store_array(&mut self.0);
    }

    /// Overwrites the lanes of `mask`.
    #[inline(always)]
    pub fn store_where<S: Simd>(&mut self, mask: Mask<S>, value: Wide<S>) {
        self.store(Wide::select(mask, value, self.load(value.token())));
    }
}

impl LaneSet {
    /// Writes `first` plus the number of each member to the start of `list`, in rising order and
    /// with no branch, and returns how many those are. It spoils the rest of the first sixteen.
    #[inline(always)]
    pub fn list<S: Simd>(self, simd: S, first: u8, list: &mut [u8]) -> usize {
        let numbers =
            u8x16::load_array_ref(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let members = (numbers + first).compress(mask8x16::from_bitmask(simd, u64::from(self.0)));
        members.store_slice(&mut list[..LANES]);
        self.0.count_ones() as usize
    }

    /// This set, for use in [`Real::select`].
    #[inline(always)]
    pub fn mask<S: Simd>(self, simd: S) -> Mask<S> {
        Mask(mask32x16::from_bitmask(simd, u64::from(self.0)))
    }
}

impl<S: Simd> Wide<S> {
    /// The least of the sixteen numbers. None may be NaN, or instruction sets disagree.
    #[inline(always)]
    pub fn least(self) -> f32 {
        self.0.reduce_min()
    }

    /// Swaps rows with lanes: lane `j` of row `i` becomes lane `i` of row `j`.
    #[inline(always)]
    pub fn transpose(mut rows: [Self; LANES]) -> [Self; LANES] {
        // Each perfect shuffle moves one bit of the row's number into the lane's.
        for _ in 0..LANES.ilog2() {
            let before = rows;
            for row in 0..LANES / 2 {
                let (upper, lower) = (before[row].0, before[row + LANES / 2].0);
                (rows[2 * row].0, rows[2 * row + 1].0) =
                    (upper.zip_low(lower), upper.zip_high(lower));
            }
        }
        rows
    }
}

impl<S: Simd> Mask<S> {
    /// The lanes in which this holds.
    #[inline(always)]
    pub fn lanes(self) -> LaneSet {
        LaneSet(self.0.to_bitmask() as u16)
    }

    /// One where this holds, and zero elsewhere.
    #[inline(always)]
    pub fn number(self) -> Wide<S> {
        let simd = self.0.token();
        Wide::select(self, Wide::splat(simd, 1.0), Wide::splat(simd, 0.0))
    }
}
