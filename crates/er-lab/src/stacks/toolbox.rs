//! Behaviours as formulas over a controller's inputs.

use std::collections::BTreeMap;

use er_lanes::setting::BadSetting;
use er_physics::Channel;
use er_rl::Behaviour;
use er_tasks::formula::{Formula, Program, Timing, Value};
use serde::{Deserialize, Serialize};

use crate::Interface;

/// The behaviours that a stack is made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Toolbox {
    /// They are numbered in this order.
    pub behaviours: Vec<Tool>,
    /// Named formulas, which theirs can use.
    pub terms: BTreeMap<String, Formula>,
    /// Those in its layers, from the top, until it learns another order.
    pub order: Vec<usize>,
}

/// One behaviour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// What it is called.
    pub name: String,
    /// Its state is the number whose bits are these, with the lowest first.
    pub sees: Vec<Formula>,
    /// For each action, the outputs that it sets.
    pub actions: Vec<BTreeMap<String, Formula>>,
    /// Whether it has a table of genes. If not, it sees one thing, and has one action for when that holds.
    pub is_table: bool,
}

/// Where a [`Tool`]'s values are in a program.
#[derive(Clone)]
pub(super) struct Taps {
    pub sees: Vec<Value>,
    /// For each action, each output that it sets and its value.
    pub actions: Vec<Vec<(usize, Value)>>,
}

impl Tool {
    /// How many options each of its genes has.
    pub(crate) fn options(&self) -> Vec<u16> {
        vec![
            self.actions.len() as u16 + 1;
            usize::from(self.is_table) << self.sees.len().min(super::section::MOST_SEEN)
        ]
    }
}

impl Toolbox {
    /// Those of its behaviours, whose tables may be `learned`.
    pub(super) fn sizes(&self, learned: bool) -> Vec<Behaviour> {
        let size = |tool: &Tool| Behaviour {
            states: tool.options().len().max(2),
            actions: tool.actions.len(),
            learns: learned && tool.is_table,
        };
        self.behaviours.iter().map(size).collect()
    }

    /// The numbers of the behaviours that an `order` names.
    pub(super) fn find(&self, order: &[String]) -> Result<Vec<usize>, BadSetting> {
        let names = || self.behaviours.iter().map(|tool| &tool.name);
        let find = |(layer, name): (usize, &String)| {
            names().position(|own| own == name).ok_or_else(|| {
                BadSetting::unknown(format!("order.{layer}"), "behaviour", name, names())
            })
        };
        order.iter().enumerate().map(find).collect()
    }

    /// Whether one genome means the same in this and in the `other`. Their formulas may differ.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        let shape = |toolbox: &Self| {
            toolbox
                .behaviours
                .iter()
                .map(|tool| (tool.name.clone(), tool.options()))
                .collect::<Vec<_>>()
        };
        self.order == other.order && shape(self) == shape(other)
    }

    /// Its formulas, as a program over one robot's inputs.
    pub(super) fn compile(
        &self,
        interface: &Interface,
    ) -> Result<(Program, Vec<Taps>), BadSetting> {
        let among = |channels: &[Channel], what, name: &str| {
            let names = channels.iter().map(|it| &it.name);
            names
                .clone()
                .position(|own| own == name)
                .ok_or_else(|| BadSetting::unknown("", what, name, names))
        };
        let only_inputs = |bad: BadSetting| BadSetting {
            cause: format!("{}; a behaviour reads only `inputs` and `terms`", bad.cause),
            ..bad
        };
        let (mut program, mut find) = (Program::default(), |name: &str| {
            among(&interface.inputs, "input", name).map_err(only_inputs)
        });
        program.define(self.terms.iter(), &mut find).map_err(|bad| bad.under("terms"))?;
        let mut all = Vec::new();
        for (index, Tool { sees, actions, is_table, .. }) in self.behaviours.iter().enumerate() {
            let key = |written: &str, list: &str, at: usize| {
                if *is_table {
                    format!("toolbox.{index}.{list}.{at}")
                } else {
                    format!("toolbox.{index}.{written}")
                }
            };
            let mut add = |formula| program.add(formula, Timing::EveryStep, &mut find);
            let sees = sees.iter().enumerate().map(|(at, formula)| {
                add(formula).map_err(|bad| bad.under(key("when", "sees", at)))
            });
            let mut taps = Taps { sees: sees.collect::<Result<_, _>>()?, actions: Vec::new() };
            for (at, outputs) in actions.iter().enumerate() {
                let outputs = outputs.iter().map(|(name, formula)| {
                    let tap = among(&interface.outputs, "output", name)
                        .and_then(|output| Ok((output, add(formula)?)));
                    tap.map_err(|bad| {
                        bad.under(format!("{}.{name}", key("outputs", "actions", at)))
                    })
                });
                taps.actions.push(outputs.collect::<Result<_, _>>()?);
            }
            all.push(taps);
        }
        Ok((program, all))
    }
}
