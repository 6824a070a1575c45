//! The obstacles within each lane's reach, packed into as few slots as the busiest lane needs.
//!
//! A lane that needs fewer finds one of its own out-of-reach obstacles in each spare slot. That
//! is harmless, so the kernels need no masks.

use er_lanes::{LaneSet, Lanes, Mask, Real, Simd, Wide};

use crate::Disc;
use crate::geometry::Segment;

/// An obstacle in each lane.
pub(super) trait Slot: Copy + Default {
    type Plain;

    fn get(&self, lane: usize) -> Self::Plain;
    fn set(&mut self, lane: usize, value: Self::Plain);
    fn overlaps<S: Simd>(&self, disc: Disc<Wide<S>>) -> Mask<S>;
    fn copy_where<S: Simd>(&mut self, simd: S, mask: Mask<S>, from: &Self);
}

impl Slot for Segment<Lanes> {
    type Plain = Segment;

    #[inline]
    fn get(&self, lane: usize) -> Segment {
        let inverse_length_squared = self.inverse_length_squared[lane];
        Segment { start: self.start.get(lane), end: self.end.get(lane), inverse_length_squared }
    }

    #[inline]
    fn set(&mut self, lane: usize, wall: Segment) {
        self.start.set(lane, wall.start);
        self.end.set(lane, wall.end);
        self.inverse_length_squared[lane] = wall.inverse_length_squared;
    }

    #[inline(always)]
    fn overlaps<S: Simd>(&self, disc: Disc<Wide<S>>) -> Mask<S> {
        let offset = Segment::read(disc.radius.token(), self).offset_to(disc.centre);
        offset.length_squared().below(disc.radius * disc.radius)
    }

    #[inline(always)]
    fn copy_where<S: Simd>(&mut self, simd: S, mask: Mask<S>, from: &Self) {
        self.start.store_where(mask, from.start.load(simd));
        self.end.store_where(mask, from.end.load(simd));
        self.inverse_length_squared.store_where(mask, from.inverse_length_squared.load(simd));
    }
}

impl Slot for Disc<Lanes> {
    type Plain = Disc;

    #[inline]
    fn get(&self, lane: usize) -> Disc {
        Disc { centre: self.centre.get(lane), radius: self.radius[lane] }
    }

    #[inline]
    fn set(&mut self, lane: usize, disc: Disc) {
        self.centre.set(lane, disc.centre);
        self.radius[lane] = disc.radius;
    }

    #[inline(always)]
    fn overlaps<S: Simd>(&self, disc: Disc<Wide<S>>) -> Mask<S> {
        let simd = disc.radius.token();
        let both = disc.radius + self.radius.load(simd);
        (self.centre.load(simd) - disc.centre).length_squared().below(both * both)
    }

    #[inline(always)]
    fn copy_where<S: Simd>(&mut self, simd: S, mask: Mask<S>, from: &Self) {
        self.centre.store_where(mask, from.centre.load(simd));
        self.radius.store_where(mask, from.radius.load(simd));
    }
}

#[derive(Default)]
struct Slots<T> {
    slots: Vec<T>,
    /// The lanes that use each slot.
    filled: Vec<LaneSet>,
}

impl<T: Slot> Slots<T> {
    #[inline(always)]
    fn gather<S: Simd>(&mut self, live: LaneSet, around: Disc<Wide<S>>, all: &[T]) {
        let simd = around.radius.token();
        self.slots.clear();
        self.filled.clear();
        for obstacle in all {
            let mut waiting = obstacle.overlaps(around).lanes() & live;
            for (slot, filled) in self.slots.iter_mut().zip(&mut self.filled) {
                let taking = waiting - *filled;
                slot.copy_where(simd, taking.mask(simd), obstacle);
                *filled |= taking;
                waiting = waiting - taking;
            }
            if !waiting.is_empty() {
                self.slots.push(*obstacle);
                self.filled.push(waiting);
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Nearby {
    walls: Slots<Segment<Lanes>>,
    discs: Slots<Disc<Lanes>>,
    /// The lanes for which the slots are up to date.
    fresh: LaneSet,
}

impl Nearby {
    /// Notes that something has moved.
    #[inline]
    pub fn forget(&mut self) {
        self.fresh = LaneSet::NONE;
    }

    /// Brings the slots up to date with what overlaps `around`.
    #[inline(always)]
    pub fn refresh<S: Simd>(
        &mut self,
        live: LaneSet,
        around: Disc<Wide<S>>,
        walls: &[Segment<Lanes>],
        discs: &[Disc<Lanes>],
    ) {
        if !(live - self.fresh).is_empty() {
            self.walls.gather(live, around, walls);
            self.discs.gather(live, around, discs);
            self.fresh = live;
        }
    }

    #[inline]
    pub fn walls(&self) -> &[Segment<Lanes>] {
        &self.walls.slots
    }

    #[inline]
    pub fn discs(&self) -> &[Disc<Lanes>] {
        &self.discs.slots
    }
}
