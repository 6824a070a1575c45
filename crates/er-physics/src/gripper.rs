//! The Khepera's gripper and its two fixed routines, with the geometry of Nolfi's Evorobot.
//!
//! To pick up, the robot backs off, lowers its open fingers and, if an object cuts the light
//! barrier between them, closes them and lifts it. To release, it stops and lets go. The raised
//! arm and its load are above the walls and the sensors' rays. Either routine takes one step.

use std::sync::Arc;

use er_lanes::picture::{Figure, Ink, Shape};
use er_lanes::{LANES, LaneSet, Vec2};

use crate::bodies::Bodies;
use crate::engine::Engine;
use crate::geometry::Segment;
use crate::scene::Scene;
use crate::{Disc, ObjectKind, Pose};

/// An output above this starts its routine.
pub(crate) const TRIGGER: f32 = 0.75;
/// How far the robot reverses before it lowers the arm, if its wheels can in one step.
pub(crate) const BACK_OFF: f32 = 0.010;
/// How far ahead of the robot's centre the fingers start and end.
pub(crate) const FINGER_SPAN: [f32; 2] = [0.0425, 0.0775];
/// How far to each side the open fingers are.
pub(crate) const FINGER_OPENING: f32 = 0.025;
/// The stretch of the centre line that the light barrier watches.
const BARRIER_SPAN: [f32; 2] = [0.0425, 0.0645];
/// Where the gripper holds an object.
const GRIP_POINT: Vec2 = Vec2::new(0.065, 0.0);
/// No part of the fingers or the barrier is further than this from the grip point.
const FINGER_REACH: f32 = 0.034;
/// With the grip point nearer than this to a wall, picking up grasps the wall.
const WALL_MARGIN: f32 = 0.040;

/// A segment along the robot's heading, `left` of its centre line, in the world.
fn lengthwise(pose: Pose, span: [f32; 2], left: f32) -> Segment {
    let [start, end] = span.map(|ahead| pose.to_world(Vec2::new(ahead, left)));
    Segment::new(start, end)
}

/// The open fingers of a robot at `pose`.
pub(crate) fn open_fingers(pose: Pose) -> [Segment; 2] {
    [FINGER_OPENING, -FINGER_OPENING].map(|left| lengthwise(pose, FINGER_SPAN, left))
}

/// The lanes in which each thing happened during one step.
#[derive(Default)]
pub(crate) struct Events {
    pub struck: LaneSet,
    pub grasped_wall: LaneSet,
    pub grasped: LaneSet,
    pub released: LaneSet,
    pub dropped_inside: LaneSet,
}

/// One robot's gripper, in every lane.
#[derive(Default)]
pub(crate) struct Gripper {
    robot: usize,
    pub loads: [Option<usize>; LANES],
    pub holding: LaneSet,
    /// The lanes in which each routine takes this step.
    pub picking: LaneSet,
    pub releasing: LaneSet,
    /// The objects that it has put outside, and where. They are kept only to be drawn.
    outside: [Vec<(usize, Vec2)>; LANES],
    /// Scratch: the objects within the fingers' reach and then such robots, and the former's indices.
    near: Vec<Disc>,
    objects: Vec<usize>,
}

impl Gripper {
    pub fn new(robot: usize) -> Self {
        Self { robot, ..Self::default() }
    }

    pub fn reset(&mut self, lane: usize) {
        self.empty(lane);
        self.outside[lane].clear();
        self.picking.set(lane, false);
    }

    /// Where an `object` is and how strongly to draw it, if this holds it or has put it outside.
    pub fn whereabouts(&self, lane: usize, object: usize, bodies: &Bodies) -> Option<(Vec2, f32)> {
        let held = (self.loads[lane] == Some(object))
            .then(|| bodies.poses[self.robot].get(lane).to_world(GRIP_POINT));
        let left =
            self.outside[lane].iter().rfind(|&&(own, _)| own == object).map(|&(_, at)| (at, 0.45));
        held.map(|at| (at, 1.0)).or(left)
    }

