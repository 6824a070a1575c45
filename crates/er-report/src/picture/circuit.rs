//! A diagram of a continuous-time network: its inputs in a column, and its neurons round a ring.

use std::f64::consts::TAU;

use er_lab::Design;
use er_neuro::{Circuit, Link, Neuron, Source};
use maud::{Html, html};

use super::{PAPER, SERIES, TEXT, clipped, svg, tenths};
use crate::figure;

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 340.0;
/// The radius of the ring.
const RING: f64 = 125.0;
/// Only this many inputs and neurons are drawn, and of the links between those only the strongest.
const MOST_INPUTS: u16 = 22;
const MOST_NEURONS: u16 = 40;
const MOST_LINKS: usize = 300;
/// With more motors than this, their names would overlap, and are left to the tooltips.
const MOST_NAMED: usize = 8;

type Point = [f64; 2];

/// The diagram, and whether it is all of the circuit.
pub(crate) fn diagram(design: &Design, circuit: &Circuit) -> (Html, bool) {
    let inputs = MOST_INPUTS.min(design.interface.inputs.len() as u16);
    let neurons = MOST_NEURONS.min(circuit.neurons.len() as u16);
    let (outputs, size) = (design.interface.outputs.len(), (240.0 / f64::from(neurons)).min(10.0));
    let centre = [if inputs == 0 { WIDTH / 2.0 } else { WIDTH - RING - 95.0 }, HEIGHT / 2.0];
    // The motors are in the middle of the right side.
    let angle = |at: u16| TAU * (f64::from(at) + 0.5 - outputs as f64 / 2.0) / f64::from(neurons);
    let round = |at: u16, radius: f64| {
        [centre[0] + radius * libm::cos(angle(at)), centre[1] + radius * libm::sin(angle(at))]
    };
    let place = |source| match source {
        Source::Input(at) => (at < inputs)
            .then(|| [108.0, HEIGHT * (f64::from(at) + 1.0) / (f64::from(inputs) + 1.0)]),
        Source::Neuron(at) => (at < neurons).then(|| round(at, RING)),
    };
    let drawn = |link: &Link| Some((*link, place(link.from)?, place(Source::Neuron(link.to))?));
    let mut links: Vec<_> = circuit.links.iter().filter_map(drawn).collect();
    links.sort_by(|a, b| b.0.weight.abs().total_cmp(&a.0.weight.abs()));
    links.truncate(MOST_LINKS);
    let strongest = links.first().map_or(1.0, |it| it.0.weight.abs().max(f32::MIN_POSITIVE));
    let name = |source| design.name_of_source(source);

    let content = html! {
        @for &(link, from, to) in links.iter().rev() {
            @let share = link.weight.abs() / strongest;
            @let colour = SERIES[if link.weight < 0.0 { 5 } else { 0 }];
            g.link stroke=(colour) stroke-width=(tenths(0.5 + 2.2 * share)) stroke-dasharray=[(link.delay > 0).then_some("5 3")] fill="none" opacity=(format!("{:.2}", 0.2 + 0.7 * share)) {
                title { (name(link.from)) " to " (name(Source::Neuron(link.to))) ": " (figure(link.weight.into())) @if link.delay > 0 { ", delay " (link.delay) } }
                @if link.from == Source::Neuron(link.to) {
                    @let [x, y] = round(link.to, RING + size).map(tenths);
                    circle cx=(x) cy=(y) r=(tenths(0.8 * size)) {}
                } @else {
                    @let (shaft, head) = arrow(from, to, size + 1.0);
                    path d=(shaft) {}
                    path d=(head) fill=(colour) stroke="none" {}
                }
            }
        }
        @for source in (0..inputs).map(Source::Input) {
            @let [x, y] = place(source).unwrap_or_default().map(tenths);
            rect.unit x=(x - 5.0) y=(y - 5.0) width="10" height="10" fill=(PAPER) stroke=(TEXT) stroke-width="1.5" {}
            text x=(x - 10.0) y=(y + 4.0) font-size="11" text-anchor="end" { (clipped(&name(source), 17)) }
        }
        @for (at, Neuron { tau, bias, .. }) in (0..neurons).zip(&circuit.neurons) {
            @let ([x, y], own) = (round(at, RING).map(tenths), name(Source::Neuron(at)));
            @let is_motor = usize::from(at) < outputs;
            circle.unit cx=(x) cy=(y) r=(tenths(size)) fill=(PAPER) stroke=(TEXT) stroke-width=(if is_motor { 2.5 } else { 1.2 }) {
                title { (own) ": tau " (figure((*tau).into())) ", bias " (figure((*bias).into())) }
            }
            @if is_motor && outputs <= MOST_NAMED {
                @let [x, y] = round(at, RING + 2.0 * size + 4.0).map(tenths);
                text x=(x) y=(y + 4.0) font-size="11" text-anchor=(if x < centre[0] { "end" } else { "start" }) { (clipped(&own, 22)) }
            } @else if !is_motor {
                text x=(x) y=(y + 3.5) font-size=(tenths(size.max(7.0))) text-anchor="middle" pointer-events="none" { (usize::from(at) - outputs) }
            }
        }
    };
    (
        svg("The network", [0.0, 0.0, WIDTH + 30.0, HEIGHT], content),
        links.len() == circuit.links.len(),
    )
}

/// The shaft and the head of an arrow that ends a `gap` short of its target. It bends to its left, so
/// that two between the same neurons are apart.
fn arrow(from: Point, to: Point, gap: f64) -> (String, String) {
    let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    let bend = [from[0] + 0.5 * dx + 0.1 * dy, from[1] + 0.5 * dy - 0.1 * dx];
    let [dx, dy] = [to[0] - bend[0], to[1] - bend[1]];
    let length = (dx * dx + dy * dy).sqrt();
    let at = |back: f64, aside: f64| {
        [to[0] - (back * dx - aside * dy) / length, to[1] - (back * dy + aside * dx) / length]
    };
    let [[x0, y0], [x1, y1], [x2, y2]] =
        [from, bend, at(gap + 6.0, 0.0)].map(|point| point.map(tenths));
    (
        format!("M{x0} {y0}Q{x1} {y1} {x2} {y2}"),
        super::path([[at(gap, 0.0), at(gap + 8.0, 3.5), at(gap + 8.0, -3.5)]]),
    )
}
