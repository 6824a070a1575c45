//! Compiled rules, acting on a simulation.

use std::collections::HashSet;
use std::ops::Range;

use er_lanes::{LaneSet, Simd};
use er_physics::amount::Length;
use er_physics::{Place, Simulations};

use crate::formula::{Program, Value, is_true};

#[derive(Clone, Copy)]
pub(super) enum Variable {
    OfTrial(Value),
    OfRobot(usize),
}

pub(super) enum Effect {
    Set(Variable, Value),
    Add(Variable, Value),
    Switch(usize, Value),
    RemoveObject,
    MoveObject(Place),
    MoveZone(usize, Place),
    MoveZoneNear(usize, Length),
    MoveRobots(Range<usize>, Place),
    BringIn(usize),
    Break(usize),
}

/// A rule as it applies to one robot.
pub(crate) struct Case {
    pub(super) robot: usize,
    pub(super) condition: Value,
    /// The group whose nearest object it moves or removes.
    pub(super) group: Option<usize>,
    pub(super) effects: Vec<Effect>,
}

pub(crate) struct Rules {
    cases: Vec<Case>,
    /// Scratch: the lane, case and object of each time that one acts in this step.
    firings: Vec<(usize, usize, Option<usize>)>,
    /// Scratch: the lanes and objects of those.
    taken: HashSet<(usize, usize)>,
}

impl Rules {
    pub fn new(rules: Vec<Vec<Case>>) -> Self {
        Self {
            cases: rules.into_iter().flatten().collect(),
            firings: Vec::new(),
            taken: HashSet::new(),
        }
    }

    /// Each acts in those of the `lanes` where its condition holds.
    #[inline(always)]
    pub fn act<S: Simd>(
        &mut self,
        simd: S,
        lanes: LaneSet,
        program: &mut Program,
        simulations: &mut Simulations,
    ) {
        for (index, case) in self.cases.iter().enumerate() {
            let holds = is_true(program.get(case.condition).load(simd));
            self.firings.extend((holds.lanes() & lanes).map(|lane| (lane, index, None)));
        }
        if !self.firings.is_empty() {
            self.fire(program, simulations);
        }
    }

    #[inline(never)]
    fn fire(&mut self, program: &mut Program, simulations: &mut Simulations) {
        // Objects are chosen first, so that of two robots at one only the first gets any.
        self.taken.clear();
        self.firings.retain_mut(|(lane, case, object)| {
            let Case { robot, group: Some(group), .. } = self.cases[*case] else { return true };
            *object = simulations.nearest_object(*lane, robot, group);
            object.is_some_and(|object| self.taken.insert((*lane, object)))
        });
        for (lane, case, object) in self.firings.drain(..) {
            let Case { robot, ref effects, .. } = self.cases[case];
            for effect in effects {
                effect.act(lane, robot, object, program, simulations);
            }
        }
    }
}

impl Effect {
    fn act(
        &self,
        lane: usize,
        robot: usize,
        object: Option<usize>,
        program: &mut Program,
        simulations: &mut Simulations,
    ) {
        match (self, object) {
            (&Self::Set(variable, value) | &Self::Add(variable, value), _) => {
                let value = program.get(value)[lane];
                let variable = match variable {
                    Variable::OfTrial(variable) => program.variable(variable, lane),
                    Variable::OfRobot(index) => simulations.variable(lane, robot, index),
                };
                *variable = if matches!(self, Self::Add(..)) { *variable + value } else { value };
            }
            (&Self::Switch(zone, on), _) => {
                simulations.switch(lane, zone, is_true(program.get(on)[lane]))
            }
            (Self::RemoveObject, Some(object)) => simulations.remove_object(lane, object),
            (Self::MoveObject(place), Some(object)) => simulations.move_object(lane, object, place),
            (Self::RemoveObject | Self::MoveObject(_), None) => {}
            (Self::MoveZone(zone, place), _) => simulations.move_zone(lane, *zone, place),
            (&Self::MoveZoneNear(zone, distance), _) => {
                simulations.move_zone_near(lane, zone, robot, distance)
            }
            (Self::MoveRobots(robots, place), _) => {
                robots.clone().for_each(|robot| simulations.move_robot(lane, robot, place));
            }
            (&Self::BringIn(extra), _) => simulations.bring_in(lane, robot, extra),
            (&Self::Break(fault), _) => simulations.break_sensor(lane, robot, fault),
        }
    }
}
