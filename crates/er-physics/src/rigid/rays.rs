//! Short rays in a rapier world, cast by parry at the robot's neighbours.

use rapier2d::prelude::Ray;

use super::to_rapier;
use super::world::RigidWorld;
use crate::fans::{Bank, Fan, LOOK_BEHIND};

impl RigidWorld {
    pub fn cast(&self, lane: usize, robot: usize, bank: &mut Bank) {
        let (pose, robot) = (self.pose(robot), &self.robots[robot]);
        let behind = robot.chassis.radius * LOOK_BEHIND;
        for at in 0..bank.count {
            let place = bank.place(lane, at);
            bank.distances.iter_mut().for_each(|distances| distances[place] = bank.range[place]);
        }
        for near in &robot.neighbours {
            let collider = &self.physics.colliders[near.collider];
            let towards = near.towards.seen_along(pose.heading);
            for at in 0..bank.count {
                let (Fan { origin, directions, .. }, place) =
                    (bank.get(lane, at), bank.place(lane, at));
                let gap = near.distance - origin.dot(towards);
                for (direction, distances) in directions.into_iter().zip(&mut bank.distances) {
                    let distance = &mut distances[place];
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
