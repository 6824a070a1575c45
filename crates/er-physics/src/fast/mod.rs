//! The `fast` engine: sixteen worlds of discs and segments, in vector lanes.
//!
//! Bodies have no mass. The robot follows its arc and is then slid out of whatever it overlaps.
//! Each lane first picks the few obstacles within its reach; rays and contacts test those alone.

mod cells;
mod contact;
mod nearby;
mod pushing;
mod rays;

use er_lanes::{LaneSet, Lanes, Simd, Vec2, Wide, dispatch};

use self::cells::Cells;
use self::contact::Obstacles;
use self::nearby::{Nearby, Slot};
use self::pushing::Floor;
use self::rays::View;
use crate::engine::{Engine, Fan, LOOK_BEHIND, RAYS, Stroke};
use crate::gripper::{FINGER_SPAN, open_fingers};
use crate::scene::Scene;
use crate::{Disc, ObjectKind, Pose, Setup};

/// Where an object waits while it is off the floor: out of everything's reach.
const NOWHERE: Vec2 = Vec2::new(1e9, 1e9);

pub(crate) struct Fast {
    poses: Pose<Lanes>,
    radius: Lanes,
    /// How far from the robot's centre a ray or the next stroke can meet anything.
    reach: Lanes,
    cells: Cells,
    discs: Vec<Disc<Lanes>>,
    /// The discs that can be pushed.
    loose: Vec<usize>,
    nearby: Nearby,
    view: View,
    floor: Floor,
}

impl Fast {
    pub fn new(setup: &Setup) -> Self {
        let loose =
            setup.object_slots().enumerate().filter(|(_, object)| object.kind != ObjectKind::Fixed);

        Self {
            poses: Pose::default(),
            radius: Lanes::ZERO,
            reach: Lanes::ZERO,
            cells: Cells::default(),
            discs: vec![Disc::default(); setup.object_slots().count()],
            loose: loose.map(|(slot, _)| slot).collect(),
            nearby: Nearby::default(),
            view: View::default(),
            floor: Floor::default(),
        }
    }

    #[inline(always)]
    fn look_around<S: Simd>(&mut self, simd: S, live: LaneSet) {
        let around = Disc { centre: self.poses.position.load(simd), radius: self.reach.load(simd) };
        if !self.nearby.is_fresh(live) {
            let walls = self.cells.follow(simd, live, &self.poses.position);
            self.nearby.refresh(live, around, walls, &self.discs);
        }
    }

    #[inline(always)]
    fn drive_lanes<S: Simd>(&mut self, simd: S, live: LaneSet, stroke: &Stroke) -> LaneSet {
        self.look_around(simd, live);
        let start = Pose::<Wide<S>>::read(simd, &self.poses);
        let target = start.after(stroke.travel.load(simd), stroke.turn.load(simd));
        let obstacles = Obstacles { walls: self.nearby.walls(), discs: self.nearby.discs() };
        let body = Disc { centre: target.position, radius: self.radius.load(simd) };
        let (position, touched) = obstacles.slide(start.position, body, live.mask(simd));
        self.poses.position.store(position);
        self.poses.heading.store(target.heading);
        self.nearby.forget();

        let touched = touched.lanes();
        if !self.loose.is_empty() && !touched.is_empty() {
            let mut ends = [Vec2::<Lanes>::default(); 2];
            ends[0].store(start.position);
            ends[1].store(target.position);
            touched.for_each(|lane| self.push(lane, ends[0].get(lane), ends[1].get(lane)));
        }
        touched
    }

    /// Does a stroke again in a lane where the robot met a loose disc, and lets the disc give way.
    fn push(&mut self, lane: usize, start: Vec2, target: Vec2) {
        let body = Disc { centre: target, radius: self.radius[lane] };
        if self.loose.iter().any(|&disc| body.is_within(0.0, self.discs[disc].get(lane))) {
            self.floor.load(lane, self.cells.walls(lane), &self.discs);
            self.poses.position.set(lane, self.floor.advance(start, body, &self.loose));
            self.floor.save(lane, &mut self.discs);
        }
    }

    #[inline(always)]
    fn cast_lanes<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        fans: &[Fan],
        distances: &mut [[Lanes; RAYS]],
    ) {
        self.look_around(simd, live);
        let behind = self.radius.load(simd) * -LOOK_BEHIND;
        self.view.cast(Pose::read(simd, &self.poses), behind, &self.nearby, fans, distances);
    }
}

impl Engine for Fast {
    fn reset(&mut self, lane: usize, scene: &Scene) {
        (self.radius[lane], self.reach[lane]) = (scene.chassis.radius, scene.reach);
        self.cells.reset(lane, &scene.walls);
        for (cell, cylinder) in self.discs.iter_mut().zip(&scene.cylinders) {
            cell.set(
                lane,
                Disc { centre: cylinder.start.unwrap_or(NOWHERE), radius: cylinder.radius },
            );
        }
        self.teleport(lane, scene.start);
    }

    fn poses(&self) -> &Pose<Lanes> {
        &self.poses
    }

    fn teleport(&mut self, lane: usize, pose: Pose) {
        self.poses.set(lane, pose);
        self.nearby.forget();
    }

    fn drive(&mut self, live: LaneSet, stroke: &Stroke) -> LaneSet {
        dispatch!(simd => self.drive_lanes(simd, live, stroke))
    }

    fn cast(&mut self, live: LaneSet, fans: &[Fan], distances: &mut [[Lanes; RAYS]]) {
        dispatch!(simd => self.cast_lanes(simd, live, fans, distances));
    }

    fn object(&self, lane: usize, object: usize) -> Option<Disc> {
        Some(self.discs[object].get(lane)).filter(|disc| disc.centre != NOWHERE)
    }

    fn put(&mut self, lane: usize, object: usize, centre: Option<Vec2>) {
        self.discs[object].centre.set(lane, centre.unwrap_or(NOWHERE));
        if centre.is_some() {
            self.floor.load(lane, self.cells.walls(lane), &self.discs);
            self.floor.set_down(object, &self.loose);
            self.floor.save(lane, &mut self.discs);
        }
        self.nearby.forget();
    }

    fn fingers_strike(&mut self, lane: usize, near: &[(usize, Disc)]) -> bool {
        let fingers = open_fingers(self.poses.get(lane));
        near.iter().any(|&(_, disc)| fingers.iter().any(|finger| finger.cuts(disc)))
    }

    fn fingers_clamp(&mut self, lane: usize, object: usize) -> bool {
        // Fingers that close short of a cylinder's axis, or past it, squeeze it out.
        let ahead = self.poses.get(lane).to_local(self.discs[object].centre.get(lane)).x;
        (FINGER_SPAN[0]..=FINGER_SPAN[1]).contains(&ahead)
    }
}
