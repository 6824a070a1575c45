//! One step of a tree, written on a tape. Both branches of a fork are worked out, and one is then chosen.

use std::slice::Iter;

use er_lanes::Real;
use er_lanes::tape::{Tape, Taped, Term};

use super::agent::{results, share};
use super::{Function, Grammar, Node, Tree, TreeAgent};
use crate::agent::REST;

const NO_MOVE: f32 = -1.0;

/// The value of the next expression of `nodes`, and the index of the first move that it reaches.
fn work_out<'a>(nodes: &mut Iter<Node>, inputs: &[Taped<'a>], least: Taped<'a>) -> [Taped<'a>; 2] {
    let none = least.constant(NO_MOVE);
    let function = match nodes.next().copied().unwrap_or(Node::Number(0.0)) {
        Node::Number(number) => return [least.constant(number), none],
        Node::Input(input) => return [inputs[usize::from(input)], none],
        Node::Call(Function::Least) => return [least, none],
        Node::Move(index) => return [least, least.constant(index.into())],
        Node::Call(function) => function,
    };
    let mut next = || work_out(nodes, inputs, least);
    let first = |early: Taped<'a>, late| Taped::select(early.equals(none), late, early);
    let ([a, of_a], [b, of_b]) = (next(), next());
    let [value, of_branch] = match function {
        Function::Do => [b, none],
        Function::IfAtMost => {
            let (holds, yes, no) = (a.at_most(b), next(), next());
            [0, 1].map(|at| Taped::select(holds, yes[at], no[at]))
        }
        _ => [results(a, b)[function as usize], none],
    };
    [value, first(of_a, first(of_b, of_branch))]
}

impl Tree {
    /// The outputs that a [`TreeAgent`] for this `grammar` would give for these `inputs`.
    pub fn record(&self, tape: &Tape, grammar: &Grammar, inputs: &[Term]) -> Vec<Term> {
        let TreeAgent { input_scales, output_scales, moves, .. } = TreeAgent::new(grammar);
        let number = |value| Taped::splat(tape, value);
        let scaled = |(input, [low, span]): (_, [f32; 2])| {
            number(low) + Taped::read(tape, input) * number(span)
        };
        let inputs: Vec<Taped> = inputs.iter().zip(input_scales).map(scaled).collect();
        let least = inputs.iter().fold(number(f32::MAX), |least, input| input.lesser(least));
        let mut nodes = self.nodes.iter();
        let mut next = || work_out(&mut nodes, &inputs, least);
        if moves.is_empty() {
            return output_scales.into_iter().map(|scale| share(scale, next()[0]).term).collect();
        }
        let ([_, made], mut outputs) = (next(), vec![number(REST); output_scales.len()]);
        for (values, index) in moves.iter().zip(0_u16..) {
            let is_made = made.equals(number(index.into()));
            for (output, &value) in outputs.iter_mut().zip(values) {
                *output = Taped::select(is_made, number(value), *output);
            }
        }
        outputs.into_iter().map(|output| output.term).collect()
    }
}
