//! Beer's walker and hexapod (Beer and Gallagher, 1992), seen from above.
//!
//! A leg is a telescopic rod on a hip. It has a foot, and two muscles whose difference is its `effort`:
//!
//! ```text
//! foot down  velocity += dt * force * effort, unless that takes the leg further past its limit
//! foot up    spin -= dt * torque * force * effort; angle += dt * spin, and stops at the limit
//! ```
//!
//! The body has unit mass. After a step in which it lacks support, or a foot that is down is more than
//! `stretch` behind its hip, it has no velocity. One leg gives support while it is down. Six
//! do while the middle of the body is inside the polygon of the feet that are down.

use std::f32::consts::{FRAC_PI_4, FRAC_PI_6, TAU};

use er_lanes::maths::{small_cos, small_sinc, turns};
use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use er_lanes::setting::{BadSetting, require};
use er_lanes::{LaneSet, Lanes, Mask, Real, Seed, Simd, Vec2, Wide, dispatch};
use er_physics::amount::{Angle, Force, Length, Ratio, Speed, Spin};
use er_physics::{Channel, Evolvable, Variants, Visitor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Ground, foot, name};
use crate::rig::{Plant, Ports};

const SIX: [&str; 6] =
    ["front.left", "front.right", "middle.left", "middle.right", "rear.left", "rear.right"];
/// Where the signals are: these three, then each leg's `down`, and then each leg's `angle`.
const X: usize = 0;
const VELOCITY: usize = 1;
const STABLE: usize = 2;
const DOWN: usize = 3;

/// Beer's leg. His model has no units, and the defaults are his numbers, but for the last two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Leg {
    /// Its length while its foot is up.
    pub length: Length,
    /// How far it swings to either side of square.
    pub limit: Angle,
    /// How far forward it starts, as a share of that, from -1 to 1.
    pub start: Ratio,
    /// What one muscle gives at full output.
    pub force: Force,
    /// The angular acceleration that a unit of force gives it while its foot is up.
    pub torque: Ratio,
    /// The fastest that it swings.
    pub top_spin: Spin,
    /// The fastest that the body moves.
    pub top_speed: Speed,
    /// The body stops if a foot that is down is further than this behind its hip.
    pub stretch: Length,
    /// The distance along the hexapod from one hip to the next.
    pub spacing: Length,
    /// The distance across it.
    pub width: Length,
}

impl Default for Leg {
    fn default() -> Self {
        Self {
            length: 15.0.into(),
            limit: FRAC_PI_6.into(),
            start: 1.0.into(),
            force: 0.05.into(),
            torque: 0.5.into(),
            top_spin: 1.0.into(),
            top_speed: 6.0.into(),
            stretch: 20.0.into(),
            spacing: 22.0.into(),
            width: 8.0.into(),
        }
    }
}

impl Leg {
    fn check(&self) -> Result<(), BadSetting> {
        self.length.check("length", 0.001..=1000.0)?;
        // The series for its sine and cosine hold this far.
        self.limit.check("limit", 0.01..=FRAC_PI_4 + 1e-6)?;
        self.start.check("start", -1.0..=1.0)?;
        self.force.check("force", 0.0..=1000.0)?;
        self.torque.check("torque", 0.0..=1000.0)?;
        self.top_spin.check("top_spin", 0.0..=1000.0)?;
        self.top_speed.check("top_speed", 0.0..=1000.0)?;
        self.stretch.check("stretch", 0.0..=1000.0)?;
        self.spacing.check("spacing", 0.0..=1000.0)?;
        self.width.check("width", 0.0..=1000.0)
    }
}

impl Evolvable for Leg {
    fn visit(&mut self, visitor: &mut Visitor) {
        visitor.see("leg.length", &mut self.length);
        visitor.see("leg.limit", &mut self.limit);
        visitor.see("leg.start", &mut self.start);
        visitor.see("leg.force", &mut self.force);
        visitor.see("leg.torque", &mut self.torque);
        visitor.see("leg.top_spin", &mut self.top_spin);
        visitor.see("leg.top_speed", &mut self.top_speed);
        visitor.see("leg.stretch", &mut self.stretch);
        visitor.see("leg.spacing", &mut self.spacing);
        visitor.see("leg.width", &mut self.width);
    }
}

/// A body with this many legs, in every lane.
pub(crate) struct Insect<const LEGS: usize> {
    written: Leg,
    variants: Variants<Leg>,
    step: f32,
    build: Build,
    limbs: [Limb; LEGS],
}

/// A [`Leg`] as drawn for each trial.
#[derive(Default)]
struct Build {
    length: Lanes,
    limit: Lanes,
    force: Lanes,
    torque: Lanes,
    top_spin: Lanes,
    top_speed: Lanes,
    stretch: Lanes,
}

