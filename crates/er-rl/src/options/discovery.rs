//! Finding subgoals: the states that most shortest paths go through (Şimşek and Barto, 2008).

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::Skill;
use crate::{Mdp, Transition};

/// By state and action, how often each state has followed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Survey {
    actions: usize,
    counts: Vec<BTreeMap<u32, u32>>,
}

/// The states that each has been seen to lead to.
type Roads = [BTreeSet<u32>];

impl Survey {
    pub fn new(states: usize, actions: usize) -> Self {
        Self { actions, counts: vec![BTreeMap::new(); states * actions] }
    }

    pub fn record(&mut self, state: usize, action: usize, next: usize) {
        let count = self.counts[state * self.actions + action].entry(next as u32).or_default();
        *count = count.saturating_add(1);
    }

    /// Up to `most` subgoals, each with the option that leads to it without passing another.
    pub fn discover(&self, most: usize) -> (Vec<usize>, Vec<Skill>) {
        let onward =
            |own: &[BTreeMap<u32, u32>]| own.iter().flat_map(BTreeMap::keys).copied().collect();
        let roads: Vec<_> = self.counts.chunks(self.actions).map(onward).collect();
        let model = Mdp::unchecked(roads.len(), self.actions, |state, action, outcomes| {
            let own = &self.counts[state * self.actions + action];
            let total: f64 = own.values().copied().map(f64::from).sum();
            let outcome =
                |(&next, &count)| Transition::new(f64::from(count) / total, next as usize, 0.0);
            outcomes.extend(own.iter().map(outcome));
        });
        let goals = bottlenecks(&roads, most);
        let skill = |&goal: &usize| {
            Skill::new(
                &format!("to state {goal}"),
                roads.len(),
                |_| true,
                |state| goals.contains(&state),
                |_| 0,
            )
            .learning(|state| state == goal, self.actions, &[])
            .planned(&model)
            .ok()
        };
        let skills = goals.iter().filter_map(skill).collect();
        (goals, skills)
    }
}

/// Up to `most` states whose betweenness is above the mean and below no neighbour's, the highest first.
fn bottlenecks(roads: &Roads, most: usize) -> Vec<usize> {
    let scores = betweenness(roads);
    let mean = scores.iter().sum::<f64>() / roads.iter().filter(|it| !it.is_empty()).count() as f64;
    let is_peak = |&state: &usize| {
        scores[state] > mean
            && roads[state].iter().all(|&next| scores[next as usize] <= scores[state])
    };
    let mut peaks: Vec<_> = (0..roads.len()).filter(is_peak).collect();
    peaks.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    peaks.truncate(most);
    peaks
}

/// For each state, the sum over all other pairs of the share of their shortest paths that go through it.
/// This is Brandes's method (2001).
fn betweenness(roads: &Roads) -> Vec<f64> {
    let mut scores = vec![0.0; roads.len()];
    for source in (0..roads.len()).filter(|&state| !roads[state].is_empty()) {
        let (mut distances, mut paths) = (vec![usize::MAX; roads.len()], vec![0.0; roads.len()]);
        (distances[source], paths[source]) = (0, 1.0);
        let (mut queue, mut order) = (VecDeque::from([source]), Vec::new());
        while let Some(state) = queue.pop_front() {
            order.push(state);
            for next in roads[state].iter().map(|&next| next as usize) {
                if distances[next] == usize::MAX {
                    distances[next] = distances[state] + 1;
                    queue.push_back(next);
                }
                if distances[next] == distances[state] + 1 {
                    paths[next] += paths[state];
                }
            }
        }
        let mut beyond = vec![0.0; roads.len()];
        for &state in order[1..].iter().rev() {
            let onward = roads[state]
                .iter()
                .map(|&next| next as usize)
                .filter(|&next| distances[next] == distances[state] + 1);
            beyond[state] =
                onward.map(|next| paths[state] / paths[next] * (1.0 + beyond[next])).sum();
            scores[state] += beyond[state];
        }
    }
    scores
}
