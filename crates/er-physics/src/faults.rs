//! Sensors that break partway through a trial.

use er_lanes::setting::{BadSetting, require};
use er_lanes::{Lanes, Real, Seed, Simd, Wide};
use serde::Deserialize;

use crate::Setup;
use crate::amount::Count;

const MOST_FAULTS: usize = 100;

/// A sensor that breaks.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// Its name.
    pub sensor: String,
    /// What goes wrong.
    pub kind: FaultKind,
    /// The other sensor of a swap.
    pub with: Option<String>,
    /// How many steps it works for. Without this, it never does.
    pub after: Option<Count>,
}

/// What goes wrong with a sensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// It reads zero.
    Dead,
    /// It repeats its last good reading, or its first if it had none.
    Stuck,
    /// It and another give each other's readings.
    Swapped,
}

/// A [`Fault`] in every lane.
pub(crate) struct Breakdown {
    kind: FaultKind,
    /// The indices of its sensors among the readings.
    sensor: usize,
    with: usize,
    after: Count,
    good_steps: Lanes,
    last_good: Lanes,
}

impl Breakdown {
    /// One for each of the robot's faults.
    pub fn all(setup: &Setup) -> Result<Vec<Self>, BadSetting> {
        let faults = &setup.robot.faults;
        require(
            faults.len() <= MOST_FAULTS,
            "robot.fault",
            format!("there may be at most {MOST_FAULTS} of these"),
        )?;
        let names: Vec<_> =
            setup.sensors.iter().map(|&sensor| setup.channel(sensor).name).collect();
        let each = |(index, fault)| {
            Self::new(fault, &names).map_err(|bad| bad.under(format!("robot.fault.{index}")))
        };
        faults.iter().enumerate().map(each).collect()
    }

    fn new(fault: &Fault, names: &[String]) -> Result<Self, BadSetting> {
        let find = |key: &str, name: &String| {
            names
                .iter()
                .position(|known| known == name)
                .ok_or_else(|| BadSetting::unknown(key, "input", name, names))
        };
        let is_swap = fault.kind == FaultKind::Swapped;
        require(
            is_swap == fault.with.is_some(),
            "with",
            "a swap, and only a swap, names a second sensor",
        )?;
        let after = fault.after.unwrap_or(0.into());
        after.check("after", 0..=u32::MAX)?;
        Ok(Self {
            kind: fault.kind,
            sensor: find("sensor", &fault.sensor)?,
            with: find("with", fault.with.as_ref().unwrap_or(&fault.sensor))?,
            after,
            good_steps: Lanes::ZERO,
            last_good: Lanes::ZERO,
        })
    }

    pub fn reset(&mut self, lane: usize, seed: Seed) {
        self.good_steps[lane] = self.after.draw(&mut seed.stream()) as f32;
    }

    /// Spoils the `readings` that are taken after this many `steps`.
    #[inline(always)]
    pub fn spoil<S: Simd>(&mut self, steps: Wide<S>, readings: &mut [Lanes]) {
        let (simd, zero) = (steps.token(), steps.constant(0.0));
        let is_broken = self.good_steps.load(simd).at_most(steps);
        let (own, other) = (readings[self.sensor].load(simd), readings[self.with].load(simd));
        self.last_good.store_where(!is_broken | steps.equals(zero), own);
        let spoiled = match self.kind {
            FaultKind::Dead => zero,
            FaultKind::Stuck => self.last_good.load(simd),
            FaultKind::Swapped => {
                readings[self.with].store_where(is_broken, own);
                other
            }
        };
        readings[self.sensor].store_where(is_broken, spoiled);
    }
}
