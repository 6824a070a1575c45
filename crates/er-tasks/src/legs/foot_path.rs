//! A gait as twelve numbers, after Kohl and Stone (2004).
//!
//! Each foot goes round half an ellipse: back along the flat side, and forward over the top. It senses
//! nothing. A trial starts at a random point of the cycle.

use std::f32::consts::PI;

use er_lanes::setting::{BadSetting, require};
use er_lanes::{Controller, LaneSet, Lanes, Seed};
use er_physics::amount::{Length, Ratio, Time};
use er_physics::{Channel, Evolvable, Variants, Visitor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::name;
use super::quadruped::LEGS;

/// The path of a quadruped's feet. Each amount that is a range is a gene.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FootPath {
    /// That of the front feet.
    pub front: Locus,
    /// That of the rear ones.
    pub rear: Locus,
    /// The time that a foot takes to go round.
    pub cycle: Time,
    /// The share of that which it spends on the flat side.
    pub ground: Ratio,
    /// The share of a cycle by which a rear foot follows the one before it. A trot has one half.
    pub rear_phase: Ratio,
    /// The same, by which a right foot follows the left. A trot has one half.
    pub side_phase: Ratio,
}

/// Half an ellipse, from a hip.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Locus {
    /// How far below the hip its flat side is.
    pub height: Length,
    /// How far ahead of the hip its middle is.
    pub offset: Length,
    /// The length of its flat side.
    pub length: Length,
    /// How far it rises above that.
    pub lift: Length,
}

impl Default for FootPath {
    fn default() -> Self {
        Self {
            front: Locus::default(),
            rear: Locus::default(),
            cycle: Time::between(0.25, 1.2),
            ground: Ratio::between(0.3, 0.8),
            rear_phase: Ratio::between(0.0, 1.0),
            side_phase: Ratio::between(0.0, 0.5),
        }
    }
}

impl Default for Locus {
    fn default() -> Self {
        Self {
            height: Length::between(0.07, 0.125),
            offset: Length::between(-0.04, 0.04),
            length: Length::between(0.0, 0.14),
            lift: Length::between(0.0, 0.05),
        }
    }
}

impl Evolvable for FootPath {
    fn visit(&mut self, visitor: &mut Visitor) {
        for (end, locus) in [("front", &mut self.front), ("rear", &mut self.rear)] {
            visitor.see(format_args!("{end}.height"), &mut locus.height);
            visitor.see(format_args!("{end}.offset"), &mut locus.offset);
            visitor.see(format_args!("{end}.length"), &mut locus.length);
            visitor.see(format_args!("{end}.lift"), &mut locus.lift);
        }
        visitor.see("cycle", &mut self.cycle);
        visitor.see("ground", &mut self.ground);
        visitor.see("rear_phase", &mut self.rear_phase);
        visitor.see("side_phase", &mut self.side_phase);
    }
}

impl FootPath {
    /// Refuses one that makes no sense.
    pub fn check(&self) -> Result<(), BadSetting> {
        for (end, locus) in [("front", self.front), ("rear", self.rear)] {
            locus.height.check(&format!("{end}.height"), 0.0..=4.0)?;
            locus.offset.check(&format!("{end}.offset"), -4.0..=4.0)?;
            locus.length.check(&format!("{end}.length"), -4.0..=4.0)?;
            locus.lift.check(&format!("{end}.lift"), 0.0..=4.0)?;
        }
        self.cycle.check("cycle", 0.01..=60.0)?;
        self.ground.check("ground", 0.01..=0.99)?;
        self.rear_phase.check("rear_phase", -1.0..=1.0)?;
        self.side_phase.check("side_phase", -1.0..=1.0)
    }

    /// The key, the unit and the range of each gene, in order.
    pub fn genes(&self) -> Vec<Channel> {
        self.amounts().into_iter().filter(|it| it.scale[0] < it.scale[1]).collect()
    }

    /// How far ahead of its hip and below it the foot of a `leg` is, after this many `cycles`.
    fn foot(&self, leg: usize, cycles: f32) -> [f32; 2] {
        let (is_rear, is_right, ground) = (leg >= 2, leg % 2 == 1, self.ground.low);
        let Locus { height, offset, length, lift } = if is_rear { self.rear } else { self.front };
        let lag =
            f32::from(is_rear) * self.rear_phase.low + f32::from(is_right) * self.side_phase.low;
        let phase = (cycles - lag).rem_euclid(1.0);
        let (up, back) = if phase < ground {
            (0.0, 2.0 * phase / ground - 1.0)
        } else {
            libm::sincosf(PI * (phase - ground) / (1.0 - ground))
        };
        [offset.low - back * length.low / 2.0, height.low - up * lift.low]
    }
}

/// Sixteen foot paths: a [`Controller`], whose genome is the value of each of the path's genes.
#[derive(Clone, Debug)]
pub struct FootPaths {
    paths: Variants<FootPath>,
    scales: Vec<[f32; 2]>,
    step: f32,
    cycles: Lanes,
    outputs: Vec<Lanes>,
}

impl FootPaths {
    /// Those that drive these `motors`, once every `step` seconds.
    pub fn new(path: &FootPath, motors: &[Channel], step: f32) -> Result<Self, BadSetting> {
        path.check().map_err(|bad| bad.under("path"))?;
        let needed = LEGS.iter().flat_map(|leg| ["ahead", "below"].map(|part| name(leg, part)));
        require(
            needed.eq(motors.iter().map(|it| it.name.clone())),
            "kind",
            "a foot path drives only the quadruped",
        )?;
        let reach = motors[1].scale[1];
        for (end, locus) in [("front", path.front), ("rear", path.rear)] {
            require(
                locus.height.low <= reach,
                format!("path.{end}.height"),
                format!("these legs reach only {reach} m"),
            )?;
        }
        let keys: Vec<_> = path.genes().into_iter().map(|gene| gene.name).collect();
        Ok(Self {
            paths: Variants::new(path, &keys)?,
            scales: motors.iter().map(|motor| motor.scale).collect(),
            step,
            cycles: Lanes::ZERO,
            outputs: vec![Lanes::ZERO; motors.len()],
        })
    }
}

impl Controller for FootPaths {
    type Genome = [f32];

    fn load(&mut self, lane: usize, mut genes: &[f32]) {
        self.paths.embody(lane, &mut genes);
    }

    fn reset(&mut self, lane: usize, seed: Seed) {
        self.cycles[lane] = seed.stream().between(0.0, 1.0);
    }

    fn act(&mut self, _inputs: &[Lanes]) -> &[Lanes] {
        for lane in LaneSet::ALL {
            let (path, cycles) = (self.paths.of(lane), self.cycles[lane]);
            let places = (0..LEGS.len()).flat_map(|leg| path.foot(leg, cycles));
            for ((output, [low, high]), place) in
                self.outputs.iter_mut().zip(&self.scales).zip(places)
            {
                output[lane] = (place - low) / (high - low);
            }
            self.cycles[lane] = (cycles + self.step / path.cycle.low).fract();
        }
        &self.outputs
    }
}
