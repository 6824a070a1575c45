//! The kinds of controller, and what can be seen of each.

use er_genome::Span;
use er_lanes::picture::{Gauge, GaugeKind};
use er_lanes::setting::BadSetting;
use er_neuro::{Architecture, Circuit, Coordination, Ctrnn, Dynamics, Source, Unit, Wiring};
use er_rules::{Classifiers, Composition, Grammar, Rule, RuleSet, TextError, Tree, Vocabulary};
use er_tasks::FootPath;
use serde::{Deserialize, Serialize};

use super::{Design, Program};

/// The kind of a controller, and its shape or its words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// A network.
    #[serde(rename = "architecture")]
    Network(Architecture),
    /// Several networks, of which one chooses between the others.
    Coordinated(Coordination),
    /// A continuous-time network of one shape.
    Ctrnn(Ctrnn),
    /// A continuous-time network of any shape.
    Circuit(Dynamics),
    /// A gait.
    FootPath(FootPath),
    /// A rule set.
    Rules(Vocabulary),
    /// Expression trees.
    Tree(Grammar),
    /// A classifier system.
    Classifiers(Composition),
}

impl Form {
    /// What such a controller is called.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Network(_) => "network",
            Self::Coordinated(_) => "coordinated network",
            Self::Ctrnn(_) => "CTRNN",
            Self::Circuit(_) => "circuit",
            Self::FootPath(_) => "foot path",
            Self::Rules(_) => "rule set",
            Self::Tree(_) => "tree",
            Self::Classifiers(_) => "classifier system",
        }
    }

    /// Its shape, if it is a network.
    pub fn network(&self) -> Option<&Architecture> {
        if let Self::Network(architecture) = self { Some(architecture) } else { None }
    }

    /// What its neurons do, if it is a continuous-time network.
    pub fn dynamics(&self) -> Option<&Dynamics> {
        match self {
            Self::Ctrnn(Ctrnn { dynamics, .. }) | Self::Circuit(dynamics) => Some(dynamics),
            _ => None,
        }
    }

    /// Its words, if it is rules, trees or classifiers.
    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        match self {
            Self::Rules(vocabulary)
            | Self::Tree(Grammar { vocabulary, .. })
            | Self::Classifiers(Composition { vocabulary, .. }) => Some(vocabulary),
            _ => None,
        }
    }

    /// Whether its genes are a [`Program`], and not weights.
    pub fn is_program(&self) -> bool {
        matches!(self, Self::Circuit(_)) || self.vocabulary().is_some()
    }

    /// How many weights, or other numbers, it has.
    pub fn weights(&self) -> usize {
        match self {
            Self::Network(shape) => shape.weight_count(),
            Self::Coordinated(shape) => {
                shape.networks().map(|it| it.architecture.weight_count()).sum()
            }
            _ => self.spans().len(),
        }
    }

    /// The range of each of those, if they have ranges of their own.
    pub(crate) fn spans(&self) -> Vec<Span> {
        match self {
            Self::Ctrnn(shape) => shape.blueprint().spans().to_vec(),
            Self::FootPath(path) => path.genes().iter().map(|gene| gene.scale.into()).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether its training trials change it.
    pub(crate) fn learns(&self) -> bool {
        matches!(self, Self::Rules(_) | Self::Classifiers(_))
    }

    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        match self {
            Self::Network(architecture) => architecture.check(),
            Self::Coordinated(shape) => shape.check(),
            Self::Ctrnn(shape) => shape.check(),
            Self::Circuit(dynamics) => dynamics.check(),
            Self::FootPath(path) => path.check().map_err(|bad| bad.under("path")),
            Self::Rules(vocabulary) => vocabulary.check(),
            Self::Tree(grammar) => grammar.check(),
            Self::Classifiers(composition) => composition.check(),
        }
    }

    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        let (noun, others) = (self.noun(), other.noun());
        match self {
            _ if self == other => None,
            _ if noun != others => Some(format!("it is a {noun}, not a {others}")),
            _ if self.vocabulary() != other.vocabulary() => Some("it has other `words`".to_owned()),
            Self::Ctrnn(_) | Self::Circuit(_) if self.dynamics() != other.dynamics() => Some(
                format!("its {noun} has other `neurons`, `ranges`, `substeps` or `plasticity`"),
            ),
            _ => Some(format!("its {noun} has another shape")),
        }
    }
}

