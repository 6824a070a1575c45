//! The replay on a page. Each film's first frame is SVG, and a reel of numbers tells the script how
//! its attributes and the gauges then change.

use std::collections::BTreeMap;

use base64::Engine;
use er_lab::{Error, Pick, Replay, TrialScore};
use er_lanes::picture::{GaugeKind, Ink};
use maud::{Html, html};
use serde::Serialize;

use crate::figure;
use crate::picture::stage::Lens;
use crate::picture::{Film, Frame};

const MOST_FRAMES: usize = 3000;
/// The same for a member of a collection.
const MEMBER_FRAMES: usize = 100;
/// Of each kind of gauge.
const MOST_STRIPS: usize = 48;
/// The earlier leaders that are shown, in percent of the way through those that were kept.
const EARLIER: [usize; 3] = [0, 40, 80];

/// A kind of gauge, with the heading and the style of its strips.
type Group = (GaugeKind, &'static str, &'static str);
const GROUPS: [Group; 10] = [
    (GaugeKind::Curve, "The task", "unbounded"),
    (GaugeKind::Foot, "Feet on the ground", "ticks"),
    (GaugeKind::Event, "Events", "ticks"),
    (GaugeKind::Fitness, "Fitness, if the trial ended now", "unbounded"),
    (GaugeKind::Term, "Fitness, if the trial ended now", "unbounded"),
    (GaugeKind::Choice, "In control", "colours"),
    (GaugeKind::Rule, "Rule that fires", "colours"),
    (GaugeKind::Sensor, "Sensors", "level"),
    (GaugeKind::Motor, "Motors", "centred"),
    (GaugeKind::Neuron, "Neurons", "level"),
];

/// A number in every frame: the changes from each to the next, in whole `unit`s.
#[derive(Serialize)]
struct Column {
    unit: f64,
    changes: Vec<i64>,
}

#[derive(Serialize)]
struct Reel {
    /// The index of its first frame's template.
    stage: usize,
    note: String,
    steps: Column,
    parts: Vec<Mover>,
    strips: Vec<Strip>,
}

/// A part. What never changes is left out.
#[derive(Serialize)]
struct Mover {
    place: Option<[Column; 3]>,
    /// The index of its trail.
    trail: Option<usize>,
    /// A figure's index, an attribute's name, and its values.
    attributes: Vec<(usize, &'static str, Column)>,
}

#[derive(Serialize)]
struct Strip {
    /// Its heading.
    group: &'static str,
    /// How the script draws it.
    style: &'static str,
    name: String,
    values: Column,
    /// The frames in which it is not finite.
    gaps: Vec<usize>,
    /// What those of its values that occur stand for.
    labels: BTreeMap<usize, String>,
}

impl Column {
    fn new(unit: f64, values: impl Iterator<Item = f64>) -> Self {
        // What is not a number stays as it was.
        let change = |last: &mut i64, value: f64| {
            let now = if value.is_finite() {
                (value / unit).round().clamp(-1e15, 1e15) as i64
            } else {
                *last
            };
            Some(now - std::mem::replace(last, now))
        };
        Self { unit, changes: values.scan(0, change).collect() }
    }

