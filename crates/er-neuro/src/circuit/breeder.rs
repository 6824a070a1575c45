//! Circuits whose architecture evolves, in the manner of SAGA (Harvey, 1992).
//!
//! A mutation moves a few numbers, however long the genome is, and seldom adds or removes one link or
//! neuron, so length changes slowly. Crossover lines two circuits up by their neurons' ancestry, and
//! swaps only regions that match: a neuron, with the links to it.

use er_genome::{Crossover, Random, Span, Variation};
use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Circuit, Dynamics, Link, Neuron, Plasticity, Source};

/// How circuits start, and how they mutate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CircuitSettings {
    /// How many neurons one starts with, beyond those of its outputs.
    pub hidden: usize,
    /// The share of all possible links that it starts with.
    pub density: f64,
    /// How many of its numbers a mutation changes, on average.
    pub changes: f64,
    /// The standard deviation of such a change, as a share of the number's range. A delay moves by one
    /// step, and a rule is drawn anew.
    pub sigma: f32,
    /// The chance that a mutation adds a link.
    pub add_link: f64,
    /// The chance that it removes one.
    pub remove_link: f64,
    /// The chance that it adds a neuron, with a link to it and a link from it.
    pub add_neuron: f64,
    /// The chance that it removes one, with all its links.
    pub remove_neuron: f64,
}

impl Default for CircuitSettings {
    fn default() -> Self {
        Self {
            hidden: 0,
            density: 0.5,
            changes: 2.0,
            sigma: 0.1,
            add_link: 0.1,
            remove_link: 0.1,
            add_neuron: 0.02,
            remove_neuron: 0.02,
        }
    }
}

impl CircuitSettings {
    /// Refuses settings that make no sense.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("changes", self.changes, 0.0..=1e6)?;
        require_within("sigma", self.sigma, 0.0..=10.0)?;
        let chances = [
            ("density", self.density),
            ("add_link", self.add_link),
            ("remove_link", self.remove_link),
            ("add_neuron", self.add_neuron),
            ("remove_neuron", self.remove_neuron),
        ];
        chances.into_iter().try_for_each(|(key, chance)| require_within(key, chance, 0.0..=1.0))
    }
}

/// The operators of [`Circuit`]s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CircuitBreeder {
    pub(super) dynamics: Dynamics,
    settings: CircuitSettings,
}

impl CircuitBreeder {
    /// Of circuits that have these `dynamics`.
    pub fn new(dynamics: Dynamics, settings: CircuitSettings) -> Result<Self, BadSetting> {
        dynamics.check()?;
        settings.check()?;
        let room = dynamics.neurons - dynamics.outputs;
        require(
            settings.hidden <= room,
            "hidden",
            format!("the controller's `neurons` leave room for {room}"),
        )?;
        Ok(Self { dynamics, settings })
    }

    /// Moves each bias to its centre crossing, or as near as its range allows.
    pub fn centre(&self, circuit: &mut Circuit) {
        for index in 0..circuit.neurons.len() {
            circuit.neurons[index].bias =
                self.dynamics.ranges.bias.hold(circuit.centred_bias(index as u16));
        }
    }

    pub(super) fn neuron(&self, id: u32, random: &mut Random) -> Neuron {
        let ranges = &self.dynamics.ranges;
        let [tau, bias, gain] =
            [ranges.tau, ranges.bias, ranges.gain].map(|span| draw(span, random));
        Neuron { id, tau, bias, gain }
    }

    pub(super) fn link(&self, from: Source, to: u16, random: &mut Random) -> Link {
        let Dynamics { ranges, plasticity, .. } = self.dynamics;
        let mut link = Link::new(from, to, draw(ranges.weight_from(from), random));
        link.delay = ranges.delay.low as u8
            + random.index((ranges.delay.high - ranges.delay.low) as usize + 1) as u8;
        if plasticity != Plasticity::None {
            (link.rule, link.rate) = (pick(plasticity.rules(), random), draw(ranges.rate, random));
        }
        link
    }

