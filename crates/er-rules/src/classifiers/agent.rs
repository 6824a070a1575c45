//! Running a classifier system: joining its behaviours, and passing on the trainer's rewards.

use er_genome::Random;
use er_lanes::Seed;

use super::population::Population;
use super::{Behaviour, ClassifierSettings, Classifiers, Composition};
use crate::Agent;
use crate::agent::REST;

/// Runs [`Classifiers`]. It takes a reward for each of the [populations](Composition::populations).
///
/// Inspecting it gives the index of each population's chosen classifier, and then, if there is a
/// switch, that of the behaviour in control. Either is NaN if there is none.
#[derive(Clone, Debug)]
pub struct ClassifierAgent {
    behaviours: Vec<(Behaviour, Population)>,
    switch: Option<(Vec<usize>, Population)>,
    in_control: Option<usize>,
    /// It has this while it learns.
    random: Option<Random>,
    readings: Vec<f32>,
    /// For each output, how many behaviours have set it.
    votes: Vec<f32>,
    outputs: Vec<f32>,
}

impl ClassifierAgent {
    /// An agent with no classifiers yet, for a sound `composition`.
    pub fn new(composition: &Composition, settings: ClassifierSettings) -> Self {
        let words = composition.populations().into_iter();
        let mut populations = words.map(|(_, words)| Population::new(words, settings));
        let outputs = composition.vocabulary.outputs.len();
        Self {
            behaviours: composition.behaviours.iter().cloned().zip(&mut populations).collect(),
            switch: composition.switch.clone().zip(populations.next()),
            in_control: None,
            random: None,
            readings: Vec::new(),
            votes: vec![0.0; outputs],
            outputs: vec![REST; outputs],
        }
    }

    fn populations(&mut self) -> impl Iterator<Item = &mut Population> {
        let switch = self.switch.iter_mut().map(|(_, population)| population);
        self.behaviours.iter_mut().map(|(_, population)| population).chain(switch)
    }

    fn decide(&mut self, inputs: &[f32], is_learning: bool) -> &[f32] {
        let mut consult = |reads: &[usize], population: &mut Population, is_in_control| {
            self.readings.clear();
            self.readings.extend(reads.iter().map(|&input| inputs[input]));
            match self.random.as_mut().filter(|_| is_learning) {
                Some(random) => population.step(&self.readings, is_in_control, random),
                None => _ = population.respond(&self.readings),
            }
        };
        if let Some((reads, switch)) = &mut self.switch {
            consult(reads, switch, true);
            self.in_control = switch.chosen.map(|rule| switch.matcher.proposal(rule, 0).into());
        }
        self.votes.fill(0.0);
        self.outputs.fill(0.0);
        for (index, (behaviour, population)) in self.behaviours.iter_mut().enumerate() {
            let is_in_control = self.switch.is_none() || self.in_control == Some(index);
            consult(&behaviour.reads, population, is_in_control);
            let Some(rule) = population.chosen.filter(|_| is_in_control) else { continue };
            for (own, &output) in behaviour.sets.iter().enumerate() {
                self.outputs[output] += population.matcher.output(rule, own);
                self.votes[output] += 1.0;
            }
        }
        for (output, &votes) in self.outputs.iter_mut().zip(&self.votes) {
            *output = if votes > 0.0 { *output / votes } else { REST };
        }
        &self.outputs
    }
}

impl Agent for ClassifierAgent {
    type Genome = Classifiers;

    fn load(&mut self, system: &Classifiers) {
        self.populations()
            .zip(&system.rules)
            .for_each(|(population, rules)| population.load(rules));
        self.random = None;
    }

    fn respond(&mut self, inputs: &[f32]) -> &[f32] {
        self.decide(inputs, false)
    }

    fn inspect(&self, values: &mut Vec<f32>) {
        let behaviours = self.behaviours.iter().map(|(_, population)| population.chosen);
        let switch = self.switch.iter().flat_map(|(_, switch)| [switch.chosen, self.in_control]);
        values.extend(behaviours.chain(switch).map(|it| it.map_or(f32::NAN, |it| it as f32)));
    }

    fn step(&mut self, inputs: &[f32]) -> &[f32] {
        self.decide(inputs, true)
    }

    fn start_learning(&mut self, seed: Seed) {
        self.random = Some(Random::new(seed.0));
    }

    fn reward(&mut self, rewards: &[f32]) {
        self.populations()
            .zip(rewards)
            .for_each(|(population, &reward)| population.reward = reward);
    }

    /// Nothing follows a true end. What would have followed a time-out is unknown, so its last step
    /// teaches nothing.
    fn end_trial(&mut self, _payoff: f32, timed_out: bool) {
        self.populations().for_each(|population| population.pay((!timed_out).then_some(0.0)));
    }

    fn hand_back(&mut self, system: &mut Classifiers) {
        if self.random.take().is_some() {
            system.rules = self.populations().map(|population| population.learned()).collect();
        }
    }
}
