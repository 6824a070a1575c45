//! What one robot's long rays meet.
//!
//! The rays all leave its centre, so a wall is an interval of bearings, and along any ray in that
//! interval its `1 / distance` is a dot product. Sixteen walls at a time are put in that form. Each
//! is then tried on only those sheaves of sixteen rays that its interval overlaps. Walls that share
//! an end give it the same bearing, so no ray slips between them.

use er_lanes::{LANES, LaneSet, Lanes, Real, Simd, Vec2, Wide};

use super::packs::{Pack, Packs};
use crate::engine::{Gaze, Sheaf};
use crate::geometry::{Ray, pseudo_angle};
use crate::{Disc, Pose};

/// So many packs are tried together that a byte can number their walls.
const BATCH: usize = 256 / LANES;
/// A wall that spans less than about this many radians is seen edge on, and rounding would decide
/// its distance. It counts as facing the robot, at its nearer end.
const EDGE_ON: f32 = 1e-4;

/// A number for each wall of a batch.
#[repr(align(64))]
struct Column([[f32; LANES]; BATCH]);

impl Default for Column {
    fn default() -> Self {
        Self([[0.0; LANES]; BATCH])
    }
}

impl Column {
    #[inline(always)]
    fn store<S: Simd>(&mut self, pack: usize, values: Wide<S>) {
        let mut lanes = Lanes::ZERO;
        lanes.store(values);
        self.0[pack] = lanes.0;
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, pack: usize) -> Wide<S> {
        Lanes(self.0[pack]).load(simd)
    }

    #[inline(always)]
    fn of<S: Simd>(&self, simd: S, wall: u8) -> Wide<S> {
        Wide::splat(simd, self.0.as_flattened()[usize::from(wall)])
    }
}

/// A batch of walls, as seen from the robot.
#[derive(Default)]
pub(super) struct Panorama {
    /// The bearings of each wall's ends, in order.
    low: Column,
    high: Column,
    /// Its dot product with a ray's direction is `1 / distance`.
    normal: Vec2<Column>,
    shade: Column,
    /// The walls of each pack that cover the bearings between their ends. The others pass behind
    /// the robot, and cover the rest.
    in_front: [LaneSet; BATCH],
    /// Scratch: the numbers of those others, and of the walls that a sheaf may meet.
    behind: Vec<u8>,
    candidates: Vec<u8>,
}

impl Panorama {
    /// Replaces what a lane of the `gaze` has met with the walls around `pose`.
    #[inline(always)]
    pub fn see_walls<S: Simd>(
        &mut self,
        simd: S,
        packs: &Packs,
        pose: Pose,
        lane: usize,
        gaze: &mut Gaze,
    ) {
        let (sheaves, range) = (&mut gaze.sheaves[lane], gaze.range);
        // Until the end, the distances are inverted.
        for sheaf in &mut *sheaves {
            sheaf.distances.store(Wide::splat(simd, 1.0 / range));
            sheaf.shades.store(Wide::splat(simd, 0.0));
        }
        let (grid, at) = (&packs.grid, pose.position);
        let (own, mut farthest) = ([grid.place(0, at.x), grid.place(1, at.y)], range);
        // Square rings of cells, outwards, until every ray has stopped short of one.
        for ring in 0..grid.shape[0].max(grid.shape[1]) {
            let mut is_reached = false;
            for [column, row] in cells_of_ring(own, ring, grid.shape) {
                let (x, y) = (grid.span(0, column), grid.span(1, row));
                let nearest = Vec2::new(at.x.clamp(x.start, x.end), at.y.clamp(y.start, y.end));
                if (nearest - at).length_squared() > farthest * farthest {
                    continue;
                }
                is_reached = true;
                for batch in packs.in_cell(column, row).chunks(BATCH) {
                    if gaze.wants_shades {
                        self.see_batch::<S, true>(simd, batch, pose, sheaves);
                    } else {
                        self.see_batch::<S, false>(simd, batch, pose, sheaves);
                    }
                }
                if grid.cell_count() > 1 {
                    let mut least = Wide::splat(simd, f32::MAX);
                    for sheaf in &*sheaves {
                        least = sheaf.distances.load(simd).lesser(least);
                    }
                    farthest = 1.0 / least.least();
                }
            }
            if !is_reached {
                break;
            }
        }
        for sheaf in sheaves {
            sheaf.distances.store(Wide::splat(simd, 1.0) / sheaf.distances.load(simd));
        }
    }

