//! What the floor does to bodies. rapier sees them from above, so it knows of no floor.

use er_lanes::Vec2;
use rapier2d::prelude::RigidBody;

use super::{from_rapier, to_rapier};
use crate::robot::Chassis;

const GRAVITY: f32 = 9.81;

/// The moment of inertia of a uniform disc.
pub(super) fn inertia(mass: f32, radius: f32) -> f32 {
    mass * radius * radius / 2.0
}

/// How a robot is asked to move.
pub(super) struct Demand {
    /// The direction in which its wheels roll.
    pub ahead: Vec2,
    pub speed: f32,
    pub spin: f32,
}

/// Applies, for `time`, the wheel forces that bring a robot nearest to `demand`. Its tyres
/// cancel any sideways slip.
pub(super) fn roll(body: &mut RigidBody, chassis: &Chassis, demand: &Demand, time: f32) {
    let Chassis { mass, axle, .. } = *chassis;
    let inertia = inertia(mass, chassis.radius);
    let velocity = from_rapier(body.linvel()).seen_along(demand.ahead);

    let push = mass * (demand.speed - velocity.x) / 2.0;
    let twist = inertia * (demand.spin - body.angvel()) / axle;
    let limit = chassis.wheel_force * time;
    let [left, right] = [push - twist, push + twist].map(|impulse| impulse.clamp(-limit, limit));

    let speed = velocity.x + (left + right) / mass;
    body.set_linvel(to_rapier(demand.ahead * speed), false);
    body.set_angvel(body.angvel() + (right - left) * axle / 2.0 / inertia, false);
}

/// Applies Coulomb friction to a standing cylinder for `time`.
pub(super) fn drag(body: &mut RigidBody, friction: f32, time: f32) {
    let (speed, loss) = (body.linvel().length(), friction * GRAVITY * time);
    let kept = if speed > loss { 1.0 - loss / speed } else { 0.0 };
    body.set_linvel(body.linvel() * kept, false);
    body.set_angvel(body.angvel() * kept, false);
}
