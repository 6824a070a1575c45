//! The operators of NEAT (Stanley and Miikkulainen, 2002), on circuits.
//!
//! A circuit starts with a link from every input to every output. A new neuron splits a link, and its id is a hash of
//! that link's ends. So the same innovation has the same mark wherever it arises, with no register to keep. A link is
//! marked by its ends. The one that is split is removed, where the paper keeps it disabled.

use er_genome::{Crossover, Kinship, Random, Span, Variation};
use er_lanes::Seed;
use er_lanes::setting::{BadSetting, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Circuit, CircuitBreeder, CircuitSettings, Dynamics, Link, Source};

/// What the mean difference of matching weights counts for, beside one link that does not match.
const WEIGHT_DISTANCE: f64 = 0.4;
/// The chance that a mutation changes the numbers, and then that each is drawn anew and not moved.
const CHANGE: f64 = 0.8;
const REDRAW: f64 = 0.1;

/// How NEAT mutates circuits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GrowthSettings {
    /// The standard deviation of a change to each number, as a share of its range. A new one is this far from the middle.
    pub sigma: f32,
    /// The chance that a mutation adds a link.
    pub add_link: f64,
    /// The chance that it splits one with a neuron.
    pub add_neuron: f64,
    /// Whether links may form loops.
    pub recurrent: bool,
}

impl Default for GrowthSettings {
    fn default() -> Self {
        Self { sigma: 0.06, add_link: 0.3, add_neuron: 0.03, recurrent: true }
    }
}

impl GrowthSettings {
    /// Refuses settings that make no sense.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("sigma", self.sigma, 0.0..=10.0)?;
        require_within("add_link", self.add_link, 0.0..=1.0)?;
        require_within("add_neuron", self.add_neuron, 0.0..=1.0)
    }
}

/// NEAT's operators of [`Circuit`]s. Delays and rules of plasticity are drawn when a link is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeatBreeder {
    parts: CircuitBreeder,
    settings: GrowthSettings,
}

impl NeatBreeder {
    /// Of circuits that have these `dynamics`.
    pub fn new(dynamics: Dynamics, settings: GrowthSettings) -> Result<Self, BadSetting> {
        settings.check()?;
        Ok(Self { parts: CircuitBreeder::new(dynamics, CircuitSettings::default())?, settings })
    }

    /// A number near the share `from` of the way along a `span`.
    fn near(&self, span: Span, from: f32, random: &mut Random) -> f32 {
        if span.is_fixed() {
            span.low
        } else {
            span.at(from + self.settings.sigma * random.normal())
        }
    }

    fn link(&self, from: Source, to: u16, random: &mut Random) -> Link {
        Link {
            weight: self.near(self.parts.dynamics.ranges.weight_from(from), 0.5, random),
            ..self.parts.link(from, to, random)
        }
    }

    fn add_neuron(&self, circuit: &mut Circuit, id: u32, random: &mut Random) -> u16 {
        let mut neuron = self.parts.neuron(id, random);
        neuron.bias = self.near(self.parts.dynamics.ranges.bias, 0.5, random);
        circuit.neurons.push(neuron);
        circuit.neurons.len() as u16 - 1
    }

    fn split(&self, circuit: &mut Circuit, random: &mut Random) {
        let (old, ranges) =
            (circuit.links.remove(random.index(circuit.links.len())), self.parts.dynamics.ranges);
        let mut mark = Seed(mark(circuit, old.from)).child(mark(circuit, Source::Neuron(old.to)));
        while circuit.neurons.iter().any(|it| it.id == mark.0 as u32) {
            mark = mark.child(0);
        }
        let new = self.add_neuron(circuit, mark.0 as u32, random);
        circuit.connect(Link {
            weight: ranges.weight_from(old.from).hold(1.0),
            ..self.parts.link(old.from, new, random)
        });
        circuit.connect(Link {
            from: Source::Neuron(new),
            weight: ranges.weight.hold(old.weight),
            ..old
        });
    }

    fn join(&self, circuit: &mut Circuit, random: &mut Random) {
        let (dynamics, count) = (&self.parts.dynamics, circuit.neurons.len());
        for _ in 0..20 {
            let (from, to) = (
                dynamics.source(random.index(dynamics.inputs + count)),
                random.index(count) as u16,
            );
            if (self.settings.recurrent || !hears(circuit, from, to))
                && circuit.connect(self.link(from, to, random))
            {
                return;
            }
        }
    }
}

/// What a source is called in every circuit.
fn mark(circuit: &Circuit, source: Source) -> u64 {
    match source {
        Source::Input(input) => 1 << 32 | u64::from(input),
        Source::Neuron(neuron) => circuit.neurons[usize::from(neuron)].id.into(),
    }
}

