//! Which of a robot's sensors and motors are each other's mirror images.

use er_lanes::setting::{BadSetting, require};

use crate::{Aspect, Sensor, Setup, Side, Steering};

/// Bearings that differ by less than this many degrees are the same.
const CLOSE: f32 = 0.01;

impl Setup {
    /// For a robot of `team`, the index of the image of each input, and then of each motor. What lies on
    /// the midline is its own image.
    pub fn mirror(&self, team: usize) -> Result<[Vec<usize>; 2], BadSetting> {
        let robot = &self.robots[team];
        let opposite = |side| if side == Side::Left { Side::Right } else { Side::Left };
        let are_images = |one: Sensor, other: Sensor| match (one, other) {
            (Sensor::Ring(kind, one), Sensor::Ring(like, other)) if kind == like => {
                let ring = &robot.rings[&kind];
                let sum = ring.usual_bearing(one) + ring.usual_bearing(other);
                if ring.mirrored {
                    one ^ 1 == other
                } else {
                    libm::remainderf(sum, 360.0).abs() < CLOSE
                }
            }
            (Sensor::Encoder(side), _) => other == Sensor::Encoder(opposite(side)),
            (Sensor::Odour(side), _) => other == Sensor::Odour(opposite(side)),
            (Sensor::Goal(_, Aspect::Left | Aspect::Angle), _) => false,
            _ => one == other,
        };
        let image = |&input: &Sensor| {
            robot.inputs.iter().position(|&other| are_images(input, other)).ok_or_else(|| {
                let name = self.channel(team, input).name;
                BadSetting::new("", format!("no input is the mirror image of `{name}`"))
            })
        };
        let cause = r#"`drive.turn` has no mirror image; use `steering = "wheels"`"#;
        require(robot.body.steering == Steering::Wheels, "", cause)?;
        for (kind, _) in robot.rings.iter().filter(|(_, ring)| !ring.mirrored) {
            let key = format!("{}.bearings", kind.name());
            let cause = format!("the `{key}` would evolve apart; give the ring `mirrored = true`");
            require(robot.genes.iter().all(|gene| !gene.starts_with(&key)), "", cause)?;
        }
        let motors = [1, 0].into_iter().chain(2..robot.motors().len()).collect();
        Ok([robot.inputs.iter().map(image).collect::<Result<_, _>>()?, motors])
    }
}
