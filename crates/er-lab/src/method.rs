//! What the run loop drives.

use er_evo::Record;
use serde::Serialize;

use crate::Error;

/// A candidate for champion.
pub(crate) type Finalist = Record<Vec<f32>>;

/// A way to get a controller, one unit of work at a time.
pub(crate) trait Method {
    /// Does a unit of work, or returns `None` if there is no more.
    fn advance(&mut self) -> Result<Option<Progress>, Error>;
    /// The candidates for champion, the most promising first.
    fn finalists(&self) -> &[Finalist];
}

/// How a generation went: a row of `progress.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Progress {
    /// The generation, counted from 1 through all stages.
    pub generation: u64,
    /// The index of its stage.
    pub stage: usize,
    /// The control steps so far.
    pub steps: u64,
    /// The best fitness on its training trials.
    pub best: f64,
    /// The mean fitness on its training trials.
    pub mean: f64,
    /// The best leader's fitness on the validation trials, if they were run.
    pub validation: Option<f64>,
    /// How many genomes had a fitness that was infinite or NaN.
    pub non_finite: usize,
    /// For each of [`Plan::terms`](crate::Plan::terms) that its stage has, the best genome's mean.
    pub terms: Vec<Option<f64>>,
    /// An estimate of the share of the search that is done: 1 after the last generation.
    #[serde(skip)]
    pub done: f64,
}
