//! A trial's walls, sorted into a grid so that no step looks at more than a few of them.

use std::sync::OnceLock;

use er_lanes::{Vec2, signed_area};

use crate::Disc;
use crate::fast::Packs;
use crate::geometry::Segment;
use crate::grid::Grid;

/// Up to this many walls, testing them all is quicker than keeping track of cells.
const FEW: usize = 8;

/// Walls, and for each square cell those that come within `reach` of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Walls {
    all: Vec<Segment>,
    shades: Vec<f32>,
    /// The first this many are the sides of solids.
    solid_sides: usize,
    reach: f32,
    size: Vec2,
    grid: Grid,
    /// Where each cell's list starts in `indices` and `segments`, and where the last one ends.
    starts: Vec<usize>,
    indices: Vec<usize>,
    segments: Vec<Segment>,
    packs: OnceLock<Packs>,
}

/// One cell of the grid.
pub(crate) struct Cell<'a> {
    pub low: Vec2,
    pub high: Vec2,
    /// The walls that come within reach of it, in their original order.
    pub segments: &'a [Segment],
    /// Where each of those is among all the walls.
    pub indices: &'a [usize],
}

impl Walls {
    /// Empties this, for [`join`](Self::join) to fill and [`sort`](Self::sort) to finish.
    pub fn clear(&mut self) {
        self.all.clear();
        self.shades.clear();
        self.packs.take();
        self.solid_sides = 0;
    }

    /// Gives this `shade` to the walls that have been added since the last call.
    pub fn paint(&mut self, shade: f32) {
        self.shades.resize(self.all.len(), shade);
    }

    /// Adds a wall from each corner to the next.
    pub fn join(&mut self, corners: impl IntoIterator<Item = Vec2>) {
        corners.into_iter().reduce(|start, end| {
            self.all.push(Segment::new(start, end));
            end
        });
    }

    /// Adds the closed outline of a solid, or of a hole in one. These come before all other walls.
    pub fn outline(&mut self, mut corners: Vec<Vec2>, is_hole: bool) {
        // The solid must be on the left of each side.
        if (signed_area(&corners) < 0.0) != is_hole {
            corners.reverse();
        }
        self.join(corners.iter().chain(corners.first()).copied());
        self.solid_sides = self.all.len();
    }

    /// Builds the grid, over an arena of this `size`.
    pub fn sort(&mut self, size: Vec2, reach: f32) {
        self.starts.clear();
        self.indices.clear();
        self.segments.clear();
        self.size = size;
        let count = self.all.len();
        if count <= FEW {
            (self.reach, self.grid) = (f32::INFINITY, Grid::default());
            self.starts.extend([0, count]);
            self.indices.extend(0..count);
            return self.segments.extend_from_slice(&self.all);
        }

        (self.reach, self.grid) = (reach, Grid::fitting(&self.all, size, reach, 0.5));
        for (cell, index) in self.grid.sort(&self.all, reach * 1.01) {
            self.starts.resize(cell + 1, self.indices.len());
            self.indices.push(index);
            self.segments.push(self.all[index]);
        }
        self.starts.resize(self.grid.cell_count() + 1, self.indices.len());
    }

    pub fn all(&self) -> &[Segment] {
        &self.all
    }

    /// The outlines of solids, and of the holes in them.
    pub fn solids(&self) -> Vec<Vec<Vec2>> {
        let outlines = self.all[..self.solid_sides].chunk_by(|side, next| side.end == next.start);
        outlines.map(|sides| sides.iter().map(|side| side.start).collect()).collect()
    }

    /// The shade of each of [`all`](Self::all).
    pub fn shades(&self) -> &[f32] {
        &self.shades
    }

    /// These walls as long rays want them, which is worked out only if any are cast.
    #[inline]
    pub fn packs(&self) -> &Packs {
        self.packs.get_or_init(|| Packs::new(&self.all, &self.shades, self.size))
    }

