//! Optimisers of real vectors, presented as searches over genomes.

use er_evo::{Batch, NoFiniteScore, Optimiser};
use er_genome::Spans;
use serde::{Deserialize, Serialize};

use crate::Genome;

/// An optimiser of real vectors, whose genes stand for a genome's weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OverGenes<O> {
    optimiser: O,
    spans: Spans,
    /// The genes of the batch that is out. Its weights cannot give back any that were past their spans.
    asked: Vec<Vec<f32>>,
}

impl<O> OverGenes<O> {
    pub fn new(optimiser: O, spans: Spans) -> Box<Self> {
        Box::new(Self { optimiser, spans, asked: Vec::new() })
    }

    fn genome(&self, genes: Vec<f32>) -> Genome {
        self.spans.values(genes).into()
    }
}

impl<O: Optimiser<Genome = Vec<f32>>> Optimiser for OverGenes<O> {
    type Genome = Genome;

    fn ask(&mut self) -> Batch<Genome> {
        self.asked = self.optimiser.ask().into_vec();
        self.asked.iter().map(|genes| self.genome(genes.clone())).collect()
    }

    fn tell(&mut self, _batch: Batch<Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        self.optimiser.tell(self.asked.drain(..).collect(), scores)
    }

    fn leader(&self) -> Genome {
        self.genome(self.optimiser.leader())
    }

    fn members(&self) -> Vec<Genome> {
        self.optimiser.members().into_iter().map(|genes| self.genome(genes)).collect()
    }
}
