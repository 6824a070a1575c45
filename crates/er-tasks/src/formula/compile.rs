//! [`Expression`] to instructions.

use er_lanes::setting::{BadSetting, require};

use super::program::{Operation, Program, Timing, Value};
use super::{Binary, Expression, Formula};

/// Each function, with the fewest and the most arguments that it takes.
const FUNCTIONS: &[(&str, usize, usize)] = &[
    ("abs", 1, 1),
    ("sqrt", 1, 1),
    ("min", 2, usize::MAX),
    ("max", 2, usize::MAX),
    ("if", 3, 3),
    ("sum", 1, 1),
    ("mean", 1, 1),
    ("lowest", 1, 1),
    ("highest", 1, 1),
    ("ever", 1, 1),
    ("recent", 2, 2),
];

type Signals<'a> = dyn FnMut(&str) -> Result<usize, BadSetting> + 'a;

/// A named formula, and its value at each [`Timing`] for which it has been compiled.
#[derive(Clone, Debug)]
pub(super) struct Term {
    name: String,
    expression: Expression,
    values: [Option<Value>; 2],
}

impl Program {
    /// Adds a formula, whose value is up to date after each run at this `timing`. `signals` gives
    /// the index of a name among the signals that runs are given.
    pub fn add(
        &mut self,
        formula: &Formula,
        timing: Timing,
        signals: &mut Signals,
    ) -> Result<Value, BadSetting> {
        self.compile(&formula.0, timing, signals)
    }

    /// Adds a formula as [`add`](Self::add) does at the end of a trial, and lets later formulas
    /// use it by `name`. It cannot itself use such names.
    pub fn define(
        &mut self,
        name: &str,
        formula: &Formula,
        signals: &mut Signals,
    ) -> Result<Value, BadSetting> {
        let is_that_signal = formula.0 == Expression::Signal(name.to_owned());
        require(
            is_that_signal || signals(name).is_err(),
            "",
            "a signal has this name; choose another",
        )?;
        let value = self.without_terms(&formula.0, Timing::AtEnd, signals)?;
        let term = Term {
            name: name.to_owned(),
            expression: formula.0.clone(),
            values: [None, Some(value)],
        };
        self.terms.push(term);
        Ok(value)
    }

    fn without_terms(
        &mut self,
        expression: &Expression,
        timing: Timing,
        signals: &mut Signals,
    ) -> Result<Value, BadSetting> {
        let terms = std::mem::take(&mut self.terms);
        let value = self.compile(expression, timing, signals);
        self.terms = terms;
        value
    }

    fn look_up(
        &mut self,
        name: &str,
        timing: Timing,
        signals: &mut Signals,
    ) -> Result<Value, BadSetting> {
        let fault = match signals(name) {
            Ok(index) => return Ok(Value::signal(index)),
            Err(fault) => fault,
        };
        let Some(at) = self.terms.iter().position(|term| term.name == name) else {
            if fault.choices.is_empty() {
                return Err(fault);
            }
            let terms = self
                .terms
                .iter()
                .map(|term| &term.name)
                .filter(|term| !fault.choices.contains(term));
            return Err(BadSetting::unknown("", "signal", name, fault.choices.iter().chain(terms)));
        };
        let value = match self.terms[at].values[timing as usize] {
            Some(value) => value,
            None => self.without_terms(&self.terms[at].expression.clone(), timing, signals)?,
        };
        Ok(*self.terms[at].values[timing as usize].insert(value))
    }

    fn compile(
        &mut self,
        expression: &Expression,
        timing: Timing,
        signals: &mut Signals,
    ) -> Result<Value, BadSetting> {
        let operation = match expression {
            Expression::Number(number) => return Ok(self.constant(*number)),
            Expression::Signal(name) => return self.look_up(name, timing, signals),
            Expression::Call(name, arguments) => {
                return self.call(name, arguments, timing, signals);
            }
            Expression::Chain(first, rest) => {
                let mut left = self.compile(first, timing, signals)?;
                for (operator, right) in rest {
                    let right = self.compile(right, timing, signals)?;
                    left = self.emit(timing, Operation::Binary(*operator, left, right));
                }
                return Ok(left);
            }
            Expression::Negate(inner) => Operation::Negate(self.compile(inner, timing, signals)?),
            Expression::Not(inner) => Operation::Not(self.compile(inner, timing, signals)?),
        };
        Ok(self.emit(timing, operation))
    }

    fn call(
        &mut self,
        name: &str,
        arguments: &[Expression],
        timing: Timing,
        signals: &mut Signals,
    ) -> Result<Value, BadSetting> {
        check_call(name, arguments.len())?;
        let gathers = ["sum", "mean", "lowest", "highest", "ever", "recent"].contains(&name);
        let inner_timing = if gathers { Timing::EveryStep } else { timing };
        let values = arguments.iter().map(|argument| self.compile(argument, inner_timing, signals));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let first = values[0];
        Ok(match name {
            "abs" => self.emit(timing, Operation::Abs(first)),
            "sqrt" => self.emit(timing, Operation::Sqrt(first)),
            "if" => self.emit(timing, Operation::If(first, values[1], values[2])),
            "min" | "max" => {
                let operator = if name == "min" { Binary::Min } else { Binary::Max };
                let combine =
                    |left, &right| self.emit(timing, Operation::Binary(operator, left, right));
                values[1..].iter().fold(first, combine)
            }
            "lowest" => self.gather(Binary::Min, f32::INFINITY, first),
            "highest" => self.gather(Binary::Max, f32::NEG_INFINITY, first),
            "ever" => self.gather(Binary::Or, 0.0, first),
            "recent" => self.fading_peak(first, values[1]),
            "sum" => self.sum(first),
            _ => {
                let (sum, steps) = (self.sum(first), self.steps());
                self.emit(timing, Operation::Binary(Binary::Divide, sum, steps))
            }
        })
    }
}

fn check_call(name: &str, arguments: usize) -> Result<(), BadSetting> {
    let Some(&(_, fewest, most)) = FUNCTIONS.iter().find(|function| function.0 == name) else {
        return Err(BadSetting::unknown(
            "",
            "function",
            name,
            FUNCTIONS.iter().map(|function| function.0),
        ));
    };
    if (fewest..=most).contains(&arguments) {
        return Ok(());
    }
    let cause = match name {
        "min" | "max" => {
            format!("`{name}` compares two or more values; over a trial, use `lowest` or `highest`")
        }
        "recent" => "`recent` takes a value, and the share of it that is kept each step".to_owned(),
        "if" => "`if` takes a condition and two values".to_owned(),
        _ => format!("`{name}` takes one value, not {arguments}"),
    };
    Err(BadSetting::new("", cause))
}
