//! A task and a controller of your own, run by the trial loop and the optimiser that `er` uses.
//!
//! The task is to stop a sliding puck on a mark, and the controller is a spring with a damper.

#![expect(clippy::print_stdout, reason = "an example")]

use std::error::Error;

use er_evo::{Ga, GaSettings, Optimiser, RealVectors};
use er_lanes::{Controller, Job, LaneSet, Lanes, Outcome, Seed, SetupError, Task, run_trials};

const STEPS: u32 = 50;
const STEP_SECONDS: f32 = 0.1;
const TRIALS: usize = 8;

#[derive(Default)]
struct Puck {
    /// Position and velocity, which the controller sees.
    state: [Lanes; 2],
    outcomes: [Outcome; er_lanes::LANES],
}

impl Task for Puck {
    fn reset(&mut self, lane: usize, seed: Seed) -> Result<(), SetupError> {
        let mut stream = seed.stream();
        self.state.iter_mut().for_each(|value| value[lane] = stream.between(-1.0, 1.0));
        self.outcomes[lane] = Outcome::default();
        Ok(())
    }

    fn sense(&mut self, _live: LaneSet) -> &[Lanes] {
        &self.state
    }

    fn act(&mut self, live: LaneSet, outputs: &[Lanes]) {
        let [position, velocity] = &mut self.state;
        for lane in live {
            velocity[lane] += outputs[0][lane].clamp(-1.0, 1.0) * STEP_SECONDS;
            position[lane] += velocity[lane] * STEP_SECONDS;
        }
    }

    fn judge(&mut self, live: LaneSet) -> LaneSet {
        let mut ended = LaneSet::NONE;
        for lane in live {
            let (outcome, miss) = (&mut self.outcomes[lane], self.state[0][lane].abs());
            outcome.steps += 1;
            outcome.fitness -= miss / STEPS as f32;
            outcome.success = miss < 0.01;
            ended.set(lane, outcome.steps == STEPS);
        }
        ended
    }

    fn outcome(&self, lane: usize) -> Outcome {
        self.outcomes[lane].clone()
    }
}

#[derive(Default)]
struct Spring {
    stiffness: Lanes,
    damping: Lanes,
    force: [Lanes; 1],
}

impl Controller for Spring {
    type Genome = [f32];

    fn load(&mut self, lane: usize, genome: &[f32]) {
        (self.stiffness[lane], self.damping[lane]) = (genome[0], genome[1]);
    }

    fn reset(&mut self, _lane: usize) {}

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        for lane in LaneSet::ALL {
            self.force[0][lane] =
                -self.stiffness[lane] * inputs[0][lane] - self.damping[lane] * inputs[1][lane];
        }
        &self.force
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let genomes = RealVectors { genes: 2, range: 10.0, mutation: 0.5, sigma: 0.5 };
    let mut search = Ga::new(genomes, GaSettings::default(), 50, 1)?;
    let (mut task, mut controller) = (Puck::default(), Spring::default());
    for generation in 0..30 {
        let batch = search.ask();
        let seed = |id: usize| Seed(generation).child((id % TRIALS) as u64);
        let jobs = (0..batch.len() * TRIALS).map(|id| Job {
            id,
            genome: &batch[id / TRIALS][..],
            seed: seed(id),
        });

        // Outcomes arrive in any order. Summing them in a fixed one keeps the result exact.
        let mut fitness = vec![0.0; batch.len() * TRIALS];
        run_trials(&mut task, &mut controller, LaneSet::ALL, jobs, |id, outcome| {
            fitness[id] = f64::from(outcome.fitness);
        })?;
        let scores: Vec<f64> = fitness.chunks(TRIALS).map(|trials| trials.iter().sum()).collect();
        search.tell(batch, &scores)?;
    }
    println!("the best stiffness and damping are {:.2?}", search.leader());
    Ok(())
}
