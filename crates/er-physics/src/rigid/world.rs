//! One trial's rapier world.

use er_lanes::Vec2;
use rapier2d::prelude::{
    Aabb, BroadPhaseBvh, BvhOptimizationStrategy, Collider, ColliderBuilder, ColliderHandle, Group,
    IntegrationParameters, InteractionGroups, MassProperties, PhysicsWorld, QueryFilter,
    RigidBodyBuilder, RigidBodyHandle, Rotation, SpringCoefficients, Vector,
};

use super::friction::{self, Demand};
use super::unbuilt::Unbuilt;
use super::{from_rapier, to_rapier};
use crate::engine::{Stroke, Touch};
use crate::robot::Chassis;
use crate::scene::{Cylinder, Scene, Start};
use crate::{ObjectKind, Pose};

/// The length of a substep, in seconds, where contacts need care.
pub(super) const SUBSTEP: f32 = 0.01;
pub(super) const WALLS: Group = Group::GROUP_1;
pub(super) const CYLINDERS: Group = Group::GROUP_2;
pub(super) const ROBOTS: Group = Group::GROUP_3;

/// The times and distances that every trial of a setup shares.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub stroke_time: f32,
    pub longest_stroke: f32,
}

/// How far past a robot's rim an obstacle is a [`Neighbour`], and how far it counts towards the solver's effort.
#[derive(Clone, Copy)]
pub(super) struct Horizon {
    pub of_rays: f32,
    /// This leaves out sensors that only formulas read, so that watching a robot never changes what it does.
    pub of_solver: f32,
}

/// An obstacle within the robot's reach. Being convex, it lies wholly beyond the line that is
/// `distance` from the robot's centre and square to `towards`.
pub(super) struct Neighbour {
    pub collider: ColliderHandle,
    pub towards: Vec2,
    pub distance: f32,
    /// Whether meeting it needs substeps: it can move, or its nearest point is the end of a wall.
    is_delicate: bool,
    /// How far it can come to meet the robot in a stroke.
    approach: f32,
}

pub(super) struct Vehicle {
    pub body: RigidBodyHandle,
    hull: ColliderHandle,
    pub chassis: Chassis,
    horizon: Horizon,
    pub neighbours: Vec<Neighbour>,
}

pub(super) struct RigidWorld {
    pub physics: PhysicsWorld,
    pub robots: Vec<Vehicle>,
    /// Each object, with its body and collider while it stands on the floor.
    pub objects: Vec<(Cylinder, Option<(RigidBodyHandle, ColliderHandle)>)>,
    /// The objects that may have moved since this was last emptied.
    pub stirred: Vec<usize>,
    /// Those that the last step left awake, in order.
    awake: Vec<usize>,
    walls: Unbuilt,
    scale: Scale,
}

impl RigidWorld {
    pub fn new(scene: &Scene, scale: Scale, horizons: &[Horizon]) -> Self {
        let radii = scene.robots.iter().map(|start| start.chassis.radius);
        let length_unit = 2.0 * radii.fold(f32::MAX, f32::min);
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
        let mut walls = Unbuilt::new(&scene.walls);
        let vehicle = |(&Start { chassis, pose }, &horizon)| {
            walls.build_around(pose.position, &mut physics);
            let body = RigidBodyBuilder::dynamic().can_sleep(false).allow_fast_rotation(true);
            let hull = disc(chassis.radius, chassis.mass, chassis.shade, ROBOTS);
            let (body, hull) = physics.insert(body.pose(placed(pose)), hull);
            Vehicle { body, hull, chassis, horizon, neighbours: Vec::new() }
        };
        let robots = scene.robots.iter().zip(horizons).map(vehicle).collect();

        let objects = scene.cylinders.iter().map(|&cylinder| (cylinder, None)).collect();
        let mut world =
            Self { physics, robots, objects, stirred: Vec::new(), awake: Vec::new(), walls, scale };
        for (object, cylinder) in scene.cylinders.iter().enumerate() {
            if let Some(centre) = cylinder.start {
                world.stand(object, centre, true);
            }
        }
        world.refresh();
        world
    }