#[derive(Clone, Copy, Default)]
struct Limb {
    hip: Vec2<Lanes>,
    /// From the hip: forwards, and outwards.
    foot: Vec2<Lanes>,
    angle: Lanes,
    spin: Lanes,
}

/// 1 for a leg on the left, and -1 for one on the right.
#[inline(always)]
fn side(leg: usize) -> f32 {
    [1.0, -1.0][leg % 2]
}

/// Where a foot that is up is.
#[inline(always)]
fn swung<R: Real>(angle: R, length: R) -> Vec2<R> {
    Vec2::new(small_sinc(angle) * angle, small_cos(angle)) * length
}

#[inline(always)]
fn held<R: Real>(value: R, bound: R) -> R {
    value.greater(-bound).lesser(bound)
}

impl<const LEGS: usize> Insect<LEGS> {
    pub fn new(leg: &Leg, genes: &[String], step: f32) -> Result<Self, BadSetting> {
        leg.check().map_err(|bad| bad.under("leg"))?;
        let is_idle =
            |key: &String| LEGS == 1 && ["leg.spacing", "leg.width"].contains(&key.as_str());
        require(
            !genes.iter().any(is_idle),
            "genes",
            "a body with one leg has no `spacing` or `width`",
        )?;
        let (build, limbs) = (Build::default(), [Limb::default(); LEGS]);
        Ok(Self { written: *leg, variants: Variants::new(leg, genes)?, step, build, limbs })
    }

    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, motors: &[Lanes], signals: &mut [Lanes]) {
        let Self { step: dt, build, limbs, .. } = self;
        let (dt, zero, limit) = (*dt, Wide::splat(simd, 0.0), build.limit.load(simd));
        let (mut are_down, mut forces, mut push) = ([zero.below(zero); LEGS], [zero; LEGS], zero);
        for (leg, [foot, backward, forward]) in motors[..3 * LEGS].as_chunks().0.iter().enumerate()
        {
            let effort = backward.load(simd).within(0.0, 1.0) - forward.load(simd).within(0.0, 1.0);
            let angle = limbs[leg].angle.load(simd);
            (are_down[leg], forces[leg]) =
                (zero.constant(0.5).below(foot.load(simd)), effort * build.force.load(simd));
            let can_push = angle.abs().at_most(limit) | zero.below(angle * effort);
            push = push + Wide::select(are_down[leg] & can_push, forces[leg], zero);
        }
        let velocity = held(signals[VELOCITY].load(simd) + push * dt, build.top_speed.load(simd));
        let x = signals[X].load(simd) + velocity * dt;
        signals[X].store(x);

        let (mut feet, mut is_stretched) = ([Vec2::new(zero, zero); LEGS], zero.below(zero));
        for (leg, limb) in limbs.iter_mut().enumerate() {
            let spin = limb.spin.load(simd) - forces[leg] * build.torque.load(simd) * dt;
            let spin = held(spin, build.top_spin.load(simd));
            let free = limb.angle.load(simd) + spin * dt;
            let lifted = swung(held(free, limit), build.length.load(simd));
            let planted = limb.foot.load(simd) - Vec2::new(velocity * dt, zero);

            let foot = Vec2::select(are_down[leg], planted, lifted);
            let angle =
                Wide::select(are_down[leg], turns(planted.y, planted.x) * TAU, held(free, limit));
            limb.foot.store(foot);
            limb.angle.store(angle);
            limb.spin.store(Wide::select(are_down[leg] | limit.below(free.abs()), zero, spin));
            signals[DOWN + leg].store(are_down[leg].number());
            signals[DOWN + LEGS + leg].store(angle / limit * 0.5 + 0.5);
            feet[leg] = limb.hip.load(simd) + Vec2::new(foot.x, foot.y * side(leg));
            is_stretched = is_stretched | are_down[leg] & build.stretch.load(simd).below(-foot.x);
        }
        let is_stable = if LEGS == 1 { are_down[0] } else { surround(&feet, &are_down) };
        signals[STABLE].store(is_stable.number());
        signals[VELOCITY].store(Wide::select(is_stable & !is_stretched, velocity, zero));
    }
}

