//! Solving a problem whose regions are weakly coupled (Dean and Lin, 1995).
//!
//! The states by which regions are entered couple them. Each region is solved alone, with a guess at the
//! values of those. Its policy is then an option, and the options give a small problem over only the
//! coupling states, whose values are the next guess. That is policy iteration, so it ends at the optimum.

use std::collections::{BTreeMap, BTreeSet};

use er_lanes::setting::{BadSetting, require};

use super::models::prospects;
use crate::planning::{MOST_SWEEPS, best_action, differs, floor, require_discount, settle};
use crate::{Mdp, Solution};

const MOST_COUPLINGS: usize = 1000;

/// Solves `mdp`, given the number of the region of each state.
pub fn solve_by_regions(mdp: &Mdp, regions: &[u32], discount: f64) -> Result<Solution, BadSetting> {
    require_discount(discount)?;
    require(regions.len() == mdp.states(), "regions", "needs one for each state")?;
    let (mut members, mut couplings) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for (state, &region) in regions.iter().enumerate() {
        members.entry(region).or_default().push(state);
        let onward = (0..mdp.actions())
            .flat_map(|action| mdp.outcomes(state, action))
            .filter(|it| !it.is_terminal);
        couplings.extend(onward.map(|it| it.next as usize).filter(|&next| regions[next] != region));
    }
    let cause = format_args!(
        "{} states join these regions, and the limit is {MOST_COUPLINGS}",
        couplings.len()
    );
    require(couplings.len() <= MOST_COUPLINGS, "regions", cause)?;

    let mut guesses = floor(mdp, discount);
    let (mut values, mut actions, mut local) =
        (guesses.clone(), vec![0; regions.len()], guesses.clone());
    for round in 1..=MOST_SWEEPS {
        for own in members.values() {
            couplings.iter().for_each(|&state| local[state] = guesses[state]);
            settle(own.iter().copied(), &mut local, |state, local| {
                best_action(mdp, state, discount, local).1
            })?;
            own.iter().for_each(|&state| {
                (actions[state], values[state]) = best_action(mdp, state, discount, &local)
            });
        }
        if !couplings.iter().any(|&state| differs(guesses[state], values[state], 1e-11)) {
            return Ok(Solution::greedy(mdp, discount, values, round));
        }
        let models = prospects(
            mdp,
            discount,
            |state| Some(actions[state]),
            |state, next| regions[state] == regions[next],
        );
        settle(couplings.iter().copied(), &mut guesses, |state, guesses| {
            models[state].worth(|exit| guesses[exit])
        })?;
    }
    Err(BadSetting::new("discount", "the regions have not come to agree; lower it"))
}
