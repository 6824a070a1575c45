//! Charts: curves with bands, rows of points, and rows of bars.

use maud::{Html, html};

use super::{Colour, FAINT, SERIES, TEXT, clipped, path, svg, tenths};
use crate::figure;

const WIDTH: f64 = 480.0;
const LEFT: f64 = 62.0;
const RIGHT: f64 = WIDTH - 18.0;
/// About how wide a character is.
const LETTER: f64 = 7.0;
const LINE: f64 = 15.0;
/// Dashes tell curves apart where colour cannot, as in print.
const DASHES: [&str; 4] = ["none", "7 3", "2 3", "9 3 2 3"];

/// A name in lines of at most `width` characters.
fn wrapped(name: &str, width: usize) -> Vec<String> {
    textwrap::wrap(&clipped(name, 200), width).into_iter().map(String::from).collect()
}

/// From values to a stretch of the picture.
struct Axis {
    low: f64,
    high: f64,
    tick: f64,
    ends: [f64; 2],
}

impl Axis {
    /// It takes in those of the `values` that are finite, and ends on round numbers.
    fn new(values: impl Iterator<Item = f64>, ends: [f64; 2]) -> Self {
        let widen =
            |(low, high): (f64, f64), (value, _): (f64, f64)| (low.min(value), high.max(value));
        let (low, high) = values
            .filter(|value| value.is_finite())
            .map(|value| (value, value))
            .reduce(widen)
            .unwrap_or((0.0, 1.0));
        // Ticks are labelled to four digits, so a narrower span would repeat one.
        let lack = (low.abs().max(high.abs()) * 0.01 - (high - low))
            .max(if high == low && low == 0.0 { 1.0 } else { 0.0 });
        let (low, high) = (low - lack / 2.0, high + lack / 2.0);
        let power = libm::exp10(libm::log10((high - low) / 6.0).floor());
        let tick = [1.0, 2.0, 5.0]
            .map(|times| times * power)
            .into_iter()
            .find(|tick| (high - low) / tick <= 6.0)
            .unwrap_or(10.0 * power);
        Self {
            low: (low / tick + 1e-6).floor() * tick,
            high: (high / tick - 1e-6).ceil() * tick,
            tick,
            ends,
        }
    }

    fn at(&self, value: f64) -> f64 {
        tenths(
            self.ends[0]
                + (value - self.low) / (self.high - self.low) * (self.ends[1] - self.ends[0]),
        )
    }

    /// The place and the label of each tick.
    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let numbers =
            (self.low / self.tick).round() as i64..=(self.high / self.tick).round() as i64;
        let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
        let unit = units
            .into_iter()
            .find(|&(size, _)| self.high.abs().max(self.low.abs()) < 1e12 && self.tick >= size);
        numbers.map(move |number| {
            let (value, (size, letter)) =
                (number as f64 * self.tick, unit.filter(|_| number != 0).unwrap_or((1.0, "")));
            (self.at(value), figure(value / size) + letter)
        })
    }

    /// As the y axis of a plot.
    fn up(&self, label: &str) -> Html {
        html! {
            @for (y, tick) in self.ticks() {
                path.grid d=(format!("M{LEFT} {y}H{RIGHT}")) stroke=(FAINT) {}
                text x=(LEFT - 6.0) y=(y + 4.0) text-anchor="end" { (tick) }
            }
            text transform=(format!("translate(14 {}) rotate(-90)", (self.ends[0] + self.ends[1]) / 2.0)) text-anchor="middle" { (clipped(label, 34)) }
        }
    }

    /// As the x axis of a plot from `top` to `bottom`.
    fn across(&self, top: f64, bottom: f64, label: &str) -> Html {
        html! {
            @for (x, tick) in self.ticks() {
                path.grid d=(format!("M{x} {top}V{bottom}")) stroke=(FAINT) {}
                text x=(x) y=(bottom + 17.0) text-anchor="middle" { (tick) }
            }
            text x=((self.ends[0] + self.ends[1]) / 2.0) y=(bottom + 37.0) text-anchor="middle" { (clipped(label, 48)) }
        }
    }
}

/// One line of [`curves`].
#[derive(Default)]
pub(crate) struct Curve {
    pub name: String,
    /// Stretches that are not joined. One of a single point is a dot.
    pub stretches: Vec<Vec<[f64; 2]>>,
    /// Each x with the bottom and top of the band there.
    pub band: Vec<[f64; 3]>,
}

