//! HEXQ (Hengst, 2002), which finds its own hierarchy.
//!
//! It acts at random for a while, and finds [levels] in what happens. Each level then learns the way
//! to each of its exits, with the exits of the level below as its actions:
//!
//! ```text
//! value(action)         = that of the way to it, a level down + table[place][action]
//! table[place][action] moves towards the reward of its last step + the value of the rest of the way
//! ```
//!
//! The sum holds only without a discount. If a step shows that an exit was missed, it starts again with that.
//! An episode that times out suggests the same, so the one after it is random.

mod levels;

use std::collections::BTreeMap;

use er_lanes::setting::{BadSetting, require, require_within};
use serde::{Deserialize, Serialize};

use self::levels::{Level, Step};
use crate::tuning::{BARRED, best};
use crate::{Agent, Automaton, Decision, Environment, Episode, Node, Policy, Tuning};

const MOST_STATES: usize = 20_000;

/// A learner that makes a level of each variable of its state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hexq {
    tuning: Tuning,
    actions: usize,
    names: Vec<String>,
    /// The value of each variable in every state.
    variables: Vec<Vec<u32>>,
    /// How many more episodes are random.
    survey: u64,
    /// Their steps and any later surprises, with how often each has happened.
    record: BTreeMap<Step, u32>,
    is_stale: bool,
    levels: Vec<Level>,
    cut_offs: u64,
}

/// What a level is doing: going to the exit with this index, or at the top, the whole task.
#[derive(Clone, Copy)]
struct Errand {
    level: usize,
    exit: Option<usize>,
}

impl Hexq {
    /// One with these `variables`, each a name and its value in every state, which first acts at random for
    /// a `survey` of this many episodes.
    pub fn new(
        variables: Vec<(String, Vec<u32>)>,
        actions: usize,
        survey: u64,
        tuning: Tuning,
    ) -> Result<Self, BadSetting> {
        tuning.check()?;
        require(
            tuning.discount == 1.0,
            "discount",
            "HEXQ adds its levels' values up, so this must be 1",
        )?;
        require_within("survey", survey, 1..=u64::MAX)?;
        let (names, variables): (Vec<_>, Vec<_>) = variables.into_iter().unzip();
        let states = variables.first().map_or(0, Vec::len);
        let fits =
            (1..=MOST_STATES).contains(&states) && variables.iter().all(|it| it.len() == states);
        require(
            fits,
            "kind",
            format_args!(
                "HEXQ needs from 1 to {MOST_STATES} states, with a value of each variable"
            ),
        )?;
        Ok(Self {
            tuning,
            actions,
            names,
            variables,
            survey,
            record: BTreeMap::new(),
            is_stale: true,
            levels: Vec::new(),
            cut_offs: 0,
        })
    }

    /// For each level that it has found, from the bottom: its variable's name, and how many exits it has.
    pub fn levels(&self) -> impl Iterator<Item = (&str, usize)> {
        self.levels.iter().map(|level| (self.names[level.variable].as_str(), level.exits.len()))
    }

    /// The errand of going to an `action` of a `level`, unless that is a primitive one.
    fn below(level: usize, action: usize) -> Option<Errand> {
        Some(Errand { level: level.checked_sub(1)?, exit: Some(action) })
    }

    /// The action of an errand's exit, if a `state` is in its place.
    fn arrival(&self, Errand { level, exit }: Errand, state: usize) -> Option<usize> {
        let (place, action) = self.levels[level].exits[exit?];
        (self.levels[level].place(state) == place).then_some(action)
    }

    /// The value of each action of the place of a `state`, for an errand that is in its region.
    fn row(&self, Errand { level, exit }: Errand, state: usize) -> impl Iterator<Item = f64> {
        let (own, place) = (&self.levels[level], self.levels[level].place(state));
        let table = &own.tables[exit.map_or(0, |exit| own.ways[exit])][own.offsets[place]..];
        own.actions[place].iter().zip(table).map(move |(&action, rest)| {
            match own.exit(place, action) {
                Some(_) => BARRED,
                None => rest + self.value(Self::below(level, action), state),
            }
        })
    }

    fn value(&self, errand: Option<Errand>, state: usize) -> f64 {
        let Some(errand) = errand else { return 0.0 };
        match self.arrival(errand, state) {
            Some(action) => self.value(Self::below(errand.level, action), state),
            None => {
                Some(best(self.row(errand, state)).1).filter(|&value| value > BARRED).unwrap_or(0.0)
            }
        }
    }

    fn step(action: usize, episode: &mut Episode<impl Environment>) -> Step {
        let (state, reward) = (episode.state(), episode.step(action).to_bits());
        Step { state, action, next: episode.state(), reward, is_terminal: episode.is_terminal() }
    }

