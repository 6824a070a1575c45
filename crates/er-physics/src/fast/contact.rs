//! Sliding a disc out of the obstacles that it overlaps.

use er_lanes::{Real, Vec2};

use crate::Disc;
use crate::geometry::Segment;

/// The overlap that may be left, in radii of the sliding disc.
const SLOP: f32 = 1e-3;
/// How many pushes may be spent on getting clear.
const PUSHES: usize = 4;

/// Things that do not give way, in plain cells or in lanes.
pub(super) struct Obstacles<'a, C> {
    pub walls: &'a [Segment<C>],
    pub discs: &'a [Disc<C>],
}

/// A disc's worst overlap.
struct Overlap<R> {
    /// Negative if it is clear.
    depth: R,
    /// The way out, of length `distance`.
    offset: Vec2<R>,
    distance: R,
}

impl<C> Obstacles<'_, C> {
    /// Where a disc that was clear at `start` ends up on its way to `body`, and whether it touched
    /// anything. Only `active` lanes are resolved.
    ///
    /// It ends clear of everything and within one radius of `start`, or else back at `start`. So
    /// it cannot cross a wall, however it is wedged.
    #[inline(always)]
    pub fn slide<R: Real<Cell = C>>(
        &self,
        start: Vec2<R>,
        mut body: Disc<R>,
        active: R::Mask,
    ) -> (Vec2<R>, R::Mask) {
        let zero = body.radius.constant(0.0);
        let mut overlap = self.deepest(body);
        let touched = active & zero.below(overlap.depth);
        let mut stuck = touched;
        let mut last_normal = Vec2::new(zero, zero);

        // The deepest overlap goes first. It is the nearest point of all the walls together, so
        // the joints between them cannot be felt.
        for _ in 0..PUSHES {
            if !R::any(stuck) {
                return (body.centre, touched);
            }
            let Overlap { depth, offset, distance } = overlap;
            // In a wedge, leave along the last surface rather than back into it.
            let way_out = offset - last_normal * offset.dot(last_normal).lesser(zero);
            let pushed = body.centre + way_out * (depth * distance / way_out.dot(offset));
            body.centre = Vec2::select(stuck, pushed, body.centre);
            last_normal = offset * (zero.constant(1.0) / distance);

            let is_near = (pushed - start).length_squared().at_most(body.radius * body.radius);
            if R::any(stuck & !is_near) {
                body.centre = Vec2::select(stuck & !is_near, start, body.centre);
            }
            overlap = self.deepest(body);
            stuck = stuck & is_near & (body.radius * SLOP).below(overlap.depth);
        }
        (Vec2::select(stuck, start, body.centre), touched)
    }

    #[inline(always)]
    fn deepest<R: Real<Cell = C>>(&self, body: Disc<R>) -> Overlap<R> {
        let token = body.radius.token();
        let mut offset = body.centre;
        let mut square = R::splat(token, f32::MAX);
        for wall in self.walls {
            let from_wall = Segment::read(token, wall).offset_to(body.centre);
            offset = Vec2::select(from_wall.length_squared().below(square), from_wall, offset);
            square = from_wall.length_squared().lesser(square);
        }
        let distance = square.sqrt();
        let mut worst = Overlap { depth: body.radius - distance, offset, distance };
        for disc in self.discs {
            let offset = body.centre - Vec2::read(token, &disc.centre);
            let distance = offset.length();
            let depth = body.radius + R::read(token, &disc.radius) - distance;
            let is_worse = worst.depth.below(depth);
            worst.offset = Vec2::select(is_worse, offset, worst.offset);
            worst.distance = R::select(is_worse, distance, worst.distance);
            worst.depth = depth.greater(worst.depth);
        }
        worst
    }
}
