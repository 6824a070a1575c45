//! One population of classifiers: the bucket brigade, and a genetic algorithm over its rules.
//!
//! The matching classifiers that support a step's action each pay a `bid`. They get the trainer's
//! reward, and what the next step's highest bidder pays:
//!
//! ```text
//! strength += bid * (reward + discount * next_strength - strength)
//! ```

use er_genome::Random;

use super::ClassifierSettings;
use crate::rule::{LARGEST_PAYOFF, Matcher, Test};
use crate::{Rule, Vocabulary};

#[derive(Clone, Debug)]
pub(super) struct Population {
    vocabulary: Vocabulary,
    settings: ClassifierSettings,
    /// Their strengths are out of date: the matcher has the current ones.
    rules: Vec<Rule>,
    pub matcher: Matcher,
    /// The classifier whose action it proposes.
    pub chosen: Option<usize>,
    /// Those that acted in the last step and have yet to be paid, and their reward once it is known.
    creditors: Vec<usize>,
    pub reward: f32,
}

impl Population {
    pub fn new(vocabulary: Vocabulary, settings: ClassifierSettings) -> Self {
        let (matcher, rules, creditors) = (Matcher::new(&vocabulary), Vec::new(), Vec::new());
        Self { vocabulary, settings, rules, matcher, chosen: None, creditors, reward: 0.0 }
    }

    pub fn load(&mut self, rules: &[Rule]) {
        rules.clone_into(&mut self.rules);
        self.matcher.load(rules);
        self.creditors.clear();
    }

    /// Its rules as they now are, strongest first.
    pub fn learned(&self) -> Vec<Rule> {
        let mut rules = self.rules.clone();
        rules.iter_mut().zip(&self.matcher.strengths).for_each(|(rule, &it)| rule.settle_at(it));
        rules.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        rules
    }

    /// Chooses the strongest of the classifiers that come closest to matching, and says whether it
    /// matches in full.
    pub fn respond(&mut self, readings: &[f32]) -> bool {
        self.matcher.see(readings);
        let winner = self.matcher.auction(0);
        self.chosen = winner.map(|(rule, _)| rule);
        winner.is_some_and(|(_, misses)| misses == 0)
    }

    /// Pays for the last step. If it `is_in_control` of this one, it then breeds, and chooses as a
    /// learner does.
    pub fn step(&mut self, readings: &[f32], is_in_control: bool, random: &mut Random) {
        let is_matched = self.respond(readings);
        self.pay(Some(self.chosen.map_or(0.0, |rule| self.matcher.strengths[rule])));
        if !is_in_control {
            return;
        }
        self.rules.iter_mut().for_each(|rule| rule.record.age = rule.record.age.saturating_add(1));
        if let Some(winner) = self.chosen.filter(|_| is_matched) {
            self.rules[winner].record.age = 0;
            if random.chance(self.settings.breeding) {
                self.breed(random);
            }
        }
        if !is_matched || random.chance(self.settings.exploration) {
            self.explore(is_matched, random);
        }
        if let Some(chosen) = self.chosen {
            let supports = |&rule: &usize| self.rules[rule].actions == self.rules[chosen].actions;
            self.creditors.extend(self.matcher.bidders().filter(supports));
        }
    }

    /// Settles with those that last acted, given the strength of the `next` winner if that is known.
    pub fn pay(&mut self, next: Option<f32>) {
        let ClassifierSettings { bid, discount, .. } = self.settings;
        let reward = self.reward.clamp(-LARGEST_PAYOFF, LARGEST_PAYOFF);
        if let Some(next) = next.filter(|_| self.reward.is_finite()) {
            for &rule in &self.creditors {
                let strength = &mut self.matcher.strengths[rule];
                *strength += bid * (reward + discount * next - *strength);
            }
        }
        self.creditors.clear();
        self.reward = 0.0;
    }

    /// Chooses a random action. If no matching classifier proposes it, one is made that does.
    fn explore(&mut self, is_matched: bool, random: &mut Random) {
        let mut rule = Rule::with_random_actions(&self.vocabulary, random);
        let proposes = |&other: &usize| is_matched && self.rules[other].actions == rule.actions;
        self.chosen = self.matcher.bidders().find(proposes);
        if self.chosen.is_some() {
            return;
        }
        for (input, word) in self.vocabulary.inputs.iter().enumerate() {
            if random.chance(self.settings.specificity) {
                rule.ask(input, word, Test::random_about(word, self.matcher.levels[input], random));
            }
        }
        self.chosen = Some(self.admit(rule));
    }

    /// Crosses two strong classifiers of those that match. Their child matches too.
    fn breed(&mut self, random: &mut Random) {
        let Matcher { strengths, levels, .. } = &self.matcher;
        let bidders: Vec<_> = self.matcher.bidders().collect();
        let parents = [(); 2].map(|()| {
            let [a, b] = [(); 2].map(|()| bidders[random.index(bidders.len())]);
            if strengths[b] > strengths[a] { b } else { a }
        });
        let mut child = self.rules[parents[0]].offspring();
        for (input, (word, &level)) in self.vocabulary.inputs.iter().zip(levels).enumerate() {
            let mut test = self.rules[parents[random.index(2)]].test(input);
            if random.chance(self.settings.mutation) {
                test = test.xor(Some(Test::random_about(word, level, random)));
            }
            child.ask(input, word, test.unwrap_or(Test::anything(word, level)));
        }
        if random.chance(self.settings.mutation) {
            child.redraw_action(&self.vocabulary, random);
        }
        if !bidders.iter().any(|&other| self.rules[other].is_like(&child)) {
            self.admit(child);
        }
    }

    /// Finds a place for a `rule`, and holds the auction again.
    fn admit(&mut self, mut rule: Rule) -> usize {
        // It has yet to earn anything, so it starts level with the weakest of its rivals.
        let rivals = self.matcher.bidders().map(|other| self.matcher.strengths[other]);
        rule.strength = rivals.reduce(f32::min).unwrap_or(0.0);
        self.rules.iter_mut().zip(&self.matcher.strengths).for_each(|(own, &it)| own.strength = it);
        let ages = self.rules.iter().map(|own| own.record.age).enumerate();
        let stalest =
            ages.max_by_key(|&(_, age)| age).filter(|_| self.rules.len() >= self.settings.most);
        let place = stalest.map_or(self.rules.len(), |(index, _)| index);
        self.rules.splice(place..self.rules.len().min(place + 1), [rule]);
        self.matcher.load(&self.rules);
        self.matcher.count();
        self.chosen = self.matcher.auction(0).map(|(winner, _)| winner);
        place
    }
}
