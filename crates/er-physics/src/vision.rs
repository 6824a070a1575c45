//! A field of view, which limits a robot's goal sensors to what it can see.

use er_lanes::setting::BadSetting;
use er_lanes::{LANES, LaneSet, Lanes, Vec2};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Thing;
use crate::amount::{Angle, Length};
use crate::engine::{Engine, Gaze, Sheaf};
use crate::landmarks::Landmarks;

/// A camera that picks things out. The robot's goal sensors then read only those whose centres are in its field, with no
/// wall, robot or cylinder between.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Vision {
    /// Its whole angle. It cannot be a range.
    pub field: Angle,
    /// How far from the robot's centre it sees. Without this, any distance. It cannot be a range.
    pub range: Option<Length>,
}

impl Vision {
    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.field.check_exact("field", 0.001..=360.001_f32.to_radians())?;
        self.range.map_or(Ok(()), |range| range.check_exact("range", 0.001..=1000.0))
    }
}

/// The nearest of a thing that is in view: where it is in the robot's frame, and the lanes in which there is any.
pub(crate) type Sighting = (Vec2<Lanes>, LaneSet);

/// One robot's vision, in every lane.
pub(crate) struct Eye {
    /// The cosine of half its field.
    edge: f32,
    range: f32,
    sightings: Vec<(Thing, Sighting)>,
    gaze: Gaze,
    /// What is in the field in each lane: the index of its sighting, where it is, and how far a ray must get to see it.
    candidates: [Vec<(usize, Vec2, f32)>; LANES],
}

impl Eye {
    pub fn new(vision: Vision, things: impl Iterator<Item = Thing>) -> Self {
        let mut sightings: Vec<(Thing, Sighting)> = Vec::new();
        for thing in things {
            sightings.extend(
                sightings.iter().all(|it| it.0 != thing).then(|| (thing, Default::default())),
            );
        }
        let (edge, range) =
            (libm::cosf(vision.field.high / 2.0), vision.range.map_or(1000.0, |range| range.high));
        Self { edge, range, sightings, gaze: Gaze::default(), candidates: Default::default() }
    }

    /// As of the last [`look`](Self::look).
    pub fn sighting(&self, thing: Thing) -> Option<&Sighting> {
        self.sightings.iter().find(|it| it.0 == thing).map(|it| &it.1)
    }

    #[inline(never)]
    pub fn look(
        &mut self,
        live: LaneSet,
        robot: usize,
        engine: &mut dyn Engine,
        landmarks: &Landmarks,
    ) {
        let (bodies, mut watching) = (engine.bodies(), LaneSet::NONE);
        self.gaze.range = 0.0;
        for lane in live {
            let (pose, candidates) = (&bodies.poses[robot], &mut self.candidates[lane]);
            candidates.clear();
            for (index, &(thing, _)) in self.sightings.iter().enumerate() {
                for (centre, radius) in landmarks.outlines(thing, robot, bodies) {
                    let offset = (centre.get(lane) - pose.position.get(lane))
                        .seen_along(pose.heading.get(lane));
                    let distance = offset.length();
                    if distance > 0.0 && distance <= self.range && offset.x >= self.edge * distance
                    {
                        candidates.push((
                            index,
                            offset,
                            0.999 * distance - radius.map_or(0.0, |radius| radius[lane]),
                        ));
                        self.gaze.range = self.gaze.range.max(distance);
                    }
                }
            }
            self.gaze.sheaves[lane].clear();
            self.gaze.sheaves[lane].extend(candidates.chunks(LANES).map(|some| {
                let mut directions = [Vec2::default(); LANES];
                directions.iter_mut().zip(some).for_each(|(direction, &(_, offset, _))| {
                    *direction = offset * (1.0 / offset.length())
                });
                Sheaf::new(&directions[..some.len()])
            }));
            watching.set(lane, !candidates.is_empty());
        }
        engine.look(watching, robot, &mut self.gaze);
        self.sightings.iter_mut().for_each(|(_, (_, seen))| *seen = LaneSet::NONE);
        for lane in watching {
            for (ray, &(index, offset, reach)) in self.candidates[lane].iter().enumerate() {
                let (nearest, seen) = &mut self.sightings[index].1;
                let is_nearer = !seen.contains(lane)
                    || offset.length_squared() < nearest.get(lane).length_squared();
                if is_nearer && self.gaze.sheaves[lane][ray / LANES].distances[ray % LANES] >= reach
                {
                    nearest.set(lane, offset);
                    seen.set(lane, true);
                }
            }
        }
    }
}
