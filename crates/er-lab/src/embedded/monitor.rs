//! The monitor: it infers faults from readings and motion, and from how the robot was meant to be.
//!
//! A sensor has failed if its reading stays exactly the same when that of a working one could not. A
//! wheel is weak if, at steady commands, the robot moves as though that wheel rolled less than it should.

use std::collections::BTreeMap;

use er_physics::{RingKind, Robot, Sensor};

use super::diagnosis::{Ailment, Diagnosis, Part};
use crate::Experiment;

/// A sensor is silent in a trial if it ends with this many telling steps of one reading.
const SILENCE: u32 = 4;
/// A wheel is judged only on this many steps or more. In each it was asked for this share of its top
/// speed, and lag and inertia could account for no more than this share of that.
const FEWEST_STEPS: usize = 20;
const SLOWEST: f32 = 0.2;
const STEADY: f32 = 0.05;
/// A wheel is weak below this many hundredths of its least speed, and a change of as many as it
/// falls short by is news.
const WEAK: u8 = 85;
/// From this many, it is well again.
const WELL: u8 = 90;
/// A step's turn is known only up to whole turns, so a greater one than this tells nothing. In radians.
const SHARPEST: f32 = 2.5;

/// One step of one robot.
pub(super) struct Observation<'a> {
    pub readings: &'a [f32],
    /// What its wheels were asked for, from -1 to 1.
    pub commands: [f32; 2],
    /// How far it went along its path in metres, and how far it turned left in radians.
    pub travel: f32,
    pub turn: f32,
    pub has_touched: bool,
    /// Whether those commands reached the motors: it had power, and its gripper did not take over.
    pub is_in_control: bool,
}

pub(super) struct Monitor {
    teams: Vec<Expectation>,
}

/// What the scenario, as it is written, says of a team's robots.
struct Expectation {
    /// For each input, how a failure would show, if it would.
    signs: Vec<Option<Sign>>,
    axle: f32,
    /// The share of the way to its command that the slowest motor goes in a step, and the share that
    /// it still has to go on average during it.
    response: f32,
    delay: f32,
    /// How far each wheel rolls in a step at full speed: usually, and at the least.
    rolls: [[f32; 2]; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// A sensor with noise never repeats itself for long.
    Constant,
    /// One of distance that has no noise cannot read zero while the robot moves freely.
    Zero,
}

/// Counts from some trials. No diagnosis depends on their order.
#[derive(Default)]
pub(super) struct Evidence {
    /// The trials in which each sensor was seen to be working, dead and stuck.
    sensors: BTreeMap<Part, [usize; 3]>,
    /// The steps in which each wheel gave each number of hundredths of its usual speed.
    wheels: BTreeMap<(Part, u8), usize>,
}

/// The monitor's view of one trial.
pub(super) struct Watch<'a> {
    monitor: &'a Monitor,
    evidence: &'a mut Evidence,
    /// For each team: the speeds that its motors should have, and a streak for each input.
    teams: Vec<([f32; 2], Vec<Streak>)>,
}

#[derive(Clone, Copy, Default)]
struct Streak {
    reading: f32,
    /// How many of the last telling steps gave that reading, and how many there have been.
    length: u32,
    steps: u32,
}

impl Monitor {
    pub fn new(written: &Experiment) -> Self {
        let step = written.step_seconds();
        let expect = |robot: &Robot| {
            let of_rules = written
                .sections
                .rule
                .iter()
                .filter(|rule| rule.robot.as_ref().is_none_or(|team| *team == robot.name))
                .flat_map(|rule| &rule.fault);
            let known: Vec<_> = robot
                .faults
                .iter()
                .chain(of_rules)
                .flat_map(|it| it.with.iter().chain([&it.sensor]))
                .collect();
            let sign = |&input: &Sensor| match input {
                Sensor::Ring(kind, number)
                    if known.contains(&&format!("{}.{number}", kind.name())) =>
                {
                    None
                }
                Sensor::Ring(kind, _) if robot.rings[&kind].noise.high > 1e-4 => {
                    Some(Sign::Constant)
                }
                Sensor::Ring(RingKind::Sonar | RingKind::RangeFinder, _) => Some(Sign::Zero),
                _ => None,
            };
            let (body, middle) = (&robot.body, f32::midpoint);
            let inertia =
                body.mass.high * body.top_speed.high / body.wheel_force.low.max(1e-9) / 2.0;
            let (gain, lag) = (body.wheel_gain, (body.lag.high + inertia).max(1e-9));
            let response = -libm::expm1f(-step / lag);
            Expectation {
                signs: robot.inputs.iter().map(sign).collect(),
                axle: middle(body.axle.low, body.axle.high),
                response,
                delay: (response * lag / step).min(1.0),
                rolls: [body.left_gain, body.right_gain].map(|own| {
                    let usual = middle(gain.low, gain.high) * middle(own.low, own.high);
                    [usual, gain.low * own.low].map(|gain| gain * body.top_speed.high * step)
                }),
            }
        };
        Self { teams: written.setup().iter().flat_map(|setup| &setup.robots).map(expect).collect() }
    }

