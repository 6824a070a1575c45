//! Eight numbers of one trial, for work that few lanes need at a time.

use std::ops::{Index, IndexMut};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, mask32x8};

use crate::{LANES, Wide};

/// Eight numbers in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(32))]
pub struct Eight(pub [f32; 8]);

/// An [`Eight`] loaded for arithmetic on the instruction set `S`.
#[derive(Clone, Copy)]
pub struct Octet<S: Simd>(pub(crate) f32x8<S>);

/// Where a comparison of [`Octet`]s holds.
#[derive(Clone, Copy)]
pub struct OctetMask<S: Simd>(pub(crate) mask32x8<S>);

/// An [`Eight`] for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Eights([Eight; LANES]);

impl Eights {
    /// The numbers of the `pair` of lanes with this index, from 0 to 7.
    #[inline(always)]
    pub fn pair<S: Simd>(&self, simd: S, pair: usize) -> Wide<S> {
        let half = |lane: usize| &self.0[lane].0;
        let (low, high) = (
            f32x8::load_array_ref(simd, half(2 * pair)),
            f32x8::load_array_ref(simd, half(2 * pair + 1)),
        );
        Wide(low.combine(high))
    }

    /// Overwrites a [`pair`](Self::pair).
    #[inline(always)]
    pub fn store_pair<S: Simd>(&mut self, pair: usize, value: Wide<S>) {
        let (low, high) = value.0.split();
        low.store_array(&mut self.0[2 * pair].0);
        high.store_array(&mut self.0[2 * pair + 1].0);
    }

    /// Turns values for each [`pair`](Self::pair) into sixteen lanes for each of the eight numbers.
    #[inline(always)]
    pub fn into_lanes<S: Simd>(mut pairs: [Wide<S>; 8]) -> [Wide<S>; 8] {
        // Each round moves one bit of the number's index out of the vector, and one of the lane's in.
        for _ in 0..3 {
            let before = pairs;
            for at in 0..4 {
                let (first, second): (f32x16<S>, _) = (before[2 * at].0, before[2 * at + 1].0);
                (pairs[at].0, pairs[at + 4].0) =
                    (first.unzip_low(second), first.unzip_high(second));
            }
        }
        pairs
    }
}

/// By lane.
impl Index<usize> for Eights {
    type Output = Eight;

    #[inline(always)]
    fn index(&self, lane: usize) -> &Eight {
        &self.0[lane]
    }
}

impl IndexMut<usize> for Eights {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut Eight {
        &mut self.0[lane]
    }
}

/// By lane, and then by number.
impl Index<(usize, usize)> for Eights {
    type Output = f32;

    #[inline(always)]
    fn index(&self, (lane, at): (usize, usize)) -> &f32 {
        &self.0[lane].0[at]
    }
}

impl IndexMut<(usize, usize)> for Eights {
    #[inline(always)]
    fn index_mut(&mut self, (lane, at): (usize, usize)) -> &mut f32 {
        &mut self.0[lane].0[at]
    }
}
