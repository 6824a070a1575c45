//! The test of Mann and Whitney (1947), the A12 of Vargha and Delaney (2000), and the correction of
//! Holm (1979).

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};

use super::Sample;

/// Up to this many scores in both samples, every way to split them is counted.
const MOST_EXACT: usize = 80;
/// So it is for more scores if one sample is tiny, while that takes under this many additions.
const MOST_WORK: usize = 20_000_000;

/// How one sample stands against another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankTest {
    /// The chance that a score from the first is the higher, with a tie counting half.
    pub a12: f64,
    /// The two-sided p-value: twice the smaller tail.
    pub p: f64,
    /// Whether that is exact, given the ties. Otherwise it is the normal approximation, corrected
    /// for ties and continuity.
    pub exact: bool,
}

impl RankTest {
    /// `first` against `second`.
    pub fn of(first: &Sample, second: &Sample) -> Self {
        let (first, second) = (first.scores(), second.scores());
        let mut all = [first, second].concat();
        all.sort_by(f64::total_cmp);
        // Doubled, so that the mean rank of a tie is a whole number.
        let rank = |&score: &f64| {
            all.partition_point(|&other| other < score)
                + all.partition_point(|&other| other <= score)
                + 1
        };
        let pairs = (first.len() * second.len()) as f64;
        let wins =
            (first.iter().map(rank).sum::<usize>() - first.len() * (first.len() + 1)) as f64 / 2.0;

        let fewer = if first.len() <= second.len() { first } else { second };
        let work = (2 * fewer.len() * all.len()).saturating_mul(fewer.len() * all.len());
        let exact = all.len() <= MOST_EXACT || work <= MOST_WORK;
        let tail = if exact {
            exact_tail(
                &all.iter().map(rank).collect::<Vec<_>>(),
                fewer.len(),
                fewer.iter().map(rank).sum(),
            )
        } else {
            normal_tail(&all, pairs, wins)
        };
        Self { a12: wins / pairs, p: (2.0 * tail).min(1.0), exact }
    }
}

/// The share of the ways to pick `count` of the `ranks` whose sum is as far out as `observed`.
fn exact_tail(ranks: &[usize], count: usize, observed: usize) -> f64 {
    let width = ranks.iter().rev().take(count).sum::<usize>() + 1;
    // For each number picked so far, the ways to reach each sum.
    let mut ways = vec![vec![0.0; width]; count + 1];
    ways[0][0] = 1.0;
    for &rank in ranks {
        for picked in (0..count).rev() {
            let (without, with) = ways.split_at_mut(picked + 1);
            with[0][rank..]
                .iter_mut()
                .zip(&without[picked])
                .for_each(|(with, without)| *with += without);
        }
    }
    let total = |sums: &[f64]| sums.iter().sum::<f64>();
    total(&ways[count][..=observed]).min(total(&ways[count][observed..])) / total(&ways[count])
}

fn normal_tail(all: &[f64], pairs: f64, wins: f64) -> f64 {
    let count = all.len() as f64;
    let ties: f64 = all
        .chunk_by(|a, b| a == b)
        .map(|tie| tie.len() as f64)
        .map(|tie| tie * tie * tie - tie)
        .sum();
    let variance = pairs / 12.0 * (count + 1.0 - ties / (count * (count - 1.0)));
    if variance <= 0.0 {
        return 1.0;
    }
    libm::erfc(((wins - pairs / 2.0).abs() - 0.5) / variance.sqrt() / SQRT_2) / 2.0
}

/// The `p_values` of a family of tests, raised so that the chance of any false finding is no more
/// than the level that they are held against.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (vec![0.0; p_values.len()], 0.0_f64);
    for (place, index) in order.into_iter().enumerate() {
        floor = floor.max(p_values[index] * (p_values.len() - place) as f64);
        adjusted[index] = floor.min(1.0);
    }
    adjusted
}
