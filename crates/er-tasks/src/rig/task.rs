//! A plant with a referee.

use er_lanes::picture::{Figure, Gauge, GaugeKind, Part};
use er_lanes::setting::BadSetting;
use er_lanes::{LaneSet, Lanes, Outcome, Seed, SetupError, Simd, Task, dispatch};

use super::Plant;
use crate::formula::{Formula, Program};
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

impl RigTask {
    /// Its controller reads the sensors with the indices in `inputs`.
    pub fn new(
        plant: Box<dyn Plant>,
        inputs: &[usize],
        trial: &Trial,
        exchange: &Exchange,
    ) -> Result<Self, BadSetting> {
        let ports = plant.ports();
        let mut trial = trial.clone();
        if ports.signals().any(|name| name == ENDED) {
            trial.stop = Some(ENDED.parse::<Formula>()?.or(trial.stop.as_ref()));
        }
        let mut find = |name: &str| {
            let index = ports.signals().position(|own| own == name);
            index.ok_or_else(|| BadSetting::unknown("", "signal", name, ports.signals()))
        };
        let gauges = ports.states.iter().map(|(name, kind)| Gauge::new(*kind, name));
        let (states, marks) =
            (CLOCK.len()..).zip(gauges).partition(|(_, gauge)| gauge.kind == GaugeKind::State);
        Ok(Self {
            plant,
            referee: Referee::new(Program::default(), &trial, exchange, &mut find)?,
            step: trial.step.high,
            signals: vec![Lanes::ZERO; ports.signals().count()],
            taps: inputs.iter().map(|at| CLOCK.len() + ports.states.len() + at).collect(),
            inputs: vec![Lanes::ZERO; inputs.len()],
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
