//! A diagram of a network: layers from left to right, and links as thick as they are strong.

use er_lab::Design;
use er_neuro::{Architecture, Unit};
use maud::{Html, html};

use super::{PAPER, SERIES, TEXT, clipped, svg, tenths};

const WIDTH: f64 = 480.0;
const PITCH: f64 = 15.0;
/// Only this many of a layer's units are drawn, and of the links between those only the strongest.
const MOST_UNITS: usize = 40;
const MOST_LINKS: usize = 400;

/// The diagram, and whether it is all of the network.
pub(crate) fn diagram(design: &Design, architecture: &Architecture, genes: &[f32]) -> (Html, bool) {
    let mut layers = architecture.layers();
    layers.iter_mut().for_each(|layer| layer.truncate(MOST_UNITS));
    let name = |unit| clipped(&design.name_of(unit), 27);
    let margin = |layer: &[Unit]| {
        20.0 + 6.0 * layer.iter().map(|&unit| name(unit).chars().count()).max().unwrap_or(0) as f64
    };
    let (left, right) = (margin(&layers[0]), WIDTH - margin(&layers[layers.len() - 1]));
    let height = (PITCH * layers.iter().map(Vec::len).max().unwrap_or(0) as f64).max(200.0) + 10.0;
    let place = |layer: usize, index: usize| {
        let x = left + (right - left) * layer as f64 / (layers.len() - 1) as f64;
        [x, 5.0 + (height - 10.0) * (index as f64 + 0.5) / layers[layer].len() as f64].map(tenths)
    };
    let find = |unit| {
        layers
            .iter()
            .enumerate()
            .find_map(|(layer, units)| Some(place(layer, units.iter().position(|&it| it == unit)?)))
    };

    let weights = architecture
        .links()
        .zip(genes)
        .filter_map(|((from, to), &weight)| Some((from?, to, weight)));
    let all = weights.clone().count();
    let mut links: Vec<_> =
        weights.filter_map(|(from, to, weight)| Some((find(to)?, find(from)?, weight))).collect();
    links.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
    links.truncate(MOST_LINKS);
    let strongest = links.first().map_or(1.0, |link| link.2.abs().max(f32::MIN_POSITIVE));

    let content = html! {
        @for &([x2, y2], [x1, y1], weight) in links.iter().rev() {
            @let share = weight.abs() / strongest;
            path d=(format!("M{x1} {y1}L{x2} {y2}")) stroke=(SERIES[if weight < 0.0 { 5 } else { 0 }])
                stroke-width=(tenths(0.3 + 2.5 * share)) opacity=(format!("{:.2}", 0.12 + 0.75 * share)) {}
        }
        @for (layer, units) in layers.iter().enumerate() {
            @for (index, &unit) in units.iter().enumerate() {
                @let [x, y] = place(layer, index);
                circle.unit cx=(x) cy=(y) r="5" fill=(PAPER) stroke=(TEXT) stroke-width="1.5" { title { (name(unit)) } }
                @if layer == 0 { text x=(x - 10.0) y=(y + 4.0) font-size="11" text-anchor="end" { (name(unit)) } }
                @if layer + 1 == layers.len() { text x=(x + 10.0) y=(y + 4.0) font-size="11" { (name(unit)) } }
            }
        }
    };
    let is_whole = links.len() == all && architecture.links().count() == genes.len();
    (svg("The network", [0.0, 0.0, WIDTH, height], content), is_whole)
}
