//! The part of a competition's page that sets champions of all ages against each other.

use er_lab::Tournament;
use maud::{Html, html};

use super::exhibit;
use crate::figure;
use crate::picture::chart::{self, Curve};
use crate::picture::ciao;

pub(super) fn tournament(tournament: &Tournament, teams: [&str; 2]) -> Html {
    let generations = &tournament.generations;
    let curve = |side: usize| {
        let points =
            generations.iter().zip(tournament.means(side)).map(|(&at, mean)| [at as f64, mean]);
        Curve { name: teams[side].to_owned(), stretches: vec![points.collect()], band: Vec::new() }
    };
    let [first, second] = [0, 1].map(|side| generations[tournament.winner(side)]);
    html! {
        (exhibit("master", "Master tournament", chart::curves(["generation", "mean fitness"], &[curve(0), curve(1)], &[]), html! {
            "Each champion against the other side's " (generations.len()) ". Progress is a rise for " (teams[0]) " and a fall for " (teams[1]) ". "
            "The run's champion joins the winners, of generations " (first) " and " (second) "."
        }))
        @for side in 0..2 {
            @let (picture, [low, high]) = ciao::plot(tournament, side, teams);
            (exhibit(&format!("ciao-{}", teams[side]), &format!("CIAO plot: {}", teams[side]), picture, html! {
                "Each of its champions against the opponents of its own time and earlier. The stronger the colour, the better it does; "
                "fitness runs from " (figure(low)) " to " (figure(high)) ". Steady progress colours the lower right, and cycles show as bands."
            }))
        }
    }
}
