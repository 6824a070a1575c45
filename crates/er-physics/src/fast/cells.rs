//! The obstacles round each lane's robot, copied only when it leaves the cell for which they were listed.

use er_lanes::{LANES, LaneSet, Lanes, Real, Simd, Vec2};

use super::nearby::Slot;

#[derive(Default)]
pub(super) struct Cells<T> {
    /// The corners of each lane's cell.
    low: Vec2<Lanes>,
    high: Vec2<Lanes>,
    slots: Vec<T>,
    /// How many slots each lane fills, and the most of those.
    filled: [usize; LANES],
    most_filled: usize,
}

impl<T: Slot> Cells<T> {
    #[inline]
    pub fn get(&self) -> &[T] {
        &self.slots[..self.most_filled]
    }

    /// The lanes that must [`enter`](Self::enter) a cell, since their `positions` are outside their own.
    #[inline(always)]
    pub fn left_by<S: Simd>(&self, simd: S, positions: &Vec2<Lanes>) -> LaneSet {
        let at = positions.load(simd);
        let (above, below) = (at - self.low.load(simd), self.high.load(simd) - at);
        let margin = above.x.lesser(above.y).lesser(below.x.lesser(below.y));
        margin.below(margin.constant(0.0)).lanes()
    }

    /// Leaves a `lane` with no cell.
    pub fn forget(&mut self, lane: usize) {
        self.low.x[lane] = f32::INFINITY;
    }

    /// Gives a `lane` the cell between two corners, and all the `obstacles` that can be reached from it.
    pub fn enter(
        &mut self,
        lane: usize,
        [low, high]: [Vec2; 2],
        obstacles: impl ExactSizeIterator<Item = T::One>,
    ) {
        self.low.set(lane, low);
        self.high.set(lane, high);

        let count = obstacles.len();
        while self.slots.len() < count {
            let empty = self.slots.push_mut(T::default());
            LaneSet::ALL.for_each(|lane| empty.fill(lane, T::NONE));
        }
        for (slot, obstacle) in self.slots.iter_mut().zip(obstacles) {
            slot.fill(lane, obstacle);
        }
        for slot in self.slots.iter_mut().take(self.filled[lane]).skip(count) {
            slot.fill(lane, T::NONE);
        }
        self.filled[lane] = count;
        self.most_filled = self.filled.into_iter().max().unwrap_or(0);
    }

    /// About the middle of a `lane`'s cell, if it has one.
    pub fn middle(&self, lane: usize) -> Vec2 {
        (self.low.get(lane) + self.high.get(lane)) * 0.5
    }
}
