//! A rule, as rule sets and classifier systems both have it: conditions, actions and a strength.

mod matcher;
mod notation;
mod test;

use er_genome::Random;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub(crate) use self::matcher::{BLOCK, Matcher, members};
pub(crate) use self::notation::{parse_rules, token};
pub(crate) use self::test::Test;
use crate::vocabulary::Level;
use crate::{Vocabulary, Word};

/// The matcher counts a rule's misses in five bits.
pub(crate) const MOST_CONDITIONS: usize = 31;
/// In one rule set, or one behaviour of a classifier system.
pub(crate) const MOST_RULES: usize = 10_000;
/// That of a rule whose text gives none, and of a random one.
pub(crate) const FIRST_STRENGTH: f32 = 0.5;
/// Payoffs and rewards are held within this, so that their squares are finite.
pub(crate) const LARGEST_PAYOFF: f32 = 1e15;

/// `IF` conditions on some inputs `THEN SET` some outputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    /// In the order of the inputs. None always holds.
    pub(crate) conditions: SmallVec<(usize, Test), 4>,
    /// In the order of the outputs. There is at least one.
    pub(crate) actions: SmallVec<(usize, Level), 2>,
    pub(crate) strength: f32,
    pub(crate) record: Record,
}

/// What learning keeps of a rule beside its strength. It has no part in what the rule does.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    /// Of the payoffs of the trials in which it was active.
    pub variance: f32,
    /// The share of recent trials in which it was active.
    pub activity: f32,
    /// For a rule set, its generations. For a classifier, the steps since it was the highest bidder.
    pub age: u32,
    /// Whether it was active in the best of its rule set's latest trials.
    pub is_in_best: bool,
}

impl Record {
    pub const NEW: Self = Self { variance: 0.0, activity: 1.0, age: 0, is_in_best: false };
}

/// Rules are equal if their texts are.
impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(other) && self.strength == other.strength
    }
}

impl Rule {
    /// The payoff that it expects, which is what it bids.
    pub fn strength(&self) -> f32 {
        self.strength
    }

    /// One that always holds, and sets every output at random.
    pub(crate) fn with_random_actions(vocabulary: &Vocabulary, random: &mut Random) -> Self {
        let actions = vocabulary.outputs.iter().map(|word| random_level(word, random)).enumerate();
        let (strength, record) = (FIRST_STRENGTH, Record::NEW);
        Self { conditions: SmallVec::new(), actions: actions.collect(), strength, record }
    }

    /// A copy with the same strength, and a life of its own.
    pub(crate) fn offspring(&self) -> Self {
        Self { record: Record { variance: self.record.variance, ..Record::NEW }, ..self.clone() }
    }

    /// Whether they differ at most in strength.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.conditions == other.conditions && self.actions == other.actions
    }

    /// What it asks of an `input`, if anything.
    pub(crate) fn test(&self, input: usize) -> Option<Test> {
        self.conditions.iter().find(|&&(own, _)| own == input).map(|&(_, test)| test)
    }

    /// Makes `test` what it asks of an `input`, unless that would be too many conditions.
    pub(crate) fn ask(&mut self, input: usize, word: &Word, test: Test) {
        self.conditions.retain(|&(own, _)| own != input);
        if test.size(word) < word.levels() && self.conditions.len() < MOST_CONDITIONS {
            let place = self.conditions.partition_point(|&(own, _)| own < input);
            self.conditions.insert(place, (input, test));
        }
    }

    /// How many of its conditions fail.
    pub(crate) fn misses(&self, levels: &[Level]) -> usize {
        self.conditions.iter().filter(|&&(input, test)| !test.holds(levels[input])).count()
    }

    pub(crate) fn sets(&self, output: usize) -> bool {
        self.actions.iter().any(|&(own, _)| own == output)
    }

    /// Gives one of its outputs another value.
    pub(crate) fn redraw_action(&mut self, vocabulary: &Vocabulary, random: &mut Random) {
        let chosen = random.index(self.actions.len());
        let (output, level) = &mut self.actions[chosen];
        let levels = vocabulary.outputs[*output].levels();
        *level = (*level + 1 + random.index(usize::from(levels) - 1) as Level) % levels;
    }

    /// Keeps four digits of a `strength` that it has learned, so that its text is short and exact.
    pub(crate) fn settle_at(&mut self, strength: f32) {
        self.strength = format!("{strength:.3e}").parse().unwrap_or(strength);
    }
}

pub(crate) fn random_level(word: &Word, random: &mut Random) -> Level {
    random.index(word.levels().into()) as Level
}
