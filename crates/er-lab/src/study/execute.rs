//! Doing a study's runs, several at a time.

use std::fs;
use std::ops::ControlFlow;
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Study, StudyFolder};
use crate::scenario::{read_text, require_same};
use crate::store::files::{LOCK, Lock, save, unwritable};
use crate::{Error, Progress, RunFolder, run};

/// One of several equal shares of a study's runs, parsed from `I/N`. They are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Every run.
    pub const WHOLE: Self = Self { index: 1, count: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("write I/N, with I from 1 to N, such as 2/8")
    }
}

/// How far a shard has got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StudyProgress {
    /// How many runs it has.
    pub runs: usize,
    /// How many of them had finished before this sitting.
    pub earlier: usize,
    /// How many have ended in all, and how many of those in failure.
    pub ended: usize,
    /// See `ended`.
    pub failed: usize,
    /// The shares that are done of those under way, added up.
    pub under_way: f64,
}

/// What the threads of one sitting share.
struct Sitting<'a, W> {
    study: &'a Study,
    folder: &'a StudyFolder,
    progress: Mutex<(StudyProgress, W)>,
    is_stopping: AtomicBool,
}

impl Study {
    /// Does those runs of a `shard` that have not finished, on as many threads as rayon's current
    /// pool has. A run that fails is noted, and the others go on.
    ///
    /// If `watch` breaks, the runs under way are saved and [`Error::Interrupted`] returned.
    pub fn run(
        &self,
        folder: &StudyFolder,
        shard: Shard,
        watch: impl FnMut(&StudyProgress) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        let _own =
            Lock::take(folder.path(), &format!("{LOCK}-{}-of-{}", shard.index, shard.count))?;
        // Turning with the seed gives each shard some of every condition, the slow and the quick.
        let is_own = |&(condition, seed): &(usize, u64)| {
            let number = seed as usize * self.conditions.len() + condition;
            let turn = number / shard.count;
            (number + turn) % shard.count + 1 == shard.index
        };
        let mut runs: Vec<_> = self.runs().filter(is_own).collect();
        let all = runs.len();
        runs.retain(|&(condition, seed)| {
            !RunFolder::is_finished(&folder.run(self, condition, seed))
        });

        let earlier = all - runs.len();
        let progress =
            StudyProgress { runs: all, earlier, ended: earlier, ..StudyProgress::default() };
        let sitting = Sitting {
            study: self,
            folder,
            progress: Mutex::new((progress, watch)),
            is_stopping: false.into(),
        };
        let _ = sitting.report(|_| ());
        let (threads, workers) =
            (rayon::current_num_threads(), rayon::current_num_threads().min(runs.len()));
        let queue = Mutex::new(runs.into_iter());
        let next =
            || queue.lock().expect(NO_PANIC).next().filter(|_| !sitting.is_stopping.load(Relaxed));
        let work = |worker: usize| {
            // A pool of its own keeps one run's trials from waiting behind another whole run.
            let pool =
                rayon::ThreadPoolBuilder::new().num_threads((threads + worker) / workers).build();
            let pool = pool.expect("threads can be started");
            let done = pool.install(|| {
                std::iter::from_fn(next)
                    .try_for_each(|(condition, seed)| sitting.attempt(condition, seed))
            });
            done.inspect_err(|_| sitting.is_stopping.store(true, Relaxed))
        };
        std::thread::scope(|scope| {
            let handles: Vec<_> =
                (0..workers).map(|worker| scope.spawn(move || work(worker))).collect();
            handles.into_iter().try_for_each(|handle| handle.join().expect(NO_PANIC))
        })?;
        if sitting.is_stopping.into_inner() {
            Err(Error::Interrupted(folder.path().to_owned()))
        } else {
            Ok(())
        }
    }
}

const NO_PANIC: &str = "runs do not panic";

impl<W: FnMut(&StudyProgress) -> ControlFlow<()>> Sitting<'_, W> {
    /// Does one run. Only a fault that would befall the others too, such as a full disk, is an error.
    fn attempt(&self, condition: usize, seed: u64) -> Result<(), Error> {
        let name = &self.study.conditions[condition].name;
        let _span = tracing::warn_span!("run", condition = name, seed).entered();
        let mut done = 0.0;
        let watch = |progress: &Progress| {
            let more = progress.done - std::mem::replace(&mut done, progress.done);
            self.report(|all| all.under_way += more)
        };
        let path = self.folder.run(self.study, condition, seed);
        let result = self.study.plan(condition, seed).and_then(|plan| {
            // A recording is read again for each plan.
            require_same(
                &read_text(&self.folder.settings(self.study, condition))?,
                &plan.settings(),
                &path,
            )?;
            let folder = RunFolder::open(&path).or_else(|_| RunFolder::create(&path, &plan))?;
            run(&plan, &folder, watch)
        });

        let failure = self.folder.failure(self.study, condition, seed);
        match &result {
            Err(Error::Interrupted(_)) => return Ok(()),
            Err(Error::Unwritable { .. } | Error::CannotMake { .. }) => return result.map(|_| ()),
            // Another sharding of the study has it, and will note how it ends.
            Err(Error::Busy(_)) => {}
            Err(Error::Occupied(_)) if RunFolder::open(&path).is_ok() => {}
            Err(error) => {
                tracing::warn!("failed: {error}");
                save(&failure, format!("{error}\n"))?;
            }
            Ok(_) if failure.exists() => fs::remove_file(&failure).map_err(unwritable(&failure))?,
            Ok(_) => {}
        }
        let _ = self.report(|all| {
            all.under_way -= done;
            all.ended += 1;
            all.failed +=
                usize::from(!matches!(result, Ok(_) | Err(Error::Busy(_) | Error::Occupied(_))));
        });
        Ok(())
    }

    fn report(&self, change: impl FnOnce(&mut StudyProgress)) -> ControlFlow<()> {
        let (progress, watch) = &mut *self.progress.lock().expect(NO_PANIC);
        change(progress);
        if watch(progress).is_break() {
            self.is_stopping.store(true, Relaxed);
        }
        if self.is_stopping.load(Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
