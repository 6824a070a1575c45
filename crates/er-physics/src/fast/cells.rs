//! The walls of the grid cell that each lane's robot is in, copied only when it changes cell.

use std::sync::Arc;

use er_lanes::{LANES, LaneSet, Lanes, Real, Simd, Vec2};

use crate::engine::NOWHERE;
use crate::geometry::Segment;
use crate::walls::Walls;

/// What a lane has in the slots that its cell does not fill.
const NO_WALL: Segment = Segment { start: NOWHERE, end: NOWHERE, inverse_length_squared: 0.0 };

#[derive(Default)]
pub(super) struct Cells {
    walls: [Arc<Walls>; LANES],
    /// The corners of each lane's cell.
    low: Vec2<Lanes>,
    high: Vec2<Lanes>,
    slots: Vec<Segment<Lanes>>,
    /// How many slots each lane fills, and the most of those.
    filled: [usize; LANES],
    most_filled: usize,
}

impl Cells {
    pub fn reset(&mut self, lane: usize, walls: &Arc<Walls>) {
        if !Arc::ptr_eq(&self.walls[lane], walls) {
            self.walls[lane] = walls.clone();
            self.low.x[lane] = f32::INFINITY;
        }
    }

    pub fn walls(&self, lane: usize) -> &Arc<Walls> {
        &self.walls[lane]
    }

    /// Slots that include every wall within reach of each live lane's position.
    #[inline(always)]
    pub fn follow<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        positions: &Vec2<Lanes>,
    ) -> &[Segment<Lanes>] {
        let at = positions.load(simd);
        let (above, below) = (at - self.low.load(simd), self.high.load(simd) - at);
        let margin = above.x.lesser(above.y).lesser(below.x.lesser(below.y));
        for lane in margin.below(margin.constant(0.0)).lanes() & live {
            self.enter(lane, positions.get(lane));
        }
        &self.slots[..self.most_filled]
    }

    #[inline(never)]
    fn enter(&mut self, lane: usize, position: Vec2) {
        let cell = self.walls[lane].cell(position);
        self.low.set(lane, cell.low);
        self.high.set(lane, cell.high);

        let count = cell.segments.len();
        while self.slots.len() < count {
            let mut empty = Segment::<Lanes>::default();
            LaneSet::ALL.for_each(|lane| empty.set(lane, NO_WALL));
            self.slots.push(empty);
        }
        for (slot, &wall) in self.slots.iter_mut().zip(cell.segments) {
            slot.set(lane, wall);
        }
        for slot in self.slots.iter_mut().take(self.filled[lane]).skip(count) {
            slot.set(lane, NO_WALL);
        }
        self.filled[lane] = count;
        self.most_filled = self.filled.into_iter().max().unwrap_or(0);
    }
}
