//! Zones and the other things that have names, and what a robot can know of them.

use std::ops::Range;

use er_lanes::maths::turns;
use er_lanes::{LaneSet, Lanes, Mask, Real, Simd, Vec2, Wide};

use crate::bodies::{Bodies, NOWHERE};
use crate::scene::Scene;
use crate::{Aspect, Disc, Fact, Setup, Thing};

pub(crate) struct Landmarks {
    pub zones: Vec<Area>,
    pub flats: Vec<Disc<Lanes>>,
    /// The objects of each group, and the robots of each team.
    pub groups: Vec<Vec<usize>>,
    teams: Vec<Range<usize>>,
    /// Of the largest arena.
    diagonal: f32,
}

/// A zone in every lane.
#[derive(Default)]
pub(crate) struct Area {
    pub disc: Disc<Lanes>,
    pub on: LaneSet,
    pub light: Lanes,
    shade: Lanes,
    odour: Lanes,
    /// If it roams: its move in a step, and the corners of where it stays.
    roaming: Option<[Vec2<Lanes>; 3]>,
    is_painted: bool,
    is_scented: bool,
    is_lamp: bool,
    starts_on: bool,
}

impl Area {
    #[inline(always)]
    pub fn contains<S: Simd>(&self, point: Vec2<Wide<S>>) -> Mask<S> {
        let simd = point.x.token();
        (self.disc.centre.load(simd) - point).length().at_most(self.disc.radius.load(simd))
    }
}

impl Landmarks {
    pub fn new(setup: &Setup) -> Self {
        let area = |zone: &crate::Zone| Area {
            roaming: zone.speed.map(|_| Default::default()),
            is_painted: zone.shade.is_some(),
            is_scented: zone.odour.is_some(),
            is_lamp: zone.light.is_some(),
            starts_on: zone.on,
            ..Area::default()
        };
        let mut groups = vec![Vec::new(); setup.world.objects.len()];
        setup
            .object_groups()
            .chain(setup.groups(true))
            .enumerate()
            .for_each(|(object, group)| groups[group].push(object));
        Self {
            zones: setup.world.zones.iter().map(area).collect(),
            flats: vec![Disc::default(); setup.groups(true).count()],
            groups,
            teams: (0..setup.robots.len()).map(|team| setup.team(team)).collect(),
            diagonal: setup.world.arena.largest().length(),
        }
    }

    pub fn reset(&mut self, lane: usize, scene: &Scene, step: f32) {
        self.flats.iter_mut().zip(&scene.flats).for_each(|(flat, &disc)| flat.set(lane, disc));
        for (zone, patch) in self.zones.iter_mut().zip(&scene.zones) {
            if let Some([stride, low, high]) = &mut zone.roaming {
                let margin = Vec2::new(patch.clearance, patch.clearance);
                stride.set(lane, patch.velocity * step);
                low.set(lane, margin);
                high.set(lane, scene.size - margin);
            }
            zone.disc.set(lane, patch.disc);
            zone.on.set(lane, zone.starts_on);
            (zone.shade[lane], zone.odour[lane], zone.light[lane]) =
                (patch.shade, patch.odour, patch.light);
        }
    }

    /// Moves the zones that roam, for one step.
    #[inline(always)]
    pub fn roam<S: Simd>(&mut self, simd: S) {
        for Area { disc, roaming, .. } in &mut self.zones {
            let Some([stride, low, high]) = roaming else { continue };
            for (place, stride, low, high) in [
                (&mut disc.centre.x, &mut stride.x, &low.x, &high.x),
                (&mut disc.centre.y, &mut stride.y, &low.y, &high.y),
            ] {
                let (from, by) = (place.load(simd), stride.load(simd));
                let by = Wide::select((from + by).below(low.load(simd)), by.abs(), by);
                let by = Wide::select(high.load(simd).below(from + by), -by.abs(), by);
                stride.store(by);
                place.store(from + by);
            }
        }
    }

    pub fn lamps(&self) -> impl Iterator<Item = &Area> {
        self.zones.iter().filter(|zone| zone.is_lamp)
    }

    /// The shade of the floor at `point`.
    #[inline(always)]
    pub fn shade<S: Simd>(&self, point: Vec2<Wide<S>>) -> Wide<S> {
        let (simd, mut seen) = (point.x.token(), point.x.constant(0.0));
        for zone in self.zones.iter().filter(|zone| zone.is_painted) {
            seen = Wide::select(
                zone.contains(point) & zone.on.mask(simd),
                zone.shade.load(simd),
                seen,
            );
        }
        seen
    }

    /// The sum at `point` of `odour / (1 + (distance / radius)²)` over the zones.
    #[inline(always)]
    pub fn smell<S: Simd>(&self, point: Vec2<Wide<S>>) -> Wide<S> {
        let (simd, mut sum) = (point.x.token(), point.x.constant(0.0));
        for zone in self.zones.iter().filter(|zone| zone.is_scented) {
            let square = zone.disc.radius.load(simd) * zone.disc.radius.load(simd);
            let odour = zone.odour.load(simd) * zone.on.mask(simd).number();
            sum = sum
                + square * odour
                    / (square + (zone.disc.centre.load(simd) - point).length_squared());
        }
        sum
    }

