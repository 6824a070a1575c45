//! A scenario's learner, checked against its task and ready to start.

use std::sync::Arc;

use er_lanes::setting::{BadSetting, require};
use er_rl::{
    Ascent, AscentSettings, Expectation, Feudal, Flat, FlatSettings, Hexq, Machines, Maxq, Options,
    Policy, Target, Walk, plan_with_options, policy_iteration, solve_by_regions, value_iteration,
};
use er_tasks::formula::Formula;
use er_tasks::{Puzzle, Trial};

use super::section::Kind;
use super::states::Tabulator;
use super::{Learner, LearnerSection, Learning};
use crate::Interface;

#[derive(Debug)]
pub(crate) struct Syllabus {
    section: LearnerSection,
    pub learning: Learning,
    readings: usize,
    pub puzzle: Option<Arc<Puzzle>>,
    /// The learner's state in each of the puzzle's.
    pub looks: Vec<u32>,
    /// The length of a trial, if that is just an episode of the puzzle, scored by its return.
    limit: Option<usize>,
}

impl Syllabus {
    pub fn new(
        section: &LearnerSection,
        interface: &Interface,
        is_discrete: bool,
        puzzle: Option<Arc<Puzzle>>,
        trial: &Trial,
    ) -> Result<Self, BadSetting> {
        section.tuning().check()?;
        require(
            is_discrete || section.reward.is_some(),
            "reward",
            "this task has no reward of its own, so give a formula",
        )?;
        let (learning, looks) = section.learning(interface, is_discrete, puzzle.as_deref())?;
        let is = |formula: &Formula, text: &str| text.parse().as_ref() == Ok(formula);
        let is_plain = is(&trial.fitness, "sum(reward)")
            && trial.success.as_ref().is_none_or(|it| is(it, "ended"))
            && trial.stop.is_none();
        let limit =
            (is_plain && trial.steps.low == trial.steps.high).then_some(trial.steps.high as usize);
        let syllabus = Self {
            section: section.clone(),
            learning,
            readings: interface.inputs.len(),
            puzzle,
            looks,
            limit,
        };
        if section.plans() {
            syllabus.model()?;
            require(
                trial.stop.is_none(),
                "kind",
                "planning knows only the task's own ends, so there can be no `trial.stop`",
            )?;
        } else {
            syllabus.learner()?;
        }
        Ok(syllabus)
    }

