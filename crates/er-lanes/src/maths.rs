//! Functions built from exact arithmetic alone, so that they give the same bits everywhere.

use crate::Real;

/// The polynomial with these `coefficients`, highest power first.
#[inline(always)]
fn polynomial<R: Real, const N: usize>(x: R, coefficients: [f32; N]) -> R {
    let mut sum = x * coefficients[0] + coefficients[1];
    for &coefficient in &coefficients[2..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// `1 / (1 + exp(-x))`, to within 5e-6 and never outside `0..=1`.
///
/// This is `(1 + tanh(x / 2)) / 2` with the [9/8] Padé approximant of `tanh`.
#[inline(always)]
pub fn logistic<R: Real>(x: R) -> R {
    // The approximant passes 1 just short of here.
    let x = x.within(-12.7, 12.7);
    let square = x * x;
    let odd = polynomial(square, [1.0 / 1024.0, 3.867_187_5, 2_111.484_4, 295_607.8, 8_614_856.0]);
    let even = polynomial(square, [0.175_781_25, 216.5625, 59_121.562, 4_054_050.0, 34_459_424.0]);
    (x * odd / even + 0.5).within(0.0, 1.0)
}

/// The hyperbolic tangent, by way of [`logistic`].
#[inline(always)]
pub fn tanh<R: Real>(x: R) -> R {
    logistic(x * 2.0) * 2.0 + -1.0
}

/// `cos(x)`, to within 2e-7 for `|x| <= 0.4`.
#[inline(always)]
pub fn small_cos<R: Real>(x: R) -> R {
    polynomial(x * x, [-1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0])
}

/// `sin(x) / x`, to within 2e-7 for `|x| <= 0.4`.
#[inline(always)]
pub fn small_sinc<R: Real>(x: R) -> R {
    polynomial(x * x, [-1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0])
}

/// `atan2(y, x)` in turns, from -0.5 to 0.5, to within 3e-6. It is 0 at the origin.
///
/// The polynomial is that of Abramowitz and Stegun's 4.4.47.
#[inline(always)]
pub fn turns<R: Real>(x: R, y: R) -> R {
    let (across, up, zero) = (x.abs(), y.abs(), x.constant(0.0));
    let slope = across.lesser(up) / across.greater(up).greater(x.constant(f32::MIN_POSITIVE));
    let series = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
    let angle = polynomial(slope * slope, series) * slope * (1.0 / std::f32::consts::TAU);
    let angle = R::select(across.below(up), -angle + 0.25, angle);
    let angle = R::select(x.below(zero), -angle + 0.5, angle);
    R::select(y.below(zero), -angle, angle)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lanes, Stream, dispatch};

    #[test]
    fn logistic_matches_the_exponential_and_saturates() {
        for step in -3000..=3000 {
            let x = step as f32 / 100.0;
            let truth = 1.0 / (1.0 + libm::exp(-f64::from(x)));
            assert!((f64::from(logistic(x)) - truth).abs() < 5e-6, "at {x}");
        }
        assert_eq!([f32::NEG_INFINITY, 0.0, f32::INFINITY].map(logistic), [0.0, 0.5, 1.0]);
    }

    #[test]
    fn small_angles_match_libm() {
        for step in -40..=40 {
            let x = step as f32 / 100.0;
            assert!((small_cos(x) - libm::cosf(x)).abs() < 2e-7);
            assert!((small_sinc(x) * x - libm::sinf(x)).abs() < 2e-7);
        }
    }

    #[test]
    fn turns_match_libm() {
        for step in -499..500 {
            let (y, x) = libm::sincosf(step as f32 / 1000.0 * std::f32::consts::TAU);
            assert!((turns(3.0 * x, 3.0 * y) - step as f32 / 1000.0).abs() < 3e-6, "at {step}");
        }
        assert_eq!(turns(0.0, 0.0), 0.0);
    }

    #[test]
    fn lanes_give_the_bits_of_plain_numbers() {
        let mut stream = Stream::default();
        for _ in 0..1000 {
            let mut inputs = Lanes(std::array::from_fn(|_| stream.between(-15.0, 15.0)));
            (inputs[0], inputs[1]) = (f32::NAN, -0.0);
            let mut outputs = Lanes::ZERO;
            dispatch!(simd => outputs.store(logistic(inputs.load(simd))));
            assert_eq!(outputs.0.map(f32::to_bits), inputs.0.map(|x| logistic(x).to_bits()));
        }
    }
}
