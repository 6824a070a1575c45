//! A battery that runs down, stops the wheels when it is flat, and charges in a zone.

use er_lanes::setting::BadSetting;
use er_lanes::{Lanes, Mask, Real, Seed, Simd, Wide};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::World;
use crate::amount::{Ratio, Time};

const TIMES: std::ops::RangeInclusive<f32> = 0.001..=1e6;

/// A battery. While it is flat, the wheels and the gripper do not move.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Battery {
    /// How long a full charge lasts at rest.
    pub life: Time,
    /// How much faster it runs down with both wheels at top speed: 1 is twice as fast.
    #[serde(default)]
    pub effort: Ratio,
    /// The charge that a trial starts with, from 0 to 1.
    #[serde(default = "full")]
    pub start: Ratio,
    /// The zone in which it charges and does not run down, while that zone is on.
    pub charger: Option<String>,
    /// How long charging from flat to full takes. At 0 it takes one step.
    #[serde(default)]
    pub charge_time: Time,
}

fn full() -> Ratio {
    1.0.into()
}

impl Battery {
    pub(crate) fn check(&self, world: &World) -> Result<(), BadSetting> {
        self.life.check("life", TIMES)?;
        self.effort.check("effort", 0.0..=1e6)?;
        self.start.check("start", 0.0..=1.0)?;
        self.charge_time.check("charge_time", 0.0..=*TIMES.end())?;
        match &self.charger {
            Some(name) if world.zone_index(name).is_none() => {
                let zones = world.zones.iter().map(|zone| &zone.name);
                Err(BadSetting::unknown("charger", "zone", name, zones))
            }
            _ => Ok(()),
        }
    }
}

/// A [`Battery`] in every lane.
pub(crate) struct Charge {
    step: f32,
    pub charger: Option<usize>,
    pub level: Lanes,
    /// What rounding has lost from the level. A long life's drain is below an `f32`'s resolution.
    lost: Lanes,
    /// Shares of a full charge in one step.
    drain: Lanes,
    gain: Lanes,
    effort: Lanes,
}

impl Charge {
    pub fn new(battery: &Battery, world: &World, step: f32) -> Self {
        let charger = battery.charger.as_ref().and_then(|name| world.zone_index(name));
        let [level, lost, drain, gain, effort] = Default::default();
        Self { step, charger, level, lost, drain, gain, effort }
    }

    pub fn reset(&mut self, lane: usize, battery: &Battery, seed: Seed) {
        let stream = &mut seed.stream();
        (self.level[lane], self.lost[lane]) = (battery.start.draw(stream), 0.0);
        self.drain[lane] = self.step / battery.life.draw(stream);
        self.gain[lane] = (self.step / battery.charge_time.draw(stream)).min(1.0);
        self.effort[lane] = battery.effort.draw(stream);
    }

    #[inline(always)]
    pub fn has_power<S: Simd>(&self, simd: S) -> Mask<S> {
        Wide::splat(simd, 0.0).below(self.level.load(simd))
    }

    /// Accounts for a step with the wheels asked for these shares of top speed.
    #[inline(always)]
    pub fn spend<S: Simd>(&mut self, [left, right]: [Wide<S>; 2], is_charging: Mask<S>) {
        let simd = left.token();
        let pace = (left.abs() + right.abs()) * 0.5 * self.effort.load(simd) + 1.0;
        let change = Wide::select(is_charging, self.gain.load(simd), -self.drain.load(simd) * pace);
        let (before, change) = (self.level.load(simd), change + self.lost.load(simd));
        let after = before + change;
        self.lost.store(change - (after - before));
        self.level.store(after.within(0.0, 1.0));
    }
}
