//! The `fast` engine: sixteen worlds of discs and segments, in vector lanes.
//!
//! Bodies have no momentum. A robot follows its arc and is then slid out of whatever it overlaps.
//! Each lane first picks the few obstacles within its reach; short rays and contacts test those
//! alone.

mod cells;
mod contact;
mod crowd;
mod nearby;
mod packs;
mod panorama;
mod pushing;
mod rays;

use er_lanes::{LaneSet, Lanes, Real, Simd, Vec2, Wide, dispatch};

use self::cells::Cells;
use self::crowd::Crowd;
use self::nearby::{Candidate, Nearby};
pub(crate) use self::packs::Packs;
use self::panorama::Panorama;
use self::pushing::Floor;
use self::rays::View;
use crate::engine::{Bodies, Engine, Fan, Gaze, LOOK_BEHIND, NOWHERE, RAYS, Stroke, Touch, reach};
use crate::gripper::{FINGER_SPAN, open_fingers};
use crate::scene::Scene;
use crate::{Disc, ObjectKind, Pose, Setup};

pub(crate) struct Fast {
    bodies: Bodies,
    /// One for each robot.
    surroundings: Vec<Surroundings>,
    /// The lanes in which nothing has moved since those were found.
    fresh: LaneSet,
    /// Only if there are several robots.
    crowd: Option<Crowd>,
    /// The objects that can be pushed.
    loose: Vec<usize>,
    /// Of the objects, and then of the robots.
    shades: Vec<Lanes>,
    candidates: Vec<Candidate>,
    view: View,
    panorama: Panorama,
    floor: Floor,
}

#[derive(Default)]
struct Surroundings {
    longest_fan: f32,
    /// Where the robot was when it looked around, and its [`reach`].
    area: Disc<Lanes>,
    cells: Cells,
    nearby: Nearby,
}

impl Surroundings {
    #[inline(always)]
    fn find_objects<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        objects: &[Disc<Lanes>],
        scratch: &mut Vec<Candidate>,
    ) {
        let area =
            Disc { centre: self.area.centre.load(simd), radius: self.area.radius.load(simd) };
        self.nearby.objects.gather(live, area, objects, scratch);
    }
}

impl Fast {
    pub fn new(setup: &Setup) -> Self {
        let loose =
            setup.object_slots().enumerate().filter(|(_, object)| object.kind != ObjectKind::Fixed);
        let around =
            |(team, _)| Surroundings { longest_fan: setup.longest_fan(team), ..Default::default() };
        let bodies = Bodies::new(setup);
        Self {
            surroundings: setup.members().map(around).collect(),
            fresh: LaneSet::NONE,
            crowd: (bodies.poses.len() > 1).then(|| Crowd::new(setup)),
            loose: loose.map(|(slot, _)| slot).collect(),
            shades: vec![Lanes::ZERO; bodies.objects.len() + bodies.poses.len()],
            bodies,
            candidates: Vec::new(),
            view: View::default(),
            panorama: Panorama::default(),
            floor: Floor::default(),
        }
    }

    /// Finds what is within reach: of the fans too, or else only of a stroke.
    #[inline(always)]
    fn look_around<S: Simd>(&mut self, simd: S, live: LaneSet, for_fans: bool) {
        if (live - self.fresh).is_empty() {
            return;
        }
        for ((own, pose), radius) in
            self.surroundings.iter_mut().zip(&self.bodies.poses).zip(&self.bodies.radii)
        {
            let radius = if for_fans {
                own.area.radius.load(simd)
            } else {
                radius.load(simd) * reach(1.0, 0.0)
            };
            let area = Disc { centre: pose.position.load(simd), radius };
            own.area.centre.store(area.centre);
            let walls = own.cells.follow(simd, live, &pose.position);
            own.nearby.walls.gather(live, area, walls, &mut self.candidates);
            own.nearby.objects.gather(live, area, &self.bodies.objects, &mut self.candidates);
        }
        if let Some(crowd) = &mut self.crowd {
            crowd.find_pairs(live, &self.bodies);
        }
        self.fresh = live;
    }

