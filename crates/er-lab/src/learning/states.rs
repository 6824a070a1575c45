//! A learner's states and actions, and formulas worked out in every state.

use std::collections::{BTreeMap, HashMap};

use er_lanes::setting::{BadSetting, require, require_at_most};
use er_lanes::{LANES, Lanes};
use er_physics::check_name;
use er_rl::{Automaton, Bins, Variable};
use er_tasks::Puzzle;
use er_tasks::formula::{Formula, Program, Timing, is_true};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, LearnerSection, Learning};
use crate::Interface;
use crate::scenario::words::find_words;

/// One variable of a learner's state.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct StateSection {
    /// What the learner's formulas call it.
    name: String,
    /// It takes the highest of these inputs, or groups of them.
    of: Vec<String>,
    /// Its value is how many of these that reaches.
    cuts: Vec<f64>,
}

impl LearnerSection {
    /// Its states and actions behind this `interface`, whose outputs may be actions already. If there is a
    /// `puzzle`, it also gives the learner's state in each of that's.
    pub(super) fn learning(
        &self,
        interface: &Interface,
        is_discrete: bool,
        puzzle: Option<&Puzzle>,
    ) -> Result<(Learning, Vec<u32>), BadSetting> {
        let of_puzzle =
            |name: &str| puzzle?.variables.iter().find(|it| it.0 == name).map(|it| &it.1[..]);
        let columns: Vec<_> =
            interface.inputs.iter().filter_map(|input| of_puzzle(&input.name)).collect();
        require(
            puzzle.is_none() || self.is_tabular(),
            "basis",
            r#"this task's inputs are whole numbers, so it needs "table""#,
        )?;
        let mut variables = Vec::new();
        for (index, StateSection { name, of, cuts }) in
            self.state.iter().enumerate().filter(|_| self.is_tabular())
        {
            check_name(&format!("state.{index}.name"), name)?;
            require(
                self.state[..index].iter().all(|it| it.name != *name),
                format!("state.{index}.name"),
                "another has this name",
            )?;
            require(!cuts.is_empty(), format!("state.{index}.cuts"), "needs at least one")?;
            let of = find_words(&format!("state.{index}.of"), Some(of), &[], &interface.inputs)?;
            let are_shares = of.iter().all(|&at| {
                ["proximity", "ranges", "brightness", "shade"]
                    .contains(&interface.inputs[at].unit.as_str())
            });
            require(
                !are_shares || cuts.iter().all(|&cut| cut <= 1.0),
                format!("state.{index}.cuts"),
                "these inputs run from 0 to 1",
            )?;
            variables.push(Variable {
                name: name.clone(),
                of,
                cuts: cuts.clone(),
                count: cuts.len() + 1,
            });
        }
        if variables.is_empty() {
            variables.extend(columns.iter().zip(&interface.inputs).enumerate().map(
                |(index, (values, input))| {
                    let count = values.iter().max().map_or(1, |&last| last as usize + 1);
                    Variable { name: input.name.clone(), of: vec![index], cuts: Vec::new(), count }
                },
            ));
        }
        let cause = "a table needs states: list their variables here, or choose another `basis`";
        require(!variables.is_empty() || !self.is_tabular(), "state", cause)?;
        require_at_most("state", variables.len(), 24)?;
        let mut bins = Bins::new(variables);
        let (states, columns) = (0..puzzle.map_or(0, |puzzle| puzzle.mdp.states()), &columns);
        let looks =
            bins.restrict(states.map(|state| move |input: usize| f64::from(columns[input][state])));

        let own = interface
            .outputs
            .iter()
            .map(|output| Action { name: output.name.clone(), outputs: Vec::new() });
        require(
            is_discrete == self.action.is_empty(),
            "action",
            if is_discrete { "this task has actions of its own" } else { "list what it can do" },
        )?;
        let learning = Learning {
            bins,
            actions: if is_discrete { own.collect() } else { self.action.clone() },
        };
        learning.check(interface, is_discrete).map(|()| (learning, looks))
    }
}

impl Learning {
    /// Refuses one that does not fit this `interface`. Only if that `is_discrete` may an action have no outputs.
    pub(crate) fn check(&self, interface: &Interface, is_discrete: bool) -> Result<(), BadSetting> {
        self.bins.check(interface.inputs.len()).map_err(|bad| bad.under("state"))?;
        require_at_most("action", self.actions.len(), 1000)?;
        for (index, Action { name, outputs }) in self.actions.iter().enumerate() {
            let key = format!("action.{index}");
            require(
                self.actions[..index].iter().all(|it| it.name != *name),
                format!("{key}.name"),
                "another has this name",
            )?;
            let fits = outputs.len() == interface.outputs.len()
                && outputs.iter().all(|value| (-1.0..=1.0).contains(value));
            let names: Vec<_> =
                interface.outputs.iter().map(|output| output.name.as_str()).collect();
            let cause =
                format_args!("needs a number from -1 to 1 for each of {}", names.join(", "));
            require(fits || is_discrete && outputs.is_empty(), format!("{key}.outputs"), cause)?;
        }
        Ok(())
    }

