//! A learner's policy in every lane.

use std::sync::Arc;

use er_lanes::{Controller, LANES, Lanes, Seed, Stream};
use er_rl::{Decision, Observation, Policy};

use super::{Learning, Pupil};

/// Inspecting it gives its action, and the task of its hierarchy that this is for.
pub(crate) struct Pupils {
    learning: Learning,
    lanes: [Lane; LANES],
    seen: Observation,
    outputs: Vec<Lanes>,
}

#[derive(Default)]
struct Lane {
    policy: Option<Arc<Policy>>,
    last: Decision,
    stream: Stream,
}

impl Pupils {
    pub fn new(learning: Learning, outputs: usize) -> Self {
        Self {
            learning,
            lanes: Default::default(),
            seen: Observation::default(),
            outputs: vec![Lanes::ZERO; outputs],
        }
    }
}

impl Controller for Pupils {
    type Genome = Pupil;

    fn load(&mut self, lane: usize, pupil: &Pupil) {
        self.lanes[lane] = Lane { policy: pupil.policy().cloned(), ..Lane::default() };
        self.learning.drive(0, lane, &mut self.outputs);
    }

    fn reset(&mut self, lane: usize, seed: Seed) {
        (self.lanes[lane].last, self.lanes[lane].stream) = (Decision::default(), seed.stream());
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        for (lane, Lane { policy, last, stream }) in self.lanes.iter_mut().enumerate() {
            let Some(policy) = policy else { continue };
            self.learning.observe(inputs, lane, &mut self.seen);
            *last = policy.decide(last.mode, &self.seen, stream);
            self.learning.drive(last.action, lane, &mut self.outputs);
        }
        &self.outputs
    }

    fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        let Decision { action, task, .. } = self.lanes[lane].last;
        values.extend([action as f32, task as f32]);
    }
}