/// Up to eight `curves`, with a dotted line at each of the `marks`.
pub(crate) fn curves(
    [x_label, y_label]: [&str; 2],
    curves: &[Curve],
    marks: &[(f64, String)],
) -> Html {
    let curves = &curves[..curves.len().min(SERIES.len())];
    let (mut next, mut keys) = ([LEFT, 14.0], Vec::new());
    for curve in curves {
        let name = wrapped(&curve.name, 52);
        let width = 44.0 + LETTER * curve.name.chars().count() as f64;
        if next[0] + width > WIDTH && next[0] > LEFT {
            next = [LEFT, next[1] + 18.0];
        }
        let after = [next[0] + width, next[1] + LINE * (name.len() - 1) as f64];
        keys.push((std::mem::replace(&mut next, after), name));
    }
    let top = next[1] + if marks.is_empty() { 16.0 } else { 30.0 };
    let (bottom, points) =
        (top + 220.0, || curves.iter().flat_map(|curve| curve.stretches.iter().flatten()));
    let across = Axis::new(points().map(|point| point[0]).chain([0.0]), [LEFT, RIGHT]);
    let banded =
        curves.iter().flat_map(|curve| &curve.band).flat_map(|&[_, low, high]| [low, high]);
    let up = Axis::new(points().map(|point| point[1]).chain(banded), [bottom, top]);
    let place = |[x, y]: [f64; 2]| y.is_finite().then(|| [across.at(x), up.at(y)]);

    let content = html! {
        (across.across(top, bottom, x_label))
        (up.up(y_label))
        @for (index, (x, label)) in marks.iter().enumerate() {
            path.mark d=(format!("M{} {}V{bottom}", across.at(*x), top - 14.0)) stroke=(TEXT) stroke-dasharray="1 3" {}
            @let room = marks.get(index + 1).map_or(WIDTH, |next| across.at(next.0)) - across.at(*x);
            @if room > LETTER * label.len() as f64 + 2.0 { text x=(across.at(*x) + 3.0) y=(top - 4.0) font-size="11" { (label) } }
        }
        @for (curve, colour) in curves.iter().zip(SERIES).filter(|(curve, _)| !curve.band.is_empty()) {
            @let lower = curve.band.iter().map(|&[x, low, _]| [x, low]);
            @let outline = lower.chain(curve.band.iter().rev().map(|&[x, _, high]| [x, high]));
            path d=(path([outline.filter_map(place)])) fill=(colour) opacity="0.16" {}
        }
        @for (index, (curve, ([x, y], name))) in curves.iter().zip(&keys).enumerate() {
            @let lines = curve.stretches.iter().map(|stretch| stretch.iter().copied().filter_map(place));
            @let is_dotted = curve.stretches.iter().all(|stretch| stretch.len() == 1);
            @let key = if is_dotted { String::new() } else { format!("M{x} {}h26", y - 4.0) };
            path d=(path(lines) + &key) fill="none" stroke=(SERIES[index]) stroke-width="1.8" stroke-linejoin="round"
                stroke-dasharray=(DASHES[if curves.len() > 3 { index % DASHES.len() } else { 0 }]) {}
            @let lone = curve.stretches.iter().filter(|stretch| stretch.len() == 1).filter_map(|stretch| place(stretch[0]));
            (dots(lone.chain(is_dotted.then_some([x + 20.0, y - 4.0])), SERIES[index], if is_dotted { 9.0 } else { 5.0 }, 1.0))
            @for (at, line) in name.iter().enumerate() { text x=(x + 31.0) y=(y + LINE * at as f64) { (line) } }
        }
    };
    svg(&format!("{y_label} against {x_label}"), [0.0, 0.0, WIDTH, bottom + 46.0], content)
}

fn dots(centres: impl Iterator<Item = [f64; 2]>, colour: Colour, width: f64, opacity: f64) -> Html {
    let dots: String = centres.map(|[x, y]| format!("M{} {}h0", tenths(x), tenths(y))).collect();
    html! { @if !dots.is_empty() { path d=(dots) stroke=(colour) stroke-width=(width) stroke-linecap="round" opacity=(opacity) {} } }
}

/// One line of [`rows`].
#[derive(Default)]
pub(crate) struct Row {
    pub name: String,
    /// An index into [`SERIES`].
    pub colour: usize,
    /// A bar from zero.
    pub bar: Option<f64>,
    /// A tick at the middle one, and a whisker between the others.
    pub whisker: Option<[f64; 3]>,
    pub points: Vec<f64>,
}

