//! Two poles on one cart (Wieland, 1991), by the rules of Stanley and Miikkulainen (2002).
//!
//! For each pole, of half-length `l` and mass `m`, with `lean = g sin(angle) - friction * spin / (m l)`:
//!
//! ```text
//! acceleration = (force - drag * sign(velocity) + sum of m (l spin² sin(angle) - 3/4 cos(angle) lean))
//!                / (cart + sum of m (1 - 3/4 cos²(angle)))
//! spin'        = 3 / (4 l) * (lean - acceleration * cos(angle))
//! ```
//!
//! A control step is two steps of Runge and Kutta's method.

use er_lanes::maths::{small_cos, small_sinc};
use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use er_lanes::{LaneSet, Lanes, Real, Seed, Simd, Vec2, Wide, dispatch};
use er_physics::Channel;

use crate::rig::{Plant, Ports, floor};

/// The half-length and the mass of each.
const POLES: [[f32; 2]; 2] = [[0.5, 0.1], [0.05, 0.01]];
const CART: f32 = 1.0;
const FORCE: f32 = 10.0;
const GRAVITY: f32 = 9.8;
const DRAG: f32 = 5e-4;
const FRICTION: f32 = 2e-6;
/// It has fallen past either of these.
const TRACK: f32 = 2.4;
const TILT: f32 = 36.0_f32.to_radians();
/// The state, each with its unit and what a sensor's 1 stands for. The signals are `fallen`, and then those.
const STATE: [(&str, &str, f32); 6] = [
    ("cart.x", "m", 4.8),
    ("cart.velocity", "m/s", 2.0),
    ("long.angle", "rad", 0.52),
    ("long.spin", "rad/s", 2.0),
    ("short.angle", "rad", 0.52),
    ("short.spin", "rad/s", 2.0),
];

pub(crate) struct DoublePole {
    step: f32,
    state: [Lanes; 6],
}

#[inline(always)]
fn slopes<R: Real>(state: [R; 6], force: R) -> [R; 6] {
    let (zero, mut poles) = (force.constant(0.0), [[force; 2]; 2]);
    let sign = R::select(
        zero.below(state[1]),
        zero + 1.0,
        R::select(state[1].below(zero), zero + -1.0, zero),
    );
    let (mut push, mut mass) = (force - sign * DRAG, zero + CART);
    for pole in 0..2 {
        let ([length, own], half, spin) =
            (POLES[pole], state[2 + 2 * pole].within(-0.8, 0.8) * 0.5, state[3 + 2 * pole]);
        let half = Vec2::new(small_cos(half), small_sinc(half) * half);
        let Vec2 { x: cos, y: sin } = half.turned(half);
        let lean = sin * GRAVITY - spin * (FRICTION / (own * length));
        push = push + (spin * spin * sin * length - cos * lean * 0.75) * own;
        mass = mass + (cos * cos * -0.75 + 1.0) * own;
        poles[pole] = [lean, cos];
    }
    let acceleration = push / mass;
    let long = (poles[0][0] - acceleration * poles[0][1]) * (0.75 / POLES[0][0]);
    let short = (poles[1][0] - acceleration * poles[1][1]) * (0.75 / POLES[1][0]);
    [state[1], acceleration, state[3], long, state[5], short]
}

impl DoublePole {
    pub fn new(step: f32) -> Self {
        Self { step, state: [Lanes::ZERO; 6] }
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, motor: &Lanes, signals: &mut [Lanes]) {
        let (force, dt) = ((motor.load(simd) * 2.0 + -1.0) * FORCE, self.step / 2.0);
        let mut state = [force; 6];
        (0..6).for_each(|at| state[at] = self.state[at].load(simd));
        for _ in 0..2 {
            let (start, mut probe) = (state, state);
            for [weight, ahead] in [[1.0, 0.5], [2.0, 0.5], [2.0, 1.0], [1.0, 0.0]] {
                let slopes = slopes(probe, force);
                for at in 0..6 {
                    (state[at], probe[at]) = (
                        state[at] + slopes[at] * (weight * dt / 6.0),
                        start[at] + slopes[at] * (ahead * dt),
                    );
                }
            }
        }
        let is_up = state[0].abs().at_most(force.constant(TRACK))
            & state[2].abs().greater(state[4].abs()).at_most(force.constant(TILT));
        signals[0].store(Wide::select(is_up, force.constant(0.0), force.constant(1.0)));
        for at in 0..6 {
            self.state[at].store(state[at]);
            signals[1 + at].store(state[at] * (1.0 / STATE[at].2));
        }
    }
}

impl Plant for DoublePole {
    fn ports(&self) -> Ports {
        Ports {
            states: vec![("fallen".to_owned(), GaugeKind::Event)],
            sensors: STATE.map(|(name, unit, one)| Channel::new(name, unit, [0.0, one])).to_vec(),
            usual: (0..6).collect(),
            motors: vec![Channel::new("force", "N", [-FORCE, FORCE])],
            ..Ports::default()
        }
    }

    fn reset(&mut self, lane: usize, _seed: Seed, signals: &mut [Lanes]) {
        self.state.iter_mut().for_each(|part| part[lane] = 0.0);
        self.state[2][lane] = 1.0_f32.to_radians();
        signals[3][lane] = self.state[2][lane] * (1.0 / STATE[2].2);
    }

    fn step(&mut self, _live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        dispatch!(simd => self.advance(simd, &motors[0], signals));
    }

    fn mishap(&self, lane: usize, signals: &[Lanes]) -> Option<&'static str> {
        (signals[0][lane] > 0.0).then_some("fell")
    }

    fn scenery(&self) -> Vec<Figure> {
        let track = [-TRACK, TRACK].map(|x| Vec2::new(x, -0.08));
        vec![floor([-2.6, -0.2], [2.6, 1.2]), Figure::new(Shape::Lines(vec![track]), Ink::Wall)]
    }

    fn draw(&self, lane: usize, _signals: &[Lanes]) -> Vec<Part> {
        let pole = |pole: usize| {
            let (sin, cos) = libm::sincosf(self.state[2 + 2 * pole][lane]);
            Figure::new(
                Shape::Line(Vec2::default(), Vec2::new(sin, cos) * (2.0 * POLES[pole][0])),
                [Ink::Limb, Ink::Ray][pole],
            )
        };
        vec![Part::at(
            Vec2::new(self.state[0][lane], 0.0),
            vec![Figure::new(Shape::Disc(Vec2::default(), 0.08), Ink::Body(0)), pole(0), pole(1)],
        )]
    }
}
