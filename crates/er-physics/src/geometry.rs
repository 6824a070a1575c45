//! Shapes and rays, written once for plain numbers and for lanes.

use er_lanes::maths::{small_cos, small_sinc};
use er_lanes::{Lanes, Real, Vec2};

/// A wall or a finger, with no thickness.
#[derive(Clone, Copy, Debug, Default)]
pub struct Segment<T = f32> {
    /// One end.
    pub start: Vec2<T>,
    /// The other.
    pub end: Vec2<T>,
    /// One over the square of its length.
    pub inverse_length_squared: T,
}

impl Segment {
    /// The one between these points.
    pub fn new(start: Vec2, end: Vec2) -> Self {
        // The floor makes a segment of no length behave as a point.
        let inverse_length_squared = 1.0 / (end - start).length_squared().max(1e-20);
        Self { start, end, inverse_length_squared }
    }

    /// Where a segment that is not level has this `y`.
    pub(crate) fn x_at(self, y: f32) -> f32 {
        let along = self.end - self.start;
        self.start.x + along.x * ((y - self.start.y) / along.y)
    }

    pub(crate) fn cuts(self, disc: Disc) -> bool {
        self.offset_to(disc.centre).length_squared() < disc.radius * disc.radius
    }
}

impl<R: Real> Segment<R> {
    #[inline(always)]
    pub(crate) fn read(token: R::Token, cell: &Segment<R::Cell>) -> Self {
        Self {
            start: Vec2::read(token, &cell.start),
            end: Vec2::read(token, &cell.end),
            inverse_length_squared: R::read(token, &cell.inverse_length_squared),
        }
    }

    /// From the nearest point of this segment to `point`.
    #[inline(always)]
    pub fn offset_to(self, point: Vec2<R>) -> Vec2<R> {
        let (along, from_start) = (self.end - self.start, point - self.start);
        let share = from_start.dot(along) * self.inverse_length_squared;
        from_start - along * share.within(0.0, 1.0)
    }
}

/// A cylinder, seen from above.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Disc<T = f32> {
    /// Where its axis stands.
    pub centre: Vec2<T>,
    /// Half its width.
    pub radius: T,
}

impl Disc<Lanes> {
    #[inline]
    pub(crate) fn get(&self, lane: usize) -> Disc {
        Disc { centre: self.centre.get(lane), radius: self.radius[lane] }
    }

    #[inline]
    pub(crate) fn set(&mut self, lane: usize, disc: Disc) {
        self.centre.set(lane, disc.centre);
        self.radius[lane] = disc.radius;
    }
}

impl Disc {
    /// Whether the gap between this and `other` is less than `gap`.
    pub(crate) fn is_within(self, gap: f32, other: Self) -> bool {
        let reach = self.radius + gap + other.radius;
        (self.centre - other.centre).length_squared() < reach * reach
    }
}

/// Where a robot stands and which way it faces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose<T = f32> {
    /// The middle of its axle.
    pub position: Vec2<T>,
    /// A unit vector.
    pub heading: Vec2<T>,
}

impl Pose {
    /// The pose at `(x, y)`, facing `angle` radians anticlockwise from east.
    pub fn new(x: f32, y: f32, angle: f32) -> Self {
        Self { position: Vec2::new(x, y), heading: direction(angle) }
    }
}

impl Pose<Lanes> {
    pub(crate) fn get(&self, lane: usize) -> Pose {
        Pose { position: self.position.get(lane), heading: self.heading.get(lane) }
    }

    pub(crate) fn set(&mut self, lane: usize, pose: Pose) {
        self.position.set(lane, pose.position);
        self.heading.set(lane, pose.heading);
    }
}

/// The most that [`Pose::after`] can turn, in radians.
pub(crate) const SHARPEST_TURN: f32 = 0.75;

impl<R: Real> Pose<R> {
    #[inline(always)]
    pub(crate) fn read(token: R::Token, cell: &Pose<R::Cell>) -> Self {
        Self {
            position: Vec2::read(token, &cell.position),
            heading: Vec2::read(token, &cell.heading),
        }
    }

    /// The pose at the end of an arc of length `travel` that turns by `turn` radians, up to 0.75.
    #[inline(always)]
    pub fn after(self, travel: R, turn: R) -> Self {
        let half = turn * 0.5;
        let sinc = small_sinc(half);
        let half_turn = Vec2::new(small_cos(half), sinc * half);
        let chord = self.heading.turned(half_turn);
        let heading = chord.turned(half_turn);
        // One Newton step towards unit length keeps rounding errors from growing.
        let correction = heading.length_squared() * -0.5 + 1.5;
        Self { position: self.position + chord * (travel * sinc), heading: heading * correction }
    }

    /// A point of the world, in the robot's frame.
    #[inline(always)]
    pub fn to_local(self, point: Vec2<R>) -> Vec2<R> {
        (point - self.position).seen_along(self.heading)
    }

    /// A point of the robot's frame, in the world.
    #[inline(always)]
    pub(crate) fn to_world(self, point: Vec2<R>) -> Vec2<R> {
        self.position + point.turned(self.heading)
    }
}

/// The unit vector at `angle` radians.
pub(crate) fn direction(angle: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(angle);
    Vec2::new(cos, sin)
}

/// A number that rises with the angle of `vector`, from -2 to 2, and needs no trigonometry.
/// Opposite directions differ by 2.
#[inline(always)]
pub(crate) fn pseudo_angle<R: Real>(vector: Vec2<R>) -> R {
    let from_ahead = -(vector.x / (vector.x.abs() + vector.y.abs())) + 1.0;
    R::select(vector.y.below(from_ahead.constant(0.0)), -from_ahead, from_ahead)
}

/// A ray from the origin, and the nearest thing that it has hit so far.
#[derive(Clone, Copy)]
pub struct Ray<R> {
    /// A unit vector.
    pub direction: Vec2<R>,
    /// Negative if the origin is already past the surface.
    pub distance: R,
}

impl<R: Real> Ray<R> {
    /// Meets the wall from `start` to `end`, even as far back as the negative distance `behind`.
    ///
    /// Walls that share an end judge that end's side alike, so no ray slips between them.
    #[inline(always)]
    pub fn hit_wall(&mut self, start: Vec2<R>, end: Vec2<R>, behind: R) {
        let (start_side, end_side) = (self.direction.cross(start), self.direction.cross(end));
        let distance = start.cross(end) / (end_side - start_side);
        // It is a hit if the ends are on opposite sides, and the crossing is not too far back.
        let miss = (start_side * end_side).greater(behind - distance);
        let is_hit = miss.at_most(miss.constant(0.0));
        self.distance = R::select(is_hit, distance.lesser(self.distance), self.distance);
    }

    /// Meets a disc, which may hold the origin.
    #[inline(always)]
    pub fn hit_disc(&mut self, centre: Vec2<R>, radius: R) {
        let outside_by = centre.length_squared() - radius * radius;
        let along = centre.dot(self.direction).greater(radius.constant(0.0));
        // A miss takes the root of a negative number, and NaN is never the lesser distance.
        let distance = along - (along * along - outside_by).sqrt();
        self.distance = distance.lesser(self.distance);
    }
}
