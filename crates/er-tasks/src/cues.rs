//! A problem that is nothing but precedence. In each step every cue is on with a chance of one half. To answer the one
//! that comes first in a hidden order pays 1, and anything else costs 1. With no cue, there is no reward.

use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use er_lanes::setting::{BadSetting, require};
use er_lanes::{LANES, LaneSet, Lanes, Seed, Stream, Vec2};
use er_physics::Channel;

use crate::rig::{Plant, Ports, chosen, floor};

/// Its signals are the reward and then the cues.
pub(crate) struct Cues {
    precedence: Vec<usize>,
    streams: [Stream; LANES],
}

impl Cues {
    pub fn new(precedence: &[usize]) -> Result<Self, BadSetting> {
        let is_whole = (1..=64).contains(&precedence.len())
            && (0..precedence.len()).all(|cue| precedence.contains(&cue));
        require(is_whole, "precedence", "needs the numbers of up to 64 cues, from 0, each once")?;
        Ok(Self { precedence: precedence.to_vec(), streams: Default::default() })
    }

    fn deal(&mut self, lane: usize, signals: &mut [Lanes]) {
        signals[1..].iter_mut().for_each(|cue| cue[lane] = self.streams[lane].index(2) as f32);
    }
}

impl Plant for Cues {
    fn ports(&self) -> Ports {
        let each = |name: &str, unit| {
            (0..self.precedence.len())
                .map(|cue| Channel::new(format!("{name}.{cue}"), unit, [0.0, 1.0]))
                .collect()
        };
        Ports {
            states: vec![("reward".to_owned(), GaugeKind::State)],
            sensors: each("cue", "truth"),
            usual: (0..self.precedence.len()).collect(),
            is_discrete: true,
            motors: each("answer", "bid"),
            genes: Vec::new(),
        }
    }

    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]) {
        self.streams[lane] = seed.stream();
        self.deal(lane, signals);
    }

    fn step(&mut self, live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        for lane in live {
            let (first, answer) = (
                self.precedence.iter().find(|&cue| signals[1 + cue][lane] > 0.0),
                chosen(motors, lane),
            );
            // Outputs that are all at rest are no answer.
            signals[0][lane] = first.map_or(0.0, |&cue| {
                if cue == answer && motors[cue][lane] > 0.5 { 1.0 } else { -1.0 }
            });
            self.deal(lane, signals);
        }
    }

    fn scenery(&self) -> Vec<Figure> {
        lamp_board(self.precedence.len())
    }

    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part> {
        lamps(&signals[1..], lane)
    }
}

/// The ground for a row of this many [`lamps`].
pub(crate) fn lamp_board(count: usize) -> Vec<Figure> {
    vec![floor([0.0, 0.0], [count.max(4) as f32, 1.0])]
}

/// A numbered lamp for each of some `signals`.
pub(crate) fn lamps(signals: &[Lanes], lane: usize) -> Vec<Part> {
    let lamp = |(number, signal): (usize, &Lanes)| {
        let light = Figure {
            strength: 0.15 + 0.85 * signal[lane].clamp(0.0, 1.0),
            ..Figure::new(Shape::Disc(Vec2::default(), 0.4), Ink::Lamp)
        };
        Part {
            label: number.to_string(),
            ..Part::at(Vec2::new(number as f32 + 0.5, 0.5), vec![light])
        }
    };
    signals.iter().enumerate().map(lamp).collect()
}
