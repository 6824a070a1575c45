//! A learner's values and its policy, side by side on one grid.

use er_lab::ValueMap;
use maud::{Html, html};

use super::{SERIES, TEXT, clipped, path, svg, tenths};
use crate::figure;

const WIDTH: f64 = 480.0;
/// The most that a grid takes each way, and the room to the left of each.
const SIDE: f64 = 218.0;
const MARGIN: f64 = 20.0;
const TOP: f64 = 20.0;

pub(crate) fn diagram(map: &ValueMap, actions: &[&str]) -> Html {
    let (columns, rows) = (map.columns as f64, (map.cells.len() / map.columns) as f64);
    let values = || map.cells.iter().filter_map(|cell| cell.as_ref()?.1);
    let (low, high) =
        (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
    let (size, has_values) = ((SIDE / columns.max(rows)).min(44.0), low <= high);
    let corner = |panel: usize, at: usize| {
        [
            MARGIN + (SIDE + MARGIN) * panel as f64 + size * (at % map.columns) as f64,
            TOP + size * (at / map.columns) as f64,
        ]
    };
    let square = |panel, at, colour: usize, strength: f64| {
        let [x, y] = corner(panel, at);
        let [x, y, right, bottom] = [x, y, x + size, y + size].map(tenths);
        html! { rect x=(x) y=(y) width=(tenths(right - x)) height=(tenths(bottom - y)) fill=(SERIES[colour % SERIES.len()]) opacity=(format!("{strength:.2}")) {} }
    };
    let (bottom, policy) = (TOP + size * rows, usize::from(has_values));
    let mut used: Vec<_> = map.cells.iter().flatten().map(|cell| cell.0).collect();
    used.sort_unstable();
    used.dedup();
    used.truncate(16);

    let content = html! {
        @if has_values { text x=(MARGIN) y="13" { "Values, " (figure(low)) " to " (figure(high)) } }
        text x=(corner(policy, 0)[0]) y="13" { "Policy" }
        g shape-rendering="crispEdges" {
            @for (at, (action, value)) in map.cells.iter().enumerate().filter_map(|(at, cell)| Some((at, (*cell)?))) {
                @if let Some(value) = value { (square(0, at, 0, 0.08 + 0.8 * (value - low) / (high - low).max(f64::MIN_POSITIVE))) }
                (square(policy, at, action, 0.55))
            }
        }
        @for (at, (action, value)) in map.cells.iter().enumerate().filter_map(|(at, cell)| Some((at, (*cell)?))) {
            @let [[left, y], [x, _]] = [0, policy].map(|panel| corner(panel, at).map(|it| tenths(it + size / 2.0)));
            @if let Some(value) = value.filter(|_| size > 36.0) { text x=(left) y=(y + 4.0) text-anchor="middle" font-size="10" { (figure(value)) } }
            @if let Some([dx, dy]) = map.moves.get(action).filter(|_| size > 9.0).map(|way| way.map(|it| f64::from(it) * size / 4.0)) {
                path d=(path([[[x + dx, y + dy], [x - dx - 0.7 * dy, y - dy + 0.7 * dx], [x - dx + 0.7 * dy, y - dy - 0.7 * dx]]])) {}
            }
        }
        @for panel in 0..=policy {
            @let fence = |&at| [0.0, size].map(|down| [corner(panel, at)[0] + size, corner(panel, at)[1] + down]);
            path.wall d=(path(map.fences.iter().map(fence))) stroke=(TEXT) stroke-width="3" {}
            @let x = corner(panel, 0)[0];
            @if !map.axes[0].is_empty() { text x=(x) y=(tenths(bottom + 14.0)) font-size="11" { (clipped(&map.axes[0], 30)) " →" } }
            @if !map.axes[1].is_empty() { text transform=(format!("translate({} {}) rotate(-90)", x - 5.0, tenths(bottom))) font-size="11" { (clipped(&map.axes[1], 30)) " →" } }
        }
        @for (place, &action) in used.iter().enumerate() {
            @let [x, y] = [MARGIN + 114.0 * (place % 4) as f64, tenths(bottom + 24.0 + 17.0 * (place / 4) as f64)];
            rect x=(x) y=(y) width="11" height="11" fill=(SERIES[action % SERIES.len()]) opacity="0.55" {}
            text x=(x + 15.0) y=(y + 10.0) font-size="11" { (clipped(actions[action], 15)) }
        }
    };
    svg(
        "Values and policy",
        [0.0, 0.0, WIDTH, bottom + 26.0 + 17.0 * used.len().div_ceil(4) as f64],
        content,
    )
}
