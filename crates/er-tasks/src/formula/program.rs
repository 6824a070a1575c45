//! Compiled formulas: straight-line instructions over registers of lanes.

use std::collections::HashMap;

use er_lanes::{Lanes, Real, Simd, Wide, dispatch};

use super::Operator;
use super::compile::Common;
use super::names::Names;

type OfTwo = fn(f32, f32) -> f32;

/// Functions that no vector instruction gives exactly, with how many arguments each takes.
pub(super) const SLOW: [(&str, usize, OfTwo); 6] = [
    ("floor", 1, |x, _| x.floor()),
    ("exp", 1, |x, _| libm::expf(x)),
    ("ln", 1, |x, _| libm::logf(x)),
    ("sin", 1, |x, _| libm::sinf(x)),
    ("cos", 1, |x, _| libm::cosf(x)),
    ("pow", 2, libm::powf),
];

#[inline(never)]
fn slow(function: u8, left: &Lanes, right: &Lanes) -> Lanes {
    Lanes(std::array::from_fn(|lane| SLOW[usize::from(function)].2(left[lane], right[lane])))
}

/// When a formula's value is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Timing {
    /// After every step. A run at this timing also feeds `sum`, `mean` and their kin.
    EveryStep,
    /// Only at the end of a trial, so that it costs nothing meanwhile.
    AtEnd,
}

/// Where a formula's result is found.
#[derive(Clone, Copy, Debug)]
pub struct Value(u32);

/// Every instruction has the same form, so that running one takes a single jump.
#[derive(Clone, Copy, Debug)]
struct Instruction {
    operator: Operator,
    operands: [Value; 2],
    target: Value,
}

/// The work of one [`Timing`].
#[derive(Clone, Debug, Default)]
struct Routine {
    /// The signals that are first copied into registers.
    loads: Vec<(usize, Value)>,
    instructions: Vec<Instruction>,
}

