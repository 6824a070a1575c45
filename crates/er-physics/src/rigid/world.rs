//! One trial's rapier world.

use std::collections::HashSet;
use std::sync::Arc;

use er_lanes::Vec2;
use rapier2d::prelude::{
    Aabb, BroadPhaseBvh, BvhOptimizationStrategy, Collider, ColliderBuilder, ColliderHandle, Group,
    IntegrationParameters, InteractionGroups, MassProperties, PhysicsWorld, QueryFilter,
    RigidBodyBuilder, RigidBodyHandle, Rotation, SpringCoefficients, Vector,
};

use super::friction::{self, Demand};
use super::{from_rapier, to_rapier};
use crate::robot::Chassis;
use crate::scene::{Cylinder, Scene};
use crate::walls::Walls;
use crate::{Disc, ObjectKind, Pose};

/// The length of a substep, in seconds, where contacts need care.
pub(super) const SUBSTEP: f32 = 0.01;
/// The collision group of cylinders.
pub(super) const CYLINDERS: Group = Group::GROUP_2;
const OTHERS: InteractionGroups = InteractionGroups::all().with_memberships(Group::GROUP_1);

/// The times and distances that every trial of a setup shares.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub stroke_time: f32,
    pub longest_stroke: f32,
    pub longest_ray: f32,
}

/// An obstacle within the robot's reach. Being convex, it lies wholly beyond the line that is
/// `distance` from the robot's centre and square to `towards`.
pub(super) struct Neighbour {
    pub collider: ColliderHandle,
    pub towards: Vec2,
    pub distance: f32,
    /// Whether meeting it needs substeps: it can move, or its nearest point is the end of a wall.
    is_delicate: bool,
}

pub(super) struct RigidWorld {
    pub physics: PhysicsWorld,
    pub robot: RigidBodyHandle,
    hull: ColliderHandle,
    pub chassis: Chassis,
    /// Each object, with its body and collider while it stands on the floor.
    pub objects: Vec<(Cylinder, Option<(RigidBodyHandle, ColliderHandle)>)>,
    pub neighbours: Vec<Neighbour>,
    walls: Unbuilt,
    scale: Scale,
}

/// Walls become colliders only when something that moves comes near them, so that a fresh world
/// is cheap however large its maze.
struct Unbuilt {
    walls: Arc<Walls>,
    built: HashSet<usize>,
    /// The corner of the cell that was last built.
    last_cell: Option<Vec2>,
}

impl Unbuilt {
    /// Returns whether any wall was new.
    fn build_around(&mut self, point: Vec2, physics: &mut PhysicsWorld) -> bool {
        let (cell, before) = (self.walls.cell(point), self.built.len());
        if self.last_cell.replace(cell.low) != Some(cell.low) {
            for (wall, _) in cell
                .segments
                .iter()
                .zip(cell.indices)
                .filter(|&(_, &index)| self.built.insert(index))
            {
                let segment = ColliderBuilder::segment(to_rapier(wall.start), to_rapier(wall.end));
                physics.insert_collider(segment.friction(0.0).collision_groups(OTHERS), None);
            }
        }
        self.built.len() > before
    }
}

