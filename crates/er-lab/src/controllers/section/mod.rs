//! The `controller` of a robot or a task.

mod circuit;
mod classifiers;
mod network;

use std::collections::BTreeMap;

use er_lanes::setting::BadSetting;
use er_neuro::{Feedback, Plasticity, Sensing, Sharing, Wiring};
use er_rules::{Grammar, Move};
use er_tasks::formula::Formula;
use er_tasks::{FootPath, FootPaths};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::circuit::RangesSection;
use self::classifiers::{BehaviourSection, Joining, SwitchSection};
use self::network::{CoordinatorSection, ModuleSection};
use crate::scenario::Socket;
use crate::scenario::words::{WordSection, vocabulary};
use crate::{Form, Learning, stacks};

/// How many steps a word has unless it says.
const STEPS: f64 = 20.0;

/// A network of logistic units in fully connected layers, [a continuous-time network](circuits.md),
/// [a program](programs.md), [a stack of behaviours](subsumption.md) or [a foot path](legs.md#the-quadruped). A kind ignores the keys of the others,
/// so that one override can change it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Controller")]
pub(crate) struct ControllerSection {
    /// What it is.
    kind: Kind,
    /// The size of each hidden layer.
    #[serde(default)]
    hidden: Vec<usize>,
    /// A factor for each input, by default 1. It adds nothing that weights could not, but it lets a
    /// search tune its response to a weak reading as readily as it tunes a bias.
    gains: Option<Vec<f32>>,
    /// What a recurrent network feeds back.
    #[serde(default)]
    feedback: FedBack,
    /// How many units of memory that is.
    #[serde(default = "two")]
    memory: usize,
    /// The inputs that choose the copy of a gated network. An input is on above 0.5.
    #[serde(default)]
    gates: Vec<String>,
    /// How many modules compete for each output of an emergent-modular network.
    #[serde(default = "two")]
    modules: usize,
    /// The modules of a coordinated network. Each drives every output.
    #[serde(default)]
    module: Vec<ModuleSection>,
    /// What chooses between them.
    #[serde(default)]
    coordinator: CoordinatorSection,
    /// The names of those that it may choose. Without this, all. A stage may change it.
    active: Option<Vec<String>>,
    /// How many neurons a CTRNN has, with those of its outputs. By default, two more than it needs. For a
    /// circuit, the most that it may grow to: by default, sixteen more.
    neurons: Option<usize>,
    /// What the numbers of a CTRNN or a circuit can be.
    #[serde(default)]
    ranges: RangesSection,
    /// How many Euler steps it takes in each control step.
    #[serde(default = "one")]
    substeps: u32,
    /// The standard deviation of the noise that is added to each neuron's activity in each of those.
    #[serde(default)]
    pub noise: f32,
    /// How its weights change during a trial.
    #[serde(default)]
    plasticity: Plasticity,
    /// Where a CTRNN's inputs go.
    #[serde(default)]
    sensing: Sensing,
    /// Which of its links have the same genes.
    #[serde(default)]
    sharing: Sharing,
    /// Whether its left side is the mirror image of its right.
    #[serde(default)]
    symmetric: bool,
    /// Makes it one small network for each limb of this many pairs, all alike and linked to their neighbours.
    segments: Option<usize>,
    /// The ranges of a foot path.
    #[serde(default)]
    path: FootPath,
    /// The rules, the tree or the circuit that the search starts from. Without this, it starts at random, and a
    /// classifier system starts empty.
    pub text: Option<String>,
    /// Names and scales for a program's inputs and outputs. A later entry refines an earlier.
    #[serde(default)]
    words: Vec<WordSection>,
    /// A tree's named actions, each a value for every output. The first that it reaches in a step is
    /// made. Without any, each output is the value of an expression.
    #[serde(default)]
    moves: BTreeMap<String, Vec<f64>>,
    /// The parts of a classifier system.
    #[serde(default)]
    behaviour: Vec<BehaviourSection>,
    /// Chooses which of them drives the robot in each step.
    switch: Option<SwitchSection>,
    /// How they are joined. By default that is by the `switch`, if there is one.
    composition: Option<Joining>,
    /// The behaviours that a stack is made from.
    #[serde(default)]
    toolbox: Vec<stacks::BehaviourSection>,
    /// Named formulas over the inputs, which those can use.
    #[serde(default)]
    terms: BTreeMap<String, Formula>,
    /// The names of those in the stack, from the top. Without this, the toolbox in its own order. If its structure is learned, this gives only the number of layers.
    order: Option<Vec<String>>,
    /// How many layers the stack has, if fewer than that.
    layers: Option<usize>,
    /// Whether each behaviour that has `sees` and `actions` is a table, which is learned or evolves.
    #[serde(default)]
    tables: bool,
    /// What each robot's stack learns from after each step. It reads that robot's own signals.
    reward: Option<Formula>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    /// A network of plain layers.
    FeedForward,
    /// The first layer also reads values from the step before.
    Recurrent,
    /// The first `hidden` layer is of gated recurrent units.
    Gru,
    /// It is of long short-term memories.
    Lstm,
    /// A copy of the network for each on/off state of the `gates`.
    Gated,
    /// Each output has pairs of a driver and a selector. The driver with the most active selector
    /// gives the output.
    EmergentModular,
    /// A network for each `module`, and a `coordinator`.
    Coordinated,
    /// A continuous-time recurrent network of one shape, whose numbers evolve.
    Ctrnn,
    /// The same, whose neurons and links evolve too.
    Circuit,
    /// A gait for the quadruped.
    FootPath,
    /// The scenario's [`learner`](#learner).
    Learner,
    /// A rule set, in the manner of SAMUEL.
    Rules,
    /// An expression tree, for genetic programming.
    Tree,
    /// A learning classifier system.
    Classifiers,
    /// A stack of behaviours, of which the highest that is active has control.
    Subsumption,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum FedBack {
    /// Extra outputs that drive nothing.
    #[default]
    Memory,
    /// The outputs.
    Outputs,
    /// The first hidden layer.
    Hidden,
}

fn one() -> u32 {
    1
}

fn two() -> usize {
    2
}

impl ControllerSection {
    /// The controller for this `socket`. A learner has its `learning` already.
    pub fn form(&self, socket: &Socket, learning: Option<&Learning>) -> Result<Form, BadSetting> {
        let interface = &socket.interface;
        let words = || vocabulary(&self.words, interface, STEPS);
        let form = match self.kind {
            Kind::FeedForward => self.network(interface, Wiring::FeedForward)?,
            Kind::Recurrent => {
                let feedback = match self.feedback {
                    FedBack::Memory => Feedback::Memory(self.memory),
                    FedBack::Outputs => Feedback::Outputs,
                    FedBack::Hidden => Feedback::Hidden,
                };
                self.network(interface, Wiring::Recurrent(feedback))?
            }
            Kind::Gru => self.network(interface, Wiring::Recurrent(Feedback::Gru))?,
            Kind::Lstm => self.network(interface, Wiring::Recurrent(Feedback::Lstm))?,
            Kind::Gated => {
                let names = || interface.inputs.iter().map(|input| &input.name);
                let find = |gate: &String| {
                    let index = names().position(|name| name == gate);
                    index.ok_or_else(|| BadSetting::unknown("gates", "input", gate, names()))
                };
                let gates = self.gates.iter().map(find).collect::<Result<_, _>>()?;
                self.network(interface, Wiring::Gated { gates })?
            }
            Kind::EmergentModular => {
                self.network(interface, Wiring::EmergentModular { modules: self.modules })?
            }
            Kind::Coordinated => Form::Coordinated(self.coordination(interface)?),
            Kind::Ctrnn => Form::Ctrnn(self.ctrnn(socket)?),
            Kind::Circuit => Form::Circuit(self.circuit(interface)?),
            Kind::FootPath => {
                FootPaths::new(&self.path, &interface.outputs, interface.step_seconds)?;
                Form::FootPath(self.path)
            }
            Kind::Learner => Form::Learner(
                learning.cloned().ok_or_else(|| BadSetting::new("kind", "needs a `learner`"))?,
            ),
            Kind::Subsumption => Form::Subsumption(stacks::toolbox(
                &self.toolbox,
                &self.terms,
                (self.order.as_deref(), self.layers),
                self.tables,
                interface,
            )?),
            Kind::Rules => Form::Rules(words()?),
            Kind::Tree => {
                let moves =
                    self.moves.clone().into_iter().map(|(name, outputs)| Move { name, outputs });
                Form::Tree(Grammar { vocabulary: words()?, moves: moves.collect() })
            }
            Kind::Classifiers => Form::Classifiers(self.composition(interface)?),
        };
        form.check().map(|()| form)
    }

    pub fn is_learner(&self) -> bool {
        self.kind == Kind::Learner
    }

    /// The key, the formula and the member of each reward that a team of this many `members` learns from, in order.
    pub fn rewards(&self, members: usize) -> impl Iterator<Item = (String, &Formula, usize)> {
        let behaviours = self.behaviour.iter().enumerate();
        let behaviours =
            behaviours.map(|(index, it)| (format!("behaviour.{index}.reward"), &it.reward, 0));
        let switch = self.switch().map(|it| ("switch.reward".to_owned(), &it.reward, 0));
        let own = self.reward.as_ref().filter(|_| self.kind == Kind::Subsumption);
        let of_stack =
            (0..members).filter_map(move |member| Some(("reward".to_owned(), own?, member)));
        behaviours.chain(switch).filter(|_| self.kind == Kind::Classifiers).chain(of_stack)
    }
}
