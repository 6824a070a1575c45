//! One controller at work, and sixteen of them as a [`Controller`].

use er_lanes::{Controller, LANES, LaneSet, Lanes, Outcome, Seed};

/// What an output is when nothing sets it: the middle of its scale.
pub(crate) const REST: f32 = 0.5;

/// Runs one rule set, tree or classifier system. Inputs and outputs run from 0 to 1.
///
/// To let it learn, call [`start_learning`](Self::start_learning) after [`load`](Self::load), then
/// [`reward`](Self::reward) after each [`step`](Self::step), [`end_trial`](Self::end_trial) after
/// each trial, and at last [`hand_back`](Self::hand_back).
pub trait Agent: Clone + Send {
    /// What it runs.
    type Genome;

    /// Takes up a genome that was made for the same words. Until then, its outputs rest.
    fn load(&mut self, genome: &Self::Genome);
    /// The outputs for these inputs. It learns nothing from them.
    ///
    /// # Panics
    /// If there is not one input for each word.
    fn respond(&mut self, inputs: &[f32]) -> &[f32];
    /// Adds the `values` that say what decided the last outputs.
    fn inspect(&self, values: &mut Vec<f32>);

    /// The same as [`respond`](Self::respond), unless it is learning.
    fn step(&mut self, inputs: &[f32]) -> &[f32] {
        self.respond(inputs)
    }
    /// Lets it learn. `seed` names its random choices.
    fn start_learning(&mut self, _seed: Seed) {}
    /// Tells it how a trainer judges its last step.
    fn reward(&mut self, _rewards: &[f32]) {}
    /// Tells it a trial's `payoff`, and whether the trial was only cut short.
    fn end_trial(&mut self, _payoff: f32, _timed_out: bool) {}
    /// Ends its learning, and writes what it learned into the `genome` that it was loaded with.
    fn hand_back(&mut self, _genome: &mut Self::Genome) {}
}

/// An agent in each lane, which drives a team. It learns from the first member's experience.
///
/// Genomes differ in shape from lane to lane, so the lanes take turns here, and each does only the
/// work that its own genome needs.
pub struct InLanes<A> {
    agents: Vec<A>,
    loaded: LaneSet,
    /// The lanes that have had a reward in this trial that was not finite.
    diverged: LaneSet,
    members: usize,
    /// One lane of one member's inputs, or of the rewards.
    column: Vec<f32>,
    outputs: Vec<Lanes>,
}

impl<A: Agent> InLanes<A> {
    /// Copies of `agent`, each for a team of this many `members`, who have this many `outputs` each.
    pub fn new(agent: A, outputs: usize, members: usize) -> Self {
        Self {
            agents: vec![agent; LANES],
            loaded: LaneSet::NONE,
            diverged: LaneSet::NONE,
            members,
            column: Vec::new(),
            outputs: vec![Lanes::splat(REST); outputs * members],
        }
    }
}

fn read_column(rows: &[Lanes], lane: usize, column: &mut Vec<f32>) {
    column.clear();
    column.extend(rows.iter().map(|row| row[lane]));
}

impl<A: Agent> Controller for InLanes<A> {
    type Genome = A::Genome;

    fn load(&mut self, lane: usize, genome: &A::Genome) {
        self.agents[lane].load(genome);
        self.loaded.set(lane, true);
    }

    fn reset(&mut self, lane: usize, _seed: Seed) {
        self.diverged.set(lane, false);
    }

    fn has_diverged(&self, lane: usize) -> bool {
        self.diverged.contains(lane)
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        let (width, each) = (inputs.len() / self.members, self.outputs.len() / self.members);
        for lane in self.loaded {
            let agent = &mut self.agents[lane];
            // Backwards, so that what is left to inspect is the first member's.
            for member in (0..self.members).rev() {
                read_column(&inputs[member * width..][..width], lane, &mut self.column);
                let outputs = if member == 0 {
                    agent.step(&self.column)
                } else {
                    agent.respond(&self.column)
                };
                for (row, &output) in self.outputs[member * each..].iter_mut().zip(outputs) {
                    row[lane] = output;
                }
            }
        }
        &self.outputs
    }

    fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        self.agents[lane].inspect(values);
    }

    fn start_learning(&mut self, lane: usize, seed: Seed) {
        self.agents[lane].start_learning(seed);
    }

    fn reward(&mut self, live: LaneSet, rewards: &[Lanes]) {
        for lane in live {
            read_column(rewards, lane, &mut self.column);
            if !self.column.iter().all(|reward| reward.is_finite()) {
                self.diverged.set(lane, true);
            }
            self.agents[lane].reward(&self.column);
        }
    }

    fn end_trial(&mut self, lane: usize, outcome: &Outcome) {
        self.agents[lane].end_trial(outcome.fitness, outcome.timed_out);
    }

    fn hand_back(&mut self, lane: usize, genome: &mut A::Genome) {
        self.agents[lane].hand_back(genome);
        self.loaded.set(lane, false);
    }
}
