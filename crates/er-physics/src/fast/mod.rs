//! The `fast` engine: sixteen worlds of discs and segments, in vector lanes.
//!
//! Bodies have no momentum. A robot follows its arc and is then slid out of whatever it overlaps.
//! Each lane first picks the few obstacles within its reach; short rays and contacts test those
//! alone.

mod acquaintances;
mod cells;
mod contact;
mod crowd;
mod nearby;
mod packs;
mod panorama;
mod pushing;
mod rays;
mod surroundings;

use er_lanes::{LaneSet, Lanes, Real, Simd, Vec2, Wide, dispatch};

use self::crowd::Crowd;
pub(crate) use self::packs::Packs;
use self::panorama::Panorama;
use self::pushing::Floor;
use self::surroundings::Surroundings;
use crate::bodies::{Bodies, NOWHERE};
use crate::engine::{Engine, Gaze, Stroke, Touch, reach};
use crate::fans::Bank;
use crate::gripper::{FINGER_SPAN, open_fingers};
use crate::scene::Scene;
use crate::{Disc, Pose, Setup};

pub(crate) struct Fast {
    bodies: Bodies,
    /// One for each robot.
    surroundings: Vec<Surroundings>,
    longest_fans: Vec<f32>,
    /// The lanes in which nothing has moved since those were found.
    fresh: LaneSet,
    /// Only if there are several robots.
    crowd: Option<Crowd>,
    /// Of the objects, and then of the robots.
    shades: Vec<Lanes>,
    panorama: Panorama,
    floor: Floor,
}

impl Fast {
    pub fn new(setup: &Setup) -> Self {
        let bodies = Bodies::new(setup);
        Self {
            surroundings: setup.members().map(|_| Surroundings::default()).collect(),
            longest_fans: setup.members().map(|(team, _)| setup.longest_fan(team)).collect(),
            fresh: LaneSet::NONE,
            crowd: (bodies.poses.len() > 1).then(|| Crowd::new(setup)),
            shades: vec![Lanes::ZERO; bodies.objects.len() + bodies.poses.len()],
            bodies,
            panorama: Panorama::default(),
            floor: Floor::new(setup),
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
            own.look(live, Disc { centre: pose.position.load(simd), radius }, &self.bodies);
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
            let own = &mut self.surroundings[robot];
            if have_objects_moved {
                own.look_again(simd, live, &self.bodies);
            }
            let pose = &mut self.bodies.poses[robot];
            let start = Pose::<Wide<S>>::read(simd, pose);
            let target = start.after(stroke.travel.load(simd), stroke.turn.load(simd));
            let body =
                Disc { centre: target.position, radius: self.bodies.radii[robot].load(simd) };
            let (position, touched) = own.obstacles().slide(start.position, body, live.mask(simd));
            pose.position.store(position);
            pose.heading.store(target.heading);

            let touched = touched.lanes();
            touch.anything |= touched;
            if self.floor.has_loose() && !touched.is_empty() {
                let mut targets = Vec2::<Lanes>::default();
                targets.store(target.position);
                for lane in touched {
                    have_objects_moved |= self.push(lane, robot, targets.get(lane));
                }
            }
        }
        if let Some(crowd) = &mut self.crowd {
            for own in self.surroundings.iter_mut().filter(|_| have_objects_moved) {
                own.look_again(simd, live, &self.bodies);
            }
            crowd.jostle(live, &mut self.bodies, &self.surroundings, touches);
        }
    }

    /// If a robot met a loose object, does its stroke again and lets the object give way.
    fn push(&mut self, lane: usize, robot: usize, target: Vec2) -> bool {
        let (own, bodies) = (&self.surroundings[robot], &mut self.bodies);
        let body = Disc { centre: target, radius: bodies.radii[robot][lane] };
        let meets = |object: usize| {
            self.floor.is_loose[object] && body.is_within(0.0, bodies.objects[object].get(lane))
        };
        let has_met = bodies.bins[lane].around(body).any(meets);
        if has_met {
            self.floor.load(lane, body, &own.all_walls[lane], bodies, Some(robot));
            bodies.poses[robot]
                .position
                .set(lane, self.floor.advance(own.area.centre.get(lane), body));
            self.settle(lane);
        }
        has_met
    }

    /// Moves the objects to where the floor has left them.
    fn settle(&mut self, lane: usize) {
        for (object, centre) in self.floor.objects() {
            shift(&mut self.bodies, &mut self.surroundings, lane, object, centre);
        }
    }

    #[inline(always)]
    fn cast_lanes<S: Simd>(&mut self, simd: S, live: LaneSet, robot: usize, banks: &mut [Bank]) {
        self.look_around(simd, live, true);
        let (own, pose) = (&self.surroundings[robot], Pose::read(simd, &self.bodies.poses[robot]));
        rays::clear(banks);
        rays::at_walls::<S>(pose, &self.bodies.radii[robot], &own.walls, banks);
        rays::at_discs(pose, &own.objects, banks);
        if let Some(crowd) = &mut self.crowd {
            rays::at_discs(pose, crowd.around(simd, robot), banks);
        }
    }

    #[inline(always)]
    fn look_lanes<S: Simd>(&mut self, simd: S, live: LaneSet, robot: usize, gaze: &mut Gaze) {
        let Bodies { poses, radii, objects, .. } = &self.bodies;
        for lane in live {
            let packs = self.surroundings[robot].all_walls[lane].packs();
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

/// Moves an `object`, and tells the robots near it.
fn shift(
    bodies: &mut Bodies,
    robots: &mut [Surroundings],
    lane: usize,
    object: usize,
    centre: Vec2,
) {
    let Disc { centre: before, radius } = bodies.objects[object].get(lane);
    if centre != before {
        bodies.put(lane, object, centre);
        for own in robots {
            own.disturb(lane, Disc { centre: before, radius });
            own.disturb(lane, Disc { centre, radius });
        }
    }
}

impl Engine for Fast {
    fn reset(&mut self, lane: usize, scene: &Scene) {
        self.bodies.reset(lane, scene);
        for ((own, start), &fan) in
            self.surroundings.iter_mut().zip(&scene.robots).zip(&self.longest_fans)
        {
            own.reset(lane, reach(start.chassis.radius, fan), &scene.walls);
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

    fn cast(&mut self, live: LaneSet, robot: usize, banks: &mut [Bank]) {
        dispatch!(simd => self.cast_lanes(simd, live, robot, banks));
    }

    fn look(&mut self, live: LaneSet, robot: usize, gaze: &mut Gaze) {
        dispatch!(simd => self.look_lanes(simd, live, robot, gaze));
    }

    fn put(&mut self, lane: usize, object: usize, centre: Option<Vec2>) {
        shift(&mut self.bodies, &mut self.surroundings, lane, object, centre.unwrap_or(NOWHERE));
        if let Some(disc) = self.bodies.object(lane, object) {
            self.floor.load(lane, disc, &self.surroundings[0].all_walls[lane], &self.bodies, None);
            self.floor.set_down(object);
            self.settle(lane);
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
