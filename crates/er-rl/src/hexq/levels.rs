//! Finding a hierarchy in a record of steps.
//!
//! Variables are ordered by how often they change, and each is a level. A level's places are the regions of
//! the one below with each value of its own variable, and its actions are the exits of the one below. An
//! exit is an action in a place that can change a slower variable, end the episode, have results that
//! depend on a slower variable, or leave its region. From all of a region, all its exits can be reached.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::table::number;

/// Results are taken to differ between two settings of the slower variables only with this many of each.
const EVIDENCE: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Step {
    pub state: usize,
    pub action: usize,
    pub next: usize,
    /// The bits of an `f64`.
    pub reward: u64,
    pub is_terminal: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Level {
    pub variable: usize,
    /// By state: its place, and a number for the values of its slower variables.
    pub places: Vec<u32>,
    pub contexts: Vec<u32>,
    /// By place: its region, its actions, and where those begin in a table of the region.
    pub regions: Vec<u32>,
    pub actions: Vec<Vec<usize>>,
    pub offsets: Vec<usize>,
    /// The place and the action of each, in order.
    pub exits: Vec<(usize, usize)>,
    /// By exit, the index of the table of the way to it.
    pub ways: Vec<usize>,
    pub tables: Vec<Vec<f64>>,
}

/// The levels, fastest first, for `variables` that each give their value in every state.
pub(super) fn find(
    variables: &[Vec<u32>],
    actions: usize,
    record: &BTreeMap<Step, u32>,
    initial: f64,
) -> Vec<Level> {
    let changes = |own: &[u32]| -> u64 {
        record
            .iter()
            .filter(|(it, _)| own[it.state] != own[it.next])
            .map(|(_, &count)| u64::from(count))
            .sum()
    };
    let mut order: Vec<_> = (0..variables.len()).collect();
    order.sort_by_cached_key(|&variable| std::cmp::Reverse(changes(&variables[variable])));

    let (mut levels, mut steps) = (
        Vec::<Level>::new(),
        record.iter().map(|(&step, &count)| (step, count)).collect::<Vec<_>>(),
    );
    for (rank, &variable) in order.iter().enumerate() {
        let (states, below) = (0..variables[variable].len(), levels.last());
        let region_below = |state| below.map_or(0, |below| below.region(state));
        let (places, count) = number(
            states.clone().map(|state| Some((region_below(state), variables[variable][state]))),
        );
        let slower = |state: usize| {
            Some(order[rank + 1..].iter().map(|&it| variables[it][state]).collect::<Vec<_>>())
        };
        let mut level = Level {
            variable,
            contexts: number(states.clone().map(slower)).0,
            actions: vec![Vec::new(); count],
            places,
            ..Level::default()
        };
        let mut offered =
            BTreeMap::<_, Vec<_>>::from([(0, (0..actions).filter(|_| below.is_none()).collect())]);
        for (below, (exit, &(place, _))) in
            below.iter().flat_map(|below| below.exits.iter().enumerate().map(move |it| (below, it)))
        {
            offered.entry(below.regions[place]).or_default().push(exit);
        }
        states.for_each(|state| {
            level.actions[level.places[state] as usize] =
                offered.get(&region_below(state)).cloned().unwrap_or_default()
        });

        let is_top = rank + 1 == order.len();
        if is_top {
            level.regions = vec![0; count]
        } else {
            level.divide(&steps)
        }
        level.make_tables(is_top, rank == 0, initial);
        steps.retain_mut(|(step, _)| {
            level
                .exit(level.place(step.state), step.action)
                .map(|exit| step.action = exit)
                .is_some()
        });
        levels.push(level);
    }
    levels
}

impl Level {
    /// All that makes it what it is, apart from what it has learned.
    pub fn shape(&self) -> impl PartialEq {
        (self.variable, &self.regions, &self.exits)
    }

    pub fn place(&self, state: usize) -> usize {
        self.places[state] as usize
    }

    pub fn region(&self, state: usize) -> u32 {
        self.regions[self.place(state)]
    }

    pub fn exit(&self, place: usize, action: usize) -> Option<usize> {
        self.exits.binary_search(&(place, action)).ok()
    }

    /// The actions that are exits whatever the regions are.
    fn unpredictable(&self, steps: &[(Step, u32)]) -> BTreeSet<(usize, usize)> {
        let (mut exits, mut results) =
            (BTreeSet::new(), BTreeMap::<_, BTreeMap<_, (u32, BTreeSet<_>)>>::new());
        for (step, count) in steps {
            let (pair, context) =
                ((self.place(step.state), step.action), self.contexts[step.state]);
            exits.extend((step.is_terminal || context != self.contexts[step.next]).then_some(pair));
            let (total, seen) = results.entry(pair).or_default().entry(context).or_default();
            *total += count;
            seen.insert((self.place(step.next), step.reward));
        }
        for (pair, by_context) in results {
            let sure: BTreeSet<_> =
                by_context.into_values().filter(|it| it.0 >= EVIDENCE).map(|it| it.1).collect();
            exits.extend(
                sure.iter()
                    .any(|one| sure.iter().any(|other| one.is_disjoint(other)))
                    .then_some(pair),
            );
        }
        exits
    }

    /// Finds its exits and its regions.
    fn divide(&mut self, steps: &[(Step, u32)]) {
        let (mut exits, count) = (self.unpredictable(steps), self.actions.len());
        loop {
            let roads =
                steps.iter().map(|(it, _)| (self.place(it.state), it.action, self.place(it.next)));
            let roads: BTreeSet<_> =
                roads.filter(|&(from, action, _)| !exits.contains(&(from, action))).collect();
            let (mut onward, mut back) = (vec![Vec::new(); count], vec![Vec::new(); count]);
            for &(from, _, to) in &roads {
                onward[from].push(to);
                back[to].push(from);
            }
            // A connected part is one region if it can be, and otherwise each strongly connected part of it is.
            let mut heads = vec![None; count];
            for place in 0..count {
                if heads[place].is_some() {
                    continue;
                }
                let part = reach(place, &[&onward, &back]);
                let is_whole = exits
                    .iter()
                    .filter(|exit| part.contains(&exit.0))
                    .all(|exit| reach(exit.0, &[&back]) == part);
                let members = if is_whole {
                    part
                } else {
                    &reach(place, &[&onward]) & &reach(place, &[&back])
                };
                members.into_iter().for_each(|member| heads[member] = Some(place));
            }
            let before = exits.len();
            exits.extend(
                roads
                    .iter()
                    .filter(|&&(from, _, to)| heads[from] != heads[to])
                    .map(|&(from, action, _)| (from, action)),
            );
            if exits.len() == before {
                (self.regions, self.exits) =
                    (number(heads.into_iter()).0, exits.into_iter().collect());
                return;
            }
        }
    }

    /// At the bottom, exits from one place share a table, since the way to them is the same.
    fn make_tables(&mut self, is_top: bool, is_bottom: bool, initial: f64) {
        let mut sizes = vec![0; self.regions.len()];
        for (actions, &region) in self.actions.iter().zip(&self.regions) {
            self.offsets.push(sizes[region as usize]);
            sizes[region as usize] += actions.len();
        }
        for (exit, &(place, _)) in self.exits.iter().enumerate() {
            if !(is_bottom && exit > 0 && self.exits[exit - 1].0 == place) {
                self.tables.push(vec![initial; sizes[self.regions[place] as usize]]);
            }
            self.ways.push(self.tables.len() - 1);
        }
        self.tables.extend(is_top.then(|| vec![initial; sizes[0]]));
    }
}

/// The places that can be reached from `start` along any of these sets of `roads`.
fn reach(start: usize, roads: &[&[Vec<usize>]]) -> BTreeSet<usize> {
    let (mut found, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(place) = open.pop() {
        open.extend(
            roads.iter().flat_map(|roads| &roads[place]).filter(|&&next| found.insert(next)),
        );
    }
    found
}
