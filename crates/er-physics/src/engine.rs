//! What an engine does: it moves bodies, reports contacts and answers rays.

use std::fmt;

use er_lanes::{LaneSet, Lanes, Vec2};
use serde::{Deserialize, Serialize};

use crate::fast::Fast;
use crate::rigid::Rigid;
use crate::scene::Scene;
use crate::{Disc, Pose, Setup};

/// The two engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EngineKind {
    /// Sixteen trials at once in vector lanes. Bodies have no mass.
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

/// The rays in a [`Fan`].
pub(crate) const RAYS: usize = 3;

/// How far back into the body a ray looks, in body radii. A sensor that is pressed a little way
/// into a wall thus reads that wall as touching, and not what lies beyond it.
pub(crate) const LOOK_BEHIND: f32 = 0.5;

/// Rays from one point on the robot, in its frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fan {
    pub origin: Vec2<Lanes>,
    pub directions: [Vec2<Lanes>; RAYS],
    pub range: Lanes,
}

/// Sixteen worlds. Objects are named by their index in [`Scene::cylinders`].
pub(crate) trait Engine: Send {
    /// Replaces a lane's world.
    fn reset(&mut self, lane: usize, scene: &Scene);
    /// Where the robots are.
    fn poses(&self) -> &Pose<Lanes>;
    /// Stands a robot somewhere else.
    fn teleport(&mut self, lane: usize, pose: Pose);
    /// Drives the robots, and returns the lanes in which one touched something.
    fn drive(&mut self, live: LaneSet, stroke: &Stroke) -> LaneSet;
    /// Finds how far each ray gets, from zero to its range. Rays never hit their own robot.
    fn cast(&mut self, live: LaneSet, fans: &[Fan], distances: &mut [[Lanes; RAYS]]);

    /// An object, if it stands on the floor.
    fn object(&self, lane: usize, object: usize) -> Option<Disc>;
    /// Adds to `found` each of the first `count` objects that stands overlapping `area`. Being a
    /// method, this costs one dynamic call and not one for each object.
    fn find_objects(&self, lane: usize, count: usize, area: Disc, found: &mut Vec<(usize, Disc)>) {
        let standing = (0..count).filter_map(|object| Some((object, self.object(lane, object)?)));
        found.extend(standing.filter(|&(_, disc)| area.is_within(0.0, disc)));
    }
    /// Stands an object at `centre`, or takes it off the floor.
    fn put(&mut self, lane: usize, object: usize, centre: Option<Vec2>);
    /// Whether the open fingers would come down on an object. `near` has all that they might.
    fn fingers_strike(&mut self, lane: usize, near: &[(usize, Disc)]) -> bool;
    /// Closes the fingers, and returns whether they clamp `object`.
    fn fingers_clamp(&mut self, lane: usize, object: usize) -> bool;
}

#[cfg(test)]
mod tests {
    use er_lanes::{LANES, Seed};

    use super::*;
    use crate::amount::Length;
    use crate::builder::Builder;
    use crate::geometry::direction;
    use crate::{Model, Object, Wall, World};

    #[test]
    fn the_engines_rays_agree_to_a_hundredth_of_a_millimetre() {
        let mut world = World::new(0.4, 0.3);
        let anywhere = [Length::between(0.0, 0.4), Length::between(0.0, 0.3)];
        world.walls.push(Wall { points: vec![anywhere; 3], kind: Default::default() });
        world.objects.push(Object {
            count: 8.into(),
            radius: Length::between(0.005, 0.03),
            ..Object::default()
        });
        let setup = Setup::new(world, Model::Khepera.robot(), EngineKind::Fast);
        let range = setup.robot.ir.range.high;

        let everywhere = |v: Vec2| Vec2::new(Lanes::splat(v.x), Lanes::splat(v.y));
        let fan = |number: u8| {
            let bearing = f32::from(number) * 0.8;
            let directions = [-0.5, 0.0, 0.5].map(|off| everywhere(direction(bearing + off)));
            Fan {
                origin: everywhere(direction(bearing) * 0.0275),
                directions,
                range: Lanes::splat(range),
            }
        };
        let fans: Vec<_> = (0..8).map(fan).collect();

        let [fast, rigid] = [EngineKind::Fast, EngineKind::Rigid].map(|kind| {
            let (mut engine, mut scene, mut all) =
                (kind.build(&setup), Scene::default(), Vec::new());
            for round in 0..100 {
                for lane in 0..LANES {
                    scene
                        .draw(&setup, &mut Builder::new(&setup), Seed(round).child(lane as u64))
                        .unwrap();
                    engine.reset(lane, &scene);
                }
                let mut distances = [[Lanes::ZERO; RAYS]; 8];
                engine.cast(LaneSet::ALL, &fans, &mut distances);
                all.extend(distances.as_flattened().iter().flat_map(|lanes| lanes.0));
            }
            all
        });
        let hits = fast.iter().filter(|&&distance| distance < range).count();
        let worst = fast.iter().zip(&rigid).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(hits > 10_000 && worst < 1e-5, "{hits} hits, at worst {worst} m apart");
    }
}
