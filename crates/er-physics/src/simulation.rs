//! One simulation, for callers who have no use for lanes.

use er_lanes::setting::BadSetting;
use er_lanes::{LaneSet, Lanes, Seed};

use crate::{Disc, Pose, Setup, Simulations, State, Survey};

const LANE: usize = 0;
const LIVE: LaneSet = LaneSet::only(LANE);

/// One world. It gives the same bits as a lane of [`Simulations`].
pub struct Simulation(Simulations);

impl Simulation {
    /// Starts the trial that `seed` names.
    pub fn new(setup: Setup, seed: u64) -> Result<Self, BadSetting> {
        let mut simulation = Self(Simulations::new(setup)?);
        simulation.reset(seed)?;
        Ok(simulation)
    }

    /// Starts another trial. It fails if the world cannot be laid out.
    pub fn reset(&mut self, seed: u64) -> Result<(), BadSetting> {
        self.0.reset(LANE, Seed(seed))
    }

    /// The first robot's inputs, then the second's, and so on.
    pub fn sense(&mut self) -> Vec<f32> {
        self.0.sense(LIVE).iter().map(|reading| reading[LANE]).collect()
    }

    /// Takes one control step. `motors` run from 0 to 1, robot by robot, in the order of
    /// [`Robot::motors`](crate::Robot::motors); a wheel stands still at one half.
    ///
    /// # Panics
    /// If there are too few motors.
    pub fn step(&mut self, motors: &[f32]) {
        let motors: Vec<_> = motors.iter().copied().map(Lanes::splat).collect();
        self.0.step(LIVE, &motors);
    }

    /// A fact about the first robot, as of the last step.
    pub fn state(&self, state: State) -> f32 {
        self.signal(state.index(0))
    }

    /// The signal at an `index` that [`Setup::watch`] gave.
    pub fn signal(&self, index: usize) -> f32 {
        self.0.signals()[index][LANE]
    }

    /// Where the first robot is.
    pub fn pose(&self) -> Pose {
        self.0.pose(LANE, 0)
    }

    /// Where every robot is.
    pub fn poses(&self) -> Vec<Pose> {
        (0..self.0.setup().robot_count()).map(|robot| self.0.pose(LANE, robot)).collect()
    }

    /// The objects that stand on the floor.
    pub fn objects(&self) -> Vec<Disc> {
        self.0.objects(LANE).collect()
    }

    /// Measures this trial's world as it was laid out. In a large one that can take a second.
    pub fn survey(&self) -> Survey {
        Survey::of(self.0.scene(LANE))
    }

    /// Stands the robot with this number somewhere else.
    pub fn teleport(&mut self, robot: usize, pose: Pose) {
        self.0.teleport(LANE, robot, pose);
    }
}
