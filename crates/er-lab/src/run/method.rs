//! What the run loop drives.

use er_evo::Record;
use serde::Serialize;

use crate::embedded::Embedded;
use crate::evolution::Evolution;
use crate::{Collection, Error, Genome, Plan, Summary};

/// A candidate for champion.
pub(crate) type Finalist = Record<Genome>;

/// A way to get a controller, one unit of work at a time.
pub(crate) trait Method {
    /// Does a unit of work, or returns `None` if there is no more. If that brings its steps to the
    /// `budget`, it is the last.
    fn advance(&mut self, budget: f64) -> Result<Option<Progress>, Error>;
    /// The control steps so far.
    fn steps(&self) -> u64;
    /// Its best guess so far. Asking changes nothing.
    fn leader(&self) -> Genome;
    /// What another run should start from: each population's members, with the best first.
    fn populations(&self) -> Vec<Vec<Genome>>;
    /// The candidates for champion, the most promising first.
    fn finalists(&self) -> &[Finalist];
    /// Its archive or its front, if it has one.
    fn collection(&self) -> Option<Collection> {
        None
    }
    /// Adds its own events and measures to a run's `summary`.
    fn annotate(&self, _summary: &mut Summary) {}
    /// All that [`start`] needs to carry on exactly as this would.
    fn save(&self) -> Vec<u8>;
}

/// The method of `plan`, as it was `saved` or else afresh.
pub(crate) fn start<'a>(
    plan: &'a Plan,
    saved: Option<&[u8]>,
) -> Result<Box<dyn Method + 'a>, Error> {
    Ok(match plan.embedded() {
        Some(settings) => Box::new(Embedded::new(plan, settings, saved)?),
        None => Box::new(Evolution::new(plan, saved)?),
    })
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
    /// The share of those in which that leader succeeded.
    pub validation_success: Option<f64>,
    /// How many genomes had a fitness that was infinite or NaN.
    pub non_finite: usize,
    /// For each of [`Plan::terms`](crate::Plan::terms) that its stage has, the best genome's mean.
    pub terms: Vec<Option<f64>>,
    /// A value, or none, for each of [`Plan::figures`](crate::Plan::figures).
    pub figures: Vec<Option<f64>>,
    /// An estimate of the share of the search that is done: 1 after the last generation.
    #[serde(skip)]
    pub done: f64,
}
