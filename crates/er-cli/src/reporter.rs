//! Keeping a run's `report.html` up to date.

use std::time::{Duration, Instant};

use er_lab::{Error, Plan, RunFolder, Summary};
use er_report::{Freshness, publish_run};

/// The first refresh comes just after the first checkpoint, so that it has a robot to show.
const FIRST: Duration = Duration::from_secs(3);
const INTERVAL: Duration = Duration::from_secs(10);
/// Refreshes are further apart if they would otherwise take more than one part in this many.
const RARITY: u32 = 200;

pub struct Reporter<'a> {
    plan: &'a Plan,
    folder: &'a RunFolder,
    due: Instant,
    has_published: bool,
}

impl<'a> Reporter<'a> {
    pub fn new(plan: &'a Plan, folder: &'a RunFolder) -> Self {
        Self { plan, folder, due: Instant::now() + FIRST, has_published: false }
    }

    /// Writes the report if it is due. A fault in that must not stop the run.
    pub fn refresh(&mut self) {
        let start = Instant::now();
        if start >= self.due {
            self.publish_or_warn(Freshness::Live);
            (self.due, self.has_published) =
                (Instant::now() + INTERVAL.max(start.elapsed() * RARITY), true);
        }
    }

    /// Writes the report of a run that has ended with this `result`, and passes that on.
    pub fn finish(self, result: Result<Summary, Error>) -> Result<Summary, Error> {
        // After a failure, a live page would go on saying that the run is under way.
        if self.has_published || matches!(result, Ok(_) | Err(Error::Interrupted(_))) {
            self.publish_or_warn(Freshness::Final);
        }
        result
    }

    fn publish_or_warn(&self, freshness: Freshness) {
        if let Err(error) = publish_run(self.plan, self.folder, freshness) {
            tracing::warn!("the report is out of date: {error}");
        }
    }
}
