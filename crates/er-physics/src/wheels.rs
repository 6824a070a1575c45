//! From a controller's first two outputs to the strokes that an engine drives.

use er_lanes::{Lanes, Noise, Real, Simd, Wide};

use crate::engine::Stroke;
use crate::gripper::BACK_OFF;
use crate::robot::Chassis;
use crate::{Body, Setup, Steering};

/// The noise channels of the two wheels, past those of any sensor.
const CHANNELS: [u32; 2] = [1 << 16, 1 << 16 | 1];

/// Speeds here are shares of the top speed, from -1 to 1, left and then right.
#[derive(Default)]
pub(crate) struct Wheels {
    strokes: u32,
    /// The speed that comes nearest to backing off in one step.
    pub back_off: f32,
    steering: Steering,
    step: f32,
    /// Whether the motors have neither lag nor noise.
    are_ideal: bool,
    /// The share of the way to its command that a motor goes in a step.
    response: Lanes,
    noise: Lanes,
    motor_speeds: [Lanes; 2],
    /// How far each wheel rolls in one stroke at full speed.
    full_travel: [Lanes; 2],
    inverse_axle: Lanes,
    /// How far each wheel rolled in each stroke of the last step, and the most that it should.
    travel: [Lanes; 2],
    rated_travel: f32,
}

impl Wheels {
    pub fn new(setup: &Setup, body: &Body) -> Self {
        let step = setup.step.high;
        Self {
            strokes: setup.strokes() as u32,
            back_off: -(BACK_OFF / (body.top_speed.high * step)).min(1.0),
            steering: body.steering,
            step,
            are_ideal: body.lag.high == 0.0 && body.wheel_noise.high == 0.0,
            rated_travel: body.top_speed.high * step / setup.strokes(),
            ..Self::default()
        }
    }

    pub fn reset(&mut self, lane: usize, chassis: &Chassis) {
        for side in 0..2 {
            self.full_travel[side][lane] =
                chassis.top_speeds[side] * (self.step / self.strokes as f32);
            (self.motor_speeds[side][lane], self.travel[side][lane]) = (0.0, 0.0);
        }
        self.inverse_axle[lane] = 1.0 / chassis.axle;
        self.noise[lane] = chassis.wheel_noise;
        self.response[lane] =
            if chassis.lag > 0.0 { -libm::expm1f(-self.step / chassis.lag) } else { 1.0 };
    }

    /// The speeds that the outputs ask for.
    #[inline(always)]
    pub fn commands<S: Simd>(&self, simd: S, outputs: &[Lanes]) -> [Wide<S>; 2] {
        let first = outputs[0].load(simd).within(0.0, 1.0) * 2.0 - 1.0;
        let second = outputs[1].load(simd).within(0.0, 1.0) * 2.0 - 1.0;
        match self.steering {
            Steering::Wheels => [first, second],
            Steering::SpeedAndTurn => {
                [(first - second).within(-1.0, 1.0), (first + second).within(-1.0, 1.0)]
            }
        }
    }

    /// The speeds that the motors give when they are asked for `speeds`.
    #[inline(always)]
    pub fn respond<S: Simd>(&mut self, mut speeds: [Wide<S>; 2], noise: &Noise) -> [Wide<S>; 2] {
        let simd = speeds[0].token();
        if !self.are_ideal {
            for (side, speed) in speeds.iter_mut().enumerate() {
                let before = self.motor_speeds[side].load(simd);
                let now = before + (*speed - before) * self.response.load(simd);
                self.motor_speeds[side].store(now);
                *speed = now * (noise.normal(simd, CHANNELS[side]) * self.noise.load(simd) + 1.0);
            }
        }
        speeds
    }

    /// Works out each `stroke` of a step at these speeds.
    #[inline(always)]
    pub fn roll<S: Simd>(&mut self, [left, right]: [Wide<S>; 2], stroke: &mut Stroke) {
        let simd = left.token();
        let (left, right) =
            (left * self.full_travel[0].load(simd), right * self.full_travel[1].load(simd));
        self.travel[0].store(left);
        self.travel[1].store(right);
        stroke.travel.store((left + right) * 0.5);
        stroke.turn.store((right - left) * self.inverse_axle.load(simd));
    }

    /// How fast a wheel turned in the last step: 0 is full reverse, and 1 full forward.
    #[inline(always)]
    pub fn encoder<S: Simd>(&self, simd: S, side: usize) -> Wide<S> {
        self.travel[side].load(simd) * (0.5 / self.rated_travel.max(f32::MIN_POSITIVE)) + 0.5
    }
}
