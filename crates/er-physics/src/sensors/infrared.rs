//! Infrared proximity sensors, as on the Khepera.
//!
//! A sensor is a cone of three rays from a point on the rim. A ray that meets something at distance
//! `d` returns the echo `(1 - d / range)²`, and the reading is the weighted sum of the echoes,
//! capped at 1. A cylinder catches fewer of the rays than a wall, so it reads weaker and narrower.
//!
//! The weights, and the Khepera's range and spread, are a least-squares fit to the peaks and
//! half-height arcs of recordings from a real one, facing a wall and a 23 mm cylinder. The tests
//! hold that table.

use er_lanes::{Lanes, Real, Simd, Wide};

use super::{Probe, Report, Sight};
use crate::engine::{Fan, RAYS};
use crate::ring::Mount;

const WEIGHTS: [f32; RAYS] = [1.38, 1.05, 1.38];

pub(super) struct Cones {
    probes: Vec<Probe>,
    pub fans: Vec<Fan>,
    pub distances: Vec<[Lanes; RAYS]>,
}

impl Cones {
    pub fn new(probes: Vec<Probe>) -> Self {
        let count = probes.len();
        Self {
            probes,
            fans: vec![Fan::default(); count],
            distances: vec![Default::default(); count],
        }
    }

    pub fn mount(&mut self, lane: usize, radius: f32, mounts: &[Mount]) {
        for (probe, fan) in self.probes.iter_mut().zip(&mut self.fans) {
            let mount = mounts[probe.number];
            probe.mount(lane, mount);
            fan.range[lane] = mount.range;
            fan.origin.set(lane, mount.axis() * radius);
            for (ray, direction) in fan.directions.iter_mut().enumerate() {
                direction.set(lane, mount.ray(ray, RAYS));
            }
        }
    }

    pub fn sights(&self, lane: usize) -> Vec<Sight<'_>> {
        let cones = self.probes.iter().zip(&self.fans).zip(&self.distances);
        let sights = cones.flat_map(|((probe, fan), distances)| {
            let (origin, rays) = (fan.origin.get(lane), fan.directions.iter().zip(distances));
            rays.map(move |(direction, distance)| {
                (probe, [origin, origin + direction.get(lane) * distance[lane]])
            })
        });
        sights.collect()
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, report: &mut Report) {
        let one = Wide::splat(simd, 1.0);
        for (probe, distances) in self.probes.iter().zip(&self.distances) {
            let (mut shares, mut echoes) = ([one; RAYS], [one; RAYS]);
            for ray in 0..RAYS {
                shares[ray] = distances[ray].load(simd) * probe.inverse_range.load(simd);
                echoes[ray] = (one - shares[ray]) * (one - shares[ray]) * WEIGHTS[ray];
            }
            let clean = match &probe.curve {
                Some(curve) => curve.at(shares[0].lesser(shares[1]).lesser(shares[2])),
                None => (echoes[0] + echoes[2] + echoes[1]).lesser(one),
            };
            report.add(probe, clean);
        }
    }
}
