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

use crate::tuning::best;
use crate::{Automaton, Decision, Mdp, Policy};

/// Values have settled when none changes by more than this share of itself, or of 1.
pub(crate) const SETTLED: f64 = 1e-14;
/// An action must be better by this share to take the place of another.
const GAIN: f64 = 1e-12;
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
        let decide =
            |(): &mut (), state| Decision::of(best_action(mdp, state, discount, &values).0);
        let automaton = Automaton::unroll(mdp.states(), decide);
        Self {
            policy: Policy::Table(automaton.with(values, Vec::new())),
            rounds,
            reach: Vec::new(),
        }
    }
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
/// the longest way are quickest. Then a state with no way to an end is refused, as it would never settle.
fn undiscounted_start(mdp: &Mdp) -> Result<Vec<f64>, BadSetting> {
    let outcomes = |state| {
        (0..mdp.actions())
            .flat_map(move |action| mdp.outcomes(state, action))
            .filter(|it| it.probability > 0.0)
    };
    let mut can_end = vec![0.0; mdp.states()];
    if (0..mdp.states()).flat_map(outcomes).any(|it| !it.is_terminal && it.reward >= 0.0) {
        return Ok(can_end);
    }
    settle(0..mdp.states(), &mut can_end, |state, can_end| {
        outcomes(state).any(|it| it.is_terminal || can_end[it.next as usize] > 0.0).into()
    })?;
    match can_end.iter().position(|&it| it == 0.0) {
        Some(state) => Err(BadSetting::new(
            "discount",
            format!("no episode can end from state {state}, so this must be under 1"),
        )),
        None => Ok(vec![mdp.least_reward() * mdp.states() as f64; mdp.states()]),
    }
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
