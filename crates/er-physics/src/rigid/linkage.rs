//! Bodies of rods and motorised hinges, seen from the side, on level ground at `y = 0`.

use er_lanes::Vec2;
use rapier2d::na::Unit;
use rapier2d::prelude::{
    CoefficientCombineRule, ColliderBuilder, ColliderHandle, Group, ImpulseJointHandle,
    IntegrationParameters, InteractionGroups, JointAxis, PhysicsWorld, RevoluteJointBuilder,
    RigidBodyBuilder, RigidBodyHandle, Vector,
};

use super::world::SUBSTEP;
use super::{from_rapier, to_rapier};

/// A servo turns at a speed that would close its error in this many seconds.
const SERVO_TIME: f32 = 0.02;
/// So high that a motor gives all its torque for any lack of speed.
const STIFFNESS: f32 = 1e6;

/// A straight link with round ends. It meets the ground, but no other rod.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rod {
    /// Where its ends start.
    pub ends: [Vec2; 2],
    /// Half its thickness.
    pub radius: f32,
    /// Its mass.
    pub mass: f32,
    /// Its coefficient of friction on the ground.
    pub friction: f32,
    /// What holds its first end.
    pub hinge: Option<Hinge>,
}

/// A joint with a servo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hinge {
    /// The index of the earlier rod that it is on.
    pub parent: usize,
    /// The most that its motor gives, in newton-metres.
    pub torque: f32,
    /// The fastest that its motor turns it, in radians a second.
    pub speed: f32,
}

/// Rods in a rapier world of their own.
pub struct Linkage {
    physics: PhysicsWorld,
    links: Vec<Link>,
}

struct Link {
    rod: Rod,
    body: RigidBodyHandle,
    collider: ColliderHandle,
    joint: Option<ImpulseJointHandle>,
}

impl Linkage {
    /// These `rods`, at rest.
    ///
    /// # Panics
    /// If a hinge's parent does not come before it.
    pub fn new(rods: &[Rod]) -> Self {
        let lengths = rods.iter().map(|rod| (rod.ends[1] - rod.ends[0]).length());
        let mut physics = PhysicsWorld {
            integration_parameters: IntegrationParameters {
                length_unit: lengths.fold(f32::MIN_POSITIVE, f32::max),
                max_ccd_substeps: 0,
                contact_recycling: false,
                // With less than these, light limbs sag under a heavy trunk however strong their
                // motors are. Doubling both counts changes a fast trot's speed by under 2%.
                warmstart_joints: true,
                num_solver_iterations: 16,
                num_internal_pgs_iterations: 4,
                ..IntegrationParameters::default()
            },
            ..PhysicsWorld::default()
        };
        let ground = physics.insert_collider(
            ColliderBuilder::halfspace(Unit::new_unchecked(Vector::Y)).friction(1.0),
            None,
        );
        physics.colliders[ground]
            .set_collision_groups(InteractionGroups::all().with_memberships(Group::GROUP_1));
        let of_rods =
            InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(Group::GROUP_1);

        // A body's origin is its rod's first end, and no body starts turned.
        let mut links: Vec<Link> = Vec::new();
        for &rod in rods {
            let [start, end] = rod.ends;
            let body = RigidBodyBuilder::dynamic().can_sleep(false).translation(to_rapier(start));
            let shape = ColliderBuilder::capsule_from_endpoints(
                Vector::ZERO,
                to_rapier(end - start),
                rod.radius,
            )
            .mass(rod.mass)
            .friction(rod.friction)
            .friction_combine_rule(CoefficientCombineRule::Multiply)
            .collision_groups(of_rods);
            let (body, collider) = physics.insert(body, shape);
            let joint = rod.hinge.map(|hinge| {
                let parent = &links[hinge.parent];
                let joint = RevoluteJointBuilder::new()
                    .local_anchor1(to_rapier(start - parent.rod.ends[0]))
                    .motor_max_force(hinge.torque);
                physics.insert_impulse_joint(parent.body, body, joint)
            });
            links.push(Link { rod, body, collider, joint });
        }
        Self { physics, links }
    }

    /// Lets `seconds` pass while each hinge seeks its target: how far, in radians anticlockwise, it is to
    /// have turned from its start. It takes the shorter way round.
    pub fn step(&mut self, targets: &[f32], seconds: f32) {
        let substeps = (seconds / SUBSTEP - 1e-3).ceil().max(1.0);
        self.physics.integration_parameters.dt = seconds / substeps;
        for _ in 0..substeps as usize {
            let hinges =
                self.links.iter().filter_map(|link| Some((link, link.rod.hinge?, link.joint?)));
            for ((link, hinge, joint), target) in hinges.zip(targets) {
                let turn = heading(&self.physics, link)
                    .seen_along(heading(&self.physics, &self.links[hinge.parent]));
                let error =
                    libm::remainderf(target - libm::atan2f(turn.y, turn.x), std::f32::consts::TAU);
                let speed = (error / SERVO_TIME).max(-hinge.speed).min(hinge.speed);
                if let Some(joint) = self.physics.impulse_joints.get_mut(joint, false) {
                    joint.data.set_motor_velocity(JointAxis::AngX, speed, STIFFNESS);
                }
            }
            self.physics.step();
        }
    }

    /// Where the ends of a `rod` are.
    pub fn ends(&self, rod: usize) -> [Vec2; 2] {
        let link = &self.links[rod];
        let start = from_rapier(self.physics.bodies[link.body].translation());
        [start, start + (link.rod.ends[1] - link.rod.ends[0]).turned(heading(&self.physics, link))]
    }

    /// Whether the ground pushed on a `rod` at the end of the last step.
    pub fn is_grounded(&self, rod: usize) -> bool {
        let mut pairs = self.physics.contact_pairs_with(self.links[rod].collider);
        pairs.any(|pair| pair.total_impulse_magnitude() > 0.0)
    }
}

fn heading(physics: &PhysicsWorld, link: &Link) -> Vec2 {
    let rotation = physics.bodies[link.body].rotation();
    Vec2::new(rotation.re, rotation.im)
}