/// Whether a `listener` is this `neuron`, or is reached from it.
fn hears(circuit: &Circuit, listener: Source, neuron: u16) -> bool {
    let (mut open, mut is_met) = (vec![listener], vec![false; circuit.neurons.len()]);
    while let Some(source) = open.pop() {
        if let Source::Neuron(own) = source
            && !std::mem::replace(&mut is_met[usize::from(own)], true)
        {
            open.extend(circuit.links_to(own).iter().map(|link| link.from));
        }
    }
    is_met[usize::from(neuron)]
}

/// For each neuron of a `circuit`, and then for each link, the index of its match in the `other`.
fn matches(circuit: &Circuit, other: &Circuit) -> [Vec<Option<usize>>; 2] {
    let neurons: Vec<_> = circuit
        .neurons
        .iter()
        .map(|own| other.neurons.iter().position(|it| it.id == own.id))
        .collect();
    let theirs = |neuron: u16| Some(neurons[usize::from(neuron)]? as u16);
    let link = |link: &Link| {
        let from = if let Source::Neuron(from) = link.from {
            Source::Neuron(theirs(from)?)
        } else {
            link.from
        };
        other.links.binary_search_by_key(&(theirs(link.to)?, from), Link::ends).ok()
    };
    let links = circuit.links.iter().map(link).collect();
    [neurons, links]
}

impl Variation for NeatBreeder {
    type Genome = Circuit;

    fn random(&self, random: &mut Random) -> Circuit {
        let (Dynamics { inputs, outputs, .. }, mut circuit) =
            (self.parts.dynamics, Circuit::default());
        for id in 0..outputs as u32 {
            let to = self.add_neuron(&mut circuit, id, random);
            circuit.links.extend(
                (0..inputs as u16).map(|input| self.link(Source::Input(input), to, random)),
            );
        }
        circuit
    }

    fn mutate(&self, circuit: &mut Circuit, random: &mut Random) {
        let Dynamics { ranges, neurons: most, .. } = self.parts.dynamics;
        if random.chance(self.settings.add_neuron)
            && circuit.neurons.len() < most
            && !circuit.links.is_empty()
        {
            self.split(circuit, random);
        } else if random.chance(self.settings.add_link) {
            self.join(circuit, random);
        } else if random.chance(CHANGE) {
            let of_neurons = circuit.neurons.iter_mut().flat_map(|it| {
                [
                    (&mut it.tau, ranges.tau),
                    (&mut it.bias, ranges.bias),
                    (&mut it.gain, ranges.gain),
                ]
            });
            let of_links =
                circuit.links.iter_mut().map(|it| (&mut it.weight, ranges.weight_from(it.from)));
            for (number, span) in of_neurons.chain(of_links).filter(|it| !it.1.is_fixed()) {
                *number = self.near(
                    span,
                    if random.chance(REDRAW) { 0.5 } else { span.share_of(*number) },
                    random,
                );
            }
        }
    }

    /// The `circuit` is the fitter parent, and keeps its shape. Each gene that matches comes from either.
    fn cross(&self, circuit: &mut Circuit, mate: &Circuit, style: Crossover, random: &mut Random) {
        let [neurons, links] = matches(circuit, mate);
        style.deal(neurons.len(), random, |at| {
            neurons[at].into_iter().for_each(|theirs| circuit.neurons[at] = mate.neurons[theirs])
        });
        style.deal(links.len(), random, |at| {
            let Link { from, to, .. } = circuit.links[at];
            links[at]
                .into_iter()
                .for_each(|theirs| circuit.links[at] = Link { from, to, ..mate.links[theirs] });
        });
    }
}

impl Kinship for NeatBreeder {
    fn distance(&self, one: &Circuit, other: &Circuit) -> f64 {
        let [neurons, links] = matches(one, other);
        let biases = one
            .neurons
            .iter()
            .zip(neurons)
            .filter_map(|(own, theirs)| Some(own.bias - other.neurons[theirs?].bias));
        let weights = one
            .links
            .iter()
            .zip(&links)
            .filter_map(|(own, &theirs)| Some(own.weight - other.links[theirs?].weight));
        let (count, sum) = biases
            .chain(weights)
            .fold((0.0, 0.0), |(count, sum), gap| (count + 1.0, sum + f64::from(gap.abs())));
        (one.links.len() + other.links.len() - 2 * links.iter().flatten().count()) as f64
            + WEIGHT_DISTANCE * sum / f64::max(count, 1.0)
    }
}
