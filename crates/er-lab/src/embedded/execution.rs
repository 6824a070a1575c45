//! The execution system: the robot's own trials, and all that the monitor may know of them.

use er_lanes::{LaneSet, Outcome, Seed, Task, begin_trial, outcome_of};
use er_physics::{EngineKind, Pose, State};
use er_tasks::ArenaTask;
use rayon::prelude::*;

use super::monitor::{Evidence, Monitor, Observation};
use crate::{Error, Experiment, Genome};

const LANE: usize = 0;
const LIVE: LaneSet = LaneSet::only(LANE);

/// Runs these `trials` of the `robot`, while the `monitor` watches the first member of each team.
pub(super) fn run(
    robot: &Experiment,
    engine: EngineKind,
    genome: &Genome,
    trials: &[Seed],
    monitor: &Monitor,
) -> Result<(Vec<Outcome>, Evidence), Error> {
    let run_some = |trials: &[Seed]| {
        let task = robot.arena_task(engine, &robot.sections.trial, Vec::new());
        let (mut task, mut controller) =
            (task.map_err(|fault| robot.blame(fault))?, robot.controller()?);
        let (mut outcomes, mut evidence) = (Vec::new(), Evidence::default());
        controller.load(LANE, genome);
        for &seed in trials {
            begin_trial(&mut task, &mut *controller, LANE, seed)
                .map_err(|fault| robot.blame(fault))?;
            let mut watch = monitor.watch(&mut evidence);
            loop {
                let inputs = task.sense(LIVE);
                let readings: Vec<_> = inputs.iter().map(|input| input[LANE]).collect();
                let (outputs, before) = (controller.act(inputs), poses(&task));
                task.act(LIVE, outputs);
                watch.step(observe(&task, &readings, &before));
                if !task.judge(LIVE).is_empty() {
                    break;
                }
            }
            watch.end();
            outcomes.push(outcome_of(&task, &*controller, LANE));
        }
        Ok((outcomes, evidence))
    };
    let share = trials.len().div_ceil(rayon::current_num_threads());
    let parts: Vec<_> = trials.par_chunks(share).map(run_some).collect::<Result<_, Error>>()?;
    let (outcomes, evidence): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    Ok((outcomes.concat(), evidence.into_iter().sum()))
}

fn poses(task: &ArenaTask) -> Vec<Pose> {
    let (simulations, setup) = (task.simulations(), task.simulations().setup());
    (0..setup.robots.len()).map(|team| simulations.pose(LANE, setup.team(team).start)).collect()
}

/// The step that each team's first member has just taken, from its pose `before`.
fn observe<'a>(
    task: &'a ArenaTask,
    mut readings: &'a [f32],
    before: &'a [Pose],
) -> impl Iterator<Item = Observation<'a>> {
    let (signals, setup) = (task.simulations().signals(), task.simulations().setup());
    before.iter().zip(poses(task)).enumerate().map(move |(team, (before, after))| {
        let (like, state) = (&setup.robots[team], |state: State| {
            signals[state.index(setup.team(team).start)][LANE]
        });
        let of_team = readings.split_off(..like.inputs.len() * like.count).unwrap_or_default();
        let (chord, heading) = (
            (after.position - before.position).seen_along(before.heading),
            after.heading.seen_along(before.heading),
        );
        let turn = libm::atan2f(heading.y, heading.x);
        let arc = if turn.abs() < 1e-3 {
            chord.x
        } else {
            chord.length().copysign(chord.x) * turn / 2.0 / libm::sinf(turn / 2.0)
        };
        Observation {
            readings: &of_team[..like.inputs.len()],
            commands: [State::LeftWheel, State::RightWheel].map(state),
            travel: arc,
            turn,
            is_in_control: task.simulations().is_in_control(LANE, setup.team(team).start),
            has_touched: state(State::Bumped) > 0.0,
        }
    })
}
