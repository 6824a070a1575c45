//! Measuring a world: how much floor it has, and what the robot can get to.

use er_lanes::Vec2;

use crate::Disc;
use crate::scene::Scene;

/// About how many points of the floor are sampled.
const SAMPLES: f32 = 400_000.0;

/// Facts about one trial's world, found by sampling its floor on a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// The straight pieces of wall, with the arena's own.
    pub walls: usize,
    /// The floor of the arena that is neither solid nor under a fixed object, in square metres.
    pub free_area: f32,
    /// The floor on which the robot's centre can get from its start, in square metres.
    pub reachable_area: f32,
    /// Whether the robot's centre can get to each zone. It is empty if the world is too large for
    /// the grid to resolve a gap of the robot's width.
    pub reaches_zone: Vec<bool>,
}

impl Survey {
    pub(crate) fn of(scene: &Scene) -> Self {
        let (size, radius) = (scene.size, scene.chassis.radius);
        let side = (size.x * size.y / SAMPLES).sqrt();
        let [columns, rows] = [size.x, size.y].map(|extent| (extent / side).ceil() as usize);
        let step = Vec2::new(size.x / columns as f32, size.y / rows as f32);
        let point = |at: usize| {
            Vec2::new(
                ((at % columns) as f32 + 0.5) * step.x,
                ((at / columns) as f32 + 0.5) * step.y,
            )
        };

        let fixed =
            scene.cylinders.iter().filter(|cylinder| cylinder.kind == crate::ObjectKind::Fixed);
        let fixed: Vec<_> =
            fixed.filter_map(|one| Some(Disc { centre: one.start?, radius: one.radius })).collect();
        let is_clear = |body: Disc| {
            scene.contains(body.centre) && !fixed.iter().any(|&post| body.is_within(0.0, post))
        };
        let is_free = |&at: &usize| {
            is_clear(Disc { centre: point(at), radius: 0.0 }) && !scene.walls.is_solid_at(point(at))
        };
        let free = (0..columns * rows).filter(is_free).count();

        // The body is shrunk by a sample, so that a gap is called too narrow only if it is.
        let body = |at: usize| Disc { centre: point(at), radius: (radius - side).max(side) };
        let place = |coordinate: f32, step: f32, count: usize| {
            ((coordinate / step) as usize).min(count - 1)
        };
        let start = scene.start.position;
        let mut frontier =
            vec![place(start.y, step.y, rows) * columns + place(start.x, step.x, columns)];
        let (mut is_seen, mut reached) = (vec![false; columns * rows], Vec::new());
        while let Some(at) = frontier.pop() {
            if std::mem::replace(&mut is_seen[at], true)
                || !is_clear(body(at))
                || scene.walls.cut(body(at))
            {
                continue;
            }
            reached.push(body(at).centre);
            frontier.extend((at % columns > 0).then(|| at - 1));
            frontier.extend((at % columns + 1 < columns).then(|| at + 1));
            frontier.extend(at.checked_sub(columns));
            frontier.extend((at / columns + 1 < rows).then(|| at + columns));
        }

        let is_reached = |zone: &Disc| {
            reached.iter().any(|&centre| zone.is_within(0.0, Disc { centre, radius: side }))
        };
        Self {
            walls: scene.walls.all().len(),
            free_area: free as f32 * step.x * step.y,
            reachable_area: reached.len() as f32 * step.x * step.y,
            reaches_zone: scene
                .zones
                .iter()
                .filter(|_| 2.0 * side <= radius)
                .map(is_reached)
                .collect(),
        }
    }
}
