//! Long rays in a rapier world. Far walls have no colliders, so they get a tree of their own.

use std::sync::{Arc, OnceLock};

use er_lanes::{LANES, Vec2};
use rapier2d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier2d::prelude::{Aabb, BoundingVolume, InteractionGroups, QueryFilter, Ray};

use super::to_rapier;
use super::world::{CYLINDERS, ROBOTS, RigidWorld};
use crate::engine::Sheaf;
use crate::geometry::{self, Segment};
use crate::walls::Walls;

/// A ray that is aimed at the very end of a wall must not miss its box.
const MARGIN: f32 = 1e-4;

/// Walls, and their tree if a ray has needed it.
#[derive(Default)]
pub(super) struct Sight {
    walls: Arc<Walls>,
    tree: OnceLock<Bvh>,
}

/// Each lane's [`Sight`]. Lanes that have the same walls share one.
#[derive(Default)]
pub(super) struct Sights([Arc<Sight>; LANES]);

impl Sights {
    pub fn reset(&mut self, lane: usize, walls: &Arc<Walls>) {
        let known = self.0.iter().find(|sight| Arc::ptr_eq(&sight.walls, walls)).cloned();
        let fresh = || Arc::new(Sight { walls: walls.clone(), tree: OnceLock::new() });
        self.0[lane] = known.unwrap_or_else(fresh);
    }

    pub fn of(&self, lane: usize) -> &Sight {
        &self.0[lane]
    }
}

impl Sight {
    /// The distance to the first wall within `range`, and its shade.
    fn cast(&self, origin: Vec2, direction: Vec2, range: f32) -> Option<(f32, f32)> {
        let walls = self.walls.all();
        let bounds = |wall: &Segment| {
            Aabb::from_points([wall.start, wall.end].map(to_rapier)).loosened(MARGIN)
        };
        let tree = self.tree.get_or_init(|| {
            Bvh::from_iter(BvhBuildStrategy::Binned, walls.iter().map(bounds).enumerate())
        });
        // parry's own test of a segment can let a ray through the joint between two.
        let hit = |wall: u32, nearest: f32| {
            let (wall, mut ray) =
                (walls[wall as usize], geometry::Ray { direction, distance: nearest });
            ray.hit_wall(wall.start - origin, wall.end - origin, 0.0);
            (ray.distance < nearest).then_some(ray.distance)
        };
        let (wall, distance) =
            tree.cast_ray(&Ray::new(to_rapier(origin), to_rapier(direction)), range, hit)?;
        Some((distance, self.walls.shades()[wall as usize]))
    }
}

impl RigidWorld {
    pub fn look(&self, robot: usize, sight: &Sight, range: f32, sheaves: &mut [Sheaf]) {
        let pose = self.pose(robot);
        let discs = QueryFilter::new()
            .groups(InteractionGroups::all().with_filter(CYLINDERS | ROBOTS))
            .exclude_rigid_body(self.robots[robot].body);
        for sheaf in sheaves {
            for index in 0..sheaf.rays {
                let direction = sheaf.directions.get(index).turned(pose.heading);
                let wall = sight.cast(pose.position, direction, range).unwrap_or((range, 0.0));
                let ray = Ray::new(to_rapier(pose.position), to_rapier(direction));
                let disc =
                    self.physics.cast_ray(&ray, wall.0, true, discs).map(|(disc, distance)| {
                        (distance, f32::from_bits(self.physics.colliders[disc].user_data as u32))
                    });
                (sheaf.distances[index], sheaf.shades[index]) = disc.unwrap_or(wall);
            }
        }
    }
}