impl RigidWorld {
    pub fn new(scene: &Scene, scale: Scale) -> Self {
        let chassis = scene.chassis;
        let length_unit = 2.0 * chassis.radius;
        let mut physics = PhysicsWorld {
            gravity: Vector::ZERO,
            integration_parameters: IntegrationParameters {
                length_unit,
                normalized_allowed_linear_error: 0.001,
                // Contacts are foreseen a whole stroke ahead, so nothing sinks into a wall.
                normalized_prediction_distance: (1.1 * scale.longest_stroke / length_unit)
                    .max(0.05),
                // Overlaps are undone no faster than the robot drives, so nothing is flung.
                normalized_max_corrective_velocity: scale.longest_stroke
                    / scale.stroke_time
                    / length_unit,
                normalized_max_linear_velocity: f32::MAX,
                contact_recycling: false,
                max_ccd_substeps: 0,
                num_solver_iterations: 1,
                // This pass brakes for contacts of the step after, which would read as touching.
                num_internal_stabilization_iterations: 0,
                ..IntegrationParameters::default()
            },
            // A step of no length that tunes the tree leaves it empty until the next real step.
            broad_phase: BroadPhaseBvh::with_optimization_strategy(BvhOptimizationStrategy::None),
            ..PhysicsWorld::default()
        };
        let mut walls =
            Unbuilt { walls: scene.walls.clone(), built: HashSet::new(), last_cell: None };
        walls.build_around(scene.start.position, &mut physics);
        let body = RigidBodyBuilder::dynamic().can_sleep(false).allow_fast_rotation(true);
        let hull = disc(chassis.radius, chassis.mass).collision_groups(OTHERS);
        let (robot, hull) = physics.insert(body.pose(placed(scene.start)), hull);

        let objects = scene.cylinders.iter().map(|&cylinder| (cylinder, None)).collect();
        let mut world =
            Self { physics, robot, hull, chassis, objects, neighbours: Vec::new(), walls, scale };
        for (object, cylinder) in scene.cylinders.iter().enumerate() {
            if let Some(centre) = cylinder.start {
                world.stand(object, centre, true);
            }
        }
        world.refresh();
        world
    }

    pub fn pose(&self) -> Pose {
        let pose = self.physics.bodies[self.robot].position();
        let heading = Vec2::new(pose.rotation.re, pose.rotation.im);
        Pose { position: from_rapier(pose.translation), heading }
    }

    pub fn teleport(&mut self, pose: Pose) {
        let body = &mut self.physics.bodies[self.robot];
        body.set_position(placed(pose), true);
        body.set_vels(Default::default(), true);
        self.walls.build_around(pose.position, &mut self.physics);
        self.refresh();
    }

    pub fn object(&self, object: usize) -> Option<Disc> {
        let (cylinder, handles) = &self.objects[object];
        let centre = from_rapier(self.physics.bodies[handles.as_ref()?.0].translation());
        Some(Disc { centre, radius: cylinder.radius })
    }

    pub fn put(&mut self, object: usize, centre: Option<Vec2>) {
        if let Some((body, _)) = self.objects[object].1.take() {
            self.physics.remove_body(body);
        }
        if let Some(centre) = centre {
            // Awake, so that it is eased out of anything that it was set down on.
            self.stand(object, centre, false);
        }
        self.refresh();
    }

    /// Drives for one stroke, and returns whether the robot touched anything.
    pub fn drive(&mut self, travel: f32, turn: f32) -> bool {
        let pose = self.pose();
        let path = pose.after(travel, turn).position - pose.position;
        let radius = self.chassis.radius;
        let will_meet = |near: &Neighbour| path.dot(near.towards) > near.distance - radius;
        let needs_care = self.neighbours.iter().any(|near| near.is_delicate && will_meet(near));
        let parts = if needs_care {
            (self.scale.stroke_time / SUBSTEP).round().clamp(1.0, 20.0)
        } else {
            1.0
        };

        // One pass solves one contact exactly, but several disturb each other.
        let passes = if self.neighbours.len() > 1 { 4 } else { 1 };
        self.physics.integration_parameters.num_internal_pgs_iterations = passes;

        let mut touched = false;
        for _ in 0..parts as usize {
            self.advance(travel / parts, turn / parts, self.scale.stroke_time / parts);
            touched |= self
                .physics
                .contact_pairs_with(self.hull)
                .any(|pair| pair.total_impulse_magnitude() > 0.0);
        }
        if self.walls.build_around(self.pose().position, &mut self.physics) {
            self.refresh();
        } else {
            self.find_neighbours();
        }
        touched
    }

