//! The genes that are numbers, as a kind that can be varied.
//!
//! A genome holds each number as it is used. An optimiser sees it as a gene within one common range.

use er_genome::{BitStrings, Crossover, EncodesReals, Random, RealVectors, Spans, Variation};
use er_neuro::{Blueprint, Modules};
use serde::{Deserialize, Serialize};

use super::{Design, Form, Genes, Parts};
use crate::evolution::{GenomeKind, GenomeSection};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Weights {
    encoding: Encoding,
    pub spans: Spans,
    /// The CTRNNs that start at their centre crossings, each with the place of its first weight.
    centred: Vec<(usize, Blueprint)>,
    /// The same for the emergent-modular networks, whose modules may be dormant.
    modular: Vec<(usize, Modules)>,
    duplication: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Encoding {
    Reals(RealVectors),
    Bits(BitStrings),
}

impl Weights {
    /// Those of some `parts` of a genome.
    pub fn new(parts: &Parts, designs: &[Design], section: GenomeSection) -> Self {
        let GenomeSection {
            kind, range, mutation, sigma, bits, centre_crossing, duplication, ..
        } = section;
        let (mut each, mut centred, mut modular) = (Vec::new(), Vec::new(), Vec::new());
        for part in &parts.0 {
            let (Genes::Weights(own), design, first) =
                (&part.genes, &designs[part.team], each.len())
            else {
                continue;
            };
            if part.is_body(design) {
                each.extend(design.body.iter().map(|gene| Some(gene.scale.into())));
                continue;
            }
            each.extend(design.form.spans().into_iter().map(Some));
            each.resize(first + own.len(), None);
            match &design.form {
                Form::Ctrnn(shape) if centre_crossing => centred.push((first, shape.blueprint())),
                Form::Network(shape) => modular.extend(Modules::of(shape).map(|it| (first, it))),
                _ => {}
            }
        }
        let genes = each.len();
        while each.pop_if(|span| span.is_none()).is_some() {}
        let encoding = match kind {
            GenomeKind::Reals => Encoding::Reals(RealVectors { genes, range, mutation, sigma }),
            GenomeKind::Bits => Encoding::Bits(BitStrings { genes, bits, range, mutation }),
        };
        Self { encoding, spans: Spans { range, each }, centred, modular, duplication }
    }

    /// The weights of a newcomer with these random `genes`.
    pub fn born(&self, genes: Vec<f32>) -> Vec<f32> {
        let mut weights = self.spans.values(genes);
        for (first, blueprint) in &self.centred {
            blueprint.clone().centre(&mut weights[*first..]);
        }
        for &(first, modules) in self.modular.iter().filter(|_| self.duplication > 0.0) {
            modules.prune(&mut weights[first..]);
        }
        weights
    }

    /// Moves the `weights` to the nearest that its encoding can hold.
    pub fn fit(&self, weights: &mut Vec<f32>) {
        self.vary(weights, |genes| {
            *genes = match &self.encoding {
                Encoding::Reals(reals) => reals.encode(genes),
                Encoding::Bits(strings) => strings.decode(&strings.encode(genes)),
            }
        });
    }

    /// The genes of the `mate` of some `weights`, which stand in for any module that is dormant in it.
    fn genes_of(&self, mate: &[f32], weights: &[f32]) -> Vec<f32> {
        let mut mate = mate.to_vec();
        for &(first, modules) in &self.modular {
            modules.complete(&mut mate[first..], &weights[first..]);
        }
        self.spans.genes(mate)
    }

    /// Makes a `change` to the genes of some `weights`. A dormant module stays so.
    fn vary(&self, weights: &mut Vec<f32>, change: impl FnOnce(&mut Vec<f32>)) {
        let dormant: Vec<_> = self
            .modular
            .iter()
            .map(|&(first, modules)| modules.dormant(&weights[first..]))
            .collect();
        self.spans.vary(weights, change);
        for (&(first, modules), dormant) in self.modular.iter().zip(dormant) {
            modules.silence(&dormant, &mut weights[first..]);
        }
    }
}

impl Variation for Weights {
    type Genome = Vec<f32>;

    fn random(&self, random: &mut Random) -> Vec<f32> {
        self.born(match &self.encoding {
            Encoding::Reals(reals) => reals.random(random),
            Encoding::Bits(strings) => strings.decode(&strings.random(random)),
        })
    }

    fn mutate(&self, weights: &mut Vec<f32>, random: &mut Random) {
        self.vary(weights, |genes| match &self.encoding {
            Encoding::Reals(reals) => reals.mutate(genes, random),
            Encoding::Bits(strings) => {
                let mut string = strings.encode(genes);
                strings.mutate(&mut string, random);
                *genes = strings.decode(&string);
            }
        });
        for &(first, modules) in self.modular.iter().filter(|_| self.duplication > 0.0) {
            if random.chance(self.duplication) {
                modules.duplicate(&mut weights[first..], random);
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
        let mate = self.genes_of(mate, weights);
        self.vary(weights, |genes| match &self.encoding {
            Encoding::Reals(reals) => reals.cross(genes, &mate, style, random),
            Encoding::Bits(strings) => {
                let mut string = strings.encode(genes);
                strings.cross(&mut string, &strings.encode(&mate), style, random);
                *genes = strings.decode(&string);
            }
        });
    }

    fn approach(&self, weights: &mut Vec<f32>, mate: &Vec<f32>, share: f32) {
        if let Encoding::Reals(reals) = &self.encoding {
            let mate = self.genes_of(mate, weights);
            self.vary(weights, |genes| reals.approach(genes, &mate, share));
        }
    }
}
