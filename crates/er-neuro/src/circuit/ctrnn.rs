//! Circuits of one fixed shape, whose numbers are a list of genes.

use std::collections::HashMap;

use er_genome::Span;
use er_lanes::setting::{BadSetting, require};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Circuit, Dynamics, Link, Neuron, Plasticity, Rule, Source};

/// The shape of a continuous-time network that has all the `neurons` of its dynamics.
///
/// Its genes go neuron by neuron: time constant, bias and gain, and then for each link to it the weight,
/// delay, rule and rate. A number whose range is one value has no gene, nor has one that an earlier gene
/// gives. The genes of a delay and of a rule are rounded down, the latter to an index among the
/// [`rules`](Plasticity::rules).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ctrnn {
    /// Its size, its step and its ranges.
    pub dynamics: Dynamics,
    /// Where its inputs go.
    pub sensing: Sensing,
    /// Which neurons are linked, and which are alike.
    pub layout: Layout,
    /// Which links have the same genes.
    pub sharing: Sharing,
}

/// Where a network's inputs go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sensing {
    /// Every neuron hears every input.
    #[default]
    All,
    /// Each input has a neuron of its own, after those of the outputs. Its link is never plastic.
    Own,
}

/// Which links have the same weight, rule and rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sharing {
    /// Each link has its own.
    #[default]
    Link,
    /// Those from one source share a weight, and those to one neuron share a rule and a rate. It is meant
    /// for Hebbian links, which come to differ by learning.
    Neuron,
}

/// Which neurons are linked, and which are alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Layout {
    /// Every neuron hears every neuron.
    Full,
    /// The same, with the left side the image of the right. Neurons that are for no input or output are
    /// paired in order, and an odd one lies on the midline.
    Mirrored {
        /// The index of each input's image.
        inputs: Vec<usize>,
        /// The same for the outputs.
        outputs: Vec<usize>,
    },
    /// This many pairs of limbs, left and then right, share the inputs, outputs and neurons out evenly.
    /// All have the same full network, and each neuron also hears its like in the limbs beside, before
    /// and behind its own.
    Segments(usize),
}

/// A [`Ctrnn`] worked out, so that genes are quickly made a circuit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blueprint {
    circuit: Circuit,
    plasticity: Plasticity,
    longest_delay: u8,
    /// Each number that has a gene: its kind, the index of its neuron or link, and that of its gene.
    slots: Vec<(Number, u32, u32)>,
    spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Number {
    Tau,
    Bias,
    Gain,
    Weight,
    Delay,
    Rule,
    Rate,
}

/// Numbers of one kind and one role have one gene.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Of(Source),
    Link(u16, Source),
    Across(u16),
    Along(u16),
}

impl Ctrnn {
    /// One in which every neuron hears every input and every neuron.
    pub fn new(dynamics: Dynamics) -> Self {
        Self { dynamics, sensing: Sensing::All, layout: Layout::Full, sharing: Sharing::Link }
    }

    /// Refuses a shape whose parts do not fit together.
    pub fn check(&self) -> Result<(), BadSetting> {
        self.dynamics.check()?;
        let Dynamics { inputs, outputs, neurons, .. } = self.dynamics;
        let cause = format!(
            "must be at least {}, for each input and each output has one",
            inputs + outputs
        );
        require(self.sensing == Sensing::All || neurons >= inputs + outputs, "neurons", cause)?;
        match &self.layout {
            Layout::Full => Ok(()),
            Layout::Mirrored { inputs: of_inputs, outputs: of_outputs } => {
                let pairs_up = |images: &[usize], count| {
                    images.len() == count
                        && images
                            .iter()
                            .enumerate()
                            .all(|(at, &image)| images.get(image) == Some(&at))
                };
                let holds = pairs_up(of_inputs, inputs) && pairs_up(of_outputs, outputs);
                require(
                    holds,
                    "symmetric",
                    "each input and output must be the image of its own image",
                )
            }
            Layout::Segments(segments) => {
                let limbs = segments.saturating_mul(2);
                let divides = |count: usize| limbs > 0 && count.is_multiple_of(limbs);
                let cause = format!(
                    "{limbs} limbs cannot share {inputs} inputs and {outputs} outputs evenly"
                );
                require(divides(inputs) && divides(outputs), "segments", cause)?;
                require(
                    divides(neurons),
                    "neurons",
                    format!("{limbs} limbs cannot share {neurons} evenly"),
                )
            }
        }
    }

    fn limbs(&self) -> usize {
        if let Layout::Segments(segments) = self.layout { 2 * segments } else { 1 }
    }

    /// The limb of an input or neuron, and its like in the first limb.
    fn home(&self, source: Source) -> (usize, Source) {
        let Dynamics { inputs, outputs, neurons, .. } = self.dynamics;
        let sensory = if self.sensing == Sensing::Own { inputs } else { 0 };
        let (index, first, count) = match source {
            Source::Input(at) => (usize::from(at), 0, inputs),
            Source::Neuron(at) => match usize::from(at) {
                at if at < outputs => (at, 0, outputs),
                at if at < outputs + sensory => (at, outputs, sensory),
                at => (at, outputs + sensory, neurons - outputs - sensory),
            },
        };
        let each = count / self.limbs();
        ((index - first) / each, source.with(first + (index - first) % each))
    }