    fn change_numbers(&self, circuit: &mut Circuit, random: &mut Random) {
        let Dynamics { ranges, plasticity, .. } = self.dynamics;
        let varying = |spans: &[Span]| spans.iter().filter(|span| !span.is_fixed()).count();
        let of_link = 1
            + varying(&[ranges.delay])
            + if plasticity == Plasticity::None { 0 } else { 1 + varying(&[ranges.rate]) };
        let count = circuit.neurons.len() * varying(&[ranges.tau, ranges.bias, ranges.gain])
            + circuit.links.len() * of_link;
        let chance = self.settings.changes / count.max(1) as f64;
        let nudge = |value: &mut f32, span: Span, random: &mut Random| {
            if !span.is_fixed() {
                *value = span.at(span.share_of(*value) + self.settings.sigma * random.normal());
            }
        };
        random.sprinkle(3 * circuit.neurons.len(), chance, |at, random| {
            let Neuron { tau, bias, gain, .. } = &mut circuit.neurons[at / 3];
            match at % 3 {
                0 => nudge(tau, ranges.tau, random),
                1 => nudge(bias, ranges.bias, random),
                _ => nudge(gain, ranges.gain, random),
            }
        });
        random.sprinkle(4 * circuit.links.len(), chance, |at, random| {
            let link = &mut circuit.links[at / 4];
            match at % 4 {
                0 => nudge(&mut link.weight, ranges.weight_from(link.from), random),
                1 => {
                    link.delay =
                        ranges.delay.hold(f32::from(link.delay) + pick(&[-1.0, 1.0], random)) as u8
                }
                _ if plasticity == Plasticity::None => {}
                2 => link.rule = pick(plasticity.rules(), random),
                _ => nudge(&mut link.rate, ranges.rate, random),
            }
        });
    }

    fn change_shape(&self, circuit: &mut Circuit, random: &mut Random) {
        let (settings, Dynamics { inputs, outputs, neurons: most, .. }) =
            (&self.settings, &self.dynamics);
        let count = circuit.neurons.len();
        if random.chance(settings.remove_link) && !circuit.links.is_empty() {
            circuit.links.remove(random.index(circuit.links.len()));
        }
        if random.chance(settings.add_link) {
            let (from, to) =
                (self.dynamics.source(random.index(inputs + count)), random.index(count) as u16);
            circuit.connect(self.link(from, to, random));
        }
        if random.chance(settings.add_neuron) && count < *most {
            let (from, to) =
                (self.dynamics.source(random.index(inputs + count)), random.index(count) as u16);
            circuit.neurons.push(self.neuron(random.bits(), random));
            circuit.connect(self.link(from, count as u16, random));
            // A faint voice at first, so that the newcomer is seldom fatal.
            let mut voice = self.link(Source::Neuron(count as u16), to, random);
            voice.weight = self.dynamics.ranges.weight.hold(voice.weight * settings.sigma);
            circuit.connect(voice);
        }
        if random.chance(settings.remove_neuron) && count > *outputs {
            remove_neuron(circuit, (outputs + random.index(count - outputs)) as u16);
        }
    }
}

fn draw(span: Span, random: &mut Random) -> f32 {
    span.at(random.unit() as f32)
}

fn pick<T: Copy>(options: &[T], random: &mut Random) -> T {
    options[random.index(options.len())]
}

fn remove_neuron(circuit: &mut Circuit, neuron: u16) {
    circuit.neurons.remove(neuron.into());
    circuit.links.retain(|link| link.to != neuron && link.from != Source::Neuron(neuron));
    for link in &mut circuit.links {
        link.to -= u16::from(link.to > neuron);
        if let Source::Neuron(from) = &mut link.from {
            *from -= u16::from(*from > neuron);
        }
    }
}

impl Variation for CircuitBreeder {
    type Genome = Circuit;

    fn random(&self, random: &mut Random) -> Circuit {
        let count = self.dynamics.outputs + self.settings.hidden;
        let neurons = (0..count as u32).map(|id| self.neuron(id, random)).collect();
        let (sources, mut links) = (self.dynamics.inputs + count, Vec::new());
        random.sprinkle(count * sources, self.settings.density, |at, random| {
            links.push(self.link(
                self.dynamics.source(at % sources),
                (at / sources) as u16,
                random,
            ));
        });
        Circuit { neurons, links }
    }

    fn mutate(&self, circuit: &mut Circuit, random: &mut Random) {
        self.change_numbers(circuit, random);
        self.change_shape(circuit, random);
    }

    fn cross(&self, circuit: &mut Circuit, mate: &Circuit, style: Crossover, random: &mut Random) {
        let own = |theirs: &Neuron| {
            circuit.neurons.iter().position(|it| it.id == theirs.id).map(|at| at as u16)
        };
        let matches: Vec<_> = mate.neurons.iter().map(own).collect();
        style.deal(circuit.neurons.len(), random, |at| {
            let to = at as u16;
            let Some(theirs) = matches.iter().position(|&own| own == Some(to)) else { return };
            circuit.neurons[at] = mate.neurons[theirs];
            // A link from a neuron that the mate lacks has nothing to be swapped for.
            let is_unmatched =
                |from| matches!(from, Source::Neuron(from) if !matches.contains(&Some(from)));
            circuit.links.retain(|link| link.to != to || is_unmatched(link.from));
            for link in mate.links_to(theirs as u16) {
                let from = match link.from {
                    Source::Neuron(from) => matches[usize::from(from)].map(Source::Neuron),
                    input => Some(input),
                };
                from.inspect(|&from| _ = circuit.connect(Link { from, to, ..*link }));
            }
        });
    }
}