    /// One rapier step, with the wheels asked for this arc.
    pub fn advance(&mut self, travel: f32, turn: f32, time: f32) {
        // rapier moves a body in a straight line and turns it by the arctangent of its spin, so
        // the robot follows the arc by driving along the chord and asking for the tangent.
        let unit_arc = Pose::new(0.0, 0.0, 0.0).after(1.0, turn);
        let chord = unit_arc.position.length();
        let demand = Demand {
            ahead: self.pose().heading.turned(unit_arc.position * (1.0 / chord)),
            speed: travel * chord / time,
            spin: unit_arc.heading.y / unit_arc.heading.x / time,
        };
        friction::roll(&mut self.physics.bodies[self.robot], &self.chassis, &demand, time);
        for (cylinder, handles) in &self.objects {
            if let Some((body, _)) = *handles
                && cylinder.kind != ObjectKind::Fixed
                && self.physics.bodies[body].is_moving()
            {
                friction::drag(&mut self.physics.bodies[body], cylinder.friction, time);
                self.walls.build_around(
                    from_rapier(self.physics.bodies[body].translation()),
                    &mut self.physics,
                );
            }
        }
        // Contacts are springs. Tuned to the step, they are as hard in a short one as in a long.
        let spring = SpringCoefficients::new(6.0 / time, 10.0);
        let parameters = &mut self.physics.integration_parameters;
        parameters.dt = time;
        (parameters.contact_softness, parameters.static_contact_softness) = (spring, spring);
        self.physics.step();
    }

    /// Lets queries see what has been added, removed or moved by hand.
    pub fn refresh(&mut self) {
        self.physics.integration_parameters.dt = 0.0;
        self.physics.step();
        self.find_neighbours();
    }

    fn stand(&mut self, object: usize, centre: Vec2, is_asleep: bool) {
        let (cylinder, handles) = &mut self.objects[object];
        let body = match cylinder.kind {
            ObjectKind::Fixed => RigidBodyBuilder::fixed(),
            _ => {
                self.walls.build_around(centre, &mut self.physics);
                RigidBodyBuilder::dynamic().sleeping(is_asleep)
            }
        };
        let groups = InteractionGroups::all().with_memberships(CYLINDERS);
        let collider = disc(cylinder.radius, cylinder.mass).collision_groups(groups);
        *handles = Some(self.physics.insert(body.translation(to_rapier(centre)), collider));
    }

    fn find_neighbours(&mut self) {
        let centre = self.physics.bodies[self.robot].translation();
        let reach = self.chassis.radius + self.scale.longest_ray.max(self.scale.longest_stroke);
        let around = Aabb::from_half_extents(centre, Vector::splat(reach));
        self.neighbours.clear();
        for (handle, collider) in
            self.physics.intersect_aabb_conservative(around, QueryFilter::new())
        {
            if handle == self.hull {
                continue;
            }
            let nearest = collider.shape().project_point(collider.position(), centre, true).point;
            let offset = from_rapier(nearest - centre);
            let distance = offset.length();
            if distance < reach {
                let towards = offset * (1.0 / distance.max(f32::MIN_POSITIVE));
                let is_delicate = self.is_delicate(collider, nearest);
                self.neighbours.push(Neighbour {
                    collider: handle,
                    towards,
                    distance,
                    is_delicate,
                });
            }
        }
    }

    /// rapier foresees a contact as a flat surface. Over a whole stroke, that would make a bump
    /// of the end of a wall where the next wall carries straight on.
    fn is_delicate(&self, collider: &Collider, nearest: Vector) -> bool {
        match collider.shape().as_segment() {
            Some(wall) => nearest == wall.a || nearest == wall.b,
            None => collider.parent().is_some_and(|body| self.physics.bodies[body].is_dynamic()),
        }
    }
}

/// A uniform disc with a smooth side.
fn disc(radius: f32, mass: f32) -> ColliderBuilder {
    let mass = MassProperties::new(Vector::ZERO, mass, friction::inertia(mass, radius));
    ColliderBuilder::ball(radius).mass_properties(mass).friction(0.0)
}

pub(super) fn placed(pose: Pose) -> rapier2d::prelude::Pose {
    let rotation = Rotation::from_cos_sin_unchecked(pose.heading.x, pose.heading.y);
    rapier2d::prelude::Pose::from_parts(to_rapier(pose.position), rotation)
}
