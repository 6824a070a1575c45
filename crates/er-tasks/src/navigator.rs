//! Lehman and Stanley's maze navigator (2011), in their units. It is no wheeled robot, so it has rules of its own.
//!
//! ```text
//! turn  += its output - 0.5, held within ±3 degrees a step
//! speed += its output - 0.5, held within ±3 a step
//! ```
//!
//! It then moves and turns, but a move that would bring it within its radius of a wall is not made. It has six
//! range finders, and a sensor for each quarter around it that is on while the goal lies that way.

use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use er_lanes::setting::{BadSetting, require};
use er_lanes::{LaneSet, Lanes, Real, Seed, Simd, Vec2, Wide, dispatch};
use er_physics::{Channel, Pose, Ray, Segment};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::rig::{Plant, Ports};

const RADIUS: f32 = 8.0;
const RANGE: f32 = 100.0;
const LIMIT: f32 = 3.0;
const DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;
const RAYS: [Vec2; 6] = [
    Vec2::new(0.0, -1.0),
    Vec2::new(DIAGONAL, -DIAGONAL),
    Vec2::new(1.0, 0.0),
    Vec2::new(DIAGONAL, DIAGONAL),
    Vec2::new(0.0, 1.0),
    Vec2::new(-1.0, 0.0),
];
const STATES: [&str; 3] = ["x", "y", "goal.distance"];
const QUARTERS: [&str; 4] = ["goal.ahead", "goal.left", "goal.behind", "goal.right"];

/// A maze for the navigator, whose radius is 8.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Labyrinth {
    /// Up to 1,000 walls, each `[x1, y1, x2, y2]`.
    pub walls: Vec<[f32; 4]>,
    /// Where it starts, facing along x.
    pub start: [f32; 2],
    /// Where it should get to.
    pub goal: [f32; 2],
}

pub(crate) struct Navigator {
    walls: Vec<Segment>,
    start: Vec2,
    goal: Vec2,
    heading: Vec2<Lanes>,
    /// Its turn and its speed.
    rates: [Lanes; 2],
}

#[inline(always)]
fn spread<R: Real>(like: R, point: Vec2) -> Vec2<R> {
    Vec2::new(like.constant(point.x), like.constant(point.y))
}

impl Navigator {
    pub fn new(Labyrinth { walls, start, goal }: &Labyrinth) -> Result<Self, BadSetting> {
        require((1..=1000).contains(&walls.len()), "maze.walls", "needs from 1 to 1000")?;
        require(
            walls.as_flattened().iter().chain(start).chain(goal).all(|it| it.abs() <= 1e6),
            "maze",
            "its numbers must be within a million of zero",
        )?;
        let walls: Vec<_> = walls
            .iter()
            .map(|&[a, b, c, d]| Segment::new(Vec2::new(a, b), Vec2::new(c, d)))
            .collect();
        let [start, goal] = [start, goal].map(|&[x, y]| Vec2::new(x, y));
        require(
            walls.iter().all(|wall| wall.offset_to(start).length() >= RADIUS),
            "maze.start",
            "it is within 8 of a wall",
        )?;
        Ok(Self { walls, start, goal, heading: Vec2::default(), rates: [Lanes::ZERO; 2] })
    }

