//! A whole genome as a kind that can be varied: each part has its own operators.

use er_genome::{Choices, Crossover, Kinship, Random, Variation};
use er_lanes::setting::BadSetting;
use er_neuro::{CircuitBreeder, NeatBreeder};
use er_rules::{Classifiers, RuleBreeder, TreeBreeder};
use serde::{Deserialize, Serialize};

use super::weights::Weights;
use super::{Design, Form, Genes, Genome, Parts, Program};
use crate::evolution::{SearchKind, Shaping};
use crate::scenario::sections::Sections;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Breeder {
    pub weights: Weights,
    programs: Vec<ProgramBreeder>,
    choices: Choices,
    environment: Choices,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum ProgramBreeder {
    /// With whether a random one starts at its centre crossing.
    Circuit(CircuitBreeder, bool),
    Neat(NeatBreeder),
    Rules(RuleBreeder),
    Tree(TreeBreeder),
    /// A classifier system, a learner or a stack starts as this, and then changes itself.
    Blank(Program),
}

impl Breeder {
    /// Of whole genomes.
    pub fn new(sections: &Sections, designs: &[Design]) -> Result<Self, BadSetting> {
        Self::of(&Parts::all(designs), sections, designs)
    }

    /// Of genomes that have only these `parts`.
    pub fn of(parts: &Parts, sections: &Sections, designs: &[Design]) -> Result<Self, BadSetting> {
        let search = &sections.search;
        let (mut programs, mut options) = (Vec::new(), Vec::new());
        let all: Vec<_> = designs.iter().flat_map(Design::choices).flat_map(|it| it.1).collect();
        for part in &parts.0 {
            match (&part.genes, &designs[part.team].form) {
                (Genes::Weights(_), _) => {}
                (Genes::Choices(range), _) => options.extend(&all[range.clone()]),
                (_, Form::Subsumption(_)) => {
                    programs.push(ProgramBreeder::Blank(Program::Stack(Default::default())))
                }
                (_, Form::Rules(words)) => {
                    let rules = RuleBreeder::new(words.clone(), search.rules.clone());
                    programs.push(ProgramBreeder::Rules(rules.map_err(|bad| bad.under("rules"))?));
                }
                (_, Form::Tree(grammar)) => {
                    let trees = TreeBreeder::new(grammar, search.tree.clone());
                    programs.push(ProgramBreeder::Tree(trees.map_err(|bad| bad.under("tree"))?));
                }
                (_, Form::Classifiers(parts)) => programs
                    .push(ProgramBreeder::Blank(Program::Classifiers(Classifiers::empty(parts)))),
                (_, Form::Learner(_)) => {
                    programs.push(ProgramBreeder::Blank(Program::Learner(Default::default())))
                }
                (_, Form::Circuit(dynamics)) if search.kind == SearchKind::Neat => {
                    programs.push(ProgramBreeder::Neat(
                        NeatBreeder::new(*dynamics, search.growth)
                            .map_err(|bad| bad.under("growth"))?,
                    ));
                }
                (_, Form::Circuit(dynamics)) => {
                    let circuits = CircuitBreeder::new(*dynamics, search.circuit)
                        .map_err(|bad| bad.under("circuit"))?;
                    programs.push(ProgramBreeder::Circuit(circuits, search.genome.centre_crossing));
                }
                (
                    _,
                    Form::Network(_) | Form::Coordinated(_) | Form::Ctrnn(_) | Form::FootPath(_),
                ) => {}
            }
        }
        Ok(Self {
            weights: Weights::new(parts, designs, search.genome),
            programs,
            choices: Choices { options, are_ordered: false, mutation: search.genome.redraw },
            environment: if search.shaping == Shaping::SelfTuned {
                sections.environments()
            } else {
                Choices::default()
            },
        })
    }

    /// The nearest to `genome` that its encodings can hold. One that has yet to tune its environment
    /// gets a random one.
    pub fn fitted(&self, mut genome: Genome, random: &mut Random) -> Genome {
        self.weights.fit(&mut genome.weights);
        if genome.environment.len() != self.environment.options.len() {
            genome.environment = self.environment.random(random);
        }
        genome
    }

    /// A random program for each team that has a text, unless one is `given` for it.
    pub fn programs(&self, given: &[Option<Program>], random: &mut Random) -> Vec<Program> {
        let program = |(index, breeder): (usize, &ProgramBreeder)| {
            given.get(index).cloned().flatten().unwrap_or_else(|| match breeder {
                ProgramBreeder::Circuit(circuits, is_centred) => {
                    let mut circuit = circuits.random(random);
                    if *is_centred {
                        circuits.centre(&mut circuit);
                    }
                    Program::Circuit(circuit)
                }
                ProgramBreeder::Neat(circuits) => Program::Circuit(circuits.random(random)),
                ProgramBreeder::Rules(rules) => Program::Rules(rules.random(random)),
                ProgramBreeder::Tree(trees) => Program::Tree(trees.random(random)),
                ProgramBreeder::Blank(blank) => blank.clone(),
            })
        };
        self.programs.iter().enumerate().map(program).collect()
    }

    /// A genome that is random, but for the programs that are `given`.
    pub fn founder(&self, given: &[Option<Program>], random: &mut Random) -> Genome {
        Genome {
            weights: self.weights.random(random),
            programs: self.programs(given, random),
            choices: self.choices.random(random),
            environment: self.environment.random(random),
        }
    }

    /// Random discrete genes.
    pub fn choices(&self, random: &mut Random) -> Vec<u16> {
        self.choices.random(random)
    }
}

impl Variation for Breeder {
    type Genome = Genome;

    fn random(&self, random: &mut Random) -> Genome {
        self.founder(&[], random)
    }

    fn mutate(&self, genome: &mut Genome, random: &mut Random) {
        self.weights.mutate(&mut genome.weights, random);
        self.choices.mutate(&mut genome.choices, random);
        self.environment.mutate(&mut genome.environment, random);
        for pair in self.programs.iter().zip(&mut genome.programs) {
            match pair {
                (ProgramBreeder::Circuit(circuits, _), Program::Circuit(own)) => {
                    circuits.mutate(own, random)
                }
                (ProgramBreeder::Neat(circuits), Program::Circuit(own)) => {
                    circuits.mutate(own, random)
                }
                (ProgramBreeder::Rules(rules), Program::Rules(own)) => rules.mutate(own, random),
                (ProgramBreeder::Tree(trees), Program::Tree(own)) => trees.mutate(own, random),
                _ => {}
            }
        }
    }

    fn cross(&self, genome: &mut Genome, mate: &Genome, style: Crossover, random: &mut Random) {
        self.weights.cross(&mut genome.weights, &mate.weights, style, random);
        self.choices.cross(&mut genome.choices, &mate.choices, style, random);
        self.environment.cross(&mut genome.environment, &mate.environment, style, random);
        for ((breeder, own), other) in
            self.programs.iter().zip(&mut genome.programs).zip(&mate.programs)
        {
            match (breeder, own, other) {
                (
                    ProgramBreeder::Circuit(circuits, _),
                    Program::Circuit(own),
                    Program::Circuit(other),
                ) => {
                    circuits.cross(own, other, style, random);
                }
                (
                    ProgramBreeder::Neat(circuits),
                    Program::Circuit(own),
                    Program::Circuit(other),
                ) => circuits.cross(own, other, style, random),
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

    fn approach(&self, genome: &mut Genome, mate: &Genome, share: f32) {
        self.weights.approach(&mut genome.weights, &mate.weights, share);
    }
}

/// Only the circuits that NEAT grows count.
impl Kinship for Breeder {
    fn distance(&self, one: &Genome, other: &Genome) -> f64 {
        let distance = |pair: (&ProgramBreeder, (&Program, &Program))| match pair {
            (ProgramBreeder::Neat(circuits), (Program::Circuit(one), Program::Circuit(other))) => {
                circuits.distance(one, other)
            }
            _ => 0.0,
        };
        self.programs.iter().zip(one.programs.iter().zip(&other.programs)).map(distance).sum()
    }
}
