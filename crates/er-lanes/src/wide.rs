//! Sixteen numbers in vector registers.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask8x16, mask32x16, u8x16};

use crate::{LANES, LaneSet, Lanes, Real};

/// [`Lanes`] loaded for arithmetic on the instruction set `S`.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(pub(crate) f32x16<S>);

/// The lanes in which a comparison of [`Wide`] values holds.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(mask32x16<S>);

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

impl<S: Simd> Real for Wide<S> {
    type Mask = Mask<S>;
    type Cell = Lanes;
    type Token = S;

    #[inline(always)]
    fn token(self) -> S {
        self.0.simd
    }

    #[inline(always)]
    fn splat(simd: S, value: f32) -> Self {
        Self(f32x16::splat(simd, value))
    }

    #[inline(always)]
    fn read(simd: S, cell: &Lanes) -> Self {
        cell.load(simd)
    }

    #[inline(always)]
    fn write(self, cell: &mut Lanes) {
        cell.store(self);
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn below(self, other: Self) -> Mask<S> {
        Mask(self.0.simd_lt(other.0))
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> Mask<S> {
        Mask(self.0.simd_le(other.0))
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Mask<S> {
        Mask(self.0.simd_eq(other.0))
    }

    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self(mask.0.select(yes.0, no.0))
    }

    #[inline(always)]
    fn any(mask: Mask<S>) -> bool {
        mask.0.any_true()
    }

    // The x86 instructions treat ties and NaN exactly as the trait says. NEON's do not.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
    ($type:ident with f32: $($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait<f32> for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                Self(self.0.$method(other))
            }
        }
    )*};
}

operators!(Wide: Add add, Sub sub, Mul mul, Div div);
operators!(Wide with f32: Add add, Sub sub, Mul mul);
operators!(Mask: BitAnd bitand, BitOr bitor);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
