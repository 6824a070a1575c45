//! A network's parts by name: for drawing it, watching it, and cutting pieces out of it.

use std::iter::once;

use crate::{Architecture, Feedback, Wiring};

/// A selector with this bias never wins.
pub(crate) const NEVER: f32 = -1e30;

/// One unit of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// The input with this index.
    Input(usize),
    /// What was fed back from the step before.
    Context(usize),
    /// A hidden layer's index, and the unit's in it.
    Hidden(usize, usize),
    /// The output with this index.
    Output(usize),
    /// An extra output that is only fed back.
    Memory(usize),
    /// An output's index, and that of the module which this would drive it for.
    Driver(usize, usize),
    /// The same, for the unit that bids for that module.
    Selector(usize, usize),
}

/// Something that can be cut out of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lesion {
    /// A hidden or memory unit is no longer heard. An output rests at one half.
    Unit(Unit),
    /// An output's index, and that of a module of it which then never wins.
    Module(usize, usize),
    /// This copy of a gated network leaves every output at one half.
    Copy(usize),
}

impl Architecture {
    /// Its units, layer by layer from the inputs on.
    pub fn layers(&self) -> Vec<Vec<Unit>> {
        let first =
            (0..self.inputs()).map(Unit::Input).chain((0..self.context()).map(Unit::Context));
        let hidden = self
            .hidden
            .iter()
            .enumerate()
            .map(|(layer, &units)| (0..units).map(|at| Unit::Hidden(layer, at)).collect());
        let last = (0..self.last_layer()).map(|at| match self.wiring {
            Wiring::EmergentModular { modules } if at % 2 == 0 => {
                Unit::Driver(at / 2 / modules, at / 2 % modules)
            }
            Wiring::EmergentModular { modules } => {
                Unit::Selector(at / 2 / modules, at / 2 % modules)
            }
            _ if at < self.outputs => Unit::Output(at),
            _ => Unit::Memory(at - self.outputs),
        });
        once(first.collect()).chain(hidden).chain(once(last.collect())).collect()
    }

    /// Where each weight of the first copy goes, in their order: from a unit, or from none for a
    /// bias, to a unit.
    pub fn links(&self) -> impl Iterator<Item = (Option<Unit>, Unit)> + Clone + use<> {
        let (layers, sums) = (self.layers(), self.sums(0));
        (1..layers.len()).flat_map(move |layer| {
            let sources: Vec<_> =
                once(None).chain(layers[layer - 1].iter().copied().map(Some)).collect();
            layers[layer]
                .repeat(if layer == 1 { sums } else { 1 })
                .into_iter()
                .flat_map(move |to| sources.clone().into_iter().map(move |from| (from, to)))
        })
    }

    /// How many choices of a module or a copy it makes in each step.
    pub fn choices(&self) -> usize {
        match self.wiring {
            Wiring::EmergentModular { .. } => self.outputs,
            Wiring::Gated { .. } => 1,
            Wiring::FeedForward | Wiring::Recurrent(_) => 0,
        }
    }

    /// Every piece that it can do without and still run.
    pub fn lesions(&self) -> Vec<Lesion> {
        let of_unit = |unit| match unit {
            Unit::Hidden(..) | Unit::Memory(_) | Unit::Output(_) => Some(Lesion::Unit(unit)),
            Unit::Selector(output, module) if self.last_layer() > 2 * self.outputs => {
                Some(Lesion::Module(output, module))
            }
            _ => None,
        };
        let copies = (0..self.copies()).filter(|_| self.copies() > 1).map(Lesion::Copy);
        self.layers().into_iter().flatten().filter_map(of_unit).chain(copies).collect()
    }

    /// Changes `weights` so that the network lacks a piece.
    pub fn cut(&self, lesion: Lesion, weights: &mut [f32]) {
        let is_heard_as = |from: Unit, cut: Unit| match (from, cut, &self.wiring) {
            (Unit::Context(at), Unit::Memory(own), _) => at == own,
            (
                Unit::Context(at),
                Unit::Hidden(0, own),
                Wiring::Recurrent(Feedback::Hidden | Feedback::Gru | Feedback::Lstm),
            ) => at == own,
            _ => from == cut,
        };
        for (copy, weights) in weights.chunks_mut(self.weight_count() / self.copies()).enumerate() {
            for ((from, to), weight) in self.links().zip(weights) {
                *weight = match lesion {
                    Lesion::Unit(cut @ Unit::Output(_)) if to == cut => 0.0,
                    Lesion::Unit(cut) if from.is_some_and(|from| is_heard_as(from, cut)) => 0.0,
                    Lesion::Module(output, module)
                        if (from, to) == (None, Unit::Selector(output, module)) =>
                    {
                        NEVER
                    }
                    Lesion::Copy(cut) if cut == copy => 0.0,
                    _ => *weight,
                };
            }
        }
    }
}