    fn wander(&mut self, episode: &mut Episode<impl Environment>) {
        let step = Self::step(episode.stream.index(self.actions), episode);
        let count = self.record.entry(step).or_default();
        (self.is_stale, *count) = (self.is_stale || *count == 0, count.saturating_add(1));
    }

    /// Does an errand. If it arrives, it returns the primitive action that takes its exit.
    fn run(&mut self, errand: Errand, episode: &mut Episode<impl Environment>) -> Option<usize> {
        let (Errand { level, exit }, began, mut row) = (errand, episode.steps(), Vec::new());
        while !episode.is_over() {
            let (state, place) = (episode.state(), self.levels[level].place(episode.state()));
            if let Some(action) = self.arrival(errand, state) {
                return Self::below(level, action)
                    .map_or(Some(action), |below| self.run(below, episode));
            }
            if exit.is_some() && episode.steps() - began >= self.tuning.longest {
                self.cut_offs += 1;
                return None;
            }
            row.clear();
            row.extend(self.row(errand, state));
            if row.iter().all(|&value| value == BARRED) {
                self.wander(episode);
                exit.is_none().then_some(())?;
                continue;
            }
            let choice = self.tuning.choose(&mut row, &mut episode.stream);
            let action = self.levels[level].actions[place][choice];
            let Some(last) =
                Self::below(level, action).map_or(Some(action), |below| self.run(below, episode))
            else {
                exit.is_none().then_some(())?;
                continue;
            };
            let (step, own) = (Self::step(last, episode), &self.levels[level]);
            let has_strayed = step.is_terminal
                || own.contexts[step.state] != own.contexts[step.next]
                || own.region(step.state) != own.region(step.next);
            if exit.is_some() && has_strayed {
                self.is_stale |= self.record.insert(step, 1).is_none();
                return None;
            }
            let target = f64::from_bits(step.reward)
                + if step.is_terminal { 0.0 } else { self.value(Some(errand), step.next) };
            let own = &mut self.levels[level];
            self.tuning.nudge(
                &mut own.tables[exit.map_or(0, |exit| own.ways[exit])][own.offsets[place] + choice],
                target,
            );
        }
        None
    }

    fn top(&self) -> Option<Errand> {
        Some(Errand { level: self.levels.len().checked_sub(1)?, exit: None })
    }

    /// The action that an errand comes to in a `state`. Its task is the lowest level that has yet to arrive.
    fn decide(&self, errand: Errand, state: usize, mut task: usize) -> Decision {
        let action = self.arrival(errand, state).or_else(|| {
            task = self.levels.len() - 1 - errand.level;
            let own = &self.levels[errand.level];
            own.actions[own.place(state)].get(best(self.row(errand, state)).0).copied()
        });
        match action.map(|action| (action, Self::below(errand.level, action))) {
            Some((_, Some(below))) => self.decide(below, state, task),
            last => Decision { task, ..Decision::of(last.map_or(0, |it| it.0)) },
        }
    }
}

impl Agent for Hexq {
    fn learn(&mut self, episode: &mut Episode<impl Environment>) {
        let top = self.top().filter(|_| self.survey == 0);
        if let Some(top) = top {
            self.run(top, episode);
            self.tuning.end_episode();
        }
        while !episode.is_over() {
            self.wander(episode);
        }
        let is_lost = top.is_some() && !episode.is_terminal();
        self.survey = self.survey.saturating_sub(1) + u64::from(is_lost);
        if self.survey == 0 && std::mem::take(&mut self.is_stale) {
            let found =
                levels::find(&self.variables, self.actions, &self.record, self.tuning.initial);
            if !found.iter().map(Level::shape).eq(self.levels.iter().map(Level::shape)) {
                self.levels = found;
            }
        }
    }

    fn policy(&self) -> Policy {
        let (states, depth) = (self.variables[0].len(), self.levels.len());
        let automaton = Automaton::unroll(states, |(): &mut (), state| {
            self.top().map(|top| self.decide(top, state, 0)).unwrap_or_default()
        });
        let node = |(task, level): (usize, &Level)| Node {
            name: format!(
                "{}{}",
                self.names[level.variable],
                if task == 0 { String::new() } else { format!(", {} exits", level.exits.len()) }
            ),
            calls: (task + 1..depth).take(1).collect(),
            actions: (0..self.actions).filter(|_| task + 1 == depth).collect(),
        };
        let values = (0..states).map(|state| self.value(self.top(), state));
        Policy::Table(
            automaton
                .with(values.collect(), self.levels.iter().rev().enumerate().map(node).collect()),
        )
    }

    fn size(&self) -> usize {
        self.levels.iter().flat_map(|level| &level.tables).map(Vec::len).sum()
    }

    fn cut_offs(&self) -> Vec<(&str, u64)> {
        [("the way to an exit", self.cut_offs)].into_iter().filter(|it| it.1 > 0).collect()
    }
}
