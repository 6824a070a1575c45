//! The robots that are anywhere near each other, listed again only when one has strayed (Verlet, 1967).

use er_lanes::{LaneSet, Lanes, Real, Simd, Vec2};

use crate::Pose;

/// Up to this many robots, most pairs are near in some lane, so all are listed once and for all.
const FEW: usize = 100;

pub(super) struct Acquaintances {
    /// How far a robot may stray, and how near a pair must then be to be listed.
    leash: f32,
    range: f32,
    /// Where each was when they were listed, and in which lanes.
    anchors: Vec<Vec2<Lanes>>,
    listed: LaneSet,
    /// For each robot, those before it.
    lists: Vec<Vec<usize>>,
}

impl Acquaintances {
    /// Those of `count` robots, among which are all the pairs that are nearer than `far`.
    pub fn new(count: usize, far: f32) -> Self {
        let leash = if count > FEW { far / 2.0 } else { f32::INFINITY };
        Self {
            leash,
            range: (far + 2.0 * leash) * 1.01,
            anchors: vec![Vec2::default(); count],
            listed: LaneSet::NONE,
            lists: vec![Vec::new(); count],
        }
    }

    /// Those before `robot`, in order.
    #[inline]
    pub fn of(&self, robot: usize) -> &[usize] {
        &self.lists[robot]
    }

    #[inline(always)]
    pub fn keep_up<S: Simd>(&mut self, simd: S, live: LaneSet, poses: &[Pose<Lanes>]) {
        let mut sound = self.listed;
        for (pose, anchor) in poses.iter().zip(&self.anchors) {
            let strayed = (pose.position.load(simd) - anchor.load(simd)).length_squared();
            sound = sound & strayed.below(strayed.constant(self.leash * self.leash)).lanes();
        }
        if (live - sound).is_empty() {
            return;
        }
        self.listed = live;
        for (robot, (pose, list)) in poses.iter().zip(&mut self.lists).enumerate() {
            let centre = pose.position.load(simd);
            self.anchors[robot].store(centre);
            list.clear();
            for (other, anchor) in self.anchors[..robot].iter().enumerate() {
                let apart = (anchor.load(simd) - centre).length_squared();
                if !(apart.below(apart.constant(self.range * self.range)).lanes() & live).is_empty()
                {
                    list.push(other);
                }
            }
        }
    }
}
