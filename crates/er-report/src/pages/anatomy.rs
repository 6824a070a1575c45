//! The part of a run's page that looks inside the controller.

use er_lab::{Brain, Design, Form, Lesions, Loss, ModuleUse, Replay};
use maud::{Html, html};

use crate::picture::chart::{self, Row};
use crate::picture::{circuit, hierarchy, network, value_map};
use crate::{Table, figure};

/// Of a program.
const MOST_LINES: usize = 2000;

/// An analysis that fails leaves a note in its place.
pub(super) fn anatomy(replay: &Replay) -> Html {
    let (brains, lesions, used) = (replay.brains(), replay.lesions(), replay.module_use());
    html! {
        @for brain in &brains {
            @let Brain { design, mind } = brain;
            @let owner = if brains.len() > 1 { format!(" of {}", design.robot) } else { String::new() };
            (networks(design, &mind.weights, &owner))
            (circuits(brain, &owner))
            (learner(brain, replay))
            (super::stack::stack(brain, &owner))
            @if let Some(table) = build(brain, &owner) { (super::table(&table)) }
            @if let Some(text) = brain.text() { (listing(&format!("The {}{owner}", design.form.noun()), &text, design.form.is_program())) }
            @if !mind.routine.is_empty() { (routine(&mind.routine, replay.experiment.target())) }
        }
        @match lesions {
            Ok(Some(lesions)) => @if !lesions.losses.is_empty() { (losses(&lesions, replay)) },
            Ok(None) => p.caption { "No lesions were tried. They need two or more test trials that are quick and have finite scores." },
            Err(error) => p.caption { "The lesions could not be tried: " (error) },
        }
        @match used {
            Ok(used) => @if let Some(used) = used { (modules(&used)) },
            Err(error) => p.caption { "The use of modules could not be counted: " (error) },
        }
    }
}

fn networks(design: &Design, mut weights: &[f32], owner: &str) -> Html {
    html! {
        @for (name, design) in design.networks() {
            @if let Some(architecture) = design.form.network() {
                @let own = weights.split_off(..architecture.weight_count()).unwrap_or_default();
                @let (picture, is_whole) = network::diagram(&design, architecture, own);
                @let heading = name.map_or(format!("The network{owner}"), |name| format!("The network “{name}”{owner}"));
                (super::exhibit(name.unwrap_or("network"), &heading, picture, html! {
                    "Blue links excite and orange ones inhibit. Biases are not drawn."
                    @if !is_whole { " This is only part of it: the strongest links between the first units of its first copy." }
                }))
            }
        }
    }
}

fn circuits(brain: &Brain, owner: &str) -> Html {
    let Some(own) = brain.circuit() else { return Html::default() };
    let (picture, is_whole) = circuit::diagram(&brain.design, &own);
    super::exhibit(
        "network",
        &format!("The network{owner}"),
        picture,
        html! {
            "It has " (own.neurons.len()) " neurons and " (own.links.len()) " links. Squares are inputs, and bold circles drive motors. Blue links excite"
            " and orange ones inhibit. Dashed ones have delays, and a small ring is a neuron's link to itself."
            @if !is_whole { " Only the strongest links between its first inputs and neurons are drawn." }
        },
    )
}

fn learner(Brain { design, mind }: &Brain, replay: &Replay) -> Html {
    let (Form::Learner(learning), Some(policy)) = (&design.form, &mind.policy) else {
        return Html::default();
    };
    let actions: Vec<_> = learning.actions.iter().map(|action| action.name.as_str()).collect();
    html! {
        @for map in replay.maps() {
            (super::exhibit("values", "Values and policy", value_map::diagram(&map, &actions), html! {
                "What it would do first in each place" @if !map.setting.is_empty() { ", " (map.setting) } ". A stronger blue is a higher value."
            }))
        }
        @if let Some(picture) = hierarchy::diagram(policy.tasks(), &actions) {
            (super::exhibit("hierarchy", "The hierarchy", picture, html! { "Each task is above those that it calls, and has its colour in the replay. Squares are actions." }))
        }
    }
}

/// The genes that have names: those of a foot path, and of a body.
fn build(Brain { design, mind }: &Brain, owner: &str) -> Option<Table> {
    let path = if let Form::FootPath(path) = &design.form { path.genes() } else { Vec::new() };
    let of_body = design.body.iter().filter_map(|gene| Some((gene, mind.body.get(&gene.name)?)));
    let rows: Vec<_> = path
        .iter()
        .zip(&mind.weights)
        .chain(of_body)
        .map(|(gene, &value)| {
            let (factor, unit) = if gene.unit == "rad" {
                (1.0_f64.to_degrees(), "deg")
            } else {
                (1.0, gene.unit.as_str())
            };
            let [value, low, high] =
                [value, gene.scale[0], gene.scale[1]].map(|it| figure(factor * f64::from(it)));
            [gene.name.clone(), format!("{value} {unit}"), format!("{low} to {high}")]
        })
        .collect();
    let title = format!("The {}{owner}", if path.is_empty() { "body" } else { "gait" });
    (!rows.is_empty()).then(|| {
        Table::new(&title, "What its genes chose.", ["Key", "Evolved", "Range"], rows.into_iter())
    })
}

