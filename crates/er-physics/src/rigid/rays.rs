//! Short rays in a rapier world, cast by parry at the robot's neighbours.

use er_lanes::Lanes;
use rapier2d::prelude::Ray;

use super::to_rapier;
use super::world::RigidWorld;
use crate::engine::{Fan, LOOK_BEHIND, RAYS};

impl RigidWorld {
    pub fn cast(&self, lane: usize, robot: usize, fans: &[Fan], distances: &mut [[Lanes; RAYS]]) {
        let (pose, robot) = (self.pose(robot), &self.robots[robot]);
        let behind = robot.chassis.radius * LOOK_BEHIND;
        for (fan, distances) in fans.iter().zip(&mut *distances) {
            distances.iter_mut().for_each(|distance| distance[lane] = fan.range[lane]);
        }
        for near in &robot.neighbours {
            let collider = &self.physics.colliders[near.collider];
            let towards = near.towards.seen_along(pose.heading);
            for (fan, distances) in fans.iter().zip(&mut *distances) {
                let origin = fan.origin.get(lane);
                let gap = near.distance - origin.dot(towards);
                for (direction, distance) in fan.directions.iter().zip(distances) {
                    let (direction, distance) = (direction.get(lane), &mut distance[lane]);
                    if gap > 0.0 && direction.dot(towards) * *distance < gap {
                        continue;
                    }
                    let start = pose.to_world(origin - direction * behind);
                    let ray = Ray::new(to_rapier(start), to_rapier(direction.turned(pose.heading)));
                    let hit = collider.shape().cast_ray(
                        collider.position(),
                        &ray,
                        *distance + behind,
                        true,
                    );
                    if let Some(hit) = hit {
                        *distance = (hit - behind).max(0.0);
                    }
                }
            }
        }
    }
}
