//! Sonars, range finders, whiskers, photoreceptors and cameras.
//!
//! Each is a cone of rays, with its tip at the robot's centre. Distances are from the rim.

use er_lanes::maths::turns;
use er_lanes::{LANES, LaneSet, Lanes, Real, Seed, Simd, Vec2, Wide, dispatch};

use super::{Probe, Report, Sight};
use crate::engine::{Engine, Gaze, Sheaf};
use crate::fans::{Bank, FANS, Fan, RAYS};
use crate::geometry::pseudo_angle;
use crate::ring::Mount;
use crate::{Ring, RingKind, World};

pub(super) struct Eyes {
    kind: RingKind,
    probes: Vec<Probe>,
    rays_each: usize,
    radius: Lanes,
    longest_range: f32,
    /// For photoreceptors under a ceiling: how far that is above them, and half of each one's spread in
    /// turns. They are halfway up.
    headroom: Option<(f32, Vec<Lanes>)>,
    gaze: Gaze,
    /// If there are any, they take the place of the gaze. A spare ray repeats the last.
    banks: Vec<Bank>,
    /// What was met, ray by ray.
    distances: Vec<Lanes>,
    shades: Vec<Lanes>,
    /// The rays in the order of the gaze: about anticlockwise, so that each sheaf is narrow.
    order: Vec<usize>,
}

impl Eyes {
    pub fn new(
        kind: RingKind,
        ring: &Ring,
        radius: f32,
        probes: Vec<Probe>,
        world: &World,
    ) -> Self {
        let rays = probes.len() * ring.rays;
        let wants_shades = matches!(kind, RingKind::Photoreceptor | RingKind::Camera);
        let mut mounts = Vec::new();
        ring.draw(Seed(0), &mut mounts);
        let (usual, mut order) = (directions(&probes, ring.rays, &mounts), Vec::from_iter(0..rays));
        order.sort_by(|&a, &b| pseudo_angle(usual[a]).total_cmp(&pseudo_angle(usual[b])));
        let ceiling = world.ceiling.filter(|_| kind == RingKind::Photoreceptor);
        Self {
            kind,
            headroom: ceiling.map(|it| (it.high / 2.0, vec![Lanes::ZERO; probes.len()])),
            probes,
            rays_each: ring.rays,
            radius: Lanes::ZERO,
            longest_range: ring.range.high,
            gaze: Gaze {
                wants_shades,
                sheaves: std::array::from_fn(|_| vec![Sheaf::default(); rays.div_ceil(LANES)]),
                range: 0.0,
            },
            banks: Bank::enough_for(if kind.is_fanned(ring, radius) {
                rays.div_ceil(RAYS)
            } else {
                0
            }),
            distances: vec![Lanes::ZERO; rays.next_multiple_of(RAYS)],
            shades: vec![Lanes::ZERO; if wants_shades { rays } else { 0 }],
            order,
        }
    }

    pub fn mount(&mut self, lane: usize, radius: f32, mounts: &[Mount]) {
        self.radius[lane] = radius;
        // With the margin, a ray that meets nothing reads the same whatever other lanes need.
        self.gaze.range = self.gaze.range.max((radius + self.longest_range) * 1.01);
        self.probes.iter_mut().for_each(|probe| probe.mount(lane, mounts[probe.number]));
        for (edge, probe) in self.headroom.iter_mut().flat_map(|it| &mut it.1).zip(&self.probes) {
            edge[lane] = (mounts[probe.number].spread / 720.0).max(f32::MIN_POSITIVE);
        }
        let directions = directions(&self.probes, self.rays_each, mounts);
        for fan in 0..self.banks.iter().map(|bank| bank.count).sum() {
            let directions =
                std::array::from_fn(|ray| directions[(fan * RAYS + ray).min(directions.len() - 1)]);
            // Just past its range, so that a ray which meets nothing reads exactly so.
            let range = (radius + self.longest_range) * 1.001;
            self.banks[fan / FANS].set(
                lane,
                fan % FANS,
                Fan { origin: Vec2::default(), directions, range },
            );
        }
        let directions: Vec<_> = self.order.iter().map(|&ray| directions[ray]).collect();
        self.gaze.sheaves[lane] = directions.chunks(LANES).map(Sheaf::new).collect();
    }

