//! [`Expression`] to instructions.

use er_lanes::setting::{BadSetting, require};

use super::names::Signals;
use super::program::{Program, SLOW, Timing, Value};
use super::{Expression, Formula, Operator};

/// Each function, with the fewest and the most arguments that it takes.
const FUNCTIONS: &[(&str, usize, usize)] = &[
    ("abs", 1, 1),
    ("sqrt", 1, 1),
    ("hypot", 2, 2),
    ("min", 2, usize::MAX),
    ("max", 2, usize::MAX),
    ("if", 3, 3),
    ("sum", 1, 1),
    ("mean", 1, 1),
    ("lowest", 1, 1),
    ("highest", 1, 1),
    ("ever", 1, 1),
    ("recent", 2, 2),
    ("change", 1, 1),
    ("average", 1, 2),
    ("total", 1, 2),
    ("least", 1, 2),
    ("most", 1, 2),
];
/// The functions that gather over a trial's steps, and those that gather across robots.
const OVER_TIME: [&str; 7] = ["sum", "mean", "lowest", "highest", "ever", "recent", "change"];
const ACROSS: [&str; 4] = ["average", "total", "least", "most"];
/// A formula is compiled once for each robot, and each operation needs 64 bytes in each thread.
const MOST_OPERATIONS: usize = 1_000_000;

/// Where in a formula the compiler is.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub timing: Timing,
    /// Whose signals are meant.
    pub robot: Option<usize>,
    pub is_in_term: bool,
}

impl Context {
    pub fn new(timing: Timing, robot: Option<usize>) -> Self {
        Self { timing, robot, is_in_term: false }
    }
}

/// What is the same for every robot, and so need be worked out only once.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Common {
    Mean(Vec<usize>),
    Across(Expression),
}

impl Program {
    /// Adds a formula, whose value is up to date after each run at this `timing`.
    pub fn add(
        &mut self,
        formula: &Formula,
        timing: Timing,
        signals: &mut dyn Signals,
    ) -> Result<Value, BadSetting> {
        self.compile(&formula.0, Context::new(timing, None), signals)
    }

    /// Adds a formula over the signals of one `robot`, or of all. It keeps its value from one step
    /// to the next, even if it is just a variable that changes meanwhile.
    pub(crate) fn add_held(
        &mut self,
        formula: &Formula,
        robot: Option<usize>,
        signals: &mut dyn Signals,
    ) -> Result<Value, BadSetting> {
        let value = self.compile(&formula.0, Context::new(Timing::EveryStep, robot), signals)?;
        Ok(self.emit(Timing::EveryStep, Operator::Copy, [value; 2]))
    }

    pub(super) fn compile(
        &mut self,
        expression: &Expression,
        context: Context,
        signals: &mut dyn Signals,
    ) -> Result<Value, BadSetting> {
        let cause = format_args!(
            "with this many robots, the formulas pass the limit of {MOST_OPERATIONS} operations"
        );
        require(self.size() <= MOST_OPERATIONS, "", cause)?;
        let (operator, inner) = match expression {
            Expression::Number(number) => return Ok(self.constant(*number)),
            Expression::Signal(name) => return self.look_up(name, context, signals),
            Expression::Call(name, arguments) => {
                check_call(name, arguments.len())?;
                if !ACROSS.contains(&name.as_str()) {
                    return self.call(name, arguments, context, signals);
                }
                let across = |program: &mut Self| program.across(name, arguments, context, signals);
                return self.once(Common::Across(expression.clone()), context.timing, across);
            }
            Expression::Chain(first, rest) => {
                let mut left = self.compile(first, context, signals)?;
                for (operator, right) in rest {
                    let right = self.compile(right, context, signals)?;
                    left = self.emit(context.timing, *operator, [left, right]);
                }
                return Ok(left);
            }
            Expression::Negate(inner) => (Operator::Negate, inner),
            Expression::Not(inner) => (Operator::Not, inner),
        };
        let inner = self.compile(inner, context, signals)?;
        Ok(self.emit(context.timing, operator, [inner; 2]))
    }

