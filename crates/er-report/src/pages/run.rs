//! A run's page.

use er_lab::{Error, Pick, Plan, Progress, Replay, RunFolder, Score, Summary, Trace};
use er_lanes::picture::GaugeKind;
use maud::{Html, html};

use super::{Freshness, anatomy, ending, learning, page, player, table};
use crate::picture::chart::{self, Row};
use crate::picture::footfall::Footfalls;
use crate::picture::{Film, stage};
use crate::replay::SIGNATURE;
use crate::{Table, figure};

/// A longer scenario is left to its own file.
const LONGEST_SCENARIO: usize = 60_000;
/// The most moments that a path is drawn through.
const PATH_POINTS: usize = 600;

pub(crate) struct RunPage<'a> {
    pub plan: &'a Plan,
    pub folder: &'a RunFolder,
    pub replay: Option<&'a Replay>,
    /// The trial to open on, if not a typical one.
    pub trial: Option<usize>,
    pub freshness: Freshness,
}

impl RunPage<'_> {
    pub fn to_html(&self) -> Result<String, Error> {
        let (scenario, summary) = (&self.plan.scenario, self.folder.summary());
        let rows = self.folder.progress()?.collect::<Result<Vec<_>, _>>()?;
        let last = rows.last().cloned().unwrap_or_default();
        let tested = self.replay.filter(|_| summary.is_some());
        let content = html! {
            @if let Some(replay) = tested { p.lead { (result(replay)) } } @else { p.notice { (self.unfinished(&last)) } }
            @if let Some(changes @ [_, ..]) = self.replay.map(|replay| &replay.changes[..]) {
                p.notice { "This page's trials are run with these changes to the run's own test:" @for change in changes { " " code { (change) } } }
            }
            @if let Some(member) = self.replay.and_then(|replay| replay.member) {
                p.notice { "On this page, member " (member) " of the collection takes the champion's place, except in the table of scores." }
            }
            dl.facts {
                div { dt { "Scenario" } dd { (scenario.name()) } }
                div { dt { "Seed" } dd { (scenario.seed()) } }
                div { dt { "Generations" } dd { (last.generation) } }
                div { dt { "Control steps" } dd { (crate::count(last.steps as f64)) } }
                @if let weights @ 1.. = self.plan.test.genes() { div { dt { "Weights" } dd { (weights) } } }
                @if let Some(founders) = &self.plan.founders { div { dt { "Started from" } dd { (founders.origin) } } }
            }
            @if let Some(replay) = self.replay { section { h2 { "Replay" } (player::player(replay, self.trial)?) } }
            @if let Some((replay, found)) = self.replay.and_then(|it| Some((it, it.collection.as_ref()?))) {
                section { h2 { "What it has found" } div.columns { (super::collection::collection(replay, found)) } }
            }
            @if !rows.is_empty() { section { h2 { "Learning" } div.columns { (learning::learning(self.plan, &rows, summary.as_ref())) } } }
            @if let Some((games, teams)) = self.folder.tournament()?.zip(self.plan.rivals()) {
                section { h2 { "Champions of all ages" } div.columns { (super::tournament::tournament(&games, teams)) } }
            }
            @if let Some((replay, summary)) = tested.zip(summary.as_ref()) {
                section { h2 { "Test" } div.columns { (table(&scores(summary, !replay.changes.is_empty()))) (endings(replay)) (course(replay, self.trial)?) } }
                section { h2 { "Inside the controller" } div.columns { (anatomy::anatomy(replay)) } }
            }
            section { h2 { "To repeat it" } (self.recipe()) }
        };
        Ok(page(
            if scenario.title().is_empty() { scenario.name() } else { scenario.title() },
            self.freshness,
            html! { meta name="generator" content=(SIGNATURE); },
            content,
        ))
    }

    fn unfinished(&self, last: &Progress) -> String {
        let state = match self.freshness {
            Freshness::Live => "is under way, and this page reloads itself",
            Freshness::Final => "had not ended when this page was written",
        };
        let shown = if self.replay.is_some() {
            " The replay shows its leader; there is no champion yet."
        } else {
            ""
        };
        format!("Unfinished: this run {state}. It has done {} generations.{shown}", last.generation)
    }

    fn recipe(&self) -> Html {
        let text = self.plan.to_toml();
        html! {
            p { "With the scenario in the run's folder, this gives the same champion on any machine:" }
            pre { code { "er run scenario.toml --out again" } }
            @if self.replay.is_some_and(|replay| !replay.changes.is_empty()) {
                p { "Then " code { "er replay again" } " writes this page, given each change at the top with " code { "--set" } "." }
            }
            @if text.len() <= LONGEST_SCENARIO { details { summary { code { "scenario.toml" } } pre tabindex="0" { code { (text) } } } }
        }
    }
}

fn result(replay: &Replay) -> String {
    if let Some(fitness) = replay.exact_fitness() {
        return format!("The champion's exact mean return is {}.", figure(fitness));
    }
    let (trials, engine) = (&replay.trials, replay.experiment.test_engine());
    let fitness = figure(
        trials.iter().map(|trial| f64::from(trial.fitness)).sum::<f64>() / trials.len() as f64,
    );
    let (count, successes) = (trials.len(), trials.iter().filter(|trial| trial.success).count());
    if !replay.experiment.defines_success() {
        return format!(
            "On the {engine} engine, the champion's mean fitness over {count} unseen trials is {fitness}."
        );
    }
    let percent = 100.0 * successes as f64 / count as f64;
    format!(
        "On the {engine} engine, the champion succeeds in {successes} of {count} unseen trials ({percent:.1}%), with mean fitness {fitness}."
    )
}

