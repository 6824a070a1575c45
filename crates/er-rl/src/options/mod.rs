//! Options: courses of action that last many steps (Sutton, Precup and Singh, 1999).

mod discovery;
mod interruption;
mod learner;
mod models;
mod regions;

use er_lanes::setting::{BadSetting, require};
use serde::{Deserialize, Serialize};

pub use self::interruption::Simulator;
pub use self::learner::{OptionSettings, OptionUpdate, Options};
pub use self::models::plan_with_options;
pub use self::regions::solve_by_regions;
use crate::planning::settle;
use crate::table::Table;
use crate::tuning::best;
use crate::{Decision, Mdp, Node};

/// What reaching a subgoal is worth a step earlier, whatever the task's own discount.
const HASTE: f64 = 0.9;

/// An option. Rust has the word already.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    name: String,
    /// By state.
    starts: Vec<bool>,
    ends: Vec<bool>,
    way: Way,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Way {
    /// The action in each state.
    Given(Vec<u32>),
    /// Towards these `goals`. Each value is the chance of reaching one, discounted by [`HASTE`].
    Learned { goals: Vec<bool>, values: Table, is_salient: bool },
}

impl Skill {
    /// One that, among this many `states`, `starts` and `ends` where those hold and takes that `action`.
    /// It takes at least one step.
    pub fn new(
        name: &str,
        states: usize,
        starts: impl Fn(usize) -> bool,
        ends: impl Fn(usize) -> bool,
        action: impl Fn(usize) -> usize,
    ) -> Self {
        let way = Way::Given((0..states).map(|state| action(state) as u32).collect());
        Self {
            name: name.to_owned(),
            starts: (0..states).map(starts).collect(),
            ends: (0..states).map(ends).collect(),
            way,
        }
    }

    /// The same, but it learns from every step which of the `actions` lead to a `goal`, where it also ends.
    /// It runs only where it knows a way. States with one number in the `view`, if that is not empty, are alike to it.
    #[must_use]
    pub fn learning(mut self, goal: impl Fn(usize) -> bool, actions: usize, view: &[u32]) -> Self {
        let goals: Vec<_> = (0..self.ends.len()).map(goal).collect();
        self.ends.iter_mut().zip(&goals).for_each(|(ends, &is_goal)| *ends |= is_goal);
        let values = Table::new(goals.len(), view, |_| true, actions, 0.0);
        Self { way: Way::Learned { goals, values, is_salient: false }, ..self }
    }

    /// Makes the goal of one that is learning a salient event, which [pays](OptionSettings::curiosity)
    /// while it is still a surprise.
    #[must_use]
    pub fn salient(mut self) -> Self {
        if let Way::Learned { is_salient, .. } = &mut self.way {
            *is_salient = true;
        }
        self
    }

    /// Gives one that is learning the best way to its goal in `mdp`, as if no episode ever ended.
    /// It runs only where there is one.
    pub fn planned(self, mdp: &Mdp) -> Result<Self, BadSetting> {
        self.check(mdp.states(), mdp.actions())?;
        let Way::Learned { goals, .. } = &self.way else { return Ok(self) };
        let choose = |state, values: &[f64]| {
            let worth = |action| {
                mdp.outcomes(state, action)
                    .iter()
                    .map(|it| it.probability * HASTE * values[it.next as usize])
                    .sum()
            };
            best((0..mdp.actions()).map(worth))
        };
        let mut values: Vec<_> = goals.iter().map(|&is_goal| f64::from(is_goal)).collect();
        // Far from the goal, values are tiny but still tell the way.
        values.iter_mut().for_each(|value| *value *= 1e200);
        settle(
            (0..goals.len()).filter(|&state| !self.ends[state]),
            &mut values,
            |state, values| choose(state, values).1,
        )?;
        let way =
            Way::Given((0..goals.len()).map(|state| choose(state, &values).0 as u32).collect());
        let has_way = |state: usize| !goals[state] && choose(state, &values).1 > 0.0;
        let starts = (0..goals.len()).map(|state| self.starts[state] && has_way(state)).collect();
        let ends = (0..goals.len()).map(|state| self.ends[state] || !has_way(state)).collect();
        Ok(Self { way, starts, ends, ..self })
    }