    fn call(
        &mut self,
        name: &str,
        arguments: &[Expression],
        context: Context,
        signals: &mut dyn Signals,
    ) -> Result<Value, BadSetting> {
        let timing = context.timing;
        let inner = if OVER_TIME.contains(&name) {
            Context { timing: Timing::EveryStep, ..context }
        } else {
            context
        };
        let values = arguments.iter().map(|argument| self.compile(argument, inner, signals));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let first = values[0];
        if let Some(function) = SLOW.iter().position(|slow| slow.0 == name) {
            return Ok(self.emit(
                timing,
                Operator::Slow(function as u8),
                [first, values[values.len() - 1]],
            ));
        }
        Ok(match name {
            "hypot" => {
                let squares =
                    [first, values[1]].map(|side| self.emit(timing, Operator::Multiply, [side; 2]));
                let sum = self.emit(timing, Operator::Add, squares);
                self.emit(timing, Operator::Sqrt, [sum; 2])
            }
            "abs" => self.emit(timing, Operator::Abs, [first; 2]),
            "sqrt" => self.emit(timing, Operator::Sqrt, [first; 2]),
            "if" => {
                let result = self.emit(timing, Operator::Copy, [values[2]; 2]);
                self.emit_to(result, timing, Operator::ReplaceIf, [first, values[1]])
            }
            "min" => self.fold(Operator::Min, &values, timing),
            "max" => self.fold(Operator::Max, &values, timing),
            "lowest" => self.gather(Operator::Min, f32::INFINITY, first),
            "highest" => self.gather(Operator::Max, f32::NEG_INFINITY, first),
            "ever" => self.gather(Operator::Or, 0.0, first),
            "recent" => self.fading_peak(first, values[1]),
            "change" => self.change(first),
            "sum" => self.sum(first),
            _ => {
                let (sum, steps) = (self.sum(first), self.steps());
                self.emit(timing, Operator::Divide, [sum, steps])
            }
        })
    }

    fn across(
        &mut self,
        name: &str,
        arguments: &[Expression],
        context: Context,
        signals: &mut dyn Signals,
    ) -> Result<Value, BadSetting> {
        let (team, value) = match arguments {
            [value] => (None, value),
            [Expression::Signal(team), value] => (Some(team.as_str()), value),
            _ => {
                return Err(BadSetting::new(
                    "",
                    format!("the first of `{name}`'s two values must name a team"),
                ));
            }
        };
        let robots = signals.robots(team)?;
        let of_each = robots
            .map(|robot| self.compile(value, Context { robot: Some(robot), ..context }, signals));
        let values = of_each.collect::<Result<Vec<_>, _>>()?;
        Ok(match name {
            "total" => self.fold(Operator::Add, &values, context.timing),
            "least" => self.fold(Operator::Min, &values, context.timing),
            "most" => self.fold(Operator::Max, &values, context.timing),
            _ => self.average(&values, context.timing),
        })
    }

    pub(super) fn mean_of_signals(&mut self, indices: Vec<usize>, timing: Timing) -> Value {
        let values: Vec<_> = indices.iter().map(|&index| self.signal(index, timing)).collect();
        if let [only] = values[..] {
            return only;
        }
        let average = |program: &mut Self| {
            Ok::<_, std::convert::Infallible>(program.average(&values, timing))
        };
        let Ok(mean) = self.once(Common::Mean(indices), timing, average);
        mean
    }

    fn once<E>(
        &mut self,
        what: Common,
        timing: Timing,
        compile: impl FnOnce(&mut Self) -> Result<Value, E>,
    ) -> Result<Value, E> {
        if let Some(&(.., value)) =
            self.common.iter().find(|known| known.1 == timing && known.0 == what)
        {
            return Ok(value);
        }
        let value = compile(self)?;
        self.common.push((what, timing, value));
        Ok(value)
    }

    fn average(&mut self, values: &[Value], timing: Timing) -> Value {
        let (total, count) =
            (self.fold(Operator::Add, values, timing), self.constant(values.len() as f32));
        self.emit(timing, Operator::Divide, [total, count])
    }

    fn fold(&mut self, operator: Operator, values: &[Value], timing: Timing) -> Value {
        if let [only] = values {
            return *only;
        }
        // By halves, so that the processor need not wait for each result in turn.
        let (left, right) = values.split_at(values.len() / 2);
        let (left, right) = (self.fold(operator, left, timing), self.fold(operator, right, timing));
        self.emit(timing, operator, [left, right])
    }
}

fn check_call(name: &str, arguments: usize) -> Result<(), BadSetting> {
    let mut functions =
        FUNCTIONS.iter().copied().chain(SLOW.map(|(name, count, _)| (name, count, count)));
    let names = functions.clone().map(|function| function.0);
    let (_, fewest, most) = functions
        .find(|function| function.0 == name)
        .ok_or_else(|| BadSetting::unknown("", "function", name, names))?;
    if (fewest..=most).contains(&arguments) {
        return Ok(());
    }
    let cause = match name {
        "min" | "max" => {
            format!("`{name}` compares two or more values; over a trial, use `lowest` or `highest`")
        }
        "recent" => "`recent` takes a value, and the share of it that is kept each step".to_owned(),
        _ if ACROSS.contains(&name) => {
            format!("`{name}` takes a value, and may have a team before it")
        }
        "if" => "`if` takes a condition and two values".to_owned(),
        _ if fewest == 2 => format!("`{name}` takes two values, not {arguments}"),
        _ => format!("`{name}` takes one value, not {arguments}"),
    };
    Err(BadSetting::new("", cause))
}