    pub fn pose(&self, robot: usize) -> Pose {
        let pose = self.physics.bodies[self.robots[robot].body].position();
        let heading = Vec2::new(pose.rotation.re, pose.rotation.im);
        Pose { position: from_rapier(pose.translation), heading }
    }

    pub fn teleport(&mut self, robot: usize, pose: Pose) {
        let body = &mut self.physics.bodies[self.robots[robot].body];
        body.set_position(placed(pose), true);
        body.set_vels(Default::default(), true);
        self.walls.build_around(pose.position, &mut self.physics);
        self.refresh();
    }

    /// Where an object is, if it stands on the floor.
    pub fn centre(&self, object: usize) -> Option<Vec2> {
        Some(from_rapier(self.physics.bodies[self.objects[object].1?.0].translation()))
    }

    pub fn put(&mut self, object: usize, centre: Option<Vec2>) {
        self.stirred.push(object);
        if let Some((body, _)) = self.objects[object].1.take() {
            self.physics.remove_body(body);
        }
        if let Some(centre) = centre {
            // Awake, so that it is eased out of anything that it was set down on.
            self.stand(object, centre, false);
        }
        self.refresh();
    }

    /// Drives the robots through this `lane` of their strokes, and adds to their touches.
    pub fn drive(&mut self, lane: usize, strokes: &[Stroke], touches: &mut [Touch]) {
        let arc = |robot: usize| [strokes[robot].travel[lane], strokes[robot].turn[lane]];
        let needs_care = (0..self.robots.len()).any(|robot| self.needs_care(robot, arc(robot)));
        let parts = if needs_care {
            (self.scale.stroke_time / SUBSTEP).round().clamp(1.0, 20.0)
        } else {
            1.0
        };

        // One pass solves one contact exactly, but several disturb each other.
        let has_several = self.robots.iter().any(|robot| {
            let reach = robot.chassis.radius + robot.horizon.of_solver;
            robot.neighbours.iter().filter(|near| near.distance < reach).count() > 1
        });
        self.physics.integration_parameters.num_internal_pgs_iterations =
            if has_several { 4 } else { 1 };

        for _ in 0..parts as usize {
            self.advance(
                |robot| arc(robot).map(|whole| whole / parts),
                self.scale.stroke_time / parts,
            );
            self.note_touches(lane, touches);
        }
        let mut has_built = false;
        for robot in 0..self.robots.len() {
            has_built |= self.walls.build_around(self.pose(robot).position, &mut self.physics);
        }
        if has_built {
            self.refresh();
        } else {
            self.find_neighbours();
        }
    }

    fn needs_care(&self, robot: usize, [travel, turn]: [f32; 2]) -> bool {
        let (pose, robot) = (self.pose(robot), &self.robots[robot]);
        let path = pose.after(travel, turn).position - pose.position;
        let will_meet = |near: &Neighbour| {
            path.dot(near.towards) + near.approach > near.distance - robot.chassis.radius
        };
        robot.neighbours.iter().any(|near| near.is_delicate && will_meet(near))
    }

    fn note_touches(&self, lane: usize, touches: &mut [Touch]) {
        for (robot, touch) in self.robots.iter().zip(touches) {
            let pairs = self.physics.contact_pairs_with(robot.hull);
            for pair in pairs.filter(|pair| pair.total_impulse_magnitude() > 0.0) {
                touch.anything.set(lane, true);
                if [pair.collider1, pair.collider2]
                    .iter()
                    .all(|&one| is_robot(&self.physics.colliders[one]))
                {
                    touch.robot.set(lane, true);
                }
            }
        }
    }