/// Whether the origin is strictly inside the polygon of those `feet` that are down. It is so if some
/// are, and each has another less than half a turn further anticlockwise.
#[inline(always)]
fn surround<S: Simd, const LEGS: usize>(
    feet: &[Vec2<Wide<S>>; LEGS],
    are_down: &[Mask<S>; LEGS],
) -> Mask<S> {
    let zero = feet[0].x.constant(0.0);
    let mut has_next = [zero.below(zero); LEGS];
    for one in 0..LEGS {
        for other in 0..one {
            let turn = feet[one].cross(feet[other]);
            has_next[one] = has_next[one] | are_down[other] & zero.below(turn);
            has_next[other] = has_next[other] | are_down[one] & turn.below(zero);
        }
    }
    let (mut any, mut all) = (are_down[0], !are_down[0] | has_next[0]);
    for leg in 1..LEGS {
        (any, all) = (any | are_down[leg], all & (!are_down[leg] | has_next[leg]));
    }
    any & all
}

impl<const LEGS: usize> Insect<LEGS> {
    fn ground(&self) -> Ground {
        let Leg { length, stretch, spacing, width, .. } = self.written;
        let (along, across) = if LEGS == 1 { (0.0, 0.0) } else { (spacing.high, width.high / 2.0) };
        let edge = across + 1.3 * length.high;
        let sides = [if LEGS == 1 { -0.4 * length.high } else { -edge }, edge];
        Ground { reach: along + stretch.high + length.high, sides }
    }
}

impl<const LEGS: usize> Plant for Insect<LEGS> {
    fn ports(&self) -> Ports {
        let legs = || if LEGS == 1 { [""].iter() } else { SIX.iter() };
        let states = ["x", "velocity", "stable"].map(|name| (name.to_owned(), GaugeKind::State));
        let motors = [("foot", "down"), ("backward", "effort"), ("forward", "effort")];
        Ports {
            states: states
                .into_iter()
                .chain(legs().map(|leg| (name(leg, "down"), GaugeKind::Foot)))
                .collect(),
            sensors: legs()
                .map(|leg| Channel::new(name(leg, "angle"), "limits", [-1.0, 1.0]))
                .collect(),
            motors: legs()
                .flat_map(|leg| {
                    motors.map(|(part, unit)| Channel::new(name(leg, part), unit, [0.0, 1.0]))
                })
                .collect(),
            genes: self.variants.genes().to_vec(),
            ..Ports::default()
        }
    }

    fn embody(&mut self, lane: usize, mut genes: &[f32]) {
        self.variants.embody(lane, &mut genes);
    }

    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]) {
        let (leg, build, stream) = (self.variants.of(lane), &mut self.build, &mut seed.stream());
        build.length[lane] = leg.length.draw(stream);
        build.limit[lane] = leg.limit.draw(stream);
        build.force[lane] = leg.force.draw(stream);
        build.torque[lane] = leg.torque.draw(stream);
        build.top_spin[lane] = leg.top_spin.draw(stream);
        build.top_speed[lane] = leg.top_speed.draw(stream);
        build.stretch[lane] = leg.stretch.draw(stream);
        let (spacing, width) = (leg.spacing.draw(stream), leg.width.draw(stream));
        for (index, limb) in self.limbs.iter_mut().enumerate() {
            let hip = Vec2::new(spacing * (1.0 - (index / 2) as f32), width / 2.0 * side(index));
            let share = leg.start.draw(stream);
            (limb.angle[lane], limb.spin[lane]) = (share * build.limit[lane], 0.0);
            limb.hip.set(lane, if LEGS == 1 { Vec2::default() } else { hip });
            limb.foot.set(lane, swung(limb.angle[lane], build.length[lane]));
            signals[DOWN + LEGS + index][lane] = share * 0.5 + 0.5;
        }
    }

    fn step(&mut self, _live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        dispatch!(simd => self.walk(simd, motors, signals));
    }

    fn scenery(&self) -> Vec<Figure> {
        vec![self.ground().figure(Ink::Floor)]
    }

    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part> {
        let (size, front) = (self.build.length[lane] / 4.0, self.limbs[0].hip.get(lane));
        let (half, girth) = (front.x + size, front.y.max(size));
        let corners =
            [[-half, -girth], [half, -girth], [half + girth, 0.0], [half, girth], [-half, girth]];
        let outline = corners.map(|[x, y]| Vec2::new(x, y)).to_vec();
        let mut figures = vec![Figure::new(Shape::Area(vec![outline]), Ink::Body(0))];
        for (leg, limb) in self.limbs.iter().enumerate() {
            let (hip, Vec2 { x, y }) = (limb.hip.get(lane), limb.foot.get(lane));
            let end = hip + Vec2::new(x, y * side(leg));
            figures.push(Figure::new(Shape::Line(hip, end), Ink::Limb));
            figures.push(foot(end, size / 2.5, signals[DOWN + leg][lane] > 0.0));
        }
        vec![self.ground().marks(signals[X][lane], Ink::Wall), Part::at(Vec2::default(), figures)]
    }
}
