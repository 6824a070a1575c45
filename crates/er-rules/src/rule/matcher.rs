//! Finding the rules that match best, 64 at a time.
//!
//! For each level of each input, a table has a bit for each rule that the level fails. Adding up one
//! row for each input counts every rule's misses at once.

use std::hint::select_unpredictable;

use super::{Rule, Test};
use crate::vocabulary::{Level, Ruler};
use crate::{Vocabulary, Word};

pub(crate) const BLOCK: usize = u64::BITS as usize;
/// The bits in a count of misses.
const DIGITS: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct Matcher {
    /// Each with the row of its lowest level.
    inputs: Vec<(Ruler, usize)>,
    outputs: Vec<(Ruler, usize)>,
    blocks: Vec<Block>,
    /// What each rule sets each output to.
    proposals: Vec<Level>,
    pub strengths: Vec<f32>,
    /// What it last [saw](Self::see).
    pub levels: Vec<Level>,
}

/// Masks over 64 rules.
#[derive(Clone, Debug, Default)]
struct Block {
    /// For each row of the inputs, those that fail.
    failing: Vec<u64>,
    /// For each output, those that set it, and for each of its rows, those that set it to that level.
    setting: Vec<u64>,
    proposing: Vec<u64>,
    /// Those with no condition.
    defaults: u64,
    /// Each binary digit of their misses, lowest first.
    misses: [u64; DIGITS],
    /// Those in the last auction, and the fewest half misses that it found here.
    bidding: u64,
    fewest: u32,
}

/// The rules of a `mask` over the block with this `index`.
#[inline(always)]
pub(crate) fn members(index: usize, mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let rule = index * BLOCK + mask.trailing_zeros() as usize;
        mask &= mask.checked_sub(1)?;
        Some(rule)
    })
}

/// A spare row after each word takes the ends of the intervals that reach its top.
fn rows_of(words: &[Word]) -> Vec<(Ruler, usize)> {
    let place = |next: &mut usize, word: &Word| {
        Some((word.ruler(), std::mem::replace(next, *next + usize::from(word.levels()) + 1)))
    };
    words.iter().scan(0, place).collect()
}

fn row_count(words: &[(Ruler, usize)]) -> usize {
    words.last().map_or(0, |(ruler, first)| first + usize::from(ruler.levels) + 1)
}

impl Matcher {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        Self {
            inputs: rows_of(&vocabulary.inputs),
            outputs: rows_of(&vocabulary.outputs),
            blocks: Vec::new(),
            proposals: Vec::new(),
            strengths: Vec::new(),
            levels: vec![0; vocabulary.inputs.len()],
        }
    }

    pub fn load(&mut self, rules: &[Rule]) {
        let outputs = self.outputs.len();
        self.blocks.resize_with(rules.len().div_ceil(BLOCK), Block::default);
        refill(&mut self.proposals, rules.len() * outputs);
        self.strengths.clear();
        self.strengths.extend(rules.iter().map(Rule::strength));
        let parts = rules.chunks(BLOCK).zip(self.proposals.chunks_mut(BLOCK * outputs));
        for (block, (rules, proposals)) in self.blocks.iter_mut().zip(parts) {
            refill(&mut block.failing, row_count(&self.inputs));
            refill(&mut block.setting, outputs);
            refill(&mut block.proposing, row_count(&self.outputs));
            block.defaults = 0;
            for (index, rule) in rules.iter().enumerate() {
                block.defaults |= u64::from(rule.conditions.is_empty()) << index;
                for &(output, level) in &rule.actions {
                    block.setting[output] |= 1 << index;
                    block.proposing[self.outputs[output].1 + usize::from(level)] |= 1 << index;
                    proposals[index * outputs + output] = level;
                }
                for &(input, test) in &rule.conditions {
                    let (ruler, first) = self.inputs[input];
                    mark_changes(&mut block.failing[first..], ruler, test, 1 << index);
                }
            }
            let mut failing = 0;
            for row in &mut block.failing {
                failing ^= *row;
                *row = failing;
            }
        }
    }

    /// Counts every rule's misses on these `readings`.
    #[inline(always)]
    pub fn see(&mut self, readings: &[f32]) {
        assert_eq!(readings.len(), self.inputs.len(), "give one input for each word");
        for ((level, &reading), (ruler, _)) in
            self.levels.iter_mut().zip(readings).zip(&self.inputs)
        {
            *level = ruler.level(reading);
        }
        self.count();
    }

    /// Counts them again on the same readings, after a [`load`](Self::load).
    #[inline(always)]
    pub fn count(&mut self) {
        for block in &mut self.blocks {
            let mut digits = [0; DIGITS];
            for (&level, &(_, first)) in self.levels.iter().zip(&self.inputs) {
                let mut carry = block.failing[first + usize::from(level)];
                for digit in &mut digits {
                    (*digit, carry) = (*digit ^ carry, *digit & carry);
                }
            }
            block.misses = digits;
        }
    }

    /// Of the rules that set an `output`, those with the fewest misses bid their strengths. This
    /// gives the first of the highest bidders, and its misses.
    #[inline(always)]
    pub fn auction(&mut self, output: usize) -> Option<(usize, u32)> {
        let mut fewest = u32::MAX;
        for block in &mut self.blocks {
            let (mut closest, mut misses) = (block.setting[output], 0);
            // Having no condition counts as half a miss.
            for digit in block.misses.iter().rev().chain([&block.defaults]) {
                let without = closest & !digit;
                misses = 2 * misses + u32::from(without == 0);
                closest = if without == 0 { closest } else { without };
            }
            (block.bidding, block.fewest) = (closest, if closest == 0 { u32::MAX } else { misses });
            fewest = fewest.min(block.fewest);
        }
        let (mut winner, mut highest) = (0, f32::NEG_INFINITY);
        for (index, block) in self.blocks.iter_mut().enumerate() {
            block.bidding = if block.fewest == fewest { block.bidding } else { 0 };
            for rule in members(index, block.bidding) {
                let bid = self.strengths[rule];
                (winner, highest) =
                    select_unpredictable(bid > highest, (rule, bid), (winner, highest));
            }
        }
        (fewest != u32::MAX).then_some((winner, fewest / 2))
    }

    /// Whether the same rules set this `output` and the one before, so that one auction serves both.
    #[inline]
    pub fn shares_auction(&self, output: usize) -> bool {
        output > 0
            && self.blocks.iter().all(|block| block.setting[output] == block.setting[output - 1])
    }

    /// The rules that took part in the last [auction](Self::auction), in order.
    pub fn bidders(&self) -> impl Iterator<Item = usize> + Clone {
        self.blocks.iter().enumerate().flat_map(|(index, block)| members(index, block.bidding))
    }

    /// Marks those of them that agree with the `winner` about an `output`, in a mask for each block.
    #[inline]
    pub fn mark_supporters(&self, winner: usize, output: usize, marks: &mut [u64]) {
        let row = self.outputs[output].1 + usize::from(self.proposal(winner, output));
        for (block, marks) in self.blocks.iter().zip(marks) {
            *marks |= block.bidding & block.proposing[row];
        }
    }

    /// The level that a `rule` sets an `output` to.
    #[inline]
    pub fn proposal(&self, rule: usize, output: usize) -> Level {
        self.proposals[rule * self.outputs.len() + output]
    }

    /// The same, from 0 to 1.
    #[inline]
    pub fn output(&self, rule: usize, output: usize) -> f32 {
        self.outputs[output].0.share(self.proposal(rule, output))
    }
}

