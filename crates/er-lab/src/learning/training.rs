//! A learner's training trials, which are its episodes.

use std::sync::OnceLock;

use er_lanes::setting::{BadSetting, require};
use er_lanes::{LaneSet, Lanes, Outcome, Seed, SetupError, Task};
use er_rl::{Agent, End, Environment, Observation, Tally};
use rayon::prelude::*;

use super::{Learner, Learning, Pupil, Syllabus, with_agent};
use crate::{Error, Evaluator, Genome, Program};

const LANE: usize = 0;
const LIVE: LaneSet = LaneSet::only(LANE);

/// One lane of any task, as a learner's world.
struct Adapter<'a> {
    task: &'a mut dyn Task,
    learning: &'a Learning,
    seen: Observation,
    outputs: Vec<Lanes>,
    /// The outcome of the last trial, or why it could not be laid out. Such a trial ends at once.
    outcome: Result<Outcome, SetupError>,
}

impl Environment for Adapter<'_> {
    fn reset(&mut self, seed: Seed) {
        self.outcome = self.task.reset(LANE, seed).map(|()| Outcome::default());
        if self.outcome.is_ok() {
            self.learning.observe(self.task.sense(LIVE), LANE, &mut self.seen);
        }
    }

    fn observe(&self) -> &Observation {
        &self.seen
    }

    fn step(&mut self, action: usize) -> (f64, Option<End>) {
        let Ok(outcome) = &mut self.outcome else { return (0.0, Some(End::TimeOut)) };
        self.learning.drive(action, LANE, &mut self.outputs);
        self.task.act(LIVE, &self.outputs);
        let end = self.task.judge(LIVE).contains(LANE).then(|| {
            *outcome = self.task.outcome(LANE);
            if outcome.timed_out { End::TimeOut } else { End::Terminal }
        });
        let reward = self.task.rewards()[0][LANE];
        if !reward.is_finite() {
            self.outcome = Err(BadSetting::new(
                "learner.reward",
                format!("it came to {reward} in a training trial"),
            ));
            return (0.0, Some(End::TimeOut));
        }
        self.learning.observe(self.task.sense(LIVE), LANE, &mut self.seen);
        (reward.into(), end)
    }
}

impl Learner {
    fn practise(&mut self, environment: &mut impl Environment, seed: Seed) -> Tally {
        with_agent!(self, it => it.practise(environment, seed), _ => Tally::default())
    }
}

impl Evaluator {
    /// Has the learner of each genome learn from the trials that `seeds` name, or else plan and then be
    /// tried in those.
    pub(crate) fn teach(
        &mut self,
        syllabus: &Syllabus,
        genomes: &mut [Genome],
        seeds: &[Seed],
    ) -> Result<Vec<Outcome>, Error> {
        let (trial, share) = (
            &self.experiment.sections.trial,
            genomes.len().div_ceil(self.pool.workers.len()).max(1),
        );
        let (section, outputs) =
            (syllabus.section(), self.experiment.designs()[0].interface.outputs.len());
        // With no formula to work out, a puzzle needs no lanes.
        let walk = syllabus.walk().filter(|_| {
            trial.terms.is_empty() && trial.behaviour.is_empty() && section.reward.is_none()
        });
        let live = |task: &mut dyn Task, pupil: &mut Pupil, member: usize| {
            let known = pupil.learner.take().filter(|_| !section.plans());
            let learner = known
                .map_or_else(|| syllabus.learner().map(Box::new), Ok)
                .map_err(|bad| bad.under("learner"))?;
            pupil.policy = OnceLock::new();
            let learner = pupil.learner.insert(learner);
            // Learners that met the same episodes would all be the same.
            let seeds = seeds
                .iter()
                .map(|seed| Seed(seed.0 ^ (member as u64) << 32))
                .filter(|_| !section.plans());
            if let Some(mut walk) = walk.clone() {
                let outcome = |Tally { total, steps, end }| {
                    let timed_out = end == Some(End::TimeOut);
                    Outcome {
                        fitness: total as f32,
                        success: !timed_out && trial.success.is_some(),
                        steps: steps as u32,
                        timed_out,
                        ..Outcome::default()
                    }
                };
                return Ok(seeds.map(|seed| outcome(learner.practise(&mut walk, seed))).collect());
            }
            let (seen, outputs, outcome) =
                (Observation::default(), vec![Lanes::ZERO; outputs], Ok(Outcome::default()));
            let mut adapter =
                Adapter { task, learning: &syllabus.learning, seen, outputs, outcome };
            let episode = |seed| {
                learner.practise(&mut adapter, seed);
                adapter.outcome.clone()
            };
            let outcomes = seeds.map(episode).collect::<Result<Vec<_>, _>>()?;
            let is_finite =
                section.is_tabular() || pupil.policy().is_some_and(|policy| policy.is_finite());
            require(is_finite, "learner.rate", "the learner's weights have diverged; lower this")
                .map(|()| outcomes)
        };
        let classes =
            self.pool.workers.par_iter_mut().zip(genomes.par_chunks_mut(share).enumerate());
        let lives = classes.map(|(worker, (class, genomes))| {
            let pupils =
                genomes.iter_mut().flat_map(|genome| &mut genome.programs).zip(class * share..);
            let pupils = pupils.filter_map(|(program, member)| {
                if let Program::Learner(pupil) = program { Some((pupil, member)) } else { None }
            });
            pupils.map(|(pupil, member)| live(&mut *worker.task, pupil, member)).collect::<Vec<_>>()
        });
        let lives =
            lives.collect::<Vec<_>>().into_iter().flatten().collect::<Result<Vec<_>, BadSetting>>();
        let outcomes: Vec<Outcome> =
            lives.map_err(|fault| self.experiment.blame(fault))?.into_iter().flatten().collect();
        self.pool.steps += outcomes.iter().map(|outcome| u64::from(outcome.steps)).sum::<u64>();
        if section.plans() { self.outcomes(genomes, seeds) } else { Ok(outcomes) }
    }
}
