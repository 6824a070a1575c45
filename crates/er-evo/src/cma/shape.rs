//! The covariance of CMA-ES, and its factor.
//!
//! nalgebra's products choose fused instructions by the processor, so these are loops in a fixed order. Each
//! goes through a matrix once, however many samples there are.

use er_lanes::dispatch;
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Shape {
    /// Only the lower triangle of each is kept.
    Full {
        covariance: DMatrix<f64>,
        factor: DMatrix<f64>,
    },
    Separable {
        variances: DVector<f64>,
    },
}

#[inline(always)]
fn add(sum: &mut [f64], times: f64, other: &[f64]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += times * other);
}

#[inline(always)]
fn multiply(factor: &[f64], genes: usize, samples: &mut [f64]) {
    for (at, column) in factor.chunks(genes).enumerate().rev() {
        for sample in samples.chunks_mut(genes) {
            let noise = std::mem::take(&mut sample[at]);
            add(&mut sample[at..], noise, &column[at..]);
        }
    }
}

#[inline(always)]
fn blend(covariance: &mut [f64], genes: usize, kept: f64, terms: &[(f64, &[f64])]) {
    for (at, column) in covariance.chunks_mut(genes).enumerate() {
        column[at..].iter_mut().for_each(|entry| *entry *= kept);
        for (weight, step) in terms {
            add(&mut column[at..], weight * step[at], &step[at..]);
        }
    }
}

impl Shape {
    pub fn round(genes: usize, is_separable: bool) -> Self {
        if is_separable {
            return Self::Separable { variances: DVector::repeat(genes, 1.0) };
        }
        Self::Full {
            covariance: DMatrix::identity(genes, genes),
            factor: DMatrix::identity(genes, genes),
        }
    }

    /// The step that each column of `noise` makes.
    pub fn stretch(&self, mut noise: DMatrix<f64>) -> DMatrix<f64> {
        match self {
            Self::Full { factor, .. } => {
                dispatch!(_simd => multiply(factor.as_slice(), factor.nrows(), noise.as_mut_slice()))
            }
            Self::Separable { variances } => {
                let deviations = variances.map(f64::sqrt);
                noise
                    .column_iter_mut()
                    .for_each(|mut sample| sample.component_mul_assign(&deviations));
            }
        }
        noise
    }

    /// Makes the covariance the share `kept` of itself, plus `weight * step * step'` for each of the `terms`.
    pub fn blend(&mut self, kept: f64, terms: &[(f64, &[f64])]) {
        match self {
            Self::Full { covariance, factor } => {
                dispatch!(_simd => blend(covariance.as_mut_slice(), factor.nrows(), kept, terms))
            }
            Self::Separable { variances } => {
                *variances *= kept;
                for (weight, step) in terms {
                    variances
                        .iter_mut()
                        .zip(*step)
                        .for_each(|(variance, step)| *variance += weight * step * step);
                }
            }
        }
    }

    /// Brings the factor up to date, if there is one.
    pub fn factorise(&mut self) -> Option<()> {
        match self {
            Self::Full { covariance, factor } => {
                covariance.clone().cholesky().map(|found| *factor = found.unpack_dirty())
            }
            Self::Separable { variances } => (variances.min() > 0.0).then_some(()),
        }
    }

    /// The greatest standard deviation of any gene.
    pub fn widest(&self) -> f64 {
        match self {
            Self::Full { covariance, .. } => covariance.diagonal().max().sqrt(),
            Self::Separable { variances } => variances.max().sqrt(),
        }
    }
}
