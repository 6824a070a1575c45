//! A generation of embodied evolution: a world runs its trials while its robots exchange genes.

use er_evo::Transfer;
use er_lanes::{LaneSet, Outcome, Seed, Task, begin_trial, outcome_of};
use er_tasks::{ArenaTask, Reward};

use crate::controllers::{self, Breeder};
use crate::{Error, Experiment, Genome};

/// Its columns in `progress.csv`. The first is also logged, so as to give its measure.
pub(crate) const FIGURES: [&str; 4] = ["world.fitness", "energy", "broadcasts", "accepted"];
/// The mean of that over the last quarter of the last stage.
pub(crate) const MEASURE: &str = "world.fitness";

const LANE: usize = 0;
const LIVE: LaneSet = LaneSet::only(LANE);

/// What some trials of one world gave.
pub(crate) struct Epoch {
    /// Robot by robot, the outcome of each trial, with the robot's own rewards as its fitness.
    pub outcomes: Vec<Outcome>,
    pub figures: [f64; FIGURES.len()],
    /// Of the world, whatever its number of robots.
    pub steps: u64,
}

/// The task of `experiment`, with a reward for each robot.
pub(crate) fn task(experiment: &Experiment) -> Result<ArenaTask, Error> {
    let search = &experiment.sections.search;
    let reward = |robot| {
        Some(Reward {
            key: "search.embodied.reward".to_owned(),
            formula: search.embodied.reward.clone()?,
            robot,
        })
    };
    let rewards = (0..experiment.robots()).filter_map(reward).collect();
    experiment
        .arena_task(search.engine, &experiment.sections.trial, rewards)
        .map_err(|fault| experiment.blame(fault))
}

/// Runs these `trials` one after another. Each robot has one of the `genomes`, which they change.
pub(crate) fn live(
    experiment: &Experiment,
    transfer: &mut Transfer,
    genomes: &mut [Genome],
    trials: &[Seed],
) -> Result<Epoch, Error> {
    let (sections, designs, robots) = (&experiment.sections, experiment.designs(), genomes.len());
    let blame = |fault| experiment.blame(fault);
    let mut controller =
        controllers::controller(std::iter::repeat_n((0, 1), robots), designs, sections, &[])
            .map_err(blame)?;
    let (mut task, breeder) = (task(experiment)?, Breeder::new(sections, designs).map_err(blame)?);
    let range = sections.search.embodied.range.map_or(f32::INFINITY, |range| range.high);
    let mut weights: Vec<_> = genomes.iter().map(|genome| genome.weights.clone()).collect();
    controller.load(LANE, &weights.concat().into());

    let (mut outcomes, mut sums, mut steps) = (vec![Vec::new(); robots], [0.0; FIGURES.len()], 0);
    for &seed in trials {
        begin_trial(&mut task, &mut *controller, LANE, seed).map_err(blame)?;
        let (mut earned, mut has_ended) = (vec![0.0; robots], false);
        while !has_ended {
            let outputs = controller.act(task.sense(LIVE));
            task.act(LIVE, outputs);
            has_ended = !task.judge(LIVE).is_empty();
            for (robot, reward) in task.rewards().iter().enumerate() {
                earned[robot] += f64::from(reward[LANE]);
                transfer.reward(robot, reward[LANE].into());
            }
            let place = |robot| task.simulations().pose(LANE, robot).position;
            let traffic = transfer.step(&mut weights, &breeder.weights, |a, b| {
                (place(a) - place(b)).length() <= range
            });
            if traffic.accepted > 0 {
                controller.load(LANE, &weights.concat().into());
            }
            (sums[2], sums[3]) =
                (sums[2] + traffic.broadcasts as f64, sums[3] + traffic.accepted as f64);
        }
        let outcome = outcome_of(&task, &*controller, LANE);
        sums[0] += f64::from(outcome.fitness);
        sums[1] += transfer.energies().iter().sum::<f64>() / robots as f64;
        steps += u64::from(outcome.steps);
        for (own, earned) in outcomes.iter_mut().zip(earned) {
            own.push(Outcome { fitness: earned as f32, ..outcome.clone() });
        }
    }
    genomes.iter_mut().zip(weights).for_each(|(genome, weights)| genome.weights = weights);
    Ok(Epoch {
        outcomes: outcomes.concat(),
        figures: sums.map(|sum| sum / trials.len() as f64),
        steps,
    })
}
