//! The obstacles within each lane's reach, packed into as few slots as the busiest lane needs.
//!
//! A lane that needs fewer finds one of its own out-of-reach obstacles in each spare slot. That
//! is harmless, so contacts need no masks.

use er_lanes::{LaneSet, Lanes, Mask, Real, Simd, Vec2, Wide};

use crate::Disc;
use crate::bodies::NOWHERE;
use crate::geometry::Segment;

/// An obstacle in each lane.
pub(super) trait Slot: Copy + Default {
    type Loaded<S: Simd>;
    /// That of one lane.
    type One;
    /// One that nothing can reach.
    const NONE: Self::One;

    fn fill(&mut self, lane: usize, obstacle: Self::One);
    fn overlaps<S: Simd>(&self, disc: Disc<Wide<S>>) -> Mask<S>;
    fn read<S: Simd>(simd: S, from: &Self) -> Self::Loaded<S>;
    fn write<S: Simd>(&mut self, value: Self::Loaded<S>);
    fn select<S: Simd>(mask: Mask<S>, yes: Self::Loaded<S>, no: Self::Loaded<S>)
    -> Self::Loaded<S>;
}

impl Slot for Segment<Lanes> {
    type Loaded<S: Simd> = Segment<Wide<S>>;
    type One = Segment;
    const NONE: Segment = Segment { start: NOWHERE, end: NOWHERE, inverse_length_squared: 0.0 };

    fn fill(&mut self, lane: usize, wall: Segment) {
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
    type Loaded<S: Simd> = Disc<Wide<S>>;
    type One = Disc;
    const NONE: Disc = Disc { centre: NOWHERE, radius: 0.0 };

    fn fill(&mut self, lane: usize, disc: Disc) {
        self.set(lane, disc);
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

/// An obstacle's index, and the lanes in which it is near.
pub(super) type Candidate = (usize, LaneSet);

#[derive(Default)]
pub(super) struct Slots<T> {
    /// Only the first `used` are current.
    slots: Vec<T>,
    /// The lanes that need each.
    filled: Vec<LaneSet>,
    used: usize,
}

impl<T: Slot> Slots<T> {
    #[inline]
    pub fn get(&self) -> &[T] {
        &self.slots[..self.used]
    }

    /// Each slot, and the lanes in which it is within reach.
    #[inline(always)]
    pub fn each(&self) -> impl Iterator<Item = (&T, LaneSet)> {
        self.get().iter().zip(self.filled.iter().copied())
    }

    /// Fills the slots with those of `all` that overlap `around`.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        live: LaneSet,
        around: Disc<Wide<S>>,
        all: &[T],
        scratch: &mut Vec<Candidate>,
    ) {
        if scratch.len() < all.len() {
            scratch.resize(all.len(), Default::default());
        }
        let mut count = 0;
        for (index, obstacle) in all.iter().enumerate() {
            let lanes = obstacle.overlaps(around).lanes() & live;
            scratch[count] = (index, lanes);
            count += usize::from(!lanes.is_empty());
        }
        self.pack(around.radius.token(), all, &mut scratch[..count]);
    }

    /// Fills the slots with the `waiting` members of `all`, and leaves that list in disorder.
    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, simd: S, all: &[T], mut waiting: &mut [Candidate]) {
        self.used = 0;
        while let Some(&(first, _)) = waiting.first() {
            let mut slot = T::read(simd, &all[first]);
            let (mut filled, mut left) = (LaneSet::NONE, 0);
            for at in 0..waiting.len() {
                let (index, lanes) = waiting[at];
                slot = T::select((lanes - filled).mask(simd), T::read(simd, &all[index]), slot);
                waiting[left] = (index, lanes & filled);
                left += usize::from(!(lanes & filled).is_empty());
                filled |= lanes;
            }
            if self.used == self.slots.len() {
                self.slots.push(T::default());
                self.filled.push(filled);
            }
            self.slots[self.used].write(slot);
            self.filled[self.used] = filled;
            self.used += 1;
            waiting = &mut waiting[..left];
        }
    }
}
