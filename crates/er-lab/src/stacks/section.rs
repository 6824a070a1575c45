//! A stack of behaviours, as a scenario writes it.

use std::collections::BTreeMap;

use er_lanes::setting::{BadSetting, require, require_at_most, require_within};
use er_physics::check_name;
use er_tasks::formula::Formula;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::{Arrangement, Tool, Toolbox};
use crate::Interface;

/// A table has an entry for each combination of what its behaviour sees.
pub(super) const MOST_SEEN: usize = 10;

type Anything = serde_json::Map<String, serde_json::Value>;

/// [A behaviour of a stack](subsumption.md). Its formulas read the robot's own inputs.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BehaviourSection {
    /// What `order`, reports and overrides call it.
    name: String,
    /// Where it is active. Without this, everywhere.
    when: Option<Formula>,
    /// A formula from -1 to 1 for each output that it sets. The others rest.
    #[schemars(with = "Option<Anything>")]
    outputs: Option<Table>,
    /// As a table, in place of `when`: the conditions that make its state.
    #[serde(default)]
    sees: Vec<Formula>,
    /// As a table, in place of `outputs`: those that it chooses between, besides No Action.
    #[serde(default)]
    #[schemars(with = "Vec<Anything>")]
    actions: Vec<Table>,
}

/// What evolution passes on to a stack, and credits its behaviours with.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Inheritance {
    /// What a member of a behaviour's pool scores.
    pub sharing: Sharing,
    /// Whether a newborn's first order is one that an earlier stack learned, and not a random one.
    pub memes: bool,
    /// How much better than the others that order seems to it, as a mean reward.
    pub bias: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Sharing {
    /// The whole fitness of its stacks.
    Uniform,
    /// The reward that came while it was in control.
    ValueBased,
}

impl Default for Inheritance {
    fn default() -> Self {
        Self { sharing: Sharing::Uniform, memes: false, bias: 1.0 }
    }
}

/// The formulas in a table of `outputs`, in which a name with a dot is a table too.
fn formulas(
    outputs: &Table,
    prefix: &str,
    found: &mut BTreeMap<String, Formula>,
) -> Result<(), BadSetting> {
    for (word, value) in outputs {
        let name = format!("{prefix}{word}");
        if let Value::Table(inner) = value {
            formulas(inner, &format!("{name}."), found)?;
        } else {
            let formula = value
                .clone()
                .try_into()
                .map_err(|error| BadSetting::new(&name, error.message()))?;
            found.insert(name, formula);
        }
    }
    Ok(())
}

impl BehaviourSection {
    fn tool(&self, wants_tables: bool) -> Result<Tool, BadSetting> {
        let Self { name, when, outputs, sees, actions } = self;
        check_name("name", name)?;
        require(
            !["body", "routine"].contains(&name.as_str()),
            "name",
            "other genes have this name",
        )?;
        require_at_most("sees", sees.len(), MOST_SEEN)?;
        require_at_most("actions", actions.len(), 100)?;
        require(
            sees.is_empty() == actions.is_empty(),
            "",
            "a table needs both `sees` and `actions`",
        )?;
        let action = |key: String, outputs| {
            let mut found = BTreeMap::new();
            formulas(outputs, "", &mut found).map(|()| found).map_err(|bad| bad.under(key))
        };
        let is_table = wants_tables && !sees.is_empty();
        let (sees, actions) = if is_table {
            (
                sees.clone(),
                actions
                    .iter()
                    .enumerate()
                    .map(|(at, it)| action(format!("actions.{at}"), it))
                    .collect::<Result<_, _>>()?,
            )
        } else {
            let cause =
                "needs `outputs`, or else `sees`, `actions` and the controller's `tables = true`";
            let outputs = outputs.as_ref().ok_or_else(|| BadSetting::new("", cause))?;
            (
                vec![when.clone().map_or_else(|| "true".parse(), Ok)?],
                vec![action("outputs".to_owned(), outputs)?],
            )
        };
        Ok(Tool { name: name.clone(), sees, actions, is_table })
    }
}

/// That of these `sections` and `terms`, behind an `interface`. It has as many `layers` as any `order` has names.
pub(crate) fn toolbox(
    sections: &[BehaviourSection],
    terms: &BTreeMap<String, Formula>,
    (order, layers): (Option<&[String]>, Option<usize>),
    wants_tables: bool,
    interface: &Interface,
) -> Result<Toolbox, BadSetting> {
    let tool = |(index, section): (usize, &BehaviourSection)| {
        let is_first = sections[..index].iter().all(|other| other.name != section.name);
        require(is_first, "name", "another has this name")
            .and_then(|()| section.tool(wants_tables))
            .map_err(|bad| bad.under(format!("toolbox.{index}")))
    };
    let behaviours: Vec<_> = sections.iter().enumerate().map(tool).collect::<Result<_, _>>()?;
    require(
        !wants_tables || behaviours.iter().any(|it| it.is_table),
        "tables",
        "no behaviour has `sees` and `actions`",
    )?;
    let mut toolbox =
        Toolbox { order: (0..behaviours.len()).collect(), behaviours, terms: terms.clone() };
    if let Some(order) = order {
        toolbox.order = toolbox.find(order)?;
    }
    if let Some(layers) = layers {
        require_within("layers", layers, 1..=toolbox.order.len())?;
        toolbox.order.truncate(layers);
    }
    let genes = vec![0; toolbox.behaviours.iter().map(|tool| tool.options().len()).sum()];
    toolbox.stack(&Arrangement::default(), &genes).check(&toolbox.sizes(false))?;
    // A slip in the form that is not in use would otherwise lie in wait.
    let other = |(section, tool): (&BehaviourSection, &Tool)| {
        section.tool(!wants_tables).unwrap_or_else(|_| tool.clone())
    };
    let behaviours = sections.iter().zip(&toolbox.behaviours).map(other).collect();
    toolbox.compile(interface)?;
    Toolbox { behaviours, ..toolbox.clone() }.compile(interface).map(|_| toolbox)
}
