//! Real robots, whose figures are a robot's defaults. `docs/robots.md` gives the sources.

use std::f32::consts::PI;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::amount::Angle;
use crate::{Body, Place, Ring, RingKind, Robot, Steering};

/// Where a robot's default figures come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// The first Khepera, 55 mm across, with eight infrared and light sensors.
    #[default]
    Khepera,
    /// The e-puck, 74 mm across, with eight infrared and light sensors and a camera.
    EPuck,
    /// The Nomad 200, 530 mm across, with sixteen sonars and sixteen infrared sensors.
    #[serde(rename = "nomad-200")]
    Nomad200,
    /// A disc 200 mm across with no ring of sensors, to build on.
    Custom,
}

impl Model {
    /// Every model, with what scenarios call it.
    pub const ALL: [(&str, Self); 4] = [
        ("khepera", Self::Khepera),
        ("e-puck", Self::EPuck),
        ("nomad-200", Self::Nomad200),
        ("custom", Self::Custom),
    ];

    /// One robot as it comes, starting anywhere and facing any way. It reads no sensor yet.
    pub fn robot(self) -> Robot {
        Robot {
            name: "robot".to_owned(),
            count: 1,
            body: self.body(),
            rings: self.rings().into_iter().collect(),
            gripper: false,
            battery: None,
            vision: None,
            variables: Vec::new(),
            inputs: Vec::new(),
            faults: Vec::new(),
            place: Place::default(),
            heading: Angle::between(-PI, PI),
            genes: Vec::new(),
        }
    }

    fn body(self) -> Body {
        let [radius, axle, top_speed, mass, wheel_force] = match self {
            Self::Khepera => [0.0275, 0.053, 0.144, 0.08, 0.3],
            Self::EPuck => [0.037, 0.052, 0.129, 0.15, 0.5],
            // It has a synchronous drive. This axle gives two wheels its top turn of 60° a second.
            Self::Nomad200 => [0.265, 0.97, 0.508, 59.0, 200.0],
            Self::Custom => [0.1, 0.16, 0.22, 1.0, 5.0],
        };
        Body {
            radius: radius.into(),
            axle: axle.into(),
            top_speed: top_speed.into(),
            wheel_gain: 1.0.into(),
            left_gain: 1.0.into(),
            right_gain: 1.0.into(),
            wheel_noise: 0.0.into(),
            lag: 0.0.into(),
            steering: if self == Self::Nomad200 {
                Steering::SpeedAndTurn
            } else {
                Steering::Wheels
            },
            shade: 0.25.into(),
            mass: mass.into(),
            wheel_force: wheel_force.into(),
        }
    }

    fn rings(self) -> Vec<(RingKind, Ring)> {
        use RingKind::{Camera, Infrared, Light, Sonar};
        let reaching = |kind: RingKind, range: f32| Ring { range: range.into(), ..kind.ring() };
        // One device measures both the echo of its own light and that of lamps.
        let dual = |bearings: &[f32], range| {
            vec![
                (Infrared, Ring::at(bearings, reaching(Infrared, range))),
                (Light, Ring::at(bearings, Light.ring())),
            ]
        };
        match self {
            Self::Khepera => dual(&[73.0, 44.0, 12.0, -12.0, -44.0, -73.0, -168.0, 168.0], 0.0427),
            Self::EPuck => {
                let bearings = [-17.0, -46.0, -90.0, -151.0, 151.0, 90.0, 46.0, 17.0];
                [dual(&bearings, 0.04), vec![(Camera, Camera.ring())]].concat()
            }
            Self::Nomad200 => {
                let spread = Sonar.ring().spread;
                let infrared = Ring::all_round(16, Ring { spread, ..reaching(Infrared, 0.6) });
                vec![(Infrared, infrared), (Sonar, reaching(Sonar, 6.5))]
            }
            Self::Custom => Vec::new(),
        }
    }
}
