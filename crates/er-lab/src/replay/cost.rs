//! About how long a trial takes on its quickest engine. It is reckoned and not timed, so that equal runs give equal
//! reports. The figures are rounded nanoseconds of one lane on the benchmark machine.

use er_lanes::picture::{Figure, Shape};
use er_physics::{EngineKind, RingKind, Robot, Sensor};

use super::Replay;
use crate::{Design, Error};

/// In each step, for each robot: itself with its infrared, and then each of these.
const ROBOT: f64 = 30.0;
const RAY: f64 = 4.0;
const OTHER_INPUT: f64 = 3.0;
const WEIGHT: f64 = 0.04;
const LINK: f64 = 0.2;
const PROGRAM: f64 = 80.0;
const OBJECT: f64 = 10.0;
/// For each second of a jointed body on `rigid`.
const LINKAGE: f64 = 5e6;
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
        let (experiment, mut trace) = (&self.experiment, self.trace(1, None)?);
        let objects = trace.parts().len().saturating_sub(experiment.robots()) as f64;
        let of_robots = |robot: &Robot| {
            let inputs = robot.inputs.iter().map(|input| match input {
                Sensor::Ring(RingKind::Infrared, _) => 0.0,
                Sensor::Ring(kind, _) => OTHER_INPUT + RAY * robot.rings[kind].rays as f64,
                _ => OTHER_INPUT,
            });
            robot.count as f64 * (ROBOT + inputs.sum::<f64>() + OBJECT * objects)
        };
        let bodies = match experiment.setup() {
            Some(setup) => setup.robots.iter().map(of_robots).sum(),
            None if experiment.quickest_engine() == EngineKind::Fast => ROBOT,
            None => LINKAGE * f64::from(experiment.step_seconds()),
        };
        let of_controllers =
            |((design, weights, program), members): ((&Design, &[f32], _), usize)| {
                let each = match design.circuit(weights, program).zip(design.form.dynamics()) {
                    Some((circuit, dynamics)) => {
                        LINK * circuit.links.len() as f64 * f64::from(dynamics.substeps)
                    }
                    None if program.is_some() => PROGRAM,
                    None => WEIGHT * weights.len() as f64,
                };
                members as f64 * each
            };
        let teams = self.genome.parts(experiment.designs()).zip(experiment.teams());
        let step = bodies + teams.map(of_controllers).sum::<f64>();
        let pieces = |figure: &Figure| match &figure.shape {
            Shape::Lines(lines) => lines.len(),
            _ => 1,
        };
        let walls = PIECE_OF_WALL * trace.scenery().iter().map(pieces).sum::<usize>() as f64;
        Ok(Cost { step, trial: walls + step * f64::from(self.experiment.most_steps()) })
    }
}