fn routine(evolved: &[String], target: &[String]) -> Html {
    let rows = evolved
        .iter()
        .zip(target)
        .zip(1..)
        .map(|((own, right), step): (_, u32)| [step.to_string(), own.clone(), right.clone()]);
    super::table(&Table::new(
        "The routine",
        "No controller sees the target.",
        ["Step", "Evolved", "Target"],
        rows,
    ))
}

/// A program's text. Each run of rules is numbered from 0, as the replay numbers it.
fn listing(heading: &str, text: &str, is_program: bool) -> Html {
    let (lines, is_rule) = (text.lines().collect::<Vec<_>>(), |line: &str| line.starts_with("IF "));
    let shown = &lines[..lines.len().min(MOST_LINES)];
    html! {
        div.table.wide {
            h3 { (heading) }
            div.listing tabindex="0" {
                @for run in shown.chunk_by(|a, b| is_rule(a) == is_rule(b)) {
                    @if is_rule(run[0]) { ol start="0" { @for rule in run { li { code { (rule) } } } } }
                    @else { code { (run.join("\n")) } }
                }
            }
            p.caption {
                @if lines.len() > MOST_LINES { "These are the first " (MOST_LINES) " of " (lines.len()) " lines. " }
                "The run's " code { "champion.txt" } " has this text, which can be a scenario's " code { "controller.text" }
                @if !is_program { ", with " code { "kind = \"circuit\"" } } "."
            }
        }
    }
}

fn losses(lesions: &Lesions, replay: &Replay) -> Html {
    let has = |is_it: fn(&Form) -> bool| {
        replay.experiment.designs().iter().any(|design| is_it(&design.form))
    };
    let row = |Loss { piece, is_sensor, loss, error }: &Loss| Row {
        name: piece.clone(),
        colour: usize::from(!is_sensor),
        bar: Some(*loss),
        whisker: Some([loss - error, *loss, loss + error]),
        ..Row::default()
    };
    let picture = chart::rows("fitness lost", &lesions.losses.iter().map(row).collect::<Vec<_>>());
    super::exhibit(
        "lesions",
        "Lesions",
        picture,
        html! {
            "One piece at a time is cut out, for " (lesions.trials) " test trials on " (replay.experiment.quickest_engine()) ", in which the whole scores "
            (figure(lesions.intact)) ". A sensor then reads zero"
            @if has(|form| form.network().is_some() || form.dynamics().is_some()) { ", a neuron is not heard, and a motor rests" }
            @if has(|form| form.network().is_some()) { ". A module that competes never wins, and a gated one rests its motors" } ". "
            "Whiskers are one standard error."
            @if lesions.untried > 0 { " Its " (lesions.untried) " other pieces are too many to try." }
        },
    )
}

fn modules(used: &ModuleUse) -> Html {
    let (matches, most) = (used.matches(), format!("{:.0}%", 100.0 * ModuleUse::MATCH));
    let steps = |phase: usize| used.motors[0].1[phase].iter().sum::<usize>();
    html! {
        div.table.wide {
            h3 { "Modules against an observer's phases" }
            p {
                @if matches.is_empty() { "No module corresponds to a phase." }
                @for (phase, motor, module) in &matches { "Module " (module) " of " (motor) " corresponds to “" (phase) "”. " }
                @if !matches.is_empty() { "No other module corresponds to a phase." }
            }
            div.scroll tabindex="0" {
                table.heat {
                    thead { tr {
                        th scope="col" colspan="2" { "Motor, module" }
                        @for (index, phase) in used.phases.iter().enumerate() { th scope="col" { (phase) br; small { (steps(index)) " steps" } } }
                    } }
                    @for (motor, counts) in &used.motors {
                        tbody {
                            @for module in 0..counts[0].len() {
                                tr {
                                    th scope="row" { @if module == 0 { (motor) } } td { (module) }
                                    @for (phase, row) in counts.iter().enumerate() {
                                        @let share = 100 * row[module] / steps(phase).max(1);
                                        td.share style=(format!("--share: {share}%")) { @if row[module] > 0 { (share) "%" } }
                                    }
                                }
                            }
                        }
                    }
                }
            }
            p.caption {
                "The share of each phase's steps that each module decides, over " (used.trials) " test trials. A module "
                "corresponds to a phase if it decides " (most) " of that phase, " (most) " of its own steps are in it, and others decide " (most) " of the rest."
            }
        }
    }
}
