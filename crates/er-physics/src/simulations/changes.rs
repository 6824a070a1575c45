//! Changing a lane's world partway through its trial.
//!
//! Sensors notice at their next reading, and other signals after the next step.

use std::f32::consts::PI;

use er_lanes::Vec2;

use super::Simulations;
use crate::amount::Length;
use crate::bodies::NOWHERE;
use crate::geometry::direction;
use crate::scene::TRIES;
use crate::{Disc, ObjectKind, Place, Pose, Shape, State};

/// What a search for room is for, and so what is no obstacle to it.
#[derive(Clone, Copy, PartialEq)]
enum Mover {
    Robot(usize),
    Object(usize),
    /// Or a flat object.
    Zone,
}

impl Simulations {
    /// Stands a robot somewhere else.
    pub fn teleport(&mut self, lane: usize, robot: usize, pose: Pose) {
        self.engine.teleport(lane, robot, pose);
        self.note_pose(lane, robot);
    }

    /// Stands a robot at a random point of `place`, facing as its team starts, if there is room.
    pub fn move_robot(&mut self, lane: usize, robot: usize, place: &Place) {
        let radius = self.scenes[lane].robots[robot].chassis.radius;
        if let Some(Vec2 { x, y }) = self.find_room(lane, Mover::Robot(robot), radius, place) {
            let heading = self.setup.robots[self.units[robot].team].heading;
            let pose = Pose::new(x, y, heading.draw(&mut self.streams[lane]));
            self.teleport(lane, robot, pose);
        }
    }

    /// Moves a zone to a random point of `place`, if there is room.
    pub fn move_zone(&mut self, lane: usize, zone: usize, place: &Place) {
        if let Some(centre) = self.find_room(lane, Mover::Zone, 0.0, place) {
            self.landmarks.zones[zone].disc.centre.set(lane, centre);
        }
    }

    /// Moves a zone to this `distance` from a robot, in a random direction in which there is floor.
    pub fn move_zone_near(&mut self, lane: usize, zone: usize, robot: usize, distance: Length) {
        let (from, scene) = (self.pose(lane, robot).position, &self.scenes[lane]);
        let stream = &mut self.streams[lane];
        let is_floor = |&point: &Vec2| {
            (scene.shape == Shape::Unbounded || scene.contains(point))
                && !scene.walls.is_solid_at(point)
        };
        let mut points =
            (0..TRIES).map(|_| from + direction(stream.between(-PI, PI)) * distance.draw(stream));
        if let Some(centre) = points.find(is_floor) {
            self.landmarks.zones[zone].disc.centre.set(lane, centre);
        }
    }

    /// Switches a zone's paint, odour, lamp and charger on or off.
    pub fn switch(&mut self, lane: usize, zone: usize, on: bool) {
        self.landmarks.zones[zone].on.set(lane, on);
    }

    /// The number of the object of a `group` that stands nearest to `robot`.
    pub fn nearest_object(&self, lane: usize, robot: usize, group: usize) -> Option<usize> {
        let (bodies, position) = (self.engine.bodies(), self.pose(lane, robot).position);
        let distance = |&object: &usize| {
            let centre = self.landmarks.centre_of(object, bodies).get(lane);
            (centre != NOWHERE).then(|| (object, (centre - position).length()))
        };
        let standing = self.landmarks.groups[group].iter().filter_map(distance);
        standing.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(object, _)| object)
    }

    /// Stands the `object` with this number at a random point of `place`. Nothing happens if it is
    /// in a gripper, or if there is no room.
    pub fn move_object(&mut self, lane: usize, object: usize, place: &Place) {
        let mut grippers = self.units.iter().filter_map(|unit| unit.gripper.as_ref());
        if grippers.any(|gripper| gripper.loads[lane] == Some(object)) {
            return;
        }
        let scene = &self.scenes[lane];
        let (mover, radius) = match object.checked_sub(scene.cylinders.len()) {
            Some(flat) => (Mover::Zone, scene.flats[flat].radius),
            None => (Mover::Object(object), scene.cylinders[object].radius),
        };
        if let Some(centre) = self.find_room(lane, mover, radius, place) {
            self.put(lane, object, Some(centre));
        }
    }

    /// Takes the `object` with this number off the floor.
    pub fn remove_object(&mut self, lane: usize, object: usize) {
        self.put(lane, object, None);
    }

    /// Stands the setup's extra number `extra` before `robot`, as
    /// [`move_object`](Self::move_object) does.
    pub fn bring_in(&mut self, lane: usize, robot: usize, extra: usize) {
        let object = self.scenes[lane].cylinders.len() - self.setup.extras.len() + extra;
        let (extra, pose) = (&self.setup.extras[extra], self.pose(lane, robot));
        let middle = pose.position + pose.heading * extra.ahead.draw(&mut self.streams[lane]);
        let around =
            |at: f32| Some(Length::between(at - extra.within.high, at + extra.within.high));
        let place = Place { x: around(middle.x), y: around(middle.y), ..Place::default() };
        self.move_object(lane, object, &place);
    }

    /// A robot's own variable number `index`, to read or change.
    pub fn variable(&mut self, lane: usize, robot: usize, index: usize) -> &mut f32 {
        &mut self.units[robot].variables[index][lane]
    }

    /// Brings on a robot's fault number `fault` now, if it has not yet come.
    pub fn break_sensor(&mut self, lane: usize, robot: usize, fault: usize) {
        let steps = self.signals[State::Step as usize][lane];
        self.units[robot].breakdowns[fault].bring_on(lane, steps);
    }

    fn put(&mut self, lane: usize, object: usize, centre: Option<Vec2>) {
        if let Some(flat) = object.checked_sub(self.scenes[lane].cylinders.len()) {
            return self.landmarks.flats[flat].centre.set(lane, centre.unwrap_or(NOWHERE));
        }
        if self.scenes[lane].cylinders[object].kind == ObjectKind::Graspable {
            let stood = self.engine.bodies().object(lane, object).is_some();
            self.signals[State::Remaining as usize][lane] +=
                f32::from(centre.is_some()) - f32::from(stood);
        }
        self.engine.put(lane, object, centre);
    }

    fn find_room(&mut self, lane: usize, mover: Mover, radius: f32, place: &Place) -> Option<Vec2> {
        let bodies = self.engine.bodies();
        let objects = bodies.standing(lane).map(|(object, disc)| (Mover::Object(object), disc));
        let robots = bodies.hulls(lane).map(|(robot, hull)| (Mover::Robot(robot), hull));
        let is_fixed = |other| matches!(other, Mover::Object(object) if self.scenes[lane].cylinders[object].kind == ObjectKind::Fixed);
        let minds = |other| {
            other != mover && (mover != Mover::Zone || place.keeps_zone_from(is_fixed(other)))
        };
        let others = objects.chain(robots).filter(|&(other, _)| minds(other));
        let others: Vec<(Disc, f32)> = others.map(|(_, disc)| (disc, 0.0)).collect();
        self.scenes[lane].find_room(
            place,
            radius,
            |_| others.iter().copied(),
            &mut self.streams[lane],
        )
    }
}
