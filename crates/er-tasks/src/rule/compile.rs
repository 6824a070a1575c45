//! A [`Rule`], checked against a setup and put in terms of indices.

use std::collections::BTreeMap;

use er_lanes::setting::{BadSetting, require};
use er_physics::{Fault, Thing};

use super::fire::{Case, Effect, Variable};
use super::{Move, Rule};
use crate::formula::{Formula, Program, Value};
use crate::signals::Watcher;

/// No trial lasts this many steps, so such a fault comes only when it is brought on.
const NEVER: u32 = u32::MAX;

/// What rules are compiled into and against.
pub(crate) struct Compiler<'a> {
    pub program: &'a mut Program,
    pub watcher: &'a mut Watcher,
    pub variables: &'a BTreeMap<String, Value>,
}

impl Compiler<'_> {
    /// Also gives the setup the extra and the fault that `rule` needs.
    pub fn compile(&mut self, rule: &Rule) -> Result<Vec<Case>, BadSetting> {
        let team = rule.robot.as_ref().map(|name| self.watcher.team(name)).transpose();
        let team = team.map_err(|bad| bad.under("robot"))?;
        let group = self.group(rule)?;
        let setup = &mut self.watcher.setup;
        let is_personal = group.is_some()
            || rule.place.is_some()
            || rule.fault.is_some()
            || rule.relocate.as_ref().is_some_and(|it| it.distance.is_some())
            || rule.set.keys().chain(rule.add.keys()).any(|name| {
                setup.robots.iter().any(|robot| robot.variables.iter().any(|(own, _)| own == name))
            });
        let cause = "there are several robots, so this rule must name a team in `robot`";
        require(!is_personal || team.is_some() || setup.robot_count() == 1, "", cause)?;

        let (own, extra) = (team.unwrap_or(0), setup.extras.len());
        if let Some(place) = &rule.place {
            place.check(&setup.world).map_err(|bad| bad.under("place"))?;
            setup.extras.push(place.clone());
        }
        let breakdown = setup.robots[own].faults.len();
        if let Some(fault) = &rule.fault {
            require(fault.after.is_none(), "fault.after", "the rule's `when` says when it breaks")?;
            fault.inputs(setup, own).map_err(|bad| bad.under("fault"))?;
            setup.robots[own].faults.push(Fault { after: Some(NEVER.into()), ..fault.clone() });
        }

        let robots = team.map_or(vec![None], |team| setup.team(team).map(Some).collect());
        let case = |robot: Option<usize>| {
            let condition = self.formula("when", &rule.when, robot)?;
            let mut effects = self.assignments(rule, robot)?;
            effects.extend(rule.remove.as_ref().map(|_| Effect::RemoveObject));
            effects.extend(rule.relocate.as_ref().map(|it| self.movement(it, robot)).transpose()?);
            effects.extend(rule.place.as_ref().map(|_| Effect::BringIn(extra)));
            effects.extend(rule.fault.as_ref().map(|_| Effect::Break(breakdown)));
            let cause = "a rule needs `set`, `add`, `switch`, `remove`, `move`, `place` or `fault`";
            require(!effects.is_empty(), "", cause)?;
            Ok(Case { robot: robot.unwrap_or(0), condition, group, effects })
        };
        robots.into_iter().map(case).collect()
    }

    fn formula(
        &mut self,
        key: &str,
        formula: &Formula,
        robot: Option<usize>,
    ) -> Result<Value, BadSetting> {
        self.program.add_held(formula, robot, self.watcher).map_err(|bad| bad.under(key))
    }

    fn thing(&self, key: &str, name: &str) -> Result<Thing, BadSetting> {
        self.watcher.setup.thing(name).map_err(|bad| bad.under(key))
    }

    fn group(&self, rule: &Rule) -> Result<Option<usize>, BadSetting> {
        let removed = rule.remove.as_ref().map(|name| self.thing("remove", name)).transpose()?;
        let moved =
            rule.relocate.as_ref().map(|it| self.thing("move.thing", &it.thing)).transpose()?;
        match (removed, moved) {
            (Some(Thing::Zone(_) | Thing::Team(_)), _) => Err(BadSetting::new(
                "remove",
                "only an object can be removed; `switch` turns a zone off",
            )),
            (Some(_), Some(Thing::Objects(_))) => Err(BadSetting::new(
                "move",
                "a rule may move an object or remove one, but not both",
            )),
            (Some(Thing::Objects(group)), _) | (None, Some(Thing::Objects(group))) => {
                Ok(Some(group))
            }
            (None, _) => Ok(None),
        }
    }

    fn assignments(
        &mut self,
        rule: &Rule,
        robot: Option<usize>,
    ) -> Result<Vec<Effect>, BadSetting> {
        let mut effects = Vec::new();
        for (name, formula) in &rule.set {
            let key = format!("set.{name}");
            effects.push(Effect::Set(
                self.variable(&key, name, robot)?,
                self.formula(&key, formula, robot)?,
            ));
        }
        for (name, formula) in &rule.add {
            let key = format!("add.{name}");
            effects.push(Effect::Add(
                self.variable(&key, name, robot)?,
                self.formula(&key, formula, robot)?,
            ));
        }
        for (name, formula) in &rule.switch {
            let (key, world) = (format!("switch.{name}"), &self.watcher.setup.world);
            let unknown = || {
                BadSetting::unknown(&key, "zone", name, world.zones.iter().map(|zone| &zone.name))
            };
            effects.push(Effect::Switch(
                world.zone_index(name).ok_or_else(unknown)?,
                self.formula(&key, formula, robot)?,
            ));
        }
        Ok(effects)
    }

    fn variable(
        &self,
        key: &str,
        name: &str,
        robot: Option<usize>,
    ) -> Result<Variable, BadSetting> {
        let team = self.watcher.setup.members().nth(robot.unwrap_or(0));
        let own = team.into_iter().flat_map(|(_, team)| &team.variables).map(|(name, _)| name);
        let found = own.clone().position(|own| own == name).map(Variable::OfRobot);
        let found = found.or(self.variables.get(name).copied().map(Variable::OfTrial));
        found.ok_or_else(|| {
            BadSetting::unknown(key, "variable", name, own.chain(self.variables.keys()))
        })
    }

    fn movement(
        &self,
        Move { thing, to, distance }: &Move,
        robot: Option<usize>,
    ) -> Result<Effect, BadSetting> {
        let setup = &self.watcher.setup;
        let checked =
            to.map_or(Ok(()), |to| to.check().and(to.check_within(setup.world.arena.largest())));
        checked.map_err(|bad| bad.under("move.to"))?;
        let thing = self.thing("move.thing", thing)?;
        if let Some(distance) = *distance {
            distance.check("move.distance", 0.0..=200.0)?;
            require(to.is_none(), "move.distance", "give this or `to`")?;
            let Thing::Zone(zone) = thing else {
                return Err(BadSetting::new("move.distance", "only a zone can be moved by this"));
            };
            return Ok(Effect::MoveZoneNear(zone, distance));
        }
        Ok(match thing {
            Thing::Zone(zone) => {
                Effect::MoveZone(zone, to.unwrap_or(setup.world.zones[zone].place))
            }
            Thing::Objects(group) => {
                Effect::MoveObject(to.unwrap_or(setup.world.objects[group].place))
            }
            Thing::Team(team) => {
                let (all, place) = (setup.team(team), to.unwrap_or(setup.robots[team].place));
                let member = robot.filter(|robot| all.contains(robot));
                Effect::MoveRobots(member.map_or(all, |robot| robot..robot + 1), place)
            }
        })
    }
}
