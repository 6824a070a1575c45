//! Square cells over an arena. The outermost go on for ever.

use std::ops::Range;

use er_lanes::Vec2;

use crate::geometry::Segment;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    side: f32,
    /// Columns and rows.
    pub shape: [usize; 2],
}

impl Default for Grid {
    /// One cell.
    fn default() -> Self {
        Self { side: 1.0, shape: [1, 1] }
    }
}

impl Grid {
    /// Cells of this `side` over an arena of this `size`.
    pub fn new(size: Vec2, side: f32) -> Self {
        Self { side, shape: [size.x, size.y].map(|extent| (extent / side) as usize + 1) }
    }

    /// Cells at least `side` wide over an arena of this `size`, with about `walls_a_cell` of the
    /// `walls` in each. They grow if long walls would be listed in too many.
    pub fn fitting(walls: &[Segment], size: Vec2, side: f32, walls_a_cell: f32) -> Self {
        let count = walls.len() as f32;
        let length: f32 = walls.iter().map(|wall| (wall.end - wall.start).length()).sum();
        let for_area = (size.x * size.y / (count / walls_a_cell)).sqrt();
        Self::new(size, side.max(for_area).max(length / (3.0 * count)))
    }

    pub fn cell_count(&self) -> usize {
        self.shape[0] * self.shape[1]
    }

    /// The column (`axis` 0) or row (1) of a coordinate.
    #[inline]
    pub fn place(&self, axis: usize, coordinate: f32) -> usize {
        ((coordinate / self.side) as usize).min(self.shape[axis] - 1)
    }

    #[inline]
    pub fn index(&self, column: usize, row: usize) -> usize {
        row * self.shape[0] + column
    }

    #[inline]
    pub fn span(&self, axis: usize, place: usize) -> Range<f32> {
        let start = if place == 0 { f32::MIN } else { place as f32 * self.side };
        start..if place + 1 == self.shape[axis] { f32::MAX } else { (place + 1) as f32 * self.side }
    }

    /// A cell's index and a wall's, for each wall that comes within `reach` of a cell, in order.
    pub fn sort(&self, walls: &[Segment], reach: f32) -> Vec<(usize, usize)> {
        let mut entries = Vec::new();
        for (index, &wall) in walls.iter().enumerate() {
            // The margin covers rounding at the cells' edges.
            let cells = self.cells_near(wall, reach + self.side * 0.001);
            entries.extend(cells.map(|cell| (cell, index)));
        }
        entries.sort_unstable();
        entries
    }

    fn cells_near(&self, wall: Segment, reach: f32) -> impl Iterator<Item = usize> {
        let places = move |axis, a: f32, b: f32| {
            self.place(axis, a.min(b) - reach)..=self.place(axis, a.max(b) + reach)
        };
        let (bottom, top) = (wall.start.y.min(wall.end.y), wall.start.y.max(wall.end.y));
        places(1, bottom, top).flat_map(move |row| {
            let band = self.span(1, row);
            let [a, b] = if bottom == top {
                [wall.start.x, wall.end.x]
            } else {
                [band.start - reach, band.end + reach].map(|y| wall.x_at(y.clamp(bottom, top)))
            };
            places(0, a, b).map(move |column| self.index(column, row))
        })
    }
}
