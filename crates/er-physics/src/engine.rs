//! What an engine does: it moves bodies, reports contacts and answers rays.

use std::fmt;

use er_lanes::{LANES, LaneSet, Lanes, Vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::fans::Bank;
use crate::fast::Fast;
use crate::geometry::pseudo_angle;
use crate::rigid::Rigid;
use crate::scene::Scene;
use crate::{Disc, Pose, Setup};

/// The two engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EngineKind {
    /// Sixteen trials at once in vector lanes. Bodies have no momentum.
    Fast,
    /// One rapier world for each trial, with mass, force, friction and jointed fingers.
    Rigid,
}

impl EngineKind {
    /// The one that this is not.
    pub fn other(self) -> Self {
        match self {
            Self::Fast => Self::Rigid,
            Self::Rigid => Self::Fast,
        }
    }

    pub(crate) fn build(self, setup: &Setup) -> Box<dyn Engine> {
        match self {
            Self::Fast => Box::new(Fast::new(setup)),
            Self::Rigid => Box::new(Rigid::new(setup)),
        }
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Fast => "fast",
            Self::Rigid => "rigid",
        })
    }
}

/// A part of a step, short enough to move the robot by at most half its radius.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stroke {
    /// How far the wheels would roll it.
    pub travel: Lanes,
    /// How far they would turn it, anticlockwise.
    pub turn: Lanes,
}

/// How far from a robot's centre its next stroke, or a fan this long, can meet anything.
pub(crate) fn reach(radius: f32, longest_fan: f32) -> f32 {
    // The margin covers rounding: an obstacle beyond reach must have no effect at all.
    (radius + longest_fan.max(radius)) * 1.01
}

/// Up to sixteen long rays from one robot's centre, in its frame, and what they meet. Here the
/// lanes are rays and not trials: sixteen robots see different walls, but one robot's rays do not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sheaf {
    pub rays: usize,
    pub directions: Vec2<Lanes>,
    /// The [`pseudo_angle`] of each, and the least and greatest of those.
    pub bearings: Lanes,
    pub span: [f32; 2],
    /// From the centre. For a ray that meets nothing within range, it is the range or more.
    pub distances: Lanes,
    pub shades: Lanes,
}

impl Sheaf {
    /// Rays along from one to sixteen unit vectors. Spare lanes repeat the first.
    pub fn new(directions: &[Vec2]) -> Self {
        let (first, bearing) = (directions[0], pseudo_angle(directions[0]));
        let mut sheaf = Self {
            rays: directions.len(),
            directions: Vec2::new(Lanes::splat(first.x), Lanes::splat(first.y)),
            bearings: Lanes::splat(bearing),
            span: [bearing; 2],
            ..Self::default()
        };
        for (ray, &direction) in directions.iter().enumerate().skip(1) {
            let bearing = pseudo_angle(direction);
            sheaf.directions.set(ray, direction);
            sheaf.bearings[ray] = bearing;
            sheaf.span = [sheaf.span[0].min(bearing), sheaf.span[1].max(bearing)];
        }
        sheaf
    }
}

/// One robot's long rays in each lane.
#[derive(Default)]
pub(crate) struct Gaze {
    pub sheaves: [Vec<Sheaf>; LANES],
    /// No ray need go further than this from the centre.
    pub range: f32,
    /// Without this, an engine may leave the shades as they are.
    pub wants_shades: bool,
}

/// The lanes in which a robot has touched things.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Touch {
    pub anything: LaneSet,
    pub robot: LaneSet,
}

/// Sixteen worlds. No ray ever hits its own robot.
pub(crate) trait Engine: Send {
    /// Replaces a lane's world.
    fn reset(&mut self, lane: usize, scene: &Scene);
    fn bodies(&self) -> &Bodies;
    /// Stands a robot somewhere else.
    fn teleport(&mut self, lane: usize, robot: usize, pose: Pose);
    /// Drives each robot through its stroke, and adds to its touches.
    fn drive(&mut self, live: LaneSet, strokes: &[Stroke], touches: &mut [Touch]);
    /// Finds how far each short ray gets.
    fn cast(&mut self, live: LaneSet, robot: usize, banks: &mut [Bank]);
    /// Finds what each long ray meets.
    fn look(&mut self, live: LaneSet, robot: usize, gaze: &mut Gaze);

    /// Stands an object at `centre`, or takes it off the floor.
    fn put(&mut self, lane: usize, object: usize, centre: Option<Vec2>);
    /// Whether the open fingers would come down on something. `near` has all that they might.
    fn fingers_strike(&mut self, lane: usize, robot: usize, near: &[Disc]) -> bool;
    /// Closes the fingers, and returns whether they clamp `object`.
    fn fingers_clamp(&mut self, lane: usize, robot: usize, object: usize) -> bool;
}

#[cfg(test)]
mod tests {
    use er_lanes::Seed;

    use super::*;
    use crate::amount::Length;
    use crate::builder::Builder;
    use crate::fans::{FANS, Fan};
    use crate::geometry::direction;
    use crate::{Model, Object, Wall, WallKind, World};

    #[test]
    fn the_engines_rays_agree_to_a_hundredth_of_a_millimetre() {
        let mut world = World::new(0.4, 0.3);
        let anywhere = [Length::between(0.0, 0.4), Length::between(0.0, 0.3)];
        world.walls.push(Wall { points: vec![anywhere; 3], ..Wall::new([], WallKind::Thin) });
        world.objects.push(Object {
            count: 8.into(),
            radius: Length::between(0.005, 0.03),
            ..Object::default()
        });
        let setup = Setup::new(world, Model::Khepera.robot(), EngineKind::Fast);
        let range = setup.longest_fan(0);

        let mut bank = Bank::enough_for(FANS);
        for (lane, at) in (0..LANES).flat_map(|lane| (0..FANS).map(move |at| (lane, at))) {
            let bearing = at as f32 * 0.8;
            let directions = [-0.5, 0.0, 0.5].map(|off| direction(bearing + off));
            bank[0].set(lane, at, Fan { origin: direction(bearing) * 0.0275, directions, range });
        }

        let [fast, rigid] = [EngineKind::Fast, EngineKind::Rigid].map(|kind| {
            let (mut engine, mut builder, mut all) =
                (kind.build(&setup), Builder::new(&setup), Vec::new());
            for round in 0..100 {
                for lane in 0..LANES {
                    let bodies = setup.robots.iter().map(|it| &it.body);
                    engine.reset(
                        lane,
                        builder.scene(&setup, bodies, Seed(round).child(lane as u64)).unwrap(),
                    );
                }
                engine.cast(LaneSet::ALL, 0, &mut bank);
                all.extend(
                    bank[0]
                        .distances
                        .iter()
                        .flat_map(|ray| (0..LANES).flat_map(|lane| ray[lane].0)),
                );
            }
            all
        });
        let hits = fast.iter().filter(|&&distance| distance < range).count();
        let worst = fast.iter().zip(&rigid).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(hits > 10_000 && worst < 1e-5, "{hits} hits, at worst {worst} m apart");
    }
}
