//! What a policy can expect, worked out with no sampling.

use std::collections::HashMap;

use crate::{Policy, Walk};

/// Episodes are followed until this share of them is left.
const NEGLIGIBLE: f64 = 1e-15;

/// Means over all of a policy's episodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Expectation {
    /// The sum of the rewards.
    pub total: f64,
    /// The same, discounted.
    pub discounted: f64,
    /// The number of steps.
    pub steps: f64,
    /// The share that end before they time out.
    pub ended: f64,
}

/// A state, with the policy in one of its modes.
#[derive(Default)]
struct Situation {
    reward: f64,
    ending: f64,
    /// The situations that can follow, with their chances.
    next: Vec<(usize, f64)>,
}

impl Walk<'_> {
    /// That of a `policy`, if it is a table. It follows the chance of every situation, step by step.
    pub fn expect(&self, policy: &Policy, discount: f64) -> Option<Expectation> {
        let Policy::Table(automaton) = policy else { return None };
        let (mut numbers, mut found) = (HashMap::new(), Vec::new());
        let mut number = |key, found: &mut Vec<_>| {
            *numbers.entry(key).or_insert_with(|| {
                found.push(key);
                found.len() - 1
            })
        };
        let mut shares: Vec<_> = self
            .mdp
            .starts()
            .map(|(state, chance)| (number((state, 0), &mut found), chance))
            .collect();
        let mut situations = Vec::new();
        while let Some(&(state, mode)) = found.get(situations.len()) {
            let (decision, mut situation) =
                (automaton.decide(mode, self.look_of(state)), Situation::default());
            for it in self.mdp.outcomes(state, decision.action) {
                situation.reward += it.probability * it.reward;
                if it.is_terminal {
                    situation.ending += it.probability;
                } else {
                    situation.next.push((
                        number((it.next as usize, decision.mode), &mut found),
                        it.probability,
                    ));
                }
            }
            situations.push(situation);
        }

        let (mut sum, mut weight) = (Expectation::default(), 1.0);
        let (mut coming, mut reached) = (vec![0.0; situations.len()], Vec::new());
        for _ in 0..self.limit {
            let (mut alive, mut reward) = (0.0, 0.0);
            for &(at, share) in &shares {
                (alive, reward) = (alive + share, reward + share * situations[at].reward);
                sum.ended += share * situations[at].ending;
                for &(next, chance) in situations[at].next.iter().filter(|it| share * it.1 > 1e-30)
                {
                    reached.extend((coming[next] == 0.0).then_some(next));
                    coming[next] += share * chance;
                }
            }
            (sum.total, sum.discounted, sum.steps) =
                (sum.total + reward, sum.discounted + weight * reward, sum.steps + alive);
            if alive < NEGLIGIBLE {
                break;
            }
            weight *= discount;
            shares.clear();
            shares.extend(reached.drain(..).map(|at| (at, std::mem::take(&mut coming[at]))));
        }
        Some(sum)
    }
}
