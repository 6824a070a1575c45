//! Options and task graphs, as a scenario writes them.

use std::collections::BTreeMap;

use er_lanes::setting::{BadSetting, require, require_at_most, require_within};
use er_rl::{Call, Callee, Skill, Subtask, TaskGraph};
use er_tasks::formula::Formula;
use schemars::JsonSchema;
use serde::Deserialize;

use super::LearnerSection;
use super::states::Tabulator;

/// Bounds the work of tabulating a hierarchy: its options, or its subtasks and their arguments, times its states.
const MOST_ENTRIES: usize = 50_000_000;

/// [An option](learning.md#options). Its formulas read the variables of the state.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OptionSection {
    /// What reports call it.
    name: String,
    /// Where it can start. Without this, anywhere.
    when: Option<Formula>,
    /// Where it ends, after a step or more.
    until: Option<Formula>,
    /// The action that it repeats.
    action: Option<String>,
    /// In place of that: where it tries to get to. It ends there too.
    goal: Option<Formula>,
    /// It learns one way to that for all the states in which these agree.
    sees: Option<Vec<Formula>>,
    /// Whether to reach its goal is a salient event, which pays while it is a surprise.
    #[serde(default)]
    salient: bool,
}

/// [A subtask](learning.md#task-graphs). Its formulas read the variables of the state.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SubtaskSection {
    /// What other subtasks call it.
    name: String,
    /// The actions and subtasks that it chooses between.
    calls: Vec<String>,
    /// More about some of those, by name: `with` is the formula of its argument, `sees` takes the place of the
    /// subtask's own, and `last = true` says that it always finishes the subtask.
    #[serde(default)]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    call: BTreeMap<String, CallSection>,
    /// Where it can be called. Without this, anywhere.
    when: Option<Formula>,
    /// Where it ends. The root ends only with the episode.
    until: Option<Formula>,
    /// The name of its argument, which `until` and `pseudo_reward` can read.
    takes: Option<String>,
    /// How many values that has, from 0.
    values: Option<usize>,
    /// The value of finishing it is the same in all the states in which these agree.
    sees: Option<Vec<Formula>>,
    /// For MAXQ: what it is told that ending here is worth. Its callers never hear of that.
    pseudo_reward: Option<Formula>,
    /// For MAXQ: the part of the reward of a step to here that is its own, and not the action's.
    share: Option<Formula>,
    /// For MAXQ: its own `exploration_decay`.
    cooling: Option<f64>,
    /// For HAM and ALisp: whether it makes its calls in turn, passing over any that cannot be made.
    #[serde(default)]
    ordered: bool,
    /// For ALisp: the value of all that follows it depends only on these, and not on its choice.
    exit_sees: Option<Vec<Formula>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CallSection {
    with: Option<Formula>,
    sees: Option<Vec<Formula>>,
    last: bool,
}

impl LearnerSection {
    fn view(
        &self,
        table: Tabulator,
        key: &str,
        sees: Option<&Vec<Formula>>,
    ) -> Result<Vec<u32>, BadSetting> {
        sees.filter(|_| self.abstraction)
            .map_or(Ok(Vec::new()), |formulas| table.view(key, formulas))
    }

    pub(super) fn skills(&self, table: Tabulator) -> Result<Vec<Skill>, BadSetting> {
        let (states, actions) =
            (table.learning.bins.states(), table.learning.actions.iter().map(|it| &it.name));
        require_at_most(
            "option",
            self.option.len(),
            (MOST_ENTRIES / (states * actions.len())).min(1000),
        )?;
        let skill = |(index, option): (usize, &OptionSection)| {
            let key = |own: &str| format!("option.{index}.{own}");
            require(
                option.action.is_some() != option.goal.is_some(),
                format!("option.{index}"),
                "needs either an `action` or a `goal`",
            )?;
            require(
                !option.salient || option.goal.is_some() && !self.given_ways,
                key("salient"),
                "needs a `goal` whose way is learned",
            )?;
            let find = |name: &String| {
                actions.clone().position(|own| own == name).ok_or_else(|| {
                    BadSetting::unknown(key("action"), "action", name, actions.clone())
                })
            };
            let action = option.action.as_ref().map_or(Ok(0), find)?;
            let (starts, ends) = (
                table.truths(&key("when"), option.when.as_ref(), true)?,
                table.truths(&key("until"), option.until.as_ref(), false)?,
            );
            require(starts.contains(&true), key("when"), "it holds in no state")?;
            let skill = Skill::new(
                &option.name,
                states,
                |state| starts[state],
                |state| ends[state],
                |_| action,
            );
            let Some(goal) = &option.goal else { return Ok(skill) };
            let goals = table.truths(&key("goal"), Some(goal), false)?;
            require(goals.contains(&true), key("goal"), "it holds in no state")?;
            let skill = skill.learning(
                |state| goals[state],
                actions.len(),
                &self.view(table, &key("sees"), option.sees.as_ref())?,
            );
            Ok(if option.salient { skill.salient() } else { skill })
        };
        self.option.iter().enumerate().map(skill).collect()
    }

