//! Rules: a condition, and what then happens to the world.

use std::collections::BTreeMap;
use std::ops::Range;

use er_lanes::setting::{BadSetting, require};
use er_lanes::{LaneSet, Simd};
use er_physics::{Extra, Fault, Place, Simulations, Thing};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::formula::{Formula, Program, Value, is_true};
use crate::signals::Watcher;

/// Changes that are made after every step at which a condition holds, in the order below.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The condition.
    pub when: Formula,
    /// Tries the rule for each robot of this team, on that robot's own signals. Among several
    /// robots, an effect that concerns "the robot" needs this.
    pub robot: Option<String>,
    /// New values for variables.
    #[serde(default)]
    pub set: BTreeMap<String, Formula>,
    /// Amounts to add to variables.
    #[serde(default)]
    pub add: BTreeMap<String, Formula>,
    /// Whether each of these zones is to be on.
    #[serde(default)]
    pub switch: BTreeMap<String, Formula>,
    /// Takes the object of this group that is nearest to the robot out of the world.
    pub remove: Option<String>,
    /// Moves something to a random point where there is room.
    #[serde(rename = "move")]
    pub relocate: Option<Move>,
    /// Stands one more object before the robot, where there is room. A rule owns one such object,
    /// and moves it each time.
    pub place: Option<Extra>,
    /// Breaks one of the robot's inputs, from now on. It has no `after`.
    pub fault: Option<Fault>,
}

/// What a rule moves, and where to.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Move {
    /// A zone; or a group of objects, of which the nearest to the robot moves; or a team, of which
    /// the robot moves if it is a member, and otherwise all do.
    pub thing: String,
    /// Without this, it goes to its own `place`, as at the start of a trial.
    pub to: Option<Place>,
}

enum Effect {
    Set(Value, Value),
    Add(Value, Value),
    Switch(usize, Value),
    RemoveObject,
    MoveObject(Place),
    MoveZone(usize, Place),
    MoveRobots(Range<usize>, Place),
    BringIn(usize),
    Break(usize),
}

/// A rule as it applies to one robot.
struct Case {
    robot: usize,
    condition: Value,
    effects: Vec<Effect>,
}

/// A compiled [`Rule`].
pub(crate) struct Trigger {
    cases: Vec<Case>,
    /// The group whose nearest object it moves or removes.
    group: Option<usize>,
    /// Scratch: the lane, case and object of each time that it acts in this step.
    firings: Vec<(usize, usize, Option<usize>)>,
}

/// What rules are compiled into and against.
pub(crate) struct Compiler<'a> {
    pub program: &'a mut Program,
    pub watcher: &'a mut Watcher,
    pub variables: &'a BTreeMap<String, Value>,
}

impl Compiler<'_> {
    /// Also gives the setup the extra and the fault that `rule` needs.
    pub fn compile(&mut self, rule: &Rule) -> Result<Trigger, BadSetting> {
        let team = rule.robot.as_ref().map(|name| self.watcher.team(name)).transpose();
        let team = team.map_err(|bad| bad.under("robot"))?;
        let group = self.group(rule)?;
        let setup = &mut self.watcher.setup;
        let is_personal = group.is_some() || rule.place.is_some() || rule.fault.is_some();
        let cause = "there are several robots, so this rule must name a team in `robot`";
        require(!is_personal || team.is_some() || setup.members().count() == 1, "", cause)?;

        let (own, extra) = (team.unwrap_or(0), setup.extras.len());
        if let Some(place) = &rule.place {
            place.check(&setup.world).map_err(|bad| bad.under("place"))?;
            setup.extras.push(place.clone());
        }
        let breakdown = setup.robots[own].faults.len();
        if let Some(fault) = &rule.fault {
            require(fault.after.is_none(), "fault.after", "the rule's `when` says when it breaks")?;
            fault.inputs(setup, own).map_err(|bad| bad.under("fault"))?;
            setup.robots[own].faults.push(Fault { after: Some(u32::MAX.into()), ..fault.clone() });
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
            Ok(Case { robot: robot.unwrap_or(0), condition, effects })
        };
        let cases = robots.into_iter().map(case).collect::<Result<_, BadSetting>>()?;
        Ok(Trigger { cases, group, firings: Vec::new() })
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
        for (section, formulas) in
            [("set", &rule.set), ("add", &rule.add), ("switch", &rule.switch)]
        {
            for (name, formula) in formulas {
                let key = format!("{section}.{name}");
                let value = self.formula(&key, formula, robot)?;
                let (world, variables) = (&self.watcher.setup.world, self.variables);
                let zones = world.zones.iter().map(|zone| &zone.name);
                let zone = || {
                    world
                        .zone_index(name)
                        .ok_or_else(|| BadSetting::unknown(&key, "zone", name, zones))
                };
                let variable = || {
                    let unknown = || {
                        BadSetting::unknown(
                            &key,
                            "variable of `trial.variables`",
                            name,
                            variables.keys(),
                        )
                    };
                    variables.get(name).copied().ok_or_else(unknown)
                };
                effects.push(match section {
                    "set" => Effect::Set(variable()?, value),
                    "add" => Effect::Add(variable()?, value),
                    _ => Effect::Switch(zone()?, value),
                });
            }
        }
        Ok(effects)
    }

    fn movement(
        &self,
        Move { thing, to }: &Move,
        robot: Option<usize>,
    ) -> Result<Effect, BadSetting> {
        to.map_or(Ok(()), |to| to.check()).map_err(|bad| bad.under("move.to"))?;
        let setup = &self.watcher.setup;
        Ok(match self.thing("move.thing", thing)? {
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

impl Trigger {
    /// Acts in those of the `lanes` where its condition holds.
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
        if let Some(group) = self.group {
            // Objects are chosen first, so that of two robots at one only the first gets any.
            let mut taken = std::collections::HashSet::new();
            self.firings.retain_mut(|(lane, case, object)| {
                *object = simulations.nearest_object(*lane, self.cases[*case].robot, group);
                object.is_some() && taken.insert((*lane, *object))
            });
        }
        for (lane, case, object) in self.firings.drain(..) {
            let Case { robot, effects, .. } = &self.cases[case];
            for effect in effects {
                let get = |value| program.get(value)[lane];
                match (effect, object) {
                    (&Effect::Set(variable, to), _) => program.set(variable, lane, get(to)),
                    (&Effect::Add(variable, more), _) => {
                        program.set(variable, lane, get(variable) + get(more))
                    }
                    (&Effect::Switch(zone, on), _) => {
                        simulations.switch(lane, zone, is_true(get(on)))
                    }
                    (Effect::RemoveObject, Some(object)) => simulations.remove_object(lane, object),
                    (Effect::MoveObject(place), Some(object)) => {
                        simulations.move_object(lane, object, place)
                    }
                    (Effect::RemoveObject | Effect::MoveObject(_), None) => {}
                    (Effect::MoveZone(zone, place), _) => simulations.move_zone(lane, *zone, place),
                    (Effect::MoveRobots(robots, place), _) => {
                        robots.clone().for_each(|robot| simulations.move_robot(lane, robot, place));
                    }
                    (&Effect::BringIn(extra), _) => simulations.bring_in(lane, *robot, extra),
                    (&Effect::Break(fault), _) => simulations.break_sensor(lane, *robot, fault),
                }
            }
        }
    }
}
