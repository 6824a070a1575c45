//! Processes that share one run's trials.
//!
//! Each carries the whole search, and runs only its share of each batch of trials. A seed names one result, so they stay alike
//! with only outcomes passing between them. The first leads: it alone has the folder, and it says when to go on.

use std::fmt::Debug;
use std::sync::Arc;

use er_lanes::{Outcome, Seed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::run::Search;
use crate::store::{Checkpoint, decode, encode};
use crate::{Error, Genome, Plan, RunFolder};

/// A way for some processes to talk.
pub trait Crew: Debug + Send + Sync {
    /// The number of this one from 0, and how many there are.
    fn place(&self) -> (usize, usize);
    /// Waits until all have called it, and returns the message of each in order.
    fn exchange(&self, message: &[u8]) -> Vec<Vec<u8>>;
}

/// What the leader tells the others.
#[derive(Serialize, Deserialize)]
pub(crate) enum Order {
    /// Take up the run in this folder, from any checkpoint.
    Begin(std::path::PathBuf, Option<Vec<u8>>),
    Advance,
    Leave,
}

/// The outcomes of some jobs, and any genomes that they changed, each in order.
pub(crate) type Share = (Vec<Outcome>, Vec<Genome>);

/// All that a search reads of an [`Outcome`].
type Packed = (f32, bool, u32, bool, Vec<f32>, Vec<f32>);

fn exchange<T: Serialize + DeserializeOwned>(
    crew: &dyn Crew,
    message: &T,
) -> impl Iterator<Item = T> + use<T> {
    crew.exchange(&encode(message))
        .into_iter()
        .map(|bytes| decode(&bytes).expect("every process runs the same er"))
}

/// Gives the leader's `order`, if there is a `crew`.
pub(crate) fn command(crew: Option<&Arc<dyn Crew>>, order: impl FnOnce() -> Order) {
    if let Some(crew) = crew {
        crew.exchange(&encode(&order()));
    }
}

/// The leader's last act, whatever has happened.
pub fn dismiss(crew: &Arc<dyn Crew>) {
    command(Some(crew), || Order::Leave);
}

/// What every process but the leader does, until it is [dismissed](dismiss). It needs to read the leader's folder.
pub fn follow(crew: &Arc<dyn Crew>) -> Result<(), Error> {
    let listen = || decode(&crew.exchange(&[])[0]).ok_or(Error::ForeignCheckpoint);
    let Order::Begin(path, saved) = listen()? else { return Ok(()) };
    let plan = Plan { crew: Some(crew.clone()), ..RunFolder::open(path)?.scenario()?.plan()? };
    let saved =
        saved.map(|bytes| Checkpoint::from_bytes(&bytes).map_err(|_| Error::ForeignCheckpoint));
    let mut search = Search::new(&plan, saved.transpose()?)?;
    while let Order::Advance = listen()? {
        // The leader meets any fault too, and reports it.
        search.advance().ok();
    }
    Ok(())
}

/// Shares out `count` jobs. `work` does those with the given indices. This returns what all of them come to,
/// or nothing if any process has failed.
pub(crate) fn share(
    crew: &dyn Crew,
    count: usize,
    work: impl FnOnce(&[usize]) -> Option<Share>,
) -> Option<Share> {
    let (own, size) = crew.place();
    // Jobs are dealt round, each round from a random process, so that none gets all of a slow genome or of a slow trial.
    let owner = |job: usize| (job + Seed((job / size) as u64).stream().index(size)) % size;
    let jobs: Vec<_> = (0..count).filter(|&job| owner(job) == own).collect();
    let packed = |it: Outcome| -> Packed {
        (it.fitness, it.success, it.steps, it.timed_out, it.terms, it.behaviour)
    };
    let done = work(&jobs)
        .map(|(outcomes, genomes)| (outcomes.into_iter().map(packed).collect::<Vec<_>>(), genomes));
    let shares: Vec<_> = exchange(crew, &done).collect::<Option<_>>()?;
    let each = shares.iter().map(|it| it.0.len()).sum::<usize>() / count.max(1);
    let mut shares: Vec<_> = shares
        .into_iter()
        .map(|(outcomes, genomes)| (outcomes.into_iter(), genomes.into_iter()))
        .collect();
    let mut all = (Vec::with_capacity(count * each), Vec::new());
    for job in 0..count {
        let (outcomes, genomes) = &mut shares[owner(job)];
        let unpacked = |(fitness, success, steps, timed_out, terms, behaviour)| Outcome {
            fitness,
            success,
            steps,
            timed_out,
            terms,
            behaviour,
            ending: "",
        };
        all.0.extend(outcomes.take(each).map(unpacked));
        all.1.extend(genomes.next());
    }
    Some(all)
}
