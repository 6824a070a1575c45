//! What an option leads to, and planning with that.
//!
//! ```text
//! reward[state]       the discounted reward until it ends
//! exits[state][exit]  the sum, over every length, of discount^length * the chance of ending there then
//! ```

use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use super::{Skill, follow, outline};
use crate::planning::{
    MOST_SWEEPS, SETTLED, best_action, best_values, differs, floor, require_discount,
};
use crate::tuning::BARRED;
use crate::{Automaton, Mdp, Policy, Solution, Sweeps, Transition};

/// The model of an option from one state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Prospect {
    pub reward: f64,
    /// In the order of their states.
    pub exits: Vec<(u32, f64)>,
}

impl Prospect {
    /// That of a state in which the option ends at once.
    pub fn ending_in(state: usize) -> Self {
        Self { reward: 0.0, exits: vec![(state as u32, 1.0)] }
    }

    pub fn scale(&mut self, factor: f64) {
        self.reward *= factor;
        self.exits.iter_mut().for_each(|exit| exit.1 *= factor);
    }

    pub fn add(&mut self, other: &Self, times: f64) {
        self.reward += times * other.reward;
        for &(exit, weight) in &other.exits {
            match self.exits.binary_search_by_key(&exit, |it| it.0) {
                Ok(at) => self.exits[at].1 += times * weight,
                Err(at) => self.exits.insert(at, (exit, times * weight)),
            }
        }
    }

    pub fn worth(&self, value: impl Fn(usize) -> f64) -> f64 {
        self.reward
            + self.exits.iter().map(|&(exit, weight)| weight * value(exit as usize)).sum::<f64>()
    }

    fn differs(&self, new: &Self) -> bool {
        differs(self.reward, new.reward, SETTLED)
            || self.exits.len() != new.exits.len()
            || self.exits.iter().zip(&new.exits).any(|(old, new)| differs(old.1, new.1, SETTLED))
    }
}

/// The prospect from each state in which an `action` is taken. The course goes on wherever it `continues`
/// from one state to the next. The discount is under 1, so this settles.
pub(super) fn prospects(
    mdp: &Mdp,
    discount: f64,
    action: impl Fn(usize) -> Option<usize>,
    continues: impl Fn(usize, usize) -> bool,
) -> Vec<Prospect> {
    let mut all = vec![Prospect::default(); mdp.states()];
    let mut steps: Vec<_> =
        (0..mdp.states()).filter_map(|state| Some((state, action(state)?))).collect();
    for _ in 0..MOST_SWEEPS {
        let mut has_changed = false;
        for &(state, action) in &steps {
            let mut new = Prospect::default();
            for &Transition { probability, next, reward, is_terminal } in
                mdp.outcomes(state, action)
            {
                new.reward += probability * reward;
                match next as usize {
                    _ if is_terminal => {}
                    next if continues(state, next) => new.add(&all[next], probability * discount),
                    next => new.add(&Prospect::ending_in(next), probability * discount),
                }
            }
            has_changed |= all[state].differs(&new);
            all[state] = new;
        }
        if !has_changed {
            break;
        }
        steps.reverse();
    }
    all
}

/// Value iteration over `skills`, and over the `primitives` too if those may be used. An option also stops
/// in a state from which the episode must end.
pub fn plan_with_options(
    mdp: &Mdp,
    skills: &[Skill],
    primitives: bool,
    discount: f64,
    sweeps: Sweeps,
) -> Result<Solution, BadSetting> {
    require_discount(discount)?;
    let skills =
        &skills.iter().map(|skill| skill.clone().planned(mdp)).collect::<Result<Vec<_>, _>>()?;
    let (states, actions) = (mdp.states(), mdp.actions());
    super::check(skills, states, actions)?;
    let is_last = |state| {
        (0..actions).all(|action| mdp.outcomes(state, action).iter().all(|it| it.is_terminal))
    };
    let model = |skill: &Skill| {
        let action = |state| skill.first_action(state).or(skill.next_action(state));
        prospects(mdp, discount, action, |_, next| {
            skill.next_action(next).is_some() && !is_last(next)
        })
    };
    let models: Vec<_> = skills.iter().map(model).collect();

    let paying = |reward| Transition { is_terminal: true, ..Transition::new(1.0, 0, reward) };
    let choices = Mdp::unchecked(states, actions + skills.len(), |state, choice, outcomes| {
        match choice.checked_sub(actions) {
            None if primitives || super::is_stranded(skills, state) => {
                outcomes.extend(mdp.outcomes(state, choice).iter().flat_map(|it| {
                    let onward = (!it.is_terminal)
                        .then(|| Transition::new(it.probability * discount, it.next as usize, 0.0));
                    onward.into_iter().chain([paying(it.probability * it.reward)])
                }))
            }
            Some(skill) if skills[skill].first_action(state).is_some() => {
                let Prospect { reward, exits } = &models[skill][state];
                outcomes.extend(
                    exits
                        .iter()
                        .map(|&(exit, weight)| Transition::new(weight, exit as usize, 0.0))
                        .chain([paying(*reward)]),
                );
            }
            _ => outcomes.push(paying(BARRED)),
        }
    });
    let (values, rounds, reach) = best_values(&choices, 1.0, sweeps, floor(mdp, discount))?;
    let automaton = Automaton::unroll(states, |running, state| {
        follow(skills, actions, running, state, || best_action(&choices, state, 1.0, &values).0)
    });
    let tasks = outline(skills, if primitives { actions } else { 0 });
    Ok(Solution { policy: Policy::Table(automaton.with(values, tasks)), rounds, reach })
}
