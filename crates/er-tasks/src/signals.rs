//! The signals of a setup, as formulas ask for them.

use std::collections::BTreeMap;
use std::ops::Range;

use er_lanes::setting::BadSetting;
use er_physics::{Sensor, Setup, Signal, Thing};

use crate::formula::Signals;

/// Has a setup watch each signal that a formula names.
pub(crate) struct Watcher {
    pub setup: Setup,
    /// Those of each team, by name.
    known: Vec<BTreeMap<String, Signal>>,
}

impl Watcher {
    pub fn new(setup: Setup) -> Self {
        let known = (0..setup.robots.len()).map(|team| setup.signals(team).into_iter().collect());
        Self { known: known.collect(), setup }
    }

    pub fn team(&self, name: &str) -> Result<usize, BadSetting> {
        let names = self.setup.robots.iter().map(|robot| &robot.name);
        let team = names.clone().position(|known| known == name);
        team.ok_or_else(|| BadSetting::unknown("", "team of robots", name, names))
    }

    /// Where `name` is for each of `robots` that has it.
    fn watch(&mut self, name: &str, robots: Range<usize>) -> Vec<usize> {
        let mut indices = Vec::new();
        // Asked of everyone, `prey.distance` is the others' distance to the prey and not its own.
        let is_of_all = self.known.len() > 1 && robots.len() == self.setup.robot_count();
        for (team, known) in self.known.iter().enumerate() {
            let Some(&signal) = known.get(name) else { continue };
            if is_of_all
                && matches!(signal, Signal::Of(thing, _) | Signal::Sensor(Sensor::Goal(thing, _)) if thing == Thing::Team(team))
            {
                continue;
            }
            let members = self.setup.team(team);
            let asked = members.start.max(robots.start)..members.end.min(robots.end);
            indices.extend(asked.map(|robot| self.setup.watch(robot, signal)));
        }
        // A signal that robots share is at one place.
        indices.dedup();
        indices
    }
}

impl Signals for Watcher {
    fn find(&mut self, name: &str, robot: Option<usize>) -> Result<Vec<usize>, BadSetting> {
        let (mut own, mut robots) =
            (name, robot.map_or(self.robots(None)?, |robot| robot..robot + 1));
        let mut indices = self.watch(own, robots.clone());
        if let Some((team, rest)) = name.split_once('.').filter(|_| indices.is_empty())
            && let Ok(members) = self.robots(Some(team))
        {
            (own, robots) = (rest, members);
            indices = self.watch(own, robots.clone());
        }
        if !indices.is_empty() {
            return Ok(indices);
        }
        let team = self.setup.members().nth(robots.start).map_or(0, |(team, _)| team);
        let mut fault = self.setup.unknown(team, "signal", own, self.known[team].keys());
        fault
            .choices
            .iter_mut()
            .for_each(|choice| choice.insert_str(0, &name[..name.len() - own.len()]));
        Err(fault)
    }

    fn robots(&self, team: Option<&str>) -> Result<Range<usize>, BadSetting> {
        match team {
            Some(name) => Ok(self.setup.team(self.team(name)?)),
            None => Ok(0..self.setup.robot_count()),
        }
    }
}
