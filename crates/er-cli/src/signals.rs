//! Ctrl-C and SIGTERM.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::failure::Failure;
use crate::wording;

/// How long the generation under way may take to end. One that takes longer is given up, and loses
/// little, since the one before it was then most likely saved.
const GRACE: Duration = Duration::from_secs(5);

static IS_ASKED_TO_STOP: AtomicBool = AtomicBool::new(false);

/// From now on, a signal stops the work in `folder` tidily.
pub fn listen(folder: &Path) -> Result<(), Failure> {
    let advice = wording::how_to_continue(folder);
    let on_signal = move || {
        IS_ASKED_TO_STOP.store(true, Relaxed);
        std::thread::sleep(GRACE);
        let _ = writeln!(std::io::stderr(), "\nstopped at the last checkpoint; {advice}");
        std::process::exit(1);
    };
    ctrlc::set_handler(on_signal).map_err(Failure::other)
}

/// Whether to go on.
pub fn flow() -> ControlFlow<()> {
    if IS_ASKED_TO_STOP.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
