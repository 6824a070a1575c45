//! The kinds of controller, and what can be seen of each.

use er_lanes::picture::{Gauge, GaugeKind};
use er_lanes::setting::BadSetting;
use er_neuro::{Architecture, Coordination, Unit, Wiring};
use er_rules::{Classifiers, Composition, Grammar, Rule, RuleSet, TextError, Tree, Vocabulary};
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
            Self::Rules(_) => "rule set",
            Self::Tree(_) => "tree",
            Self::Classifiers(_) => "classifier system",
        }
    }

    /// Its shape, if it is a network.
    pub fn network(&self) -> Option<&Architecture> {
        if let Self::Network(architecture) = self { Some(architecture) } else { None }
    }

    /// Its words, if its genes are a [`Program`] and not weights.
    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        match self {
            Self::Network(_) | Self::Coordinated(_) => None,
            Self::Rules(vocabulary)
            | Self::Tree(Grammar { vocabulary, .. })
            | Self::Classifiers(Composition { vocabulary, .. }) => Some(vocabulary),
        }
    }

    /// How many weights it has.
    pub fn weights(&self) -> usize {
        match self {
            Self::Coordinated(shape) => {
                shape.networks().map(|it| it.architecture.weight_count()).sum()
            }
            _ => self.network().map_or(0, Architecture::weight_count),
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
            Self::Rules(vocabulary) => vocabulary.check(),
            Self::Tree(grammar) => grammar.check(),
            Self::Classifiers(composition) => composition.check(),
        }
    }

    /// The program in `text`. A network has none.
    pub fn parse(&self, text: &str) -> Result<Option<Program>, TextError> {
        Ok(Some(match self {
            Self::Network(_) | Self::Coordinated(_) => return Ok(None),
            Self::Rules(vocabulary) => Program::Rules(RuleSet::parse(text, vocabulary)?),
            Self::Tree(grammar) => Program::Tree(Tree::parse(text, grammar)?),
            Self::Classifiers(parts) => Program::Classifiers(Classifiers::parse(text, parts)?),
        }))
    }

    /// The text of a `program` of this form.
    pub fn print(&self, program: &Program) -> String {
        match (self, program) {
            (Self::Rules(vocabulary), Program::Rules(rules)) => rules.to_text(vocabulary),
            (Self::Tree(grammar), Program::Tree(tree)) => tree.to_text(grammar),
            (Self::Classifiers(parts), Program::Classifiers(system)) => system.to_text(parts),
            _ => String::new(),
        }
    }

    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        let (noun, others) = (self.noun(), other.noun());
        match self {
            _ if self == other => None,
            _ if noun != others => Some(format!("it is a {noun}, not a {others}")),
            _ if self.vocabulary() != other.vocabulary() => Some("it has other `words`".to_owned()),
            _ => Some(format!("its {noun} has another shape")),
        }
    }
}

impl Design {
    /// A gauge for each value that inspecting its controller gives, but for any that are motors.
    pub(crate) fn insides(&self, program: Option<&Program>) -> Vec<Option<Gauge>> {
        let firing = |name: &str, rules: &[Rule], words: &Vocabulary| {
            let labels = rules.iter().map(|rule| rule.to_text(words)).collect();
            Some(Gauge { labels, ..Gauge::new(GaugeKind::Rule, name) })
        };
        let choice = |name, labels| Some(Gauge { labels, ..Gauge::new(GaugeKind::Choice, name) });
        match (&self.form, program) {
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
