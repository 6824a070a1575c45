//! Cliff and Miller's plot of current individuals against ancestral opponents (1995).

use er_lab::Tournament;
use maud::{Html, html};

use super::{SERIES, clipped, svg, tenths};

const SHADES: usize = 10;
/// The left edge, the bottom edge and the side of the square.
const LEFT: f64 = 110.0;
const BOTTOM: f64 = 270.0;
const SIZE: f64 = 260.0;

/// The plot of one `side`, and the least and greatest fitness in the tournament.
pub(crate) fn plot(tournament: &Tournament, side: usize, teams: [&str; 2]) -> (Html, [f64; 2]) {
    let (generations, all) = (&tournament.generations, tournament.scores.concat());
    let [low, high] = [f64::min, f64::max]
        .map(|pick| all.iter().copied().filter(|it| it.is_finite()).fold(f64::NAN, pick));
    let (pitch, mut cells) = (SIZE / generations.len() as f64, vec![String::new(); SHADES]);
    for (own, rival) in
        (0..generations.len()).flat_map(|own| (0..=own).map(move |rival| (own, rival)))
    {
        let share = (tournament.score(side, own, rival) - low) / (high - low);
        let merit = if side == 0 { share } else { 1.0 - share };
        let [x, y, next_x, next_y] = [own, rival, own + 1, rival + 1].map(|at| at as f64 * pitch);
        let [x, y, next_x, next_y] =
            [LEFT + x, BOTTOM - y, LEFT + next_x, BOTTOM - next_y].map(tenths);
        cells[((merit * SHADES as f64) as usize).min(SHADES - 1)] +=
            &format!("M{x} {y}H{next_x}V{next_y}H{x}Z");
    }
    let (ends, label) = ([generations[0], generations[generations.len() - 1]], |side: usize| {
        format!("generation of {}", clipped(teams[side], 20))
    });
    let content = html! {
        @for (shade, outline) in cells.iter().enumerate() {
            path d=(outline) fill=(SERIES[side]) opacity=((shade + 1) as f64 / SHADES as f64) shape-rendering="crispEdges" {}
        }
        @for (end, place) in ends.iter().zip([pitch / 2.0, SIZE - pitch / 2.0]) {
            text x=(tenths(LEFT + place)) y=(BOTTOM + 17.0) text-anchor="middle" { (end) }
            text x=(LEFT + SIZE + 6.0) y=(tenths(BOTTOM - place + 4.0)) { (end) }
        }
        text x=(LEFT + SIZE / 2.0) y=(BOTTOM + 34.0) text-anchor="middle" { (label(side)) }
        text transform=(format!("translate({} {}) rotate(-90)", LEFT + SIZE + 34.0, BOTTOM - SIZE / 2.0)) text-anchor="middle" { (label(1 - side)) }
    };
    (
        svg(
            "Current individuals against ancestral opponents",
            [0.0, 0.0, 480.0, BOTTOM + 44.0],
            content,
        ),
        [low, high],
    )
}