    /// The centre of the `object` with this number, flat or not.
    #[inline(always)]
    pub fn centre_of<'a>(&'a self, object: usize, bodies: &'a Bodies) -> &'a Vec2<Lanes> {
        &bodies
            .objects
            .get(object)
            .unwrap_or_else(|| &self.flats[object - bodies.objects.len()])
            .centre
    }

    /// The centre of each of a `thing` but `robot`, and its radius if rays meet it. An object that is off the floor is [`NOWHERE`].
    #[inline(always)]
    pub fn outlines<'a>(
        &'a self,
        thing: Thing,
        robot: usize,
        bodies: &'a Bodies,
    ) -> impl Iterator<Item = (&'a Vec2<Lanes>, Option<&'a Lanes>)> {
        let (zone, objects, robots): (_, &[usize], _) = match thing {
            Thing::Zone(zone) => (Some((&self.zones[zone].disc.centre, None)), &[], 0..0),
            Thing::Objects(group) => (None, &self.groups[group], 0..0),
            Thing::Team(team) => (None, &[], self.teams[team].clone()),
        };
        let others = robots.filter(move |&other| other != robot);
        zone.into_iter()
            .chain(objects.iter().map(|&object| {
                (self.centre_of(object, bodies), bodies.objects.get(object).map(|it| &it.radius))
            }))
            .chain(others.map(|other| (&bodies.poses[other].position, Some(&bodies.radii[other]))))
    }

    /// From `robot` to the nearest of a `thing`, and where there is any.
    #[inline(always)]
    fn nearest<S: Simd>(
        &self,
        simd: S,
        thing: Thing,
        robot: usize,
        bodies: &Bodies,
    ) -> (Vec2<Wide<S>>, Mask<S>) {
        let position = bodies.poses[robot].position.load(simd);
        let limit = Wide::splat(simd, NOWHERE.x * NOWHERE.x);
        let (mut nearest, mut least) = (position, limit);
        for (centre, _) in self.outlines(thing, robot, bodies) {
            let offset = centre.load(simd) - position;
            nearest = Vec2::select(offset.length_squared().below(least), offset, nearest);
            least = offset.length_squared().lesser(least);
        }
        (nearest, least.below(limit))
    }

    /// The same in its own frame.
    #[inline(always)]
    pub fn sight<S: Simd>(
        &self,
        simd: S,
        thing: Thing,
        robot: usize,
        bodies: &Bodies,
    ) -> (Vec2<Wide<S>>, Mask<S>) {
        let (offset, is_any) = self.nearest(simd, thing, robot, bodies);
        (offset.seen_along(bodies.poses[robot].heading.load(simd)), is_any)
    }

    /// What a goal sensor reads of such a sight.
    #[inline(always)]
    pub fn aim<S: Simd>(
        &self,
        simd: S,
        aspect: Aspect,
        (offset, is_any): (Vec2<Wide<S>>, Mask<S>),
    ) -> Wide<S> {
        let distance = offset.length().greater(Wide::splat(simd, 1e-9));
        let (reading, of_nothing) = match aspect {
            Aspect::Ahead => (offset.x / distance * 0.5 + 0.5, 0.5),
            Aspect::Left => (offset.y / distance * 0.5 + 0.5, 0.5),
            Aspect::Angle => (turns(offset.x, offset.y) + 0.5, 0.5),
            Aspect::Range => ((distance * (1.0 / self.diagonal)).within(0.0, 1.0), 1.0),
            Aspect::Seen => (Wide::splat(simd, 1.0), 0.0),
        };
        Wide::select(is_any, reading, reading.constant(of_nothing))
    }

    /// A `fact` about a `thing`, for `robot`.
    #[inline(always)]
    pub fn measure<S: Simd>(
        &self,
        simd: S,
        thing: Thing,
        fact: Fact,
        robot: usize,
        bodies: &Bodies,
    ) -> Wide<S> {
        let zero = Wide::splat(simd, 0.0);
        match (fact, thing) {
            (Fact::Distance, _) => {
                let (offset, is_any) = self.nearest(simd, thing, robot, bodies);
                Wide::select(is_any, offset.length(), zero + self.diagonal)
            }
            (Fact::Inside, Thing::Zone(zone)) => {
                self.zones[zone].contains(bodies.poses[robot].position.load(simd)).number()
            }
            (Fact::On, Thing::Zone(zone)) => self.zones[zone].on.mask(simd).number(),
            (Fact::Inside | Fact::On, _) => zero,
            (Fact::X | Fact::Y | Fact::Count | Fact::In(_), _) => {
                let (mut count, mut sum) = (zero, zero);
                for (centre, _) in self.outlines(thing, robot, bodies) {
                    let centre = centre.load(simd);
                    let counts = match fact {
                        Fact::In(zone) => self.zones[zone].contains(centre),
                        _ => centre.x.below(zero + NOWHERE.x),
                    };
                    count = count + counts.number();
                    sum = sum + counts.number() * if fact == Fact::X { centre.x } else { centre.y };
                }
                if matches!(fact, Fact::X | Fact::Y) {
                    sum / count.greater(zero + 1.0)
                } else {
                    count
                }
            }
        }
    }
}
