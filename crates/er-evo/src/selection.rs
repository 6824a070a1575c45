//! Choosing parents.

use er_genome::Random;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::GaSettings;
use crate::ranking::{Tally, centred_ranks};

/// How a genetic algorithm chooses parents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    /// The best `parents` take turns.
    Truncation,
    /// The best of `tournament` members drawn at random.
    Tournament,
    /// At random, in proportion to how far a score is above the generation's worst.
    Roulette,
    /// At random, in proportion to rank: the best twice as often as the median, the worst never.
    Rank,
}

/// Draws parents from one generation, whose members are numbered best first.
pub(crate) enum Selector {
    Turns { parents: usize },
    Tournament { size: usize, members: usize },
    Wheel { running_totals: Vec<f64> },
}

impl Selector {
    /// `scores` are best first, and the first is finite.
    pub fn new(settings: &GaSettings, scores: &[f64]) -> Self {
        let finite = &scores[..scores.partition_point(|score| score.is_finite())];
        match settings.selection {
            Selection::Truncation => {
                let parents = (settings.parents * scores.len() as f64).round() as usize;
                Self::Turns { parents: parents.clamp(1, finite.len()) }
            }
            Selection::Tournament => {
                Self::Tournament { size: settings.tournament, members: finite.len() }
            }
            Selection::Roulette => {
                let Tally { best, worst, .. } = Tally::of(finite);
                // Halved, so that no difference of finite scores overflows.
                let share = |score: f64| (score / 2.0 - worst / 2.0) / (best / 2.0 - worst / 2.0);
                Self::wheel(
                    finite.iter().map(|&score| if best > worst { share(score) } else { 1.0 }),
                )
            }
            Selection::Rank => {
                Self::wheel(centred_ranks(finite).into_iter().map(|rank| rank + 0.5))
            }
        }
    }

    fn wheel(weights: impl Iterator<Item = f64>) -> Self {
        let add = |total: &mut f64, weight| {
            *total += weight;
            Some(*total)
        };
        Self::Wheel { running_totals: weights.scan(0.0, add).collect() }
    }

    /// The first parent of the child with this number.
    pub fn parent(&self, child: usize, random: &mut Random) -> usize {
        match self {
            Self::Turns { parents } => child % parents,
            _ => self.mate(random),
        }
    }

    /// A second parent.
    pub fn mate(&self, random: &mut Random) -> usize {
        match self {
            Self::Turns { parents } => random.index(*parents),
            Self::Tournament { size, members } => {
                (0..*size).map(|_| random.index(*members)).min().unwrap_or(0)
            }
            Self::Wheel { running_totals } => {
                let last = running_totals.len() - 1;
                let mark = random.unit() * running_totals[last];
                running_totals.partition_point(|&total| total <= mark).min(last)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_shares(selection: Selection, scores: [f64; 4], expected: [f64; 4]) {
        let settings =
            GaSettings { selection, parents: 0.5, tournament: 2, ..GaSettings::default() };
        let (selector, mut random) = (Selector::new(&settings, &scores), Random::new(1));
        let mut shares = [0.0; 4];
        (0..40_000).for_each(|child| shares[selector.parent(child, &mut random)] += 1.0 / 40_000.0);
        let agree =
            shares.iter().zip(expected).all(|(share, expected)| (share - expected).abs() < 0.01);
        assert!(agree, "{selection:?} on {scores:?} gave {shares:?}");
    }

    #[test]
    fn negative_scores_are_selected_at_the_exact_rates() {
        let scores = [-1.0, -7.0, -8.0, -9.0];
        assert_shares(Selection::Truncation, scores, [0.5, 0.5, 0.0, 0.0]);
        assert_shares(Selection::Tournament, scores, [7.0, 5.0, 3.0, 1.0].map(|n| n / 16.0));
        assert_shares(Selection::Roulette, scores, [8.0, 2.0, 1.0, 0.0].map(|n| n / 11.0));
        assert_shares(Selection::Rank, scores, [3.0, 2.0, 1.0, 0.0].map(|n| n / 6.0));
    }

    #[test]
    fn equal_scores_get_equal_slices_of_the_wheel() {
        for score in [-2.0, 0.0, f64::MAX] {
            assert_shares(Selection::Roulette, [score; 4], [0.25; 4]);
            assert_shares(Selection::Rank, [score; 4], [0.25; 4]);
        }
    }

    #[test]
    fn a_score_that_is_not_finite_never_breeds() {
        use Selection::*;
        for selection in [Truncation, Tournament, Roulette, Rank] {
            assert_shares(
                selection,
                [-1.0, f64::NAN, f64::INFINITY, f64::NAN],
                [1.0, 0.0, 0.0, 0.0],
            );
        }
    }
}