impl Design {
    /// The program in `text`, if its controller is one.
    pub fn parse(&self, text: &str) -> Result<Option<Program>, TextError> {
        Ok(Some(match &self.form {
            Form::Circuit(dynamics) => Program::Circuit(self.parse_circuit(text, dynamics)?),
            Form::Rules(vocabulary) => Program::Rules(RuleSet::parse(text, vocabulary)?),
            Form::Tree(grammar) => Program::Tree(Tree::parse(text, grammar)?),
            Form::Classifiers(parts) => Program::Classifiers(Classifiers::parse(text, parts)?),
            _ => return Ok(None),
        }))
    }

    /// The text of a `program` for it.
    pub fn print(&self, program: &Program) -> String {
        match (&self.form, program) {
            (_, Program::Circuit(circuit)) => self.print_circuit(circuit),
            (Form::Rules(vocabulary), Program::Rules(rules)) => rules.to_text(vocabulary),
            (Form::Tree(grammar), Program::Tree(tree)) => tree.to_text(grammar),
            (Form::Classifiers(parts), Program::Classifiers(system)) => system.to_text(parts),
            _ => String::new(),
        }
    }

    /// The neurons and links that these `weights` or this `program` give, if it is a continuous-time network.
    pub(crate) fn circuit(&self, weights: &[f32], program: Option<&Program>) -> Option<Circuit> {
        match (&self.form, program) {
            (Form::Ctrnn(shape), _) => Some(shape.blueprint().express(weights).clone()),
            (_, Some(Program::Circuit(circuit))) => Some(circuit.clone()),
            _ => None,
        }
    }

    /// A gauge for each value that inspecting its controller gives, but for any that are motors.
    pub(crate) fn insides(&self, program: Option<&Program>) -> Vec<Option<Gauge>> {
        let firing = |name: &str, rules: &[Rule], words: &Vocabulary| {
            let labels = rules.iter().map(|rule| rule.to_text(words)).collect();
            Some(Gauge { labels, ..Gauge::new(GaugeKind::Rule, name) })
        };
        let choice = |name, labels| Some(Gauge { labels, ..Gauge::new(GaugeKind::Choice, name) });
        let cells = |count| {
            let gauge =
                |at| Gauge::new(GaugeKind::Neuron, self.name_of_source(Source::Neuron(at as u16)));
            (0..count).map(|at| (at >= self.interface.outputs.len()).then(|| gauge(at))).collect()
        };
        match (&self.form, program) {
            (Form::Ctrnn(shape), _) => cells(shape.dynamics.neurons),
            (_, Some(Program::Circuit(circuit))) => cells(circuit.neurons.len()),
            (Form::Network(architecture), _) => self.neurons(architecture),
            (Form::Coordinated(shape), _) => {
                vec![choice("driving", shape.modules.iter().map(|it| it.name.clone()).collect())]
            }
            (Form::Rules(words), Some(Program::Rules(set))) => {
                words.outputs.iter().map(|output| firing(&output.name, &set.rules, words)).collect()
            }
            (Form::Tree(Grammar { moves, .. }), _) if !moves.is_empty() => {
                vec![choice("move", moves.iter().map(|it| it.name.clone()).collect())]
            }
            (Form::Classifiers(parts), Some(Program::Classifiers(system))) => {
                let populations = parts.populations().into_iter().zip(&system.rules);
                let names = || parts.behaviours.iter().map(|it| it.name.clone()).collect();
                (populations.map(|((name, words), rules)| firing(name, rules, &words)))
                    .chain(parts.switch.iter().map(|_| choice("behaviour", names())))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn neurons(&self, architecture: &Architecture) -> Vec<Option<Gauge>> {
        if let Wiring::Gated { .. } = architecture.wiring {
            return vec![Some(Gauge::new(GaugeKind::Choice, "all motors"))];
        }
        let gauge = |kind, unit| Gauge::new(kind, self.name_of(unit));
        let neuron =
            |unit| (!matches!(unit, Unit::Output(_))).then(|| gauge(GaugeKind::Neuron, unit));
        let choice = |output| Some(gauge(GaugeKind::Choice, Unit::Output(output)));
        let units = architecture.layers().into_iter().skip(1).flatten();
        units.map(neuron).chain((0..architecture.choices()).map(choice)).collect()
    }
}
