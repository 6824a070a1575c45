//! A network of layers as an ONNX model, for any number of robots at once.
//!
//! Its logistic is our own, taped, since the exact one would differ from the simulator by more than rounding does.

use er_lanes::Real;
use er_lanes::maths::logistic;
use er_lanes::setting::BadSetting;
use er_lanes::tape::{Operator, Tape, Taped, Term};
use er_neuro::{Feedback, Wiring};
use prost::Message;

use super::protos::{Attribute, Graph, Model, Node, OperatorSet, Tensor, Value};
use crate::Design;

/// A graph under way. A tensor goes by its name, and has a row for each robot.
struct Builder<'a> {
    graph: Graph,
    /// Those that no layer has yet taken.
    weights: &'a [f32],
}

impl Builder<'_> {
    fn node(&mut self, operator: &str, inputs: &[&str], attributes: &[(&str, i64)]) -> String {
        let output = format!("{}_{}", operator.to_lowercase(), self.graph.nodes.len());
        self.graph.nodes.push(Node {
            inputs: inputs.iter().map(|&name| name.to_owned()).collect(),
            outputs: vec![output.clone()],
            operator: operator.to_owned(),
            attributes: attributes
                .iter()
                .map(|&(name, value)| Attribute::whole(name, value))
                .collect(),
        });
        output
    }

    fn apply(&mut self, operator: &str, inputs: &[&str]) -> String {
        self.node(operator, inputs, &[])
    }

    fn constant(&mut self, tensor: Tensor) -> String {
        let name = format!("constant_{}", self.graph.constants.len());
        self.graph.constants.push(Tensor { name: name.clone(), ..tensor });
        name
    }

    fn number(&mut self, value: f32) -> String {
        self.constant(Tensor::of(&[], vec![value]))
    }

    fn columns(&mut self, of: &str, indices: impl Iterator<Item = usize>) -> String {
        let indices = self.constant(Tensor::indices(indices));
        self.node("Gather", &[of, &indices], &[("axis", 1)])
    }

    fn join(&mut self, parts: &[&str]) -> String {
        self.node("Concat", parts, &[("axis", 1)])
    }

    /// The weighted sums of this many `units`, each of which hears `width` `sources`.
    fn weigh(&mut self, sources: &str, width: usize, units: usize) -> String {
        let rows =
            self.weights.split_off(..units * (width + 1)).unwrap_or_default().chunks(width + 1);
        let biases = self.constant(Tensor::of(&[units], rows.clone().map(|row| row[0]).collect()));
        let matrix = self.constant(Tensor::of(
            &[units, width],
            rows.flat_map(|row| &row[1..]).copied().collect(),
        ));
        self.node("Gemm", &[sources, &matrix, &biases], &[("transB", 1)])
    }

    /// Applies a taped `function` to each element.
    fn map(&mut self, of: &str, function: fn(Taped) -> Taped) -> String {
        let (tape, mut results) = (Tape::default(), Vec::<String>::new());
        let mut result = Term::default();
        function(Taped::read(&tape, &Term::Input(0))).write(&mut result);
        for (operator, operands) in tape.finish(vec![result]).operations {
            let name = |term: &Term| match *term {
                Term::Constant(value) => self.number(value),
                Term::Result(at) => results[at].clone(),
                _ => of.to_owned(),
            };
            let operands: Vec<_> = operands.iter().map(name).collect();
            let operator = match operator {
                Operator::Add => "Add",
                Operator::Multiply => "Mul",
                Operator::Divide => "Div",
                Operator::Below => "Less",
                Operator::Select => "Where",
                other => unreachable!("no activation needs {other:?}"),
            };
            results.push(
                self.apply(operator, &operands.iter().map(String::as_str).collect::<Vec<_>>()),
            );
        }
        results.pop().unwrap_or_default()
    }

    fn layer(
        &mut self,
        sources: &str,
        width: usize,
        units: usize,
        function: fn(Taped) -> Taped,
    ) -> String {
        let sums = self.weigh(sources, width, units);
        self.map(&sums, function)
    }

    /// The sums of a `last` layer after these `hidden` ones, and the activities of the first of those.
    fn layers(
        &mut self,
        sources: &str,
        mut width: usize,
        hidden: &[usize],
        last: usize,
    ) -> [String; 2] {
        let mut layers = vec![sources.to_owned()];
        for &units in hidden {
            layers.push(self.layer(
                &layers[layers.len() - 1],
                std::mem::replace(&mut width, units),
                units,
                squash,
            ));
        }
        [
            self.weigh(&layers[layers.len() - 1], width, last),
            layers.swap_remove(hidden.len().min(1)),
        ]
    }

    /// A first layer with gates, of this `size`: its activities, and all that it remembers.
    fn gated_layer(
        &mut self,
        inputs: &str,
        width: usize,
        size: usize,
        feedback: Feedback,
    ) -> [String; 2] {
        let before = self.columns("memory", 0..size);
        let (sources, width) = (self.join(&[inputs, &before]), width + size);
        let [first, second] = [(); 2].map(|()| self.layer(&sources, width, size, squash));
        if feedback == Feedback::Gru {
            let heard = self.apply("Mul", &[&before, &first]);
            let sources = self.join(&[inputs, &heard]);
            let new = self.layer(&sources, width, size, tanh);
            let gap = self.apply("Sub", &[&before, &new]);
            let kept = self.apply("Mul", &[&second, &gap]);
            let units = self.apply("Add", &[&new, &kept]);
            return [units.clone(), units];
        }
        let (new, output) =
            (self.layer(&sources, width, size, tanh), self.layer(&sources, width, size, squash));
        let cells = self.columns("memory", size..2 * size);
        let (kept, added) =
            (self.apply("Mul", &[&second, &cells]), self.apply("Mul", &[&first, &new]));
        let cells = self.apply("Add", &[&kept, &added]);
        let shown = self.map(&cells, tanh);
        let units = self.apply("Mul", &[&output, &shown]);
        [units.clone(), self.join(&[&units, &cells])]
    }

    /// The higher of two bids, and the value that goes with it. The first wins a tie.
    fn contest(
        &mut self,
        [highest, result]: [String; 2],
        [bid, value]: [String; 2],
    ) -> [String; 2] {
        let wins = self.apply("Less", &[&highest, &bid]);
        [
            self.apply("Where", &[&wins, &bid, &highest]),
            self.apply("Where", &[&wins, &value, &result]),
        ]
    }

    fn give(&mut self, name: &str, tensor: &str, width: usize) {
        self.apply("Identity", &[tensor]);
        self.graph
            .nodes
            .last_mut()
            .into_iter()
            .for_each(|node| node.outputs = vec![name.to_owned()]);
        self.graph.outputs.push(Value::rows(name, width));
    }
}

