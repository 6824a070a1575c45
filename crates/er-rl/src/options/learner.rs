//! Learning which option to start. A primitive action is one that lasts a step.
//!
//! ```text
//! SMDP          when an option ends: target = its discounted rewards + discount^steps * value(next)
//! intra-option  after each step, for every option that would have taken it:
//!               target = reward + discount * (value(next) if it ends there, or else its own value there)
//! model         the same for its prospect, whose worth is then its value
//! ```
//!
//! A salient event pays `curiosity` times how little its option expected it (Singh, Barto and Chentanez, 2004).

use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::discovery::Survey;
use super::models::Prospect;
use super::{Skill, Way, follow, outline};
use crate::tuning::{BARRED, best};
use crate::{Agent, Automaton, Choosing, Environment, Episode, Policy, Tuning};

/// Betweenness takes time in proportion to the square of this.
const MOST_SURVEYED: usize = 20_000;

/// How options are learned and used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OptionSettings {
    /// How their values are learned.
    pub update: OptionUpdate,
    /// Whether a primitive action can be chosen too. Where no option can start, one always can.
    pub primitives: bool,
    /// Whether they are run while it learns. If not, it takes only primitive actions until it is tested.
    pub run: bool,
    /// Whether one is dropped wherever another choice is worth more.
    pub interrupt: bool,
    /// It chooses at random for this many episodes, and then makes an option for each bottleneck among the states that it has seen.
    pub discover_after: Option<u64>,
    /// The most that it makes.
    pub discoveries: usize,
    /// What a salient event pays when it is wholly unexpected.
    pub curiosity: f64,
}

/// How the values of options are learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OptionUpdate {
    /// SMDP Q-learning: from each whole run of one.
    Smdp,
    /// From every step, for each that would have taken it.
    IntraOption,
    /// The same steps teach it a model of each, and it plans with those.
    Model,
}

impl Default for OptionSettings {
    fn default() -> Self {
        Self {
            update: OptionUpdate::Smdp,
            primitives: true,
            run: true,
            interrupt: false,
            discover_after: None,
            discoveries: 8,
            curiosity: 1.0,
        }
    }
}

/// A learner with options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    tuning: Tuning,
    settings: OptionSettings,
    states: usize,
    actions: usize,
    skills: Vec<Skill>,
    /// By choice, which is an action or else a skill, and then by state.
    values: Vec<Vec<f64>>,
    /// The same, if it learns models.
    models: Vec<Vec<Prospect>>,
    cut_offs: Vec<u64>,
    /// It is kept until it has made its discoveries.
    survey: Option<Survey>,
    subgoals: Vec<usize>,
    episodes: u64,
}

impl Options {
    /// One that has these `skills`, among this many `states` and `actions`.
    pub fn new(
        states: usize,
        actions: usize,
        skills: Vec<Skill>,
        tuning: Tuning,
        settings: OptionSettings,
    ) -> Result<Self, BadSetting> {
        tuning.check()?;
        super::check(&skills, states, actions)?;
        require(
            settings.run || settings.primitives,
            "options.run",
            "with no `primitives`, it must run its options",
        )?;
        let cause =
            r#"options that never run have no value unless `update` is "intra-option" or "model""#;
        require(settings.run || settings.update != OptionUpdate::Smdp, "options.run", cause)?;
        require_within("options.curiosity", settings.curiosity, 0.0..=1e9)?;
        require_within("options.discoveries", settings.discoveries, 1..=100)?;
        let discovers = settings.discover_after.is_some();
        require_within(
            "options.discover_after",
            settings.discover_after.unwrap_or(1),
            1..=u64::MAX,
        )?;
        let cause = format_args!("subgoals are looked for among at most {MOST_SURVEYED} states");
        require(!discovers || states <= MOST_SURVEYED, "options.discover_after", cause)?;
        let survey = discovers.then(|| Survey::new(states, actions));
        let (values, models, cut_offs, subgoals) = Default::default();
        let mut learner = Self {
            tuning,
            settings,
            states,
            actions,
            skills,
            values,
            models,
            cut_offs,
            survey,
            subgoals,
            episodes: 0,
        };
        learner.make_room();
        Ok(learner)
    }

    fn make_room(&mut self) {
        let choices = self.actions + self.skills.len();
        self.values.resize(choices, vec![self.tuning.initial; self.states]);
        self.cut_offs.resize(self.skills.len(), 0);
        if self.settings.update == OptionUpdate::Model {
            self.models.resize(choices, vec![Prospect::default(); self.states]);
        }
    }

    /// The states that it has discovered to be bottlenecks.
    pub fn subgoals(&self) -> &[usize] {
        &self.subgoals
    }

    /// Whether it has yet to make its discoveries.
    pub fn is_surveying(&self) -> bool {
        self.survey.is_some()
    }

    /// What it takes a `choice` in a `state` to be worth. Options are numbered after the actions.
    pub fn value(&self, state: usize, choice: usize) -> f64 {
        self.values[choice][state]
    }

    fn skill(&self, choice: usize) -> Option<&Skill> {
        self.skills.get(choice.checked_sub(self.actions)?)
    }

    fn row(&self, state: usize) -> impl Iterator<Item = f64> {
        let primitives = self.settings.primitives || super::is_stranded(&self.skills, state);
        self.values.iter().enumerate().map(move |(choice, values)| {
            let can_start =
                self.skill(choice).map_or(primitives, |skill| skill.first_action(state).is_some());
            if can_start { values[state] } else { BARRED }
        })
    }

