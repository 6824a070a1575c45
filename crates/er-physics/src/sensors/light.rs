//! Light sensors.
//!
//! A lamp is in sight if nothing stands between it and the robot's centre. A sensor on the rim then
//! gets `light / (1 + (distance / radius)²)` from it, times a factor that falls with the cosine of
//! the angle off its axis, from 1 on the axis to 0 at the edge of its cone.

use er_lanes::{LANES, LaneSet, Lanes, Real, Simd, Vec2, Wide, dispatch};

use super::{Probe, Report, Sight};
use crate::engine::{Engine, Gaze, Sheaf};
use crate::landmarks::Landmarks;
use crate::ring::Mount;
use crate::{Disc, Pose};

/// A lamp nearer than this is taken to be this far ahead.
const NEAREST: f32 = 1e-6;

pub(super) struct Photometers {
    meters: Vec<Meter>,
    radius: Lanes,
    lamps: Vec<Lamp>,
    gaze: Gaze,
}

struct Meter {
    probe: Probe,
    axis: Vec2<Lanes>,
    /// The cosine of half its spread.
    edge: Lanes,
}

/// A lamp in the robot's frame.
#[derive(Clone, Default)]
struct Lamp {
    disc: Disc<Lanes>,
    direction: Vec2<Lanes>,
    distance: Lanes,
    /// It is 0 if the lamp is off or out of sight.
    light: Lanes,
}

impl Photometers {
    pub fn new(probes: Vec<Probe>) -> Self {
        let meter = |probe| Meter { probe, axis: Vec2::default(), edge: Lanes::ZERO };
        let meters = probes.into_iter().map(meter).collect();
        Self { meters, radius: Lanes::ZERO, lamps: Vec::new(), gaze: Gaze::default() }
    }

    pub fn mount(&mut self, lane: usize, radius: f32, mounts: &[Mount]) {
        self.radius[lane] = radius;
        for meter in &mut self.meters {
            let mount = mounts[meter.probe.number];
            meter.probe.mount(lane, mount);
            meter.axis.set(lane, mount.axis());
            meter.edge[lane] = libm::cosf((mount.spread / 2.0).to_radians());
        }
    }

    /// They cast no rays of their own, so each is a short mark.
    pub fn sights(&self, lane: usize) -> Vec<Sight<'_>> {
        let ends = |meter: &Meter| {
            [1.0, 1.6].map(|radii| meter.axis.get(lane) * (radii * self.radius[lane]))
        };
        self.meters.iter().map(|meter| (&meter.probe, ends(meter))).collect()
    }

    /// Finds where the lamps are, and which are in sight.
    #[inline(never)]
    pub fn find_lamps(
        &mut self,
        live: LaneSet,
        robot: usize,
        engine: &mut dyn Engine,
        landmarks: &Landmarks,
    ) {
        let lit =
            live & dispatch!(simd => self.face(simd, &engine.bodies().poses[robot], landmarks));
        let mut farthest = 0.0_f32;
        for lane in lit {
            self.gaze.sheaves[lane].clear();
            for lamps in self.lamps.chunks(LANES) {
                let mut directions = [Vec2::default(); LANES];
                for (direction, lamp) in directions.iter_mut().zip(lamps) {
                    *direction = lamp.direction.get(lane);
                    farthest = farthest.max(lamp.distance[lane]);
                }
                self.gaze.sheaves[lane].push(Sheaf::new(&directions[..lamps.len()]));
            }
        }
        self.gaze.range = farthest * 1.01;
        engine.look(lit, robot, &mut self.gaze);
        for lane in lit {
            for (index, lamp) in self.lamps.iter_mut().enumerate() {
                // A lamp that is on a wall shines on both sides of it, whichever way rounding goes.
                let clear = self.gaze.sheaves[lane][index / LANES].distances[index % LANES];
                if clear < lamp.distance[lane] * 0.9999 {
                    lamp.light[lane] = 0.0;
                }
            }
        }
    }

    /// Returns the lanes in which any lamp is on.
    #[inline(always)]
    fn face<S: Simd>(&mut self, simd: S, pose: &Pose<Lanes>, landmarks: &Landmarks) -> LaneSet {
        let (pose, mut lit) = (Pose::<Wide<S>>::read(simd, pose), LaneSet::NONE);
        self.lamps.resize_with(landmarks.lamps().count(), Lamp::default);
        for (lamp, zone) in self.lamps.iter_mut().zip(landmarks.lamps()) {
            let (centre, nearest) =
                (pose.to_local(zone.disc.centre.load(simd)), Wide::splat(simd, NEAREST));
            let centre =
                Vec2::select(centre.length().below(nearest), Vec2::new(nearest, nearest), centre);
            lamp.disc.centre.store(centre);
            lamp.disc.radius = zone.disc.radius;
            lamp.distance.store(centre.length());
            lamp.direction.store(centre * (nearest.constant(1.0) / centre.length()));
            lamp.light.store(zone.light.load(simd) * zone.on.mask(simd).number());
            lit |= zone.on;
        }
        lit
    }

    #[inline(never)]
    pub fn read(&self, report: &mut Report) {
        dispatch!(simd => self.respond(simd, report));
    }

    #[inline(always)]
    fn respond<S: Simd>(&self, simd: S, report: &mut Report) {
        let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
        for Meter { probe, axis, edge } in &self.meters {
            let (axis, edge, mut sum) = (axis.load(simd), edge.load(simd), zero);
            for lamp in &self.lamps {
                let offset = lamp.disc.centre.load(simd) - axis * self.radius.load(simd);
                let (distance, radius) =
                    (offset.length().greater(one * NEAREST), lamp.disc.radius.load(simd));
                let facing = (offset.dot(axis) - edge * distance).greater(zero);
                let light = lamp.light.load(simd) * radius * radius * facing
                    / ((radius * radius + offset.length_squared()) * distance * (one - edge));
                let is_in_range = (distance * probe.inverse_range.load(simd)).at_most(one);
                sum = sum + Wide::select(is_in_range, light, zero);
            }
            report.add(probe, sum.lesser(one));
        }
    }
}
