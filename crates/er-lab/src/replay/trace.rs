//! One trial, a step at a time, with all that can be seen of it.

use std::ops::Range;

use er_lanes::picture::{Figure, Gauge, GaugeKind, Part};
use er_lanes::{Controller, LaneSet, Lanes, Seed, Task};
use er_neuro::{Unit, Wiring};
use er_physics::EngineKind;

use super::qualified;
use crate::{Design, Error, Experiment, TrialScore};

const LANE: usize = 0;
const LIVE: LaneSet = LaneSet::only(LANE);

/// A trial under way. At each moment the robots have sensed and decided, but not yet moved.
///
/// It shows the inputs, neurons and outputs of each team's first member.
pub struct Trace {
    task: Box<dyn Task>,
    controller: Box<dyn Controller<Genome = [f32]>>,
    gauges: Vec<Gauge>,
    /// Which of the inputs and of the outputs are shown.
    shown: [Vec<Range<usize>>; 2],
    /// Which of the values that the controller gives are.
    is_shown: Vec<bool>,
    inputs: Vec<Lanes>,
    outputs: Vec<Lanes>,
    trial: usize,
    step: u32,
    score: Option<TrialScore>,
}

impl Trace {
    pub(super) fn new(
        experiment: &Experiment,
        engine: EngineKind,
        genome: &[f32],
        trial: usize,
        seed: Seed,
    ) -> Result<Self, Error> {
        Self::of(Box::new(experiment.task(engine)?), experiment, genome, trial, seed)
    }

    pub(super) fn of(
        mut task: Box<dyn Task>,
        experiment: &Experiment,
        genome: &[f32],
        trial: usize,
        seed: Seed,
    ) -> Result<Self, Error> {
        let mut controller = experiment.controller()?;
        controller.load(LANE, genome);
        controller.reset(LANE);
        task.reset(LANE, seed).map_err(|fault| experiment.blame(fault))?;

        let (designs, mut next) = (experiment.designs(), [0; 2]);
        let (mut shown, mut of_channels, mut of_insides) =
            ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()], Vec::new());
        for (design, robot) in designs.iter().zip(&experiment.setup().robots) {
            let gauge = |kind, name: &str| Gauge::new(kind, qualified(designs, design, name));
            let sides = [
                (&design.interface.inputs, GaugeKind::Sensor),
                (&design.interface.outputs, GaugeKind::Motor),
            ];
            for (side, (channels, kind)) in sides.into_iter().enumerate() {
                shown[side].push(next[side]..next[side] + channels.len());
                next[side] += channels.len() * robot.count;
                of_channels[side].extend(channels.iter().map(|channel| gauge(kind, &channel.name)));
            }
            of_insides.extend(
                insides(design).into_iter().map(|own| own.map(|own| gauge(own.kind, &own.name))),
            );
        }
        let is_shown = of_insides.iter().map(Option::is_some).collect();
        let gauges = of_channels
            .into_iter()
            .flatten()
            .chain(of_insides.into_iter().flatten())
            .chain(task.gauges())
            .collect();
        let (inputs, outputs) = Default::default();
        let mut trace = Self {
            task,
            controller,
            gauges,
            shown,
            is_shown,
            inputs,
            outputs,
            trial,
            step: 0,
            score: None,
        };
        trace.decide();
        Ok(trace)
    }

    fn decide(&mut self) {
        self.task.sense(LIVE).clone_into(&mut self.inputs);
        self.controller.act(&self.inputs).clone_into(&mut self.outputs);
    }

    /// Takes a step, unless the trial has ended.
    pub fn advance(&mut self) -> bool {
        if self.score.is_some() {
            return false;
        }
        self.task.act(LIVE, &self.outputs);
        self.step += 1;
        if self.task.judge(LIVE).contains(LANE) {
            self.score = Some(TrialScore::new(self.trial, &self.task.outcome(LANE)));
        }
        self.decide();
        true
    }

    /// How many steps have been taken.
    pub fn step(&self) -> u32 {
        self.step
    }

    /// The trial's score, once it has ended.
    pub fn score(&self) -> Option<&TrialScore> {
        self.score.as_ref()
    }

    /// What its [`values`](Self::values) are.
    pub fn gauges(&self) -> &[Gauge] {
        &self.gauges
    }

    /// A number for each gauge. Events and terms are those of the step that led here.
    pub fn values(&mut self) -> Vec<f32> {
        let (mut values, mut insides) = (Vec::with_capacity(self.gauges.len()), Vec::new());
        for (ranges, all) in self.shown.iter().zip([&self.inputs, &self.outputs]) {
            values.extend(
                ranges.iter().flat_map(|range| &all[range.clone()]).map(|lanes| lanes[LANE]),
            );
        }
        self.controller.inspect(LANE, &mut insides);
        values.extend(
            insides
                .into_iter()
                .zip(&self.is_shown)
                .filter_map(|(value, &is_shown)| is_shown.then_some(value)),
        );
        self.task.read_gauges(LANE, &mut values);
        // Sensing once more after the end must not show in the score.
        if let Some((score, at)) = self
            .score
            .as_ref()
            .zip(self.gauges.iter().position(|gauge| gauge.kind == GaugeKind::Fitness))
        {
            values[at] = score.fitness;
        }
        values
    }

    /// What does not move.
    pub fn scenery(&self) -> Vec<Figure> {
        self.task.scenery(LANE)
    }

    /// What does, as it is now.
    pub fn parts(&mut self) -> Vec<Part> {
        self.task.draw(LANE)
    }
}

/// A gauge for each value that inspecting a network gives, but for the outputs, which are motors.
fn insides(design: &Design) -> Vec<Option<Gauge>> {
    let architecture = &design.architecture;
    if let Wiring::Gated { .. } = architecture.wiring {
        return vec![Some(Gauge::new(GaugeKind::Choice, "all motors"))];
    }
    let neuron = |unit| {
        (!matches!(unit, Unit::Output(_)))
            .then(|| Gauge::new(GaugeKind::Neuron, design.name_of(unit)))
    };
    let choice = |output| Some(Gauge::new(GaugeKind::Choice, design.name_of(Unit::Output(output))));
    architecture
        .layers()
        .into_iter()
        .skip(1)
        .flatten()
        .map(neuron)
        .chain((0..architecture.choices()).map(choice))
        .collect()
}
