//! What the monitor believes to be wrong with the robot.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{Experiment, Override};

const SIDES: [&str; 2] = ["left", "right"];

/// A piece of a team's robots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Part {
    Input { team: usize, input: usize },
    Wheel { team: usize, side: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Ailment {
    Dead,
    Stuck,
    /// It gives this many hundredths of the speed that it should.
    Weak(u8),
}

/// How the robot differs from the scenario as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Diagnosis(pub BTreeMap<Part, Ailment>);

impl Diagnosis {
    /// Each part on which they differ, with what each has wrong with it.
    fn differences(&self, other: &Self) -> impl Iterator<Item = (Part, [Option<Ailment>; 2])> {
        let parts: BTreeSet<_> = self.0.keys().chain(other.0.keys()).copied().collect();
        let both = parts
            .into_iter()
            .map(|part| (part, [&self.0, &other.0].map(|it| it.get(&part).copied())));
        both.filter(|(_, [own, other])| own != other)
    }

    /// A sensor counts as much as all of a wheel's speed.
    pub fn distance(&self, other: &Self) -> u32 {
        let speed = |ailment| if let Some(Ailment::Weak(speed)) = ailment { speed } else { 100 };
        let distance = |(part, [own, other]): (Part, [_; 2])| match part {
            Part::Input { .. } => 100,
            Part::Wheel { .. } => u32::from(speed(own).abs_diff(speed(other))),
        };
        self.differences(other).map(distance).sum()
    }

    /// What makes the scenario as it is `written` fit this.
    pub fn changes(&self, written: &Experiment) -> Vec<Override> {
        let (mut changes, mut faults) = (Vec::new(), BTreeMap::new());
        for (&part, &ailment) in &self.0 {
            match (part, ailment) {
                (Part::Wheel { team, side }, Ailment::Weak(speed))
                    if let Some(setup) = written.setup() =>
                {
                    let body = &setup.robots[team].body;
                    let gain = [body.left_gain, body.right_gain][side];
                    let ends =
                        [gain.low, gain.high].map(|end| f64::from(end) * f64::from(speed) / 100.0);
                    changes.push(Override::new(
                        &format!("robot.{team}.body.{}_gain", SIDES[side]),
                        ends.to_vec(),
                    ));
                }
                (Part::Input { team, input }, _) => {
                    let key = format!("robot.{team}.fault");
                    let known = written.document.get(&key).and_then(Value::as_array).cloned();
                    let sensor = written.designs()[team].interface.inputs[input].name.as_str();
                    let kind = if ailment == Ailment::Dead { "dead" } else { "stuck" };
                    let fault = [("sensor", sensor), ("kind", kind)]
                        .map(|(key, it)| (key.to_owned(), it.into()));
                    faults
                        .entry(key)
                        .or_insert(known.unwrap_or_default())
                        .push(Table::from_iter(fault).into());
                }
                (Part::Wheel { .. }, _) => {}
            }
        }
        changes.extend(faults.into_iter().map(|(key, faults)| Override::new(&key, faults)));
        changes
    }

    /// What is new since an `earlier` one, in a sentence.
    pub fn describe_since(&self, earlier: &Self, written: &Experiment) -> String {
        let designs = written.designs();
        let news = self.differences(earlier).map(|(part, [now, _])| {
            let (team, name) = match part {
                Part::Input { team, input } => {
                    (team, designs[team].interface.inputs[input].name.clone())
                }
                Part::Wheel { team, side } => (team, format!("the {} wheel", SIDES[side])),
            };
            let owner = if designs.len() > 1 {
                format!(" of {}", designs[team].robot)
            } else {
                String::new()
            };
            match now {
                None => format!("{name}{owner} works again"),
                Some(Ailment::Dead) => format!("{name}{owner} is dead"),
                Some(Ailment::Stuck) => format!("{name}{owner} is stuck"),
                Some(Ailment::Weak(speed)) => format!("{name}{owner} gives {speed}% of its speed"),
            }
        });
        format!("The monitor infers that {}.", news.collect::<Vec<_>>().join(", "))
    }
}
