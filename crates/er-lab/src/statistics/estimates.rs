//! The middle of a sample, with a percentile bootstrap interval (Efron, 1979).

use er_lanes::Seed;
use serde::{Deserialize, Serialize};

const RESAMPLES: usize = 2000;

/// Scores, in rising order.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample(Vec<f64>);

/// A figure with its 95% interval. In JSON, an infinity is `null`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Sample {
    /// The `scores` that are not NaN, if there are any.
    pub fn new(scores: impl IntoIterator<Item = f64>) -> Option<Self> {
        // Adding zero makes -0 the same as 0.
        let mut scores: Vec<_> =
            scores.into_iter().filter(|score| !score.is_nan()).map(|score| score + 0.0).collect();
        scores.sort_by(f64::total_cmp);
        (!scores.is_empty()).then_some(Self(scores))
    }

    /// The scores, in rising order.
    pub fn scores(&self) -> &[f64] {
        &self.0
    }

    /// Their mean.
    pub fn mean(&self) -> f64 {
        mean(&self.0)
    }

    /// The score that this `share` of them lie below, between the two nearest if need be.
    pub fn quantile(&self, share: f64) -> f64 {
        let place = share * (self.0.len() - 1) as f64;
        let (below, above) = (self.0[place as usize], self.0[place.ceil() as usize]);
        if below == above { below } else { below * (1.0 - place.fract()) + above * place.fract() }
    }

    /// The middle score.
    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// The mean once a quarter of the scores, rounded down, is dropped from each end (Agarwal and
    /// others, 2021).
    pub fn interquartile_mean(&self) -> f64 {
        let cut = self.0.len() / 4;
        mean(&self.0[cut..self.0.len() - cut])
    }

    /// Each of `figures`, with its interval. The same scores always give the same intervals.
    pub fn estimate<const N: usize>(&self, figures: [fn(&Self) -> f64; N]) -> [Estimate; N] {
        let (mut stream, mut counts) = (Seed(0).stream(), vec![0; self.0.len()]);
        let (mut resample, mut found) = (Self(Vec::new()), [(); N].map(|()| Vec::new()));
        for _ in 0..if self.0.len() > 1 { RESAMPLES } else { 1 } {
            // Counting the draws gives them in order with no sort.
            counts.fill(0);
            (0..self.0.len()).for_each(|_| {
                counts[stream.whole_between(0, self.0.len() as u32 - 1) as usize] += 1
            });
            resample.0.clear();
            resample.0.extend(
                self.0
                    .iter()
                    .zip(&counts)
                    .flat_map(|(&score, &count)| std::iter::repeat_n(score, count)),
            );
            found.iter_mut().zip(figures).for_each(|(found, figure)| found.push(figure(&resample)));
        }
        std::array::from_fn(|at| {
            let spread = Self::new(std::mem::take(&mut found[at]));
            let [low, high] = [0.025, 0.975]
                .map(|share| spread.as_ref().map_or(f64::NAN, |it| it.quantile(share)));
            Estimate { value: figures[at](self), low, high }
        })
    }
}

fn mean(scores: &[f64]) -> f64 {
    scores.iter().sum::<f64>() / scores.len() as f64
}
