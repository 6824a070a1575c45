//! The obstacles within each lane's reach, packed into as few slots as the busiest lane needs.
//!
//! A lane that needs fewer finds one of its own out-of-reach obstacles in each spare slot. That
//! is harmless, so the kernels need no masks.

use er_lanes::{LaneSet, Lanes, Mask, Real, Simd, Vec2, Wide};

use crate::Disc;
use crate::geometry::Segment;

/// An obstacle in each lane.
pub(super) trait Slot: Copy + Default {
    type Plain;
    type Loaded<S: Simd>;

    fn get(&self, lane: usize) -> Self::Plain;
    fn set(&mut self, lane: usize, value: Self::Plain);
    fn overlaps<S: Simd>(&self, disc: Disc<Wide<S>>) -> Mask<S>;
    fn read<S: Simd>(simd: S, from: &Self) -> Self::Loaded<S>;
    fn write<S: Simd>(&mut self, value: Self::Loaded<S>);
    fn select<S: Simd>(mask: Mask<S>, yes: Self::Loaded<S>, no: Self::Loaded<S>)
    -> Self::Loaded<S>;
}

impl Slot for Segment<Lanes> {
    type Plain = Segment;
    type Loaded<S: Simd> = Segment<Wide<S>>;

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
        let offset = <Self as Slot>::read(disc.radius.token(), self).offset_to(disc.centre);
        offset.length_squared().below(disc.radius * disc.radius)
    }

    #[inline(always)]
    fn read<S: Simd>(simd: S, from: &Self) -> Segment<Wide<S>> {
        Segment::<Wide<S>>::read(simd, from)
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, wall: Segment<Wide<S>>) {
        self.start.store(wall.start);
        self.end.store(wall.end);
        self.inverse_length_squared.store(wall.inverse_length_squared);
    }

    #[inline(always)]
    fn select<S: Simd>(
        mask: Mask<S>,
        yes: Segment<Wide<S>>,
        no: Segment<Wide<S>>,
    ) -> Segment<Wide<S>> {
        Segment {
            start: Vec2::select(mask, yes.start, no.start),
            end: Vec2::select(mask, yes.end, no.end),
            inverse_length_squared: Wide::select(
                mask,
                yes.inverse_length_squared,
                no.inverse_length_squared,
            ),
        }
    }
}

impl Slot for Disc<Lanes> {
    type Plain = Disc;
    type Loaded<S: Simd> = Disc<Wide<S>>;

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
    fn read<S: Simd>(simd: S, from: &Self) -> Disc<Wide<S>> {
        Disc { centre: from.centre.load(simd), radius: from.radius.load(simd) }
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, disc: Disc<Wide<S>>) {
        self.centre.store(disc.centre);
        self.radius.store(disc.radius);
    }

    #[inline(always)]
    fn select<S: Simd>(mask: Mask<S>, yes: Disc<Wide<S>>, no: Disc<Wide<S>>) -> Disc<Wide<S>> {
        Disc {
            centre: Vec2::select(mask, yes.centre, no.centre),
            radius: Wide::select(mask, yes.radius, no.radius),
        }
    }
}

#[derive(Default)]
struct Slots<T> {
    /// Only the first `used` are current.
    slots: Vec<T>,
    used: usize,
    /// Obstacles, each with the lanes that have yet to find it a slot.
    waiting: Vec<(usize, LaneSet)>,
}

impl<T: Slot> Slots<T> {
    #[inline(always)]
    fn gather<S: Simd>(&mut self, live: LaneSet, around: Disc<Wide<S>>, all: &[T]) {
        let simd = around.radius.token();
        if self.waiting.len() < all.len() {
            self.waiting.resize(all.len(), Default::default());
        }
        let mut count = 0;
        for (index, obstacle) in all.iter().enumerate() {
            let lanes = obstacle.overlaps(around).lanes() & live;
            self.waiting[count] = (index, lanes);
            count += usize::from(!lanes.is_empty());
        }

        self.used = 0;
        while count > 0 {
            let mut slot = T::read(simd, &all[self.waiting[0].0]);
            let (mut filled, mut left) = (LaneSet::NONE, 0);
            for at in 0..count {
                let (index, lanes) = self.waiting[at];
                slot = T::select((lanes - filled).mask(simd), T::read(simd, &all[index]), slot);
                self.waiting[left] = (index, lanes & filled);
                left += usize::from(!(lanes & filled).is_empty());
                filled |= lanes;
            }
            if self.used == self.slots.len() {
                self.slots.push(T::default());
            }
            self.slots[self.used].write(slot);
            (self.used, count) = (self.used + 1, left);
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
    /// Whether the slots are up to date in the `live` lanes.
    #[inline]
    pub fn is_fresh(&self, live: LaneSet) -> bool {
        (live - self.fresh).is_empty()
    }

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
        self.walls.gather(live, around, walls);
        self.discs.gather(live, around, discs);
        self.fresh = live;
    }

    #[inline]
    pub fn walls(&self) -> &[Segment<Lanes>] {
        &self.walls.slots[..self.walls.used]
    }

    #[inline]
    pub fn discs(&self) -> &[Disc<Lanes>] {
        &self.discs.slots[..self.discs.used]
    }
}
