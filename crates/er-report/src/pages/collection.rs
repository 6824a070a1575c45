//! A run's archive or front. A click on a member replays it.

use er_lab::{Collection, Replay};
use maud::{Html, html};

use crate::figure;
use crate::picture::chart::{self, Spot};

/// Of the members that a page draws, of those that it can replay, and of their steps in all.
const MOST_DRAWN: usize = 10_000;
const MOST_FILMED: usize = 500;
const MOST_STEPS: usize = 1_000_000;

/// The indices of the members that get films, evenly spread. Theirs are the player's last reels.
pub(super) fn filmed(replay: &Replay) -> Vec<usize> {
    let count = replay.collection.as_ref().map_or(0, |it| it.members.len());
    let most = (MOST_STEPS
        / (replay.experiment.most_steps() as usize * replay.experiment.robots()))
    .clamp(4, MOST_FILMED)
    .min(count);
    (0..most).map(|film| film * count / most).collect()
}

pub(super) fn collection(
    replay: &Replay,
    Collection { is_front, traits, grid, members }: &Collection,
) -> Html {
    let (filmed, scores) = (filmed(replay), members.iter().map(|it| it.score));
    let (low, high) = (scores.clone().fold(f64::MAX, f64::min), scores.fold(f64::MIN, f64::max));
    let plane = grid.as_ref().filter(|_| traits.len() > 1);
    let place = |member: usize| {
        let own = &members[member].traits;
        let Some(grid) = plane else {
            return [own[0], own.get(1).copied().unwrap_or(members[member].score)];
        };
        let cell: Vec<_> = grid.cell(own).collect();
        [0, 1].map(|at| {
            grid.ranges[at][0]
                + (grid.ranges[at][1] - grid.ranges[at][0]) * (cell[at] as f64 + 0.5)
                    / grid.cells as f64
        })
    };
    let spot = |member: usize| {
        let (own, gap) = (&members[member], |other: usize| {
            members[other]
                .traits
                .iter()
                .zip(&members[member].traits)
                .map(|(a, b)| (a - b).abs())
                .sum::<f64>()
        });
        let nearest = || {
            (0..filmed.len())
                .min_by(|&a, &b| gap(filmed[a]).total_cmp(&gap(filmed[b])))
                .unwrap_or(0)
        };
        Spot {
            at: place(member),
            strength: if *is_front || high == low { 1.0 } else { (own.score - low) / (high - low) },
            title: format!("Member {}, fitness {}", member + 1, figure(own.score)),
            reel: filmed.binary_search(&member).unwrap_or_else(|_| nearest()),
        }
    };
    let mut drawn: Vec<_> =
        (0..members.len()).step_by(members.len().div_ceil(MOST_DRAWN).max(1)).collect();
    drawn.sort_by(|&a, &b| members[a].score.total_cmp(&members[b].score));
    let (spots, labels) = (
        drawn.into_iter().map(spot).collect::<Vec<_>>(),
        [traits[0].as_str(), traits.get(1).map_or("fitness", String::as_str)],
    );
    let picture = chart::spots(
        labels,
        &spots,
        plane.map(|grid| ([grid.ranges[0], grid.ranges[1]], grid.cells)),
    );
    let caption = html! {
        (members.len()) " members, as they did in training."
        @if !is_front { " A stronger blue is a higher fitness, from " (figure(low)) " to " (figure(high)) "." }
        @if traits.len() > 2 { " Only the first two of their " (traits.len()) " traits are drawn." }
        " Click one to replay it"
        @if filmed.len() < members.len() { ", or the nearest of the " (filmed.len()) " that this page holds" }
        ". " code { "er replay DIR --member N" } " shows any in full."
    };
    super::exhibit(
        "collection",
        if *is_front { "The front" } else { "The archive" },
        picture,
        caption,
    )
}
