//! One trial, a step at a time, with all that can be seen of it.

use er_lanes::picture::{Figure, Gauge, GaugeKind, Part};
use er_lanes::{Controller, LaneSet, Lanes, Seed, Task, begin_trial, load_genome, outcome_of};
use er_physics::EngineKind;

use super::qualified;
use crate::{Error, Experiment, Genome, TrialScore};

const LANE: usize = 0;
const LIVE: LaneSet = LaneSet::only(LANE);

/// A trial under way. At each moment the robots have sensed and decided, but not yet moved.
///
/// It shows the inputs, neurons and outputs of each team's first member.
pub struct Trace {
    task: Box<dyn Task>,
    controller: Box<dyn Controller<Genome = Genome>>,
    gauges: Vec<Gauge>,
    /// Where the values of the first gauges come from. The rest are the task's own.
    taps: Vec<Tap>,
    inputs: Vec<Lanes>,
    outputs: Vec<Lanes>,
    trial: usize,
    step: u32,
    score: Option<TrialScore>,
}

/// An index into the controller's inputs, its outputs, or what inspecting it gives.
#[derive(Clone, Copy)]
enum Tap {
    Input(usize),
    Output(usize),
    Inside(usize),
}

impl Trace {
    pub(super) fn new(
        experiment: &Experiment,
        engine: EngineKind,
        genome: &Genome,
        trial: usize,
        seed: Seed,
    ) -> Result<Self, Error> {
        Self::of(experiment.task(engine)?, experiment, genome, trial, seed)
    }

    pub(super) fn of(
        mut task: Box<dyn Task>,
        experiment: &Experiment,
        genome: &Genome,
        trial: usize,
        seed: Seed,
    ) -> Result<Self, Error> {
        let mut controller = experiment.controller()?;
        load_genome(&mut *task, &mut *controller, LANE, genome);
        begin_trial(&mut *task, &mut *controller, LANE, seed)
            .map_err(|fault| experiment.blame(fault))?;

        let (taps, mut gauges): (_, Vec<_>) = taps(experiment, genome).into_iter().unzip();
        gauges.extend(task.gauges());
        let (inputs, outputs) = Default::default();
        let mut trace =
            Self { task, controller, gauges, taps, inputs, outputs, trial, step: 0, score: None };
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
            self.score = Some(TrialScore::new(
                self.trial,
                &outcome_of(&*self.task, &*self.controller, LANE),
            ));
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
        let mut insides = Vec::new();
        self.controller.inspect(LANE, &mut insides);
        let read = |tap: &Tap| match *tap {
            Tap::Input(at) => self.inputs[at][LANE],
            Tap::Output(at) => self.outputs[at][LANE],
            Tap::Inside(at) => insides[at],
        };
        let mut values: Vec<_> = self.taps.iter().map(read).collect();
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

/// What is shown of each team's first member.
fn taps(experiment: &Experiment, genome: &Genome) -> Vec<(Tap, Gauge)> {
    let (designs, mut taps) = (experiment.designs(), Vec::new());
    let (mut input, mut output, mut inside) = (0, 0, 0);
    for ((design, _, program), members) in genome.parts(designs).zip(experiment.teams()) {
        let (interface, insides) = (&design.interface, design.insides(program));
        let mut add = |tap, gauge: Gauge| {
            taps.push((tap, Gauge { name: qualified(designs, design, &gauge.name), ..gauge }));
        };
        for (at, channel) in interface.inputs.iter().enumerate() {
            add(Tap::Input(input + at), Gauge::new(GaugeKind::Sensor, &channel.name));
        }
        for (at, channel) in interface.outputs.iter().enumerate() {
            add(Tap::Output(output + at), Gauge::new(GaugeKind::Motor, &channel.name));
        }
        for (at, gauge) in insides.iter().enumerate() {
            gauge.iter().for_each(|gauge| add(Tap::Inside(inside + at), gauge.clone()));
        }
        input += interface.inputs.len() * members;
        output += interface.outputs.len() * members;
        inside += insides.len();
    }
    taps
}
