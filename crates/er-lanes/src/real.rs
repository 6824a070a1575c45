//! The arithmetic that a plain number and a vector of lanes have in common.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// An `f32`, or a [`Wide`](crate::Wide) vector of them.
///
/// Only operations that IEEE 754 defines exactly are offered, so code written over this trait
/// gives the same bits for either.
pub trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// The result of a comparison.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;
    /// How a value is kept in memory.
    type Cell: Copy + Default;
    /// Proof that the processor can do this arithmetic.
    type Token: Copy;

    /// The proof that this value carries.
    fn token(self) -> Self::Token;
    /// A constant.
    fn splat(token: Self::Token, value: f32) -> Self;
    /// Reads a value from memory.
    fn read(token: Self::Token, cell: &Self::Cell) -> Self;
    /// Writes this value to memory.
    fn write(self, cell: &mut Self::Cell);

    /// The magnitude.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// `self < other`.
    fn below(self, other: Self) -> Self::Mask;
    /// `self <= other`.
    fn at_most(self, other: Self) -> Self::Mask;
    /// `self == other`.
    fn equals(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` holds, and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Whether `mask` holds anywhere.
    fn any(mask: Self::Mask) -> bool;

    /// The lesser value; `other` on a tie, or if either is NaN.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        Self::select(self.below(other), self, other)
    }

    /// The greater value; `other` on a tie, or if either is NaN.
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        Self::select(other.below(self), self, other)
    }

    /// A constant of the same type as this value.
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.token(), value)
    }

    /// This value held within `low..=high`. NaN becomes `low`.
    #[inline(always)]
    fn within(self, low: f32, high: f32) -> Self {
        self.greater(self.constant(low)).lesser(self.constant(high))
    }
}

impl Real for f32 {
    type Mask = bool;
    type Cell = f32;
    type Token = ();

    #[inline(always)]
    fn token(self) {}

    #[inline(always)]
    fn splat((): (), value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn read((): (), cell: &f32) -> Self {
        *cell
    }

    #[inline(always)]
    fn write(self, cell: &mut f32) {
        *cell = self;
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn equals(self, other: Self) -> bool {
        self == other
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn any(mask: bool) -> bool {
        mask
    }
}
