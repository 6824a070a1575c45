//! Infrared proximity sensors, as on the Khepera.
//!
//! A sensor is a cone of three rays from a point on the rim. A ray that meets something at distance
//! `d` returns the echo `(1 - d / range)²`, and the reading is the weighted sum of the echoes,
//! capped at 1. A cylinder catches fewer of the rays than a wall, so it reads weaker and narrower.
//!
//! The weights, and the Khepera's range and spread, are a least-squares fit to the peaks and
//! half-height arcs of recordings from a real one, facing a wall and a 23 mm cylinder. The tests
//! hold that table.

use er_lanes::{Eights, Real, Simd, Wide};

use super::{Probe, Report, Sight};
use crate::fans::{Bank, FANS, Fan, RAYS};
use crate::ring::Mount;

const WEIGHTS: [f32; RAYS] = [1.38, 1.05, 1.38];

pub(super) struct Cones {
    probes: Vec<Probe>,
    pub banks: Vec<Bank>,
    /// For each bank.
    inverse_ranges: Vec<Eights>,
}

impl Cones {
    pub fn new(probes: Vec<Probe>) -> Self {
        let banks = Bank::enough_for(probes.len());
        Self { probes, inverse_ranges: vec![Eights::default(); banks.len()], banks }
    }

    pub fn mount(&mut self, lane: usize, radius: f32, mounts: &[Mount]) {
        for (index, probe) in self.probes.iter_mut().enumerate() {
            let mount = mounts[probe.number];
            probe.mount(lane, mount);
            let directions = std::array::from_fn(|ray| mount.ray(ray, RAYS));
            self.banks[index / FANS].set(
                lane,
                index % FANS,
                Fan { origin: mount.axis() * radius, directions, range: mount.range },
            );
            self.inverse_ranges[index / FANS][self.banks[index / FANS].place(lane, index % FANS)] =
                probe.inverse_range[lane];
        }
    }

    pub fn sights(&self, lane: usize) -> Vec<Sight<'_>> {
        let sights = self.probes.iter().enumerate().flat_map(|(index, probe)| {
            let (bank, at) = (&self.banks[index / FANS], index % FANS);
            let Fan { origin, directions, .. } = bank.get(lane, at);
            let rays = directions.into_iter().zip(&bank.distances);
            rays.map(move |(direction, distances)| {
                (probe, [origin, origin + direction * distances[bank.place(lane, at)]])
            })
        });
        sights.collect()
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, report: &mut Report) {
        let one = Wide::splat(simd, 1.0);
        for ((probes, bank), inverse_ranges) in
            self.probes.chunks(FANS).zip(&self.banks).zip(&self.inverse_ranges)
        {
            // If a ring has a recorded response, all its sensors do, and they want only the nearest ray.
            let (mut pairs, wants_nearest) = ([one; FANS], probes[0].curve.is_some());
            for (pair, value) in pairs.iter_mut().enumerate() {
                let (mut shares, mut echoes) = ([one; RAYS], [one; RAYS]);
                for ray in 0..RAYS {
                    shares[ray] =
                        bank.distances[ray].pair(simd, pair) * inverse_ranges.pair(simd, pair);
                    echoes[ray] = (one - shares[ray]) * (one - shares[ray]) * WEIGHTS[ray];
                }
                *value = if wants_nearest {
                    shares[0].lesser(shares[1]).lesser(shares[2])
                } else {
                    (echoes[0] + echoes[2] + echoes[1]).lesser(one)
                };
            }
            for (probe, &value) in probes.iter().zip(&bank.by_fan(pairs)) {
                let clean = match &probe.curve {
                    Some(curve) => curve.at(value),
                    None => value,
                };
                report.add(probe, clean);
            }
        }
    }
}
