//! About how long a trial takes on `fast`. It is reckoned and not timed, so that equal runs give equal
//! reports. The figures are rounded nanoseconds of one lane on the benchmark machine.

use er_lanes::picture::{Figure, Shape};
use er_physics::{RingKind, Robot, Sensor};

use super::Replay;
use crate::{Design, Error};

/// In each step, for each robot: itself with its infrared, and then each of these.
const ROBOT: f64 = 30.0;
const RAY: f64 = 4.0;
const OTHER_INPUT: f64 = 3.0;
const WEIGHT: f64 = 0.04;
const PROGRAM: f64 = 80.0;
const OBJECT: f64 = 10.0;
/// Once in each trial.
const PIECE_OF_WALL: f64 = 500.0;

/// In nanoseconds.
pub(super) struct Cost {
    pub step: f64,
    /// Of one that runs to its limit.
    pub trial: f64,
}

impl Replay {
    pub(super) fn cost(&self) -> Result<Cost, Error> {
        let (setup, mut trace) = (self.experiment.setup(), self.trace(1, None)?);
        let objects = trace.parts().len().saturating_sub(setup.robot_count()) as f64;
        let of_team = |(robot, design): (&Robot, &Design)| {
            let inputs = robot.inputs.iter().map(|input| match input {
                Sensor::Ring(RingKind::Infrared, _) => 0.0,
                Sensor::Ring(kind, _) => OTHER_INPUT + RAY * robot.rings[kind].rays as f64,
                _ => OTHER_INPUT,
            });
            let network =
                design.form.vocabulary().map_or(WEIGHT * design.form.weights() as f64, |_| PROGRAM);
            robot.count as f64 * (ROBOT + inputs.sum::<f64>() + network + OBJECT * objects)
        };
        let step: f64 = setup.robots.iter().zip(self.experiment.designs()).map(of_team).sum();
        let pieces = |figure: &Figure| match &figure.shape {
            Shape::Lines(lines) => lines.len(),
            _ => 1,
        };
        let walls = PIECE_OF_WALL * trace.scenery().iter().map(pieces).sum::<usize>() as f64;
        Ok(Cost { step, trial: walls + step * f64::from(self.experiment.most_steps()) })
    }
}
