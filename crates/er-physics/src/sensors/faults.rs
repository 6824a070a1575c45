//! Sensors that break partway through a trial.

use er_lanes::setting::{BadSetting, require, require_at_most};
use er_lanes::{Lanes, Real, Seed, Simd, Wide};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Setup;
use crate::amount::Count;

const MOST_FAULTS: usize = 100;

/// An input that breaks. Formulas see the faulty reading too.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// It reads zero.
    Dead,
    /// It repeats its last good reading, or its first if it had none.
    Stuck,
    /// It and another give each other's readings.
    Swapped,
}

impl Fault {
    /// Which of a team's inputs it affects: the two of a swap, or else the one twice.
    pub fn inputs(&self, setup: &Setup, team: usize) -> Result<[usize; 2], BadSetting> {
        let names =
            || setup.robots[team].inputs.iter().map(|&input| setup.channel(team, input).name);
        let find = |key: &str, name: &String| {
            let index = names().position(|known| known == *name);
            index.ok_or_else(|| BadSetting::unknown(key, "input", name, names()))
        };
        let is_swap = self.kind == FaultKind::Swapped;
        require(
            is_swap == self.with.is_some(),
            "with",
            "a swap, and only a swap, names a second sensor",
        )?;
        self.after.unwrap_or(0.into()).check("after", 0..=u32::MAX)?;
        Ok([
            find("sensor", &self.sensor)?,
            find("with", self.with.as_ref().unwrap_or(&self.sensor))?,
        ])
    }
}

/// A [`Fault`] in every lane.
pub(crate) struct Breakdown {
    kind: FaultKind,
    /// The indices of its sensors among the signals.
    sensor: usize,
    with: usize,
    after: Count,
    good_steps: Lanes,
    last_good: Lanes,
}

impl Breakdown {
    /// One for each fault of a team's robot.
    pub fn all(setup: &Setup, team: usize, member: usize) -> Result<Vec<Self>, BadSetting> {
        let (robot, key) = (&setup.robots[team], format!("robot.{team}.fault"));
        require_at_most(&key, robot.faults.len(), MOST_FAULTS)?;
        let first = setup.kept(team, member).next().map_or(0, |(_, signal)| signal);
        let each = |(index, fault): (usize, &Fault)| {
            let [sensor, with] =
                fault.inputs(setup, team).map_err(|bad| bad.under(format!("{key}.{index}")))?;
            Ok(Self {
                kind: fault.kind,
                sensor: first + sensor,
                with: first + with,
                after: fault.after.unwrap_or(0.into()),
                good_steps: Lanes::ZERO,
                last_good: Lanes::ZERO,
            })
        };
        robot.faults.iter().enumerate().map(each).collect()
    }

    /// Brings it on now, after this many `steps`.
    pub fn bring_on(&mut self, lane: usize, steps: f32) {
        self.good_steps[lane] = self.good_steps[lane].min(steps);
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
