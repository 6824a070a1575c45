//! Reinforcement learners as controllers that keep what they learn in a lifetime.

mod controller;
mod hierarchy;
mod measures;
mod section;
mod states;
mod syllabus;
mod training;

use std::sync::{Arc, OnceLock};

use er_lanes::Lanes;
use er_rl::{
    Agent, Ascent, Bins, Feudal, Flat, Hexq, Machines, Maxq, Observation, Options, Policy, Solution,
};
use serde::{Deserialize, Serialize};

pub(crate) use self::controller::Pupils;
pub(crate) use self::measures::{Curve, FIGURE, MEASURES};
pub(crate) use self::section::LearnerSection;
pub(crate) use self::syllabus::Syllabus;

/// How a learner's states and actions stand to its inputs and outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Learning {
    /// Its states, if it has a table.
    pub bins: Bins,
    /// Its actions.
    pub actions: Vec<Action>,
}

/// One of a learner's actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// What it is called.
    pub name: String,
    /// A value from -1 to 1 for each output. That of a task with actions of its own has none.
    pub outputs: Vec<f32>,
}

impl Learning {
    /// Makes what is `seen` that of a `lane`'s `inputs`.
    fn observe(&self, inputs: &[Lanes], lane: usize, seen: &mut Observation) {
        seen.reals.clear();
        seen.reals.extend(inputs.iter().map(|input| f64::from(input[lane])));
        seen.state = self.bins.state(|input| seen.reals[input]);
    }

    /// Gives a `lane` the `outputs` of an `action`.
    fn drive(&self, action: usize, lane: usize, outputs: &mut [Lanes]) {
        let own = &self.actions[action].outputs;
        for (index, output) in outputs.iter_mut().enumerate() {
            output[lane] =
                own.get(index).map_or(f32::from(index == action), |value| 0.5 + 0.5 * value);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Learner {
    Flat(Flat),
    Ascent(Ascent),
    Options(Options),
    Maxq(Maxq),
    Machines(Machines),
    Feudal(Feudal),
    Hexq(Hexq),
    /// It has nothing left to learn.
    Planned(Solution),
}

/// Does some `work` with whichever agent there is, or `otherwise` with a plan.
macro_rules! with_agent {
    ($learner:expr, $it:ident => $work:expr, $plan:pat => $otherwise:expr) => {
        match $learner {
            Learner::Flat($it) => $work,
            Learner::Ascent($it) => $work,
            Learner::Options($it) => $work,
            Learner::Maxq($it) => $work,
            Learner::Machines($it) => $work,
            Learner::Feudal($it) => $work,
            Learner::Hexq($it) => $work,
            Learner::Planned($plan) => $otherwise,
        }
    };
}
use with_agent;

/// A learner in the course of its life, or just the policy that one came to. At first it is neither.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pupil {
    learner: Option<Box<Learner>>,
    /// It is worked out when it is first wanted.
    #[serde(skip)]
    policy: OnceLock<Arc<Policy>>,
}

/// It makes no difference whether a learner's policy has been worked out yet.
impl PartialEq for Pupil {
    fn eq(&self, other: &Self) -> bool {
        self.learner == other.learner && (self.learner.is_some() || self.policy == other.policy)
    }
}

impl Pupil {
    /// One that has only this `policy`.
    pub fn with(policy: Policy) -> Self {
        Self { learner: None, policy: Arc::new(policy).into() }
    }

    /// What it does when it is tested, if it has had any trials.
    pub fn policy(&self) -> Option<&Arc<Policy>> {
        let Some(learner) = self.learner.as_deref() else { return self.policy.get() };
        Some(self.policy.get_or_init(|| {
            with_agent!(learner, it => it.policy(), plan => plan.policy.clone()).into()
        }))
    }
}
