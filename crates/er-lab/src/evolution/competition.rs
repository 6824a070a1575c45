//! The master tournament that ends a competition.

use er_evo::Tournament;

use super::population::Population;
use crate::run::Finalist;
use crate::seeds::{Purpose, seeds};
use crate::{Error, Evaluator};

/// If `population` is a competition that has just had its `last` generation, its master tournament,
/// and the two winners as one genome.
pub(crate) fn hold_tournament(
    population: &Population,
    evaluator: &mut Evaluator,
    last: u64,
) -> Result<Option<(Tournament, Finalist)>, Error> {
    let Population::Competitive(assembly, rivalry) = population else { return Ok(None) };
    let (sections, champions) = (&evaluator.experiment.sections, rivalry.champions());
    let settings = sections.search.competition;
    let trials: Vec<_> = seeds(sections.seed, Purpose::Finals, 1).take(settings.trials).collect();
    let places = Tournament::entrants(champions.len(), settings.entrants);
    let entrants: Vec<_> = places.clone().map(|place| &champions[place]).collect();
    let game =
        |first: usize, second: usize| assembly.join([&entrants[first][0], &entrants[second][1]]);
    let row = |first| {
        let games: Vec<_> = (0..entrants.len()).map(|second| game(first, second)).collect();
        evaluator.fitness(&games, &trials)
    };
    let tournament = Tournament {
        scores: (0..entrants.len()).map(row).collect::<Result<_, _>>()?,
        generations: places.map(|place| last - (champions.len() - 1 - place) as u64).collect(),
    };
    let [first, second] = [0, 1].map(|side| tournament.winner(side));
    let winners = Finalist {
        genome: game(first, second),
        score: tournament.scores[first][second],
        generation: tournament.generations[first.max(second)],
    };
    Ok(Some((tournament, winners)))
}
