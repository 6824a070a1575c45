//! A film's world in SVG, to scale.

use er_lanes::Vec2;
use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use maud::{Html, html};

use super::{Film, Frame, Pen, TEXT, clipped, path, svg, tenths};
use crate::replay::SIGNATURE;

/// The scenery's longer side, in a picture's units.
const SIDE: f64 = 1000.0;
const MARGIN: f64 = 16.0;
/// A path gets about this many arrows, shared among its robots.
const ARROWS: usize = 40;
const MOST_MARKS: usize = 200;

/// From a world, with y upwards, to a picture.
#[derive(Clone, Copy)]
pub(crate) struct Lens {
    scale: f64,
}

impl Lens {
    pub fn on(film: &Film) -> Self {
        let side = |[low, high]: [Vec2; 2]| (high.x - low.x).max(high.y - low.y);
        // Films of one world share a scale, and so their scenery, unless a robot goes far outside it.
        let side = side(film.scenery_bounds()).max(side(film.bounds()) / 1.5);
        Self { scale: SIDE / f64::from(side.max(f32::MIN_POSITIVE)) }
    }

    pub fn point(self, point: Vec2) -> [f64; 2] {
        [self.length(point.x), -self.length(point.y)]
    }

    pub fn length(self, length: f32) -> f64 {
        f64::from(length) * self.scale
    }

    /// Its x, its y, and how many degrees clockwise it is turned.
    pub fn place(self, part: &Part) -> [f64; 3] {
        let [x, y] = self.point(part.position);
        [x, y, -f64::from(libm::atan2f(part.heading.y, part.heading.x)).to_degrees()]
    }

    /// The left, top, width and height of a picture that shows the whole `film`.
    pub fn view(self, film: &Film) -> [f64; 4] {
        let [[left, bottom], [right, top]] = film.bounds().map(|corner| self.point(corner));
        [left - MARGIN, top - MARGIN, right - left + 2.0 * MARGIN, bottom - top + 2.0 * MARGIN]
    }

    /// Those attributes of a figure's element that may change, with their values.
    pub fn attributes(self, figure: &Figure) -> Vec<(&'static str, f64)> {
        let pair = |names: [&'static str; 2], point| names.into_iter().zip(self.point(point));
        let opacity = [("opacity", f64::from(figure.strength))];
        match figure.shape {
            Shape::Disc(centre, radius) => pair(["cx", "cy"], centre)
                .chain([("r", self.length(radius))])
                .chain(opacity)
                .collect(),
            Shape::Line(from, to) => {
                pair(["x1", "y1"], from).chain(pair(["x2", "y2"], to)).chain(opacity).collect()
            }
            Shape::Lines(_) | Shape::Area(_) => opacity.to_vec(),
        }
    }

    pub fn figure(self, figure: &Figure) -> Html {
        let Pen { class, colour, width } = Pen::of(figure.ink);
        let opacity = (figure.strength < 1.0).then(|| format!("{:.2}", figure.strength));
        let at = |point: &Vec2| self.point(*point).map(tenths);
        match &figure.shape {
            Shape::Disc(centre, radius) => {
                let [x, y] = at(centre);
                html! { circle class=(class) cx=(x) cy=(y) r=(tenths(self.length(*radius))) fill=(colour) opacity=[opacity] {} }
            }
            Shape::Line(from, to) => {
                let ([x1, y1], [x2, y2]) = (at(from), at(to));
                html! { line class=(class) x1=(x1) y1=(y1) x2=(x2) y2=(y2) stroke=(colour) stroke-width=(width) opacity=[opacity] {} }
            }
            Shape::Lines(lines) => {
                // Many walls must be thin to be told apart.
                let width = tenths(
                    f64::from(width) * (20.0 / (lines.len() as f64).sqrt()).clamp(0.15, 1.0),
                );
                let lines = path(lines.iter().map(|line| line.iter().map(at)));
                html! { path class=(class) d=(lines) fill="none" stroke=(colour) stroke-width=(width) opacity=[opacity] {} }
            }
            Shape::Area(outlines) => {
                let outlines = path(outlines.iter().map(|outline| outline.iter().map(at)));
                html! { path class=(class) d=(outlines) fill=(colour) opacity=[opacity] {} }
            }
        }
    }

    pub fn part(self, part: &Part) -> Html {
        let [x, y, turn] = self.place(part).map(tenths);
        html! {
            g.part transform=(format!("translate({x} {y}) rotate({turn})")) {
                @for figure in &part.figures { (self.figure(figure)) }
                @if !part.label.is_empty() { text y="-20" text-anchor="middle" font-size="20" { (clipped(&part.label, 24)) } }
            }
        }
    }

    /// The whole of `film`'s world around this `content`.
    pub fn picture(self, film: &Film, title: &str, content: Html) -> Html {
        svg(
            title,
            self.view(film),
            html! { g stroke-linecap="round" stroke-linejoin="round" { (content) } },
        )
    }

    /// The line that a player draws an agent's trail along.
    pub fn trail(ink: Ink, points: &str) -> Html {
        let Pen { colour, width, .. } = Pen::of(ink);
        html! { path.trail d=(points) fill="none" stroke=(colour) stroke-width=(width) opacity="0.55" {} }
    }
}

/// The paths of a whole trial: faint where things began, arrows for headings, and rings for events.
pub(crate) fn paths(film: &Film, title: &str) -> Html {
    let (lens, frames) = (Lens::on(film), &film.frames);
    let gap = (frames.len() * film.agents().count() / ARROWS).max(1);
    let events = |frame: &Frame| {
        let happened = film
            .gauges
            .iter()
            .zip(&frame.values)
            .filter(|&(gauge, &value)| gauge.kind == GaugeKind::Event && value > 0.0);
        happened.map(|(gauge, _)| gauge.name.as_str()).collect::<Vec<_>>().join(", ")
    };
    let content = html! {
        desc { (SIGNATURE) }
        @for figure in &film.scenery { (lens.figure(figure)) }
        g opacity="0.3" { @for part in frames[0].parts.iter().filter(|part| part.label.is_empty()) { (lens.part(part)) } }
        @for (agent, ink) in film.agents() {
            (Lens::trail(ink, &path([frames.iter().map(|frame| lens.point(frame.parts[agent].position))])))
            @for frame in frames.iter().skip(gap / 2).step_by(gap) {
                @let [x, y, turn] = lens.place(&frame.parts[agent]).map(tenths);
                path d="M9 0L-6 6L-6 -6Z" fill=(Pen::of(ink).colour) transform=(format!("translate({x} {y}) rotate({turn})")) {}
            }
        }
        @for part in &frames[frames.len() - 1].parts { (lens.part(part)) }
        // With several agents, an event does not say whose it is.
        @if let [(agent, _)] = film.agents().collect::<Vec<_>>()[..] {
            @for frame in frames.iter().filter(|frame| !events(frame).is_empty()).take(MOST_MARKS) {
                @let [x, y] = lens.point(frame.parts[agent].position).map(tenths);
                circle cx=(x) cy=(y) r="7" fill="none" stroke=(TEXT) stroke-width="2" { title { (events(frame)) } }
            }
        }
    };
    lens.picture(film, title, content)
}
