//! Each kind of controller as it runs in lanes.

use std::ops::Range;

use er_lanes::Controller;
use er_lanes::setting::BadSetting;
use er_neuro::{Blueprint, Coordinated, Networks};
use er_rules::{ClassifierAgent, InLanes, RuleAgent, TreeAgent};
use er_tasks::FootPaths;

use super::circuits::CircuitTeam;
use super::{ControllerSection, Design, Form, Genome, Program};
use crate::evolution::SearchSection;
use crate::learning::Pupils;
use crate::stacks::Stacks;

/// Where a team's genes are among a genome's weights, programs and choices.
pub(super) struct Place {
    pub genes: Range<usize>,
    pub program: usize,
    pub tables: Range<usize>,
}

/// A team's controller, and where its genes are in a genome.
pub(super) enum Driver {
    Network(Box<Networks>, Range<usize>),
    Coordinated(Box<Coordinated>, Range<usize>),
    Ctrnn(CircuitTeam, Range<usize>, Blueprint),
    Circuit(CircuitTeam, usize),
    FootPath(FootPaths, Range<usize>),
    Learner(Box<Pupils>, usize),
    Rules(InLanes<RuleAgent>, usize),
    Tree(InLanes<TreeAgent>, usize),
    Classifiers(InLanes<ClassifierAgent>, usize),
    /// With the place of its tables among the choices.
    Stack(Box<Stacks>, usize, Range<usize>),
}

/// Does the same with whichever controller a driver has.
macro_rules! with_controller {
    ($driver:expr, $controller:ident => $work:expr) => {
        match $driver {
            Driver::Network($controller, _) => $work,
            Driver::Coordinated($controller, _) => $work,
            Driver::Ctrnn($controller, ..) | Driver::Circuit($controller, _) => $work,
            Driver::FootPath($controller, _) => $work,
            Driver::Learner($controller, _) => $work,
            Driver::Rules($controller, _) => $work,
            Driver::Tree($controller, _) => $work,
            Driver::Classifiers($controller, _) => $work,
            Driver::Stack($controller, ..) => $work,
        }
    };
}
pub(super) use with_controller;

impl Driver {
    /// That of this many `members` of a `team`.
    pub fn new(
        designs: &[Design],
        team: usize,
        members: usize,
        section: &ControllerSection,
        search: &SearchSection,
        Place { genes, program, tables }: Place,
    ) -> Result<Self, BadSetting> {
        let Design { interface, form, .. } = &designs[team];
        let outputs = interface.outputs.len();
        let circuits = |dynamics| CircuitTeam::new(dynamics, section.noise, members);
        Ok(match form {
            Form::Network(shape) => {
                Self::Network(Networks::for_team(shape.clone(), members)?.into(), genes)
            }
            Form::Coordinated(shape) => {
                let active = section.active()?;
                Self::Coordinated(Coordinated::new(shape.clone(), active, members)?.into(), genes)
            }
            Form::Ctrnn(shape) => Self::Ctrnn(circuits(shape.dynamics)?, genes, shape.blueprint()),
            Form::Circuit(dynamics) => Self::Circuit(circuits(*dynamics)?, program),
            Form::FootPath(path) => Self::FootPath(
                FootPaths::new(path, &interface.outputs, interface.step_seconds)?,
                genes,
            ),
            Form::Learner(learning) => {
                Self::Learner(Pupils::new(learning.clone(), outputs).into(), program)
            }
            Form::Rules(words) => Self::Rules(
                InLanes::new(RuleAgent::new(words, &search.rules), outputs, members),
                program,
            ),
            Form::Subsumption(toolbox) => {
                let is_frozen = search.evolved(designs)?.0.iter().all(|part| part.team != team);
                let stacks = Stacks::new(toolbox, interface, members, search, is_frozen)?;
                Self::Stack(stacks.into(), program, tables)
            }
            Form::Tree(grammar) => {
                Self::Tree(InLanes::new(TreeAgent::new(grammar), outputs, members), program)
            }
            Form::Classifiers(parts) => {
                let agent = ClassifierAgent::new(parts, search.classifiers);
                Self::Classifiers(InLanes::new(agent, outputs, members), program)
            }
        })
    }

    pub fn load(&mut self, lane: usize, genome: &Genome) {
        match self {
            Self::Network(networks, genes) => networks.load(lane, &genome.weights[genes.clone()]),
            Self::Coordinated(networks, genes) => {
                networks.load(lane, &genome.weights[genes.clone()])
            }
            Self::Ctrnn(circuits, genes, blueprint) => {
                circuits.load(lane, blueprint.express(&genome.weights[genes.clone()]))
            }
            Self::Circuit(circuits, at) => {
                let Program::Circuit(own) = &genome.programs[*at] else { misfit() };
                circuits.load(lane, own)
            }
            Self::FootPath(paths, genes) => paths.load(lane, &genome.weights[genes.clone()]),
            Self::Learner(pupils, at) => {
                let Program::Learner(own) = &genome.programs[*at] else { misfit() };
                pupils.load(lane, own)
            }
            Self::Rules(agents, at) => {
                let Program::Rules(own) = &genome.programs[*at] else { misfit() };
                agents.load(lane, own)
            }
            Self::Tree(agents, at) => {
                let Program::Tree(own) = &genome.programs[*at] else { misfit() };
                agents.load(lane, own)
            }
            Self::Classifiers(agents, at) => {
                let Program::Classifiers(own) = &genome.programs[*at] else { misfit() };
                agents.load(lane, own);
            }
            Self::Stack(stacks, at, tables) => {
                let Program::Stack(own) = &genome.programs[*at] else { misfit() };
                stacks.load(lane, own, &genome.choices[tables.clone()])
            }
        }
    }

    /// Writes what it has learned into the `genome`.
    pub fn hand_back(&mut self, lane: usize, genome: &mut Genome) {
        match self {
            Self::Rules(agents, at) => {
                if let Program::Rules(own) = &mut genome.programs[*at] {
                    agents.hand_back(lane, own);
                }
            }
            Self::Classifiers(agents, at) => {
                if let Program::Classifiers(own) = &mut genome.programs[*at] {
                    agents.hand_back(lane, own);
                }
            }
            Self::Stack(stacks, at, tables) => {
                if let Program::Stack(own) = &mut genome.programs[*at] {
                    stacks.hand_back(lane, own, &mut genome.choices[tables.clone()])
                }
            }
            Self::Network(..)
            | Self::Coordinated(..)
            | Self::Ctrnn(..)
            | Self::Circuit(..)
            | Self::FootPath(..)
            | Self::Learner(..)
            | Self::Tree(..) => {}
        }
    }
}

fn misfit() -> ! {
    panic!("this genome is for other controllers")
}
