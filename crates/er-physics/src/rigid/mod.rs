//! The `rigid` engine: a rapier world for each trial. It plays the part of the real robot.

mod fingers;
mod friction;
mod linkage;
mod rays;
mod sight;
mod unbuilt;
mod world;

use er_lanes::{LANES, LaneSet, Vec2};
use rapier2d::prelude::Vector;

pub use self::linkage::{Hinge, Linkage, Rod};
use self::sight::Sights;
use self::world::{Horizon, RigidWorld, Scale};
use crate::bodies::{Bodies, NOWHERE};
use crate::engine::{Engine, Gaze, Stroke, Touch};
use crate::fans::Bank;
use crate::scene::Scene;
use crate::{Disc, Pose, Robot, Setup};

pub(crate) struct Rigid {
    /// Each is built afresh for its trial, since rapier's contact caches carry history.
    worlds: [Option<Box<RigidWorld>>; LANES],
    /// A copy of where rapier has things.
    bodies: Bodies,
    scale: Scale,
    horizons: Vec<Horizon>,
    sights: Sights,
}

impl Rigid {
    pub fn new(setup: &Setup) -> Self {
        let scale = Scale {
            stroke_time: setup.step.high / setup.strokes(),
            longest_stroke: setup.longest_travel() / setup.strokes(),
        };
        let horizon = |(team, robot): (usize, &Robot)| Horizon {
            of_rays: setup.longest_fan(team).max(2.0 * scale.longest_stroke),
            of_solver: setup
                .longest_fan_among(team, robot.inputs.iter().copied())
                .max(2.0 * scale.longest_stroke),
        };
        Self {
            worlds: Default::default(),
            bodies: Bodies::new(setup),
            scale,
            horizons: setup.members().map(horizon).collect(),
            sights: Sights::default(),
        }
    }

    /// Does something to a lane's world, and copies where that leaves things.
    fn change<T>(&mut self, lane: usize, change: impl FnOnce(&mut RigidWorld) -> T) -> T {
        let world = self.worlds[lane].as_mut().expect(IS_RESET);
        let result = change(world);
        for (robot, pose) in self.bodies.poses.iter_mut().enumerate() {
            pose.set(lane, world.pose(robot));
        }
        while let Some(object) = world.stirred.pop() {
            self.bodies.put(lane, object, world.centre(object).unwrap_or(NOWHERE));
        }
        result
    }

    fn world(&self, lane: usize) -> &RigidWorld {
        self.worlds[lane].as_ref().expect(IS_RESET)
    }
}

const IS_RESET: &str = "a lane is reset before it is used";

impl Engine for Rigid {
    fn reset(&mut self, lane: usize, scene: &Scene) {
        self.worlds[lane] = Some(Box::new(RigidWorld::new(scene, self.scale, &self.horizons)));
        self.sights.reset(lane, &scene.walls);
        self.bodies.reset(lane, scene);
        self.change(lane, |_| ());
    }

    fn bodies(&self) -> &Bodies {
        &self.bodies
    }

    fn teleport(&mut self, lane: usize, robot: usize, pose: Pose) {
        self.change(lane, |world| world.teleport(robot, pose));
    }

    fn drive(&mut self, live: LaneSet, strokes: &[Stroke], touches: &mut [Touch]) {
        for lane in live {
            self.change(lane, |world| world.drive(lane, strokes, touches));
        }
    }

    fn cast(&mut self, live: LaneSet, robot: usize, banks: &mut [Bank]) {
        for lane in live {
            banks.iter_mut().for_each(|bank| self.world(lane).cast(lane, robot, bank));
        }
    }

    fn look(&mut self, live: LaneSet, robot: usize, gaze: &mut Gaze) {
        for lane in live {
            self.world(lane).look(robot, self.sights.of(lane), gaze.range, &mut gaze.sheaves[lane]);
        }
    }

    fn put(&mut self, lane: usize, object: usize, centre: Option<Vec2>) {
        self.change(lane, |world| world.put(object, centre));
    }

    fn fingers_strike(&mut self, lane: usize, robot: usize, _near: &[Disc]) -> bool {
        self.world(lane).fingers_strike(robot)
    }

    fn fingers_clamp(&mut self, lane: usize, robot: usize, object: usize) -> bool {
        self.change(lane, |world| world.fingers_clamp(robot, object))
    }
}

fn to_rapier(vector: Vec2) -> Vector {
    Vector::new(vector.x, vector.y)
}

fn from_rapier(vector: Vector) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}
