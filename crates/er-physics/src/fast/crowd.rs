//! Robots that are near each other: finding them, and letting them push.
//!
//! Every robot first moves as if it were alone. Two that then overlap are moved apart, the lighter
//! one further. Each slides along walls and objects as it goes, and the other makes up whatever it
//! could not give. Any that are still jammed after a few rounds go back to where they started.

use er_lanes::{LaneSet, Lanes, Mask, Real, Simd, Vec2, Wide, dispatch};

use super::acquaintances::Acquaintances;
use super::nearby::{Candidate, Slots};
use super::surroundings::Surroundings;
use crate::bodies::Bodies;
use crate::engine::{Touch, reach};
use crate::scene::Scene;
use crate::{Disc, Setup};

const ROUNDS: usize = 6;
/// The overlap that is not worth another round, as a share of the two radii together.
const SLOP: f32 = 0.004;
/// The overlap that may be left, likewise.
const JAMMED: f32 = 0.02;

/// Two robots, and the lanes in which they may be within reach of each other.
#[derive(Clone, Copy, Default)]
struct Pair {
    robots: [usize; 2],
    lanes: LaneSet,
}

pub(super) struct Crowd {
    /// Robots whose centres are further apart than this are out of each other's reach.
    far: f32,
    masses: Vec<Lanes>,
    /// Where the robots were when the pairs were found.
    hulls: Vec<Disc<Lanes>>,
    acquaintances: Acquaintances,
    pairs: Vec<Pair>,
    /// Scratch: those that overlap.
    contacts: Vec<Pair>,
    /// The same pairs, for each robot.
    neighbours: Vec<Vec<Candidate>>,
    /// The lanes in which each robot was moved in the last round, and in this one.
    moved: Vec<[LaneSet; 2]>,
    scratch: Vec<Candidate>,
    slots: Slots<Disc<Lanes>>,
}

/// How two robots overlap.
struct Overlap<S: Simd> {
    /// The unit vector from the second to the first.
    apart: Vec2<Wide<S>>,
    depth: Wide<S>,
}

impl Crowd {
    pub fn new(setup: &Setup) -> Self {
        let count = setup.robot_count();
        let radii = || setup.robots.iter().map(|robot| robot.body.radius.high);
        let reaches = radii().enumerate().map(|(team, own)| reach(own, setup.longest_fan(team)));
        let widest = radii().fold(0.0, f32::max);
        // A third can push a robot as far as its radius, so two that are two radii from touching may yet meet.
        let far =
            reaches.fold(0.0, f32::max).max(if count > 2 { 3.04 * widest } else { 0.0 }) + widest;
        Self {
            far,
            acquaintances: Acquaintances::new(count, far),
            masses: vec![Lanes::ZERO; count],
            hulls: vec![Disc::default(); count],
            pairs: Vec::new(),
            contacts: Vec::new(),
            neighbours: vec![Vec::new(); count],
            moved: vec![Default::default(); count],
            scratch: Vec::new(),
            slots: Slots::default(),
        }
    }

    pub fn reset(&mut self, lane: usize, scene: &Scene) {
        for (robot, start) in scene.robots.iter().enumerate() {
            self.masses[robot][lane] = start.chassis.mass;
            self.hulls[robot].radius[lane] = start.chassis.radius;
        }
    }

    #[inline(never)]
    pub fn find_pairs(&mut self, live: LaneSet, bodies: &Bodies) {
        dispatch!(simd => self.compare_all(simd, live, bodies));
    }

    #[inline(always)]
    fn compare_all<S: Simd>(&mut self, simd: S, live: LaneSet, bodies: &Bodies) {
        self.pairs.clear();
        self.scratch.resize(self.hulls.len(), Default::default());
        self.acquaintances.keep_up(simd, live, &bodies.poses);
        let far = live.mask(simd).number() * (self.far * self.far);
        for (robot, pose) in bodies.poses.iter().enumerate() {
            let (centre, mut count) = (pose.position.load(simd), 0);
            self.hulls[robot].centre.store(centre);
            let near = &mut self.scratch[..];
            for &other in self.acquaintances.of(robot) {
                let lanes = (self.hulls[other].centre.load(simd) - centre)
                    .length_squared()
                    .below(far)
                    .lanes();
                near[count] = (other, lanes);
                count += usize::from(!lanes.is_empty());
            }
            self.neighbours[robot].clear();
            self.neighbours[robot].extend_from_slice(&self.scratch[..count]);
            for &(other, lanes) in &self.scratch[..count] {
                self.neighbours[other].push((robot, lanes));
                self.pairs.push(Pair { robots: [other, robot], lanes });
            }
        }
    }

    /// Slots that include every other robot within the reach of this one.
    #[inline(always)]
    pub fn around<S: Simd>(&mut self, simd: S, robot: usize) -> &Slots<Disc<Lanes>> {
        self.scratch.clone_from(&self.neighbours[robot]);
        self.slots.pack(simd, &self.hulls, &mut self.scratch);
        &self.slots
    }

    /// Parts the robots that have moved into each other since the pairs were found.
    #[inline(never)]
    pub fn jostle(
        &mut self,
        live: LaneSet,
        bodies: &mut Bodies,
        around: &[Surroundings],
        touches: &mut [Touch],
    ) {
        dispatch!(simd => self.part_all(simd, live, bodies, around, touches));
    }

