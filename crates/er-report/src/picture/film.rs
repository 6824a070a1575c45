//! A trial, as no more moments than a picture can use.

use er_lab::{Trace, TrialScore};
use er_lanes::Vec2;
use er_lanes::picture::{Figure, Gauge, GaugeKind, Ink, Part, Shape};

/// Bounds a film's memory and a page's size: its frames hold about this many figures and values.
const MOST_ITEMS: usize = 250_000;
const FEWEST_FRAMES: usize = 50;

pub(crate) struct Film {
    pub scenery: Vec<Figure>,
    pub gauges: Vec<Gauge>,
    /// Evenly spaced, and then the last step.
    pub frames: Vec<Frame>,
    pub score: TrialScore,
}

pub(crate) struct Frame {
    pub step: u32,
    pub parts: Vec<Part>,
    /// An event counts if it has happened since the frame before.
    pub values: Vec<f32>,
}

impl Film {
    /// One with a single frame, and no score.
    pub fn of_moment(scenery: Vec<Figure>, parts: Vec<Part>) -> Self {
        let frames = vec![Frame { step: 0, parts, values: Vec::new() }];
        Self { scenery, gauges: Vec::new(), frames, score: TrialScore::default() }
    }

    /// Runs a `trace` to its end. Whenever it has over `most` frames, every other one is dropped.
    pub fn shoot(trace: &mut Trace, most: usize) -> Self {
        let gauges = trace.gauges().to_vec();
        let carry_events = |from: &[f32], to: &mut [f32]| {
            let pairs = gauges
                .iter()
                .zip(from)
                .zip(to)
                .filter(|((gauge, _), _)| gauge.kind == GaugeKind::Event);
            pairs.for_each(|((_, from), to)| *to = to.max(*from));
        };
        let mut frames = vec![Frame { step: 0, parts: trace.parts(), values: trace.values() }];
        let items =
            gauges.len() + frames[0].parts.iter().map(|part| 1 + part.figures.len()).sum::<usize>();
        let (most, mut stride, mut unseen) =
            ((MOST_ITEMS / items.max(1)).max(FEWEST_FRAMES).min(most) & !1, 1, Vec::new());
        while trace.advance() {
            let mut values = trace.values();
            carry_events(&std::mem::take(&mut unseen), &mut values);
            if !trace.step().is_multiple_of(stride) && trace.score().is_none() {
                unseen = values;
                continue;
            }
            frames.push(Frame { step: trace.step(), parts: trace.parts(), values });
            if frames.len() > most {
                frames[1..].as_chunks_mut().0.iter_mut().for_each(|[dropped, kept]| {
                    carry_events(&dropped.values, &mut kept.values);
                });
                (frames, stride) = (frames.into_iter().step_by(2).collect(), stride * 2);
            }
        }
        let score = trace.score().expect("the trial has ended").clone();
        Self { scenery: trace.scenery(), gauges, frames, score }
    }

    /// The index and the ink of each part that leaves a trail.
    pub fn agents(&self) -> impl Iterator<Item = (usize, Ink)> {
        let body = |part: &Part| {
            part.figures.iter().map(|figure| figure.ink).find(|ink| matches!(ink, Ink::Body(_)))
        };
        self.frames[0]
            .parts
            .iter()
            .enumerate()
            .filter_map(move |(at, part)| Some((at, body(part)?)))
    }

    /// The lower-left and upper-right corners of the scenery.
    pub fn scenery_bounds(&self) -> [Vec2; 2] {
        let origin = Part::at(Vec2::default(), Vec::new());
        bounds(self.scenery.iter().flat_map(|figure| extremes(&origin, figure)))
    }

    /// The same for all that is ever seen, but rays and zones, which may reach far beyond.
    pub fn bounds(&self) -> [Vec2; 2] {
        let matters = |figure: &&Figure| {
            figure.strength > 0.0 && !matches!(figure.ink, Ink::Ray | Ink::Zone | Ink::Lamp)
        };
        let parts = self.frames.iter().flat_map(|frame| &frame.parts);
        let points = parts.flat_map(|part| {
            part.figures.iter().filter(matters).flat_map(move |figure| extremes(part, figure))
        });
        bounds(points.chain(self.scenery_bounds()))
    }
}

fn extremes(part: &Part, figure: &Figure) -> Vec<Vec2> {
    let placed = |point: &Vec2| part.position + point.turned(part.heading);
    match &figure.shape {
        Shape::Disc(centre, radius) => {
            [-1.0, 1.0].map(|way| placed(centre) + Vec2::new(*radius, *radius) * way).to_vec()
        }
        Shape::Line(from, to) => vec![placed(from), placed(to)],
        Shape::Lines(lines) => lines.as_flattened().iter().map(placed).collect(),
        Shape::Area(outlines) => outlines.iter().flatten().map(placed).collect(),
    }
}

fn bounds(points: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    let widen = |[low, high]: [Vec2; 2], [point, _]: [Vec2; 2]| {
        [
            Vec2::new(low.x.min(point.x), low.y.min(point.y)),
            Vec2::new(high.x.max(point.x), high.y.max(point.y)),
        ]
    };
    points.map(|point| [point; 2]).reduce(widen).unwrap_or([Vec2::default(), Vec2::new(1.0, 1.0)])
}