    pub(super) fn graph(&self, table: Tabulator) -> Result<TaskGraph, BadSetting> {
        let (states, actions) =
            (table.learning.bins.states(), table.learning.actions.iter().map(|it| &it.name));
        let lists = self
            .subtask
            .iter()
            .map(|it| it.values.unwrap_or(1).saturating_add(it.calls.len()))
            .fold(0, usize::saturating_add);
        require(
            lists.saturating_mul(states) <= MOST_ENTRIES,
            "subtask",
            format!("the calls and arguments, times the states, may be at most {MOST_ENTRIES}"),
        )?;
        if let Some(name) =
            self.action_sees.keys().find(|&name| actions.clone().all(|own| own != name))
        {
            return Err(BadSetting::unknown(
                format!("action_sees.{name}"),
                "action",
                name,
                actions,
            ));
        }
        let views = actions.map(|name| {
            self.view(table, &format!("action_sees.{name}"), self.action_sees.get(name))
        });
        let subtasks = (0..self.subtask.len()).map(|index| self.subtask(table, index));
        TaskGraph::new(
            states,
            subtasks.collect::<Result<_, _>>()?,
            views.collect::<Result<_, _>>()?,
        )
    }

    fn subtask(&self, table: Tabulator, index: usize) -> Result<Subtask, BadSetting> {
        let (own, key) = (&self.subtask[index], |key: &str| format!("subtask.{index}.{key}"));
        let actions = &table.learning.actions;
        let names = actions.iter().map(|it| &it.name).chain(self.subtask.iter().map(|it| &it.name));
        require(
            names.clone().filter(|&name| *name == own.name).count() == 1,
            key("name"),
            "an action or another subtask has this name",
        )?;
        require(
            own.takes.is_some() == own.values.is_some(),
            key("takes"),
            "an argument needs both `takes` and `values`",
        )?;
        require_within(
            key("values"),
            own.values.unwrap_or(1),
            1..=if index == 0 { 1 } else { 1000 },
        )?;
        if let Some(name) = own.call.keys().find(|name| !own.calls.contains(name)) {
            return Err(BadSetting::unknown(
                key(&format!("call.{name}")),
                "call",
                name,
                &own.calls,
            ));
        }
        let call = |(at, name): (usize, &String)| {
            let found = names.clone().position(|known| known == name);
            let found = found.ok_or_else(|| {
                BadSetting::unknown(
                    key(&format!("calls.{at}")),
                    "action or subtask",
                    name,
                    names.clone(),
                )
            })?;
            let (more, child) =
                (own.call.get(name).cloned().unwrap_or_default(), found.checked_sub(actions.len()));
            let (with, takes) = (
                key(&format!("call.{name}.with")),
                child.is_some_and(|child| self.subtask[child].takes.is_some()),
            );
            require(
                takes == more.with.is_some(),
                &with,
                format!("`{name}` takes {} argument", if takes { "an" } else { "no" }),
            )?;
            let arguments =
                more.with.map_or(Ok(Vec::new()), |formula| table.numbers(&with, &formula))?;
            let sees =
                if more.sees.is_some() { key(&format!("call.{name}.sees")) } else { key("sees") };
            Ok(Call {
                callee: child.map_or(Callee::Action(found), Callee::Subtask),
                argument: arguments
                    .into_iter()
                    .map(|it| if it >= 0.0 && it.fract() == 0.0 { it as u32 } else { u32::MAX })
                    .collect(),
                view: self.view(table, &sees, more.sees.as_ref().or(own.sees.as_ref()))?,
                is_last: more.last && self.abstraction,
            })
        };
        let tables = (0..own.values.unwrap_or(1)).map(|value| Tabulator {
            argument: own.takes.as_deref().map(|name| (name, value)),
            ..table
        });
        let pseudo_rewards = tables.clone().filter_map(|table| {
            Some(table.numbers(&key("pseudo_reward"), own.pseudo_reward.as_ref()?))
        });
        let ends = tables
            .map(|table| table.truths(&key("until"), own.until.as_ref(), false))
            .collect::<Result<Vec<_>, _>>()?;
        require(
            own.until.is_none() || ends.iter().any(|ends| ends.contains(&true)),
            key("until"),
            "it holds in no state",
        )?;
        Ok(Subtask {
            name: own.name.clone(),
            starts: table.truths(&key("when"), own.when.as_ref(), true)?,
            ends,
            calls: own.calls.iter().enumerate().map(call).collect::<Result<_, BadSetting>>()?,
            pseudo_rewards: pseudo_rewards.collect::<Result<_, _>>()?,
            share: own
                .share
                .as_ref()
                .map_or(Ok(Vec::new()), |formula| table.numbers(&key("share"), formula))?,
            cooling: own.cooling,
            is_ordered: own.ordered,
            exit_view: self.view(table, &key("exit_sees"), own.exit_sees.as_ref())?,
        })
    }
}
