//! What a learner's run has to tell, beyond its test.

use er_rl::Agent;
use serde::{Deserialize, Serialize};

use super::{Learner, Learning, Pupil, with_agent};
use crate::{Event, Progress, Summary};

/// Its column in `progress.csv`.
pub(crate) const FIGURE: &str = "episode_steps";
pub(crate) const MEASURES: [&str; 7] = [
    "first_return",
    "late_return",
    "first_steps",
    "late_steps",
    "steps_to_level",
    "table_size",
    "cut_offs",
];

/// For each generation: the steps so far, and the mean fitness and length of its episodes.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Curve(Vec<[f64; 3]>);

impl Curve {
    pub fn add(&mut self, progress: &Progress, steps: u64, length: f64) {
        self.0.push([steps as f64, progress.mean, length]);
    }

    /// Adds its measures to a `summary`, with the events of a `pupil` that has had this many `generations`.
    pub fn annotate(
        &self,
        pupil: &Pupil,
        learning: &Learning,
        generation: u64,
        summary: &mut Summary,
    ) {
        let (Some(learner), Some(first)) = (pupil.learner.as_deref(), self.0.first()) else {
            return;
        };
        let mut tell = |text| summary.events.push(Event { generation, text });
        let (size, cut_offs) = with_agent!(learner, it => (it.size(), it.cut_offs()), _ => (learning.bins.states(), Vec::new()));
        for (name, count) in &cut_offs {
            tell(format!(
                "`{name}` did not end within `learner.longest` steps, and was cut off {count} times."
            ));
        }
        let list = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join("; ");
        match learner {
            Learner::Planned(plan) if plan.reach.is_empty() => {
                tell(format!("Planning took {} rounds.", plan.rounds))
            }
            Learner::Planned(plan) => {
                let reach = list(&mut plan.reach.iter().take(30).map(usize::to_string));
                tell(format!(
                    "Planning took {} sweeps. The states with a value after each of the first: {reach}.",
                    plan.rounds
                ));
            }
            Learner::Options(options) if !options.subgoals().is_empty() => {
                let goals = options
                    .subgoals()
                    .iter()
                    .map(|&state| format!("{} (state {state})", learning.describe(state)));
                tell(format!("It discovered these subgoals: {}.", list(&mut goals.into_iter())));
            }
            Learner::Options(options) if options.is_surveying() => {
                tell("The run ended before `learner.options.discover_after`, so all its episodes were random.".to_owned())
            }
            Learner::Hexq(hexq) => {
                let levels = list(
                    &mut hexq.levels().map(|(name, exits)| format!("`{name}` with {exits} exits")),
                );
                tell(if levels.is_empty() {
                    "The run ended before `learner.survey` did.".to_owned()
                } else {
                    format!("It found these levels, from the bottom: {levels}.")
                });
            }
            _ => {}
        }
        let late = &self.0[self.0.len() * 3 / 4..];
        let [_, level, length] =
            [0, 1, 2].map(|at| late.iter().map(|row| row[at]).sum::<f64>() / late.len() as f64);
        let levelled = self.0.iter().find(|row| row[1] >= level).unwrap_or(&late[0])[0];
        let values = [
            first[1],
            level,
            first[2],
            length,
            levelled,
            size as f64,
            cut_offs.iter().map(|it| it.1).sum::<u64>() as f64,
        ];
        summary.measures.extend(
            MEASURES.map(String::from).into_iter().zip(values).filter(|it| it.1.is_finite()),
        );
    }
}