    /// Its trials as episodes of its puzzle, if they are no more than that.
    pub fn walk(&self) -> Option<Walk<'_>> {
        Some(self.puzzle.as_ref()?.mdp.walk(self.limit?).seen_as(&self.looks))
    }

    /// What a `policy` can expect of those, if that can be worked out.
    pub fn expect(&self, policy: &Policy) -> Option<Expectation> {
        self.walk()?.expect(policy, self.section.discount)
    }

    /// The puzzle, if its states and rewards are the learner's.
    fn model(&self) -> Result<&er_rl::Mdp, BadSetting> {
        let puzzle = self.puzzle.as_ref().ok_or_else(|| {
            BadSetting::new("kind", "planning needs a table, a gridworld or the taxi")
        })?;
        let names: Vec<_> = puzzle.variables.iter().map(|it| it.0).collect();
        let cause = format_args!(
            "planning needs the whole state: no `learner.state`, and `task.inputs = {names:?}`"
        );
        require(self.looks.iter().zip(0..).all(|(&look, state)| look == state), "kind", cause)?;
        require(self.section.reward.is_none(), "reward", "planning uses the task's own")?;
        Ok(&puzzle.mdp)
    }

    /// A manager cannot obey in a region that is in pieces. Only a puzzle can tell.
    fn check_regions(&self, feudal: &Feudal) -> Result<(), BadSetting> {
        let look = |state: usize| self.looks[state] as usize;
        for (level, regions) in feudal.regions().enumerate() {
            if let Some(states) = self
                .puzzle
                .as_ref()
                .and_then(|it| it.mdp.split_region(|state| regions[look(state)]))
            {
                let [one, other] = states.map(|state| self.learning.describe(look(state)));
                let cause = format!(
                    "{one} and {other} are in one region, with no way between them inside it; add a formula that tells them apart"
                );
                return Err(BadSetting::new(format!("levels.{level}"), cause));
            }
        }
        Ok(())
    }

    /// A learner that has learned nothing, or else a plan.
    pub(super) fn learner(&self) -> Result<Learner, BadSetting> {
        let Self { section, learning, readings, .. } = self;
        let (states, actions, tuning) =
            (learning.bins.states(), learning.actions.len(), section.tuning());
        let (table, basis) = (
            Tabulator { learning, terms: &section.terms, argument: None },
            section.basis(states, *readings),
        );
        let flat = |target| {
            Flat::new(
                basis,
                actions,
                tuning,
                FlatSettings { target, trace: section.trace, replay: section.replay },
            )
        };
        let ascent = |settings| Ascent::new(basis, actions, tuning, settings);
        Ok(match section.kind {
            Kind::ValueIteration => {
                Learner::Planned(value_iteration(self.model()?, tuning.discount, section.sweeps)?)
            }
            Kind::PolicyIteration => {
                Learner::Planned(policy_iteration(self.model()?, tuning.discount)?)
            }
            Kind::Decomposition => {
                require(
                    !section.regions.is_empty(),
                    "regions",
                    "needs a formula that tells them apart",
                )?;
                Learner::Planned(solve_by_regions(
                    self.model()?,
                    &table.view("regions", &section.regions)?,
                    tuning.discount,
                )?)
            }
            Kind::OptionPlanning => {
                let skills = section.skills(table)?;
                Learner::Planned(plan_with_options(
                    self.model()?,
                    &skills,
                    section.options.primitives,
                    tuning.discount,
                    section.sweeps,
                )?)
            }
            Kind::MonteCarlo => Learner::Flat(flat(Target::MonteCarlo)?),
            Kind::QLearning => Learner::Flat(flat(Target::QLearning)?),
            Kind::Sarsa => Learner::Flat(flat(Target::Sarsa)?),
            Kind::GradientAscent => {
                Learner::Ascent(ascent(AscentSettings::Baseline(section.baseline))?)
            }
            Kind::ActorCritic => {
                Learner::Ascent(ascent(AscentSettings::Critic(section.critic_rate))?)
            }
            Kind::Options => {
                let given = |skill: er_rl::Skill| {
                    if section.given_ways { skill.planned(self.model()?) } else { Ok(skill) }
                };
                let skills =
                    section.skills(table)?.into_iter().map(given).collect::<Result<_, _>>()?;
                Learner::Options(Options::new(states, actions, skills, tuning, section.options)?)
            }
            Kind::Maxq => Learner::Maxq(Maxq::new(section.graph(table)?, tuning, section.maxq)?),
            Kind::Ham => Learner::Machines(Machines::ham(section.graph(table)?, tuning)?),
            Kind::Alisp => Learner::Machines(Machines::alisp(section.graph(table)?, tuning)?),
            Kind::Feudal => {
                let levels = section
                    .levels
                    .iter()
                    .enumerate()
                    .map(|(index, level)| table.view(&format!("levels.{index}"), level));
                let feudal =
                    Feudal::new(states, actions, &levels.collect::<Result<Vec<_>, _>>()?, tuning)?;
                self.check_regions(&feudal)?;
                Learner::Feudal(feudal)
            }
            Kind::Hexq => {
                let values =
                    |at| (0..states).map(|state| learning.bins.value(state, at) as u32).collect();
                let variables = learning
                    .bins
                    .variables
                    .iter()
                    .enumerate()
                    .map(|(at, it)| (it.name.clone(), values(at)));
                Learner::Hexq(Hexq::new(variables.collect(), actions, section.survey, tuning)?)
            }
        })
    }

    pub(super) fn section(&self) -> &LearnerSection {
        &self.section
    }
}
