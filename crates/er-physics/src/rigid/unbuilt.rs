//! Walls become colliders only when something that moves comes near them, so that a fresh world
//! is cheap however large its maze.

use std::collections::HashSet;
use std::sync::Arc;

use er_lanes::Vec2;
use rapier2d::prelude::{ColliderBuilder, InteractionGroups, PhysicsWorld};

use super::to_rapier;
use super::world::WALLS;
use crate::walls::Walls;

pub(super) struct Unbuilt {
    walls: Arc<Walls>,
    built: HashSet<usize>,
    /// The corner of the cell that was last built.
    last_cell: Option<Vec2>,
}

impl Unbuilt {
    pub fn new(walls: &Arc<Walls>) -> Self {
        Self { walls: walls.clone(), built: HashSet::new(), last_cell: None }
    }

    /// Returns whether any wall was new.
    pub fn build_around(&mut self, point: Vec2, physics: &mut PhysicsWorld) -> bool {
        let (cell, before) = (self.walls.cell(point), self.built.len());
        if self.last_cell.replace(cell.low) != Some(cell.low) {
            for (wall, _) in cell
                .segments
                .iter()
                .zip(cell.indices)
                .filter(|&(_, &index)| self.built.insert(index))
            {
                let segment = ColliderBuilder::segment(to_rapier(wall.start), to_rapier(wall.end));
                let groups = InteractionGroups::all().with_memberships(WALLS);
                physics.insert_collider(segment.friction(0.0).collision_groups(groups), None);
            }
        }
        self.built.len() > before
    }
}
