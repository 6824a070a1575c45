//! Learning the order of the behaviours.
//!
//! A stack is worth its mean reward, which either table splits into terms. After an episode,
//!
//! ```text
//! zero order   layers[layer][behaviour] moves towards the mean of (reward if it was in control, else 0)
//! first order  pairs[higher][lower]     moves towards the mean of (reward / how many it suppressed, if the
//!                                       higher was in control and suppressed the lower, else 0)
//! ```
//!
//! for every entry that the stack has. A behaviour that is active alone counts as suppressing itself.

use er_lanes::Stream;

use super::arrangement::{best_assignment, better_order, completed};
use super::{Architect, Outing, Structure};

/// Too small to matter, but in a tie it keeps the order that there is.
const INCUMBENCY: f64 = 1e-12;

impl Architect {
    /// Each entry that an `order` has, as its row and its column.
    fn entries(&self, order: &[usize]) -> Vec<(usize, usize)> {
        let layers = order.iter().copied().enumerate();
        match self.settings.structure {
            Structure::Fixed => Vec::new(),
            Structure::ZeroOrder => layers.collect(),
            Structure::FirstOrder => layers
                .flat_map(|(layer, higher)| {
                    order[layer..].iter().map(move |&lower| (higher, lower))
                })
                .collect(),
        }
    }

    fn structure_values(&mut self) -> &mut [Vec<f64>] {
        let (table, rows) = match self.settings.structure {
            Structure::Fixed => return &mut [],
            Structure::ZeroOrder => (&mut self.knowledge.layers, self.stack.order.len()),
            Structure::FirstOrder => (&mut self.knowledge.pairs, self.toolbox.len()),
        };
        table.resize(rows, vec![0.0; self.toolbox.len()]);
        table
    }

    /// Makes the order that it has seem better by this much, spread over its entries. That is how a meme is passed on.
    pub fn favour(&mut self, bias: f64) {
        let entries = self.entries(&self.stack.order);
        let (values, each) = (self.structure_values(), bias / entries.len() as f64);
        entries.into_iter().for_each(|(row, column)| values[row][column] += each);
    }

    pub(super) fn learn_structure(&mut self, outing: &Outing, stream: &mut Stream) {
        let (structure, rate, entries) =
            (self.settings.structure, self.settings.rate, self.entries(&outing.stack.order));
        let values = self.structure_values();
        for (row, column) in entries {
            let target = if structure == Structure::ZeroOrder {
                outing.credit(column)[1]
            } else {
                outing.mean(outing.pairs[row][column])
            };
            values[row][column] += rate * (target - values[row][column]);
        }
        let (order, knowledge) = (&self.stack.order, &self.knowledge);
        self.stack.order = match structure {
            Structure::Fixed => return,
            Structure::ZeroOrder => {
                let mut values = knowledge.layers.clone();
                values
                    .iter_mut()
                    .zip(order)
                    .for_each(|(row, &behaviour)| row[behaviour] += INCUMBENCY);
                best_assignment(&values)
            }
            Structure::FirstOrder => {
                let starts = [&order[..], &outing.stack.order]
                    .map(|start| completed(start, self.toolbox.len(), stream));
                let [own, other] =
                    starts.map(|start| better_order(&knowledge.pairs, start, order.len()));
                if other.1 > own.1 + INCUMBENCY { other.0 } else { own.0 }
            }
        };
    }
}
