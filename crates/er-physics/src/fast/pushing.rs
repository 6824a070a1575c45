//! Loose discs giving way to the robot and to each other, one lane at a time.

use std::sync::Arc;

use er_lanes::{Lanes, Vec2};

use super::contact::Obstacles;
use crate::Disc;
use crate::engine::{Bodies, NOWHERE};
use crate::walls::Walls;

/// The longest row of discs that can be pushed. A longer one stands like a wall.
const LONGEST_ROW: usize = 4;

/// A plain copy of one lane's obstacles: its objects, and then its robots.
#[derive(Default)]
pub(super) struct Floor {
    walls: Arc<Walls>,
    discs: Vec<Disc>,
}

impl Floor {
    /// Copies a lane, but for the robot that is `pushing`.
    pub fn load(
        &mut self,
        lane: usize,
        walls: &Arc<Walls>,
        bodies: &Bodies,
        pushing: Option<usize>,
    ) {
        self.walls.clone_from(walls);
        self.discs.clear();
        self.discs.extend(bodies.objects.iter().map(|disc| disc.get(lane)));
        let others = bodies.hulls(lane).filter(|&(robot, _)| Some(robot) != pushing);
        self.discs.extend(others.map(|(_, hull)| hull));
    }

    pub fn save(&self, lane: usize, discs: &mut [Disc<Lanes>]) {
        discs.iter_mut().zip(&self.discs).for_each(|(cell, &disc)| cell.set(lane, disc));
    }

    /// Where a body ends up on its way from `start`, once the `loose` discs have made what room
    /// they can.
    pub fn advance(&mut self, start: Vec2, body: Disc, loose: &[usize]) -> Vec2 {
        self.shove(start, body, loose, LONGEST_ROW)
    }

    /// Makes room for a disc that has just been stood on the floor.
    pub fn set_down(&mut self, disc: usize, loose: &[usize]) {
        self.move_disc(disc, Vec2::default(), loose, LONGEST_ROW);
    }

    fn shove(&mut self, start: Vec2, body: Disc, loose: &[usize], row: usize) -> Vec2 {
        for &index in loose.iter().filter(|_| row > 0) {
            let disc = self.discs[index];
            let offset = disc.centre - body.centre;
            let (distance, both) = (offset.length(), disc.radius + body.radius);
            if 0.0 < distance && distance < both {
                // A disc smaller than the push takes it in parts, so that it cannot jump a wall.
                let depth = both - distance;
                let parts = (depth / (disc.radius / 2.0)).ceil();
                for _ in 0..parts as usize {
                    self.move_disc(index, offset * (depth / distance / parts), loose, row - 1);
                }
            }
        }
        let walls = self.walls.around(Disc { centre: start, radius: 2.0 * body.radius });
        Obstacles { walls, discs: &self.discs }.slide(start, body, true).0
    }

    fn move_disc(&mut self, index: usize, by: Vec2, loose: &[usize], row: usize) {
        // While it moves it is not its own obstacle.
        let start = std::mem::replace(&mut self.discs[index].centre, NOWHERE);
        let body = Disc { centre: start + by, radius: self.discs[index].radius };
        self.discs[index].centre = self.shove(start, body, loose, row);
    }
}
