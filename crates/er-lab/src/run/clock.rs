//! The time that a run takes, over however many sittings.

use std::time::Instant;

use cpu_time::ThreadTime;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Times {
    pub seconds: f64,
    pub cpu_seconds: f64,
}

pub(crate) struct Clock {
    before: Times,
    start: Instant,
    cpu_start: f64,
}

impl Clock {
    pub fn after(before: Times) -> Self {
        Self { before, start: Instant::now(), cpu_start: cpu_seconds() }
    }

    pub fn read(&self) -> Times {
        Times {
            seconds: self.before.seconds + self.start.elapsed().as_secs_f64(),
            cpu_seconds: self.before.cpu_seconds + cpu_seconds() - self.cpu_start,
        }
    }
}

/// Of this thread and rayon's current pool, since other runs may share the process.
fn cpu_seconds() -> f64 {
    let own = || ThreadTime::now().as_duration().as_secs_f64();
    let outside = if rayon::current_thread_index().is_none() { own() } else { 0.0 };
    outside + rayon::broadcast(|_| own()).iter().sum::<f64>()
}
