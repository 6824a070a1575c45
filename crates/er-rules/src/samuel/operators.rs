//! SAMUEL's operators. All but one add a changed copy of a rule, and leave the original to compete.

use er_genome::Random;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{RuleBreeder, RuleSet};
use crate::Rule;
use crate::rule::Test;
use crate::vocabulary::Level;

/// A way to change a rule set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Operator {
    /// Redraws one condition or action of a rule.
    Mutate,
    /// Moves one end of a condition, or one action, by one step.
    Creep,
    /// Narrows a rule that fired in a good trial, half way to what it saw.
    Specialise,
    /// Widens a condition of such a rule.
    Generalise,
    /// Stretches the strongest rule that nearly matched in a good trial, so that it would have.
    Cover,
    /// Narrows a rule that fired in a bad trial, and gives it another action.
    Avoid,
    /// Unites two overlapping rules that have the same actions.
    Merge,
    /// Takes out a rule that is idle or weak, or that a stronger one makes needless.
    Delete,
}

impl Operator {
    /// Each of them.
    pub const ALL: [Self; 8] = [
        Self::Mutate,
        Self::Creep,
        Self::Specialise,
        Self::Generalise,
        Self::Cover,
        Self::Avoid,
        Self::Merge,
        Self::Delete,
    ];
}

/// A new rule, and the index of the one that it came from.
type Birth = Option<(usize, Rule)>;

fn pick<'a, T>(items: &'a [T], random: &mut Random) -> Option<&'a T> {
    (!items.is_empty()).then(|| &items[random.index(items.len())])
}

impl RuleBreeder {
    /// Tries one `operator` on a `set`.
    pub fn apply(&self, operator: Operator, set: &mut RuleSet, random: &mut Random) {
        let birth = match operator {
            _ if set.rules.is_empty() => None,
            Operator::Mutate => self.redraw(set, random),
            Operator::Creep => self.creep(set, random),
            Operator::Specialise => self.specialise(set, &set.good_moments, random),
            Operator::Generalise => self.generalise(set, random),
            Operator::Cover => self.cover(set, random),
            Operator::Avoid => {
                self.specialise(set, &set.bad_moments, random).map(|(parent, mut rule)| {
                    rule.redraw_action(&self.vocabulary, random);
                    (parent, rule)
                })
            }
            Operator::Merge => self.merge(set, random),
            Operator::Delete => return self.delete(set, random),
        };
        // It goes before its parent so as to win their tie, and be tried.
        if let Some((parent, rule)) =
            birth.filter(|(_, rule)| !set.rules.iter().any(|old| old.is_like(rule)))
        {
            set.rules.insert(parent, rule);
        }
    }

    fn redraw(&self, set: &RuleSet, random: &mut Random) -> Birth {
        let (parent, inputs) = (random.index(set.rules.len()), &self.vocabulary.inputs);
        let mut rule = set.rules[parent].offspring();
        if inputs.is_empty() || random.chance(0.5) {
            rule.redraw_action(&self.vocabulary, random);
        } else {
            let input = random.index(inputs.len());
            rule.ask(input, &inputs[input], Test::random(&inputs[input], random));
        }
        Some((parent, rule))
    }

    fn creep(&self, set: &RuleSet, random: &mut Random) -> Birth {
        let parent = random.index(set.rules.len());
        let mut rule = set.rules[parent].offspring();
        let part = random.index(rule.actions.len() + rule.conditions.len());
        if let Some((output, level)) = rule.actions.get_mut(part) {
            let word = &self.vocabulary.outputs[*output];
            let near = Test::Between(*level, *level).crept(word, random);
            *level = (0..word.levels()).find(|&other| other != *level && near.holds(other))?;
        } else {
            let (input, test) = rule.conditions[part - rule.actions.len()];
            let word = &self.vocabulary.inputs[input];
            rule.ask(input, word, test.crept(word, random));
        }
        Some((parent, rule))
    }

    /// A copy of the rule that would set a random output at a `moment`, among those that miss at
    /// least `least_misses` conditions, stretched to match that moment.
    fn stretched(
        &self,
        set: &RuleSet,
        moment: &[Level],
        least_misses: usize,
        random: &mut Random,
    ) -> Birth {
        let output = random.index(self.vocabulary.outputs.len());
        let setters = set.rules.iter().enumerate().filter(|(_, rule)| rule.sets(output));
        let (_, parent, rule) = setters
            .map(|(index, rule)| (rule.misses(moment), index, rule))
            .filter(|&(misses, ..)| misses >= least_misses)
            .min_by(|a, b| {
                (a.0, a.2.conditions.is_empty())
                    .cmp(&(b.0, b.2.conditions.is_empty()))
                    .then(b.2.strength.total_cmp(&a.2.strength))
            })?;
        let mut copy = rule.offspring();
        for &(input, test) in &rule.conditions {
            let word = &self.vocabulary.inputs[input];
            copy.ask(input, word, test.covering(word, moment[input]));
        }
        Some((parent, copy))
    }

