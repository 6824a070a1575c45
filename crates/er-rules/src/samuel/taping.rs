//! One step of a rule set, written on a tape. Every rule is tried in turn.

use er_lanes::Real;
use er_lanes::tape::{Tape, Taped, Term};

use super::RuleSet;
use crate::agent::REST;
use crate::vocabulary::{Level, Ruler};
use crate::{Rule, Vocabulary, Word};

impl RuleSet {
    /// The outputs that a [`RuleAgent`](crate::RuleAgent) for these `words` would give for these `inputs`.
    pub fn record(&self, tape: &Tape, words: &Vocabulary, inputs: &[Term]) -> Vec<Term> {
        let number = |value: f32| Taped::splat(tape, value);
        let level = |(input, word): (_, &Word)| {
            let level = word.ruler().rounded(Taped::read(tape, input)) - Ruler::ROUNDER;
            Taped::select(level.equals(number(word.levels().into())), number(0.0), level)
        };
        let levels: Vec<_> = inputs.iter().zip(&words.inputs).map(level).collect();
        let misses = |rule: &Rule| {
            let mut misses = number(if rule.conditions.is_empty() { 0.5 } else { 0.0 });
            for &(input, test) in &rule.conditions {
                let all: Vec<Level> = (0..words.inputs[input].levels()).collect();
                let runs = all.chunk_by(|&a, &b| test.holds(a) == test.holds(b));
                for run in runs.filter(|run| !test.holds(run[0])) {
                    let [low, high] = [run[0], run[run.len() - 1]].map(|end| number(end.into()));
                    let fails = low.at_most(levels[input]) & levels[input].at_most(high);
                    misses = Taped::select(fails, misses + 1.0, misses);
                }
            }
            misses
        };
        // Strongest first, so that a later rule wins only with fewer misses.
        let mut rules: Vec<_> = self.rules.iter().collect();
        rules.sort_by(|a, b| (b.strength + 0.0).total_cmp(&(a.strength + 0.0)));
        let mut best = vec![[number(f32::MAX), number(REST)]; words.outputs.len()];
        for rule in rules {
            let misses = misses(rule);
            for &(output, level) in &rule.actions {
                let own = [misses, number(words.outputs[output].ruler().share(level))];
                let wins = misses.below(best[output][0]);
                best[output] = [0, 1].map(|at| Taped::select(wins, own[at], best[output][at]));
            }
        }
        best.into_iter().map(|[_, output]| output.term).collect()
    }
}
