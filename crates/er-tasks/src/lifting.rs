//! Farahmand's three robots, which lift an object by the corners of a triangle with sides of a metre. The model is our own.
//!
//! ```text
//! speed   = speed + push, and no less than 0, while lift > 0; otherwise 0
//! height += speed * dt, from anywhere between 0 and 1
//! tilt    = atan(sqrt(2/3 * the sum over pairs of (difference in height)²))
//! ```

use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use er_lanes::{LaneSet, Lanes, Seed, Vec2};
use er_physics::Channel;

use crate::rig::{Plant, Ports, floor};

pub(crate) const LIFTERS: usize = 3;
/// The signals are each robot's height, the tilt, and then these for each robot.
const SENSORS: [(&str, &str); 5] = [
    ("height", "m"),
    ("speed", "m/s"),
    ("tilt", "deg"),
    ("at_top", "truth"),
    ("at_bottom", "truth"),
];
const SPEED: usize = 1;

pub(crate) struct Lifters {
    pub step: f32,
}

fn note(lane: usize, heights: [f32; LIFTERS], speeds: [f32; LIFTERS], signals: &mut [Lanes]) {
    let [a, b, c] = heights;
    let tilt = libm::atanf(
        (2.0 / 3.0 * ((a - b) * (a - b) + (b - c) * (b - c) + (c - a) * (c - a))).sqrt(),
    )
    .to_degrees();
    let (states, sensors) = signals.split_at_mut(LIFTERS + 1);
    states.iter_mut().zip([a, b, c, tilt]).for_each(|(state, value)| state[lane] = value);
    for ((own, height), speed) in sensors.chunks_mut(SENSORS.len()).zip(heights).zip(speeds) {
        let values = [
            height,
            speed,
            tilt,
            (height == a.max(b).max(c)).into(),
            (height == a.min(b).min(c)).into(),
        ];
        own.iter_mut().zip(values).for_each(|(sensor, value)| sensor[lane] = value);
    }
}

impl Plant for Lifters {
    fn ports(&self) -> Ports {
        let states =
            (0..LIFTERS).map(|robot| format!("height.{robot}")).chain(["object.tilt".to_owned()]);
        Ports {
            states: states.map(|name| (name, GaugeKind::Curve)).collect(),
            sensors: SENSORS.map(|(name, unit)| Channel::new(name, unit, [0.0, 1.0])).to_vec(),
            usual: (0..SENSORS.len()).collect(),
            motors: vec![
                Channel::new("lift", "", [-1.0, 1.0]),
                Channel::new("push", "m/s a step", [-1.0, 1.0]),
            ],
            ..Ports::default()
        }
    }

    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]) {
        let mut stream = seed.stream();
        note(lane, [(); LIFTERS].map(|()| stream.between(0.0, 1.0)), [0.0; LIFTERS], signals);
    }

    fn step(&mut self, live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        for lane in live {
            let speeds = std::array::from_fn(|robot| {
                let [lift, push] = [0, 1].map(|motor| 2.0 * motors[2 * robot + motor][lane] - 1.0);
                let speed = signals[LIFTERS + 1 + robot * SENSORS.len() + SPEED][lane];
                if lift > 0.0 { (speed + push).max(0.0) } else { 0.0 }
            });
            note(
                lane,
                std::array::from_fn(|robot| signals[robot][lane] + speeds[robot] * self.step),
                speeds,
                signals,
            );
        }
    }

    fn scenery(&self) -> Vec<Figure> {
        let metres = (0..4_u8).map(|height| [-3.0, 3.0].map(|x| Vec2::new(x, height.into())));
        vec![
            floor([-3.0, 0.0], [3.0, 4.0]),
            Figure { strength: 0.2, ..Figure::new(Shape::Lines(metres.collect()), Ink::Wall) },
        ]
    }

    /// From the side, with a line at each metre.
    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part> {
        let hand = |robot: usize| {
            Vec2::new(0.5 * (robot % LIFTERS) as f32 - 0.5, signals[robot % LIFTERS][lane])
        };
        let figures = (0..LIFTERS).flat_map(|robot| {
            [
                Figure::new(Shape::Line(Vec2::new(hand(robot).x, 0.0), hand(robot)), Ink::Ray),
                Figure::new(Shape::Line(hand(robot), hand(robot + 1)), Ink::Limb),
                Figure::new(Shape::Disc(hand(robot), 0.08), Ink::Body(robot)),
            ]
        });
        vec![Part::at(Vec2::default(), figures.collect())]
    }
}
