//! Moore's mountain car, by the rules of Sutton and Barto (2018).
//!
//! ```text
//! velocity += 0.001 * throttle - 0.0025 * cos(3 * position), held within ±0.07
//! position += velocity; at -1.2 it stops dead, and at 0.5 it has arrived
//! ```

use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use er_lanes::{LaneSet, Lanes, Seed, Vec2};
use er_physics::Channel;

use crate::rig::{Plant, Ports, chosen};

const WALL: f32 = -1.2;
const GOAL: f32 = 0.5;
const EDGE: f32 = 0.6;
const TOP_SPEED: f32 = 0.07;

/// All its state is in its signals: the reward, the end, its `x` and `speed`, and the readings of those two.
pub(crate) struct MountainCar;

fn note(lane: usize, x: f32, speed: f32, signals: &mut [Lanes]) {
    let values = [x, speed, (x - WALL) / (EDGE - WALL), 0.5 + 0.5 * speed / TOP_SPEED];
    signals[2..].iter_mut().zip(values).for_each(|(signal, value)| signal[lane] = value);
}

fn on_hill(x: f32) -> Vec2 {
    Vec2::new(x, 0.3 * libm::sinf(3.0 * x))
}

impl Plant for MountainCar {
    fn ports(&self) -> Ports {
        let sensors = vec![
            Channel::new("position", "", [WALL, EDGE]),
            Channel::new("velocity", "a step", [-TOP_SPEED, TOP_SPEED]),
        ];
        let mut ports = Ports::discrete(sensors, &["left", "coast", "right"]);
        ports.states.extend(["x", "speed"].map(|name| (name.to_owned(), GaugeKind::State)));
        ports
    }

    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]) {
        note(lane, seed.stream().between(-0.6, -0.4), 0.0, signals);
    }

    fn step(&mut self, live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        for lane in live {
            let (x, throttle) = (signals[2][lane], chosen(motors, lane) as f32 - 1.0);
            let speed = (signals[3][lane] + 0.001 * throttle - 0.0025 * libm::cosf(3.0 * x))
                .clamp(-TOP_SPEED, TOP_SPEED);
            let x = (x + speed).clamp(WALL, EDGE);
            (signals[0][lane], signals[1][lane]) = (-1.0, f32::from(x >= GOAL));
            note(lane, x, if x == WALL { 0.0 } else { speed }, signals);
        }
    }

    fn mishap(&self, lane: usize, signals: &[Lanes]) -> Option<&'static str> {
        (signals[1][lane] > 0.0).then_some("arrived")
    }

    fn scenery(&self) -> Vec<Figure> {
        let surface =
            (0..=90_u8).rev().map(|at| on_hill(WALL + (EDGE - WALL) * f32::from(at) / 90.0));
        let hill = [WALL, EDGE].map(|x| Vec2::new(x, -0.4)).into_iter().chain(surface).collect();
        let flag = Shape::Line(on_hill(GOAL), on_hill(GOAL) + Vec2::new(0.0, 0.15));
        vec![Figure::new(Shape::Area(vec![hill]), Ink::Solid), Figure::new(flag, Ink::Wall)]
    }

    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part> {
        let car = Figure::new(Shape::Disc(Vec2::default(), 0.035), Ink::Body(0));
        vec![Part::at(on_hill(signals[2][lane]) + Vec2::new(0.0, 0.04), vec![car])]
    }
}
