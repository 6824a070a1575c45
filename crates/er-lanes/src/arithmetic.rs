//! [`Real`] for the vector types.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16};

use crate::octet::OctetMask;
use crate::{Eight, Lanes, Mask, Octet, Real, Wide};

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

macro_rules! real {
    ($vector:ident, $mask:ident, $cell:ident, $inner:ident) => {
        impl<S: Simd> Real for $vector<S> {
            type Mask = $mask<S>;
            type Cell = $cell;
            type Token = S;

            #[inline(always)]
            fn token(self) -> S {
                self.0.simd
            }

            #[inline(always)]
            fn splat(simd: S, value: f32) -> Self {
                Self($inner::splat(simd, value))
            }

            #[inline(always)]
            fn read(simd: S, cell: &$cell) -> Self {
                Self($inner::load_array_ref(simd, &cell.0))
            }

            #[inline(always)]
            fn write(self, cell: &mut $cell) {
                self.0.store_array(&mut cell.0);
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
            fn below(self, other: Self) -> $mask<S> {
                $mask(self.0.simd_lt(other.0))
            }

            #[inline(always)]
            fn at_most(self, other: Self) -> $mask<S> {
                $mask(self.0.simd_le(other.0))
            }

            #[inline(always)]
            fn equals(self, other: Self) -> $mask<S> {
                $mask(self.0.simd_eq(other.0))
            }

            #[inline(always)]
            fn select(mask: $mask<S>, yes: Self, no: Self) -> Self {
                Self(mask.0.select(yes.0, no.0))
            }

            #[inline(always)]
            fn any(mask: $mask<S>) -> bool {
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

        operators!($vector: Add add, Sub sub, Mul mul, Div div);
        operators!($vector with f32: Add add, Sub sub, Mul mul);
        operators!($mask: BitAnd bitand, BitOr bitor);

        impl<S: Simd> Neg for $vector<S> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl<S: Simd> Not for $mask<S> {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }
    };
}

real!(Wide, Mask, Lanes, f32x16);
real!(Octet, OctetMask, Eight, f32x8);
