//! Walls as long rays want them: sixteen to a vector, in the cells of a coarse grid.

use er_lanes::{LANES, LaneSet, Lanes, Vec2};

use crate::geometry::Segment;
use crate::grid::Grid;

/// Up to this many walls, a robot sees so many of them that cells would not pay.
const FEW: usize = 256;
const WALLS_A_CELL: f32 = 20.0;

/// Up to sixteen walls.
#[derive(Clone, Debug, Default)]
pub(super) struct Pack {
    pub start: Vec2<Lanes>,
    pub end: Vec2<Lanes>,
    pub shade: Lanes,
    pub filled: LaneSet,
}

#[derive(Clone, Debug)]
pub(crate) struct Packs {
    pub(super) grid: Grid,
    /// Where each cell's packs start, and where the last one's end.
    starts: Vec<usize>,
    packs: Vec<Pack>,
}

impl Packs {
    /// `walls` with their `shades`, in an arena of this `size`.
    pub fn new(walls: &[Segment], shades: &[f32], size: Vec2) -> Self {
        let is_few = walls.len() <= FEW;
        let grid =
            if is_few { Grid::default() } else { Grid::fitting(walls, size, 0.0, WALLS_A_CELL) };
        let (mut starts, mut packs) = (Vec::new(), Vec::new());
        for entries in grid.sort(walls, 0.0).chunk_by(|a, b| a.0 == b.0) {
            starts.resize(entries[0].0 + 1, packs.len());
            packs.extend(entries.chunks(LANES).map(|entries| {
                let mut pack = Pack { filled: LaneSet::first(entries.len()), ..Pack::default() };
                for (slot, &(_, wall)) in entries.iter().enumerate() {
                    pack.start.set(slot, walls[wall].start);
                    pack.end.set(slot, walls[wall].end);
                    pack.shade[slot] = shades[wall];
                }
                pack
            }));
        }
        starts.resize(grid.cell_count() + 1, packs.len());
        Self { grid, starts, packs }
    }

    /// The walls that cross a cell.
    #[inline]
    pub(super) fn in_cell(&self, column: usize, row: usize) -> &[Pack] {
        let cell = self.grid.index(column, row);
        &self.packs[self.starts[cell]..self.starts[cell + 1]]
    }
}