/// Any number of formulas over one list of signals.
#[derive(Clone, Debug, Default)]
pub struct Program {
    routines: [Routine; 2],
    registers: Vec<Lanes>,
    /// The registers that gather over a trial, and their values at its start.
    gatherers: Vec<(Value, f32)>,
    step_count: Option<Value>,
    loaded: HashMap<(usize, Timing), Value>,
    pub(super) names: Names,
    pub(super) common: Vec<(Common, Timing, Value)>,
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
            self.registers[register.0 as usize][lane] = start;
        }
    }

    /// What a `lane` has gathered so far.
    pub fn memory(&self, lane: usize) -> Vec<f32> {
        self.gatherers.iter().map(|&(register, _)| self.get(register)[lane]).collect()
    }

    /// Gives a `lane` the [`memory`](Self::memory) of one in an equal program.
    pub fn recall(&mut self, lane: usize, memory: &[f32]) {
        for (&(register, _), &number) in self.gatherers.iter().zip(memory) {
            self.registers[register.0 as usize][lane] = number;
        }
    }

    /// One lane of a `variable` from [`declare`](Self::declare), to read or change.
    pub(crate) fn variable(&mut self, variable: Value, lane: usize) -> &mut f32 {
        &mut self.registers[variable.0 as usize][lane]
    }

    /// Changes every lane of such a `variable`.
    pub fn set(&mut self, variable: Value, lanes: Lanes) {
        self.registers[variable.0 as usize] = lanes;
    }

    /// Brings the formulas of one `timing` up to date.
    pub fn evaluate(&mut self, timing: Timing, signals: &[Lanes]) {
        dispatch!(simd => self.run(simd, timing, signals));
    }

    /// A formula's value, as of the last run at its timing.
    #[inline(always)]
    pub fn get(&self, value: Value) -> &Lanes {
        &self.registers[value.0 as usize]
    }

    /// [`evaluate`](Self::evaluate), for use inside a kernel.
    #[inline(always)]
    pub(crate) fn run<S: Simd>(&mut self, simd: S, timing: Timing, signals: &[Lanes]) {
        let (routine, registers) = (&self.routines[timing as usize], &mut self.registers[..]);
        for &(signal, register) in &routine.loads {
            registers[register.0 as usize].store(signals[signal].load(simd));
        }
        for &Instruction { operator, operands: [Value(a), Value(b)], target: Value(target) } in
            &routine.instructions
        {
            let (left, right) =
                (registers[a as usize].load(simd), registers[b as usize].load(simd));
            let result = match operator {
                Operator::Add => left + right,
                Operator::Subtract => left - right,
                Operator::Multiply => left * right,
                Operator::Divide => left / right,
                // Either NaN gives NaN, so that a faulty fitness is counted and not hidden.
                Operator::Min => Wide::select(left.equals(left), left.lesser(right), left),
                Operator::Max => Wide::select(left.equals(left), left.greater(right), left),
                Operator::Less => left.below(right).number(),
                Operator::AtMost => left.at_most(right).number(),
                Operator::Greater => right.below(left).number(),
                Operator::AtLeast => right.at_most(left).number(),
                Operator::Equal => left.equals(right).number(),
                Operator::Unequal => (!left.equals(right)).number(),
                Operator::And => (is_true(left) & is_true(right)).number(),
                Operator::Or => (is_true(left) | is_true(right)).number(),
                Operator::Copy => left,
                Operator::Negate => -left,
                Operator::Not => (!is_true(left)).number(),
                Operator::Abs => left.abs(),
                Operator::Sqrt => left.sqrt(),
                Operator::Slow(function) => {
                    slow(function, &registers[a as usize], &registers[b as usize]).load(simd)
                }
                Operator::ReplaceIf => {
                    Wide::select(is_true(left), right, registers[target as usize].load(simd))
                }
                Operator::Accumulate => {
                    let (before, term) = (registers[target as usize].load(simd), left + right);
                    let after = before + term;
                    registers[b as usize].store(term - (after - before));
                    after
                }
            };
            registers[target as usize].store(result);
        }
    }

    pub(super) fn size(&self) -> usize {
        self.registers.len()
    }

    pub(super) fn constant(&mut self, number: f32) -> Value {
        self.registers.push(Lanes::splat(number));
        Value(self.registers.len() as u32 - 1)
    }

    /// The signal with this `index`.
    pub(super) fn signal(&mut self, index: usize, timing: Timing) -> Value {
        if let Some(&value) = self.loaded.get(&(index, timing)) {
            return value;
        }
        let value = self.constant(0.0);
        self.routines[timing as usize].loads.push((index, value));
        self.loaded.insert((index, timing), value);
        value
    }

    pub(super) fn emit(
        &mut self,
        timing: Timing,
        operator: Operator,
        operands: [Value; 2],
    ) -> Value {
        let target = self.constant(0.0);
        self.emit_to(target, timing, operator, operands)
    }

    pub(super) fn emit_to(
        &mut self,
        target: Value,
        timing: Timing,
        operator: Operator,
        operands: [Value; 2],
    ) -> Value {
        self.routines[timing as usize].instructions.push(Instruction {
            operator,
            operands,
            target,
        });
        target
    }

    /// A value that begins each trial at `start`, and is combined with `term` at every step.
    pub(super) fn gather(&mut self, operator: Operator, start: f32, term: Value) -> Value {
        let so_far = self.gatherer(start);
        self.emit_to(so_far, Timing::EveryStep, operator, [term, so_far])
    }

    /// The greater of `term` and the share `kept` of this value a step before. It starts at zero.
    pub(super) fn fading_peak(&mut self, term: Value, kept: Value) -> Value {
        let peak = self.gatherer(0.0);
        self.emit_to(peak, Timing::EveryStep, Operator::Multiply, [peak, kept]);
        self.emit_to(peak, Timing::EveryStep, Operator::Max, [term, peak])
    }

    /// How much `term` has risen since the step before, or zero after the first.
    pub(super) fn change(&mut self, term: Value) -> Value {
        let (before, has_begun, one) = (self.gatherer(0.0), self.gatherer(0.0), self.constant(1.0));
        let (rise, change) =
            (self.emit(Timing::EveryStep, Operator::Subtract, [term, before]), self.gatherer(0.0));
        self.emit_to(change, Timing::EveryStep, Operator::ReplaceIf, [has_begun, rise]);
        self.emit_to(before, Timing::EveryStep, Operator::Copy, [term; 2]);
        self.emit_to(has_begun, Timing::EveryStep, Operator::Copy, [one; 2]);
        change
    }

    pub(super) fn sum(&mut self, term: Value) -> Value {
        let (sum, lost) = (self.gatherer(0.0), self.gatherer(0.0));
        self.emit_to(sum, Timing::EveryStep, Operator::Accumulate, [term, lost])
    }

    /// How many steps the trial has had.
    pub(super) fn steps(&mut self) -> Value {
        let count = self.step_count.unwrap_or_else(|| {
            let one = self.constant(1.0);
            self.gather(Operator::Add, 0.0, one)
        });
        *self.step_count.insert(count)
    }

    fn gatherer(&mut self, start: f32) -> Value {
        let register = self.constant(start);
        self.gatherers.push((register, start));
        register
    }
}
