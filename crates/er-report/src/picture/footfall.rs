//! A footfall diagram: a row for each foot, with a bar while it is on the ground.

use std::ops::Range;

use er_lab::Trace;
use er_lanes::picture::GaugeKind;
use maud::{Html, html};

use super::{FAINT, SERIES, svg, tenths};
use crate::figure;
use crate::replay::SIGNATURE;

const WIDTH: f64 = 480.0;
const LEFT: f64 = 88.0;
const RIGHT: f64 = WIDTH - 22.0;
const ROW: f64 = 22.0;
/// The diagram ends when any foot has come down this often.
const MOST_STANCES: usize = 30;

pub(crate) struct Footfalls {
    /// Each foot's name, and the steps of each time that it was down.
    feet: Vec<(String, Vec<Range<u32>>)>,
    steps: u32,
    step_seconds: f64,
}

impl Footfalls {
    /// Those from the start of a `trace`, if it has feet. Otherwise the trace is left as it was.
    pub fn of(trace: &mut Trace, step_seconds: f32) -> Option<Self> {
        let gauges =
            trace.gauges().iter().enumerate().filter(|(_, gauge)| gauge.kind == GaugeKind::Foot);
        let name = |own: &str| {
            own.strip_suffix(".down").map_or("foot".to_owned(), |leg| leg.replace('.', " "))
        };
        let (columns, mut feet): (Vec<_>, Vec<_>) =
            gauges.map(|(at, gauge)| (at, (name(&gauge.name), Vec::<Range<u32>>::new()))).unzip();
        if feet.is_empty() {
            return None;
        }
        while feet.iter().all(|(_, stances)| stances.len() < MOST_STANCES) && trace.advance() {
            let (values, step) = (trace.values(), trace.step());
            for (_, (_, stances)) in
                columns.iter().zip(&mut feet).filter(|&(&at, _)| values[at] > 0.0)
            {
                match stances.last_mut() {
                    Some(stance) if stance.end + 1 == step => stance.end = step,
                    _ => stances.push(step - 1..step),
                }
            }
        }
        // One side and then the other, as is the custom.
        feet.sort_by_key(|(name, _)| name.ends_with("right"));
        Some(Self { feet, steps: trace.step(), step_seconds: step_seconds.into() })
    }

    pub fn diagram(&self, title: &str) -> Html {
        let x = |step: f64| tenths(LEFT + (RIGHT - LEFT) * step / f64::from(self.steps));
        let bottom = 6.0 + ROW * self.feet.len() as f64;
        let content = html! {
            desc { (SIGNATURE) }
            @for quarter in 0..=4 {
                @let step = f64::from(self.steps) * f64::from(quarter) / 4.0;
                line.grid x1=(x(step)) y1="4" x2=(x(step)) y2=(bottom) stroke=(FAINT) {}
                text x=(x(step)) y=(bottom + 15.0) text-anchor="middle" { (figure((step * self.step_seconds * 100.0).round() / 100.0)) }
            }
            text x=((LEFT + RIGHT) / 2.0) y=(bottom + 33.0) text-anchor="middle" { "seconds" }
            @for (row, (name, stances)) in self.feet.iter().enumerate() {
                @let top = 9.0 + ROW * row as f64;
                text x=(LEFT - 8.0) y=(top + 12.0) text-anchor="end" { (name) }
                @for stance in stances {
                    @let [from, to] = [stance.start, stance.end].map(|step| x(step.into()));
                    rect.stance x=(from) y=(top) width=(tenths((to - from).max(0.3))) height=(ROW - 7.0) fill=(SERIES[usize::from(name.ends_with("right"))]) {}
                }
            }
        };
        svg(title, [0.0, 0.0, WIDTH, bottom + 40.0], content)
    }
}