    fn specialise(&self, set: &RuleSet, moments: &[Vec<Level>], random: &mut Random) -> Birth {
        let moment = pick(moments, random).filter(|moment| !moment.is_empty())?;
        let (parent, mut rule) = self.stretched(set, moment, 0, random)?;
        loop {
            let input = random.index(moment.len());
            let (word, level) = (&self.vocabulary.inputs[input], moment[input]);
            let test = rule.test(input).unwrap_or(Test::anything(word, level));
            rule.ask(input, word, test.narrowed(word, level));
            if random.chance(0.5) {
                return Some((parent, rule));
            }
        }
    }

    fn generalise(&self, set: &RuleSet, random: &mut Random) -> Birth {
        let moment = pick(&set.good_moments, random)?;
        let (parent, mut rule) = self.stretched(set, moment, 0, random)?;
        let &(input, test) = pick(&rule.conditions, random)?;
        let word = &self.vocabulary.inputs[input];
        rule.ask(input, word, test.widened(word, moment[input]));
        Some((parent, rule))
    }

    fn cover(&self, set: &RuleSet, random: &mut Random) -> Birth {
        self.stretched(set, pick(&set.good_moments, random)?, 1, random)
    }

    fn merge(&self, set: &RuleSet, random: &mut Random) -> Birth {
        let (first, is_weak) = (random.index(set.rules.len()), self.weakness(set));
        let (own, inputs) = (&set.rules[first], &self.vocabulary.inputs);
        let overlaps = |other: &Rule| {
            own.conditions.iter().all(|&(input, test)| {
                other.test(input).is_none_or(|theirs| {
                    let word = &inputs[input];
                    let narrower = test.size(word).min(theirs.size(word));
                    f32::from(test.shared_with(theirs, word))
                        >= self.settings.overlap * f32::from(narrower)
                })
            })
        };
        let fits = |&second: &usize| {
            let other = &set.rules[second];
            second != first && other.actions == own.actions && !is_weak(other) && overlaps(other)
        };
        let partners: Vec<_> = (0..set.rules.len()).filter(fits).collect();
        let second = *pick(&partners, random).filter(|_| !is_weak(own))?;
        let (other, mut rule) = (&set.rules[second], own.offspring());
        for &(input, test) in &own.conditions {
            let word = &inputs[input];
            let theirs = other.test(input).unwrap_or(Test::anything(word, 0));
            let levels = (0..word.levels()).filter(|&level| theirs.holds(level));
            rule.ask(input, word, levels.fold(test, |test, level| test.covering(word, level)));
        }
        rule.settle_at((own.strength + other.strength) / 2.0);
        Some((first.min(second), rule))
    }

    fn delete(&self, set: &mut RuleSet, random: &mut Random) {
        let is_weak = self.weakness(set);
        let is_needless = |&index: &usize| {
            let rule = &set.rules[index];
            let is_spent = rule.record.activity < self.settings.idle || is_weak(rule);
            let outranks = |(place, other): (usize, &Rule)| {
                let is_stronger = other.strength > rule.strength
                    || (other.strength == rule.strength && place < index);
                is_stronger && other.actions == rule.actions && self.subsumes(other, rule)
            };
            (is_spent && rule.record.age >= self.settings.grace)
                || set.rules.iter().enumerate().any(outranks)
        };
        let (count, start) = (set.rules.len(), random.index(set.rules.len()));
        if let Some(index) = (start..count).chain(0..start).find(is_needless).filter(|_| count > 1)
        {
            set.rules.remove(index);
        }
    }

    /// Whether `general` matches wherever `special` does.
    fn subsumes(&self, general: &Rule, special: &Rule) -> bool {
        general.conditions.iter().all(|&(input, test)| {
            let word = &self.vocabulary.inputs[input];
            special.test(input).is_some_and(|own| own.shared_with(test, word) == own.size(word))
        })
    }

    fn weakness(&self, set: &RuleSet) -> impl Fn(&Rule) -> bool + use<> {
        let strongest = set.rules.iter().map(Rule::strength).fold(0.0, f32::max);
        let least = if strongest > 0.0 { self.settings.weak * strongest } else { f32::MIN };
        move |rule| rule.strength < least
    }
}
