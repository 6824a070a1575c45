//! Points and directions in the plane.

use std::ops::{Add, Mul, Neg, Sub};

use crate::{Lanes, Real, Simd, Wide};

/// A point or a direction: plain, stored as [`Lanes`], or loaded as [`Wide`].
///
/// A unit vector also serves as a rotation, so headings need no trigonometry.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec2<T = f32> {
    /// To the east, or ahead of a robot.
    pub x: T,
    /// To the north, or to a robot's left.
    pub y: T,
}

impl<T> Vec2<T> {
    /// The vector with these components.
    #[inline(always)]
    pub const fn new(x: T, y: T) -> Self {
        Self { x, y }
    }
}

impl<R: Real> Vec2<R> {
    /// A constant.
    #[inline(always)]
    pub fn splat(token: R::Token, vector: Vec2) -> Self {
        Self::new(R::splat(token, vector.x), R::splat(token, vector.y))
    }

    /// Reads a vector from memory.
    #[inline(always)]
    pub fn read(token: R::Token, cell: &Vec2<R::Cell>) -> Self {
        Self::new(R::read(token, &cell.x), R::read(token, &cell.y))
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x * other.x + self.y * other.y
    }

    /// Positive if `other` points to the left of this vector.
    #[inline(always)]
    pub fn cross(self, other: Self) -> R {
        self.x * other.y - self.y * other.x
    }

    /// The square of the length.
    #[inline(always)]
    pub fn length_squared(self) -> R {
        self.dot(self)
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> R {
        self.length_squared().sqrt()
    }

    /// This vector turned anticlockwise by the angle of the unit vector `turn`.
    #[inline(always)]
    pub fn turned(self, turn: Self) -> Self {
        Self::new(self.x * turn.x - self.y * turn.y, self.x * turn.y + self.y * turn.x)
    }

    /// This vector as seen when facing along the unit vector `heading`.
    #[inline(always)]
    pub fn seen_along(self, heading: Self) -> Self {
        Self::new(heading.dot(self), heading.cross(self))
    }

    /// `yes` where `mask` holds, and `no` elsewhere.
    #[inline(always)]
    pub fn select(mask: R::Mask, yes: Self, no: Self) -> Self {
        Self::new(R::select(mask, yes.x, no.x), R::select(mask, yes.y, no.y))
    }
}

impl Vec2<Lanes> {
    /// Loads these lanes for arithmetic.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vec2<Wide<S>> {
        Vec2::read(simd, self)
    }

    /// Overwrites every lane.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Vec2<Wide<S>>) {
        self.x.store(value.x);
        self.y.store(value.y);
    }

    /// One lane's vector.
    #[inline]
    pub fn get(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x[lane], self.y[lane])
    }

    /// Overwrites one lane's vector.
    #[inline]
    pub fn set(&mut self, lane: usize, value: Vec2) {
        self.x[lane] = value.x;
        self.y[lane] = value.y;
    }
}

impl<R: Real> Add for Vec2<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl<R: Real> Sub for Vec2<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl<R: Real> Mul<R> for Vec2<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl<R: Real> Neg for Vec2<R> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

/// The area of the polygon with these `corners`: positive if they go anticlockwise.
pub fn signed_area(corners: &[Vec2]) -> f32 {
    let fan = corners.windows(2).map(|side| (side[0] - corners[0]).cross(side[1] - corners[0]));
    fan.sum::<f32>() / 2.0
}
