//! Dynamic programming: the best values and actions of a known [`Mdp`].
//!
//! ```text
//! value iteration   value[state] = the highest backup of any action, until nothing changes
//! policy iteration  value[state] = the backup of its action, until nothing changes; then take the best
//!                   actions, and repeat until they are the same
//! ```

use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tuning::{BARRED, best};
use crate::{Automaton, Decision, Mdp, Policy, Transition};

/// Values have settled when none changes by more than this share of itself, or of 1.
pub(crate) const SETTLED: f64 = 1e-14;
/// An action must be better by this share to take the place of another.
const GAIN: f64 = 1e-12;
const FAR: f64 = 1e12;
/// Enough for a discount of 0.9999.
pub(crate) const MOST_SWEEPS: usize = 400_000;

/// The order in which value iteration updates states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sweeps {
    /// One after another, forwards and backwards in turn, up from the least that they could be worth.
    InPlace,
    /// All at once, from zero, as in textbooks. It takes more sweeps.
    Synchronous,
}

/// What planning finds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solution {
    /// The best policy.
    pub policy: Policy,
    /// How many sweeps it took, or how many rounds of improvement.
    pub rounds: usize,
    /// After each synchronous sweep, until that stops growing, how many states have a value other than zero.
    pub reach: Vec<usize>,
}

impl Solution {
    pub(crate) fn greedy(mdp: &Mdp, discount: f64, values: Vec<f64>, rounds: usize) -> Self {
        let actions = best_actions(mdp, discount, &values);
        let automaton =
            Automaton::unroll(mdp.states(), |(): &mut (), state| Decision::of(actions[state]));
        Self {
            policy: Policy::Table(automaton.with(values, Vec::new())),
            rounds,
            reach: Vec::new(),
        }
    }
}

/// Of each state's best actions, one that leads towards an end if any does. Going round in circles can be worth as
/// much: with no discount, or so far from a reward that rounding hides it.
fn best_actions(mdp: &Mdp, discount: f64, values: &[f64]) -> Vec<usize> {
    let is_best = |pair: usize| {
        let (state, action) = (pair / mdp.actions(), pair % mdp.actions());
        mdp.backup(state, action, discount, values) >= values[state] - GAIN * values[state].abs()
    };
    let are_best: Vec<_> = (0..mdp.states() * mdp.actions()).map(is_best).collect();
    let is_open = |state: usize, action: usize| are_best[state * mdp.actions() + action];
    let distances = distances(mdp, is_open);
    let choose = |state: usize| {
        let left = |it: &Transition| if it.is_terminal { 0.0 } else { distances[it.next as usize] };
        let progress = |action| {
            let outcomes = mdp.outcomes(state, action).iter();
            let is_a_way = is_open(state, action)
                && outcomes.clone().any(|it| it.probability > 0.0 && left(it) < distances[state]);
            if is_a_way {
                -outcomes.map(|it| it.probability * left(it)).sum::<f64>()
            } else {
                BARRED
            }
        };
        if distances[state] == FAR {
            best_action(mdp, state, discount, values).0
        } else {
            best((0..mdp.actions()).map(progress)).0
        }
    };
    (0..mdp.states()).map(choose).collect()
}

/// The fewest steps in which each state could come to an end by the actions that are open, or else [`FAR`].
fn distances(mdp: &Mdp, is_open: impl Fn(usize, usize) -> bool) -> Vec<f64> {
    let mut distances = vec![FAR; mdp.states()];
    let nearest = |state, distances: &[f64]| {
        let outcomes = (0..mdp.actions())
            .filter(|&action| is_open(state, action))
            .flat_map(|action| mdp.outcomes(state, action));
        let steps =
            |it: &Transition| if it.is_terminal { 1.0 } else { 1.0 + distances[it.next as usize] };
        outcomes.filter(|it| it.probability > 0.0).map(steps).fold(FAR, f64::min)
    };
    // Any that it has not reached by the limit count as having no way.
    settle(0..mdp.states(), &mut distances, nearest).ok();
    distances
}

#[inline]
pub(crate) fn best_action(mdp: &Mdp, state: usize, discount: f64, values: &[f64]) -> (usize, f64) {
    best((0..mdp.actions()).map(|action| mdp.backup(state, action, discount, values)))
}

#[inline]
pub(crate) fn differs(old: f64, new: f64, share: f64) -> bool {
    (new - old).abs() > share * new.abs().max(1.0)
}

pub(crate) fn require_discount(discount: f64) -> Result<(), BadSetting> {
    require(
        (0.0..1.0).contains(&discount),
        "discount",
        "this method needs one from 0 to just under 1",
    )
}

fn unsettled() -> BadSetting {
    BadSetting::new(
        "discount",
        format!("the values have not settled after {MOST_SWEEPS} sweeps; lower it"),
    )
}

