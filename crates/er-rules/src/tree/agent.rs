//! Running a tree. It is compiled to instructions over registers, so that a leaf costs nothing and a
//! branch that is not taken is jumped over.

use er_lanes::Real;

use super::{Function, Grammar, Node, Tree};
use crate::agent::REST;
use crate::{Agent, Word};

type Register = u32;

#[derive(Clone, Copy, Debug)]
enum Instruction {
    /// `function` is one of the first six.
    Work {
        function: Function,
        operands: [Register; 2],
        target: Register,
    },
    /// Goes on from instruction `to`, unless the first operand is at most the second.
    Unless {
        operands: [Register; 2],
        to: u32,
    },
    /// Ends a branch, with its value.
    Leave {
        value: Register,
        target: Register,
        to: u32,
    },
    Move(u16),
}

/// A word's scale, as its low end and its span.
type Scale = [f32; 2];

/// Runs a [`Tree`]. If there are moves, inspecting it gives the index of the one that it made, or NaN
/// if it reached none.
#[derive(Clone, Debug)]
pub struct TreeAgent {
    pub(super) input_scales: Vec<Scale>,
    pub(super) output_scales: Vec<Scale>,
    /// The outputs of each move.
    pub(super) moves: Vec<Vec<f32>>,
    code: Vec<Instruction>,
    /// The inputs, the least of them, and then numbers and results.
    registers: Vec<f32>,
    /// Where each expression leaves its value.
    results: Vec<Register>,
    made: Option<u16>,
    outputs: Vec<f32>,
}

pub(super) fn share<R: Real>([low, span]: Scale, value: R) -> R {
    ((value - value.constant(low)) / value.constant(span)).within(0.0, 1.0)
}

/// What each of the first six functions makes of two operands.
#[inline(always)]
pub(super) fn results<R: Real>(a: R, b: R) -> [R; 6] {
    let quotient = R::select(b.equals(b.constant(0.0)), b.constant(1.0), a / b);
    [a + b, a - b, a * b, quotient, a.lesser(b), a.greater(b)]
}

impl TreeAgent {
    /// An agent with no tree yet, for a sound `grammar`.
    pub fn new(grammar: &Grammar) -> Self {
        let scales = |words: &[Word]| -> Vec<Scale> {
            words
                .iter()
                .map(|&Word { scale: [low, high], .. }| [low as f32, (high - low) as f32])
                .collect()
        };
        let (inputs, outputs) =
            (scales(&grammar.vocabulary.inputs), scales(&grammar.vocabulary.outputs));
        let shares = |values: &[f64]| {
            outputs.iter().zip(values).map(|(&scale, &it)| share(scale, it as f32)).collect()
        };
        Self {
            moves: grammar.moves.iter().map(|it| shares(&it.outputs)).collect(),
            code: Vec::new(),
            registers: vec![0.0; inputs.len() + 1],
            results: Vec::new(),
            made: None,
            outputs: vec![REST; outputs.len()],
            input_scales: inputs,
            output_scales: outputs,
        }
    }

    fn register(&mut self, value: f32) -> Register {
        self.registers.push(value);
        self.registers.len() as Register - 1
    }

    /// Compiles the next expression of `nodes`, and says where its value will be.
    fn compile(&mut self, nodes: &mut std::slice::Iter<Node>) -> Register {
        let function = match nodes.next().copied().unwrap_or(Node::Number(0.0)) {
            Node::Number(number) => return self.register(number),
            Node::Input(input) => return input.into(),
            Node::Call(Function::Least) => return self.input_scales.len() as Register,
            Node::Move(index) => {
                self.code.push(Instruction::Move(index));
                return 0;
            }
            Node::Call(function) => function,
        };
        let operands = [self.compile(nodes), self.compile(nodes)];
        if function == Function::Do {
            return operands[1];
        }
        let target = self.register(0.0);
        if function != Function::IfAtMost {
            self.code.push(Instruction::Work { function, operands, target });
            return target;
        }
        // The jumps are filled in once it is known where they land.
        let fork = self.code.len();
        self.code.push(Instruction::Move(0));
        let branches = [(); 2].map(|()| {
            let value = self.compile(nodes);
            self.code.push(Instruction::Move(0));
            (self.code.len() - 1, value)
        });
        self.code[fork] = Instruction::Unless { operands, to: branches[0].0 as u32 + 1 };
        for (end, value) in branches {
            self.code[end] = Instruction::Leave { value, target, to: branches[1].0 as u32 + 1 };
        }
        target
    }

    /// The first move that it reaches, if any.
    #[inline]
    fn run(&mut self) -> Option<u16> {
        let (registers, mut next) = (&mut self.registers[..], 0);
        loop {
            let instruction = *self.code.get(next)?;
            next += 1;
            match instruction {
                Instruction::Work { function, operands, target } => {
                    let [a, b] = operands.map(|operand| registers[operand as usize]);
                    // Working out all six costs less than a jump to one, which would be mispredicted.
                    registers[target as usize] = results(a, b)[function as usize];
                }
                Instruction::Unless { operands: [a, b], to } => {
                    next = if registers[a as usize] <= registers[b as usize] {
                        next
                    } else {
                        to as usize
                    };
                }
                Instruction::Leave { value, target, to } => {
                    (registers[target as usize], next) = (registers[value as usize], to as usize);
                }
                Instruction::Move(index) => return Some(index),
            }
        }
    }
}

impl Agent for TreeAgent {
    type Genome = Tree;

    fn load(&mut self, tree: &Tree) {
        self.code.clear();
        self.results.clear();
        self.registers.truncate(self.input_scales.len() + 1);
        let mut nodes = tree.nodes.iter();
        while nodes.len() > 0 {
            let result = self.compile(&mut nodes);
            self.results.push(result);
        }
    }

    #[inline]
    fn respond(&mut self, inputs: &[f32]) -> &[f32] {
        assert_eq!(inputs.len(), self.input_scales.len(), "give one input for each word");
        let mut least = f32::MAX;
        for ((register, input), [low, span]) in
            self.registers.iter_mut().zip(inputs).zip(&self.input_scales)
        {
            *register = low + input * span;
            least = register.lesser(least);
        }
        self.registers[inputs.len()] = least;
        self.made = self.run();
        if let Some(index) = self.made {
            return &self.moves[usize::from(index)];
        }
        if self.moves.is_empty() {
            for ((output, &result), &scale) in
                self.outputs.iter_mut().zip(&self.results).zip(&self.output_scales)
            {
                *output = share(scale, self.registers[result as usize]);
            }
        }
        &self.outputs
    }

    fn inspect(&self, values: &mut Vec<f32>) {
        if !self.moves.is_empty() {
            values.push(self.made.map_or(f32::NAN, f32::from));
        }
    }
}
