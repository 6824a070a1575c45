//! Plain storage for one value per lane.

use std::ops::{BitAnd, BitOr, BitOrAssign, Index, IndexMut, Sub};

/// How many trials run side by side.
pub const LANES: usize = 16;

/// One number for each lane, aligned for the widest vector register.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// Zero in every lane.
    pub const ZERO: Self = Self::splat(0.0);

    /// The same value in every lane.
    pub const fn splat(value: f32) -> Self {
        Self([value; LANES])
    }
}

impl Index<usize> for Lanes {
    type Output = f32;

    #[inline]
    fn index(&self, lane: usize) -> &f32 {
        &self.0[lane]
    }
}

impl IndexMut<usize> for Lanes {
    #[inline]
    fn index_mut(&mut self, lane: usize) -> &mut f32 {
        &mut self.0[lane]
    }
}

/// A set of lanes. Iterating gives their numbers in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LaneSet(pub(crate) u16);

impl LaneSet {
    /// No lane.
    pub const NONE: Self = Self(0);
    /// Every lane.
    pub const ALL: Self = Self(u16::MAX);

    /// The set of one lane.
    #[inline]
    pub const fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    /// The lanes numbered below `count`.
    pub fn first(count: usize) -> Self {
        Self(((1_u32 << count.min(LANES)) - 1) as u16)
    }

    /// Whether the set has no lane.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Whether `lane` is in the set.
    #[inline]
    pub fn contains(self, lane: usize) -> bool {
        !(self & Self::only(lane)).is_empty()
    }

    /// Puts `lane` in the set, or takes it out.
    #[inline]
    pub fn set(&mut self, lane: usize, member: bool) {
        self.0 = (*self - Self::only(lane)).0 | u16::from(member) << lane;
    }
}

impl Iterator for LaneSet {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0.checked_sub(1)?;
        Some(lane)
    }
}

impl BitAnd for LaneSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for LaneSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Sub for LaneSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
