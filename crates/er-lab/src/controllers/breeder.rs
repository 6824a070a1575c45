//! A whole genome as a kind that can be varied: each part has its own operators.

use er_genome::{BitStrings, Choices, Crossover, EncodesReals, Random, RealVectors, Variation};
use er_lanes::setting::BadSetting;
use er_rules::{Classifiers, RuleBreeder, TreeBreeder};
use serde::{Deserialize, Serialize};

use super::{Design, Form, Genes, Genome, Parts, Program};
use crate::scenario::search::{GenomeKind, GenomeSection, Shaping};
use crate::scenario::sections::Sections;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Breeder {
    pub weights: Weights,
    programs: Vec<ProgramBreeder>,
    routine: Choices,
    environment: Choices,
}

/// Either encoding, as a way to vary the weights themselves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Weights {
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
    /// Of whole genomes.
    pub fn new(sections: &Sections, designs: &[Design]) -> Result<Self, BadSetting> {
        Self::of(&Parts::all(designs), sections, designs)
    }

    /// Of genomes that have only these `parts`.
    pub fn of(parts: &Parts, sections: &Sections, designs: &[Design]) -> Result<Self, BadSetting> {
        let search = &sections.search;
        let GenomeSection { kind, range, mutation, sigma, bits, routine } = search.genome;
        let (mut genes, mut programs, mut options) = (0, Vec::new(), Vec::new());
        for part in &parts.0 {
            let Design { form, repertoire, .. } = &designs[part.team];
            match (&part.genes, form) {
                (Genes::Weights(range), _) => genes += range.len(),
                (Genes::Routine, _) => options.extend(
                    repertoire.iter().flat_map(|it| vec![it.behaviours.len() as u16; it.length]),
                ),
                (_, Form::Rules(words)) => {
                    let rules = RuleBreeder::new(words.clone(), search.rules.clone());
                    programs.push(ProgramBreeder::Rules(rules.map_err(|bad| bad.under("rules"))?));
                }
                (_, Form::Tree(grammar)) => {
                    let trees = TreeBreeder::new(grammar, search.tree.clone());
                    programs.push(ProgramBreeder::Tree(trees.map_err(|bad| bad.under("tree"))?));
                }
                (_, Form::Classifiers(parts)) => {
                    programs.push(ProgramBreeder::Classifiers(Classifiers::empty(parts)))
                }
                (_, Form::Network(_) | Form::Coordinated(_)) => {}
            }
        }
        Ok(Self {
            weights: match kind {
                GenomeKind::Reals => Weights::Reals(RealVectors { genes, range, mutation, sigma }),
                GenomeKind::Bits => Weights::Bits(BitStrings { genes, bits, range, mutation }),
            },
            programs,
            routine: Choices { options, are_ordered: false, mutation: routine },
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
        genome.weights = match &self.weights {
            Weights::Reals(reals) => reals.encode(&genome.weights),
            Weights::Bits(strings) => strings.decode(&strings.encode(&genome.weights)),
        };
        if genome.environment.len() != self.environment.options.len() {
            genome.environment = self.environment.random(random);
        }
        genome
    }

    /// A random program for each team that has a text, unless one is `given` for it.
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
        Genome {
            weights: self.weights.random(random),
            programs: self.programs(given, random),
            routine: self.routine.random(random),
            environment: self.environment.random(random),
        }
    }

    /// A random routine, if its genomes have one.
    pub fn routine(&self, random: &mut Random) -> Vec<u16> {
        self.routine.random(random)
    }
}

impl Variation for Weights {
    type Genome = Vec<f32>;

    fn random(&self, random: &mut Random) -> Vec<f32> {
        match self {
            Self::Reals(reals) => reals.random(random),
            Self::Bits(strings) => strings.decode(&strings.random(random)),
        }
    }

    fn mutate(&self, weights: &mut Vec<f32>, random: &mut Random) {
        match self {
            Self::Reals(reals) => reals.mutate(weights, random),
            Self::Bits(strings) => {
                let mut string = strings.encode(weights);
                strings.mutate(&mut string, random);
                *weights = strings.decode(&string);
            }
        }
    }

    fn cross(
        &self,
        weights: &mut Vec<f32>,
        mate: &Vec<f32>,
        style: Crossover,
        random: &mut Random,
    ) {
        match self {
            Self::Reals(reals) => reals.cross(weights, mate, style, random),
            Self::Bits(strings) => {
                let mut string = strings.encode(weights);
                strings.cross(&mut string, &strings.encode(mate), style, random);
                *weights = strings.decode(&string);
            }
        }
    }
}

impl Variation for Breeder {
    type Genome = Genome;

    fn random(&self, random: &mut Random) -> Genome {
        self.founder(&[], random)
    }

    fn mutate(&self, genome: &mut Genome, random: &mut Random) {
        self.weights.mutate(&mut genome.weights, random);
        self.routine.mutate(&mut genome.routine, random);
        self.environment.mutate(&mut genome.environment, random);
        for pair in self.programs.iter().zip(&mut genome.programs) {
            match pair {
                (ProgramBreeder::Rules(rules), Program::Rules(own)) => rules.mutate(own, random),
                (ProgramBreeder::Tree(trees), Program::Tree(own)) => trees.mutate(own, random),
                _ => {}
            }
        }
    }

    fn cross(&self, genome: &mut Genome, mate: &Genome, style: Crossover, random: &mut Random) {
        self.weights.cross(&mut genome.weights, &mate.weights, style, random);
        self.routine.cross(&mut genome.routine, &mate.routine, style, random);
        self.environment.cross(&mut genome.environment, &mate.environment, style, random);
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
