//! The keys of a `controller` that is a continuous-time network.

use er_genome::Span;
use er_lanes::setting::{BadSetting, require, require_within};
use er_neuro::{Ctrnn, Dynamics, Layout, Ranges, Sensing};
use er_physics::Channel;
use er_physics::amount::{Amount, Count, Dimension, Ratio, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ControllerSection;
use crate::Interface;
use crate::scenario::Socket;

/// How many neurons there are by default, beyond those that are needed.
const SPARE: usize = 2;
const ROOM_TO_GROW: usize = 16;

/// Each is a range that genes choose from, or one value for all. If it is all above zero, a search moves
/// through it by factors.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RangesSection {
    /// A neuron's time constant.
    tau: Time,
    /// What is added to its potential.
    bias: Ratio,
    /// What that sum is multiplied by.
    gain: Ratio,
    /// The weight of a link from a neuron.
    weight: Ratio,
    /// The weight of a link from an input.
    input: Ratio,
    /// How many Euler steps a link's signal takes, up to 100.
    delay: Count,
    /// How quickly a plastic link changes: from 0 to 1 if it is Hebbian, and from -1 to 1 if it is homeostatic.
    rate: Ratio,
}

impl Default for RangesSection {
    fn default() -> Self {
        fn amount<D: Dimension>(span: Span) -> Amount<D> {
            Amount::between(span.low, span.high)
        }
        let Ranges { tau, bias, gain, weight, input, delay, rate } = Ranges::default();
        let [bias, gain, weight, input, rate] = [bias, gain, weight, input, rate].map(amount);
        let delay = Count { low: delay.low as u32, high: delay.high as u32 };
        Self { tau: amount(tau), bias, gain, weight, input, delay, rate }
    }
}

impl From<RangesSection> for Ranges {
    fn from(RangesSection { tau, bias, gain, weight, input, delay, rate }: RangesSection) -> Self {
        let [bias, gain, weight, input, rate] =
            [bias, gain, weight, input, rate].map(|it| [it.low, it.high].into());
        let (tau, delay) =
            ([tau.low, tau.high].into(), [delay.low as f32, delay.high as f32].into());
        Self { tau, bias, gain, weight, input, delay, rate }
    }
}

impl ControllerSection {
    pub(super) fn circuit(&self, interface: &Interface) -> Result<Dynamics, BadSetting> {
        self.dynamics(interface, ROOM_TO_GROW)
    }

    pub(super) fn ctrnn(
        &self,
        Socket { interface, images, .. }: &Socket,
    ) -> Result<Ctrnn, BadSetting> {
        let has_text = self.text.as_ref().is_some_and(|text| !text.trim().is_empty());
        require(
            !has_text,
            "text",
            r#"a CTRNN has only numbers; for this, use `kind = "circuit"`"#,
        )?;
        let layout = match self.segments {
            Some(segments) => {
                require(
                    !self.symmetric,
                    "symmetric",
                    "`segments` are already alike on both sides",
                )?;
                require_within("segments", segments, 1..=100)?;
                check_limbs(interface, 2 * segments)?;
                Layout::Segments(segments)
            }
            None if self.symmetric => {
                let [inputs, outputs] = images.clone().map_err(|bad| bad.under("symmetric"))?;
                Layout::Mirrored { inputs, outputs }
            }
            None => Layout::Full,
        };
        let sensory = if self.sensing == Sensing::Own { interface.inputs.len() } else { 0 };
        let spare = SPARE * self.segments.map_or(1, |segments| 2 * segments);
        let dynamics = self.dynamics(interface, sensory + spare)?;
        Ok(Ctrnn { dynamics, sensing: self.sensing, layout, sharing: self.sharing })
    }

    /// Unless it says, it has these `others` besides the neurons of its outputs.
    fn dynamics(&self, interface: &Interface, others: usize) -> Result<Dynamics, BadSetting> {
        require_within("noise", self.noise, 0.0..=1.0)?;
        Ok(Dynamics {
            inputs: interface.inputs.len(),
            outputs: interface.outputs.len(),
            neurons: self.neurons.unwrap_or(interface.outputs.len() + others),
            step: interface.step_seconds,
            substeps: self.substeps,
            plasticity: self.plasticity,
            ranges: self.ranges.into(),
        })
    }
}

/// Refuses inputs and outputs that are not listed leg by leg, alike for each of this many `limbs`.
fn check_limbs(
    Interface { inputs, outputs, .. }: &Interface,
    limbs: usize,
) -> Result<(), BadSetting> {
    fn split(channel: &Channel) -> (&str, &str) {
        channel.name.rsplit_once('.').unwrap_or_default()
    }
    let mut legs: Vec<_> = outputs.iter().map(|output| split(output).0).collect();
    legs.dedup();
    require(
        legs.len() == limbs,
        "segments",
        format!("{limbs} limbs need as many legs, and the body has {}", legs.len() & !1),
    )?;
    let each = inputs.len() / limbs;
    let is_in_place = |(at, input)| {
        each > 0
            && legs.get(at / each).map(|&leg| (leg, split(&inputs[at % each]).1))
                == Some(split(input))
    };
    let cause = format!("list the same inputs for each leg, in the order {}", legs.join(", "));
    require(inputs.iter().enumerate().all(is_in_place), "segments", cause)
}
