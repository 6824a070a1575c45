//! The gripper's fingers: two bodies on motorised sliding joints.
//!
//! The raised arm is above everything else, so the fingers are in the world only while it is down.

use rapier2d::parry::shape::Segment;
use rapier2d::prelude::{
    ColliderBuilder, ColliderHandle, InteractionGroups, MassProperties, MotorModel,
    PrismaticJointBuilder, QueryFilter, RigidBodyBuilder, RigidBodyHandle, Vector,
};

use super::world::{CYLINDERS, ROBOTS, RigidWorld, SUBSTEP};
use crate::gripper::{FINGER_OPENING, FINGER_SPAN};

const MASS: f32 = 0.01;
const CLOSING_SPEED: f32 = 0.1;
/// The force at which a finger's motor stalls.
const GRIP_FORCE: f32 = 0.5;
/// The fingers give up after twice the time that closing on nothing takes.
const MOST_SUBSTEPS: usize = (2.0 * FINGER_OPENING / CLOSING_SPEED / SUBSTEP) as usize;
/// Walls are no concern here: the routine lowers the arm only well clear of them.
const MEETS_CYLINDERS: InteractionGroups = InteractionGroups::all().with_filter(CYLINDERS);

/// A finger, about its own middle.
fn shape() -> Segment {
    let tip = Vector::new((FINGER_SPAN[1] - FINGER_SPAN[0]) / 2.0, 0.0);
    Segment::new(-tip, tip)
}

/// The middle of the open finger on the left (1) or the right (-1), in the robot's frame.
fn mount(side: f32) -> Vector {
    Vector::new((FINGER_SPAN[0] + FINGER_SPAN[1]) / 2.0, side * FINGER_OPENING)
}

impl RigidWorld {
    pub fn fingers_strike(&self, robot: usize) -> bool {
        let filter = QueryFilter::new()
            .groups(InteractionGroups::all().with_filter(CYLINDERS | ROBOTS))
            .exclude_rigid_body(self.robots[robot].body);
        [1.0, -1.0].into_iter().any(|side| {
            self.physics
                .intersect_shape(self.finger_pose(robot, side), &shape(), filter)
                .next()
                .is_some()
        })
    }

    /// Runs the motors until both fingers press on `object` with half their force or more.
    pub fn fingers_clamp(&mut self, robot: usize, object: usize) -> bool {
        let Some((_, cylinder)) = self.objects[object].1 else { return false };
        // The robot comes to rest while the arm descends. For the others, no time passes.
        let velocities: Vec<_> =
            self.robots.iter().map(|other| *self.physics.bodies[other.body].vels()).collect();
        for other in &self.robots {
            self.physics.bodies[other.body].set_vels(Default::default(), false);
        }
        let fingers = [1.0, -1.0].map(|side| self.lower_finger(robot, side));
        // Joints and contacts in a closed loop need more passes than a lone body does.
        self.physics.integration_parameters.num_internal_pgs_iterations = 8;

        let is_clamped = (0..MOST_SUBSTEPS).any(|_| {
            self.advance(|_| [0.0; 2], SUBSTEP);
            fingers.iter().all(|&(_, finger)| {
                let contact = self.physics.contact_pair(finger, cylinder);
                contact
                    .is_some_and(|pair| pair.total_impulse_magnitude() > GRIP_FORCE * SUBSTEP / 2.0)
            })
        });

        for (finger, _) in fingers {
            self.physics.remove_body(finger);
        }
        for (index, velocity) in
            velocities.into_iter().enumerate().filter(|&(other, _)| other != robot)
        {
            self.physics.bodies[self.robots[index].body].set_vels(velocity, false);
        }
        self.refresh();
        is_clamped
    }

    fn finger_pose(&self, robot: usize, side: f32) -> rapier2d::prelude::Pose {
        self.physics.bodies[self.robots[robot].body].position().prepend_translation(mount(side))
    }

    fn lower_finger(&mut self, robot: usize, side: f32) -> (RigidBodyHandle, ColliderHandle) {
        let Segment { a, b } = shape();
        // It turns only with the robot, and a like inertia makes that easy to solve.
        let inertia = MASS * mount(side).length_squared();
        let collider = ColliderBuilder::segment(a, b)
            .mass_properties(MassProperties::new(Vector::ZERO, MASS, inertia))
            .collision_groups(MEETS_CYLINDERS);
        let body = RigidBodyBuilder::dynamic().pose(self.finger_pose(robot, side));
        let (finger, collider) = self.physics.insert(body, collider);
        let slide = PrismaticJointBuilder::new(Vector::new(0.0, -side))
            .local_anchor1(mount(side))
            .limits([0.0, FINGER_OPENING])
            .motor_model(MotorModel::ForceBased)
            .motor_velocity(CLOSING_SPEED, 100.0 * GRIP_FORCE / CLOSING_SPEED)
            .motor_max_force(GRIP_FORCE)
            .contacts_enabled(false);
        self.physics.insert_impulse_joint(self.robots[robot].body, finger, slide);
        (finger, collider)
    }
}