    #[inline]
    pub fn look(&mut self, live: LaneSet, robot: usize, engine: &mut dyn Engine) {
        if self.banks.is_empty() {
            engine.look(live, robot, &mut self.gaze);
        } else {
            engine.cast(live, robot, &mut self.banks);
        }
    }

    pub fn sights(&self, lane: usize) -> Vec<Sight<'_>> {
        let sight = |(slot, &ray): (usize, &usize)| {
            let (sheaf, probe) =
                (&self.gaze.sheaves[lane][slot / LANES], &self.probes[ray / self.rays_each]);
            let (direction, radius) = (sheaf.directions.get(slot % LANES), self.radius[lane]);
            let reach = if self.banks.is_empty() {
                sheaf.distances[slot % LANES]
            } else {
                let bank = &self.banks[ray / RAYS / FANS];
                bank.distances[ray % RAYS][bank.place(lane, ray / RAYS % FANS)]
            }
            .clamp(radius, radius + 1.0 / probe.inverse_range[lane]);
            (probe, [direction * radius, direction * reach])
        };
        self.order.iter().enumerate().map(sight).collect()
    }

    #[inline(never)]
    pub fn read(&mut self, report: &mut Report) {
        dispatch!(simd => self.respond(simd, report));
    }

    /// Turns a vector of rays for each lane into a vector of lanes for each ray.
    #[inline(always)]
    fn collect<S: Simd, const SHADES: bool>(&mut self, simd: S) {
        for (sheaf, rays) in self.order.chunks(LANES).enumerate() {
            let (sheaves, by_ray) =
                (&self.gaze.sheaves, if SHADES { &mut self.shades } else { &mut self.distances });
            let row = |lane: usize| {
                if SHADES { &sheaves[lane][sheaf].shades } else { &sheaves[lane][sheaf].distances }
            };
            Wide::transpose(simd, row, |at, lanes| {
                rays.get(at).into_iter().for_each(|&ray| by_ray[ray] = *lanes)
            });
        }
    }

    #[inline(always)]
    fn respond<S: Simd>(&mut self, simd: S, report: &mut Report) {
        if self.banks.is_empty() {
            self.collect::<S, false>(simd);
        }
        for (bank, fans) in
            self.banks.iter().zip(self.distances.as_chunks_mut::<RAYS>().0.chunks_mut(FANS))
        {
            for (ray, distances) in bank.distances.iter().enumerate() {
                let mut pairs = [Wide::splat(simd, 0.0); FANS];
                for (pair, value) in pairs.iter_mut().enumerate() {
                    *value = distances.pair(simd, pair);
                }
                for (fan, &lanes) in fans.iter_mut().zip(&bank.by_fan(pairs)) {
                    fan[ray].store(lanes);
                }
            }
        }
        if self.gaze.wants_shades {
            self.collect::<S, true>(simd);
        }
        let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
        for (index, probe) in self.probes.iter().enumerate() {
            let (mut nearest, mut shades) = (one, zero);
            for ray in index * self.rays_each..(index + 1) * self.rays_each {
                let from_rim = self.distances[ray].load(simd) - self.radius.load(simd);
                let share = from_rim * probe.inverse_range.load(simd);
                nearest = share.lesser(nearest);
                if let Some(shade) = self.shades.get(ray) {
                    let mut shade = shade.load(simd);
                    if let Some((headroom, edges)) = &self.headroom {
                        let top = turns(from_rim, one.constant(*headroom));
                        shade = shade * (top / edges[index].load(simd)).lesser(one);
                    }
                    shades = shades + Wide::select(share.below(one), shade, zero);
                }
            }
            let clean = match (self.kind, &probe.curve) {
                (_, Some(curve)) => curve.at(nearest),
                (RingKind::Sonar | RingKind::RangeFinder, _) => nearest.greater(zero),
                (RingKind::Whisker, _) => nearest.below(one).number(),
                _ => shades / one.constant(self.rays_each as f32),
            };
            report.add(probe, clean);
        }
    }
}

/// The direction of each ray of each probe.
fn directions(probes: &[Probe], rays: usize, mounts: &[Mount]) -> Vec<Vec2> {
    probes
        .iter()
        .flat_map(|probe| (0..rays).map(|ray| mounts[probe.number].ray(ray, rays)))
        .collect()
}
