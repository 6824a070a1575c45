//! Casting fans of short rays at nearby obstacles.

use er_lanes::{Eights, LaneSet, Lanes, Octet, Real, Simd, Vec2, Wide};

use super::nearby::Slots;
use crate::fans::{Bank, LOOK_BEHIND, RAYS};
use crate::geometry::{Ray, Segment};
use crate::{Disc, Pose};

/// Lets every ray go its whole range.
#[inline(always)]
pub(super) fn clear(banks: &mut [Bank]) {
    for bank in banks {
        bank.distances.fill(bank.range);
    }
}

/// Stops the rays of robots of this `radius` at the `walls`.
#[inline(always)]
pub(super) fn at_walls<S: Simd>(
    pose: Pose<Wide<S>>,
    radius: &Lanes,
    walls: &Slots<Segment<Lanes>>,
    banks: &mut [Bank],
) {
    let (simd, mut seen) = (pose.position.x.token(), SeenWall::default());
    seen.behind.store(radius.load(simd) * -LOOK_BEHIND);
    for (wall, lanes) in walls.each() {
        seen.start.store(pose.to_local(wall.start.load(simd)));
        seen.end.store(pose.to_local(wall.end.load(simd)));
        cast(simd, &seen, lanes, banks);
    }
}

#[inline(always)]
pub(super) fn at_discs<S: Simd>(
    pose: Pose<Wide<S>>,
    discs: &Slots<Disc<Lanes>>,
    banks: &mut [Bank],
) {
    let (simd, mut seen) = (pose.position.x.token(), Disc::<Lanes>::default());
    for (disc, lanes) in discs.each() {
        seen.centre.store(pose.to_local(disc.centre.load(simd)));
        seen.radius.store(disc.radius.load(simd));
        cast(simd, &seen, lanes, banks);
    }
}

/// Casts at a `target` that is within reach in these `lanes`.
#[inline(always)]
fn cast<S: Simd>(simd: S, target: &impl Target, lanes: LaneSet, banks: &mut [Bank]) {
    for bank in banks {
        if bank.is_by_fan() {
            for at in 0..bank.count {
                cast_from(OneFan(simd, at), target, bank);
            }
        } else {
            for lane in lanes {
                cast_from(OneLane(simd, lane), target, bank);
            }
        }
    }
}

#[inline(always)]
fn cast_from<V: View>(view: V, target: &impl Target, bank: &mut Bank) {
    let origin = Vec2::new(view.of_fans(&bank.origin.x), view.of_fans(&bank.origin.y));
    let mut rays = [Ray { direction: origin, distance: origin.x }; RAYS];
    for ((ray, Vec2 { x, y }), distances) in
        rays.iter_mut().zip(&bank.directions).zip(&bank.distances)
    {
        *ray = Ray {
            direction: Vec2::new(view.of_fans(x), view.of_fans(y)),
            distance: view.of_fans(distances),
        };
    }
    target.stop(view, origin, &mut rays);
    for (ray, distances) in rays.iter().zip(&mut bank.distances) {
        view.write(ray.distance.greater(ray.distance.constant(0.0)), distances);
    }
}

/// An obstacle in each robot's frame, where its rays never change.
trait Target {
    fn stop<V: View>(&self, view: V, origin: Vec2<V::Number>, rays: &mut [Ray<V::Number>; RAYS]);
}

#[derive(Default)]
struct SeenWall {
    start: Vec2<Lanes>,
    end: Vec2<Lanes>,
    behind: Lanes,
}

impl Target for SeenWall {
    #[inline(always)]
    fn stop<V: View>(&self, view: V, origin: Vec2<V::Number>, rays: &mut [Ray<V::Number>; RAYS]) {
        let (start, end) = (view.point(&self.start) - origin, view.point(&self.end) - origin);
        for ray in rays {
            ray.hit_wall(start, end, view.of_lanes(&self.behind));
        }
    }
}

impl Target for Disc<Lanes> {
    #[inline(always)]
    fn stop<V: View>(&self, view: V, origin: Vec2<V::Number>, rays: &mut [Ray<V::Number>; RAYS]) {
        let centre = view.point(&self.centre) - origin;
        for ray in rays {
            ray.hit_disc(centre, view.of_lanes(&self.radius));
        }
    }
}

/// The fans of a bank that are worked out together.
trait View: Copy {
    type Number: Real;

    fn of_fans(self, values: &Eights) -> Self::Number;
    fn of_lanes(self, values: &Lanes) -> Self::Number;
    fn write(self, value: Self::Number, values: &mut Eights);

    #[inline(always)]
    fn point(self, points: &Vec2<Lanes>) -> Vec2<Self::Number> {
        Vec2::new(self.of_lanes(&points.x), self.of_lanes(&points.y))
    }
}

#[derive(Clone, Copy)]
struct OneLane<S>(S, usize);

impl<S: Simd> View for OneLane<S> {
    type Number = Octet<S>;

    #[inline(always)]
    fn of_fans(self, values: &Eights) -> Octet<S> {
        Octet::read(self.0, &values[self.1])
    }

    #[inline(always)]
    fn of_lanes(self, values: &Lanes) -> Octet<S> {
        Octet::splat(self.0, values[self.1])
    }

    #[inline(always)]
    fn write(self, value: Octet<S>, values: &mut Eights) {
        value.write(&mut values[self.1]);
    }
}

#[derive(Clone, Copy)]
struct OneFan<S>(S, usize);

impl<S: Simd> View for OneFan<S> {
    type Number = Wide<S>;

    #[inline(always)]
    fn of_fans(self, values: &Eights) -> Wide<S> {
        values.pair(self.0, self.1)
    }

    #[inline(always)]
    fn of_lanes(self, values: &Lanes) -> Wide<S> {
        values.load(self.0)
    }

    #[inline(always)]
    fn write(self, value: Wide<S>, values: &mut Eights) {
        values.store_pair(self.1, value);
    }
}
