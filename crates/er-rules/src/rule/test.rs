//! What a condition asks of one input, and the ways to change that.

use er_genome::Random;
use serde::{Deserialize, Serialize};

use super::random_level;
use crate::vocabulary::Level;
use crate::{Word, WordKind};

/// Some of a word's levels, and never none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Test {
    /// From the first to the second. If the first is higher, it goes round through level zero.
    Between(Level, Level),
    /// The symbols whose bits are set.
    OneOf(u64),
}

impl Test {
    pub fn holds(self, level: Level) -> bool {
        match self {
            Self::Between(low, high) if low <= high => low <= level && level <= high,
            Self::Between(low, high) => low <= level || level <= high,
            Self::OneOf(symbols) => symbols >> level & 1 == 1,
        }
    }

    /// How many levels pass.
    pub fn size(self, word: &Word) -> Level {
        match self {
            Self::Between(low, high) => (high + word.levels() - low) % word.levels() + 1,
            Self::OneOf(symbols) => symbols.count_ones() as Level,
        }
    }

    /// How many levels pass both.
    pub fn shared_with(self, other: Self, word: &Word) -> Level {
        (0..word.levels()).filter(|&level| self.holds(level) && other.holds(level)).count() as Level
    }

    /// One that every level passes. If they go round, `middle` is half way along it.
    pub fn anything(word: &Word, middle: Level) -> Self {
        let levels = i32::from(word.levels());
        match word.kind {
            WordKind::Linear => Self::Between(0, word.levels() - 1),
            WordKind::Cyclic => Self::around(word, middle, [levels / 2, (levels - 1) / 2]),
            WordKind::Symbols(_) => Self::OneOf(u64::MAX >> (64 - levels)),
        }
    }

    /// From `reach[0]` levels below `level` to `reach[1]` above, or as far as there are any.
    pub fn around(word: &Word, level: Level, reach: [i32; 2]) -> Self {
        let levels = i32::from(word.levels());
        let [low, high] = [i32::from(level) - reach[0], i32::from(level) + reach[1]];
        let [low, high] = match word.kind {
            WordKind::Symbols(_) => return Self::OneOf(1 << level),
            WordKind::Linear => [low.max(0), high.min(levels - 1)],
            WordKind::Cyclic => [low, high.min(low + levels - 1)].map(|end| end.rem_euclid(levels)),
        };
        Self::Between(low as Level, high as Level)
    }

    /// A random one that `level` passes.
    pub fn random_about(word: &Word, level: Level, random: &mut Random) -> Self {
        let furthest = word.levels() / if word.kind == WordKind::Cyclic { 2 } else { 1 };
        let reach = [(); 2].map(|()| random.index(furthest.into()) as i32);
        Self::around(word, level, reach)
    }

    pub fn random(word: &Word, random: &mut Random) -> Self {
        Self::random_about(word, random_level(word, random), random)
    }

    /// With each end at a new `reach` from a `level` that passes.
    fn rescaled(self, word: &Word, level: Level, reach: fn(i32) -> i32) -> Self {
        let Self::Between(low, high) = self else { return self };
        let gap = |from, to| i32::from((to + word.levels() - from) % word.levels());
        Self::around(word, level, [gap(low, level), gap(level, high)].map(reach))
    }

    /// With its ends half way to a `level` that passes. Of symbols, only that one is left.
    pub fn narrowed(self, word: &Word, level: Level) -> Self {
        match self {
            Self::OneOf(_) => Self::OneOf(1 << level),
            Self::Between(..) => self.rescaled(word, level, |reach| reach / 2),
        }
    }

    /// With its ends about twice as far from a `level` that passes. Of symbols, all pass.
    pub fn widened(self, word: &Word, level: Level) -> Self {
        match self {
            Self::OneOf(_) => Self::anything(word, level),
            Self::Between(..) => self.rescaled(word, level, |reach| 2 * reach + 1),
        }
    }

    /// Stretched as little as can be, so that `level` passes.
    pub fn covering(self, word: &Word, level: Level) -> Self {
        match self {
            _ if self.holds(level) => self,
            Self::OneOf(symbols) => Self::OneOf(symbols | 1 << level),
            Self::Between(low, high) if word.kind == WordKind::Linear => {
                Self::Between(low.min(level), high.max(level))
            }
            Self::Between(low, high) => {
                let (down, up) = (Self::Between(level, high), Self::Between(low, level));
                if down.size(word) < up.size(word) { down } else { up }
            }
        }
    }

    /// With one end moved one step, or one symbol put in or taken out.
    pub fn crept(self, word: &Word, random: &mut Random) -> Self {
        match self {
            Self::OneOf(symbols) => {
                let changed = symbols ^ 1 << random_level(word, random);
                if changed == 0 { self } else { Self::OneOf(changed) }
            }
            Self::Between(low, _) => {
                let mut reach = [0, i32::from(self.size(word)) - 1];
                let step = if reach[1] == 0 || random.chance(0.5) { 1 } else { -1 };
                reach[random.index(2)] += step;
                Self::around(word, low, reach)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The examples of Grefenstette's guide to SAMUEL (1997).
    #[test]
    fn specialising_and_covering_give_the_published_intervals() {
        let range = Word::linear("range", [0.0, 1500.0], 100.0);
        assert_eq!(Test::Between(1, 15).narrowed(&range, 5), Test::Between(3, 10));
        assert_eq!(Test::Between(7, 15).covering(&range, 5), Test::Between(5, 15));
    }

    #[test]
    fn cyclic_intervals_change_the_short_way_round() {
        let hour = Word::cyclic("hour", [0.0, 12.0], 1.0);
        assert_eq!(Test::Between(1, 3).covering(&hour, 11), Test::Between(11, 3));
        assert_eq!(Test::Between(8, 4).narrowed(&hour, 0), Test::Between(10, 2));
        assert_eq!(Test::Between(11, 0).widened(&hour, 0), Test::Between(9, 1));
        assert_eq!(Test::anything(&hour, 0).narrowed(&hour, 0), Test::Between(9, 2));
    }
}
