//! Competitive co-evolution (Floreano and Nolfi, 1997): two sides, and a game that one wins as the
//! other loses.
//!
//! Each member plays some of the other side's past champions. Against only the last few, a side can
//! forget how it beat the earlier ones, and the two may go round in circles. A hall of fame (Rosin and
//! Belew, 1997) draws on them all.

use er_genome::Random;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::optimiser::{check_scores, side_by_side};
use crate::{Batch, NoFiniteScore, Optimiser, Tally};

/// Whom a member plays. In the first generation, they are random members of the other side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Opponents {
    /// The champions of the last generations.
    Last,
    /// The last champion, and others at random from every generation.
    HallOfFame,
}

/// Two optimisers that are asked for games: a genome from each. The first side wants a game's score
/// high, and the second wants it low.
///
/// A batch has a round for each opponent, one after another, in which every member plays once.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "O: Serialize, O::Genome: Serialize",
    deserialize = "O: Deserialize<'de>, O::Genome: Deserialize<'de>"
))]
pub struct Rivalry<O: Optimiser> {
    sides: [O; 2],
    champions: Vec<[O::Genome; 2]>,
    opponents: Opponents,
    rounds: usize,
    random: Random,
    /// How many members each side had in the last batch, and its champion's score in that.
    sizes: [usize; 2],
    bests: [f64; 2],
}

impl<O: Optimiser<Genome: Clone>> Rivalry<O> {
    /// Each member of the `sides` plays this many `rounds` a generation.
    ///
    /// # Panics
    /// If that is zero.
    pub fn new(sides: [O; 2], opponents: Opponents, rounds: usize, seed: u64) -> Self {
        assert!(rounds > 0, "a rivalry needs a round");
        let (champions, random) = (Vec::new(), Random::new(seed));
        Self { sides, champions, opponents, rounds, random, sizes: [0; 2], bests: [f64::NAN; 2] }
    }

    /// Both sides' champions of each generation so far.
    pub fn champions(&self) -> &[[O::Genome; 2]] {
        &self.champions
    }

    /// The mean score in the games of each side's best member of the last generation.
    pub fn bests(&self) -> [f64; 2] {
        self.bests
    }

    fn opponent(&mut self, side: usize, round: usize, members: &[O::Genome]) -> O::Genome {
        let past = self.champions.len();
        let generation = match self.opponents {
            _ if past == 0 => return members[self.random.index(members.len())].clone(),
            Opponents::HallOfFame if round > 0 => self.random.index(past),
            _ => past - 1 - round % past,
        };
        self.champions[generation][side].clone()
    }
}

impl<O: Optimiser<Genome: Clone>> Optimiser for Rivalry<O> {
    type Genome = Vec<O::Genome>;

    fn ask(&mut self) -> Batch<Self::Genome> {
        let [first, second] = self.sides.each_mut().map(O::ask);
        self.sizes = [first.len(), second.len()];
        let mut games = Vec::new();
        for round in 0..self.rounds {
            let rivals = [self.opponent(0, round, &first), self.opponent(1, round, &second)];
            games.extend(first.iter().map(|own| vec![own.clone(), rivals[1].clone()]));
            games.extend(second.iter().map(|own| vec![rivals[0].clone(), own.clone()]));
        }
        games.into_iter().collect()
    }

    fn tell(&mut self, batch: Batch<Self::Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        check_scores(&batch, scores)?;
        let ([first, second], mut result) = (self.sizes, Err(NoFiniteScore));
        for (side, places, sign) in [(0, 0..first, 1.0), (1, first..first + second, -1.0)] {
            let mean = |place| {
                sign * scores[place..].iter().step_by(first + second).sum::<f64>()
                    / self.rounds as f64
            };
            let means: Vec<_> = places.clone().map(mean).collect();
            self.bests[side] = sign * Tally::of(&means).best;
            result = result.or(self.sides[side]
                .tell(batch[places].iter().map(|game| game[side].clone()).collect(), &means));
        }
        self.champions.push(self.sides.each_ref().map(O::leader));
        result
    }

    /// Each side's latest champion, which need not be its best: see [`Tournament`](crate::Tournament).
    fn leader(&self) -> Self::Genome {
        self.sides.iter().map(O::leader).collect()
    }

    fn members(&self) -> Vec<Self::Genome> {
        side_by_side(&self.sides)
    }
}
