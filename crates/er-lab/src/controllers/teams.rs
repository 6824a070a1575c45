//! One genome driving several teams, each through a controller of its own.

use std::ops::Range;

use er_lanes::setting::BadSetting;
use er_lanes::{Controller, LaneSet, Lanes, Outcome, Seed};
use er_neuro::Plasticity;

use super::driver::{Driver, Place, with_controller};
use super::{Design, Genome};
use crate::scenario::sections::Sections;

struct Team {
    driver: Driver,
    inputs: Range<usize>,
    rewards: Range<usize>,
}

struct Teams {
    teams: Vec<Team>,
    /// The genes of the routine, which follow the motors.
    routine: Vec<Lanes>,
    /// Whether the share of neurons that are at ease follows those.
    reports_homeostasis: bool,
    /// How many weights come before the genes of the bodies.
    weights: usize,
    muted: Vec<usize>,
    /// Scratch.
    inputs: Vec<Lanes>,
    outputs: Vec<Lanes>,
}

/// The names of what a controller of these `designs` tells its task.
pub(crate) fn reports(designs: &[Design]) -> Vec<String> {
    let mut all = designs.iter().filter_map(|design| design.form.dynamics());
    all.any(|it| it.plasticity == Plasticity::Homeostatic)
        .then(|| "homeostasis".to_owned())
        .into_iter()
        .collect()
}

/// The controller of some `groups` of robots, each with genes of its own. A group is the index of a
/// team of the scenario, and how many members it has. It reads zero for the `muted` inputs.
pub(crate) fn controller(
    groups: impl Iterator<Item = (usize, usize)>,
    designs: &[Design],
    sections: &Sections,
    muted: &[usize],
) -> Result<Box<dyn Controller<Genome = Genome>>, BadSetting> {
    let (mut teams, mut programs) = (Vec::new(), 0);
    let (mut genes, mut inputs, mut rewards, mut tables) = (0..0, 0..0, 0..0, 0..0);
    let controllers: Vec<_> = sections.controllers().map(|(_, section)| section).collect();
    for (team, members) in groups {
        let Design { interface, form, .. } = &designs[team];
        genes = genes.end..genes.end + form.weights();
        inputs = inputs.end..inputs.end + interface.inputs.len() * members;
        rewards = rewards.end..rewards.end + controllers[team].rewards(members).count();
        [_, tables] = designs[team].choices_after(&tables);
        let place = Place { genes: genes.clone(), program: programs, tables: tables.clone() };
        let driver =
            Driver::new(designs, team, members, controllers[team], &sections.search, place)?;
        programs += usize::from(form.is_program());
        teams.push(Team { driver, inputs: inputs.clone(), rewards: rewards.clone() });
    }
    let routine = vec![Lanes::ZERO; designs[0].repertoire.as_ref().map_or(0, |it| it.length)];
    Ok(Box::new(Teams {
        teams,
        routine,
        reports_homeostasis: !reports(designs).is_empty(),
        weights: genes.end,
        muted: muted.to_vec(),
        inputs: Vec::new(),
        outputs: Vec::new(),
    }))
}

impl Teams {
    /// The mean over the robots that have any.
    fn homeostasis(&self) -> Lanes {
        let (mut sum, mut count) = (Lanes::ZERO, 0.0);
        for team in &self.teams {
            let (Driver::Ctrnn(circuits, ..) | Driver::Circuit(circuits, _)) = &team.driver else {
                continue;
            };
            for shares in circuits.homeostasis() {
                (sum, count) =
                    (Lanes(std::array::from_fn(|lane| sum[lane] + shares[lane])), count + 1.0);
            }
        }
        Lanes(sum.0.map(|sum| sum / count))
    }
}

impl Controller for Teams {
    type Genome = Genome;

    fn load(&mut self, lane: usize, genome: &Genome) {
        self.routine
            .iter_mut()
            .zip(&genome.choices)
            .for_each(|(cell, &gene)| cell[lane] = gene.into());
        for Team { driver, .. } in &mut self.teams {
            driver.load(lane, genome);
        }
    }

    fn body<'a>(&self, genome: &'a Genome) -> &'a [f32] {
        &genome.weights[self.weights..]
    }

    fn reset(&mut self, lane: usize, seed: Seed) {
        for (team, index) in self.teams.iter_mut().zip(0..) {
            with_controller!(&mut team.driver, it => it.reset(lane, seed.child(index)));
        }
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        let inputs = if self.muted.is_empty() {
            inputs
        } else {
            inputs.clone_into(&mut self.inputs);
            self.muted.iter().for_each(|&input| self.inputs[input] = Lanes::ZERO);
            &self.inputs
        };
        if self.teams.len() == 1 && self.routine.is_empty() && !self.reports_homeostasis {
            return with_controller!(&mut self.teams[0].driver, it => it.act(inputs));
        }
        self.outputs.clear();
        for team in &mut self.teams {
            let inputs = &inputs[team.inputs.clone()];
            self.outputs
                .extend_from_slice(with_controller!(&mut team.driver, it => it.act(inputs)));
        }
        self.outputs.extend_from_slice(&self.routine);
        if self.reports_homeostasis {
            self.outputs.push(self.homeostasis());
        }
        &self.outputs
    }

    fn has_diverged(&self, lane: usize) -> bool {
        self.teams.iter().any(|team| with_controller!(&team.driver, it => it.has_diverged(lane)))
    }

    fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        self.teams
            .iter()
            .for_each(|team| with_controller!(&team.driver, it => it.inspect(lane, values)));
    }

    fn start_learning(&mut self, lane: usize, seed: Seed) {
        for (team, index) in self.teams.iter_mut().zip(0..) {
            with_controller!(&mut team.driver, it => it.start_learning(lane, seed.child(index)));
        }
    }

    fn reward(&mut self, live: LaneSet, rewards: &[Lanes]) {
        for team in self.teams.iter_mut().filter(|team| !team.rewards.is_empty()) {
            with_controller!(&mut team.driver, it => it.reward(live, &rewards[team.rewards.clone()]));
        }
    }

    fn end_trial(&mut self, lane: usize, outcome: &Outcome) {
        for team in &mut self.teams {
            with_controller!(&mut team.driver, it => it.end_trial(lane, outcome));
        }
    }

    fn hand_back(&mut self, lane: usize, genome: &mut Genome) {
        for Team { driver, .. } in &mut self.teams {
            driver.hand_back(lane, genome);
        }
    }
}
