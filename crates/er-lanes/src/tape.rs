//! Arithmetic that is written down in place of being done.
//!
//! Code that is generic over [`Real`], run on [`Taped`] numbers, leaves a straight line of operations. Printed in another
//! language, those give the same bits.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use crate::Real;

/// Where a number or a truth comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    /// It is known.
    Constant(f32),
    /// The input with this index.
    Input(usize),
    /// The cell of memory with this index, as the last step left it.
    Memory(usize),
    /// The operation with this index.
    Result(usize),
}

impl Default for Term {
    fn default() -> Self {
        Self::Constant(0.0)
    }
}

/// What an [`Operation`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are those of `Real` and its masks")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    Sqrt,
    Below,
    AtMost,
    Equals,
    And,
    Or,
    Not,
    Select,
}

/// An operator, and its operands in order.
pub type Operation = (Operator, Vec<Term>);

/// The operations so far, and what each cell of memory starts at.
#[derive(Debug, Default)]
pub struct Tape {
    operations: RefCell<Vec<Operation>>,
    memory: RefCell<Vec<(f32, Term)>>,
}

/// One step of a controller, written down.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// Each uses only earlier ones.
    pub operations: Vec<Operation>,
    /// What each cell of memory starts at, and what it becomes.
    pub memory: Vec<(f32, Term)>,
    /// What it gives.
    pub outputs: Vec<Term>,
}

/// A number on a tape, or as a mask, a truth.
#[derive(Clone, Copy, Debug)]
pub struct Taped<'a> {
    tape: &'a Tape,
    /// Where it comes from.
    pub term: Term,
}

impl Tape {
    /// A new cell of memory, which is `first` after a reset. It keeps that until it is told to [`remember`](Self::remember).
    pub fn cell(&self, first: f32) -> Term {
        let mut memory = self.memory.borrow_mut();
        let cell = Term::Memory(memory.len());
        memory.push((first, cell));
        cell
    }

    /// Makes `value` what a `cell` is in the next step.
    pub fn remember(&self, cell: Term, value: Term) {
        if let Term::Memory(index) = cell {
            self.memory.borrow_mut()[index].1 = value;
        }
    }

    /// Its memory, these `outputs`, and only the operations that those need.
    pub fn finish(self, mut outputs: Vec<Term>) -> Recording {
        let (all, mut memory) = (self.operations.into_inner(), self.memory.into_inner());
        let (mut is_needed, mut places) = (vec![false; all.len()], vec![0; all.len()]);
        let result = |term: &Term| if let Term::Result(index) = *term { Some(index) } else { None };
        let ends = outputs.iter().chain(memory.iter().map(|cell| &cell.1));
        ends.filter_map(result).for_each(|index| is_needed[index] = true);
        for (index, (_, operands)) in all.iter().enumerate().rev() {
            if is_needed[index] {
                operands.iter().filter_map(result).for_each(|index| is_needed[index] = true);
            }
        }
        let mut operations = Vec::new();
        for (index, operation) in all.into_iter().enumerate().filter(|(index, _)| is_needed[*index])
        {
            places[index] = operations.len();
            operations.push(operation);
        }
        let operands = operations.iter_mut().flat_map(|operation| &mut operation.1);
        for term in operands.chain(&mut outputs).chain(memory.iter_mut().map(|cell| &mut cell.1)) {
            *term = result(term).map_or(*term, |index| Term::Result(places[index]));
        }
        Recording { operations, memory, outputs }
    }
}

impl Taped<'_> {
    fn note(self, operator: Operator, others: &[Self]) -> Self {
        let mut operations = self.tape.operations.borrow_mut();
        operations.push((operator, [self].iter().chain(others).map(|it| it.term).collect()));
        Self { term: Term::Result(operations.len() - 1), ..self }
    }
}

macro_rules! binary {
    ($($name:ident $method:ident $operator:ident),*) => {$(
        impl $name for Taped<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.note(Operator::$operator, &[other])
            }
        }

        impl $name<f32> for Taped<'_> {
            type Output = Self;

            fn $method(self, other: f32) -> Self {
                self.$method(self.constant(other))
            }
        }
    )*};
}
binary!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, BitAnd bitand And, BitOr bitor Or);

impl Neg for Taped<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.note(Operator::Negate, &[])
    }
}

impl Not for Taped<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.note(Operator::Not, &[])
    }
}

impl<'a> Real for Taped<'a> {
    type Mask = Self;
    type Cell = Term;
    type Token = &'a Tape;

    fn token(self) -> &'a Tape {
        self.tape
    }

    fn splat(tape: &'a Tape, value: f32) -> Self {
        Self { tape, term: Term::Constant(value) }
    }

    fn read(tape: &'a Tape, &term: &Term) -> Self {
        Self { tape, term }
    }

    fn write(self, cell: &mut Term) {
        *cell = self.term;
    }

    fn abs(self) -> Self {
        self.note(Operator::Abs, &[])
    }

    fn sqrt(self) -> Self {
        self.note(Operator::Sqrt, &[])
    }

    fn below(self, other: Self) -> Self {
        self.note(Operator::Below, &[other])
    }

    fn at_most(self, other: Self) -> Self {
        self.note(Operator::AtMost, &[other])
    }

    fn equals(self, other: Self) -> Self {
        self.note(Operator::Equals, &[other])
    }

    fn select(mask: Self, yes: Self, no: Self) -> Self {
        mask.note(Operator::Select, &[yes, no])
    }

    /// It cannot know, so nothing may be skipped.
    fn any(_mask: Self) -> bool {
        true
    }
}
