//! Rule sets as a kind of genome.

use er_genome::{Crossover, Random, Variation};
use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use super::{RuleSet, RuleSettings};
use crate::rule::Test;
use crate::{Rule, Vocabulary};

/// The most that a random rule has.
const FIRST_CONDITIONS: usize = 3;

/// Makes and changes rule sets. Some [operators](super::Operator) work from what a
/// [`RuleAgent`](super::RuleAgent) has handed back, and do nothing without it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleBreeder {
    pub(super) vocabulary: Vocabulary,
    pub(super) settings: RuleSettings,
}

impl RuleBreeder {
    /// A breeder of rule sets in these words.
    pub fn new(vocabulary: Vocabulary, settings: RuleSettings) -> Result<Self, BadSetting> {
        vocabulary.check().and(settings.check()).map(|()| Self { vocabulary, settings })
    }

    fn random_rule(&self, random: &mut Random) -> Rule {
        let (mut rule, inputs) =
            (Rule::with_random_actions(&self.vocabulary, random), &self.vocabulary.inputs);
        for _ in 0..(1 + random.index(FIRST_CONDITIONS)).min(inputs.len()) {
            let input = random.index(inputs.len());
            rule.ask(input, &inputs[input], Test::random(&inputs[input], random));
        }
        rule
    }

    /// Takes the least active rules out of a `set` that has too many.
    fn trim(&self, set: &mut RuleSet) {
        while set.rules.len() > self.settings.most {
            let activities = set.rules.iter().map(|rule| rule.record.activity).enumerate();
            let (least, _) =
                activities.rev().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            set.rules.remove(least);
        }
    }
}

impl Variation for RuleBreeder {
    type Genome = RuleSet;

    fn random(&self, random: &mut Random) -> RuleSet {
        let count = self.settings.initial.min(self.settings.most);
        RuleSet {
            rules: (0..count).map(|_| self.random_rule(random)).collect(),
            ..RuleSet::default()
        }
    }

    fn mutate(&self, set: &mut RuleSet, random: &mut Random) {
        for _ in 0..self.settings.changes {
            let operators = &self.settings.operators;
            self.apply(operators[random.index(operators.len())], set, random);
        }
        self.trim(set);
    }

    /// Deals whole rules, whatever the style. The child has each rule that both parents have, and
    /// half of the others. Those that were active in a parent's best trial go together.
    fn cross(&self, set: &mut RuleSet, mate: &RuleSet, _style: Crossover, random: &mut Random) {
        let is_in = |other: &RuleSet, rule: &Rule| other.rules.iter().any(|own| own.is_like(rule));
        let [own_cluster, mates_cluster] = [(); 2].map(|()| random.chance(0.5));
        let mut is_dealt = |rule: &Rule, cluster| {
            if rule.record.is_in_best { cluster } else { random.chance(0.5) }
        };
        let mut rules: Vec<_> = (mate.rules.iter())
            .filter(|rule| !is_in(set, rule) && is_dealt(rule, mates_cluster))
            .cloned()
            .collect();
        rules.extend(
            set.rules
                .iter()
                .filter(|rule| is_in(mate, rule) || is_dealt(rule, own_cluster))
                .cloned(),
        );
        if !rules.is_empty() {
            set.rules = rules;
            self.trim(set);
        }
    }
}
