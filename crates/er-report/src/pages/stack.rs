//! The part of a run's page that shows a stack of behaviours, and the values behind it.

use er_lab::{Brain, Form, Layout, Tool, Toolbox};
use maud::{Html, html};

use crate::{Table, figure};

/// Of a behaviour's table.
const MOST_STATES: usize = 64;

pub(super) fn stack(Brain { design, mind }: &Brain, owner: &str) -> Html {
    let (Form::Subsumption(toolbox), Some(layout)) = (&design.form, &mind.stack) else {
        return Html::default();
    };
    let tables = toolbox.behaviours.iter().enumerate().filter_map(|(index, tool)| {
        Some(choices(
            tool,
            layout.tables.get(&tool.name)?,
            layout.knowledge.tables.get(index).map_or(&[], Vec::as_slice),
        ))
    });
    let all = [layers(toolbox, layout, owner)]
        .into_iter()
        .chain(structure(toolbox, layout))
        .chain(tables);
    html! { @for table in all { (super::table(&table)) } }
}

fn action(tool: &Tool, action: usize) -> String {
    let outputs: Vec<_> =
        tool.actions[action].iter().map(|(name, formula)| format!("{name} = {formula}")).collect();
    if outputs.is_empty() { "rest".to_owned() } else { outputs.join(", ") }
}

fn layers(toolbox: &Toolbox, layout: &Layout, owner: &str) -> Table {
    let tools = layout
        .order
        .iter()
        .filter_map(|name| toolbox.behaviours.iter().find(|tool| tool.name == *name));
    let rows = tools.zip(1..).map(|(tool, layer): (_, u32)| {
        let [when, does] = if tool.is_table {
            ["by its table".to_owned(), String::new()]
        } else {
            [tool.sees[0].to_string(), action(tool, 0)]
        };
        [layer.to_string(), tool.name.clone(), when, does]
    });
    Table::new(
        format!("The stack{owner}"),
        "The highest behaviour that is active has control.",
        ["Layer", "Behaviour", "When", "Does"],
        rows,
    )
}

fn structure(toolbox: &Toolbox, layout: &Layout) -> impl Iterator<Item = Table> {
    let names = || toolbox.behaviours.iter().map(|tool| tool.name.clone());
    let table = |title: &str,
                 caption: &str,
                 corner: &str,
                 labels: Vec<String>,
                 values: &[Vec<f64>]| {
        let row = |(label, values): (_, &Vec<f64>)| {
            [label].into_iter().chain(values.iter().map(|value| format!("{value:.3}"))).collect()
        };
        let (header, rows) = (
            [corner.to_owned()].into_iter().chain(names()).collect(),
            labels.into_iter().zip(values).map(row).collect(),
        );
        (!values.is_empty()).then(|| Table {
            title: title.to_owned(),
            caption: caption.to_owned(),
            header,
            rows,
        })
    };
    let (knowledge, numbers) =
        (&layout.knowledge, (1..=layout.order.len()).map(|layer| layer.to_string()).collect());
    let caption = "The mean reward that comes while the row's behaviour suppresses the column's. Where they are one, it is active alone.";
    table(
        "Zero-order values",
        "The mean reward that comes while a behaviour has control from each layer.",
        "Layer",
        numbers,
        &knowledge.layers,
    )
    .into_iter()
    .chain(table("First-order values", caption, "Above", names().collect(), &knowledge.pairs))
}

fn choices(tool: &Tool, entries: &[u16], values: &[Vec<f64>]) -> Table {
    let row = |(state, &entry): (usize, &u16)| {
        let holding: Vec<_> = tool
            .sees
            .iter()
            .enumerate()
            .filter(|(bit, _)| state >> bit & 1 == 1)
            .map(|it| it.1.to_string())
            .collect();
        let worth: Vec<_> =
            values.get(state).into_iter().flatten().map(|&value| figure(value)).collect();
        let does =
            entry.checked_sub(1).map_or("No Action".to_owned(), |index| action(tool, index.into()));
        [
            if holding.is_empty() { "nothing".to_owned() } else { holding.join("; ") },
            does,
            worth.join("; "),
        ]
    };
    let more = if entries.len() > MOST_STATES {
        " The rest of its states are in champion.json."
    } else {
        ""
    };
    let caption = if values.is_empty() {
        "Its genes."
    } else {
        "The values are those of No Action, and then of its actions in order."
    };
    Table::new(
        format!("The table of “{}”", tool.name),
        format!("{caption}{more}"),
        ["What holds", "Does", "Values"],
        entries.iter().take(MOST_STATES).enumerate().map(row),
    )
}
