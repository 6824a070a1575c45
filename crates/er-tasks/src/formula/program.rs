//! Compiled formulas: straight-line instructions over registers of lanes.

use er_lanes::{Lanes, Real, Simd, Wide, dispatch};

use super::Binary;
use super::compile::Term;

/// When a formula's value is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// After every step. A run at this timing also feeds `sum`, `mean` and their kin.
    EveryStep,
    /// Only at the end of a trial, so that it costs nothing meanwhile.
    AtEnd,
}

/// Where a formula's result is found.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    is_signal: bool,
    index: usize,
}

impl Value {
    pub(super) fn signal(index: usize) -> Self {
        Self { is_signal: true, index }
    }

    fn register(index: usize) -> Self {
        Self { is_signal: false, index }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation {
    Negate(Value),
    Not(Value),
    Abs(Value),
    Sqrt(Value),
    If(Value, Value, Value),
    Binary(Binary, Value, Value),
    /// Kahan's compensated sum, with the register of what rounding has lost. A plain `f32` sum
    /// would be a percent out after a million steps.
    Accumulate {
        term: Value,
        lost: usize,
    },
}

/// Any number of formulas over one list of signals.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// For each [`Timing`], operations and the registers that they write.
    instructions: [Vec<(Operation, usize)>; 2],
    registers: Vec<Lanes>,
    /// The registers that gather over a trial, and their values at its start.
    gatherers: Vec<(usize, f32)>,
    step_count: Option<Value>,
    pub(super) terms: Vec<Term>,
}

/// Whether a value counts as true: any number but zero. NaN is false.
#[inline(always)]
pub fn is_true<R: Real>(value: R) -> R::Mask {
    value.constant(0.0).below(value.abs())
}

impl Program {
    /// Starts a new trial in `lane`.
    pub fn reset(&mut self, lane: usize) {
        for &(register, start) in &self.gatherers {
            self.registers[register][lane] = start;
        }
    }

    /// Brings the formulas of one `timing` up to date.
    pub fn evaluate(&mut self, timing: Timing, signals: &[Lanes]) {
        dispatch!(simd => self.run(simd, timing, signals));
    }

    /// A formula's value, as of the last run at its timing.
    #[inline(always)]
    pub fn get<'a>(&'a self, value: Value, signals: &'a [Lanes]) -> &'a Lanes {
        &(if value.is_signal { signals } else { &self.registers })[value.index]
    }

    /// [`evaluate`](Self::evaluate), for use inside a kernel.
    #[inline(always)]
    pub(crate) fn run<S: Simd>(&mut self, simd: S, timing: Timing, signals: &[Lanes]) {
        for at in 0..self.instructions[timing as usize].len() {
            let (operation, target) = self.instructions[timing as usize][at];
            macro_rules! load {
                ($value:expr) => {
                    self.get($value, signals).load(simd)
                };
            }
            let result = match operation {
                Operation::Negate(value) => -load!(value),
                Operation::Not(value) => (!is_true(load!(value))).number(),
                Operation::Abs(value) => load!(value).abs(),
                Operation::Sqrt(value) => load!(value).sqrt(),
                Operation::If(test, yes, no) => {
                    Wide::select(is_true(load!(test)), load!(yes), load!(no))
                }
                Operation::Binary(operator, left, right) => {
                    apply(operator, load!(left), load!(right))
                }
                Operation::Accumulate { term, lost } => {
                    let before = self.registers[target].load(simd);
                    let term = load!(term) + self.registers[lost].load(simd);
                    let after = before + term;
                    self.registers[lost].store(term - (after - before));
                    after
                }
            };
            self.registers[target].store(result);
        }
    }

    pub(super) fn constant(&mut self, number: f32) -> Value {
        self.registers.push(Lanes::splat(number));
        Value::register(self.registers.len() - 1)
    }

    pub(super) fn emit(&mut self, timing: Timing, operation: Operation) -> Value {
        let target = self.constant(0.0);
        self.instructions[timing as usize].push((operation, target.index));
        target
    }

    /// A value that begins each trial at `start`, and is combined with `term` at every step.
    pub(super) fn gather(&mut self, operator: Binary, start: f32, term: Value) -> Value {
        let so_far = self.gatherer(start);
        self.every_step(Operation::Binary(operator, term, so_far), so_far)
    }

    /// The greater of `term` and the share `kept` of this value a step before. It starts at zero.
    pub(super) fn fading_peak(&mut self, term: Value, kept: Value) -> Value {
        let peak = self.gatherer(0.0);
        self.every_step(Operation::Binary(Binary::Multiply, peak, kept), peak);
        self.every_step(Operation::Binary(Binary::Max, term, peak), peak)
    }

    pub(super) fn sum(&mut self, term: Value) -> Value {
        let (sum, lost) = (self.gatherer(0.0), self.gatherer(0.0).index);
        self.every_step(Operation::Accumulate { term, lost }, sum)
    }

    /// How many steps the trial has had.
    pub(super) fn steps(&mut self) -> Value {
        let count = self.step_count.unwrap_or_else(|| {
            let one = self.constant(1.0);
            self.gather(Binary::Add, 0.0, one)
        });
        *self.step_count.insert(count)
    }

    fn gatherer(&mut self, start: f32) -> Value {
        let register = self.constant(start);
        self.gatherers.push((register.index, start));
        register
    }

    fn every_step(&mut self, operation: Operation, target: Value) -> Value {
        self.instructions[Timing::EveryStep as usize].push((operation, target.index));
        target
    }
}

#[inline(always)]
fn apply<S: Simd>(operator: Binary, left: Wide<S>, right: Wide<S>) -> Wide<S> {
    match operator {
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        Binary::Multiply => left * right,
        Binary::Divide => left / right,
        // Either NaN gives NaN, so that a faulty fitness is counted and not hidden.
        Binary::Min => Wide::select(left.equals(left), left.lesser(right), left),
        Binary::Max => Wide::select(left.equals(left), left.greater(right), left),
        Binary::Less => left.below(right).number(),
        Binary::AtMost => left.at_most(right).number(),
        Binary::Greater => right.below(left).number(),
        Binary::AtLeast => right.at_most(left).number(),
        Binary::Equal => left.equals(right).number(),
        Binary::Unequal => (!left.equals(right)).number(),
        Binary::And => (is_true(left) & is_true(right)).number(),
        Binary::Or => (is_true(left) | is_true(right)).number(),
    }
}