    #[inline(always)]
    fn see_batch<S: Simd, const SHADED: bool>(
        &mut self,
        simd: S,
        batch: &[Pack],
        pose: Pose,
        sheaves: &mut [Sheaf],
    ) {
        let pose: Pose<Wide<S>> = Pose {
            position: Vec2::splat(simd, pose.position),
            heading: Vec2::splat(simd, pose.heading),
        };
        self.behind.resize(BATCH * LANES, 0);
        self.candidates.resize(BATCH * LANES, 0);
        let mut behind = 0;
        for (at, pack) in batch.iter().enumerate() {
            let (start, end) =
                (pose.to_local(pack.start.load(simd)), pose.to_local(pack.end.load(simd)));
            let (from, to) = (pseudo_angle(start), pseudo_angle(end));
            let span = (to - from).abs();
            let is_edge_on = span.lesser(-span + 4.0).below(span.constant(EDGE_ON));
            let (mut normal, mut point) = (Vec2::new(end.y - start.y, start.x - end.x), start);
            if !(is_edge_on.lanes() & pack.filled).is_empty() {
                point = Vec2::select(
                    is_edge_on & end.length_squared().below(start.length_squared()),
                    end,
                    start,
                );
                normal = Vec2::select(is_edge_on, point, normal);
            }
            let normal = normal * (span.constant(1.0) / normal.dot(point));
            self.normal.x.store(at, normal.x);
            self.normal.y.store(at, normal.y);
            self.low.store(at, from.lesser(to));
            self.high.store(at, from.greater(to));
            if SHADED {
                self.shade.store(at, pack.shade.load(simd));
            }
            let passes_behind = span.constant(2.0).below(span).lanes();
            behind += (pack.filled & passes_behind).list(
                simd,
                (at * LANES) as u8,
                &mut self.behind[behind..],
            );
            self.in_front[at] = pack.filled - passes_behind;
        }
        for sheaf in sheaves {
            let (first, last) =
                (Wide::splat(simd, sheaf.span[0]), Wide::splat(simd, sheaf.span[1]));
            // One list for all the packs, since the end of each loop is a mispredicted branch.
            let mut count = 0;
            for at in 0..batch.len() {
                let overlaps =
                    self.low.load(simd, at).at_most(last) & first.at_most(self.high.load(simd, at));
                count += (overlaps.lanes() & self.in_front[at]).list(
                    simd,
                    (at * LANES) as u8,
                    &mut self.candidates[count..],
                );
            }
            self.try_walls::<S, SHADED, false>(simd, &self.candidates[..count], sheaf);
            self.try_walls::<S, SHADED, true>(simd, &self.behind[..behind], sheaf);
        }
    }

    #[inline(always)]
    fn try_walls<S: Simd, const SHADED: bool, const BEHIND: bool>(
        &self,
        simd: S,
        walls: &[u8],
        sheaf: &mut Sheaf,
    ) {
        let (directions, bearings) = (sheaf.directions.load(simd), sheaf.bearings.load(simd));
        let (mut nearest, mut shades) = (sheaf.distances.load(simd), sheaf.shades.load(simd));
        for &wall in walls {
            let (low, high) = (self.low.of(simd, wall), self.high.of(simd, wall));
            let covers = if BEHIND {
                bearings.at_most(low) | high.at_most(bearings)
            } else {
                low.at_most(bearings) & bearings.at_most(high)
            };
            let normal = Vec2::new(self.normal.x.of(simd, wall), self.normal.y.of(simd, wall));
            let nearness = Wide::select(covers, directions.dot(normal), low.constant(0.0));
            if SHADED {
                shades = Wide::select(nearest.below(nearness), self.shade.of(simd, wall), shades);
            }
            nearest = nearness.greater(nearest);
        }
        sheaf.distances.store(nearest);
        sheaf.shades.store(shades);
    }
}

/// Adds a disc, in the robot's frame, to what the `sheaves` have met.
#[inline(always)]
pub(super) fn see_disc<S: Simd>(simd: S, disc: Disc, shade: f32, sheaves: &mut [Sheaf]) {
    for sheaf in sheaves {
        let before = sheaf.distances.load(simd);
        let mut rays = Ray { direction: sheaf.directions.load(simd), distance: before };
        rays.hit_disc(Vec2::splat(simd, disc.centre), Wide::splat(simd, disc.radius));
        sheaf.distances.store(rays.distance);
        sheaf.shades.store_where(rays.distance.below(before), Wide::splat(simd, shade));
    }
}

/// The cells of a grid of this `shape` that are `ring` columns or rows from the `middle` one.
#[inline(always)]
fn cells_of_ring(
    middle: [usize; 2],
    ring: usize,
    shape: [usize; 2],
) -> impl Iterator<Item = [usize; 2]> {
    let within = move |axis: usize| {
        middle[axis].saturating_sub(ring)..(middle[axis] + ring + 1).min(shape[axis])
    };
    let square = within(1).flat_map(move |row| within(0).map(move |column| [column, row]));
    square.filter(move |&[column, row]| {
        column.abs_diff(middle[0]).max(row.abs_diff(middle[1])) == ring
    })
}