    /// The cell that holds `point`.
    #[inline]
    pub fn cell(&self, point: Vec2) -> Cell<'_> {
        self.cell_at(self.grid.place(0, point.x), self.grid.place(1, point.y))
    }

    /// A list that includes every wall that cuts `disc`.
    #[inline]
    pub fn around(&self, disc: Disc) -> &[Segment] {
        if self.all.len() > FEW && disc.radius <= self.reach {
            self.cell(disc.centre).segments
        } else {
            &self.all
        }
    }

    /// Whether any wall cuts `disc`.
    #[inline]
    pub fn cut(&self, disc: Disc) -> bool {
        self.around(disc).iter().any(|wall| wall.cuts(disc))
    }

    /// Whether `point` is inside more solids than holes.
    pub fn is_solid_at(&self, point: Vec2) -> bool {
        if self.solid_sides == 0 {
            return false;
        }
        // Count the sides that a line to the west crosses, each in the cell where it does so.
        let crossings_in = |column: usize| {
            let cell = self.cell_at(column, self.grid.place(1, point.y));
            let sides = cell
                .segments
                .iter()
                .zip(cell.indices)
                .take_while(|&(_, &index)| index < self.solid_sides);
            let straddling =
                sides.filter(|(side, _)| (side.start.y > point.y) != (side.end.y > point.y));
            let crossings =
                straddling.map(|(&side, _)| (side.x_at(point.y), side.end.y < side.start.y));
            let crossings =
                crossings.filter(|&(x, _)| x < point.x && self.grid.place(0, x) == column);
            crossings.map(|(_, leaves_solid)| if leaves_solid { 1 } else { -1 }).sum::<i32>()
        };
        (0..=self.grid.place(0, point.x)).map(crossings_in).sum::<i32>() > 0
    }

    #[inline]
    fn cell_at(&self, column: usize, row: usize) -> Cell<'_> {
        let cell = self.grid.index(column, row);
        let (list, x, y) = (
            self.starts[cell]..self.starts[cell + 1],
            self.grid.span(0, column),
            self.grid.span(1, row),
        );
        Cell {
            low: Vec2::new(x.start, y.start),
            high: Vec2::new(x.end, y.end),
            segments: &self.segments[list.clone()],
            indices: &self.indices[list],
        }
    }
}

#[cfg(test)]
mod tests {
    use er_lanes::Seed;

    use super::*;
    use crate::geometry::direction;

    #[test]
    fn a_cell_lists_every_wall_within_reach_and_few_others() {
        let mut stream = Seed(1).stream();
        let mut point = || Vec2::new(stream.between(-0.5, 5.5), stream.between(-0.5, 3.5));
        let mut walls = Walls::default();
        for index in 0..600 {
            let (start, along) =
                (point(), (point() - point()) * if index < 5 { 1.0 } else { 0.05 });
            let along = [along, Vec2::new(along.x, 0.0), Vec2::new(0.0, along.y)][index % 3];
            walls.join([start, start + along]);
        }
        walls.sort(Vec2::new(5.0, 3.0), 0.07);
        let mut listed = 0;
        for _ in 0..5000 {
            let disc = Disc { centre: point(), radius: 0.07 };
            let cell = walls.cell(disc.centre);
            assert!(
                (0..600).all(|index| !walls.all[index].cuts(disc) || cell.indices.contains(&index))
            );
            listed += cell.indices.len();
        }
        assert!(listed < 5000 * 10, "{listed}");
    }

    #[test]
    fn a_ring_is_solid_between_its_outlines() {
        let (middle, mut walls) = (Vec2::new(1.0, 1.0), Walls::default());
        for (radius, is_hole) in [(0.9, false), (0.4, true)] {
            let corner = |number: u8| middle + direction(f32::from(number) * 0.031_415_9) * radius;
            walls.outline((0..200).map(corner).collect(), is_hole);
        }
        walls.join([Vec2::new(0.01, 0.0), Vec2::new(0.01, 2.0)]);
        walls.sort(Vec2::new(2.0, 2.0), 0.05);
        let mut stream = Seed(1).stream();
        for _ in 0..5000 {
            let point = Vec2::new(stream.between(0.0, 2.0), stream.between(0.0, 2.0));
            let off_middle = ((point - middle).length() - 0.65).abs();
            assert!(
                (off_middle - 0.25).abs() < 0.001
                    || walls.is_solid_at(point) == (off_middle < 0.25)
            );
        }
    }
}