    /// A row for each state: its variables, and the number of the action that an `automaton` would begin with there.
    /// The names of variables need no quoting.
    pub(crate) fn policy_csv(&self, automaton: &Automaton) -> String {
        let variables =
            || self.bins.variables.iter().enumerate().filter(|(_, it)| it.name != "state");
        let row = |state| {
            let values: String =
                variables().map(|(at, _)| format!("{},", self.bins.value(state, at))).collect();
            format!("{state},{values}{}\n", automaton.decide(0, state).action)
        };
        let names: String = variables().map(|(_, it)| format!("{},", it.name)).collect();
        format!("state,{names}action\n") + &(0..self.bins.states()).map(row).collect::<String>()
    }

    /// A `state`, in words.
    pub fn describe(&self, state: usize) -> String {
        let each = self
            .bins
            .variables
            .iter()
            .enumerate()
            .map(|(at, it)| format!("{} {}", it.name, self.bins.value(state, at)));
        each.collect::<Vec<_>>().join(", ")
    }
}

/// Works out formulas over the variables of a state.
#[derive(Clone, Copy)]
pub(super) struct Tabulator<'a> {
    pub learning: &'a Learning,
    pub terms: &'a BTreeMap<String, Formula>,
    /// One more name that they can use, and its value.
    pub argument: Option<(&'a str, usize)>,
}

impl Tabulator<'_> {
    /// The value in every state of the `formula` at `key`.
    pub fn numbers(self, key: &str, formula: &Formula) -> Result<Vec<f64>, BadSetting> {
        let bins = &self.learning.bins;
        let names =
            bins.variables.iter().map(|it| it.name.as_str()).chain(self.argument.map(|it| it.0));
        let mut find = |name: &str| {
            names
                .clone()
                .position(|own| own == name)
                .ok_or_else(|| BadSetting::unknown("", "variable", name, names.clone()))
        };
        let mut program = Program::default();
        program.define(self.terms.iter(), &mut find).map_err(|bad| bad.under("terms"))?;
        let value = program.add(formula, Timing::AtEnd, &mut find).map_err(|bad| bad.under(key))?;
        require(
            program.memory(0).is_empty(),
            key,
            "it is worked out for each state, so it cannot gather over time",
        )?;

        let mut signals = vec![
            Lanes::splat(self.argument.map_or(0.0, |it| it.1 as f32));
            bins.variables.len() + 1
        ];
        let mut numbers = Vec::with_capacity(bins.states());
        for first in (0..bins.states()).step_by(LANES) {
            let count = LANES.min(bins.states() - first);
            for (variable, signal) in signals[..bins.variables.len()].iter_mut().enumerate() {
                (0..count)
                    .for_each(|lane| signal[lane] = bins.value(first + lane, variable) as f32);
            }
            program.evaluate(Timing::AtEnd, &signals);
            numbers.extend(
                program.get(value).0[..count].iter().map(|&number| f64::from(number) + 0.0),
            );
        }
        match numbers.iter().position(|number| !number.is_finite()) {
            Some(state) => Err(BadSetting::new(
                key,
                format!("it is not finite at {}", self.learning.describe(state)),
            )),
            None => Ok(numbers),
        }
    }

    /// Where it holds, or `otherwise` if there is none.
    pub fn truths(
        self,
        key: &str,
        formula: Option<&Formula>,
        otherwise: bool,
    ) -> Result<Vec<bool>, BadSetting> {
        let Some(formula) = formula else {
            return Ok(vec![otherwise; self.learning.bins.states()]);
        };
        Ok(self.numbers(key, formula)?.into_iter().map(|number| is_true(number as f32)).collect())
    }

    /// For every state, a number that it shares with those in which all these `formulas` agree.
    pub fn view(self, key: &str, formulas: &[Formula]) -> Result<Vec<u32>, BadSetting> {
        let mut view = vec![0; self.learning.bins.states()];
        for (index, formula) in formulas.iter().enumerate() {
            let mut looks = HashMap::new();
            for (look, number) in
                view.iter_mut().zip(self.numbers(&format!("{key}.{index}"), formula)?)
            {
                let next = looks.len() as u32;
                *look = *looks.entry((*look, number.to_bits())).or_insert(next);
            }
        }
        Ok(view)
    }
}