fn scores(summary: &Summary, is_changed: bool) -> Table {
    let own = [&summary.test].into_iter().chain(&summary.other_engine).map(|score| ("test", score));
    let all = own.chain(summary.extra_tests.iter().map(|(name, score)| (name.as_str(), score)));
    let row = |(name, score): (&str, &Score)| {
        let success = if summary.defines_success {
            format!("{:.1}%", 100.0 * score.success)
        } else {
            String::new()
        };
        let name = if summary.extra_tests.is_empty() { "" } else { name };
        [
            name.to_owned(),
            score.engine.to_string(),
            if score.exact.is_some() { "exact".to_owned() } else { score.trials.to_string() },
            figure(score.fitness),
            success,
        ]
    };
    let terms: Vec<_> =
        summary.test.terms.iter().map(|(name, &mean)| format!("{name} {}", figure(mean))).collect();
    let terms = if terms.is_empty() {
        String::new()
    } else {
        format!(" On {}, the terms average: {}.", summary.test.engine, terms.join(", "))
    };
    let engines = if summary.other_engine.is_some() {
        "The same unseen trials on each engine"
    } else {
        "Unseen trials"
    };
    let caption = format!("{engines}, as the run scored them.{terms}");
    let title = if is_changed { "The run's own scores, without the changes" } else { "Scores" };
    Table::new(title, caption, ["Test", "Engine", "Trials", "Fitness", "Success"], all.map(row))
}

/// A picture of the whole of the `trial` with this number, or else of a typical one.
fn course(replay: &Replay, trial: Option<usize>) -> Result<Html, Error> {
    let trial = trial.unwrap_or_else(|| replay.pick(Pick::Typical).map_or(1, |it| it.trial));
    let mut trace = replay.trace(trial, None)?;
    if trace.gauges().iter().any(|gauge| gauge.kind == GaugeKind::Curve) {
        return Ok(curves(&mut trace, trial, replay.experiment.step_seconds()));
    }
    Ok(match Footfalls::of(&mut trace, replay.experiment.step_seconds()) {
        Some(footfalls) => super::exhibit(
            "footfalls",
            "Footfalls",
            footfalls.diagram("Footfalls"),
            html! {
                "Trial " (trial) ", from its start. A bar is a foot on the ground."
            },
        ),
        None => super::exhibit(
            "path",
            "The path",
            stage::paths(&Film::shoot(&mut trace, PATH_POINTS), "The path"),
            html! {
                "Trial " (trial) ". Things are faint where they began, arrows show the heading, and rings mark events."
            },
        ),
    })
}

/// The task's own curves through a `trial`.
fn curves(trace: &mut Trace, trial: usize, step_seconds: f32) -> Html {
    let gauges =
        trace.gauges().iter().enumerate().filter(|(_, gauge)| gauge.kind == GaugeKind::Curve);
    let mut all: Vec<_> = gauges.map(|(at, gauge)| (at, gauge.name.clone(), Vec::new())).collect();
    loop {
        let (values, time) = (trace.values(), f64::from(trace.step()) * f64::from(step_seconds));
        all.iter_mut().for_each(|(at, _, points)| points.push([time, values[*at].into()]));
        if !trace.advance() {
            break;
        }
    }
    let stem =
        |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned();
    html! {
        @for group in all.chunk_by(|a, b| stem(&a.1) == stem(&b.1)) {
            @let curve = |(_, name, points): &(_, String, Vec<_>)| chart::Curve { name: name.clone(), stretches: vec![super::thinned(points, PATH_POINTS)], band: Vec::new() };
            @let label = stem(&group[0].1);
            @let picture = chart::curves(["seconds", &label], &group.iter().map(curve).collect::<Vec<_>>(), &[]);
            (super::exhibit(&label, &format!("Over time: {label}"), picture, html! { "Trial " (trial) "." }))
        }
    }
}

fn endings(replay: &Replay) -> Html {
    let mut all: Vec<_> = replay.trials.iter().map(ending).collect();
    all.sort();
    let mut groups: Vec<_> = all.chunk_by(|a, b| a == b).collect();
    groups.sort_by_key(|group| (group[0] != "succeeded", std::cmp::Reverse(group.len())));
    let row = |group: &[&str]| Row {
        name: format!("{} ({})", group[0], group.len()),
        colour: if group[0] == "succeeded" || !replay.experiment.defines_success() { 0 } else { 5 },
        bar: Some(100.0 * group.len() as f64 / all.len() as f64),
        ..Row::default()
    };
    let picture = chart::rows("% of trials", &groups.into_iter().map(row).collect::<Vec<_>>());
    super::exhibit(
        "endings",
        "How the trials end",
        picture,
        html! { "On " (replay.experiment.test_engine()) @if !replay.changes.is_empty() { ", with the changes" } "." },
    )
}
