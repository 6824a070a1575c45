//! Drawing a lane's world.

use er_lanes::Vec2;
use er_lanes::picture::{Figure, Ink, Part, Shape};

use super::Simulations;
use crate::bodies::NOWHERE;
use crate::{Disc, ObjectKind};

/// Only a team's first few robots show their rays.
const MOST_WITH_RAYS: usize = 3;

impl Simulations {
    /// What does not change in a lane's trial: the floor and the walls.
    pub fn scenery(&self, lane: usize) -> Vec<Figure> {
        let scene = &self.scenes[lane];
        let walls = scene.walls.all().iter().map(|wall| [wall.start, wall.end]);
        vec![
            Figure::new(Shape::Area(vec![scene.shape.outline(scene.size)]), Ink::Floor),
            Figure::new(Shape::Area(scene.walls.solids()), Ink::Solid),
            Figure::new(Shape::Lines(walls.collect()), Ink::Wall),
        ]
    }

    /// The rest, as of the last [`sense`](Self::sense): zones, objects and robots. It changes no result.
    pub fn draw(&mut self, lane: usize) -> Vec<Part> {
        let mut parts: Vec<_> =
            (0..self.landmarks.zones.len()).map(|zone| self.draw_zone(lane, zone)).collect();
        parts.extend(self.landmarks.flats.iter().map(|flat| draw_flat(flat.get(lane))));
        let on_the_floor = parts.len();
        parts.extend(
            (0..self.scenes[lane].cylinders.len()).map(|object| self.draw_object(lane, object)),
        );
        let objects = on_the_floor..parts.len();
        parts.extend((0..self.units.len()).map(|robot| self.draw_robot(lane, robot)));
        // A load is above its robot.
        parts[objects.start..].rotate_left(objects.len());
        parts
    }

    fn draw_zone(&self, lane: usize, index: usize) -> Part {
        let (zone, area) = (&self.setup.world.zones[index], &self.landmarks.zones[index]);
        let (Disc { centre, radius }, is_on) = (area.disc.get(lane), area.on.contains(lane));
        let disc = |radius, ink, strength| Figure {
            shape: Shape::Disc(Vec2::default(), radius),
            ink,
            strength,
        };
        let figures = if zone.light.is_some() {
            let bulb = self.scenes[lane].size.length() / 70.0;
            vec![
                disc(radius, Ink::Lamp, if is_on { 0.15 } else { 0.0 }),
                disc(bulb, Ink::Lamp, if is_on { 1.0 } else { 0.25 }),
            ]
        } else {
            vec![disc(radius, Ink::Zone, if is_on { 0.3 } else { 0.08 })]
        };
        Part { label: zone.name.clone(), ..Part::at(centre, figures) }
    }

    fn draw_object(&self, lane: usize, object: usize) -> Part {
        let (cylinder, bodies) = (&self.scenes[lane].cylinders[object], self.engine.bodies());
        let mut grippers = self.units.iter().filter_map(|unit| unit.gripper.as_ref());
        let standing = bodies.object(lane, object).map(|disc| (disc.centre, 1.0));
        let shown = standing
            .or_else(|| grippers.find_map(|gripper| gripper.whereabouts(lane, object, bodies)));
        let (centre, strength) = shown.unwrap_or_default();
        let ink = if cylinder.kind == ObjectKind::Fixed { Ink::Solid } else { Ink::Loose };
        Part::at(
            centre,
            vec![Figure { shape: Shape::Disc(Vec2::default(), cylinder.radius), ink, strength }],
        )
    }

    fn draw_robot(&mut self, lane: usize, robot: usize) -> Part {
        let (pose, unit) = (self.pose(lane, robot), &self.units[robot]);
        let (radius, mut figures) = (self.scenes[lane].robots[robot].chassis.radius, Vec::new());
        if unit.member < MOST_WITH_RAYS {
            let reading = |signal: usize| self.signals[signal][lane];
            figures =
                self.rings[unit.rings].draw(lane, robot, unit.member, &mut *self.engine, &reading);
        }
        figures.push(Figure::new(Shape::Disc(Vec2::default(), radius), Ink::Body(unit.team)));
        figures.push(Figure::new(Shape::Line(Vec2::default(), Vec2::new(radius, 0.0)), Ink::Limb));
        if let Some(gripper) = &unit.gripper {
            figures.extend(gripper.draw(lane, radius, &self.scenes[lane]));
        }
        Part { heading: pose.heading, ..Part::at(pose.position, figures) }
    }
}

fn draw_flat(Disc { centre, radius }: Disc) -> Part {
    let (centre, strength) = if centre == NOWHERE { Default::default() } else { (centre, 0.6) };
    Part::at(
        centre,
        vec![Figure { shape: Shape::Disc(Vec2::default(), radius), ink: Ink::Loose, strength }],
    )
}
