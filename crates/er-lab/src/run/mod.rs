//! The run loop: a search, logged and checkpointed in its folder.

mod clock;
mod figures;
pub(crate) mod method;
mod search;
mod verify;

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

pub(crate) use self::clock::{Clock, Times};
pub use self::method::Progress;
pub(crate) use self::method::{Finalist, Method};
pub(crate) use self::search::Search;
pub use self::verify::{Difference, Verification, verify};
use crate::crew::{Order, command};
use crate::store::{Checkpoint, Log, row};
use crate::{Error, Plan, RunFolder, Summary};

/// The least time between checkpoints.
const INTERVAL: Duration = Duration::from_secs(2);
/// They are further apart if they would otherwise take more than one part in this many of the time.
const RARITY: u32 = 100;

/// Carries out `plan` in its `folder`, from the last checkpoint there if there is one. A run that
/// has finished only gives its summary again.
///
/// Each generation is shown to `watch`. If that breaks, the run is saved and
/// [`Error::Interrupted`] returned.
pub fn run(
    plan: &Plan,
    folder: &RunFolder,
    mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    let folder = &folder.locked()?;
    if let Some(summary) = folder.summary() {
        folder.require_unchanged()?;
        return Ok(summary);
    }
    let saved = folder.recover()?;
    let clock = Clock::after(saved.as_ref().map(|saved| saved.times).unwrap_or_default());
    let log = folder.log(plan, saved.as_ref().map(|saved| saved.log))?;
    let mut keeper =
        Keeper { folder, log, scenario: folder.scenario_text()?, due: Instant::now() + INTERVAL };
    let crew = plan.crew.as_ref();
    command(crew, || {
        Order::Begin(folder.path().to_owned(), saved.as_ref().map(Checkpoint::to_bytes))
    });
    let mut search = Search::new(plan, saved)?;

    loop {
        command(crew, || Order::Advance);
        let Some(progress) = search.advance()? else { break };
        keeper.log.add(&row(&progress))?;
        let flow = watch(&progress);
        if flow.is_break() || Instant::now() >= keeper.due {
            keeper.save(&search, clock.read())?;
        }
        if flow.is_break() {
            return Err(Error::Interrupted(folder.path().to_owned()));
        }
    }

    // The tests can take a while, so a search of any length is saved before them.
    if clock.read().seconds > INTERVAL.as_secs_f64() {
        keeper.save(&search, clock.read())?;
    }
    let (champion, summary) = search.conclude()?;
    // With no times in it, equal runs leave equal checkpoints.
    keeper.save(&search, Times::default())?;
    let summary = summary.taking(clock.read());
    folder.finish(&champion, &summary)?;
    Ok(summary)
}

struct Keeper<'a> {
    folder: &'a RunFolder,
    log: Log,
    scenario: String,
    due: Instant,
}

impl Keeper<'_> {
    fn save(&mut self, search: &Search, times: Times) -> Result<(), Error> {
        let start = Instant::now();
        self.folder.save_checkpoint(&Checkpoint {
            scenario: self.scenario.clone(),
            log: self.log.sync()?,
            times,
            generation: search.generation,
            gallery: search.gallery.clone(),
            method: search.method.save(),
        })?;
        self.due = Instant::now() + INTERVAL.max(start.elapsed() * RARITY);
        Ok(())
    }
}
