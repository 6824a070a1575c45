//! The kinds of controller, and what their genes stand for.

use std::ops::Range;

use er_genome::Span;
use er_lanes::setting::BadSetting;
use er_neuro::{Architecture, Circuit, Coordination, Ctrnn, Dynamics};
use er_rules::{Classifiers, Composition, Grammar, RuleSet, TextError, Tree, Vocabulary};
use er_tasks::FootPath;
use serde::{Deserialize, Serialize};

use super::{Design, Program};
use crate::evolution::SearchSection;
use crate::{Learning, Toolbox};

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
    /// A planner or a reinforcement learner.
    Learner(Learning),
    /// A rule set.
    Rules(Vocabulary),
    /// Expression trees.
    Tree(Grammar),
    /// A classifier system.
    Classifiers(Composition),
    /// A stack of behaviours.
    Subsumption(Toolbox),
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
            Self::Learner(_) => "learner",
            Self::Rules(_) => "rule set",
            Self::Tree(_) => "tree",
            Self::Classifiers(_) => "classifier system",
            Self::Subsumption(_) => "stack",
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
        match self {
            Self::Network(_) | Self::Coordinated(_) | Self::Ctrnn(_) | Self::FootPath(_) => false,
            Self::Circuit(_)
            | Self::Learner(_)
            | Self::Rules(_)
            | Self::Tree(_)
            | Self::Classifiers(_)
            | Self::Subsumption(_) => true,
        }
    }

    /// How many weights, or other numbers, it has.
    pub fn weights(&self) -> usize {
        match self {
            Self::Network(shape) => shape.weight_count(),
            Self::Coordinated(shape) => {
                shape.networks().map(|it| it.architecture.weight_count()).sum()
            }
            Self::Ctrnn(_) | Self::FootPath(_) => self.spans().len(),
            Self::Circuit(_)
            | Self::Learner(_)
            | Self::Rules(_)
            | Self::Tree(_)
            | Self::Classifiers(_)
            | Self::Subsumption(_) => 0,
        }
    }

    /// About how many numbers its genes can come to hold, in such a `search`.
    pub(crate) fn most_genes(&self, search: &SearchSection) -> usize {
        const RULE: usize = 40;
        match self {
            Self::Network(_) | Self::Coordinated(_) | Self::Ctrnn(_) | Self::FootPath(_) => {
                self.weights()
            }
            Self::Circuit(it) => 4 * it.neurons * (1 + it.inputs + it.neurons),
            Self::Rules(_) => RULE * search.rules.most,
            Self::Tree(_) => 2 * search.tree.most_nodes,
            Self::Classifiers(parts) => RULE * search.classifiers.most * parts.populations().len(),
            Self::Subsumption(it) => it
                .behaviours
                .iter()
                .map(|tool| 2 * it.behaviours.len() + tool.options().len())
                .sum(),
            Self::Learner(it) => it.bins.states(),
        }
    }

    /// The range of each of its weights, if they have ranges of their own.
    pub(crate) fn spans(&self) -> Vec<Span> {
        match self {
            Self::Ctrnn(shape) => shape.blueprint().spans().to_vec(),
            Self::FootPath(path) => path.genes().iter().map(|gene| gene.scale.into()).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether its training trials change it.
    pub(crate) fn learns(&self) -> bool {
        match self {
            Self::Learner(_) | Self::Rules(_) | Self::Classifiers(_) | Self::Subsumption(_) => true,
            Self::Network(_)
            | Self::Coordinated(_)
            | Self::Ctrnn(_)
            | Self::FootPath(_)
            | Self::Circuit(_)
            | Self::Tree(_) => false,
        }
    }

    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        match self {
            Self::Network(architecture) => architecture.check(),
            Self::Coordinated(shape) => shape.check(),
            Self::Ctrnn(shape) => shape.check(),
            Self::Circuit(dynamics) => dynamics.check(),
            Self::FootPath(path) => path.check().map_err(|bad| bad.under("path")),
            Self::Learner(_) | Self::Subsumption(_) => Ok(()),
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
            Self::Subsumption(own) if let Self::Subsumption(other) = other => (!own.matches(other))
                .then(|| "its stack has other behaviours, tables, `order` or `layers`".to_owned()),
            Self::Learner(_) => Some("it has other states or actions".to_owned()),
            _ if self.vocabulary() != other.vocabulary() => Some("it has other `words`".to_owned()),
            _ if let Some((own, other)) =
                self.dynamics().zip(other.dynamics()).filter(|(own, other)| own != other) =>
            {
                let differs = [
                    own.neurons != other.neurons,
                    own.substeps != other.substeps,
                    own.plasticity != other.plasticity,
                ];
                let key =
                    ["neurons", "substeps", "plasticity"].into_iter().zip(differs).find(|it| it.1);
                Some(format!("its {noun} has other `{}`", key.map_or("ranges", |it| it.0)))
            }
            _ => Some(format!("its {noun} has another shape")),
        }
    }
}

impl Design {
    /// Its discrete genes: for its routine and for each table, a name and how many options each gene has.
    pub(crate) fn choices(&self) -> Vec<(&str, Vec<u16>)> {
        let routine = self
            .repertoire
            .iter()
            .map(|it| ("routine", vec![it.behaviours.len() as u16; it.length]));
        let tools =
            if let Form::Subsumption(toolbox) = &self.form { &toolbox.behaviours[..] } else { &[] };
        routine
            .chain(
                tools
                    .iter()
                    .filter(|tool| tool.is_table)
                    .map(|tool| (tool.name.as_str(), tool.options())),
            )
            .collect()
    }

    /// Where the genes of its routine and of its tables are, among `choices` that come after these.
    pub(crate) fn choices_after(&self, before: &Range<usize>) -> [Range<usize>; 2] {
        let tables = before.end + self.repertoire.as_ref().map_or(0, |it| it.length);
        [
            before.end..tables,
            tables..before.end + self.choices().iter().map(|it| it.1.len()).sum::<usize>(),
        ]
    }

    /// The program in `text`, if its controller is one.
    pub fn parse(&self, text: &str) -> Result<Option<Program>, TextError> {
        Ok(Some(match &self.form {
            Form::Circuit(dynamics) => Program::Circuit(self.parse_circuit(text, dynamics)?),
            Form::Rules(vocabulary) => Program::Rules(RuleSet::parse(text, vocabulary)?),
            Form::Tree(grammar) => Program::Tree(Tree::parse(text, grammar)?),
            Form::Classifiers(parts) => Program::Classifiers(Classifiers::parse(text, parts)?),
            Form::Network(_)
            | Form::Coordinated(_)
            | Form::Ctrnn(_)
            | Form::FootPath(_)
            | Form::Learner(_)
            | Form::Subsumption(_) => return Ok(None),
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
}
