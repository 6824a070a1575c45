//! The tables of a value function that is split along a task graph.

use serde::{Deserialize, Serialize};

use super::{Call, Callee, Subtask, TaskGraph};
use crate::table::Table;

/// For each action, its reward.
pub(super) fn rewards(graph: &TaskGraph, initial: f64) -> Vec<Table> {
    graph.views.iter().map(|view| Table::new(graph.states, view, |_| true, 1, initial)).collect()
}

/// By subtask and call, and within a table by state and argument: the worth of finishing the subtask after the call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Completions(pub Vec<Vec<Table>>);

impl Completions {
    /// Those of the subtasks that are `wanted`.
    pub fn new(graph: &TaskGraph, initial: f64, wanted: impl Fn(&Subtask) -> bool) -> Self {
        let of_subtask = |(task, subtask): (usize, &Subtask)| {
            let table = |call: &Call| {
                let needed = |state| {
                    (graph.can_start(task, state) || subtask.ends.iter().any(|ends| !ends[state]))
                        && if let Callee::Subtask(child) = call.callee {
                            graph.can_start(child, state)
                        } else {
                            true
                        }
                };
                if call.is_last {
                    Table::default()
                } else {
                    Table::new(graph.states, &call.view, needed, subtask.ends.len(), initial)
                }
            };
            subtask.calls.iter().filter(|_| wanted(subtask)).map(table).collect()
        };
        Self(graph.subtasks.iter().enumerate().map(of_subtask).collect())
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(|tables| size(tables)).sum()
    }
}

pub(super) fn size(tables: &[Table]) -> usize {
    tables.iter().map(|table| table.values.len()).sum()
}