    #[inline(always)]
    fn part_all<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        bodies: &mut Bodies,
        around: &[Surroundings],
        touches: &mut [Touch],
    ) {
        self.moved.fill([live, LaneSet::NONE]);
        for round in 0.. {
            let slop = if round == 0 {
                0.0
            } else if round < ROUNDS {
                SLOP
            } else {
                JAMMED
            };
            let count = self.find_contacts(simd, bodies, slop);
            for &Pair { robots: [a, b], lanes } in &self.contacts[..count] {
                for robot in [a, b] {
                    touches[robot].anything |= lanes;
                    touches[robot].robot |= lanes;
                }
                if round < ROUNDS {
                    let masses = [self.masses[a].load(simd), self.masses[b].load(simd)];
                    part(lanes, [a, b], masses, bodies, around, touches);
                    self.moved[a][1] |= lanes;
                    self.moved[b][1] |= lanes;
                } else {
                    for robot in [a, b] {
                        self.moved[robot][1] |= go_back(
                            simd,
                            lanes,
                            &mut bodies.poses[robot].position,
                            &self.hulls[robot],
                        );
                    }
                }
            }
            self.moved.iter_mut().for_each(|moved| *moved = [moved[1], LaneSet::NONE]);
            if self.moved.iter().all(|moved| moved[0].is_empty()) {
                return;
            }
        }
    }

    /// Lists the pairs that have just moved and overlap by more than `slop`, and counts them.
    #[inline(always)]
    fn find_contacts<S: Simd>(&mut self, simd: S, bodies: &Bodies, slop: f32) -> usize {
        self.contacts.resize(self.contacts.len().max(self.pairs.len()), Pair::default());
        let (contacts, mut stirred, mut count) = (&mut self.contacts[..], 0, 0);
        for &Pair { robots, lanes } in &self.pairs {
            let lanes = lanes & (self.moved[robots[0]][0] | self.moved[robots[1]][0]);
            contacts[stirred] = Pair { robots, lanes };
            stirred += usize::from(!lanes.is_empty());
        }
        for at in 0..stirred {
            let Pair { robots, lanes } = contacts[at];
            let lanes = lanes & overlapping(simd, bodies, robots, slop).lanes();
            contacts[count] = Pair { robots, lanes };
            count += usize::from(!lanes.is_empty());
        }
        count
    }
}

/// Where two robots overlap by more than the share `slop` of their radii.
#[inline(always)]
fn overlapping<S: Simd>(simd: S, bodies: &Bodies, [a, b]: [usize; 2], slop: f32) -> Mask<S> {
    let offset = bodies.poses[a].position.load(simd) - bodies.poses[b].position.load(simd);
    let least = (bodies.radii[a].load(simd) + bodies.radii[b].load(simd)) * (1.0 - slop);
    offset.length_squared().below(least * least)
}

#[inline(always)]
fn overlap<S: Simd>(simd: S, bodies: &Bodies, [a, b]: [usize; 2]) -> Overlap<S> {
    let offset = bodies.poses[a].position.load(simd) - bodies.poses[b].position.load(simd);
    let distance = offset.length().greater(Wide::splat(simd, 1e-9));
    let depth = bodies.radii[a].load(simd) + bodies.radii[b].load(simd) - distance;
    Overlap { apart: offset * (distance.constant(1.0) / distance), depth }
}

/// Moves the first robot by its share of the overlap and the second by the rest. If the second is
/// stopped, the first makes way again.
#[inline(always)]
fn part<S: Simd>(
    mut lanes: LaneSet,
    [a, b]: [usize; 2],
    masses: [Wide<S>; 2],
    bodies: &mut Bodies,
    around: &[Surroundings],
    touches: &mut [Touch],
) {
    let simd = masses[0].token();
    let mut share = masses[1] / (masses[0] + masses[1]);
    for (turn, [robot, other]) in [[a, b], [b, a], [a, b]].into_iter().enumerate() {
        let Overlap { apart, depth } = overlap(simd, bodies, [robot, other]);
        let (own, radius) = (&around[robot], bodies.radii[robot].load(simd));
        let (start, position) = (own.area.centre.load(simd), &mut bodies.poses[robot].position);
        let pushed = position.load(simd) + apart * (depth * share).greater(depth.constant(0.0));
        // Pushes add up. Further than this from its start, a robot could cross a wall.
        let moves =
            lanes.mask(simd) & (pushed - start).length_squared().below(radius * radius * 0.5);
        let (end, touched) = own.obstacles().slide(start, Disc { centre: pushed, radius }, moves);
        position.store(Vec2::select(moves, end, position.load(simd)));
        touches[robot].anything |= touched.lanes();
        share = share.constant(1.0);
        if turn == 1 {
            lanes = lanes & (touched | !moves).lanes();
            if lanes.is_empty() {
                return;
            }
        }
    }
}

/// Returns the lanes in which that moved it.
#[inline(always)]
fn go_back<S: Simd>(
    simd: S,
    lanes: LaneSet,
    position: &mut Vec2<Lanes>,
    start: &Disc<Lanes>,
) -> LaneSet {
    let (now, start) = (position.load(simd), start.centre.load(simd));
    position.store(Vec2::select(lanes.mask(simd), start, now));
    lanes - (now.x.equals(start.x) & now.y.equals(start.y)).lanes()
}
