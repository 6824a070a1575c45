//! Stacks of behaviours as controllers.

mod controller;
mod section;
mod toolbox;

use std::collections::BTreeMap;

use er_lanes::setting::{BadSetting, require};
use er_rl::{Knowledge, Stack};
use serde::{Deserialize, Serialize};

pub(crate) use self::controller::Stacks;
pub(crate) use self::section::{BehaviourSection, Inheritance, Sharing, toolbox};
pub use self::toolbox::{Tool, Toolbox};
use crate::controllers::{Genes, Part};
use crate::{Design, Form, Genome, Program};

/// The order that a stack has come to. Its tables are among the genome's choices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrangement {
    /// It is empty until it has had a trial. The toolbox's own then stands in.
    order: Vec<usize>,
    knowledge: Knowledge,
    /// By behaviour, its [credit](er_rl::Outing::credit) over the latest episodes.
    credits: Vec<[f64; 2]>,
}

/// A stack, as files hold it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    /// Its behaviours, from the top.
    pub order: Vec<String>,
    /// For each that is a table, by state: 0 for No Action, or else an action's number from 1.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tables: BTreeMap<String, Vec<u16>>,
    /// The values that it has learned. They have no part in what it does.
    #[serde(default)]
    pub knowledge: Knowledge,
}

impl Toolbox {
    /// The stack that has this `arrangement`, and these `genes` for its tables.
    pub(crate) fn stack(&self, arrangement: &Arrangement, mut genes: &[u16]) -> Stack {
        let table = |tool: &Tool| {
            let own = genes.split_off(..tool.options().len()).filter(|_| tool.is_table);
            own.unwrap_or(&er_rl::Behaviour::WRITTEN_TABLE).to_vec()
        };
        let order = if arrangement.order.is_empty() { &self.order } else { &arrangement.order };
        Stack { order: order.clone(), tables: self.behaviours.iter().map(table).collect() }
    }

    pub(crate) fn layout(&self, arrangement: &Arrangement, genes: &[u16]) -> Layout {
        let Stack { order, tables } = self.stack(arrangement, genes);
        let tables = self.behaviours.iter().zip(tables).filter(|it| it.0.is_table);
        Layout {
            order: order.into_iter().map(|at| self.behaviours[at].name.clone()).collect(),
            tables: tables.map(|(tool, table)| (tool.name.clone(), table)).collect(),
            knowledge: arrangement.knowledge.clone(),
        }
    }

    /// The arrangement and the genes that a `layout` stands for.
    pub(crate) fn read(&self, layout: &Layout) -> Result<(Arrangement, Vec<u16>), BadSetting> {
        let arrangement = Arrangement {
            order: self.find(&layout.order)?,
            knowledge: layout.knowledge.clone(),
            credits: Vec::new(),
        };
        require(
            layout.order.len() == self.order.len(),
            "order",
            format_args!("needs {} behaviours", self.order.len()),
        )?;
        let mut genes = Vec::new();
        for tool in &self.behaviours {
            let own = layout.tables.get(&tool.name).map_or(&[][..], Vec::as_slice);
            require(
                own.len() == tool.options().len(),
                format_args!("tables.{}", tool.name),
                format_args!("needs {} entries", tool.options().len()),
            )?;
            genes.extend(own);
        }
        self.stack(&arrangement, &genes).check(&self.sizes(false))?;
        layout.knowledge.check(&self.sizes(false), self.order.len())?;
        Ok((arrangement, genes))
    }
}

/// The columns of `progress.csv` that follow the stacks of a `genome`: each behaviour's layer, from 1 at the top.
pub(crate) fn layers(genome: &Genome, designs: &[Design]) -> Vec<(String, Option<f64>)> {
    let mut columns = Vec::new();
    for (design, _, program) in genome.parts(designs) {
        let Form::Subsumption(toolbox) = &design.form else { continue };
        let order = if let Some(Program::Stack(own)) = program { &own.order[..] } else { &[] };
        columns.extend(toolbox.behaviours.iter().enumerate().map(|(index, tool)| {
            let layer = order.iter().position(|&own| own == index).map(|layer| layer as f64 + 1.0);
            (format!("layer.{}", crate::replay::qualified(designs, design, &tool.name)), layer)
        }));
    }
    columns
}

/// If a `part` is a behaviour's table: for each of the `genomes`, the reward that came in its control. The mean reward of
/// them all is taken off, or where most rewards are negative it would pay never to act.
pub(crate) fn shares(genomes: &[Genome], designs: &[Design], part: &Part) -> Option<Vec<f64>> {
    let (Form::Subsumption(toolbox), Genes::Choices(_)) = (&designs[part.team].form, &part.genes)
    else {
        return None;
    };
    let behaviour = toolbox
        .behaviours
        .iter()
        .position(|tool| part.name.rsplit('.').next() == Some(&tool.name))?;
    let credits = genomes.iter().map(|genome| match genome.parts(designs).nth(part.team)?.2? {
        Program::Stack(own) => Some(&own.credits),
        _ => None,
    });
    let credits: Vec<_> = credits.collect::<Option<_>>()?;
    let [steps, reward] =
        [0, 1].map(|at| credits.iter().copied().flatten().map(|it| it[at]).sum::<f64>());
    let mean = reward / steps.max(f64::MIN_POSITIVE);
    credits
        .iter()
        .map(|own| own.get(behaviour).map(|[steps, reward]| reward - mean * steps))
        .collect()
}
