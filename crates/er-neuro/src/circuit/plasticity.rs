//! Weights that change during a trial.
//!
//! A plastic link has a `strength` from 0 to 1. With `pre` and `post` the activities at its ends, each
//! rule has a `change`:
//!
//! ```text
//! hebb          pre * post * (1 - strength), or just pre * post if it is homeostatic
//! postsynaptic  post * (pre - strength)
//! presynaptic   pre * (post - strength)
//! covariance    likeness * (1 - strength) if likeness > 0, and otherwise likeness * strength,
//!               where likeness = tanh(2 - 4 * |pre - post|)
//! ```
//!
//! **Hebbian** (Floreano and Urzelai, 2000). The weight is the link's own times its strength, which
//! starts at random below 0.1. In each Euler step, `strength += rate * change`.
//!
//! **Homeostatic** (Di Paolo, 2000). The strength is how far along its range the weight is. The
//! `unrest` of a neuron is 0 while `gain * (potential + bias)` is within ±2, and ramps to ±1 at ±4. Then
//! `weight += dt * rate * unrest * change * room`, where `room` is the share of the range that lies
//! ahead. The paper says only that this damping is linear.

use er_lanes::maths::logistic;
use er_lanes::{LaneSet, Lanes, Real, Simd, Stream, Wide};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Dynamics, Link};

/// The most that a Hebbian link's strength starts at.
const NEWBORN: f32 = 0.1;
/// No strength fades below this, into the subnormal numbers on which processors are slow.
const FAINTEST: f32 = 1e-20;

/// A family of rules by which weights change during a trial.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Plasticity {
    /// They do not change.
    #[default]
    None,
    /// Each starts weak, and grows towards its gene's weight or fades by one of four Hebbian rules.
    Hebbian,
    /// Each starts at its gene's weight, and changes while its neuron is too quiet or too active.
    Homeostatic,
}

/// How one link's weight changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// It does not.
    Fixed,
    /// It grows while both ends are active.
    Hebb,
    /// While its target is active, it follows its source.
    Postsynaptic,
    /// While its source is active, it follows its target.
    Presynaptic,
    /// It grows while its ends agree, and fades while they differ.
    Covariance,
}

impl Plasticity {
    pub(super) fn least_rate(self) -> f32 {
        if self == Self::Hebbian { 0.0 } else { -1.0 }
    }

    /// The rules that a genome chooses from.
    pub fn rules(self) -> &'static [Rule] {
        match self {
            Self::None => &[Rule::Fixed],
            Self::Hebbian => &Rule::ALL[1..],
            Self::Homeostatic => &Rule::ALL[..4],
        }
    }
}

impl Rule {
    /// Every rule.
    pub const ALL: [Self; 5] =
        [Self::Fixed, Self::Hebb, Self::Postsynaptic, Self::Presynaptic, Self::Covariance];

    /// What text calls it.
    pub fn name(self) -> &'static str {
        ["fixed", "hebb", "postsynaptic", "presynaptic", "covariance"][self as usize]
    }
}

/// How far outside its comfortable band a neuron with this `excitement` is, from -1 to 1.
#[inline(always)]
pub(super) fn unrest<R: Real>(excitement: R) -> R {
    ((excitement - excitement.within(-2.0, 2.0)) * 0.5).within(-1.0, 1.0)
}

/// One link in every lane, whose weight is `base + strength * scale`. A fixed one has no scale.
#[derive(Clone, Debug, Default)]
pub(super) struct Synapse {
    base: Lanes,
    scale: Lanes,
    strength: Lanes,
    rate: Lanes,
    start: Lanes,
    /// The lanes that have each rule.
    rules: [LaneSet; Rule::ALL.len()],
}

impl Synapse {
    pub fn load(&mut self, lane: usize, link: &Link, dynamics: &Dynamics) {
        let (span, dt) =
            (dynamics.ranges.weight_from(link.from), dynamics.step / dynamics.substeps as f32);
        let width = span.high - span.low;
        let values = match (link.rule, dynamics.plasticity) {
            (Rule::Fixed, _) => [link.weight, 0.0, 0.0, 0.0],
            (_, Plasticity::Hebbian) => [0.0, link.weight, link.rate, 0.0],
            _ if span.is_fixed() => [link.weight, 0.0, 0.0, 0.0],
            _ => [
                span.low,
                width,
                link.rate * dt / width,
                (span.hold(link.weight) - span.low) / width,
            ],
        };
        [self.base[lane], self.scale[lane], self.rate[lane], self.start[lane]] = values;
        // A lane that lacks this link is not reset, and its weight must still come to zero.
        self.strength[lane] = 0.0;
        for (lanes, rule) in self.rules.iter_mut().zip(Rule::ALL) {
            lanes.set(lane, rule == link.rule);
        }
    }

    /// Returns the weight that a trial starts with.
    pub fn reset(&mut self, lane: usize, plasticity: Plasticity, stream: &mut Stream) -> f32 {
        let is_newborn = plasticity == Plasticity::Hebbian;
        self.strength[lane] =
            if is_newborn { stream.between(0.0, NEWBORN) } else { self.start[lane] };
        self.base[lane] + self.strength[lane] * self.scale[lane]
    }

    /// Takes a Hebbian step, and returns the new weight.
    #[inline(always)]
    pub fn associate<S: Simd>(&mut self, pre: Wide<S>, post: Wide<S>) -> Wide<S> {
        let (simd, both) = (pre.token(), pre * post);
        let strength = self.strength.load(simd);
        let mut change = both - strength * self.gate(pre, post, both);
        if !self.rules[Rule::Covariance as usize].is_empty() {
            let likeness = logistic((pre - post).abs() * -8.0 + 4.0) * 2.0 - 1.0;
            let lanes = self.rules[Rule::Covariance as usize].mask(simd);
            change = Wide::select(lanes, damped(likeness, strength), change);
        }
        self.settle(strength + self.rate.load(simd) * change)
    }

    /// Takes a homeostatic step, and returns the new weight.
    #[inline(always)]
    pub fn regulate<S: Simd>(&mut self, pre: Wide<S>, post: Wide<S>, unrest: Wide<S>) -> Wide<S> {
        let simd = pre.token();
        let strength = self.strength.load(simd);
        let change = pre * post - strength * self.gate(pre, post, pre.constant(0.0));
        self.settle(strength + damped(self.rate.load(simd) * unrest * change, strength))
    }

    /// What the strength is multiplied by in each lane's rule, given that for Hebb's own.
    #[inline(always)]
    fn gate<S: Simd>(&self, pre: Wide<S>, post: Wide<S>, hebb: Wide<S>) -> Wide<S> {
        let gate =
            Wide::select(self.rules[Rule::Presynaptic as usize].mask(pre.token()), pre, hebb);
        Wide::select(self.rules[Rule::Postsynaptic as usize].mask(pre.token()), post, gate)
    }

    #[inline(always)]
    fn settle<S: Simd>(&mut self, strength: Wide<S>) -> Wide<S> {
        let (simd, strength) = (strength.token(), strength.within(FAINTEST, 1.0));
        self.strength.store(strength);
        self.base.load(simd) + strength * self.scale.load(simd)
    }
}

/// A `change` times the room that the `strength` has in its direction.
#[inline(always)]
fn damped<R: Real>(change: R, strength: R) -> R {
    change * R::select(change.constant(0.0).below(change), -strength + 1.0, strength)
}
