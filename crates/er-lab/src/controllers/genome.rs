//! What tells one individual from another.

use std::collections::BTreeMap;

use er_lanes::setting::{BadSetting, require, require_within};
use er_neuro::Circuit;
use er_rl::Policy;
use er_rules::{Classifiers, RuleSet, Tree};
use serde::{Deserialize, Serialize};

use super::{Design, Form, Repertoire};
use crate::{Arrangement, Layout, Pupil};

/// The genes of all the teams' controllers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Genome {
    /// The numbers of each network or foot path, one team after another, and then those of each body.
    pub weights: Vec<f32>,
    /// One for each team that has a text, in order.
    pub programs: Vec<Program>,
    /// Discrete genes, team by team: the index of each behaviour of a routine, and the entries of a stack's tables.
    pub choices: Vec<u16>,
    /// While it tunes its own environment, the index of its value of each parameter.
    pub environment: Vec<u16>,
}

/// The genes of a controller that are not a list of numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Program {
    /// A rule set.
    Rules(RuleSet),
    /// Expression trees.
    Tree(Tree),
    /// A classifier system.
    Classifiers(Classifiers),
    /// Neurons and links.
    Circuit(Circuit),
    /// What a learner has learned.
    Learner(Pupil),
    /// The order of a stack of behaviours.
    Stack(Arrangement),
}

/// One team's genes, as files hold them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mind {
    /// Those of its networks, in the order that their architectures give.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub weights: Vec<f32>,
    /// The lines of its program.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<String>,
    /// What its learner has come to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Policy>,
    /// Its stack of behaviours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack: Option<Layout>,
    /// The value of each gene of its body.
    #[serde(rename = "build", skip_serializing_if = "BTreeMap::is_empty")]
    pub body: BTreeMap<String, f32>,
    /// The names of its routine's behaviours.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routine: Vec<String>,
}

impl From<Vec<f32>> for Genome {
    fn from(weights: Vec<f32>) -> Self {
        Self { weights, ..Self::default() }
    }
}

impl Genome {
    /// Its learner, if that is what it is.
    pub(crate) fn pupil(&self) -> Option<&Pupil> {
        if let [Program::Learner(pupil)] = &self.programs[..] { Some(pupil) } else { None }
    }

    /// The weights or the program of each of its `designs`.
    pub(crate) fn parts<'a>(
        &'a self,
        designs: &'a [Design],
    ) -> impl Iterator<Item = (&'a Design, &'a [f32], Option<&'a Program>)> {
        let (mut weights, mut programs) = (&self.weights[..], self.programs.iter());
        designs.iter().map(move |design| {
            let own = weights.split_off(..design.form.weights()).unwrap_or_default();
            (design, own, design.form.is_program().then(|| programs.next()).flatten())
        })
    }

    /// Its genes, team by team.
    pub(crate) fn minds(&self, designs: &[Design]) -> Vec<Mind> {
        let genes: usize = designs.iter().map(|design| design.body.len()).sum();
        let mut bodies = self.weights[self.weights.len() - genes..].iter().copied();
        let mut before = 0..0;
        let mind = |(design, weights, program): (&Design, &[f32], Option<&Program>)| {
            let [routine, tables] = design.choices_after(&before);
            before = tables.clone();
            let stack = match (&design.form, program) {
                (Form::Subsumption(toolbox), Some(Program::Stack(own))) => {
                    Some(toolbox.layout(own, &self.choices[tables]))
                }
                _ => None,
            };
            let text = program.map(|program| design.print(program)).unwrap_or_default();
            let name = |&gene: &u16| {
                Some(design.repertoire.as_ref()?.behaviours[usize::from(gene)].clone())
            };
            Mind {
                weights: weights.to_vec(),
                text: text.lines().map(String::from).collect(),
                policy: self.pupil().and_then(Pupil::policy).map(|policy| Policy::clone(policy)),
                body: design.body.iter().map(|gene| gene.name.clone()).zip(&mut bodies).collect(),
                stack,
                routine: self.choices[routine].iter().filter_map(name).collect(),
            }
        };
        self.parts(designs).map(mind).collect()
    }

    /// The genome with these genes for each design.
    pub(crate) fn of<'a>(
        minds: impl IntoIterator<Item = (&'a Design, &'a Mind)>,
    ) -> Result<Self, BadSetting> {
        let (mut genome, mut bodies) = (Self::default(), Vec::new());
        for (design, Mind { weights, text, policy, stack, body, routine }) in minds {
            let Design { form, repertoire, interface, .. } = design;
            form.check()?;
            let sizes = form.dynamics().map(|it| (it.inputs, it.outputs));
            let fits = sizes
                .is_none_or(|sizes| sizes == (interface.inputs.len(), interface.outputs.len()));
            require(fits, "interface", "the network has other numbers of inputs or outputs")?;
            let (noun, needed, given) = (form.noun(), form.weights(), weights.len());
            require(
                needed == given,
                "weights",
                format_args!("the {noun} needs {needed}, not {given}"),
            )?;
            for (index, (&weight, span)) in weights.iter().zip(form.spans()).enumerate() {
                require_within(format_args!("weights.{index}"), weight, span.low..=span.high)?;
            }
            genome.weights.extend(weights);
            require(
                body.len() == design.body.len(),
                "build",
                "needs a value for each gene of the `body`, and no other",
            )?;
            for gene in &design.body {
                let key = format!("build.{}", gene.name);
                let value =
                    *body.get(&gene.name).ok_or_else(|| BadSetting::new(&key, "is missing"))?;
                require_within(key, value, gene.scale[0]..=gene.scale[1])?;
                bodies.push(value);
            }
            require(text.is_empty() || form.is_program(), "text", "a network has only `weights`")?;
            genome.programs.extend(
                design.parse(&text.join("\n")).map_err(|error| BadSetting::new("text", error))?,
            );
            require(
                matches!(form, Form::Learner(_)) == policy.is_some(),
                "policy",
                "a learner has one, and no other controller does",
            )?;
            if let (Form::Learner(learning), Some(policy)) = (form, policy) {
                learning.check(interface, true).map_err(|bad| bad.under("learner"))?;
                policy
                    .check(learning.bins.states(), interface.inputs.len(), learning.actions.len())
                    .map_err(|bad| bad.under("policy"))?;
                genome.programs.push(Program::Learner(Pupil::with(policy.clone())));
            }
            let Repertoire { length, behaviours } = repertoire.clone().unwrap_or_default();
            require(routine.len() == length, "routine", format_args!("needs {length} behaviours"))?;
            for name in routine {
                let gene = behaviours.iter().position(|own| own == name);
                genome.choices.push(
                    gene.ok_or_else(|| {
                        BadSetting::unknown("routine", "behaviour", name, &behaviours)
                    })? as u16,
                );
            }
            require(
                matches!(form, Form::Subsumption(_)) == stack.is_some(),
                "stack",
                "subsumption has one, and no other controller does",
            )?;
            if let (Form::Subsumption(toolbox), Some(layout)) = (form, stack) {
                let (arrangement, genes) =
                    toolbox.read(layout).map_err(|bad| bad.under("stack"))?;
                genome.programs.push(Program::Stack(arrangement));
                genome.choices.extend(genes);
            }
        }
        genome.weights.extend(bodies);
        Ok(genome)
    }
}
