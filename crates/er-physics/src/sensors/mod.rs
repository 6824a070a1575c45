//! Rings of sensors, in every lane. An engine answers their rays, and the rest is done here.

mod faults;
mod infrared;
mod light;
mod sight;

use er_lanes::picture::{Figure, Ink, Shape};
use er_lanes::{LaneSet, Lanes, Noise, Real, Seed, Simd, Vec2, Wide};

pub(crate) use self::faults::Breakdown;
pub use self::faults::{Fault, FaultKind};
use self::infrared::Cones;
use self::light::Photometers;
use self::sight::Eyes;
use crate::engine::Engine;
use crate::landmarks::Landmarks;
use crate::response::Curve;
use crate::ring::{MOST_SENSORS, Mount};
use crate::{Ring, RingKind, Robot, Sensor, Setup};

/// Of a ring with more rays than this, only some are drawn.
const MOST_DRAWN: usize = 64;

/// A ray as it is drawn: its sensor, and its ends in the robot's frame.
type Sight<'a> = (&'a Probe, [Vec2; 2]);

/// What every sensor of a ring has.
struct Probe {
    /// Its number in the ring.
    number: usize,
    /// Its index among the signals for a team's first member, and how far on the next one's is.
    signal: usize,
    stride: usize,
    channel: u32,
    curve: Option<Curve>,
    inverse_range: Lanes,
    noise: Lanes,
}

impl Probe {
    fn mount(&mut self, lane: usize, mount: Mount) {
        (self.inverse_range[lane], self.noise[lane]) = (1.0 / mount.range, mount.noise);
    }
}

/// Where one robot's readings go, once they have their noise.
pub(crate) struct Report<'a> {
    /// Its place in its team.
    pub member: usize,
    pub noise: &'a Noise,
    pub signals: &'a mut [Lanes],
}

impl Report<'_> {
    #[inline(always)]
    fn add<S: Simd>(&mut self, probe: &Probe, clean: Wide<S>) {
        let error =
            self.noise.normal(clean.token(), probe.channel) * probe.noise.load(clean.token());
        self.signals[probe.signal + self.member * probe.stride].store(clean + error);
    }
}

/// The sensors of a ring that are read.
enum Reader {
    Cones(Cones),
    Eyes(Box<Eyes>),
    Photometers(Box<Photometers>),
}

/// All of a robot's rings. If nothing in them varies, a whole team shares one, and so stays in the
/// processor's cache.
pub(crate) struct Rings {
    readers: Vec<(RingKind, Reader)>,
    pub is_exact: bool,
    /// The lanes that need not be drawn again.
    settled: LaneSet,
    mounts: Vec<Mount>,
}

impl Rings {
    pub fn new(setup: &Setup, team: usize) -> Self {
        let robot = &setup.robots[team];
        let reader = |(&kind, ring): (&RingKind, &Ring)| {
            let probe = |((sensor, signal), (_, next)): ((_, usize), (_, usize))| match sensor {
                Sensor::Ring(own, number) if own == kind => Some(Probe {
                    number,
                    signal,
                    stride: next - signal,
                    channel: (kind as usize * MOST_SENSORS + number) as u32,
                    curve: ring
                        .response
                        .as_ref()
                        .map(|curves| curves.curve(number, ring.sensors())),
                    inverse_range: Lanes::ZERO,
                    noise: Lanes::ZERO,
                }),
                _ => None,
            };
            let readings = setup.readings(team, 0).zip(setup.readings(team, 1));
            let probes: Vec<_> = readings.filter_map(probe).collect();
            let reader = match kind {
                _ if probes.is_empty() => return None,
                RingKind::Infrared => Reader::Cones(Cones::new(probes)),
                RingKind::Light => Reader::Photometers(Box::new(Photometers::new(probes))),
                _ => Reader::Eyes(Box::new(Eyes::new(
                    kind,
                    ring,
                    setup.robots[team].body.radius.high,
                    probes,
                    &setup.world,
                ))),
            };
            Some((kind, reader))
        };
        Self {
            readers: robot.rings.iter().filter_map(reader).collect(),
            is_exact: robot.body.radius.is_exact() && robot.rings.values().all(Ring::is_exact),
            settled: LaneSet::NONE,
            mounts: Vec::new(),
        }
    }

    /// Draws a lane's sensors, for a body of this `radius`.
    pub fn reset(&mut self, lane: usize, robot: &Robot, radius: f32, seed: Seed) {
        if self.settled.contains(lane) {
            return;
        }
        self.settled.set(lane, self.is_exact);
        for (kind, reader) in &mut self.readers {
            robot.rings[kind].draw(Seed(seed.0.wrapping_add(*kind as u64)), &mut self.mounts);
            match reader {
                Reader::Cones(cones) => cones.mount(lane, radius, &self.mounts),
                Reader::Eyes(eyes) => eyes.mount(lane, radius, &self.mounts),
                Reader::Photometers(meters) => meters.mount(lane, radius, &self.mounts),
            }
        }
    }

    /// Casts a `robot`'s rays again and draws them, the more strongly the more their sensors read.
    pub fn draw(
        &mut self,
        lane: usize,
        robot: usize,
        member: usize,
        engine: &mut dyn Engine,
        reading: &dyn Fn(usize) -> f32,
    ) -> Vec<Figure> {
        let mut figures = Vec::new();
        for (kind, reader) in &mut self.readers {
            let sights = match reader {
                Reader::Cones(cones) => {
                    engine.cast(LaneSet::only(lane), robot, &mut cones.banks);
                    cones.sights(lane)
                }
                Reader::Eyes(eyes) => {
                    eyes.look(LaneSet::only(lane), robot, engine);
                    eyes.sights(lane)
                }
                Reader::Photometers(meters) => meters.sights(lane),
            };
            figures.extend(sights.iter().step_by(sights.len().div_ceil(MOST_DRAWN)).map(
                |(probe, [from, to])| {
                    let reading = reading(probe.signal + member * probe.stride).within(0.0, 1.0);
                    let is_distance = matches!(kind, RingKind::Sonar | RingKind::RangeFinder)
                        && probe.curve.is_none();
                    let strength = 0.2 + 0.8 * if is_distance { 1.0 - reading } else { reading };
                    Figure { shape: Shape::Line(*from, *to), ink: Ink::Ray, strength }
                },
            ));
        }
        figures
    }

    #[inline(always)]
    pub fn read<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        robot: usize,
        engine: &mut dyn Engine,
        landmarks: &Landmarks,
        report: &mut Report,
    ) {
        for (_, reader) in &mut self.readers {
            match reader {
                Reader::Cones(cones) => {
                    engine.cast(live, robot, &mut cones.banks);
                    cones.read(simd, report);
                }
                Reader::Eyes(eyes) => {
                    eyes.look(live, robot, engine);
                    eyes.read(report);
                }
                Reader::Photometers(meters) => {
                    meters.find_lamps(live, robot, engine, landmarks);
                    meters.read(report);
                }
            }
        }
    }
}
