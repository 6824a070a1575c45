//! Short rays, in fans of three from one point on a robot.
//!
//! At any time, most robots are near nothing and the rest near one thing or two. So a vector holds eight fans of one lane, and
//! only the lanes that need it are worked out. A few fans would waste most of that vector, so each of those has one of sixteen lanes.

use er_lanes::{Eights, Simd, Vec2, Wide};

/// The rays in a fan.
pub(crate) const RAYS: usize = 3;
/// The fans in a [`Bank`].
pub(crate) const FANS: usize = 8;

/// Up to this many of them are a few.
const FEW: usize = 3;

/// How far back into the body a ray looks, in body radii. A sensor that is pressed a little way
/// into a wall thus reads that wall as touching, and not what lies beyond it.
pub(crate) const LOOK_BEHIND: f32 = 0.5;

/// One fan, in its robot's frame.
#[derive(Clone, Copy)]
pub(crate) struct Fan {
    pub origin: Vec2,
    pub directions: [Vec2; RAYS],
    pub range: f32,
}

/// Up to eight fans in each lane.
#[derive(Clone, Default)]
pub(crate) struct Bank {
    pub count: usize,
    pub origin: Vec2<Eights>,
    pub directions: [Vec2<Eights>; RAYS],
    pub range: Eights,
    /// How far each ray last got, from zero to its range.
    pub distances: [Eights; RAYS],
}

impl Bank {
    /// Those that hold this many `fans`.
    pub fn enough_for(fans: usize) -> Vec<Self> {
        (0..fans)
            .step_by(FANS)
            .map(|first| Self { count: FANS.min(fans - first), ..Self::default() })
            .collect()
    }

    /// Whether each [`pair`](Eights::pair) is the sixteen lanes of one fan.
    #[inline]
    pub fn is_by_fan(&self) -> bool {
        self.count <= FEW
    }

    /// Where the fan `at` an index of a `lane` is in each of its [`Eights`].
    #[inline]
    pub fn place(&self, lane: usize, at: usize) -> (usize, usize) {
        if self.is_by_fan() { (2 * at + lane / FANS, lane % FANS) } else { (lane, at) }
    }

    /// Turns a value for each [`pair`](Eights::pair) into one for each fan.
    #[inline(always)]
    pub fn by_fan<S: Simd>(&self, pairs: [Wide<S>; FANS]) -> [Wide<S>; FANS] {
        if self.is_by_fan() { pairs } else { Eights::into_lanes(pairs) }
    }

    #[inline]
    pub fn get(&self, lane: usize, at: usize) -> Fan {
        let place = self.place(lane, at);
        let get = |vector: &Vec2<Eights>| Vec2::new(vector.x[place], vector.y[place]);
        Fan {
            origin: get(&self.origin),
            directions: self.directions.each_ref().map(get),
            range: self.range[place],
        }
    }

    pub fn set(&mut self, lane: usize, at: usize, fan: Fan) {
        let place = self.place(lane, at);
        let vectors =
            self.directions.iter_mut().zip(fan.directions).chain([(&mut self.origin, fan.origin)]);
        vectors.for_each(|(cells, vector)| (cells.x[place], cells.y[place]) = (vector.x, vector.y));
        self.range[place] = fan.range;
    }
}
