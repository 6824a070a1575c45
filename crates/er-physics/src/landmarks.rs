//! What is known of a robot from where it is: zones, the route through them, and tiles visited.

use std::collections::HashSet;

use er_lanes::{LANES, LaneSet, Lanes, Real, Simd, Vec2, Wide};

use crate::scene::Scene;
use crate::signal::{Aspect, ZoneFact};
use crate::{Pose, State, World};

pub(crate) struct Landmarks {
    zones: Vec<Zone>,
    /// The index of each zone of the route.
    route: Vec<usize>,
    tiles: Option<Tiles>,
}

#[derive(Clone, Default)]
struct Zone {
    centre: Vec2<Lanes>,
    radius: Lanes,
    shade: Option<f32>,
    odour: Option<f32>,
    /// The lanes whose next waypoint this is.
    awaited: LaneSet,
}

/// The squares of the floor that each robot's centre has been on.
#[derive(Default)]
struct Tiles {
    side: f32,
    /// The lower-left corner of the one that it is on.
    corner: Vec2<Lanes>,
    visited: [HashSet<[i32; 2]>; LANES],
}

impl Landmarks {
    pub fn new(world: &World) -> Self {
        let zone = |zone: &crate::Zone| Zone {
            shade: zone.shade.map(|shade| shade.high),
            odour: zone.odour.map(|odour| odour.high),
            ..Zone::default()
        };
        Self {
            zones: world.zones.iter().map(zone).collect(),
            route: world.route.iter().filter_map(|name| world.zone_index(name)).collect(),
            tiles: world.tile.map(|side| Tiles { side: side.high, ..Tiles::default() }),
        }
    }

    pub fn reset(&mut self, lane: usize, scene: &Scene, signals: &mut [Lanes]) {
        for (index, (zone, disc)) in self.zones.iter_mut().zip(&scene.zones).enumerate() {
            zone.centre.set(lane, disc.centre);
            zone.radius[lane] = disc.radius;
            zone.awaited.set(lane, self.route.first() == Some(&index));
        }
        if let Some(tiles) = &mut self.tiles {
            tiles.visited[lane].clear();
            tiles.enter(lane, scene.start.position, signals);
        }
    }

    /// Brings the signals up to date after a step.
    #[inline(always)]
    pub fn observe<S: Simd>(
        &mut self,
        live: LaneSet,
        position: Vec2<Wide<S>>,
        signals: &mut [Lanes],
    ) {
        let simd = position.x.token();
        let mut arrived = LaneSet::NONE;
        for (index, zone) in self.zones.iter().enumerate() {
            let distance = (zone.centre.load(simd) - position).length();
            let is_inside = distance.at_most(zone.radius.load(simd));
            signals[ZoneFact::Distance.index(index)].store(distance);
            signals[ZoneFact::Inside.index(index)].store(is_inside.number());
            arrived |= is_inside.lanes() & zone.awaited;
        }
        for lane in arrived & live {
            let reached = &mut signals[State::Waypoints as usize][lane];
            let [last, next] =
                [0, 1].map(|ahead| self.route[(*reached as usize + ahead) % self.route.len()]);
            self.zones[last].awaited.set(lane, false);
            self.zones[next].awaited.set(lane, true);
            *reached += 1.0;
        }

        if let Some(tiles) = &mut self.tiles {
            let (within, zero) = (position - tiles.corner.load(simd), Wide::splat(simd, 0.0));
            let is_on = zero.at_most(within.x.lesser(within.y))
                & within.x.greater(within.y).below(zero + tiles.side);
            for lane in live - is_on.lanes() {
                let [x, y] = [State::X, State::Y].map(|state| signals[state as usize][lane]);
                tiles.enter(lane, Vec2::new(x, y), signals);
            }
        }
    }

    /// The shade of the floor at `point`.
    #[inline(always)]
    pub fn shade<S: Simd>(&self, point: Vec2<Wide<S>>) -> Wide<S> {
        let (simd, mut seen) = (point.x.token(), point.x.constant(0.0));
        for zone in &self.zones {
            let Some(shade) = zone.shade else { continue };
            let is_inside =
                (zone.centre.load(simd) - point).length().at_most(zone.radius.load(simd));
            seen = Wide::select(is_inside, seen.constant(shade), seen);
        }
        seen
    }

    /// The sum at `point` of `odour / (1 + (distance / radius)²)` over the zones.
    #[inline(always)]
    pub fn smell<S: Simd>(&self, point: Vec2<Wide<S>>) -> Wide<S> {
        let (simd, mut sum) = (point.x.token(), point.x.constant(0.0));
        for zone in &self.zones {
            let Some(odour) = zone.odour else { continue };
            let square = zone.radius.load(simd) * zone.radius.load(simd);
            sum =
                sum + square * odour / (square + (zone.centre.load(simd) - point).length_squared());
        }
        sum
    }

    /// What a goal sensor that is aimed at `zone` reads.
    #[inline(always)]
    pub fn aim<S: Simd>(
        &self,
        zone: usize,
        aspect: Aspect,
        pose: Pose<Wide<S>>,
        diagonal: f32,
    ) -> Wide<S> {
        let simd = pose.position.x.token();
        let offset = pose.to_local(self.zones[zone].centre.load(simd));
        let distance = offset.length().greater(Wide::splat(simd, 1e-9));
        match aspect {
            Aspect::Ahead => offset.x / distance * 0.5 + 0.5,
            Aspect::Left => offset.y / distance * 0.5 + 0.5,
            Aspect::Range => (distance * (1.0 / diagonal)).within(0.0, 1.0),
        }
    }
}

impl Tiles {
    fn enter(&mut self, lane: usize, position: Vec2, signals: &mut [Lanes]) {
        let [column, row] =
            [position.x, position.y].map(|coordinate| (coordinate / self.side).floor());
        self.corner.set(lane, Vec2::new(column, row) * self.side);
        self.visited[lane].insert([column as i32, row as i32]);
        signals[State::Visited as usize][lane] = self.visited[lane].len() as f32;
    }
}