    fn check(&self, states: usize, actions: usize) -> Result<(), BadSetting> {
        let has_actions = match &self.way {
            Way::Given(own) => own.iter().all(|&action| (action as usize) < actions),
            Way::Learned { values, .. } => values.row(0).count() == actions,
        };
        require(
            self.starts.len() == states && has_actions,
            "",
            format_args!("`{}` is for other states or actions", self.name),
        )
    }

    /// Its action in a `state`, if it knows one.
    fn action(&self, state: usize) -> Option<usize> {
        match &self.way {
            Way::Given(actions) => Some(actions[state] as usize),
            Way::Learned { goals, values, .. } => Some(best(values.row(state)))
                .filter(|it| it.1 > 0.0 && !goals[state])
                .map(|it| it.0),
        }
    }

    /// The same, if it can start there.
    fn first_action(&self, state: usize) -> Option<usize> {
        self.starts[state].then(|| self.action(state))?
    }

    /// The same, if it goes on there.
    fn next_action(&self, state: usize) -> Option<usize> {
        (!self.ends[state]).then(|| self.action(state))?
    }

    /// Learns its way from one step. Returns how much of a surprise that was, if it was a salient event.
    fn watch(
        &mut self,
        state: usize,
        action: usize,
        (next, is_terminal): (usize, bool),
        rate: f64,
    ) -> f64 {
        let Way::Learned { goals, values, is_salient } = &mut self.way else { return 0.0 };
        if goals[state] || self.ends[state] && !self.starts[state] {
            return 0.0;
        }
        let surprise = 1.0 - values.get(state, action) / HASTE;
        let rest = if is_terminal || self.ends[next] {
            f64::from(goals[next])
        } else {
            best(values.row(next)).1
        };
        values.nudge(state, action, HASTE * rest, rate);
        if *is_salient && goals[next] { surprise } else { 0.0 }
    }
}

/// A choice is one of the `actions`, or else one of the skills that are numbered after them. This is what
/// the `running` choice does in a `state`, or what one does that is `chosen` there if that has ended.
fn follow(
    skills: &[Skill],
    actions: usize,
    running: &mut Option<usize>,
    state: usize,
    chosen: impl FnOnce() -> usize,
) -> Decision {
    let going_on = running.and_then(|skill| Some((skill, skills[skill].next_action(state)?)));
    let (skill, action) =
        going_on.map(|(skill, action)| (Some(skill), action)).unwrap_or_else(|| {
            let choice = chosen();
            let skill = choice.checked_sub(actions);
            (skill, skill.map_or(choice, |skill| skills[skill].action(state).unwrap_or(0)))
        });
    *running = skill;
    Decision { task: skill.map_or(0, |skill| skill + 1), ..Decision::of(action) }
}

/// A root that chooses between the `skills` and these `primitives`.
fn outline(skills: &[Skill], primitives: usize) -> Vec<Node> {
    let root = Node {
        name: "root".to_owned(),
        calls: (1..=skills.len()).collect(),
        actions: (0..primitives).collect(),
    };
    let own = skills.iter().map(|skill| {
        let taken = (0..skills[0].starts.len())
            .filter_map(|state| skill.first_action(state).or(skill.next_action(state)));
        let actions = taken.collect::<std::collections::BTreeSet<_>>().into_iter().collect();
        Node { name: skill.name.clone(), calls: Vec::new(), actions }
    });
    [root].into_iter().chain(own).collect()
}

fn is_stranded(skills: &[Skill], state: usize) -> bool {
    skills.iter().all(|skill| skill.first_action(state).is_none())
}

fn check(skills: &[Skill], states: usize, actions: usize) -> Result<(), BadSetting> {
    crate::require_room("option", states.saturating_mul(actions + skills.len()))?;
    skills.iter().enumerate().try_for_each(|(index, skill)| {
        skill.check(states, actions).map_err(|bad| bad.under(format!("option.{index}")))
    })
}
