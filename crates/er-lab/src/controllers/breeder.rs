//! A whole genome as a kind that can be varied: each part has its own operators.

use er_genome::{BitStrings, Crossover, EncodesReals, Random, RealVectors, Variation};
use er_lanes::setting::BadSetting;
use er_rules::{Classifiers, RuleBreeder, TreeBreeder};
use serde::{Deserialize, Serialize};

use super::{Design, Form, Genome, Program};
use crate::scenario::sections::{GenomeKind, GenomeSection, Search};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Breeder {
    weights: Weights,
    programs: Vec<ProgramBreeder>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Weights {
    Reals(RealVectors),
    Bits(BitStrings),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum ProgramBreeder {
    Rules(RuleBreeder),
    Tree(TreeBreeder),
    /// A classifier system starts as this, and breeds its own rules while it learns.
    Classifiers(Classifiers),
}

impl Breeder {
    pub fn new(search: &Search, designs: &[Design]) -> Result<Self, BadSetting> {
        let GenomeSection { kind, range, mutation, sigma, bits } = search.genome;
        let genes = designs.iter().map(|design| design.form.weights()).sum();
        let breeder = |design: &Design| match &design.form {
            Form::Network(_) => None,
            Form::Rules(words) => Some(
                RuleBreeder::new(words.clone(), search.rules.clone())
                    .map(ProgramBreeder::Rules)
                    .map_err(|bad| bad.under("rules")),
            ),
            Form::Tree(grammar) => Some(
                TreeBreeder::new(grammar, search.tree.clone())
                    .map(ProgramBreeder::Tree)
                    .map_err(|bad| bad.under("tree")),
            ),
            Form::Classifiers(parts) => {
                Some(Ok(ProgramBreeder::Classifiers(Classifiers::empty(parts))))
            }
        };
        Ok(Self {
            weights: match kind {
                GenomeKind::Reals => Weights::Reals(RealVectors { genes, range, mutation, sigma }),
                GenomeKind::Bits => Weights::Bits(BitStrings { genes, bits, range, mutation }),
            },
            programs: designs.iter().filter_map(breeder).collect::<Result<_, _>>()?,
        })
    }

    /// The nearest to `genome` that its encoding of weights can hold.
    pub fn fitted(&self, genome: Genome) -> Genome {
        let weights = match &self.weights {
            Weights::Reals(reals) => reals.encode(&genome.weights),
            Weights::Bits(strings) => strings.decode(&strings.encode(&genome.weights)),
        };
        Genome { weights, ..genome }
    }

    /// A random program for each team that has no network, unless one is `given` for it.
    pub fn programs(&self, given: &[Option<Program>], random: &mut Random) -> Vec<Program> {
        let program = |(index, breeder): (usize, &ProgramBreeder)| {
            given.get(index).cloned().flatten().unwrap_or_else(|| match breeder {
                ProgramBreeder::Rules(rules) => Program::Rules(rules.random(random)),
                ProgramBreeder::Tree(trees) => Program::Tree(trees.random(random)),
                ProgramBreeder::Classifiers(empty) => Program::Classifiers(empty.clone()),
            })
        };
        self.programs.iter().enumerate().map(program).collect()
    }

    /// A genome that is random, but for the programs that are `given`.
    pub fn founder(&self, given: &[Option<Program>], random: &mut Random) -> Genome {
        let weights = match &self.weights {
            Weights::Reals(reals) => reals.random(random),
            Weights::Bits(strings) => strings.decode(&strings.random(random)),
        };
        Genome { weights, programs: self.programs(given, random) }
    }
}

impl Variation for Breeder {
    type Genome = Genome;

    fn random(&self, random: &mut Random) -> Genome {
        self.founder(&[], random)
    }

    fn mutate(&self, genome: &mut Genome, random: &mut Random) {
        match &self.weights {
            Weights::Reals(reals) => reals.mutate(&mut genome.weights, random),
            Weights::Bits(strings) => {
                let mut string = strings.encode(&genome.weights);
                strings.mutate(&mut string, random);
                genome.weights = strings.decode(&string);
            }
        }
        for pair in self.programs.iter().zip(&mut genome.programs) {
            match pair {
                (ProgramBreeder::Rules(rules), Program::Rules(own)) => rules.mutate(own, random),
                (ProgramBreeder::Tree(trees), Program::Tree(own)) => trees.mutate(own, random),
                _ => {}
            }
        }
    }

    fn cross(&self, genome: &mut Genome, mate: &Genome, style: Crossover, random: &mut Random) {
        match &self.weights {
            Weights::Reals(reals) => reals.cross(&mut genome.weights, &mate.weights, style, random),
            Weights::Bits(strings) => {
                let mut string = strings.encode(&genome.weights);
                strings.cross(&mut string, &strings.encode(&mate.weights), style, random);
                genome.weights = strings.decode(&string);
            }
        }
        for ((breeder, own), other) in
            self.programs.iter().zip(&mut genome.programs).zip(&mate.programs)
        {
            match (breeder, own, other) {
                (ProgramBreeder::Rules(rules), Program::Rules(own), Program::Rules(other)) => {
                    rules.cross(own, other, style, random);
                }
                (ProgramBreeder::Tree(trees), Program::Tree(own), Program::Tree(other)) => {
                    trees.cross(own, other, style, random);
                }
                (_, Program::Classifiers(own), Program::Classifiers(other)) => {
                    style.deal(own.rules.len(), random, |at| {
                        own.rules[at].clone_from(&other.rules[at])
                    });
                }
                _ => {}
            }
        }
    }
}
