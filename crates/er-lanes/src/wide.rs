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

    /// Swaps rows with lanes: lane `j` of the `row` with the index `i` becomes lane `i` of the row `j` that is given to `take`.
    #[inline(always)]
    pub fn transpose<'a>(
        simd: S,
        row: impl Fn(usize) -> &'a Lanes,
        mut take: impl FnMut(usize, &Lanes),
    ) {
        // Each perfect shuffle moves one bit of the row's number into the lane's. Four rows can have two in registers.
        let (mut halfway, mut done) = ([Lanes::ZERO; LANES], [Lanes::ZERO; 4]);
        for (first, four) in halfway.as_chunks_mut().0.iter_mut().enumerate() {
            Self::shuffle_twice(simd, [0, 4, 8, 12].map(|down| row(first + down)), four);
        }
        for first in 0..4 {
            Self::shuffle_twice(simd, [0, 4, 8, 12].map(|down| &halfway[first + down]), &mut done);
            done.iter().enumerate().for_each(|(at, lanes)| take(4 * first + at, lanes));
        }
    }

    #[inline(always)]
    fn shuffle_twice(simd: S, [a, b, c, d]: [&Lanes; 4], into: &mut [Lanes; 4]) {
        let (a, b, c, d) = (a.load(simd).0, b.load(simd).0, c.load(simd).0, d.load(simd).0);
        let (low, high) = ([a.zip_low(c), b.zip_low(d)], [a.zip_high(c), b.zip_high(d)]);
        into[0].store(Self(low[0].zip_low(low[1])));
        into[1].store(Self(low[0].zip_high(low[1])));
        into[2].store(Self(high[0].zip_low(high[1])));
        into[3].store(Self(high[0].zip_high(high[1])));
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
