//! Every seed of a run, derived from the run's own.

use er_lanes::Seed;

/// What a seed is for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose {
    Optimiser,
    Training,
    Validation,
    Finals,
    Test,
    /// The trials of an embedded learner's real robot.
    Execution,
    /// The random choices of whatever learns during a generation.
    Learning,
    /// What is drawn once for a whole run.
    Target,
}

/// The seeds for one `purpose` in one `round`, such as a generation.
///
/// The purpose is written into the top bits, so no training trial can ever be a test trial.
pub(crate) fn seeds(run: u64, purpose: Purpose, round: u64) -> impl Iterator<Item = Seed> {
    let parent = Seed(run).child(purpose as u64).child(round);
    (0..).map(move |index| Seed((purpose as u64) << 61 | parent.child(index).0 >> 3))
}

pub(crate) fn learning_seed(run: u64, generation: u64) -> Seed {
    seeds(run, Purpose::Learning, generation).next().unwrap_or_default()
}

pub(crate) fn target_seed(run: u64) -> Seed {
    seeds(run, Purpose::Target, 0).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::Purpose::*;
    use super::*;

    #[test]
    fn runs_purposes_and_rounds_share_no_seed() {
        let mut seen = HashSet::new();
        for run in 0..4 {
            for purpose in
                [Optimiser, Training, Validation, Finals, Test, Execution, Learning, Target]
            {
                for seed in (0..50).flat_map(|round| seeds(run, purpose, round).take(50)) {
                    assert!(seen.insert(seed));
                    assert_eq!(seed.0 >> 61, purpose as u64);
                }
            }
        }
    }
}