    /// Its signals in a `pose`.
    #[inline(always)]
    fn sense<R: Real>(&self, pose: Pose<R>) -> [R; STATES.len() + RAYS.len() + QUARTERS.len()] {
        let (zero, goal) =
            (pose.position.x.constant(0.0), pose.to_local(spread(pose.position.x, self.goal)));
        let mut rays = [Ray { direction: pose.heading, distance: zero + RANGE }; RAYS.len()];
        (0..RAYS.len())
            .for_each(|at| rays[at].direction = spread(zero, RAYS[at]).turned(pose.heading));
        for wall in &self.walls {
            let (start, end) =
                (spread(zero, wall.start) - pose.position, spread(zero, wall.end) - pose.position);
            for ray in &mut rays {
                ray.hit_wall(start, end, zero);
            }
        }
        let mut signals = [zero; _];
        (signals[0], signals[1], signals[2]) = (pose.position.x, pose.position.y, goal.length());
        (0..RAYS.len())
            .for_each(|at| signals[STATES.len() + at] = rays[at].distance * (1.0 / RANGE));
        for (at, [along, across]) in
            [[goal.x, goal.y], [goal.y, goal.x], [-goal.x, goal.y], [-goal.y, goal.x]]
                .into_iter()
                .enumerate()
        {
            signals[STATES.len() + RAYS.len() + at] =
                R::select(across.abs().at_most(along), zero + 1.0, zero);
        }
        signals
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, motors: &[Lanes], signals: &mut [Lanes]) {
        for (rate, motor) in self.rates.iter_mut().zip(motors) {
            rate.store((rate.load(simd) + motor.load(simd) + -0.5).within(-LIMIT, LIMIT));
        }
        let pose = Pose {
            position: Vec2::new(signals[0].load(simd), signals[1].load(simd)),
            heading: self.heading.load(simd),
        };
        let (target, zero) =
            (pose.position + pose.heading * self.rates[1].load(simd), Wide::splat(simd, 0.0));
        let mut nearest = zero + f32::MAX;
        for wall in &self.walls {
            let wall = Segment {
                start: spread(zero, wall.start),
                end: spread(zero, wall.end),
                inverse_length_squared: zero + wall.inverse_length_squared,
            };
            nearest = wall.offset_to(target).length_squared().lesser(nearest);
        }
        let position = Vec2::select(nearest.below(zero + RADIUS * RADIUS), pose.position, target);
        let heading = pose.after(zero, self.rates[0].load(simd) * 1.0_f32.to_radians()).heading;
        self.heading.store(heading);
        for (signal, value) in signals.iter_mut().zip(self.sense(Pose { position, heading })) {
            signal.store(value);
        }
    }
}

impl Plant for Navigator {
    fn ports(&self) -> Ports {
        let ranges = (0..RAYS.len())
            .map(|ray| Channel::new(format!("range_finder.{ray}"), "ranges", [0.0, 1.0]));
        Ports {
            states: STATES.map(|name| (name.to_owned(), GaugeKind::State)).to_vec(),
            sensors: ranges
                .chain(QUARTERS.map(|name| Channel::new(name, "truth", [0.0, 1.0])))
                .collect(),
            usual: (0..RAYS.len() + QUARTERS.len()).collect(),
            motors: ["turn", "speed"]
                .map(|name| Channel::new(name, "a step", [-0.5, 0.5]))
                .to_vec(),
            ..Ports::default()
        }
    }

    fn reset(&mut self, lane: usize, _seed: Seed, signals: &mut [Lanes]) {
        let pose = Pose::new(self.start.x, self.start.y, 0.0);
        self.heading.set(lane, pose.heading);
        self.rates.iter_mut().for_each(|rate| rate[lane] = 0.0);
        signals.iter_mut().zip(self.sense(pose)).for_each(|(signal, value)| signal[lane] = value);
    }

    fn step(&mut self, _live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        dispatch!(simd => self.advance(simd, motors, signals));
    }

    fn scenery(&self) -> Vec<Figure> {
        let walls = self.walls.iter().map(|wall| [wall.start, wall.end]).collect();
        vec![
            Figure { strength: 0.5, ..Figure::new(Shape::Disc(self.goal, 5.0), Ink::Zone) },
            Figure::new(Shape::Lines(walls), Ink::Wall),
        ]
    }

    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part> {
        let ray = |(&ray, reading): (&Vec2, &Lanes)| Figure {
            strength: 0.3,
            ..Figure::new(Shape::Line(ray * RADIUS, ray * (RANGE * reading[lane])), Ink::Ray)
        };
        let body = [
            Figure::new(Shape::Disc(Vec2::default(), RADIUS), Ink::Body(0)),
            Figure::new(Shape::Line(Vec2::default(), Vec2::new(RADIUS, 0.0)), Ink::Limb),
        ];
        let figures = RAYS.iter().zip(&signals[STATES.len()..]).map(ray).chain(body).collect();
        vec![Part {
            heading: self.heading.get(lane),
            ..Part::at(Vec2::new(signals[0][lane], signals[1][lane]), figures)
        }]
    }
}
