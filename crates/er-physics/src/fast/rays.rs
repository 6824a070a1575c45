//! Casting fans of rays at nearby obstacles.

use er_lanes::{Lanes, Real, Simd, Vec2, Wide};

use super::nearby::Nearby;
use crate::Pose;
use crate::engine::{Fan, RAYS};
use crate::geometry::Ray;

/// Obstacles in the robot's frame, where its rays never change.
#[derive(Default)]
pub(super) struct View {
    walls: Vec<[Vec2<Lanes>; 2]>,
    discs: Vec<Vec2<Lanes>>,
}

impl View {
    #[inline(always)]
    pub fn cast<S: Simd>(
        &mut self,
        pose: Pose<Wide<S>>,
        behind: Wide<S>,
        nearby: &Nearby,
        fans: &[Fan],
        distances: &mut [[Lanes; RAYS]],
    ) {
        let simd = behind.token();
        self.face(pose, nearby);
        for (fan, distances) in fans.iter().zip(distances) {
            let (origin, range) = (fan.origin.load(simd), fan.range.load(simd));
            let mut rays = [Ray { direction: origin, distance: range }; RAYS];
            for (ray, direction) in rays.iter_mut().zip(&fan.directions) {
                ray.direction = direction.load(simd);
            }
            for ([start, end], _) in self.walls.iter().zip(nearby.walls()) {
                let (start, end) = (start.load(simd) - origin, end.load(simd) - origin);
                for ray in &mut rays {
                    ray.hit_wall(start, end, behind);
                }
            }
            for (centre, disc) in self.discs.iter().zip(nearby.discs()) {
                let (centre, radius) = (centre.load(simd) - origin, disc.radius.load(simd));
                for ray in &mut rays {
                    ray.hit_disc(centre, radius);
                }
            }
            for (ray, distance) in rays.iter().zip(distances) {
                distance.store(ray.distance.greater(Wide::splat(simd, 0.0)));
            }
        }
    }

    #[inline(always)]
    fn face<S: Simd>(&mut self, pose: Pose<Wide<S>>, nearby: &Nearby) {
        let simd = pose.position.x.token();
        if self.walls.len() < nearby.walls().len() || self.discs.len() < nearby.discs().len() {
            self.walls.resize(self.walls.len().max(nearby.walls().len()), Default::default());
            self.discs.resize(self.discs.len().max(nearby.discs().len()), Default::default());
        }
        for ([start, end], wall) in self.walls.iter_mut().zip(nearby.walls()) {
            start.store(pose.to_local(wall.start.load(simd)));
            end.store(pose.to_local(wall.end.load(simd)));
        }
        for (centre, disc) in self.discs.iter_mut().zip(nearby.discs()) {
            centre.store(pose.to_local(disc.centre.load(simd)));
        }
    }
}
