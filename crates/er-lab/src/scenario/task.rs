//! The task of an experiment, with the rewards that its controllers learn from.

use er_lanes::Task;
use er_lanes::setting::BadSetting;
use er_physics::{EngineKind, Setup};
use er_tasks::formula::Formula;
use er_tasks::{ArenaTask, Exchange, Reward, Trial};

use super::Experiment;
use crate::{Error, controllers};

impl Experiment {
    /// Sixteen lanes of the task, on `engine`. A rig has only its own.
    pub fn task(&self, engine: EngineKind) -> Result<Box<dyn Task>, Error> {
        self.task_for(engine, &self.sections.trial).map_err(|fault| self.blame(fault))
    }

    /// The same, with the scenario's phases after its descriptors of behaviour.
    pub(crate) fn task_with_phases(&self) -> Result<Box<dyn Task>, Error> {
        let (mut trial, own) = (self.sections.trial.clone(), self.sections.trial.behaviour.len());
        trial.behaviour.extend(self.sections.phase.iter().map(|phase| phase.when.clone()));
        self.task_for(self.quickest_engine(), &trial).map_err(|mut fault| {
            let index = fault
                .key
                .strip_prefix("trial.behaviour.")
                .and_then(|index| index.parse::<usize>().ok());
            if let Some(phase) = index.and_then(|index| index.checked_sub(own)) {
                fault.key = format!("phase.{phase}.when");
            }
            self.blame(fault)
        })
    }

    fn task_for(&self, engine: EngineKind, trial: &Trial) -> Result<Box<dyn Task>, BadSetting> {
        let rewards = self.sections.controllers().zip(self.teams()).scan(
            0,
            |next, ((key, section), members)| {
                let first = std::mem::replace(next, *next + members);
                let reward = move |(own, formula, member): (_, &_, usize)| Reward {
                    key: format!("{key}.{own}"),
                    formula: Clone::clone(formula),
                    robot: first + member,
                };
                Some(section.rewards(members).map(reward))
            },
        );
        let mut rewards: Vec<_> = rewards.flatten().collect();
        if self.syllabus.is_some() {
            let formula =
                self.sections.learner.reward.clone().map_or_else(|| "reward".parse(), Ok)?;
            rewards.push(Reward { key: "learner.reward".to_owned(), formula, robot: 0 });
        }
        self.task_giving(rewards, engine, trial)
    }

    /// The task on an `engine`, with this as its only `reward`.
    pub(crate) fn task_paying(
        &self,
        engine: EngineKind,
        reward: &Formula,
    ) -> Result<Box<dyn Task>, Error> {
        let reward = Reward { key: "reward".to_owned(), formula: reward.clone(), robot: 0 };
        self.task_giving(vec![reward], engine, &self.sections.trial)
            .map_err(|fault| self.blame(fault))
    }

    fn task_giving(
        &self,
        rewards: Vec<Reward>,
        engine: EngineKind,
        trial: &Trial,
    ) -> Result<Box<dyn Task>, BadSetting> {
        match &self.sections.task {
            Some(rig) => {
                self.sections.admit_engine("task.kind", engine)?;
                rig.task(trial, &self.exchange(rewards))
            }
            None => Ok(Box::new(self.arena_task(engine, trial, rewards)?)),
        }
    }

    /// The task of its wheeled robots, in such a `trial`, which gives these `rewards`.
    pub(crate) fn arena_task(
        &self,
        engine: EngineKind,
        trial: &Trial,
        rewards: Vec<Reward>,
    ) -> Result<ArenaTask, BadSetting> {
        let setup = self
            .setup()
            .ok_or_else(|| BadSetting::new("task", "this method needs wheeled robots"))?;
        ArenaTask::new(
            Setup { engine, ..setup.clone() },
            trial,
            &self.sections.rule,
            &self.exchange(rewards),
        )
    }

    fn exchange(&self, rewards: Vec<Reward>) -> Exchange {
        Exchange { rewards, reports: controllers::reports(&self.designs) }
    }
}