    /// Its mirror image, which is itself if the network is not mirrored.
    fn image(&self, source: Source) -> Source {
        let Layout::Mirrored { inputs, outputs } = &self.layout else { return source };
        let free = outputs.len() + if self.sensing == Sensing::Own { inputs.len() } else { 0 };
        source.with(match source {
            Source::Input(at) => inputs[usize::from(at)],
            Source::Neuron(at) => match usize::from(at) {
                at if at < outputs.len() => outputs[at],
                at if at < free => outputs.len() + inputs[at - outputs.len()],
                at => (free + ((at - free) ^ 1)).min(self.dynamics.neurons - 1),
            },
        })
    }

    fn role_of(&self, source: Source) -> Role {
        Role::Of(self.home(source.min(self.image(source))).1)
    }

    /// That of the link `from` a source `to` a neuron, if there is one.
    fn role_of_link(&self, from: Source, to: u16) -> Option<Role> {
        if let (Source::Input(input), Sensing::Own) = (from, self.sensing)
            && usize::from(to) != self.dynamics.outputs + usize::from(input)
        {
            return None;
        }
        let (target, from) =
            (Source::Neuron(to), from).min((self.image(Source::Neuron(to)), self.image(from)));
        let ((limb, target), (other, from)) = (self.home(target), self.home(from));
        match other {
            _ if other == limb => Some(Role::Link(target.index(), from)),
            _ if from != target => None,
            _ if other == limb ^ 1 => Some(Role::Across(target.index())),
            _ => (other.abs_diff(limb) == 2).then_some(Role::Along(target.index())),
        }
    }

    /// Works it out. It must have passed its [`check`](Self::check).
    pub fn blueprint(&self) -> Blueprint {
        let Dynamics { inputs, neurons, plasticity, ranges, .. } = self.dynamics;
        let (mut circuit, mut slots, mut spans) = (Circuit::default(), Vec::new(), Vec::new());
        let mut genes = HashMap::new();
        let mut add = |number, index: usize, role, span: Span| {
            if !span.is_fixed() {
                let gene = genes.entry((number, role)).or_insert_with(|| {
                    spans.push(span);
                    spans.len() as u32 - 1
                });
                slots.push((number, index as u32, *gene));
            }
        };
        let delays =
            Span { high: ranges.delay.high + f32::from(!ranges.delay.is_fixed()), ..ranges.delay };
        let rules = Span { low: 0.0, high: plasticity.rules().len() as f32 };
        for to in 0..neurons as u16 {
            let own = self.role_of(Source::Neuron(to));
            add(Number::Tau, to.into(), own, ranges.tau);
            add(Number::Bias, to.into(), own, ranges.bias);
            add(Number::Gain, to.into(), own, ranges.gain);
            circuit.neurons.push(Neuron {
                gain: ranges.gain.low,
                ..Neuron::new(to.into(), ranges.tau.low, ranges.bias.low)
            });

            for from in
                (0..inputs as u16).map(Source::Input).chain((0..neurons as u16).map(Source::Neuron))
            {
                let Some(role) = self.role_of_link(from, to) else { continue };
                let (index, weights) = (circuit.links.len(), ranges.weight_from(from));
                let (weighed_as, ruled_as) = if self.sharing == Sharing::Neuron {
                    (self.role_of(from), own)
                } else {
                    (role, role)
                };
                add(Number::Weight, index, weighed_as, weights);
                add(Number::Delay, index, role, delays);
                let mut link =
                    Link { delay: ranges.delay.low as u8, ..Link::new(from, to, weights.low) };
                let is_sensory = self.sensing == Sensing::Own && matches!(from, Source::Input(_));
                if plasticity != Plasticity::None && !is_sensory {
                    add(Number::Rule, index, ruled_as, rules);
                    add(Number::Rate, index, ruled_as, ranges.rate);
                    link.rate = ranges.rate.low;
                }
                circuit.links.push(link);
            }
        }
        Blueprint { circuit, plasticity, longest_delay: ranges.delay.high as u8, slots, spans }
    }
}

impl Source {
    fn index(self) -> u16 {
        let (Self::Input(index) | Self::Neuron(index)) = self;
        index
    }

    fn with(self, index: usize) -> Self {
        match self {
            Self::Input(_) => Self::Input(index as u16),
            Self::Neuron(_) => Self::Neuron(index as u16),
        }
    }
}

impl Blueprint {
    /// The span of each gene.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The circuit that these `genes` give.
    ///
    /// # Panics
    /// If there are fewer than its spans.
    pub fn express(&mut self, genes: &[f32]) -> &Circuit {
        let (Circuit { neurons, links }, rules) = (&mut self.circuit, self.plasticity.rules());
        for &(number, index, gene) in &self.slots {
            let (index, value) = (index as usize, genes[gene as usize]);
            match number {
                Number::Tau => neurons[index].tau = value,
                Number::Bias => neurons[index].bias = value,
                Number::Gain => neurons[index].gain = value,
                Number::Weight => links[index].weight = value,
                Number::Delay => links[index].delay = (value as u8).min(self.longest_delay),
                Number::Rule => {
                    links[index].rule =
                        rules.get(value as usize).or(rules.last()).copied().unwrap_or(Rule::Fixed)
                }
                Number::Rate => links[index].rate = value,
            }
        }
        &self.circuit
    }

    /// Moves each bias among the `genes` to its centre crossing (Mathayomchan and Beer, 2002), or as near
    /// as its range allows. Such circuits are far more likely to oscillate than random ones.
    pub fn centre(&mut self, genes: &mut [f32]) {
        self.express(genes);
        for &(_, neuron, gene) in self.slots.iter().filter(|slot| slot.0 == Number::Bias) {
            genes[gene as usize] =
                self.spans[gene as usize].hold(self.circuit.centred_bias(neuron as u16));
        }
    }
}
