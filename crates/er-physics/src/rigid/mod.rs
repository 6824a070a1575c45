//! The `rigid` engine: a rapier world for each trial. It plays the part of the real robot.

mod fingers;
mod friction;
mod rays;
mod world;

use er_lanes::{LANES, LaneSet, Lanes, Vec2};
use rapier2d::prelude::Vector;

use self::world::{RigidWorld, Scale};
use crate::engine::{Engine, Fan, RAYS, Stroke};
use crate::scene::Scene;
use crate::{Disc, Pose, Setup};

pub(crate) struct Rigid {
    /// Each is built afresh for its trial, since rapier's contact caches carry history.
    worlds: [Option<Box<RigidWorld>>; LANES],
    poses: Pose<Lanes>,
    scale: Scale,
}

impl Rigid {
    pub fn new(setup: &Setup) -> Self {
        let scale = Scale {
            stroke_time: setup.step.high / setup.strokes(),
            longest_stroke: setup.longest_travel() / setup.strokes(),
            longest_ray: setup.robot.ir.range.high,
        };
        Self { worlds: Default::default(), poses: Pose::default(), scale }
    }

    fn world(&mut self, lane: usize) -> &mut RigidWorld {
        self.worlds[lane].as_mut().expect("a lane is reset before it is used")
    }

    fn note_pose(&mut self, lane: usize) {
        let pose = self.world(lane).pose();
        self.poses.set(lane, pose);
    }
}

impl Engine for Rigid {
    fn reset(&mut self, lane: usize, scene: &Scene) {
        self.worlds[lane] = Some(Box::new(RigidWorld::new(scene, self.scale)));
        self.note_pose(lane);
    }

    fn poses(&self) -> &Pose<Lanes> {
        &self.poses
    }

    fn teleport(&mut self, lane: usize, pose: Pose) {
        self.world(lane).teleport(pose);
        self.note_pose(lane);
    }

    fn drive(&mut self, live: LaneSet, stroke: &Stroke) -> LaneSet {
        let mut touched = LaneSet::NONE;
        for lane in live {
            touched.set(lane, self.world(lane).drive(stroke.travel[lane], stroke.turn[lane]));
            self.note_pose(lane);
        }
        touched
    }

    fn cast(&mut self, live: LaneSet, fans: &[Fan], distances: &mut [[Lanes; RAYS]]) {
        for lane in live {
            self.world(lane).cast(lane, fans, distances);
        }
    }

    fn object(&self, lane: usize, object: usize) -> Option<Disc> {
        self.worlds[lane].as_ref()?.object(object)
    }

    fn put(&mut self, lane: usize, object: usize, centre: Option<Vec2>) {
        self.world(lane).put(object, centre);
    }

    fn fingers_strike(&mut self, lane: usize, _near: &[(usize, Disc)]) -> bool {
        self.world(lane).fingers_strike()
    }

    fn fingers_clamp(&mut self, lane: usize, object: usize) -> bool {
        let clamped = self.world(lane).fingers_clamp(object);
        self.note_pose(lane);
        clamped
    }
}

fn to_rapier(vector: Vec2) -> Vector {
    Vector::new(vector.x, vector.y)
}

fn from_rapier(vector: Vector) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}
