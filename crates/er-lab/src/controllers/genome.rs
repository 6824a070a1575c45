//! What tells one individual from another.

use er_lanes::setting::{BadSetting, require};
use er_rules::{Classifiers, RuleSet, Tree};
use serde::{Deserialize, Serialize};

use super::Design;

/// The genes of all the teams' controllers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Genome {
    /// Those of each network, one team after another.
    pub weights: Vec<f32>,
    /// One for each team that has no network, in order.
    pub programs: Vec<Program>,
}

/// The genes of a controller that can be read as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Program {
    /// A rule set.
    Rules(RuleSet),
    /// Expression trees.
    Tree(Tree),
    /// A classifier system.
    Classifiers(Classifiers),
}

/// One team's genes, as files hold them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mind {
    /// A network's, in the order that its architecture gives.
    Weights(Vec<f32>),
    /// The lines of a program.
    Text(Vec<String>),
}

impl From<Vec<f32>> for Genome {
    fn from(weights: Vec<f32>) -> Self {
        Self { weights, programs: Vec::new() }
    }
}

impl Genome {
    /// The weights or the program of each of its `designs`.
    pub(crate) fn parts<'a>(
        &'a self,
        designs: &'a [Design],
    ) -> impl Iterator<Item = (&'a Design, &'a [f32], Option<&'a Program>)> {
        let (mut weights, mut programs) = (&self.weights[..], self.programs.iter());
        designs.iter().map(move |design| {
            let own = weights.split_off(..design.form.weights()).unwrap_or_default();
            (design, own, design.form.vocabulary().and_then(|_| programs.next()))
        })
    }

    /// Its genes, team by team.
    pub(crate) fn minds(&self, designs: &[Design]) -> Vec<Mind> {
        let mind = |(design, weights, program): (&Design, &[f32], Option<&Program>)| match program {
            Some(program) => {
                Mind::Text(design.form.print(program).lines().map(String::from).collect())
            }
            None => Mind::Weights(weights.to_vec()),
        };
        self.parts(designs).map(mind).collect()
    }

    /// The genome with these genes for each design.
    pub(crate) fn of<'a>(
        minds: impl IntoIterator<Item = (&'a Design, &'a Mind)>,
    ) -> Result<Self, BadSetting> {
        let mut genome = Self::default();
        for (Design { form, .. }, mind) in minds {
            form.check()?;
            let (is_network, noun) = (form.network().is_some(), form.noun());
            match mind {
                Mind::Weights(weights) => {
                    require(is_network, "weights", format_args!("a {noun} has `text` instead"))?;
                    let (needed, given) = (form.weights(), weights.len());
                    require(
                        needed == given,
                        "weights",
                        format_args!("the network needs {needed}, not {given}"),
                    )?;
                    genome.weights.extend(weights);
                }
                Mind::Text(lines) => {
                    require(!is_network, "text", "a network has `weights` instead")?;
                    let program = form.parse(&lines.join("\n"));
                    genome
                        .programs
                        .extend(program.map_err(|error| BadSetting::new("text", error))?);
                }
            }
        }
        Ok(genome)
    }
}
