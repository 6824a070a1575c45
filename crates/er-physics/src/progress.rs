//! How far robots have got: waypoints reached in order, and tiles visited.

use std::collections::HashSet;
use std::f32::consts::SQRT_2;
use std::sync::Arc;

use er_lanes::{LANES, LaneSet, Lanes, Real, Simd, Vec2, Wide};

use crate::landmarks::Area;
use crate::scene::Scene;
use crate::{Disc, Pose, Setup, State, TileKind};

/// The world's route, and where each robot is on it.
pub(crate) struct Route {
    /// The index of each of its zones.
    zones: Vec<usize>,
    /// For each robot and each of those, the lanes in which that is its next waypoint.
    awaited: Vec<Vec<LaneSet>>,
}

impl Route {
    pub fn new(setup: &Setup) -> Option<Self> {
        let world = &setup.world;
        let zones: Vec<_> = world.route.iter().filter_map(|name| world.zone_index(name)).collect();
        let awaited = vec![vec![LaneSet::NONE; zones.len()]; setup.robot_count()];
        (!zones.is_empty()).then_some(Self { zones, awaited })
    }

    pub fn reset(&mut self, lane: usize) {
        for awaited in &mut self.awaited {
            awaited.iter_mut().enumerate().for_each(|(leg, lanes)| lanes.set(lane, leg == 0));
        }
    }

    #[inline(always)]
    pub fn observe<S: Simd>(
        &mut self,
        simd: S,
        poses: &[Pose<Lanes>],
        zones: &[Area],
        signals: &mut [Lanes],
    ) {
        for (robot, (pose, awaited)) in poses.iter().zip(&mut self.awaited).enumerate() {
            let (mut arrived, mut from_last_leg) = (LaneSet::NONE, LaneSet::NONE);
            for (&zone, lanes) in self.zones.iter().zip(&mut *awaited) {
                let here = *lanes & zones[zone].contains(pose.position.load(simd)).lanes();
                *lanes = (*lanes - here) | from_last_leg;
                (arrived, from_last_leg) = (arrived | here, here);
            }
            awaited[0] |= from_last_leg;
            let reached = &mut signals[State::Waypoints.index(robot)];
            reached.store(reached.load(simd) + arrived.mask(simd).number());
        }
    }
}

/// The squares of the floor that any robot's centre has been on.
pub(crate) struct Tiles {
    side: f32,
    counted: TileKind,
    /// The lower-left corner of the one that each robot is on.
    corners: Vec<Vec2<Lanes>>,
    visited: [HashSet<[i32; 2]>; LANES],
}

impl Tiles {
    pub fn new(setup: &Setup) -> Option<Self> {
        let corners = vec![Vec2::default(); setup.robot_count()];
        let (side, counted) = (setup.world.tile?.high, setup.world.tiles);
        Some(Self { side, counted, corners, visited: Default::default() })
    }

    pub fn reset(
        &mut self,
        lane: usize,
        scene: &Scene,
        poses: &[Pose<Lanes>],
        signals: &mut [Lanes],
    ) {
        self.visited[lane].clear();
        for (robot, pose) in poses.iter().enumerate() {
            self.enter(lane, scene, robot, pose.position.get(lane), signals);
        }
    }

    #[inline(always)]
    pub fn observe<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        scenes: &[Arc<Scene>; LANES],
        poses: &[Pose<Lanes>],
        signals: &mut [Lanes],
    ) {
        let zero = Wide::splat(simd, 0.0);
        for (robot, pose) in poses.iter().enumerate() {
            let within = pose.position.load(simd) - self.corners[robot].load(simd);
            let is_on = zero.at_most(within.x.lesser(within.y))
                & within.x.greater(within.y).below(zero + self.side);
            for lane in live - is_on.lanes() {
                self.enter(lane, &scenes[lane], robot, pose.position.get(lane), signals);
            }
        }
    }

    fn enter(
        &mut self,
        lane: usize,
        scene: &Scene,
        robot: usize,
        position: Vec2,
        signals: &mut [Lanes],
    ) {
        let [column, row] =
            [position.x, position.y].map(|coordinate| (coordinate / self.side).floor());
        let corner = Vec2::new(column, row) * self.side;
        self.corners[robot].set(lane, corner);
        if self.visited[lane].insert([column as i32, row as i32])
            && (self.counted == TileKind::All || self.touches_a_wall(scene, corner))
        {
            signals[State::Visited.index(robot)][lane] += 1.0;
        }
    }

    /// A wall touches a tile unless it lies wholly beyond one side, or the tile wholly to one side
    /// of it.
    fn touches_a_wall(&self, scene: &Scene, corner: Vec2) -> bool {
        // A wall along a side, or through a corner, must count however it is rounded.
        let half = self.side * 0.501;
        let centre = corner + Vec2::new(self.side, self.side) * 0.5;
        scene.walls.around(Disc { centre, radius: half * SQRT_2 }).iter().any(|wall| {
            let (middle, along) =
                ((wall.start + wall.end) * 0.5 - centre, (wall.end - wall.start) * 0.5);
            middle.x.abs() <= half + along.x.abs()
                && middle.y.abs() <= half + along.y.abs()
                && (middle.x * along.y - middle.y * along.x).abs()
                    <= half * (along.x.abs() + along.y.abs())
        })
    }
}
