//! Work on all cores, while Python's other threads go on.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Failure;

/// About how long work goes on between looks for Ctrl-C.
pub const PATIENCE: Duration = Duration::from_millis(200);

/// A process that has been forked has none of its parent's threads, so each has a pool of its own.
pub fn pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (mut kept, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = kept.filter(|&(owner, _)| owner == process) {
        return Ok(pool);
    }
    let pool =
        ThreadPoolBuilder::new().build().map_err(|error| Failure::new_err(error.to_string()))?;
    Ok(kept.insert((process, Box::leak(Box::new(pool)))).1)
}

/// Does long `work`, which should end soon once its flag is raised. Only Python's main thread hears Ctrl-C, so this one just listens.
pub fn interruptibly<T: Send>(
    py: Python,
    work: impl FnOnce(&AtomicBool) -> T + Send,
) -> PyResult<T> {
    let (pool, stop) = (pool()?, &AtomicBool::new(false));
    py.detach(|| {
        let (sender, receiver) = channel();
        let waited = pool.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(work(stop)));
            loop {
                match receiver.recv_timeout(PATIENCE) {
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| stop.store(true, Relaxed))?,
                    result => return Ok(result),
                }
            }
        });
        waited.map(|result| result.expect("a scope passes on any panic of its work"))
    })
}