/// Flips a rule's `bit` in the rows at which the answer of its `test` differs from the row before.
fn mark_changes(rows: &mut [u64], ruler: Ruler, test: Test, bit: u64) {
    let mut flip = |[low, high]: [Level; 2]| {
        rows[usize::from(low)] ^= bit;
        rows[usize::from(high) + 1] ^= bit;
    };
    match test {
        Test::Between(low, high) if low > high => flip([high + 1, low - 1]),
        Test::Between(low, high) => [[0, ruler.levels - 1], [low, high]].into_iter().for_each(flip),
        Test::OneOf(_) => {
            (0..ruler.levels).filter(|&level| !test.holds(level)).for_each(|level| flip([level; 2]))
        }
    }
}

fn refill<T: Clone + Default>(list: &mut Vec<T>, length: usize) {
    list.clear();
    list.resize(length, T::default());
}

#[cfg(test)]
mod tests {
    use er_genome::{Random, Variation};

    use super::*;
    use crate::{RuleBreeder, RuleSettings};

    #[test]
    fn the_tables_agree_with_trying_every_rule() {
        let inputs = (0..12).map(|index| match index % 3 {
            0 => Word::linear(&format!("x{index}"), [0.0, 9.0], 1.0),
            1 => Word::cyclic(&format!("x{index}"), [0.0, 8.0], 1.0),
            _ => Word::symbolic(&format!("x{index}"), ["a", "b", "c"]),
        });
        let vocabulary = Vocabulary {
            inputs: inputs.collect(),
            outputs: vec![Word::linear("y", [0.0, 9.0], 1.0)],
        };
        let (mut random, mut matcher) = (Random::new(1), Matcher::new(&vocabulary));
        let mut partial = 0;
        for initial in [1, 3, 64, 65, 200] {
            let settings = RuleSettings { initial, ..RuleSettings::default() };
            let mut rules =
                RuleBreeder::new(vocabulary.clone(), settings).unwrap().random(&mut random).rules;
            for rule in &mut rules {
                rule.strength = random.index(20) as f32;
                for (input, word) in vocabulary.inputs.iter().enumerate() {
                    rule.ask(input, word, Test::random(word, &mut random).crept(word, &mut random));
                }
            }
            matcher.load(&rules);
            for _ in 0..300 {
                matcher.see(&[(); 12].map(|()| random.unit() as f32));
                let ranked = rules.iter().enumerate().map(|(index, rule)| {
                    (
                        rule.misses(&matcher.levels) as u32,
                        rule.conditions.is_empty(),
                        -rule.strength as i32,
                        index,
                    )
                });
                let (misses, _, _, winner) = ranked.min().unwrap();
                assert_eq!(matcher.auction(0), Some((winner, misses)));
                partial += usize::from(misses > 1);
            }
        }
        assert!(partial > 100);
    }
}