    /// One rapier step, with each robot's wheels asked for the travel and turn of its `arc`.
    pub fn advance(&mut self, arc: impl Fn(usize) -> [f32; 2], time: f32) {
        for (index, robot) in self.robots.iter().enumerate() {
            // rapier moves a body in a straight line and turns it by the arctangent of its spin, so
            // the robot follows the arc by driving along the chord and asking for the tangent.
            let [travel, turn] = arc(index);
            let unit_arc = Pose::new(0.0, 0.0, 0.0).after(1.0, turn);
            let chord = unit_arc.position.length();
            let demand = Demand {
                ahead: self.pose(index).heading.turned(unit_arc.position * (1.0 / chord)),
                speed: travel * chord / time,
                spin: unit_arc.heading.y / unit_arc.heading.x / time,
            };
            friction::roll(&mut self.physics.bodies[robot.body], &robot.chassis, &demand, time);
        }
        for (cylinder, handles) in self.awake.iter().map(|&object| &self.objects[object]) {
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
        self.step();
    }

    /// Lets queries see what has been added, removed or moved by hand.
    pub fn refresh(&mut self) {
        self.physics.integration_parameters.dt = 0.0;
        self.step();
        self.find_neighbours();
    }

    fn step(&mut self) {
        self.physics.step();
        // An object's body carries one more than its number.
        let awake = self
            .physics
            .active_bodies()
            .filter_map(|(_, body)| (body.user_data as usize).checked_sub(1));
        self.stirred.append(&mut self.awake);
        self.awake.extend(awake);
        self.awake.sort_unstable();
        self.stirred.extend(&self.awake);
    }

    fn stand(&mut self, object: usize, centre: Vec2, is_asleep: bool) {
        let (cylinder, handles) = &mut self.objects[object];
        let body = match cylinder.kind {
            ObjectKind::Fixed => RigidBodyBuilder::fixed(),
            _ => {
                self.walls.build_around(centre, &mut self.physics);
                RigidBodyBuilder::dynamic().sleeping(is_asleep).user_data(object as u128 + 1)
            }
        };
        let collider = disc(cylinder.radius, cylinder.mass, cylinder.shade, CYLINDERS);
        *handles = Some(self.physics.insert(body.translation(to_rapier(centre)), collider));
    }

    fn find_neighbours(&mut self) {
        let (physics, stroke) = (&self.physics, self.scale.longest_stroke);
        for robot in &mut self.robots {
            let centre = physics.bodies[robot.body].translation();
            let reach = robot.chassis.radius + robot.horizon.of_rays;
            let around = Aabb::from_half_extents(centre, Vector::splat(reach));
            let others = physics.intersect_aabb_conservative(around, QueryFilter::new());
            robot.neighbours.clear();
            for (handle, collider) in others.filter(|&(handle, _)| handle != robot.hull) {
                let nearest =
                    collider.shape().project_point(collider.position(), centre, true).point;
                let offset = from_rapier(nearest - centre);
                let distance = offset.length();
                if distance < reach {
                    robot.neighbours.push(Neighbour {
                        collider: handle,
                        towards: offset * (1.0 / distance.max(f32::MIN_POSITIVE)),
                        distance,
                        is_delicate: is_delicate(physics, collider, nearest),
                        approach: if is_robot(collider) { stroke } else { 0.0 },
                    });
                }
            }
        }
    }
}

/// rapier foresees a contact as a flat surface. Over a whole stroke, that would make a bump of the
/// end of a wall where the next wall carries straight on.
fn is_delicate(physics: &PhysicsWorld, collider: &Collider, nearest: Vector) -> bool {
    match collider.shape().as_segment() {
        Some(wall) => nearest == wall.a || nearest == wall.b,
        None => collider.parent().is_some_and(|body| physics.bodies[body].is_dynamic()),
    }
}

fn is_robot(collider: &Collider) -> bool {
    collider.collision_groups().memberships == ROBOTS
}

/// A uniform disc with a smooth side. It carries its shade as its user data.
fn disc(radius: f32, mass: f32, shade: f32, group: Group) -> ColliderBuilder {
    let mass = MassProperties::new(Vector::ZERO, mass, friction::inertia(mass, radius));
    ColliderBuilder::ball(radius)
        .mass_properties(mass)
        .friction(0.0)
        .user_data(shade.to_bits().into())
        .collision_groups(InteractionGroups::all().with_memberships(group))
}

pub(super) fn placed(pose: Pose) -> rapier2d::prelude::Pose {
    let rotation = Rotation::from_cos_sin_unchecked(pose.heading.x, pose.heading.y);
    rapier2d::prelude::Pose::from_parts(to_rapier(pose.position), rotation)
}
