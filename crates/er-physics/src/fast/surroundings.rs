//! What is within one robot's reach, found in two steps: the obstacles of its cell, and then those that it can meet now.

use std::sync::Arc;

use er_lanes::{LANES, LaneSet, Lanes, Real, Simd, Vec2, Wide};

use super::cells::Cells;
use super::contact::Obstacles;
use super::nearby::{Candidate, Slots};
use crate::bodies::Bodies;
use crate::geometry::Segment;
use crate::walls::Walls;
use crate::{Disc, bins};

/// A robot's cell among many objects goes this many times its reach to each side of where it entered.
const CELL: f32 = 1.5;
/// So the objects that matter in it are within this many of its middle.
const CATCHMENT: f32 = CELL * 1.42 + 1.0;

#[derive(Default)]
pub(super) struct Surroundings {
    /// Where the robot was when it looked around, and how far its fans reach.
    pub area: Disc<Lanes>,
    /// All the walls of each lane.
    pub all_walls: [Arc<Walls>; LANES],
    wall_cells: Cells<Segment<Lanes>>,
    object_cells: Cells<Disc<Lanes>>,
    pub walls: Slots<Segment<Lanes>>,
    pub objects: Slots<Disc<Lanes>>,
    candidates: Vec<Candidate>,
    found: Vec<usize>,
}

impl Surroundings {
    pub fn reset(&mut self, lane: usize, reach: f32, walls: &Arc<Walls>) {
        self.area.radius[lane] = reach;
        self.object_cells.forget(lane);
        if !Arc::ptr_eq(&self.all_walls[lane], walls) {
            self.all_walls[lane] = walls.clone();
            self.wall_cells.forget(lane);
        }
    }

    #[inline]
    pub fn obstacles(&self) -> Obstacles<'_, Lanes> {
        Obstacles { walls: self.walls.get(), discs: self.objects.get() }
    }

    /// Finds what overlaps an `area`, which is no wider than the reach.
    #[inline(always)]
    pub fn look<S: Simd>(&mut self, live: LaneSet, area: Disc<Wide<S>>, bodies: &Bodies) {
        self.area.centre.store(area.centre);
        for lane in self.wall_cells.left_by(area.radius.token(), &self.area.centre) & live {
            self.list_walls(lane);
        }
        self.walls.gather(live, area, self.wall_cells.get(), &mut self.candidates);
        self.find_objects(live, area, bodies);
    }

    /// Finds the objects again, once some have moved.
    #[inline(always)]
    pub fn look_again<S: Simd>(&mut self, simd: S, live: LaneSet, bodies: &Bodies) {
        let area =
            Disc { centre: self.area.centre.load(simd), radius: self.area.radius.load(simd) };
        self.find_objects(live, area, bodies);
    }

    /// Notes that an object has come to a `place`, or left it.
    pub fn disturb(&mut self, lane: usize, place: Disc) {
        let catchment = Disc {
            centre: self.object_cells.middle(lane),
            radius: self.area.radius[lane] * CATCHMENT,
        };
        if catchment.is_within(0.001, place) {
            self.object_cells.forget(lane);
        }
    }

    #[inline(always)]
    fn find_objects<S: Simd>(&mut self, live: LaneSet, area: Disc<Wide<S>>, bodies: &Bodies) {
        let mut objects = &bodies.objects[..];
        if objects.len() > bins::FEW {
            for lane in self.object_cells.left_by(area.radius.token(), &self.area.centre) & live {
                self.list_objects(lane, bodies);
            }
            objects = self.object_cells.get();
        }
        self.objects.gather(live, area, objects, &mut self.candidates);
    }

    #[inline(never)]
    fn list_walls(&mut self, lane: usize) {
        let cell = self.all_walls[lane].cell(self.area.centre.get(lane));
        self.wall_cells.enter(lane, [cell.low, cell.high], cell.segments.iter().copied());
    }

    #[inline(never)]
    fn list_objects(&mut self, lane: usize, bodies: &Bodies) {
        let Disc { centre, radius } = self.area.get(lane);
        bodies.find(lane, Disc { centre, radius: radius * CATCHMENT }, &mut self.found);
        let (corner, found) = (Vec2::new(radius, radius) * CELL, self.found.iter());
        self.object_cells.enter(
            lane,
            [centre - corner, centre + corner],
            found.map(|&object| bodies.objects[object].get(lane)),
        );
    }
}
