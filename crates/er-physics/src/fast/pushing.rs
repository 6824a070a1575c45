//! Loose discs giving way to the robot and to each other, one lane at a time.

use std::sync::Arc;

use er_lanes::Vec2;

use super::contact::Obstacles;
use crate::bodies::{Bodies, NOWHERE};
use crate::walls::Walls;
use crate::{Disc, ObjectKind, Setup};

/// The longest row of discs that can be pushed. A longer one stands like a wall.
const LONGEST_ROW: usize = 4;

/// A plain copy of some of one lane's obstacles.
#[derive(Default)]
pub(super) struct Floor {
    /// Whether each of all the objects can be pushed, and the greatest radius of those that can.
    pub is_loose: Vec<bool>,
    widest: f32,
    walls: Arc<Walls>,
    /// The `objects` with these numbers, and then the robots.
    discs: Vec<Disc>,
    objects: Vec<usize>,
    /// The indices of the discs that can be pushed.
    loose: Vec<usize>,
}

impl Floor {
    pub fn new(setup: &Setup) -> Self {
        let loose = setup.object_slots().filter(|object| object.kind != ObjectKind::Fixed);
        Self {
            is_loose: setup.object_slots().map(|object| object.kind != ObjectKind::Fixed).collect(),
            widest: loose.map(|object| object.radius.high).fold(0.0, f32::max),
            ..Self::default()
        }
    }

    #[inline]
    pub fn has_loose(&self) -> bool {
        self.widest > 0.0
    }

    /// Copies all that a push by `body` could come to, but for the robot that is `pushing`.
    pub fn load(
        &mut self,
        lane: usize,
        body: Disc,
        walls: &Arc<Walls>,
        bodies: &Bodies,
        pushing: Option<usize>,
    ) {
        self.walls.clone_from(walls);
        // Each of a row adds its width, and moves by up to its radius.
        let radius = 3.0 * (body.radius + self.widest * (LONGEST_ROW + 1) as f32);
        bodies.find(lane, Disc { radius, ..body }, &mut self.objects);
        self.loose.clear();
        self.loose.extend((0..self.objects.len()).filter(|&at| self.is_loose[self.objects[at]]));
        self.discs.clear();
        self.discs.extend(self.objects.iter().map(|&object| bodies.objects[object].get(lane)));
        let others = bodies.hulls(lane).filter(|&(robot, _)| Some(robot) != pushing);
        self.discs.extend(others.map(|(_, hull)| hull));
    }

    /// The number of each of its objects, and where that now is.
    pub fn objects(&self) -> impl Iterator<Item = (usize, Vec2)> {
        self.objects.iter().zip(&self.discs).map(|(&object, disc)| (object, disc.centre))
    }

    /// Where a body ends up on its way from `start`, once the loose discs have made what room
    /// they can.
    pub fn advance(&mut self, start: Vec2, body: Disc) -> Vec2 {
        self.shove(start, body, LONGEST_ROW)
    }

    /// Makes room for an `object` that has just been stood on the floor.
    pub fn set_down(&mut self, object: usize) {
        self.move_disc(
            self.objects.partition_point(|&other| other < object),
            Vec2::default(),
            LONGEST_ROW,
        );
    }

    fn shove(&mut self, start: Vec2, body: Disc, row: usize) -> Vec2 {
        for at in (0..self.loose.len()).filter(|_| row > 0) {
            let index = self.loose[at];
            let disc = self.discs[index];
            let offset = disc.centre - body.centre;
            let (distance, both) = (offset.length(), disc.radius + body.radius);
            if 0.0 < distance && distance < both {
                // A disc smaller than the push takes it in parts, so that it cannot jump a wall.
                let depth = both - distance;
                let parts = (depth / (disc.radius / 2.0)).ceil();
                for _ in 0..parts as usize {
                    self.move_disc(index, offset * (depth / distance / parts), row - 1);
                }
            }
        }
        let walls = self.walls.around(Disc { centre: start, radius: 2.0 * body.radius });
        Obstacles { walls, discs: &self.discs }.slide(start, body, true).0
    }

    fn move_disc(&mut self, index: usize, by: Vec2, row: usize) {
        // While it moves it is not its own obstacle.
        let start = std::mem::replace(&mut self.discs[index].centre, NOWHERE);
        let body = Disc { centre: start + by, radius: self.discs[index].radius };
        self.discs[index].centre = self.shove(start, body, row);
    }
}
