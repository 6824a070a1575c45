//! The master tournament (Floreano and Nolfi, 1997).
//!
//! In a rivalry, a score says little, since the opponents change. So afterwards each champion plays
//! the other side's champions of every age.

use serde::{Deserialize, Serialize};

use crate::best_first;

/// The games between two sides' champions. The first side wants a high score, and the second a low one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tournament {
    /// The generations whose champions play, in order.
    pub generations: Vec<u64>,
    /// A row for each of the first side's, with a score against each of the second's.
    pub scores: Vec<Vec<f64>>,
}

impl Tournament {
    /// Up to `most` of the numbers below `count`, evenly spread from the first to the last.
    pub fn entrants(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
        let taken = count.min(most);
        (0..taken).rev().map(move |left| count - 1 - left * (count - 1) / (taken - 1).max(1))
    }

    /// The score between a `side`'s champion at one place in `generations` and its `rival` at another.
    pub fn score(&self, side: usize, own: usize, rival: usize) -> f64 {
        if side == 0 { self.scores[own][rival] } else { self.scores[rival][own] }
    }

    /// The mean score of each of a `side`'s champions.
    pub fn means(&self, side: usize) -> Vec<f64> {
        let all = || 0..self.generations.len();
        let mean =
            |own| all().map(|rival| self.score(side, own, rival)).sum::<f64>() / all().len() as f64;
        all().map(mean).collect()
    }

    /// The same, negated for the second side so that more is better.
    fn merits(&self, side: usize) -> Vec<f64> {
        self.means(side).into_iter().map(|mean| if side == 0 { mean } else { -mean }).collect()
    }

    /// The place of a `side`'s best champion.
    pub fn winner(&self, side: usize) -> usize {
        best_first(&self.merits(side))[0]
    }

    /// By how much the last quarter of a `side`'s champions do better than the first.
    pub fn progress(&self, side: usize) -> f64 {
        let merits = self.merits(side);
        let quarter = merits.len().div_ceil(4);
        let gains =
            merits.iter().rev().zip(&merits).take(quarter).map(|(late, early)| late - early);
        gains.sum::<f64>() / quarter as f64
    }
}