    fn worth(&self, state: usize) -> f64 {
        best(self.row(state)).1
    }

    /// The action with which a `choice` goes on in a `state`, unless it ends or is interrupted there.
    fn goes_on(&self, choice: usize, state: usize) -> Option<usize> {
        let skill = self.skill(choice)?;
        // SMDP learning knows an option's value only where it can start.
        let is_known = self.settings.update != OptionUpdate::Smdp || skill.starts[state];
        let is_outdone =
            self.settings.interrupt && is_known && self.values[choice][state] < self.worth(state);
        skill.next_action(state).filter(|_| !is_outdone)
    }

    /// Takes an `action`, learns what can be learned from one step, and returns its reward.
    fn step(&mut self, action: usize, episode: &mut Episode<impl Environment>) -> f64 {
        let (state, mut reward) = (episode.state(), episode.step(action));
        let next = (!episode.is_terminal()).then(|| episode.state());
        let (reached, rate) = ((episode.state(), episode.is_terminal()), self.tuning.rate.now);
        let surprises =
            self.skills.iter_mut().map(|skill| skill.watch(state, action, reached, rate));
        reward += self.settings.curiosity * surprises.sum::<f64>();
        if let Some(survey) = &mut self.survey {
            survey.record(state, action, episode.state());
        }
        if self.settings.update == OptionUpdate::Smdp {
            return reward;
        }
        let Tuning { discount, rate, .. } = self.tuning;
        for choice in 0..self.values.len() {
            let own = self
                .skill(choice)
                .map_or(Some(choice), |it| it.first_action(state).or(it.next_action(state)));
            let goes_on =
                |next| self.skill(choice).is_some_and(|skill| skill.next_action(next).is_some());
            if own == Some(action) && self.models.is_empty() {
                let rest = next.map_or(0.0, |next| {
                    if goes_on(next) { self.values[choice][next] } else { self.worth(next) }
                });
                self.tuning.nudge(&mut self.values[choice][state], reward + discount * rest);
            } else if own == Some(action) {
                let rest = next.map(|next| {
                    if goes_on(next) {
                        self.models[choice][next].clone()
                    } else {
                        Prospect::ending_in(next)
                    }
                });
                let model = &mut self.models[choice][state];
                model.scale(1.0 - rate.now);
                model.reward += rate.now * reward;
                model.add(&rest.unwrap_or_default(), rate.now * discount);
            }
        }
        for choice in 0..self.models.len() {
            self.values[choice][state] = self.models[choice][state].worth(|exit| self.worth(exit));
        }
        reward
    }
}

impl Agent for Options {
    fn learn(&mut self, episode: &mut Episode<impl Environment>) {
        let mut row = Vec::new();
        while !episode.is_over() {
            let (start, began) = (episode.state(), episode.steps());
            row.clear();
            row.extend(self.row(start).take(if self.settings.run {
                usize::MAX
            } else {
                self.actions
            }));
            let choice = if self.survey.is_some() {
                Choosing::EpsilonGreedy.choose(1.0, &mut row, &mut episode.stream)
            } else {
                self.tuning.choose(&mut row, &mut episode.stream)
            };
            let mut action = self.skill(choice).map_or(Some(choice), |skill| skill.action(start));
            let (mut total, mut weight) = (0.0, 1.0);
            while let Some(next) = action.filter(|_| !episode.is_over()) {
                if episode.steps() - began == self.tuning.longest {
                    self.cut_offs[choice - self.actions] += 1;
                    break;
                }
                total += weight * self.step(next, episode);
                (weight, action) =
                    (weight * self.tuning.discount, self.goes_on(choice, episode.state()));
            }
            if self.settings.update == OptionUpdate::Smdp {
                let rest = if episode.is_terminal() { 0.0 } else { self.worth(episode.state()) };
                self.tuning.nudge(&mut self.values[choice][start], total + weight * rest);
            }
        }
        self.tuning.end_episode();
        self.episodes += 1;
        if let Some(survey) =
            self.survey.take_if(|_| self.settings.discover_after == Some(self.episodes))
        {
            let (subgoals, skills) = survey.discover(self.settings.discoveries);
            self.subgoals = subgoals;
            self.skills.extend(skills);
            self.make_room();
        }
    }

    fn policy(&self) -> Policy {
        let automaton = Automaton::unroll(self.states, |running: &mut Option<usize>, state| {
            *running = running.filter(|skill| self.goes_on(self.actions + skill, state).is_some());
            follow(&self.skills, self.actions, running, state, || best(self.row(state)).0)
        });
        let tasks = outline(&self.skills, if self.settings.primitives { self.actions } else { 0 });
        Policy::Table(
            automaton.with((0..self.states).map(|state| self.worth(state)).collect(), tasks),
        )
    }

    fn size(&self) -> usize {
        let ways = self.skills.iter().map(|skill| {
            if let Way::Learned { values, .. } = &skill.way { values.values.len() } else { 0 }
        });
        let models = self.models.iter().flatten().map(|model| 1 + model.exits.len());
        self.states * self.values.len() + ways.chain(models).sum::<usize>()
    }

    fn cut_offs(&self) -> Vec<(&str, u64)> {
        self.skills
            .iter()
            .map(|skill| skill.name.as_str())
            .zip(self.cut_offs.iter().copied())
            .filter(|it| it.1 > 0)
            .collect()
    }
}
