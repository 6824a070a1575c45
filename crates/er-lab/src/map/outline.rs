//! From a grid of free and solid squares to a few straight walls.

use std::collections::BTreeMap;

use er_lanes::{Vec2, signed_area};

use super::{Map, Point};

/// Far more than simplify to the most walls that a world may have.
const MOST_EDGES: usize = 4_000_000;

/// How far, in pixels, a wall may stray from the pixels' edges. It lets a staircase be one wall.
pub(super) const PIXEL_TOLERANCE: f32 = 0.9;

/// Squares that are free or solid, with the top row first.
pub(super) struct Raster {
    pub columns: usize,
    pub is_free: Vec<bool>,
}

impl Raster {
    /// The map of the least rectangle that holds every free square. `marks` are the indices of the
    /// start and the goal.
    pub fn trace(
        &self,
        tolerance: f32,
        marks: [Option<usize>; 2],
        description: String,
        scale: f32,
    ) -> Result<Map, String> {
        let square =
            |index: usize| [index % self.columns, index / self.columns].map(|place| place as i32);
        let free = (0..self.is_free.len()).filter(|&index| self.is_free[index]).map(square);
        let widen = |[left, top, right, bottom]: [i32; 4], [x, y]: [i32; 2]| {
            [left.min(x), top.min(y), right.max(x), bottom.max(y)]
        };
        let [left, top, right, bottom] = free.fold([i32::MAX, i32::MAX, -1, -1], widen);
        if right < 0 {
            return Err(format!("it has no free floor ({description})"));
        }
        let (width, height) = (right - left + 1, bottom - top + 1);
        let is_solid = |x: i32, y: i32| {
            let is_inside = (0..width).contains(&x) && (0..height).contains(&y);
            is_inside && !self.is_free[(bottom - y) as usize * self.columns + (left + x) as usize]
        };

        // Each edge between solid and free is directed to keep the solid on its left.
        let mut edges = BTreeMap::<[i32; 2], Vec<[i32; 2]>>::new();
        for (x, y) in (0..height)
            .flat_map(|y| (0..width).map(move |x| (x, y)))
            .filter(|&(x, y)| is_solid(x, y))
        {
            let corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1], [x, y]];
            for (side, [dx, dy]) in corners.windows(2).zip([[0, -1], [1, 0], [0, 1], [-1, 0]]) {
                if !is_solid(x + dx, y + dy) {
                    edges.entry(side[0]).or_default().push(side[1]);
                }
            }
            if edges.len() > MOST_EDGES {
                return Err(
                    "its outlines are too intricate; is it a photograph, or dithered?".to_owned()
                );
            }
        }

        let centre = |[x, y]: [i32; 2]| [(x - left) as f32 + 0.5, (bottom - y) as f32 + 0.5];
        let [start, goal] = marks.map(|mark| mark.map(square).map(centre));
        let chains = std::iter::from_fn(|| take_loop(&mut edges))
            .map(|ring| simplify(&ring, tolerance))
            .collect();
        let size = [width as f32, height as f32];
        Ok(Map {
            description,
            scale,
            is_metric: false,
            size,
            is_solid: true,
            start,
            heading: None,
            goal,
            chains,
        })
    }
}

/// Removes one closed outline from `edges`, and returns its corners with the first repeated last.
fn take_loop(edges: &mut BTreeMap<[i32; 2], Vec<[i32; 2]>>) -> Option<Vec<Vec2>> {
    let first = *edges.first_key_value()?.0;
    let mut ring = vec![first];
    while ring.len() == 1 || ring[ring.len() - 1] != first {
        let at = ring[ring.len() - 1];
        let onward = edges.get_mut(&at)?;
        let next = onward.pop()?;
        if onward.is_empty() {
            edges.remove(&at);
        }
        // Going straight on moves the last corner instead of adding one.
        if let [.., before, _] = ring[..]
            && (before[0] == next[0] || before[1] == next[1])
        {
            ring.pop();
        }
        ring.push(next);
    }
    Some(ring.into_iter().map(|[x, y]| Vec2::new(x as f32, y as f32)).collect())
}

/// The corners of a closed `ring` that Douglas and Peucker's method keeps. A ring that it would
/// flatten or shrink much, such as a post or a thin wall, stays as it is.
fn simplify(ring: &[Vec2], tolerance: f32) -> Vec<Point> {
    let last = ring.len() - 1;
    let mut is_kept = vec![false; last];
    let mut spans = vec![(0, last)];
    while let Some((from, to)) = spans.pop() {
        is_kept[from] = true;
        let along = ring[to] - ring[from];
        let stray = |at: usize| {
            let offset = ring[at] - ring[from];
            let share = (offset.dot(along) / along.length_squared().max(1.0)).clamp(0.0, 1.0);
            (offset - along * share).length()
        };
        let worst = (from + 1..to).max_by(|&a, &b| stray(a).total_cmp(&stray(b)));
        if let Some(worst) = worst.filter(|&worst| stray(worst) > tolerance) {
            spans.extend([(from, worst), (worst, to)]);
        }
    }
    let kept: Vec<_> = ring
        .iter()
        .zip(is_kept)
        .filter_map(|(&corner, is_kept)| is_kept.then_some(corner))
        .collect();
    let corners = if signed_area(&kept) / signed_area(ring) > 0.8 { &kept } else { &ring[..last] };
    corners.iter().map(|corner| [corner.x, corner.y]).collect()
}
