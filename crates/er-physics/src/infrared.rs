//! The Khepera's infrared proximity sensors.
//!
//! A sensor is a cone of three rays. A ray that meets something at distance `d` returns the echo
//! `(1 - d / range)²`, and the reading is the weighted sum of the echoes, capped at 1, plus noise.
//! A cylinder catches fewer of the rays than a wall, so it reads weaker and narrower.
//!
//! The range, spread and weights are a least-squares fit to the peaks and half-height arcs of
//! recordings from a real Khepera, facing a wall and a 23 mm cylinder. The tests hold
//! that table.

use er_lanes::setting::BadSetting;
use er_lanes::{LaneSet, Lanes, Noise, Real, Seed, Simd, Vec2, Wide};
use serde::Deserialize;

use crate::Sensor;
use crate::amount::{Length, Ratio};
use crate::engine::{Engine, Fan, RAYS};
use crate::geometry::direction;
use crate::world::SIZES;

/// Where each sensor sits on the rim and points, in degrees anticlockwise from ahead.
pub(crate) const BEARINGS: [f32; 8] = [73.0, 44.0, 12.0, -12.0, -44.0, -73.0, -168.0, 168.0];
/// How many of them face forwards.
pub(crate) const FRONT: usize = 6;
/// Each ray's angle from its sensor's axis, in degrees.
const SPREAD: [f32; RAYS] = [-30.75, 0.0, 30.75];
const WEIGHTS: [f32; RAYS] = [1.38, 1.05, 1.38];

/// The settings of the infrared sensors. A range of values is drawn for each sensor separately.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Infrared {
    /// The distance at which the echo has faded to nothing.
    pub range: Length,
    /// The standard deviation of the noise that is added to a reading.
    pub noise: Ratio,
}

impl Default for Infrared {
    fn default() -> Self {
        Self { range: 0.0427.into(), noise: 0.03.into() }
    }
}

impl Infrared {
    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.range.check("range", SIZES)?;
        self.noise.check("noise", 0.0..=10.0)
    }
}

struct Cone {
    /// Its index in [`BEARINGS`].
    number: usize,
    /// Its index among the readings.
    reading: usize,
    axis: Vec2,
    inverse_range: Lanes,
    noise: Lanes,
}

/// The cones that are read, in every lane.
pub(crate) struct Cones {
    settings: Infrared,
    cones: Vec<Cone>,
    fans: Vec<Fan>,
    distances: Vec<[Lanes; RAYS]>,
}

impl Cones {
    pub fn new(settings: Infrared, sensors: &[Sensor]) -> Self {
        let (mut cones, mut fans) = (Vec::new(), Vec::new());
        for (reading, sensor) in sensors.iter().enumerate() {
            let &Sensor::Infrared(number) = sensor else { continue };
            let aim = |degrees: f32| direction((BEARINGS[number] + degrees).to_radians());
            let directions =
                SPREAD.map(aim).map(|ray| Vec2::new(Lanes::splat(ray.x), Lanes::splat(ray.y)));
            fans.push(Fan { directions, ..Fan::default() });
            let (inverse_range, noise) = Default::default();
            cones.push(Cone { number, reading, axis: aim(0.0), inverse_range, noise });
        }
        Self { settings, distances: vec![Default::default(); cones.len()], cones, fans }
    }

    pub fn reset(&mut self, lane: usize, body_radius: f32, seed: Seed) {
        // All are drawn, so that a sensor's values do not depend on which others are read.
        let Infrared { range, noise } = self.settings;
        let mut stream = seed.stream();
        let drawn = BEARINGS.map(|_| (range.draw(&mut stream), noise.draw(&mut stream)));
        for (cone, fan) in self.cones.iter_mut().zip(&mut self.fans) {
            (fan.range[lane], cone.noise[lane]) = drawn[cone.number];
            cone.inverse_range[lane] = 1.0 / fan.range[lane];
            fan.origin.set(lane, cone.axis * body_radius);
        }
    }

    #[inline(always)]
    pub fn read<S: Simd>(
        &mut self,
        simd: S,
        engine: &mut dyn Engine,
        live: LaneSet,
        noise: &Noise,
        readings: &mut [Lanes],
    ) {
        engine.cast(live, &self.fans, &mut self.distances);
        let one = Wide::splat(simd, 1.0);
        for (cone, distances) in self.cones.iter().zip(&self.distances) {
            let mut echoes = [one; RAYS];
            for ray in 0..RAYS {
                let nearness = one - distances[ray].load(simd) * cone.inverse_range.load(simd);
                echoes[ray] = nearness * nearness * WEIGHTS[ray];
            }
            let clean = (echoes[0] + echoes[2] + echoes[1]).lesser(one);
            let error = noise.normal(simd, cone.number as u32) * cone.noise.load(simd);
            readings[cone.reading].store(clean + error);
        }
    }
}
