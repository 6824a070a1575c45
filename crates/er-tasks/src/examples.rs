//! A table of inputs and the outputs that are right for them, such as that of XOR. Each round has every example once, in a
//! random order.

use er_lanes::picture::{Figure, GaugeKind, Part};
use er_lanes::setting::{BadSetting, require, require_within};
use er_lanes::{LANES, LaneSet, Lanes, Seed, Stream};
use er_physics::Channel;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::cues::{lamp_board, lamps};
use crate::rig::{Plant, Ports};

/// One case that a controller should get right.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Example {
    /// What it reads.
    pub inputs: Vec<f32>,
    /// What it should give, each from 0 to 1.
    pub outputs: Vec<f32>,
}

/// Its signals are the sum of the outputs' errors, whether any is a half or more, and the inputs.
pub(crate) struct Quiz {
    examples: Vec<Example>,
    /// In each lane, what is left of the round. The last is on show.
    rounds: [(Vec<usize>, Stream); LANES],
}

impl Quiz {
    pub fn new(examples: &[Example]) -> Result<Self, BadSetting> {
        require(!examples.is_empty(), "example", "needs at least one")?;
        for (index, Example { inputs, outputs }) in examples.iter().enumerate() {
            let is_alike = (inputs.len(), outputs.len())
                == (examples[0].inputs.len(), examples[0].outputs.len());
            require(
                is_alike && !outputs.is_empty(),
                format_args!("example.{index}"),
                "each needs an output, and as many inputs and outputs as the others",
            )?;
            inputs.iter().try_for_each(|&it| {
                require_within(format_args!("example.{index}.inputs"), it, -1e9..=1e9)
            })?;
            outputs.iter().try_for_each(|&it| {
                require_within(format_args!("example.{index}.outputs"), it, 0.0..=1.0)
            })?;
        }
        Ok(Self { examples: examples.to_vec(), rounds: Default::default() })
    }

    fn show_next(&mut self, lane: usize, signals: &mut [Lanes]) {
        let (round, stream) = &mut self.rounds[lane];
        if round.is_empty() {
            round.extend(0..self.examples.len());
        }
        let last = round.len() - 1;
        round.swap(stream.index(last + 1), last);
        signals[2..]
            .iter_mut()
            .zip(&self.examples[round[last]].inputs)
            .for_each(|(signal, &input)| signal[lane] = input);
    }
}

impl Plant for Quiz {
    fn ports(&self) -> Ports {
        let each = |name: &str, count| {
            (0..count).map(|at| Channel::new(format!("{name}.{at}"), "", [0.0, 1.0])).collect()
        };
        let Example { inputs, outputs } = &self.examples[0];
        Ports {
            states: vec![
                ("error".to_owned(), GaugeKind::State),
                ("wrong".to_owned(), GaugeKind::Event),
            ],
            sensors: each("input", inputs.len()),
            usual: (0..inputs.len()).collect(),
            motors: each("output", outputs.len()),
            ..Ports::default()
        }
    }

    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]) {
        self.rounds[lane].0.clear();
        self.rounds[lane].1 = seed.stream();
        self.show_next(lane, signals);
    }

    fn step(&mut self, live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        for lane in live {
            let shown = &self.examples[self.rounds[lane].0.pop().unwrap_or(0)];
            let mut errors =
                shown.outputs.iter().zip(motors).map(|(right, given)| (right - given[lane]).abs());
            (signals[0][lane], signals[1][lane]) =
                (errors.clone().sum(), errors.any(|error| error >= 0.5).into());
            self.show_next(lane, signals);
        }
    }

    fn scenery(&self) -> Vec<Figure> {
        lamp_board(self.examples[0].inputs.len())
    }

    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part> {
        lamps(&signals[2..], lane)
    }
}
