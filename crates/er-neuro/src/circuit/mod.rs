//! Continuous-time recurrent networks (Beer, 1995), as neurons and the links between them.
//!
//! Each Euler step of length `dt` updates every neuron at once:
//!
//! ```text
//! drive     = sum over its links of weight * (the source's value `delay` steps ago)
//! potential += min(dt / tau, 1) * (drive - potential)
//! activity  = logistic(gain * (potential + bias))
//! ```
//!
//! With the cap, a neuron that is quicker than the step just follows its drive, where plain Euler
//! steps would swing ever wider. Potentials start at zero, and inputs were zero before the start.

mod breeder;
mod ctrnn;
mod lanes;
mod neat;
mod plasticity;

use er_genome::Span;
use er_lanes::setting::{BadSetting, require, require_within};
use serde::{Deserialize, Serialize};

pub use self::breeder::{CircuitBreeder, CircuitSettings};
pub use self::ctrnn::{Blueprint, Ctrnn, Layout, Sensing, Sharing};
pub use self::lanes::{Circuits, RunningCircuit};
pub use self::neat::{GrowthSettings, NeatBreeder};
pub use self::plasticity::{Plasticity, Rule};

const MOST_NEURONS: usize = 500;
const MOST_INPUTS: usize = 1000;
const LONGEST_DELAY: f32 = 100.0;

/// Neurons and links. The first neurons are the outputs, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Circuit {
    /// In the order of their birth.
    pub neurons: Vec<Neuron>,
    /// In the order of their [`ends`](Link::ends), which is the order in which they are summed. No two
    /// have the same.
    pub links: Vec<Link>,
}

/// A leaky integrator with a logistic output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neuron {
    /// Its descendants keep this, so that crossover can line two circuits up.
    pub id: u32,
    /// Its time constant, in seconds.
    pub tau: f32,
    /// What is added to its potential.
    pub bias: f32,
    /// What that sum is multiplied by.
    pub gain: f32,
}

/// What a link carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Source {
    /// The input with this index.
    Input(u16),
    /// The activity of the neuron with this index.
    Neuron(u16),
}

/// A connection to a neuron.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// Where it starts.
    pub from: Source,
    /// The index of the neuron that it drives.
    pub to: u16,
    /// Its strength.
    pub weight: f32,
    /// How many Euler steps its signal takes.
    pub delay: u8,
    /// How its weight changes during a trial.
    pub rule: Rule,
    /// How quickly.
    pub rate: f32,
}

/// What all the circuits of a population share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dynamics {
    /// How many inputs each reads.
    pub inputs: usize,
    /// How many outputs each gives, from 0 to 1.
    pub outputs: usize,
    /// The most neurons that one has, with those of its outputs.
    pub neurons: usize,
    /// The seconds from one set of inputs to the next.
    pub step: f32,
    /// How many Euler steps share that time.
    pub substeps: u32,
    /// The family of rules by which weights change.
    pub plasticity: Plasticity,
    /// What a search may make each number.
    pub ranges: Ranges,
}

/// The span of each kind of number in a circuit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ranges {
    /// Time constants.
    pub tau: Span,
    /// Biases.
    pub bias: Span,
    /// Gains.
    pub gain: Span,
    /// The weights of links from neurons.
    pub weight: Span,
    /// The weights of links from inputs.
    pub input: Span,
    /// Delays. Both ends are whole numbers.
    pub delay: Span,
    /// Rates of learning.
    pub rate: Span,
}

impl Default for Ranges {
    fn default() -> Self {
        Self {
            tau: [0.1, 5.0].into(),
            bias: [-5.0, 5.0].into(),
            gain: [1.0, 1.0].into(),
            weight: [-8.0, 8.0].into(),
            input: [-8.0, 8.0].into(),
            delay: [0.0, 0.0].into(),
            rate: [0.0, 0.9].into(),
        }
    }
}

impl Ranges {
    /// That of the weight of a link `from` this source.
    pub(crate) fn weight_from(&self, from: Source) -> Span {
        match from {
            Source::Input(_) => self.input,
            Source::Neuron(_) => self.weight,
        }
    }

    fn check(&self, plasticity: Plasticity) -> Result<(), BadSetting> {
        for (key, Span { low, high }, allowed) in [
            ("tau", self.tau, 0.0..=1e9),
            ("bias", self.bias, f32::MIN..=f32::MAX),
            ("gain", self.gain, f32::MIN..=f32::MAX),
            ("weight", self.weight, f32::MIN..=f32::MAX),
            ("input", self.input, f32::MIN..=f32::MAX),
            ("delay", self.delay, 0.0..=LONGEST_DELAY),
            ("rate", self.rate, plasticity.least_rate()..=1.0),
        ] {
            require(low.is_finite() && high.is_finite(), key, "must be finite")?;
            require_within(key, low, allowed.clone()).and(require_within(key, high, allowed))?;
            require(low <= high, key, "a range lists its lower end first")?;
        }
        Ok(())
    }
}

impl Dynamics {
    /// Those of fixed weights in the default ranges, with one Euler step every `step` seconds.
    pub fn new(inputs: usize, outputs: usize, neurons: usize, step: f32) -> Self {
        let (plasticity, ranges) = Default::default();
        Self { inputs, outputs, neurons, step, substeps: 1, plasticity, ranges }
    }

