//! Values by state, in which states that look alike share an entry.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

const NOWHERE: u32 = u32::MAX;

/// Numbers each of these `keys` by its first appearance, and counts them.
pub(crate) fn number<K: Eq + Hash>(keys: impl Iterator<Item = Option<K>>) -> (Vec<u32>, usize) {
    let mut numbers = HashMap::new();
    let mut number = |key| {
        let next = numbers.len() as u32;
        *numbers.entry(key).or_insert(next)
    };
    (keys.map(|key| key.map_or(NOWHERE, &mut number)).collect(), numbers.len())
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    /// The row of each state. Without any, each has its own.
    rows: Vec<u32>,
    width: usize,
    pub values: Vec<f64>,
}

impl Table {
    /// A row of this `width` for each look in the `view` of those `states` that are `needed`. With an
    /// empty view, there is one for every state.
    pub fn new(
        states: usize,
        view: &[u32],
        needed: impl Fn(usize) -> bool,
        width: usize,
        initial: f64,
    ) -> Self {
        let (rows, count) =
            number(view.iter().enumerate().map(|(state, look)| needed(state).then_some(look)));
        Self {
            width,
            values: vec![initial; width * if view.is_empty() { states } else { count }],
            rows,
        }
    }

    #[inline]
    fn place(&self, state: usize) -> usize {
        self.rows.get(state).map_or(state, |&row| row as usize) * self.width
    }

    /// What it does not hold is zero.
    #[inline]
    pub fn get(&self, state: usize, column: usize) -> f64 {
        self.values.get(self.place(state) + column).copied().unwrap_or(0.0)
    }

    #[inline]
    pub fn row(&self, state: usize) -> impl Iterator<Item = f64> {
        (0..self.width).map(move |column| self.get(state, column))
    }

    /// Moves an entry a share of the way to its `target`.
    #[inline]
    pub fn nudge(&mut self, state: usize, column: usize, target: f64, rate: f64) {
        let place = self.place(state) + column;
        if let Some(value) = self.values.get_mut(place) {
            *value += rate * (target - *value);
        }
    }
}
