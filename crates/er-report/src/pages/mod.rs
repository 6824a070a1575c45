//! `report.html`: one file that needs no network. maud escapes every name that goes into it.

mod anatomy;
mod collection;
mod learning;
mod player;
mod run;
mod stack;
mod study;
mod tournament;

use er_lab::{Error, Plan, Replay, RunFolder, TrialScore, save};
use maud::{DOCTYPE, Html, html};

pub(crate) use self::run::RunPage;
pub use self::study::publish_study;
use crate::Table;

const REPORT: &str = "report.html";
const STYLE: &str = include_str!("../../page/report.css");
const SCRIPT: &str = include_str!("../../page/report.js");
/// The browser itself then refuses any request.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
/// A longer table is cut short on a page.
const MOST_ROWS: usize = 200;
/// A table with a longer cell is of sentences, and a narrow page sets its cells one under another.
const LONGEST_FIGURE: usize = 45;
/// A longer cell may be broken anywhere.
const LONGEST_WORD: usize = 16;

/// Whether a report is about to be written again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// Its run is under way, so the page reloads itself.
    Live,
    /// Nothing will write it again by itself.
    Final,
}

/// Saves the report of the run of `plan` in its `folder`, whether or not that has finished.
pub fn publish_run(plan: &Plan, folder: &RunFolder, freshness: Freshness) -> Result<(), Error> {
    let replay = Replay::open(plan, folder, &[])?;
    let page = RunPage { plan, folder, replay: replay.as_ref(), trial: None, freshness };
    save(&folder.path().join(REPORT), page.to_html()?)
}

/// `head` goes before anything long.
fn page(title: &str, freshness: Freshness, head: Html, content: Html) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                (head)
                title { (title) }
                style { (Html::from_already_escaped_const(STYLE)) }
            }
            body data-live[freshness == Freshness::Live] {
                main { h1 { (title) } (content) }
                script type="module" { (Html::from_already_escaped_const(SCRIPT)) }
            }
        }
    };
    page.into_string()
}

/// A picture, which can be saved as `file`.svg.
fn exhibit(file: &str, heading: &str, picture: Html, caption: Html) -> Html {
    html! {
        figure {
            h3 { (heading) button.save type="button" data-file=(file) title="Save this figure" { "SVG" } }
            (picture)
            figcaption { (caption) }
        }
    }
}

fn table(table: &Table) -> Html {
    let is_prose = table.rows.iter().flatten().any(|cell| cell.len() > LONGEST_FIGURE);
    // An interval may go on a line of its own.
    let cell = |text: &str| match text.split_once(" (").filter(|_| !is_prose) {
        Some((value, interval)) => html! { (value) " " small { "(" (interval) } },
        None if !is_prose && text.len() > LONGEST_WORD => html! { span.long { (text) } },
        None => html! { (text) },
    };
    html! {
        div.table {
            h3 { (table.title) }
            div.scroll tabindex="0" {
                table.prose[is_prose] {
                    thead { tr { @for name in &table.header { th scope="col" { (name) } } } }
                    tbody { @for row in table.rows.iter().take(MOST_ROWS) {
                        tr { @for (name, text) in table.header.iter().zip(row) { td data-name=[is_prose.then_some(name)] { (cell(text)) } } }
                    } }
                }
            }
            p.caption {
                (table.caption)
                @if table.rows.len() > MOST_ROWS { " These are the first " (MOST_ROWS) " of " (table.rows.len()) " rows." }
            }
        }
    }
}

/// How a trial ended, in a few words.
fn ending(trial: &TrialScore) -> &str {
    if trial.success { "succeeded" } else { &trial.ending }
}

/// The means of `points`, taken so many at a time that there are no more than `most`.
fn thinned(points: &[[f64; 2]], most: usize) -> Vec<[f64; 2]> {
    let mean = |some: &[[f64; 2]]| {
        [0, 1].map(|axis| some.iter().map(|point| point[axis]).sum::<f64>() / some.len() as f64)
    };
    points.chunks(points.len().div_ceil(most.max(1)).max(1)).map(mean).collect()
}
