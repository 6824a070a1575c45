//! Where everything that can move is, in every lane.

use er_lanes::{LANES, Lanes, Vec2};

use crate::bins::Bins;
use crate::scene::Scene;
use crate::{Disc, Pose, Setup};

/// Where an object waits while it is off the floor: out of everything's reach.
pub(crate) const NOWHERE: Vec2 = Vec2::new(1e9, 1e9);

/// In the order of [`Scene::robots`] and [`Scene::cylinders`].
pub(crate) struct Bodies {
    pub poses: Vec<Pose<Lanes>>,
    pub radii: Vec<Lanes>,
    /// Only [`put`](Self::put) may move these.
    pub objects: Vec<Disc<Lanes>>,
    pub bins: [Bins; LANES],
}

impl Bodies {
    pub fn new(setup: &Setup) -> Self {
        let robots = setup.robot_count();
        Self {
            poses: vec![Pose::default(); robots],
            radii: vec![Lanes::ZERO; robots],
            objects: vec![Disc::default(); setup.object_slots().count()],
            bins: Default::default(),
        }
    }

    pub fn reset(&mut self, lane: usize, scene: &Scene) {
        for (robot, start) in scene.robots.iter().enumerate() {
            self.poses[robot].set(lane, start.pose);
            self.radii[robot][lane] = start.chassis.radius;
        }
        self.bins[lane].clear(scene.size, self.objects.len());
        for (cell, cylinder) in self.objects.iter_mut().zip(&scene.cylinders) {
            let disc = Disc { centre: cylinder.start.unwrap_or(NOWHERE), radius: cylinder.radius };
            cell.set(lane, disc);
            self.bins[lane].add(disc);
        }
    }

    #[inline]
    pub fn put(&mut self, lane: usize, object: usize, centre: Vec2) {
        self.bins[lane].shift(object, self.objects[object].centre.get(lane), centre);
        self.objects[object].centre.set(lane, centre);
    }

    /// Lists, in order, the objects that overlap `area`.
    pub fn find(&self, lane: usize, area: Disc, found: &mut Vec<usize>) {
        found.clear();
        let overlaps = |&object: &usize| area.is_within(0.0, self.objects[object].get(lane));
        self.bins[lane].around(area).filter(overlaps).for_each(|object| found.push(object));
        found.sort_unstable();
    }

    /// An object, if it stands on the floor.
    #[inline]
    pub fn object(&self, lane: usize, object: usize) -> Option<Disc> {
        Some(self.objects[object].get(lane)).filter(|disc| disc.centre != NOWHERE)
    }

    /// The objects that stand on a lane's floor, each with its index.
    pub fn standing(&self, lane: usize) -> impl Iterator<Item = (usize, Disc)> {
        (0..self.objects.len()).filter_map(move |object| Some((object, self.object(lane, object)?)))
    }

    /// A lane's robots, each with its index.
    pub fn hulls(&self, lane: usize) -> impl Iterator<Item = (usize, Disc)> {
        let hull = move |(pose, radius): (&Pose<Lanes>, &Lanes)| Disc {
            centre: pose.position.get(lane),
            radius: radius[lane],
        };
        self.poses.iter().zip(&self.radii).map(hull).enumerate()
    }
}