    #[inline(always)]
    fn drive_lanes<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        strokes: &[Stroke],
        touches: &mut [Touch],
    ) {
        self.look_around(simd, live, false);
        self.fresh = LaneSet::NONE;
        let mut have_objects_moved = false;
        for (robot, (stroke, touch)) in strokes.iter().zip(&mut *touches).enumerate() {
            let (own, pose) = (&mut self.surroundings[robot], &mut self.bodies.poses[robot]);
            if have_objects_moved {
                own.find_objects(simd, live, &self.bodies.objects, &mut self.candidates);
            }
            let start = Pose::<Wide<S>>::read(simd, pose);
            let target = start.after(stroke.travel.load(simd), stroke.turn.load(simd));
            let body =
                Disc { centre: target.position, radius: self.bodies.radii[robot].load(simd) };
            let (position, touched) =
                own.nearby.obstacles().slide(start.position, body, live.mask(simd));
            pose.position.store(position);
            pose.heading.store(target.heading);

            let touched = touched.lanes();
            touch.anything |= touched;
            if !self.loose.is_empty() && !touched.is_empty() {
                let mut targets = Vec2::<Lanes>::default();
                targets.store(target.position);
                for lane in touched {
                    have_objects_moved |= self.push(lane, robot, targets.get(lane));
                }
            }
        }
        if let Some(crowd) = &mut self.crowd {
            for own in self.surroundings.iter_mut().filter(|_| have_objects_moved) {
                own.find_objects(simd, live, &self.bodies.objects, &mut self.candidates);
            }
            crowd.jostle(live, &mut self.bodies, &self.surroundings, touches);
        }
    }

    /// If a robot met a loose object, does its stroke again and lets the object give way.
    fn push(&mut self, lane: usize, robot: usize, target: Vec2) -> bool {
        let (own, bodies) = (&self.surroundings[robot], &mut self.bodies);
        let body = Disc { centre: target, radius: bodies.radii[robot][lane] };
        let meets = |&object: &usize| body.is_within(0.0, bodies.objects[object].get(lane));
        let has_met = self.loose.iter().any(meets);
        if has_met {
            self.floor.load(lane, own.cells.walls(lane), bodies, Some(robot));
            let end = self.floor.advance(own.area.centre.get(lane), body, &self.loose);
            bodies.poses[robot].position.set(lane, end);
            self.floor.save(lane, &mut bodies.objects);
        }
        has_met
    }

    #[inline(always)]
    fn cast_lanes<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        robot: usize,
        fans: &[Fan],
        distances: &mut [[Lanes; RAYS]],
    ) {
        self.look_around(simd, live, true);
        let nearby = &self.surroundings[robot].nearby;
        let robots = match &mut self.crowd {
            Some(crowd) => crowd.around(simd, robot),
            None => &[],
        };
        let pose = Pose::read(simd, &self.bodies.poses[robot]);
        self.view.face(pose, nearby.walls.get(), [nearby.objects.get(), robots]);
        self.view.cast(self.bodies.radii[robot].load(simd) * -LOOK_BEHIND, fans, distances);
    }

    #[inline(always)]
    fn look_lanes<S: Simd>(&mut self, simd: S, live: LaneSet, robot: usize, gaze: &mut Gaze) {
        let Bodies { poses, radii, objects } = &self.bodies;
        for lane in live {
            let packs = self.surroundings[robot].cells.walls(lane).packs();
            self.panorama.see_walls(simd, packs, poses[robot].get(lane), lane, gaze);
        }
        let pose = Pose::<Wide<S>>::read(simd, &poses[robot]);
        let objects = objects.iter().map(|object| (&object.centre, &object.radius));
        let discs = objects.chain(poses.iter().map(|pose| &pose.position).zip(radii));
        let own = self.shades.len() - poses.len() + robot;
        for (index, ((centre, radius), shade)) in discs.zip(&self.shades).enumerate() {
            let (offset, limit) =
                (centre.load(simd) - pose.position, radius.load(simd) + gaze.range);
            let in_range = offset.length_squared().below(limit * limit).lanes() & live;
            if index != own && !in_range.is_empty() {
                let mut seen = Disc { centre: Vec2::default(), radius: *radius };
                seen.centre.store(offset.seen_along(pose.heading));
                for lane in in_range {
                    panorama::see_disc(simd, seen.get(lane), shade[lane], &mut gaze.sheaves[lane]);
                }
            }
        }
    }
}

impl Engine for Fast {
    fn reset(&mut self, lane: usize, scene: &Scene) {
        self.bodies.reset(lane, scene);
        for (own, start) in self.surroundings.iter_mut().zip(&scene.robots) {
            own.area.radius[lane] = reach(start.chassis.radius, own.longest_fan);
            own.cells.reset(lane, &scene.walls);
        }
        let (of_objects, of_robots) = self.shades.split_at_mut(scene.cylinders.len());
        of_objects.iter_mut().zip(&scene.cylinders).for_each(|(cell, own)| cell[lane] = own.shade);
        of_robots
            .iter_mut()
            .zip(&scene.robots)
            .for_each(|(cell, own)| cell[lane] = own.chassis.shade);
        if let Some(crowd) = &mut self.crowd {
            crowd.reset(lane, scene);
        }
        self.fresh = LaneSet::NONE;
    }

    fn bodies(&self) -> &Bodies {
        &self.bodies
    }

    fn teleport(&mut self, lane: usize, robot: usize, pose: Pose) {
        self.bodies.poses[robot].set(lane, pose);
        self.fresh = LaneSet::NONE;
    }

    fn drive(&mut self, live: LaneSet, strokes: &[Stroke], touches: &mut [Touch]) {
        dispatch!(simd => self.drive_lanes(simd, live, strokes, touches));
    }

    fn cast(&mut self, live: LaneSet, robot: usize, fans: &[Fan], distances: &mut [[Lanes; RAYS]]) {
        dispatch!(simd => self.cast_lanes(simd, live, robot, fans, distances));
    }

    fn look(&mut self, live: LaneSet, robot: usize, gaze: &mut Gaze) {
        dispatch!(simd => self.look_lanes(simd, live, robot, gaze));
    }

    fn put(&mut self, lane: usize, object: usize, centre: Option<Vec2>) {
        self.bodies.objects[object].centre.set(lane, centre.unwrap_or(NOWHERE));
        if centre.is_some() {
            self.floor.load(lane, self.surroundings[0].cells.walls(lane), &self.bodies, None);
            self.floor.set_down(object, &self.loose);
            self.floor.save(lane, &mut self.bodies.objects);
        }
        self.fresh = LaneSet::NONE;
    }

    fn fingers_strike(&mut self, lane: usize, robot: usize, near: &[Disc]) -> bool {
        let fingers = open_fingers(self.bodies.poses[robot].get(lane));
        near.iter().any(|&disc| fingers.iter().any(|finger| finger.cuts(disc)))
    }

    fn fingers_clamp(&mut self, lane: usize, robot: usize, object: usize) -> bool {
        // Fingers that close short of a cylinder's axis, or past it, squeeze it out.
        let centre = self.bodies.objects[object].centre.get(lane);
        let ahead = self.bodies.poses[robot].get(lane).to_local(centre).x;
        (FINGER_SPAN[0]..=FINGER_SPAN[1]).contains(&ahead)
    }
}