    /// Begins a trial, which adds to this `evidence`.
    pub fn watch<'a>(&'a self, evidence: &'a mut Evidence) -> Watch<'a> {
        let at_rest = |team: &Expectation| ([0.0; 2], vec![Streak::default(); team.signs.len()]);
        Watch { monitor: self, evidence, teams: self.teams.iter().map(at_rest).collect() }
    }

    /// Where the `evidence` says nothing new, it goes on with what it `believed`.
    pub fn diagnose(&self, evidence: &Evidence, believed: &Diagnosis) -> Diagnosis {
        let mut diagnosis = believed.clone();
        let mut conclude = |part, ailment: Option<Ailment>| match ailment {
            Some(ailment) => diagnosis.0.insert(part, ailment),
            None => diagnosis.0.remove(&part),
        };
        for (&part, &[working, dead, stuck]) in &evidence.sensors {
            // It takes two to one to change its mind, so a fault that comes and goes is not news each time.
            if dead + stuck > 2 * working {
                conclude(part, Some(if dead >= stuck { Ailment::Dead } else { Ailment::Stuck }));
            } else if working > 2 * (dead + stuck) {
                conclude(part, None);
            }
        }
        for (team, expected) in self.teams.iter().enumerate() {
            for (side, [usual, least]) in expected.rolls.into_iter().enumerate() {
                let part = Part::Wheel { team, side };
                let Some(speed) = evidence.median_speed(part) else { continue };
                let is_below = |limit: u8| f32::from(speed) * usual < f32::from(limit) * least;
                let is_weak = is_below(WEAK);
                let is_news = match believed.0.get(&part) {
                    Some(_) if !is_below(WEAK) => !is_below(WELL),
                    Some(&Ailment::Weak(before)) => speed.abs_diff(before) >= 100 - WEAK,
                    _ => is_weak,
                };
                if is_news {
                    conclude(part, is_weak.then_some(Ailment::Weak((speed + 2) / 5 * 5)));
                }
            }
        }
        diagnosis
    }
}

impl Watch<'_> {
    /// Takes in a step of each team's robot.
    pub fn step<'a>(&mut self, observations: impl Iterator<Item = Observation<'a>>) {
        let teams = self.teams.iter_mut().zip(&self.monitor.teams).zip(observations);
        for (team, (((speeds, streaks), expected), seen)) in teams.enumerate() {
            let moves_freely =
                !seen.has_touched && (seen.travel.abs() > 1e-4 || seen.turn.abs() > 1e-3);
            for ((streak, &sign), &reading) in
                streaks.iter_mut().zip(&expected.signs).zip(seen.readings)
            {
                if sign == Some(Sign::Constant) || (sign == Some(Sign::Zero) && moves_freely) {
                    let counts = sign == Some(Sign::Constant) || reading == 0.0;
                    let before = if reading == streak.reading { streak.length } else { 0 };
                    *streak = Streak {
                        reading,
                        length: if counts { before + 1 } else { 0 },
                        steps: streak.steps + 1,
                    };
                }
            }

            let asked = if seen.is_in_control { seen.commands } else { [0.0; 2] };
            let gaps = [0, 1].map(|side| asked[side] - speeds[side]);
            *speeds = [0, 1].map(|side| speeds[side] + gaps[side] * expected.response);
            let due = [0, 1].map(|side| asked[side] * expected.rolls[side][0]);
            if seen.has_touched || (due[1] - due[0]).abs() >= SHARPEST * expected.axle {
                continue;
            }
            let least = (gaps[0].abs().max(gaps[1].abs()) * expected.delay / STEADY).max(SLOWEST);
            for side in (0..2).filter(|&side| asked[side].abs() >= least && due[side] != 0.0) {
                let rolled = seen.travel + seen.turn * expected.axle * [-0.5, 0.5][side];
                let speed = (100.0 * rolled / due[side]).round().clamp(0.0, 200.0) as u8;
                *self.evidence.wheels.entry((Part::Wheel { team, side }, speed)).or_default() += 1;
            }
        }
    }

    pub fn end(self) {
        for (team, (_, streaks)) in self.teams.iter().enumerate() {
            for (input, streak) in streaks.iter().enumerate().filter(|(_, it)| it.steps >= SILENCE)
            {
                let verdict = if streak.length < SILENCE {
                    0
                } else {
                    1 + usize::from(streak.reading != 0.0)
                };
                self.evidence.sensors.entry(Part::Input { team, input }).or_default()[verdict] += 1;
            }
        }
    }
}

impl Evidence {
    fn median_speed(&self, wheel: Part) -> Option<u8> {
        let counts = || self.wheels.range((wheel, 0)..=(wheel, u8::MAX));
        let steps: usize = counts().map(|(_, count)| count).sum();
        let mut speeds =
            counts().flat_map(|(&(_, speed), &count)| std::iter::repeat_n(speed, count));
        speeds.nth(steps / 2).filter(|_| steps >= FEWEST_STEPS)
    }
}

impl std::iter::Sum for Evidence {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut all, part| {
            for (sensor, counts) in part.sensors {
                all.sensors
                    .entry(sensor)
                    .or_default()
                    .iter_mut()
                    .zip(counts)
                    .for_each(|(all, own)| *all += own);
            }
            part.wheels
                .into_iter()
                .for_each(|(key, count)| *all.wheels.entry(key).or_default() += count);
            all
        })
    }
}
