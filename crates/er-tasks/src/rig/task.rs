//! A plant with a referee.

use std::ops::Range;

use er_lanes::picture::{Figure, Gauge, GaugeKind, Part};
use er_lanes::setting::{BadSetting, require};
use er_lanes::{LaneSet, Lanes, Outcome, Seed, SetupError, Simd, Task, dispatch};

use super::{Plant, Ports};
use crate::formula::{Formula, Program, Signals};
use crate::referee::{Referee, STEP};
use crate::{Exchange, Trial};

/// The signals that come before the plant's own.
pub(super) const CLOCK: [&str; 2] = ["step", "time"];
/// If a plant has this signal, its trials stop when that holds.
pub(super) const ENDED: &str = "ended";

pub(super) struct RigTask {
    plant: Box<dyn Plant>,
    referee: Referee,
    step: f32,
    signals: Vec<Lanes>,
    /// The index of each input's signal.
    taps: Vec<usize>,
    inputs: Vec<Lanes>,
    /// The states that are marked in a replay, and the rest, each with the index of its signal.
    marks: Vec<(usize, Gauge)>,
    states: Vec<(usize, Gauge)>,
}

/// Where the signals of some like robots are.
struct Places<'a> {
    ports: &'a Ports,
    robots: usize,
}

impl Places<'_> {
    fn of_sensor(&self, robot: usize, sensor: usize) -> usize {
        CLOCK.len() + self.ports.states.len() + robot * self.ports.sensors.len() + sensor
    }
}

impl Signals for Places<'_> {
    fn find(&mut self, name: &str, robot: Option<usize>) -> Result<Vec<usize>, BadSetting> {
        let index = self.ports.signals().position(|own| own == name);
        let index =
            index.ok_or_else(|| BadSetting::unknown("", "signal", name, self.ports.signals()))?;
        let Some(sensor) = index.checked_sub(self.of_sensor(0, 0)) else { return Ok(vec![index]) };
        Ok(robot
            .map_or(0..self.robots, |robot| robot..robot + 1)
            .map(|robot| self.of_sensor(robot, sensor))
            .collect())
    }

    fn robots(&self, team: Option<&str>) -> Result<Range<usize>, BadSetting> {
        require(team.is_none(), "", "there are no teams here").map(|()| 0..self.robots)
    }
}

impl RigTask {
    /// Each of its `robots` reads the sensors with the indices in `inputs`.
    pub fn new(
        plant: Box<dyn Plant>,
        robots: usize,
        inputs: &[usize],
        trial: &Trial,
        exchange: &Exchange,
    ) -> Result<Self, BadSetting> {
        let ports = plant.ports();
        let mut trial = trial.clone();
        if ports.signals().any(|name| name == ENDED) {
            trial.stop = Some(ENDED.parse::<Formula>()?.or(trial.stop.as_ref()));
        }
        let mut places = Places { ports: &ports, robots };
        let gauges = ports.states.iter().map(|(name, kind)| Gauge::new(*kind, name));
        let (states, marks) =
            (CLOCK.len()..).zip(gauges).partition(|(_, gauge)| gauge.kind == GaugeKind::State);
        Ok(Self {
            plant,
            referee: Referee::new(Program::default(), &trial, exchange, &mut places)?,
            step: trial.step.high,
            signals: vec![Lanes::ZERO; places.of_sensor(robots, 0)],
            taps: (0..robots)
                .flat_map(|robot| inputs.iter().map(move |&at| (robot, at)))
                .map(|(robot, at)| places.of_sensor(robot, at))
                .collect(),
            inputs: vec![Lanes::ZERO; robots * inputs.len()],
            marks,
            states,
        })
    }

    #[inline(always)]
    fn judge_lanes<S: Simd>(&mut self, simd: S, live: LaneSet) -> LaneSet {
        let steps = self.signals[STEP].load(simd) + 1.0;
        self.signals[STEP].store(steps);
        self.signals[STEP + 1].store(steps * self.step);
        self.referee.judge(simd, live, &self.signals)
    }
}

impl Task for RigTask {
    fn embody(&mut self, lane: usize, body: &[f32]) {
        self.plant.embody(lane, body);
    }

    fn reset(&mut self, lane: usize, seed: Seed) -> Result<(), SetupError> {
        self.referee.reset(lane, seed);
        self.signals.iter_mut().for_each(|signal| signal[lane] = 0.0);
        self.plant.reset(lane, seed, &mut self.signals[CLOCK.len()..]);
        Ok(())
    }

    fn sense(&mut self, _live: LaneSet) -> &[Lanes] {
        self.inputs.iter_mut().zip(&self.taps).for_each(|(input, &at)| *input = self.signals[at]);
        &self.inputs
    }

    fn act(&mut self, live: LaneSet, outputs: &[Lanes]) {
        self.plant.step(live, self.referee.hear(outputs), &mut self.signals[CLOCK.len()..]);
    }

    fn judge(&mut self, live: LaneSet) -> LaneSet {
        dispatch!(simd => self.judge_lanes(simd, live))
    }

    fn outcome(&self, lane: usize) -> Outcome {
        self.referee
            .outcome(lane, &self.signals, || self.plant.mishap(lane, &self.signals[CLOCK.len()..]))
    }

    fn rewards(&mut self) -> &[Lanes] {
        self.referee.rewards()
    }

    fn scenery(&self, _lane: usize) -> Vec<Figure> {
        self.plant.scenery()
    }

    fn draw(&mut self, lane: usize) -> Vec<Part> {
        self.plant.draw(lane, &self.signals[CLOCK.len()..])
    }

    fn gauges(&self) -> Vec<Gauge> {
        let states = self.states.iter().map(|(_, gauge)| gauge.name.clone());
        self.marks
            .iter()
            .map(|(_, gauge)| gauge.clone())
            .chain(self.referee.gauges(states))
            .collect()
    }

    fn read_gauges(&mut self, lane: usize, values: &mut Vec<f32>) {
        values.extend(self.marks.iter().map(|&(at, _)| self.signals[at][lane]));
        self.referee.read_gauges(
            lane,
            &self.signals,
            self.states.iter().map(|&(at, _)| at),
            values,
        );
    }
}