    fn varies(&self) -> bool {
        self.changes.iter().skip(1).any(|&change| change != 0)
    }
}

/// The player, open on the `trial` with this number or else on a typical one.
pub(super) fn player(replay: &Replay, trial: Option<usize>) -> Result<Html, Error> {
    let number = |pick| replay.pick(pick).map_or(1, |trial| trial.trial);
    let picks = [
        ("Typical trial", Pick::Typical),
        ("Best trial", Pick::Best),
        ("Worst trial", Pick::Worst),
    ];
    let mut shots: Vec<_> =
        picks.into_iter().map(|(name, pick)| (name.to_owned(), number(pick), None)).collect();
    if let Some(trial) = trial {
        let known = shots.iter().position(|shot| shot.1 == trial).map(|at| shots.remove(at));
        shots.insert(0, known.unwrap_or((format!("Trial {trial}"), trial, None)));
    }
    let (earlier, shown) = (&replay.earlier, shots[0].1);
    let last = earlier.len().saturating_sub(1);
    let mut generations: Vec<_> =
        EARLIER.iter().filter_map(|percent| earlier.get(last * percent / 100)).collect();
    generations.dedup();
    shots.extend(
        generations
            .into_iter()
            .map(|&generation| (format!("Generation {generation}"), shown, Some(generation))),
    );

    let (mut sceneries, mut stages, mut reels) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |name: &str, film: &Film, note| {
        let lens = Lens::on(film);
        let scenery =
            share(&mut sceneries, html! { @for figure in &film.scenery { (lens.figure(figure)) } });
        let first = html! {
            use href=(format!("#scenery-{scenery}")) {}
            @for (_, ink) in film.agents() { (Lens::trail(ink, "")) }
            @for part in &film.frames[0].parts { (lens.part(part)) }
        };
        reels.push(Reel::new(
            film,
            lens,
            share(&mut stages, lens.picture(film, name, first)),
            note,
        ));
    };
    for (name, trial, generation) in &shots {
        let film = Film::shoot(&mut replay.trace(*trial, *generation)?, MOST_FRAMES);
        add(
            name,
            &film,
            note(&film.score, &format!("generation {}", generation.unwrap_or(replay.generation))),
        );
    }
    for (member, found) in
        super::collection::filmed(replay).into_iter().zip(replay.collection.iter().cycle())
    {
        // To keep hundreds of them small, they have no rays and no strips.
        let mut film =
            Film::shoot(&mut replay.trace_of(&found.members[member].genome, shown)?, MEMBER_FRAMES);
        film.frames
            .iter_mut()
            .flat_map(|frame| &mut frame.parts)
            .for_each(|part| part.figures.retain(|figure| figure.ink != Ink::Ray));
        film.gauges.clear();
        add(
            "A member",
            &film,
            note(
                &film.score,
                &format!("member {} on {}", member + 1, replay.experiment.quickest_engine()),
            ),
        );
    }
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(
        &serde_json::to_vec(&reels).expect("reels are plain data"),
        3,
    );
    let [sceneries, stages] = [sceneries, stages]
        .map(|all| Vec::from_iter(all.into_iter().map(Html::from_already_escaped)));
    let options = html! { @for (index, (name, ..)) in shots.iter().enumerate() { option value=(index) { (name) } } };

    Ok(html! {
        div #player data-step-seconds=(replay.experiment.step_seconds()) data-first-member=(shots.len()) {
            div.controls {
                label { "Show " select #left { (options) } }
                label { "Beside " select #right { option value="" { "Nothing" } (options) } }
            }
            div.stages { div.stage #left-stage { (stages[0]) } div.stage #right-stage hidden {} }
            div.controls.transport {
                button #back type="button" aria-label="Step back" { "‹" }
                button #play type="button" { "Play" }
                button #forward type="button" aria-label="Step forward" { "›" }
                select #speed aria-label="Speed" {
                    @for speed in [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0] { option value=(speed) { (speed) "×" } }
                }
                input #scrub type="range" min="0" max="0" value="0" aria-label="Step";
                output #clock for="scrub" {}
            }
            p.caption.keys { "Space plays and pauses, ← and → step, Home and End jump, and + and − change the speed. Drag along the strips to scrub." }
            div #strips {}
            noscript { p.caption { "The replay needs JavaScript." } }
            svg.defs aria-hidden="true" { defs { @for (index, scenery) in sceneries.iter().enumerate() { g id=(format!("scenery-{index}")) { (scenery) } } } }
            @for stage in &stages { template { (stage) } }
            script #reels type="text/plain" { (base64::engine::general_purpose::STANDARD.encode(packed)) }
        }
    })
}

/// The index of some `markup` among those that are `known`. It is added if it is new.
fn share(known: &mut Vec<String>, markup: Html) -> usize {
    let markup = markup.into_string();
    let same = known.iter().position(|it| *it == markup).unwrap_or(known.len());
    known.extend((same == known.len()).then_some(markup));
    same
}

fn note(score: &TrialScore, who: &str) -> String {
    let ending = super::ending(score);
    let TrialScore { trial, steps, .. } = score;
    format!(
        "Trial {trial}, {who}: {ending} at step {steps}, with fitness {}.",
        figure(score.fitness.into())
    )
}

impl Reel {
    fn new(film: &Film, lens: Lens, stage: usize, note: String) -> Self {
        let column =
            |unit, value: &dyn Fn(&Frame) -> f64| Column::new(unit, film.frames.iter().map(value));
        let agents: Vec<_> = film.agents().map(|(part, _)| part).collect();
        let mover = |part: usize| {
            let places: Vec<_> =
                film.frames.iter().map(|frame| lens.place(&frame.parts[part])).collect();
            let place = [0, 1, 2].map(|at| Column::new(0.2, places.iter().map(|place| place[at])));
            let attributes = (0..film.frames[0].parts[part].figures.len()).flat_map(|figure| {
                let all: Vec<_> = film
                    .frames
                    .iter()
                    .map(|frame| lens.attributes(&frame.parts[part].figures[figure]))
                    .collect();
                (0..all[0].len()).map(move |at| {
                    let name = all[0][at].0;
                    (
                        figure,
                        name,
                        Column::new(
                            if name == "opacity" { 0.05 } else { 0.5 },
                            all.iter().map(|own| own[at].1),
                        ),
                    )
                })
            });
            Mover {
                place: place.iter().any(Column::varies).then_some(place),
                trail: agents.binary_search(&part).ok(),
                attributes: attributes.filter(|(.., column)| column.varies()).collect(),
            }
        };

        Self {
            stage,
            note,
            steps: column(1.0, &|frame| frame.step.into()),
            parts: (0..film.frames[0].parts.len()).map(mover).collect(),
            strips: GROUPS.into_iter().flat_map(|group| Strip::all(film, group)).collect(),
        }
    }
}

impl Strip {
    fn all(film: &Film, (kind, group, style): Group) -> impl Iterator<Item = Self> {
        let own = film.gauges.iter().enumerate().filter(move |(_, gauge)| gauge.kind == kind);
        own.take(MOST_STRIPS).map(move |(at, gauge)| {
            let values = || film.frames.iter().map(|frame| f64::from(frame.values[at]));
            let largest = values().map(f64::abs).filter(|it| it.is_finite()).fold(1e-30, f64::max);
            // Three digits of whatever has no bounds of its own.
            let unit = if style == "colours" {
                1.0
            } else if style == "unbounded" || largest > 10.0 {
                libm::exp10(libm::log10(largest).floor() - 2.0)
            } else {
                0.01
            };
            let gaps =
                values().enumerate().filter(|(_, it)| !it.is_finite()).map(|(at, _)| at).collect();
            let mut labels = BTreeMap::new();
            for index in values().filter(|it| it.is_finite()).map(|it| it as usize) {
                if let Some(label) = gauge.labels.get(index) {
                    labels.entry(index).or_insert_with(|| label.clone());
                }
            }
            Self {
                labels,
                group,
                style,
                name: gauge.name.clone(),
                values: Column::new(unit, values()),
                gaps,
            }
        })
    }
}