    /// Its arm and fingers, on a body of this `radius`. They are faint while they are up and empty.
    pub fn draw(&self, lane: usize, radius: f32, scene: &Scene) -> [Figure; 4] {
        let opening =
            self.loads[lane].map_or(FINGER_OPENING, |object| scene.cylinders[object].radius);
        let strength = if (self.holding | self.picking).contains(lane) { 1.0 } else { 0.4 };
        let [near, far] = FINGER_SPAN;
        let line = |from: [f32; 2], to: [f32; 2]| Figure {
            shape: Shape::Line(Vec2::new(from[0], from[1]), Vec2::new(to[0], to[1])),
            ink: Ink::Limb,
            strength,
        };
        [
            line([radius, 0.0], [near, 0.0]),
            line([near, -FINGER_OPENING], [near, FINGER_OPENING]),
            line([near, opening], [far, opening]),
            line([near, -opening], [far, -opening]),
        ]
    }

    /// Empties it in a lane, and returns what it held.
    fn empty(&mut self, lane: usize) -> Option<usize> {
        self.holding.set(lane, false);
        self.loads[lane].take()
    }

    /// Finishes this step's routines, once the robot has backed off or stopped.
    pub fn work(&mut self, engine: &mut dyn Engine, scenes: &[Arc<Scene>; LANES]) -> Events {
        let mut events = Events::default();
        for lane in self.picking {
            self.pick_up(lane, engine, &scenes[lane], &mut events);
        }
        for lane in self.releasing {
            self.release(lane, engine, &scenes[lane], &mut events);
        }
        events
    }

    fn pick_up(
        &mut self,
        lane: usize,
        engine: &mut dyn Engine,
        scene: &Scene,
        events: &mut Events,
    ) {
        let bodies = engine.bodies();
        let pose = bodies.poses[self.robot].get(lane);
        let grip_point = pose.to_world(GRIP_POINT);
        if scene.walls.cut(Disc { centre: grip_point, radius: WALL_MARGIN }) {
            return events.grasped_wall.set(lane, true);
        }
        let area = Disc { centre: grip_point, radius: FINGER_REACH };
        bodies.find(lane, area, &mut self.objects);
        self.near.clear();
        self.near.extend(self.objects.iter().map(|&object| bodies.objects[object].get(lane)));
        let others = bodies.hulls(lane).filter(|&(robot, _)| robot != self.robot);
        self.near.extend(others.map(|(_, hull)| hull).filter(|&hull| area.is_within(0.0, hull)));
        if self.near.is_empty() {
            return;
        }
        if engine.fingers_strike(lane, self.robot, &self.near) {
            return events.struck.set(lane, true);
        }

        let barrier = lengthwise(pose, BARRIER_SPAN, 0.0);
        let in_barrier = self.near.iter().enumerate().filter(|&(_, &disc)| barrier.cuts(disc));
        let nearest = in_barrier
            .map(|(at, disc)| (at, pose.to_local(disc.centre).x))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((nearest, _)) = nearest else { return };
        let is_graspable =
            |&&object: &&usize| scene.cylinders[object].kind == ObjectKind::Graspable;
        let Some(&object) = self.objects.get(nearest).filter(is_graspable) else {
            return events.grasped_wall.set(lane, true);
        };
        if engine.fingers_clamp(lane, self.robot, object) {
            engine.put(lane, object, None);
            self.loads[lane] = Some(object);
            self.holding.set(lane, true);
            events.grasped.set(lane, true);
        }
    }

    /// An object that is let go outside the arena leaves the world.
    fn release(
        &mut self,
        lane: usize,
        engine: &mut dyn Engine,
        scene: &Scene,
        events: &mut Events,
    ) {
        let Some(object) = self.empty(lane) else { return };
        events.released.set(lane, true);
        let grip_point = engine.bodies().poses[self.robot].get(lane).to_world(GRIP_POINT);
        if scene.contains(grip_point) {
            engine.put(lane, object, Some(grip_point));
            events.dropped_inside.set(lane, true);
        } else {
            self.outside[lane].push((object, grip_point));
        }
    }
}
