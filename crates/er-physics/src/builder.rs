//! Drawing a trial's scene, and not drawing it again.

use std::sync::Arc;

use er_lanes::setting::BadSetting;
use er_lanes::{Seed, Stream, Vec2};

use crate::clutter::Block;
use crate::scene::Scene;
use crate::walls::Walls;
use crate::{Body, Disc, ObjectKind, Setup, Wall, WallKind};

/// Every genome of a generation meets the same few trials, so this many are remembered.
const REMEMBERED: usize = 48;
/// Fewer are, if together they would have more walls and things than this.
const MOST_PIECES: usize = 100_000;

/// Supplies a setup's scenes.
pub(crate) struct Builder {
    has_exact_walls: bool,
    /// How far from a cell a wall can matter to something that moves in it.
    reach: f32,
    /// The latest scenes, and what each was drawn from.
    scenes: Vec<Arc<Scene>>,
    seeds: Vec<Option<Seed>>,
    bodies: Vec<Vec<Body>>,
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
            has_exact_walls: setup.world.has_exact_walls(),
            reach: of_objects.chain(of_robots).fold(0.0, f32::max),
            seeds: Vec::new(),
            scenes: Vec::new(),
            bodies: Vec::new(),
            oldest: 0,
        }
    }

    /// The scene that `seed` names, for teams with these `bodies`.
    pub fn scene<'a>(
        &mut self,
        setup: &Setup,
        bodies: impl Iterator<Item = &'a Body> + Clone,
        seed: Seed,
    ) -> Result<&Arc<Scene>, BadSetting> {
        let alike = || {
            (0..).zip(&self.seeds).filter(|(_, known)| **known == Some(seed)).map(|(slot, _)| slot)
        };
        if let Some(known) =
            alike().find(|&slot: &usize| self.bodies[slot].iter().eq(bodies.clone()))
        {
            return Ok(&self.scenes[known]);
        }
        let twin = if self.has_exact_walls {
            self.seeds.iter().position(Option::is_some)
        } else {
            alike().next()
        };
        let (known_walls, slot) = (twin.map(|twin| self.scenes[twin].walls.clone()), self.oldest);
        if slot == self.seeds.len() {
            self.scenes.push(Arc::default());
            self.seeds.push(None);
            self.bodies.push(Vec::new());
        }
        self.seeds[slot] = None;
        let scene = unshared(&mut self.scenes[slot]);
        scene.draw(setup, bodies.clone(), seed, |size, walls| {
            if let Some(known) = known_walls {
                *walls = known;
            } else {
                let seed = if self.has_exact_walls { Seed(0) } else { seed.child(3) };
                draw(setup, size, &blocks(setup, size, seed)?, &mut seed.stream(), unshared(walls));
                unshared(walls).sort(size, self.reach);
            }
            Ok(())
        })?;
        self.seeds[slot] = Some(seed);
        self.bodies[slot].clear();
        self.bodies[slot].extend(bodies);
        let walls = if self.has_exact_walls { 0 } else { scene.walls.all().len() };
        let room = MOST_PIECES / (walls + scene.cylinders.len() + scene.robots.len());
        self.oldest = if slot + 1 < room.min(REMEMBERED) { slot + 1 } else { 0 };
        Ok(&self.scenes[slot])
    }
}

/// What is in `slot`, to be overwritten, or else a new one if that is still in use.
fn unshared<T: Clone + Default>(slot: &mut Arc<T>) -> &mut T {
    if Arc::strong_count(slot) > 1 {
        *slot = Arc::default();
    }
    Arc::make_mut(slot)
}

/// The clutter, which is fitted into a rehearsal of the other walls.
fn blocks(setup: &Setup, size: Vec2, seed: Seed) -> Result<Vec<Block>, BadSetting> {
    let world = &setup.world;
    let Some(clutter) = &world.clutter else { return Ok(Vec::new()) };
    let (mut walls, stream) = (Walls::default(), &mut seed.stream());
    draw(setup, size, &[], stream, &mut walls);
    walls.sort(size, clutter.size.high + clutter.gap.high);

    let things = (world.objects.iter().map(|object| (object.place, object.radius.high)))
        .chain(setup.robots.iter().map(|robot| (robot.place, robot.body.radius.high)))
        .chain(world.zones.iter().map(|zone| (zone.place, 0.0)));
    let reserved = things.filter(|(place, _)| place.is_exact()).filter_map(|(place, radius)| {
        let centre = Vec2::new(place.x?.low, place.y?.low);
        Some(Disc { centre, radius: radius + place.clearance.high })
    });
    let room = Scene::empty(size, world.arena.shape, walls);
    clutter.draw(&room, &reserved.collect::<Vec<_>>(), stream)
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
