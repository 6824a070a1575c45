//! One trial's world: every range drawn and everything placed.

use std::sync::Arc;

use er_lanes::setting::BadSetting;
use er_lanes::{Seed, Stream, Vec2};

use crate::amount::Length;
use crate::bins::Bins;
use crate::bodies::NOWHERE;
use crate::geometry::direction;
use crate::robot::Chassis;
use crate::walls::Walls;
use crate::zone::Patch;
use crate::{Body, Disc, ObjectKind, Place, Pose, Setup, Shape};

/// How often a random place is tried before the layout is begun again.
pub(crate) const TRIES: usize = 500;
/// How often a layout is begun before the world is called too crowded.
pub(crate) const LAYOUTS: usize = 20;
/// Things that are meant to touch may overlap by this much, through rounding.
const ROUNDING: f32 = 1e-6;

/// An object as drawn for one trial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cylinder {
    pub kind: ObjectKind,
    pub radius: f32,
    pub shade: f32,
    pub mass: f32,
    pub friction: f32,
    /// Where it starts, if it is in the world at the start.
    pub start: Option<Vec2>,
}

/// A robot as drawn for one trial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    pub chassis: Chassis,
    pub pose: Pose,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scene {
    /// The arena's upper-right corner.
    pub size: Vec2,
    pub shape: Shape,
    pub walls: Arc<Walls>,
    pub zones: Vec<Patch>,
    /// One for each of [`Setup::object_slots`].
    pub cylinders: Vec<Cylinder>,
    /// The flat objects. Those that the trial lacks are [`NOWHERE`].
    pub flats: Vec<Disc>,
    /// One for each of [`Setup::members`].
    pub robots: Vec<Start>,
    /// What has been placed so far, and the gap that each demands.
    placed: Vec<(Disc, f32)>,
    bins: Bins,
}

impl Scene {
    /// A scene of walls alone.
    pub fn empty(size: Vec2, shape: Shape, walls: Walls) -> Self {
        Self { size, shape, walls: Arc::new(walls), ..Self::default() }
    }

