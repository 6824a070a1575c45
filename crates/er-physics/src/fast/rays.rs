//! Casting fans of short rays at nearby obstacles.

use er_lanes::{Lanes, Real, Simd, Vec2, Wide};

use crate::engine::{Fan, RAYS};
use crate::geometry::{Ray, Segment};
use crate::{Disc, Pose};

/// Obstacles in the robot's frame, where its rays never change.
#[derive(Default)]
pub(super) struct View {
    walls: Vec<[Vec2<Lanes>; 2]>,
    discs: Vec<Disc<Lanes>>,
    /// How many of each are current.
    used: [usize; 2],
}

impl View {
    /// Replaces the obstacles.
    #[inline(always)]
    pub fn face<S: Simd>(
        &mut self,
        pose: Pose<Wide<S>>,
        walls: &[Segment<Lanes>],
        [objects, robots]: [&[Disc<Lanes>]; 2],
    ) {
        let simd = pose.position.x.token();
        self.used = [walls.len(), objects.len() + robots.len()];
        if self.walls.len() < self.used[0] || self.discs.len() < self.used[1] {
            self.walls.resize(self.walls.len().max(self.used[0]), Default::default());
            self.discs.resize(self.discs.len().max(self.used[1]), Default::default());
        }
        for ([start, end], wall) in self.walls.iter_mut().zip(walls) {
            start.store(pose.to_local(wall.start.load(simd)));
            end.store(pose.to_local(wall.end.load(simd)));
        }
        for (first, discs) in [(0, objects), (objects.len(), robots)] {
            for (seen, disc) in self.discs[first..].iter_mut().zip(discs) {
                seen.centre.store(pose.to_local(disc.centre.load(simd)));
                seen.radius.store(disc.radius.load(simd));
            }
        }
    }

    #[inline(always)]
    pub fn cast<S: Simd>(&self, behind: Wide<S>, fans: &[Fan], distances: &mut [[Lanes; RAYS]]) {
        let simd = behind.token();
        let (walls, discs) = (&self.walls[..self.used[0]], &self.discs[..self.used[1]]);
        for (fan, distances) in fans.iter().zip(distances) {
            let (origin, range) = (fan.origin.load(simd), fan.range.load(simd));
            let mut rays = [Ray { direction: origin, distance: range }; RAYS];
            for (ray, direction) in rays.iter_mut().zip(&fan.directions) {
                ray.direction = direction.load(simd);
            }
            for [start, end] in walls {
                let (start, end) = (start.load(simd) - origin, end.load(simd) - origin);
                for ray in &mut rays {
                    ray.hit_wall(start, end, behind);
                }
            }
            for disc in discs {
                let (centre, radius) = (disc.centre.load(simd) - origin, disc.radius.load(simd));
                for ray in &mut rays {
                    ray.hit_disc(centre, radius);
                }
            }
            for (ray, distance) in rays.iter().zip(distances) {
                distance.store(ray.distance.greater(Wide::splat(simd, 0.0)));
            }
        }
    }
}
