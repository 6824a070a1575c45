//! What each signal means, for the manual.

use crate::{Aspect, Fact, RingKind, Sensor, Signal};

impl Signal {
    /// Its value, in a sentence or two.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::State(state) => state.meaning(),
            Self::Of(_, Fact::Distance) => {
                "From the robot's centre to that of the nearest, or the arena's diagonal if there is none."
            }
            Self::Of(_, Fact::Inside) => "1 while the robot's centre is in it.",
            Self::Of(_, Fact::On) => "1 while it is switched on.",
            Self::Of(_, Fact::X | Fact::Y) => {
                "Its centre. For objects, the mean of those that stand, or 0 if none does."
            }
            Self::Of(_, Fact::Count) => "How many of them stand on the floor.",
            Self::Of(_, Fact::In(_)) => "How many of them stand with their centres in that zone.",
            Self::Sensor(sensor) => sensor.meaning(),
        }
    }
}

impl Sensor {
    fn meaning(self) -> &'static str {
        match self {
            Self::Ring(RingKind::Infrared, _) => "Proximity: 0 is nothing near, and 1 is touching.",
            Self::Ring(RingKind::Sonar | RingKind::RangeFinder, _) => {
                "The distance from the rim to the nearest thing that its rays meet, as a share of its range: 0 is touching, and 1 is nothing near."
            }
            Self::Ring(RingKind::Whisker, _) => "1 if a ray meets anything within its range.",
            Self::Ring(RingKind::Light, _) => "The light of the lamps that are in sight, up to 1.",
            Self::Ring(RingKind::Photoreceptor | RingKind::Camera, _) => {
                "The mean shade of what its rays meet. A ray that meets nothing within range counts 0."
            }
            Self::Barrier => {
                "The gripper's light barrier. The arm is up whenever it is read, so it is 1 only while holding."
            }
            Self::Goal(_, Aspect::Ahead) => {
                "The cosine of the bearing of the nearest, through walls unless the robot has `vision`: 1 is dead ahead, and 0 dead behind."
            }
            Self::Goal(_, Aspect::Left) => {
                "The sine of that bearing: 1 is square to the left, and 0 to the right."
            }
            Self::Goal(_, Aspect::Angle) => {
                "That bearing itself: 0.5 is dead ahead, 0.75 square to the left, and both 0 and 1 dead behind."
            }
            Self::Goal(_, Aspect::Range) => {
                "The distance to the nearest, as a share of the arena's diagonal, up to 1."
            }
            Self::Goal(_, Aspect::Seen) => {
                "1 if it senses any. If not, the range reads 1 and the others 0.5."
            }
            Self::Bumper => "1 if the body touched anything in the step before.",
            Self::Encoder(_) => {
                "How fast the wheel turned, even if it slipped: 0 is top speed in reverse, and 1 forward."
            }
            Self::Floor => "The shade under the robot's centre.",
            Self::Odour(_) => "The sum of the zones' odours, on the rim 45° to that side.",
            Self::Variable(_) => "One of the robot's own `variables`.",
            Self::Battery => "The charge, from 0 to 1.",
        }
    }
}
