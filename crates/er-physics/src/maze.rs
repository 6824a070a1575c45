//! Generated mazes: a random depth-first spanning tree of square cells, with some loops.

use er_lanes::setting::BadSetting;
use er_lanes::{Seed, Stream, Vec2};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::amount::{Length, Ratio};
use crate::limits::SIZES;
use crate::walls::Walls;

/// A maze that fills the arena, new for each trial. The arena cannot be round. Every cell can be reached from every other.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Maze {
    /// The least width of a corridor. Corridors widen so that a whole number of them fit.
    pub corridor: Length,
    /// The share of its inner walls that are then taken out. At 0 there is one way between any two
    /// cells, and at 1 there are no walls.
    #[serde(default)]
    pub loops: Ratio,
    /// Makes it the same maze in every trial.
    pub seed: Option<u64>,
}

impl Maze {
    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.corridor.check("corridor", SIZES)?;
        self.loops.check("loops", 0.0..=1.0)
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.seed.is_some() && self.corridor.is_exact() && self.loops.is_exact()
    }

    /// Its columns and rows, in an arena of this `size`.
    pub(crate) fn shape(size: Vec2, corridor: f32) -> [usize; 2] {
        // A corridor that divides the arena must not lose a column to rounding.
        [size.x, size.y].map(|extent| ((extent / corridor + 0.001) as usize).max(1))
    }

    pub(crate) fn draw(&self, size: Vec2, stream: &mut Stream, walls: &mut Walls) {
        let [columns, rows] = Self::shape(size, self.corridor.draw(stream));
        let loops = self.loops.draw(stream);
        let stream = &mut Seed(self.seed.unwrap_or_else(|| stream.bits())).stream();
        let mut is_walled = carve(columns, rows, stream);
        for wall in is_walled.as_flattened_mut() {
            *wall &= stream.between(0.0, 1.0) >= loops;
        }

        let corner = |column: usize, row: usize| {
            Vec2::new(
                size.x * (column as f32 / columns as f32),
                size.y * (row as f32 / rows as f32),
            )
        };
        for column in 1..columns {
            let sides = (0..rows).map(|row| is_walled[row * columns + column][WEST]);
            runs(sides).for_each(|run| walls.join(run.map(|row| corner(column, row))));
        }
        for row in 1..rows {
            let sides = (0..columns).map(|column| is_walled[row * columns + column][SOUTH]);
            runs(sides).for_each(|run| walls.join(run.map(|column| corner(column, row))));
        }
    }
}

const WEST: usize = 0;
const SOUTH: usize = 1;

/// Whether each cell keeps its west and south walls.
fn carve(columns: usize, rows: usize, stream: &mut Stream) -> Vec<[bool; 2]> {
    let mut is_walled = vec![[true; 2]; columns * rows];
    let mut is_reached = vec![false; columns * rows];
    let mut path = vec![stream.whole_between(0, (columns * rows - 1) as u32) as usize];
    while let Some(&cell) = path.last() {
        is_reached[cell] = true;
        let (column, row) = (cell % columns, cell / columns);
        let neighbours = [
            (column > 0).then(|| (cell - 1, WEST)),
            (column + 1 < columns).then(|| (cell + 1, WEST)),
            (row > 0).then(|| (cell - columns, SOUTH)),
            (row + 1 < rows).then(|| (cell + columns, SOUTH)),
        ];
        let mut open = neighbours.into_iter().flatten().filter(|&(next, _)| !is_reached[next]);
        let last = open.clone().count().saturating_sub(1);
        if let Some((next, side)) = open.nth(stream.whole_between(0, last as u32) as usize) {
            is_walled[cell.max(next)][side] = false;
            path.push(next);
        } else {
            path.pop();
        }
    }
    is_walled
}

/// Where each unbroken run of `true` starts and ends, so that it can be one wall.
fn runs(sides: impl Iterator<Item = bool>) -> impl Iterator<Item = [usize; 2]> {
    let mut start = None;
    sides.chain([false]).enumerate().filter_map(move |(at, is_wall)| {
        if is_wall {
            start.get_or_insert(at);
            return None;
        }
        start.take().map(|start| [start, at])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cells that can be reached from one, and the doorways between cells.
    fn explore(loops: f32, seed: u64) -> (usize, usize) {
        let (maze, mut walls) =
            (Maze { corridor: 1.0.into(), loops: loops.into(), seed: None }, Walls::default());
        maze.draw(Vec2::new(9.0, 6.0), &mut Seed(seed).stream(), &mut walls);
        let (mut reached, mut doorways) = (vec![Vec2::new(0.5, 0.5)], 0);
        for at in 0.. {
            let Some(&cell) = reached.get(at) else { break };
            for step in
                [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(|(x, y)| Vec2::new(x, y))
            {
                let (next, door) =
                    (cell + step, crate::Disc { centre: cell + step * 0.5, radius: 0.1 });
                let is_inside = (0.0..9.0).contains(&next.x) && (0.0..6.0).contains(&next.y);
                if is_inside && !walls.all().iter().any(|wall| wall.cuts(door)) {
                    doorways += 1;
                    reached.extend((!reached.contains(&next)).then_some(next));
                }
            }
        }
        (reached.len(), doorways / 2)
    }

    #[test]
    fn a_maze_is_a_spanning_tree_until_loops_open_it() {
        for seed in 0..20 {
            assert_eq!(explore(0.0, seed), (54, 53));
            std::assert_matches!(explore(0.5, seed), (54, 60..=86));
            assert_eq!(explore(1.0, seed), (54, 8 * 6 + 9 * 5));
        }
    }
}
