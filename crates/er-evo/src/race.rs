//! Separate populations, raced on validation trials.
//!
//! One population often stalls. A race runs several side by side, scores their leaders now and
//! then on trials that selection never sees, and at the end of a stage keeps the best.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ranking::compare;
use crate::{Batch, NoFiniteScore, Optimiser};

/// A leader as it was when it was validated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record<G> {
    /// The leader.
    pub genome: G,
    /// Its raw validation score.
    pub score: f64,
    /// When it led, as the caller counts.
    pub generation: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Runner<O> {
    optimiser: O,
    /// How many genomes of the last batch were its own.
    asked: usize,
    /// Its best validation score.
    best: Option<f64>,
}

/// Several optimisers that are asked and told as one, for the length of one stage.
///
/// The next stage is a new race between this one's [`standings`](Self::standings), so a score from
/// an easier stage never outranks a later one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "O: Serialize, O::Genome: Serialize",
    deserialize = "O: Deserialize<'de>, O::Genome: Deserialize<'de>"
))]
pub struct Race<O: Optimiser> {
    runners: Vec<Runner<O>>,
    /// The best validated leaders, best first.
    finalists: Vec<Record<O::Genome>>,
    most_finalists: usize,
}

impl<O: Optimiser<Genome: PartialEq>> Race<O> {
    /// A race between `optimisers`, which remembers its `finalists` best leaders.
    ///
    /// # Panics
    /// If there is no optimiser.
    pub fn new(optimisers: impl IntoIterator<Item = O>, finalists: usize) -> Self {
        let enter = |optimiser| Runner { optimiser, asked: 0, best: None };
        let runners: Vec<_> = optimisers.into_iter().map(enter).collect();
        assert!(!runners.is_empty(), "a race needs at least one optimiser");
        Self { runners, finalists: Vec::new(), most_finalists: finalists }
    }

    /// Has `score` give a validation score to each optimiser's leader, and returns those scores.
    pub fn validate<E>(
        &mut self,
        generation: u64,
        score: impl FnOnce(&[O::Genome]) -> Result<Vec<f64>, E>,
    ) -> Result<Vec<f64>, E> {
        let leaders: Vec<_> = self.runners.iter().map(|runner| runner.optimiser.leader()).collect();
        let scores = score(&leaders)?;
        for ((runner, genome), &score) in self.runners.iter_mut().zip(leaders).zip(&scores) {
            if !score.is_finite() {
                continue;
            }
            runner.best = Some(runner.best.map_or(score, |best| best.max(score)));
            if self.finalists.iter().all(|finalist| finalist.genome != genome) {
                // On a tie the later leader goes first: it has been selected on more trials.
                let place = self.finalists.partition_point(|finalist| finalist.score > score);
                self.finalists.insert(place, Record { genome, score, generation });
                self.finalists.truncate(self.most_finalists);
            }
        }
        Ok(scores)
    }

    /// Has `tell` give each optimiser its own part of the `batch`, from those places in it. One with
    /// no finite score misses the generation. It is an error only if all do.
    pub fn tell_each(
        &mut self,
        batch: Batch<O::Genome>,
        mut tell: impl FnMut(&mut O, Batch<O::Genome>, Range<usize>) -> Result<(), NoFiniteScore>,
    ) -> Result<(), NoFiniteScore> {
        let (mut genomes, mut places, mut result) =
            (batch.into_vec().into_iter(), 0..0, Err(NoFiniteScore));
        for Runner { optimiser, asked, .. } in &mut self.runners {
            places = places.end..places.end + *asked;
            result =
                result.or(tell(optimiser, genomes.by_ref().take(*asked).collect(), places.clone()));
        }
        result
    }

    /// The best leaders that have been validated, best first.
    pub fn finalists(&self) -> &[Record<O::Genome>] {
        &self.finalists
    }

    /// The optimisers, in order of their best validation score.
    pub fn standings(&self) -> Vec<&O> {
        let mut runners: Vec<_> = self.runners.iter().collect();
        runners.sort_by(|a, b| compare(a.best.unwrap_or(f64::NAN), b.best.unwrap_or(f64::NAN)));
        runners.into_iter().map(|runner| &runner.optimiser).collect()
    }
}

impl<O: Optimiser<Genome: PartialEq>> Optimiser for Race<O> {
    type Genome = O::Genome;

    fn ask(&mut self) -> Batch<O::Genome> {
        let ask = |runner: &mut Runner<O>| {
            let batch = runner.optimiser.ask();
            runner.asked = batch.len();
            batch.into_vec()
        };
        self.runners.iter_mut().flat_map(ask).collect()
    }

    fn tell(&mut self, batch: Batch<O::Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        assert_eq!(batch.len(), scores.len(), "give one score for each genome of the batch");
        self.tell_each(batch, |optimiser, own, places| optimiser.tell(own, &scores[places]))
    }

    /// The leader of the optimiser that heads the standings.
    fn leader(&self) -> O::Genome {
        self.standings()[0].leader()
    }

    fn members(&self) -> Vec<O::Genome> {
        self.standings().into_iter().flat_map(O::members).collect()
    }
}
