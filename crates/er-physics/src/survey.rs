//! Measuring a world: how much floor it has, and what the robot can get to.

use er_lanes::Vec2;

use crate::scene::{Scene, Start};
use crate::{Disc, ObjectKind, Shape};

/// About how many points of the floor are sampled.
const SAMPLES: f32 = 400_000.0;

/// Facts about one trial's world, found by sampling its floor on a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// The straight pieces of wall, with the arena's own.
    pub walls: usize,
    /// The floor of the arena that is neither solid nor under a fixed object, in square metres.
    pub free_area: f32,
    /// Where the first robot can go, unless the world is too large for the grid to resolve its width.
    pub reach: Option<Reach>,
}

/// Where a robot's centre can get from its start.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    /// How much floor that is, in square metres.
    pub area: f32,
    /// Whether it includes some of each zone.
    pub zones: Vec<bool>,
}

impl Survey {
    pub(crate) fn of(scene: &Scene) -> Self {
        let grid = Samples::over(scene.size, 0.0);
        let is_covered = grid.near_posts(scene, 0.0);
        let floor = (0..is_covered.len()).filter(|&at| !is_covered[at]).map(|at| grid.point(at));
        let free =
            floor.filter(|&point| scene.contains(point) && !scene.walls.is_solid_at(point)).count();
        Self {
            walls: scene.walls.all().len(),
            free_area: free as f32 * grid.step.x * grid.step.y,
            reach: Reach::of(scene),
        }
    }
}

impl Reach {
    fn of(scene: &Scene) -> Option<Self> {
        let Start { chassis, pose } = scene.robots[0];
        // With no outer wall, a way may lead round the outside.
        let margin = if scene.shape == Shape::Unbounded { 3.0 * chassis.radius } else { 0.0 };
        let grid = Samples::over(scene.size, margin);
        let side = grid.step.x.max(grid.step.y);
        // The body is shrunk by a sample, so that a gap is called too narrow only if it is.
        let radius = Some(chassis.radius - side).filter(|&radius| radius >= side)?;

        let mut is_closed = grid.near_posts(scene, radius);
        let mut is_reached = vec![false; is_closed.len()];
        let [column, row] = grid.place(pose.position);
        let mut frontier = vec![row * grid.columns + column];
        while let Some(at) = frontier.pop() {
            if std::mem::replace(&mut is_closed[at], true)
                || scene.walls.cut(Disc { centre: grid.point(at), radius })
            {
                continue;
            }
            is_reached[at] = true;
            frontier.extend((at % grid.columns > 0).then(|| at - 1));
            frontier.extend((at % grid.columns + 1 < grid.columns).then(|| at + 1));
            frontier.extend(at.checked_sub(grid.columns));
            frontier.extend((at / grid.columns + 1 < grid.rows).then(|| at + grid.columns));
        }

        let reached = is_reached.iter().filter(|&&is_reached| is_reached).count();
        let zones =
            scene.zones.iter().map(|zone| grid.within(zone.disc, side).any(|at| is_reached[at]));
        Some(Self { area: reached as f32 * grid.step.x * grid.step.y, zones: zones.collect() })
    }
}

/// Sample points, numbered along rows from the lower left.
struct Samples {
    corner: Vec2,
    step: Vec2,
    columns: usize,
    rows: usize,
}

impl Samples {
    fn over(size: Vec2, margin: f32) -> Self {
        let corner = Vec2::new(-margin, -margin);
        let size = size - corner * 2.0;
        let side = (size.x * size.y / SAMPLES).sqrt();
        let [columns, rows] = [size.x, size.y].map(|extent| (extent / side).ceil() as usize);
        Self {
            corner,
            step: Vec2::new(size.x / columns as f32, size.y / rows as f32),
            columns,
            rows,
        }
    }

    fn point(&self, at: usize) -> Vec2 {
        let [column, row] = [at % self.columns, at / self.columns].map(|place| place as f32 + 0.5);
        self.corner + Vec2::new(column * self.step.x, row * self.step.y)
    }

    /// The column and row that are nearest to `point`.
    fn place(&self, point: Vec2) -> [usize; 2] {
        let from_corner = point - self.corner;
        [
            ((from_corner.x / self.step.x) as usize).min(self.columns - 1),
            ((from_corner.y / self.step.y) as usize).min(self.rows - 1),
        ]
    }

    /// The samples that are less than `gap` from `disc`.
    fn within(&self, disc: Disc, gap: f32) -> impl Iterator<Item = usize> {
        let out = Vec2::new(1.0, 1.0) * (disc.radius + gap);
        let ([left, bottom], [right, top]) =
            (self.place(disc.centre - out), self.place(disc.centre + out));
        let square = (bottom..=top)
            .flat_map(move |row| (left..=right).map(move |column| row * self.columns + column));
        square.filter(move |&at| disc.is_within(gap, Disc { centre: self.point(at), radius: 0.0 }))
    }

    /// Whether each sample is less than `gap` from a fixed object.
    fn near_posts(&self, scene: &Scene, gap: f32) -> Vec<bool> {
        let posts = scene.cylinders.iter().filter(|cylinder| cylinder.kind == ObjectKind::Fixed);
        let posts =
            posts.filter_map(|post| Some(Disc { centre: post.start?, radius: post.radius }));
        let mut is_near = vec![false; self.columns * self.rows];
        posts.flat_map(|post| self.within(post, gap)).for_each(|at| is_near[at] = true);
        is_near
    }
}