fn squash(sum: Taped) -> Taped {
    logistic(sum)
}

fn tanh(sum: Taped) -> Taped {
    er_lanes::maths::tanh(sum)
}

pub(super) fn model(
    design: &Design,
    weights: &[f32],
    notes: &[String],
) -> Result<Vec<u8>, BadSetting> {
    let cause = || {
        format!(
            "ONNX cannot hold a {}, but only a network of layers with inputs; try C or Rust",
            design.form.noun()
        )
    };
    let shape = design
        .form
        .network()
        .filter(|it| it.inputs() > 0)
        .ok_or_else(|| BadSetting::new("", cause()))?;
    let (width, hidden, outputs, memory) =
        (shape.inputs(), &shape.hidden[..], shape.outputs, shape.memory());
    let mut it =
        Builder { graph: Graph { name: "controller".to_owned(), ..Graph::default() }, weights };
    it.graph.inputs.extend(
        [("inputs", width), ("memory", memory)]
            .into_iter()
            .filter(|it| it.1 > 0)
            .map(|(name, width)| Value::rows(name, width)),
    );
    let gains = it.constant(Tensor::of(&[width], shape.gains.clone()));
    let inputs = it.apply("Mul", &["inputs", &gains]);
    let (sums, remembered) = match shape.wiring {
        Wiring::FeedForward => (it.layers(&inputs, width, hidden, outputs)[0].clone(), None),
        Wiring::Recurrent(feedback @ (Feedback::Gru | Feedback::Lstm)) => {
            let [units, remembered] = it.gated_layer(&inputs, width, hidden[0], feedback);
            (it.layers(&units, hidden[0], &hidden[1..], outputs)[0].clone(), Some(remembered))
        }
        Wiring::Recurrent(feedback) => {
            let (sources, last) = (
                it.join(&[&inputs, "memory"]),
                outputs + if let Feedback::Memory(units) = feedback { units } else { 0 },
            );
            let [sums, mut remembered] = it.layers(&sources, width + memory, hidden, last);
            if feedback != Feedback::Hidden {
                let own = it.columns(&sums, last - memory..last);
                remembered = it.map(&own, squash);
            }
            (it.columns(&sums, 0..outputs), Some(remembered))
        }
        Wiring::EmergentModular { modules } => {
            let [sums, _] = it.layers(&inputs, width, hidden, 2 * modules * outputs);
            let each = |module| {
                [1, 0].map(|part| {
                    it.columns(
                        &sums,
                        (0..outputs).map(|output| 2 * (output * modules + module) + part),
                    )
                })
            };
            let rivals: Vec<_> = (0..modules).map(each).collect();
            (
                rivals.into_iter().reduce(|best, next| it.contest(best, next)).unwrap_or_default()
                    [1]
                .clone(),
                None,
            )
        }
        Wiring::Gated { ref gates } => {
            let mut copies: Vec<_> = (0..1 << gates.len())
                .map(|_| it.layers(&inputs, width, hidden, outputs)[0].clone())
                .collect();
            for &gate in gates {
                let (half, reading) = (it.number(0.5), it.columns("inputs", gate..gate + 1));
                let is_open = it.apply("Less", &[&half, &reading]);
                copies = copies
                    .chunks(2)
                    .map(|pair| it.apply("Where", &[&is_open, &pair[1], &pair[0]]))
                    .collect();
            }
            (copies.remove(0), None)
        }
    };
    let activities = it.map(&sums, squash);
    it.give("outputs", &activities, outputs);
    remembered.iter().for_each(|tensor| it.give("next_memory", tensor, memory));
    let model = Model {
        format: 8,
        producer: "er".to_owned(),
        notes: notes.join("\n"),
        graph: Some(it.graph),
        operators: vec![OperatorSet { version: 17 }],
    };
    Ok(model.encode_to_vec())
}
