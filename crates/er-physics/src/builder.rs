//! Drawing a trial's walls, and not drawing them again.

use std::sync::Arc;

use er_lanes::{Seed, Stream, Vec2};

use crate::walls::Walls;
use crate::{ObjectKind, Setup, Wall, WallKind};

/// Every genome of a generation meets the same few trials, so this many are remembered.
const REMEMBERED: usize = 48;
/// Fewer are, if together they would have more walls than this.
const MOST_WALLS: usize = 100_000;

/// Supplies the walls of a setup's scenes.
pub(crate) struct Builder {
    is_exact: bool,
    /// The latest walls, and their seeds.
    seeds: Vec<Seed>,
    walls: Vec<Arc<Walls>>,
    oldest: usize,
}

impl Builder {
    pub fn new(setup: &Setup) -> Self {
        Self {
            is_exact: setup.world.has_exact_walls(),
            seeds: Vec::new(),
            walls: Vec::new(),
            oldest: 0,
        }
    }

    /// The walls that `seed` names, for which the arena has this `size`.
    pub fn walls(&mut self, setup: &Setup, size: Vec2, seed: Seed) -> &Arc<Walls> {
        let seed = if self.is_exact { Seed(0) } else { seed };
        if let Some(known) = self.seeds.iter().position(|&known| known == seed) {
            return &self.walls[known];
        }
        let slot = self.oldest;
        if slot == self.seeds.len() {
            self.seeds.push(seed);
            self.walls.push(Arc::default());
        }
        self.seeds[slot] = seed;
        draw(setup, size, &mut seed.stream(), Arc::make_mut(&mut self.walls[slot]));
        let room = (MOST_WALLS / (self.walls[slot].all().len() + 1)).min(REMEMBERED);
        self.oldest = if slot + 1 < room { slot + 1 } else { 0 };
        &self.walls[slot]
    }
}

fn draw(setup: &Setup, size: Vec2, stream: &mut Stream, walls: &mut Walls) {
    let world = &setup.world;
    let mut corners = |wall: &Wall| -> Vec<_> {
        wall.points.iter().map(|[x, y]| Vec2::new(x.draw(stream), y.draw(stream))).collect()
    };
    walls.clear();
    for wall in world.walls.iter().filter(|wall| wall.kind != WallKind::Thin) {
        walls.outline(corners(wall), wall.kind == WallKind::Hole);
    }
    world.arena.shape.surround(size, walls);
    for wall in world.walls.iter().filter(|wall| wall.kind == WallKind::Thin) {
        walls.join(corners(wall));
    }
    if let Some(maze) = &world.maze {
        maze.draw(size, stream, walls);
    }
    let loose = world.objects.iter().filter(|object| object.kind != ObjectKind::Fixed);
    let reaches = loose.map(|object| 2.0 * object.radius.high);
    walls.sort(size, reaches.fold(setup.reach(setup.robot.body.radius.high), f32::max));
}