    /// Becomes the scene that `seed` names, for teams with these `bodies`. `build` makes its walls, given the arena's size.
    pub fn draw<'a>(
        &mut self,
        setup: &Setup,
        bodies: impl Iterator<Item = &'a Body>,
        seed: Seed,
        build: impl FnOnce(Vec2, &mut Arc<Walls>) -> Result<(), BadSetting>,
    ) -> Result<(), BadSetting> {
        // Sizes have a stream of their own, so varying one does not shuffle the layout.
        let (mut sizes, mut places) = (seed.child(0).stream(), seed.child(1).stream());
        self.robots.clear();
        for (team, body) in setup.robots.iter().zip(bodies) {
            self.robots.extend((0..team.count).map(|_| Start {
                chassis: body.draw(&mut sizes),
                pose: Pose {
                    heading: direction(team.heading.draw(&mut places)),
                    ..Pose::default()
                },
            }));
        }
        (self.size, self.shape) = (setup.world.arena.draw(&mut sizes), setup.world.arena.shape);
        build(self.size, &mut self.walls)?;
        self.cylinders.clear();
        self.cylinders.extend(setup.object_slots().map(|object| Cylinder {
            kind: object.kind,
            radius: object.radius.draw(&mut sizes),
            shade: object.shade.draw(&mut sizes),
            mass: object.mass.draw(&mut sizes),
            friction: object.friction.draw(&mut sizes),
            start: None,
        }));

        let counts = seed.child(2);
        let mut layout = self.lay_out(setup, counts, &mut places);
        for _ in 1..LAYOUTS {
            layout = layout.or_else(|_| self.lay_out(setup, counts, &mut places));
        }
        layout?;

        self.zones.clear();
        for (index, zone) in setup.world.zones.iter().enumerate() {
            let centre = self.find_floor(&zone.place, 0.0, &mut places);
            let centre = centre.map_err(|bad| bad.under(format!("world.zone.{index}")))?;
            self.zones.push(zone.draw(centre, &mut sizes));
        }
        self.flats.clear();
        let groups = setup.world.objects.iter().enumerate();
        for (group, object) in groups.filter(|(_, object)| object.kind == ObjectKind::Flat) {
            let count = object.count.draw(&mut sizes);
            for slot in 0..object.count.high {
                let radius = object.radius.draw(&mut sizes);
                let centre = if slot < count {
                    self.find_floor(&object.place, radius, &mut places)
                } else {
                    Ok(NOWHERE)
                };
                let centre = centre.map_err(|bad| bad.under(format!("world.object.{group}")))?;
                self.flats.push(Disc { centre, radius });
            }
        }
        Ok(())
    }

    /// A centre for something that has no body, once all that have are placed.
    fn find_floor(
        &self,
        place: &Place,
        radius: f32,
        stream: &mut Stream,
    ) -> Result<Vec2, BadSetting> {
        let objects = self
            .cylinders
            .iter()
            .filter_map(|it| Some((it.start?, it.radius, it.kind == ObjectKind::Fixed)));
        let robots = self.robots.iter().map(|it| (it.pose.position, it.chassis.radius, false));
        let others =
            objects.chain(robots).filter(|&(.., is_fixed)| place.keeps_zone_from(is_fixed));
        let others = || others.clone().map(|(centre, radius, _)| (Disc { centre, radius }, 0.0));
        let centre = (0..LAYOUTS).find_map(|_| self.find_room(place, radius, |_| others(), stream));
        centre.ok_or_else(|| self.no_room(place, radius))
    }

    /// Places the things that have exact places, and then the others around them.
    fn lay_out(
        &mut self,
        setup: &Setup,
        counts: Seed,
        stream: &mut Stream,
    ) -> Result<(), BadSetting> {
        self.placed.clear();
        self.bins.clear(self.size, self.cylinders.len() + self.robots.len());
        for exact in [true, false] {
            let (mut first, mut counts) = (0, counts.stream());
            let groups = setup.world.objects.iter().enumerate();
            for (group, object) in groups.filter(|(_, object)| object.kind != ObjectKind::Flat) {
                let count = object.count.draw(&mut counts) as usize;
                if object.place.is_exact() == exact {
                    for slot in first..first + count {
                        let centre =
                            self.settle(&object.place, self.cylinders[slot].radius, stream);
                        let centre =
                            centre.map_err(|bad| bad.under(format!("world.object.{group}")))?;
                        self.cylinders[slot].start = Some(centre);
                    }
                }
                first += object.count.high as usize;
            }
            for (robot, (index, team)) in setup.members().enumerate() {
                if team.place.is_exact() == exact {
                    let centre =
                        self.settle(&team.place, self.robots[robot].chassis.radius, stream);
                    self.robots[robot].pose.position =
                        centre.map_err(|bad| bad.under(format!("robot.{index}")))?;
                }
            }
        }
        Ok(())
    }

    fn settle(
        &mut self,
        place: &Place,
        radius: f32,
        stream: &mut Stream,
    ) -> Result<Vec2, BadSetting> {
        let near = |centre| {
            self.bins
                .around(Disc { centre, radius: radius + place.spacing.high })
                .map(|at| self.placed[at])
        };
        let centre = self
            .find_room(place, radius, near, stream)
            .ok_or_else(|| self.no_room(place, radius))?;
        self.placed.push((Disc { centre, radius }, place.spacing.high));
        self.bins.add(Disc { centre, radius: radius + place.spacing.high });
        Ok(centre)
    }

    /// A random centre in `place` for a disc, clear of the walls and of the `others` that may be near it, with their gaps.
    pub fn find_room<I: Iterator<Item = (Disc, f32)>>(
        &self,
        place: &Place,
        radius: f32,
        others: impl Fn(Vec2) -> I,
        stream: &mut Stream,
    ) -> Option<Vec2> {
        let margin = radius + place.clearance.high;
        let x = place.x.unwrap_or(Length::between(margin, self.size.x - margin));
        let y = place.y.unwrap_or(Length::between(margin, self.size.y - margin));
        let is_clear = |&centre: &Vec2| {
            let (disc, with_margin) =
                (Disc { centre, radius }, Disc { centre, radius: (margin - ROUNDING).max(0.0) });
            let crowds = |(other, gap): (Disc, f32)| {
                disc.is_within(gap.max(place.spacing.high) - ROUNDING, other)
            };
            self.contains(centre)
                && !self.walls.cut(with_margin)
                && !others(centre).any(crowds)
                && !self.walls.is_solid_at(centre)
        };
        let tries = if place.is_exact() { 1 } else { TRIES };
        (0..tries).map(|_| Vec2::new(x.draw(stream), y.draw(stream))).find(is_clear)
    }

    /// Whether `point` is inside the arena.
    pub fn contains(&self, point: Vec2) -> bool {
        self.shape.contains(self.size, point)
    }

    fn no_room(&self, place: &Place, radius: f32) -> BadSetting {
        let cause = if 2.0 * (radius + place.clearance.high) > self.size.x.min(self.size.y) {
            "with its clearance, this is wider than the arena; a bare number is in metres"
        } else if place.is_exact() {
            "this place is outside the arena, inside a solid, or too near a wall or another thing"
        } else {
            "the world is too crowded: no room was found for this, with its clearance and spacing"
        };
        place.check_within(self.size).err().unwrap_or(BadSetting::new("", cause)).under("place")
    }
}
