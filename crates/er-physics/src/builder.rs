//! Drawing a trial's walls, and not drawing them again.

use std::sync::Arc;

use er_lanes::setting::BadSetting;
use er_lanes::{Seed, Stream, Vec2};

use crate::clutter::Block;
use crate::scene::Scene;
use crate::walls::Walls;
use crate::{Disc, ObjectKind, Setup, Wall, WallKind};

/// Every genome of a generation meets the same few trials, so this many are remembered.
const REMEMBERED: usize = 48;
/// Fewer are, if together they would have more walls than this.
const MOST_WALLS: usize = 100_000;

/// Supplies the walls of a setup's scenes.
pub(crate) struct Builder {
    is_exact: bool,
    /// How far from a cell a wall can matter to something that moves in it.
    reach: f32,
    /// The latest walls, and their seeds.
    seeds: Vec<Seed>,
    walls: Vec<Arc<Walls>>,
    oldest: usize,
}

impl Builder {
    pub fn new(setup: &Setup) -> Self {
        let loose = setup.world.objects.iter().filter(|object| object.kind != ObjectKind::Fixed);
        let of_objects = loose.map(|object| 2.0 * object.radius.high);
        let of_robots = setup.robots.iter().enumerate().map(|(team, robot)| {
            crate::engine::reach(robot.body.radius.high, setup.longest_fan(team))
        });
        Self {
            is_exact: setup.world.has_exact_walls(),
            reach: of_objects.chain(of_robots).fold(0.0, f32::max),
            seeds: Vec::new(),
            walls: Vec::new(),
            oldest: 0,
        }
    }

    /// The walls that `seed` names, for which the arena has this `size`.
    pub fn walls(
        &mut self,
        setup: &Setup,
        size: Vec2,
        seed: Seed,
    ) -> Result<&Arc<Walls>, BadSetting> {
        let seed = if self.is_exact { Seed(0) } else { seed };
        if let Some(known) = self.seeds.iter().position(|&known| known == seed) {
            return Ok(&self.walls[known]);
        }
        let blocks = self.blocks(setup, size, seed)?;
        let slot = self.oldest;
        if slot == self.seeds.len() {
            self.seeds.push(seed);
            self.walls.push(Arc::default());
        }
        self.seeds[slot] = seed;
        let walls = Arc::make_mut(&mut self.walls[slot]);
        draw(setup, size, &blocks, &mut seed.stream(), walls);
        walls.sort(size, self.reach);
        let room = (MOST_WALLS / (walls.all().len() + 1)).min(REMEMBERED);
        self.oldest = if slot + 1 < room { slot + 1 } else { 0 };
        Ok(&self.walls[slot])
    }

    /// The clutter, which is fitted into a rehearsal of the other walls.
    fn blocks(&self, setup: &Setup, size: Vec2, seed: Seed) -> Result<Vec<Block>, BadSetting> {
        let world = &setup.world;
        let Some(clutter) = &world.clutter else { return Ok(Vec::new()) };
        let (mut walls, stream) = (Walls::default(), &mut seed.stream());
        draw(setup, size, &[], stream, &mut walls);
        walls.sort(size, clutter.size.high + clutter.gap.high);

        let things = (world.objects.iter().map(|object| (object.place, object.radius.high)))
            .chain(setup.robots.iter().map(|robot| (robot.place, robot.body.radius.high)))
            .chain(world.zones.iter().map(|zone| (zone.place, 0.0)));
        let reserved =
            things.filter(|(place, _)| place.is_exact()).filter_map(|(place, radius)| {
                let centre = Vec2::new(place.x?.low, place.y?.low);
                Some(Disc { centre, radius: radius + place.clearance.high })
            });
        let room = Scene::empty(size, world.arena.shape, walls);
        clutter.draw(&room, &reserved.collect::<Vec<_>>(), stream)
    }
}

fn draw(setup: &Setup, size: Vec2, blocks: &[Block], stream: &mut Stream, walls: &mut Walls) {
    let world = &setup.world;
    let corners = |wall: &Wall, stream: &mut Stream| -> Vec<_> {
        wall.points.iter().map(|[x, y]| Vec2::new(x.draw(stream), y.draw(stream))).collect()
    };
    walls.clear();
    for wall in world.walls.iter().filter(|wall| wall.kind != WallKind::Thin) {
        walls.outline(corners(wall, stream), wall.kind == WallKind::Hole);
        walls.paint(wall.shade.draw(stream));
    }
    for block in blocks {
        walls.outline(block.corners.to_vec(), false);
        walls.paint(block.shade);
    }
    let shade = world.arena.shade.draw(stream);
    world.arena.shape.surround(size, walls);
    walls.paint(shade);
    for wall in world.walls.iter().filter(|wall| wall.kind == WallKind::Thin) {
        walls.join(corners(wall, stream));
        walls.paint(wall.shade.draw(stream));
    }
    if let Some(maze) = &world.maze {
        maze.draw(size, stream, walls);
        walls.paint(shade);
    }
}