/// Named rows against one axis.
pub(crate) fn rows(label: &str, rows: &[Row]) -> Html {
    let names: Vec<_> = rows.iter().map(|row| wrapped(&row.name, 28)).collect();
    let widest = names.iter().flatten().map(|line| line.chars().count()).max().unwrap_or(0);
    let tallest = names.iter().map(Vec::len).max().unwrap_or(1);
    let least = if rows.iter().any(|row| !row.points.is_empty()) { 38.0 } else { 20.0 };
    let (left, pitch) = (16.0 + LETTER * widest as f64, (LINE * tallest as f64 + 5.0).max(least));
    let values = rows.iter().flat_map(|row| {
        let bar = row.bar.into_iter().flat_map(|end| [0.0, end]);
        bar.chain(row.whisker.into_iter().flatten()).chain(row.points.iter().copied())
    });
    let (axis, bottom) = (Axis::new(values, [left, RIGHT]), 8.0 + pitch * rows.len() as f64);
    let content = html! {
        (axis.across(4.0, bottom, label))
        @for (index, (row, name)) in rows.iter().zip(&names).enumerate() {
            @let (y, colour) = (6.0 + pitch * (index as f64 + 0.5), SERIES[row.colour % SERIES.len()]);
            @for (at, line) in name.iter().enumerate() {
                text x=(left - 8.0) y=(y + 4.0 + LINE * (at as f64 - (name.len() - 1) as f64 / 2.0)) text-anchor="end" { (line) }
            }
            @if let Some(end) = row.bar.filter(|end| end.is_finite()) {
                path d=(format!("M{} {y}H{}", axis.at(0.0), axis.at(end))) stroke=(colour) stroke-width="13" { title { (figure(end)) } }
            }
            // The golden ratio spreads neighbours evenly across the row.
            @let spread = row.points.iter().zip(0_u32..).filter(|(value, _)| value.is_finite());
            @let spread = spread.map(|(&value, at)| [axis.at(value), y + ((f64::from(at) * 0.618 + 0.5).fract() - 0.5) * 22.0]);
            (dots(spread, colour, if row.points.len() > 300 { 2.0 } else { 6.0 }, 0.75))
            @if let Some([low, middle, high]) = row.whisker.filter(|ends| ends.iter().all(|end| end.is_finite())) {
                @let tick = if row.bar.is_some() { String::new() } else { format!("M{} {}v26", axis.at(middle), y - 13.0) };
                path.mark d=(format!("M{} {y}H{}{tick}", axis.at(low), axis.at(high))) stroke=(TEXT) stroke-width="1.8" {}
            }
        }
    };
    svg(label, [0.0, 0.0, WIDTH, bottom + 46.0], content)
}

/// One of [`spots`].
pub(crate) struct Spot {
    pub at: [f64; 2],
    /// From 0 to 1.
    pub strength: f64,
    pub title: String,
    /// The reel that a click on it plays.
    pub reel: usize,
}

/// Dots, or else the cells of a `grid` with these ranges and this many along each. Later ones are on top.
pub(crate) fn spots(
    [x_label, y_label]: [&str; 2],
    spots: &[Spot],
    grid: Option<([[f64; 2]; 2], usize)>,
) -> Html {
    const TOP: f64 = 12.0;
    const BOTTOM: f64 = TOP + RIGHT - LEFT;
    let axis = |along: usize, ends| {
        Axis::new(
            spots.iter().map(|it| it.at[along]).chain(grid.iter().flat_map(|it| it.0[along])),
            ends,
        )
    };
    let (across, up) = (axis(0, [LEFT, RIGHT]), axis(1, [BOTTOM, TOP]));
    let content = html! {
        (across.across(TOP, BOTTOM, x_label))
        (up.up(y_label))
        @for Spot { at: [x, y], strength, title, reel } in spots {
            @let opacity = format!("{:.2}", 0.15 + 0.85 * strength);
            @if let Some((ranges, cells)) = grid {
                @let [width, height] = ranges.map(|[low, high]| (high - low) / cells as f64 / 2.0);
                @let [left, right, top, bottom] = [across.at(x - width), across.at(x + width), up.at(y + height), up.at(y - height)];
                rect data-reel=(reel) x=(left) y=(top) width=(tenths(right - left)) height=(tenths(bottom - top)) fill=(SERIES[0]) opacity=(opacity) { title { (title) } }
            } @else {
                circle data-reel=(reel) cx=(across.at(*x)) cy=(up.at(*y)) r="4" fill=(SERIES[0]) opacity=(opacity) { title { (title) } }
            }
        }
    };
    svg(&format!("{y_label} against {x_label}"), [0.0, 0.0, WIDTH, BOTTOM + 46.0], content)
}