    /// Refuses dynamics that make no sense or are too large.
    pub fn check(&self) -> Result<(), BadSetting> {
        let cause = format!("a continuous-time network may have at most {MOST_INPUTS} inputs");
        require(self.inputs <= MOST_INPUTS, "", cause)?;
        require_within("outputs", self.outputs, 1..=MOST_NEURONS)?;
        let cause = format!("must be at least {}, for each output is a neuron", self.outputs);
        require(self.neurons >= self.outputs, "neurons", cause)?;
        require_within("neurons", self.neurons, self.outputs..=MOST_NEURONS)?;
        require_within("step", self.step, 1e-6..=1e6)?;
        require_within("substeps", self.substeps, 1..=1000)?;
        self.ranges.check(self.plasticity).map_err(|bad| bad.under("ranges"))
    }

    /// Refuses a `circuit` that cannot run with these.
    pub fn admit(&self, circuit: &Circuit) -> Result<(), BadSetting> {
        let Circuit { neurons, links } = circuit;
        require_within("neurons", neurons.len(), self.outputs..=self.neurons)?;
        for (index, Neuron { tau, bias, gain, .. }) in neurons.iter().enumerate() {
            let cause = "needs a finite bias and gain, and a time constant that is not negative";
            require(
                *tau >= 0.0 && bias.is_finite() && gain.is_finite(),
                format_args!("neurons.{index}"),
                cause,
            )?;
        }
        let is_sorted = links.is_sorted_by(|a, b| a.ends() < b.ends());
        require(is_sorted, "links", "must be in the order of their ends, and no two the same")?;
        links.iter().enumerate().try_for_each(|(index, link)| {
            self.admit_link(link, neurons.len()).map_err(|bad| bad.under(format!("links.{index}")))
        })
    }

    /// The same for one `link` of a circuit with this many `neurons`.
    pub fn admit_link(&self, link: &Link, neurons: usize) -> Result<(), BadSetting> {
        let has_source = match link.from {
            Source::Input(input) => usize::from(input) < self.inputs,
            Source::Neuron(neuron) => usize::from(neuron) < neurons,
        };
        require(has_source && usize::from(link.to) < neurons, "", "one of its ends is missing")?;
        require(link.weight.is_finite(), "weight", "must be finite")?;
        let longest = self.ranges.delay.high;
        let cause = format_args!("the controller's `ranges.delay` allows at most {longest} steps");
        require(f32::from(link.delay) <= longest, "delay", cause)?;
        let is_known = link.rule == Rule::Fixed || self.plasticity.rules().contains(&link.rule);
        let cause =
            format_args!("the controller's `plasticity` has no `{}` rule", link.rule.name());
        require(is_known, "rule", cause)?;
        let span = self.ranges.weight_from(link.from);
        let is_regulated = self.plasticity == Plasticity::Homeostatic && link.rule != Rule::Fixed;
        let cause = format_args!(
            "that of a homeostatic link must be in its range, from {} to {}",
            span.low, span.high
        );
        require(!is_regulated || span.hold(link.weight) == link.weight, "weight", cause)?;
        require_within("rate", link.rate, self.plasticity.least_rate()..=1.0)
    }

    /// The name of a range that some number of a `circuit` is outside, so that a mutation would make it leap.
    pub fn overstepped_by(&self, circuit: &Circuit) -> Option<&'static str> {
        let Ranges { tau, bias, gain, weight, input, .. } = self.ranges;
        let of_neurons = circuit.neurons.iter().flat_map(|it| {
            [("tau", tau, it.tau), ("bias", bias, it.bias), ("gain", gain, it.gain)]
        });
        let of_links = circuit.links.iter().map(|it| {
            if let Source::Input(_) = it.from {
                ("input", input, it.weight)
            } else {
                ("weight", weight, it.weight)
            }
        });
        of_neurons
            .chain(of_links)
            .find(|&(_, span, value)| !span.is_fixed() && span.hold(value) != value)
            .map(|it| it.0)
    }

    /// The source with this `index` among the inputs and then the neurons.
    pub fn source(&self, index: usize) -> Source {
        index
            .checked_sub(self.inputs)
            .map_or(Source::Input(index as u16), |neuron| Source::Neuron(neuron as u16))
    }
}

impl Neuron {
    /// One with a gain of 1.
    pub fn new(id: u32, tau: f32, bias: f32) -> Self {
        Self { id, tau, bias, gain: 1.0 }
    }
}

impl Link {
    /// One with a fixed weight and no delay.
    pub fn new(from: Source, to: u16, weight: f32) -> Self {
        Self { from, to, weight, delay: 0, rule: Rule::Fixed, rate: 0.0 }
    }

    /// Its target, and then its source.
    pub fn ends(&self) -> (u16, Source) {
        (self.to, self.from)
    }
}

impl Circuit {
    /// Adds a link in its place, unless one has its ends. Returns whether it did.
    pub fn connect(&mut self, link: Link) -> bool {
        let place = self.links.binary_search_by_key(&link.ends(), Link::ends);
        place.map_err(|place| self.links.insert(place, link)).is_err()
    }

    /// The links to the neuron with this index.
    pub fn links_to(&self, neuron: u16) -> &[Link] {
        let [start, end] =
            [neuron, neuron + 1].map(|to| self.links.partition_point(|it| it.to < to));
        &self.links[start..end]
    }

    /// The bias at which a neuron is half active when all that it hears are: its centre crossing.
    fn centred_bias(&self, neuron: u16) -> f32 {
        let recurrent =
            self.links_to(neuron).iter().filter(|it| matches!(it.from, Source::Neuron(_)));
        recurrent.map(|link| link.weight / -2.0).sum()
    }
}
