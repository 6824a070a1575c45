//! Maps that people type: character grids, and the maze files of Lehman and Stanley.

use er_tasks::Cells;

use super::outline::Raster;
use super::{Map, Point};

/// Their robot's radius is 8 units, and this makes that a Khepera's.
const MAZE_UNIT: f32 = 0.0275 / 8.0;
const GRID_CELL: f32 = 0.1;

pub(super) fn read(text: &str) -> Result<Map, String> {
    let starts_with_a_number =
        words(text).next().is_some_and(|(_, word)| word.parse::<f32>().is_ok());
    if starts_with_a_number { maze(text) } else { grid(text) }
}

/// The words outside `#` comments, each with its line number.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().filter_map(|line| line.split('#').next()));
    lines.flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)))
}

fn maze(text: &str) -> Result<Map, String> {
    let number = |(line, word): (usize, &str)| {
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        number.ok_or_else(|| {
            format!(
                "line {line} has `{word}` where a maze needs a number, with a point for decimals"
            )
        })
    };
    let numbers = words(text).map(number).collect::<Result<Vec<_>, _>>()?;
    let fits = |count: f32, rest: &[f32]| count * 4.0 == rest.len() as f32;
    let (start, heading, goal, ends) = match numbers[..] {
        [count, x, y, heading, to_x, to_y, ref rest @ ..] if fits(count, rest) => {
            ([x, y], heading, [to_x, to_y], rest)
        }
        // The longer header adds a flag and a step limit before, and a point of interest after.
        [_, _, count, x, y, heading, to_x, to_y, _, _, ref rest @ ..] if fits(count, rest) => {
            ([x, y], heading, [to_x, to_y], rest)
        }
        _ => {
            let (count, found) = (numbers[0], numbers.len().saturating_sub(6) as f32 / 4.0);
            return Err(format!(
                "it starts with a number, so it should be a maze: a count of walls, the start's x y, a heading, \
                 the goal's x y, and x1 y1 x2 y2 for each wall; but it counts {count} walls and has numbers for {found}"
            ));
        }
    };

    let ends: &[Point] = ends.as_chunks().0;
    let bound = |axis: usize, pick: fn(f32, f32) -> f32| {
        ends.iter().chain([&start, &goal]).map(|point| point[axis]).fold(0.0, pick)
    };
    let shifted = {
        let low = [bound(0, f32::min), bound(1, f32::min)];
        move |[x, y]: Point| [x - low[0], y - low[1]]
    };
    let walls = ends.as_chunks::<2>().0;
    Ok(Map {
        description: format!(
            "a maze of {} walls, start ({}, {}), goal ({}, {})",
            walls.len(),
            start[0],
            start[1],
            goal[0],
            goal[1]
        ),
        scale: MAZE_UNIT,
        is_metric: false,
        size: shifted([bound(0, f32::max), bound(1, f32::max)]),
        is_solid: false,
        start: Some(shifted(start)),
        heading: Some((heading % 360.0).to_radians()),
        goal: Some(shifted(goal)),
        chains: walls
            .iter()
            .filter(|[from, to]| from != to)
            .map(|wall| wall.map(shifted).to_vec())
            .collect(),
    })
}

fn grid(text: &str) -> Result<Map, String> {
    let Cells { columns, is_free, marks } = Cells::parse(text)?;
    let rows = is_free.len() / columns.max(1);
    Raster { columns, is_free }.trace(
        0.0,
        marks,
        format!("a grid of {columns} x {rows} cells"),
        GRID_CELL,
    )
}
