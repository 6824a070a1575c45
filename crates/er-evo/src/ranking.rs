//! Putting scores in order. Any score that is not finite comes last.

use std::cmp::Ordering;

/// `Less` if `a` is the better score.
pub(crate) fn compare(a: f64, b: f64) -> Ordering {
    // Adding zero makes -0 tie with 0.
    let worth = |score: f64| if score.is_finite() { score + 0.0 } else { f64::NEG_INFINITY };
    worth(b).total_cmp(&worth(a))
}

/// The indices of `scores`, from the highest score to the lowest. Ties keep their order.
pub fn best_first(scores: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| compare(scores[a], scores[b]));
    order
}

/// Each score's rank, from -0.5 for the worst to 0.5 for the best. Ties share their mean rank.
pub(crate) fn centred_ranks(scores: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; scores.len()];
    let last = (scores.len() - 1) as f64;
    let mut place = 0;
    for tied in best_first(scores).chunk_by(|&a, &b| compare(scores[a], scores[b]).is_eq()) {
        let middle = place as f64 + (tied.len() - 1) as f64 / 2.0;
        tied.iter().for_each(|&index| ranks[index] = (last / 2.0 - middle) / last.max(1.0));
        place += tied.len();
    }
    ranks
}

/// A summary of some scores. With no finite score, the figures are NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    /// The highest finite score.
    pub best: f64,
    /// The mean of the finite scores.
    pub mean: f64,
    /// The lowest finite score.
    pub worst: f64,
    /// How many scores were infinite or NaN.
    pub non_finite: usize,
}

impl Tally {
    /// Summarises `scores`.
    pub fn of(scores: &[f64]) -> Self {
        let finite = || scores.iter().copied().filter(|score| score.is_finite());
        Self {
            best: finite().fold(f64::NAN, f64::max),
            mean: finite().sum::<f64>() / finite().count() as f64,
            worst: finite().fold(f64::NAN, f64::min),
            non_finite: scores.len() - finite().count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_that_are_not_finite_rank_last_and_are_counted() {
        let scores = [f64::NAN, -3.0, f64::INFINITY, 2.0, -f64::NAN];
        assert_eq!(best_first(&scores), [3, 1, 0, 2, 4]);
        assert_eq!(Tally::of(&scores), Tally { best: 2.0, mean: -0.5, worst: -3.0, non_finite: 3 });
    }

    #[test]
    fn ties_share_a_rank() {
        assert_eq!(
            centred_ranks(&[7.0, 0.0, -0.0, f64::NAN, 9.0]),
            [0.25, -0.125, -0.125, -0.5, 0.5]
        );
        assert_eq!(centred_ranks(&[4.0; 4]), [0.0; 4]);
        assert_eq!(centred_ranks(&[4.0]), [0.0]);
    }
}