/// Gives each of the `states` its `worth` in place, until none changes. Returns the number of sweeps.
pub(crate) fn settle(
    states: impl DoubleEndedIterator<Item = usize> + Clone,
    values: &mut [f64],
    worth: impl Fn(usize, &[f64]) -> f64,
) -> Result<usize, BadSetting> {
    for sweep in 1..=MOST_SWEEPS {
        let mut has_changed = false;
        let update = |state| {
            let new = worth(state, values);
            has_changed |= differs(std::mem::replace(&mut values[state], new), new, SETTLED);
        };
        if sweep % 2 == 0 {
            states.clone().rev().for_each(update)
        } else {
            states.clone().for_each(update)
        }
        if !has_changed {
            return Ok(sweep);
        }
    }
    Err(unsettled())
}

/// Values that none is below, with a `discount` under 1.
pub(crate) fn floor(mdp: &Mdp, discount: f64) -> Vec<f64> {
    vec![mdp.least_reward() / (1.0 - discount); mdp.states()]
}

/// Values to start from with no discount. If every step but the last has a cost, any will do, and those of
/// the longest way are quickest. It refuses the plainest cases in which they would never settle.
fn undiscounted_start(mdp: &Mdp) -> Result<Vec<f64>, BadSetting> {
    let actions = |state| {
        (0..mdp.actions())
            .map(move |action| mdp.outcomes(state, action).iter().filter(|it| it.probability > 0.0))
    };
    let refuse = |what: &str, state: Option<usize>| {
        state.map_or(Ok(()), |state| {
            Err(BadSetting::new(
                "discount",
                format!("{what} from state {state}, so this must be under 1"),
            ))
        })
    };
    let mut pays = vec![1.0; mdp.states()];
    settle(0..mdp.states(), &mut pays, |state, pays| {
        actions(state)
            .any(|mut outcomes| {
                outcomes
                    .all(|it| !it.is_terminal && it.reward > 0.0 && pays[it.next as usize] > 0.0)
            })
            .into()
    })?;
    refuse("rewards can go on for ever", pays.iter().position(|&it| it > 0.0))?;
    if (0..mdp.states()).flat_map(actions).flatten().any(|it| !it.is_terminal && it.reward >= 0.0) {
        return Ok(vec![0.0; mdp.states()]);
    }
    refuse("no episode can end", distances(mdp, |_, _| true).iter().position(|&it| it == FAR))?;
    Ok(vec![mdp.least_reward() * mdp.states() as f64; mdp.states()])
}

/// Solves `mdp`. With no discount, it fails if some value is unbounded.
pub fn value_iteration(mdp: &Mdp, discount: f64, sweeps: Sweeps) -> Result<Solution, BadSetting> {
    require_within("discount", discount, 0.0..=1.0)?;
    let start = if discount < 1.0 { floor(mdp, discount) } else { undiscounted_start(mdp)? };
    let (values, rounds, reach) = best_values(mdp, discount, sweeps, start)?;
    Ok(Solution { reach, ..Solution::greedy(mdp, discount, values, rounds) })
}

/// With the [`rounds`](Solution::rounds) and the [`reach`](Solution::reach). Sweeps in place start from these `values`.
pub(crate) fn best_values(
    mdp: &Mdp,
    discount: f64,
    sweeps: Sweeps,
    mut values: Vec<f64>,
) -> Result<(Vec<f64>, usize, Vec<usize>), BadSetting> {
    let worth = |state, values: &[f64]| best_action(mdp, state, discount, values).1;
    if sweeps == Sweeps::InPlace {
        let rounds = settle(0..mdp.states(), &mut values, worth)?;
        return Ok((values, rounds, Vec::new()));
    }
    let (mut values, mut reach) = (vec![0.0; mdp.states()], Vec::new());
    for sweep in 1..=MOST_SWEEPS {
        let new: Vec<_> = (0..mdp.states()).map(|state| worth(state, &values)).collect();
        let reached = new.iter().filter(|&&value| value != 0.0).count();
        reach
            .extend((reach.len() + 1 == sweep && reach.last() < Some(&reached)).then_some(reached));
        if !values.iter().zip(&new).any(|(&old, &new)| differs(old, new, SETTLED)) {
            return Ok((new, sweep, reach));
        }
        values = new;
    }
    Err(unsettled())
}

/// Solves `mdp` by Howard's method. It needs a discount.
pub fn policy_iteration(mdp: &Mdp, discount: f64) -> Result<Solution, BadSetting> {
    require_discount(discount)?;
    let (mut values, mut actions) = (floor(mdp, discount), vec![0; mdp.states()]);
    for round in 1..=MOST_SWEEPS {
        settle(0..mdp.states(), &mut values, |state, values| {
            mdp.backup(state, actions[state], discount, values)
        })?;
        let mut is_stable = true;
        for (state, action) in actions.iter_mut().enumerate() {
            let (better, worth) = best_action(mdp, state, discount, &values);
            if better != *action && differs(values[state], worth, GAIN) {
                (*action, is_stable) = (better, false);
            }
        }
        if is_stable {
            return Ok(Solution::greedy(mdp, discount, values, round));
        }
    }
    Err(unsettled())
}
