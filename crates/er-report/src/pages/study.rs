//! A study's page, figures and tables.

use std::fs;
use std::path::Path;

use er_lab::statistics::Sample;
use er_lab::{Analysis, Error, Findings, Group, RunFolder, RunResult, save};
use maud::{Html, html};

use super::{Freshness, REPORT, page, table, thinned};
use crate::picture::SERIES;
use crate::picture::chart::{self, Curve, Row};
use crate::table::markdown;
use crate::{Table, standing, tables};

/// The steps are cut into this many stretches, and a curve has a point for each.
const POINTS: usize = 120;
/// A condition's curve is of no more than this many of its runs.
const MOST_CURVES: usize = 200;
/// A figure has rows for no more than this many conditions.
const MOST_ROWS: usize = 60;

/// A picture, with the name of its file, its heading and its caption.
struct Exhibit(String, String, Html, Html);

/// Saves a study's page in its `folder`, with its figures as SVG and its tables as Markdown and LaTeX.
pub fn publish_study(findings: &Findings, folder: &Path) -> Result<(), Error> {
    let tables = tables(findings);
    let opening = [
        format!("# {}", markdown(&findings.title.replace(char::is_control, " "))),
        markdown(&findings.notes),
        standing(findings),
    ];
    let opening = opening.into_iter().filter(|part| !part.is_empty()).map(|part| part + "\n");
    save(
        &folder.join("statistics.md"),
        opening.chain(tables.iter().map(Table::to_markdown)).collect::<Vec<_>>().join("\n"),
    )?;
    save(
        &folder.join("statistics.tex"),
        tables.iter().map(Table::to_latex).collect::<Vec<_>>().join("\n"),
    )?;

    let of_measures = findings.analyses.iter().filter(|analysis| !analysis.conditions.is_empty());
    let exhibits: Vec<_> = learning(findings)
        .into_iter()
        .chain(of_measures.map(|analysis| seeds(findings, analysis)))
        .collect();
    let figures = folder.join("figures");
    fs::create_dir_all(&figures)
        .map_err(|cause| Error::Unwritable { path: figures.clone(), cause })?;
    for Exhibit(file, _, picture, _) in &exhibits {
        save(&figures.join(format!("{file}.svg")), picture.clone().into_string())?;
    }

    let (claims, others) = tables.split_at(usize::from(!findings.claims.is_empty()));
    let holding = findings.claims.iter().filter(|claim| claim.holds).count();
    let content = html! {
        @if findings.missing() > 0 { p.notice { "Unfinished: " (standing(findings)) } } @else {
            p.lead { @if !claims.is_empty() { "Claims that hold: " (holding) " of " (findings.claims.len()) ". " } (standing(findings)) }
        }
        @if !findings.notes.is_empty() { p.notes { (findings.notes) } }
        @for claims in claims { section { (table(claims)) } }
        section { h2 { "Figures" } div.columns { @for Exhibit(file, heading, picture, caption) in exhibits { (super::exhibit(&file, &heading, picture, caption)) } } }
        section { h2 { "Statistics" } div.tables { @for other in others { (table(other)) } } }
        section {
            h2 { "To look closer" }
            p { "Every run has a folder under " code { "runs" } ". This writes the report of one, with its replay:" }
            pre { code { "er replay runs/CONDITION/seed-N" } }
        }
    };
    save(&folder.join(REPORT), page(&findings.title, Freshness::Final, html! {}, content))
}

fn learning(findings: &Findings) -> Option<Exhibit> {
    let conditions = findings.conditions.iter().enumerate().take(SERIES.len());
    let curves: Vec<_> =
        conditions.map(|(at, group)| median_curve(&group.name, findings.results_of(at))).collect();
    let caption = html! {
        "The median over runs of each generation's best training score, in a band from the lower to the upper quartile. "
        "A curve ends when half its runs have. Conditions may differ in what they score."
        @if findings.conditions.len() > curves.len() { " These are the first " (curves.len()) " conditions." }
        @if findings.conditions.iter().any(|group| group.finished > MOST_CURVES) { " Each is of its first " (MOST_CURVES) " seeds." }
    };
    let picture = chart::curves(["control steps", "training fitness"], &curves, &[]);
    (findings.finished > 0)
        .then(|| Exhibit("learning".to_owned(), "Learning".to_owned(), picture, caption))
}

fn median_curve(name: &str, runs: &[RunResult]) -> Curve {
    let read = |run: &RunResult| {
        let rows = RunFolder::open(&run.path).ok()?.progress().ok()?;
        let points: Vec<_> =
            rows.map_while(Result::ok).map(|row| [row.steps as f64, row.best]).collect();
        Some(thinned(&points, POINTS)).filter(|points| !points.is_empty())
    };
    let runs: Vec<_> =
        runs.iter().filter(|run| run.values.is_ok()).take(MOST_CURVES).filter_map(read).collect();
    let ends = |end: fn(&[[f64; 2]]) -> f64| {
        Sample::new(runs.iter().map(|run| end(run))).map_or(0.0, |ends| ends.median())
    };
    let (first, last) = (ends(|run| run[0][0]), ends(|run| run[run.len() - 1][0]));
    // Beyond its ends, a run counts with its first or last score.
    let score = |run: &[[f64; 2]], steps: f64| {
        let after = run.partition_point(|point| point[0] < steps);
        let ([x0, y0], [x1, y1]) = (run[after.saturating_sub(1)], run[after.min(run.len() - 1)]);
        if x0 == x1 { y0 } else { y0 + (y1 - y0) * (steps - x0) / (x1 - x0) }
    };
    let spread = (0..=if first < last { POINTS } else { 0 }).filter_map(|at| {
        let steps = first + (last - first) * at as f64 / POINTS as f64;
        Some((steps, Sample::new(runs.iter().map(|run| score(run, steps)))?))
    });
    let (middle, band) = spread
        .map(|(steps, all)| {
            ([steps, all.median()], [steps, all.quantile(0.25), all.quantile(0.75)])
        })
        .unzip();
    Curve { name: name.to_owned(), stretches: vec![middle], band }
}

fn seeds(findings: &Findings, analysis: &Analysis) -> Exhibit {
    let row = |(at, group): (usize, &Group)| {
        let median = analysis.conditions.iter().find(|middle| middle.name == group.name)?.median;
        let points = findings.sample(&analysis.measure, at)?.scores().to_vec();
        Some(Row {
            name: group.name.clone(),
            colour: at,
            whisker: Some([median.low, median.value, median.high]),
            points,
            bar: None,
        })
    };
    let rows: Vec<_> =
        findings.conditions.iter().enumerate().take(MOST_ROWS).filter_map(row).collect();
    let endless =
        rows.iter().flat_map(|row| &row.points).filter(|point| !point.is_finite()).count();
    let caption = html! {
        "A point for each seed, with the median and its 95% interval."
        @if endless > 0 { " " (endless) " runs have no finite value, and are not drawn." }
        @if findings.conditions.len() > MOST_ROWS { " These are the first " (MOST_ROWS) " conditions." }
    };
    Exhibit(
        analysis.measure.clone(),
        analysis.measure.clone(),
        chart::rows(&analysis.measure, &rows),
        caption,
    )
}
