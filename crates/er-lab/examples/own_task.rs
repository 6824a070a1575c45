//! A task and a controller of your own, run by the threads, lanes and optimisers that `er` uses.
//!
//! The task is to stop a sliding puck on a mark, and the controller is a spring with a damper.

#![expect(clippy::print_stdout, reason = "an example")]

use std::error::Error;

use er_evo::{Ga, GaSettings, Optimiser, RealVectors};
use er_lab::{Pool, Worker};
use er_lanes::{Controller, LaneSet, Lanes, Outcome, Seed, SetupError, Task};

const STEPS: u32 = 50;
const STEP_SECONDS: f32 = 0.1;
const TRIALS: u64 = 8;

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

    fn reset(&mut self, _lane: usize, _seed: Seed) {}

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
    let mut pool = Pool::new(|| {
        let (task, controller) = (Box::new(Puck::default()), Box::new(Spring::default()));
        Ok::<_, SetupError>(Worker { task, controller })
    })?;
    for generation in 0..30 {
        let batch = search.ask();
        let trials: Vec<_> = (0..TRIALS).map(|trial| Seed(generation).child(trial)).collect();
        let scores = pool.fitness(&batch, &trials)?;
        search.tell(batch, &scores)?;
    }
    println!("the best stiffness and damping are {:.2?}", search.leader());
    Ok(())
}
