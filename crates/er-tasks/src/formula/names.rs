//! What the names in a formula stand for: signals, variables and terms.

use std::collections::HashMap;
use std::ops::Range;

use er_lanes::setting::{BadSetting, require};

use super::compile::Context;
use super::program::{Program, Timing, Value};
use super::{Expression, Formula};

/// Finds names among the signals that a [`Program`] is run on. A function from a name to its index
/// will do for one robot, or none.
pub trait Signals {
    /// Where `name` is for `robot`, or for each robot if none is given. Its value is their mean.
    fn find(&mut self, name: &str, robot: Option<usize>) -> Result<Vec<usize>, BadSetting>;

    /// The robots of a `team`, or all of them.
    fn robots(&self, team: Option<&str>) -> Result<Range<usize>, BadSetting> {
        require(team.is_none(), "", "there are no teams here").map(|()| 0..1)
    }
}

impl<F: FnMut(&str) -> Result<usize, BadSetting>> Signals for F {
    fn find(&mut self, name: &str, _: Option<usize>) -> Result<Vec<usize>, BadSetting> {
        self(name).map(|index| vec![index])
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    variables: Vec<(String, Value)>,
    terms: Vec<Term>,
}

/// A named formula, and its value at each timing and for each robot that it has been compiled for.
#[derive(Clone, Debug)]
struct Term {
    name: String,
    expression: Expression,
    values: HashMap<(Timing, Option<usize>), Value>,
}

impl Program {
    /// Adds a [`variable`](Self::variable) that the caller sets, and that later formulas can use by `name`.
    pub(crate) fn declare(
        &mut self,
        name: &str,
        signals: &mut dyn Signals,
    ) -> Result<Value, BadSetting> {
        let is_free = signals.find(name, None).is_err() && self.names.variable(name).is_none();
        require(is_free, "", "a signal has this name; choose another")?;
        let value = self.constant(0.0);
        self.names.variables.push((name.to_owned(), value));
        Ok(value)
    }

    /// Adds formulas as [`add`](Self::add) does at the end of a trial, and lets later formulas use
    /// them by name. They cannot use each other. A fault's key is the name.
    pub fn define<'a>(
        &mut self,
        terms: impl Iterator<Item = (&'a String, &'a Formula)> + Clone,
        signals: &mut dyn Signals,
    ) -> Result<Vec<Value>, BadSetting> {
        self.names.terms.extend(terms.clone().map(|(name, formula)| Term {
            name: name.clone(),
            expression: formula.0.clone(),
            values: HashMap::new(),
        }));
        let mut define = |name: &String, formula: &Formula| {
            let is_taken = signals.find(name, None).is_ok() || self.names.variable(name).is_some();
            let is_just_that = formula.0 == Expression::Signal(name.clone());
            require(is_just_that || !is_taken, "", "a signal has this name; choose another")?;
            self.look_up(name, Context::new(Timing::AtEnd, None), signals)
        };
        terms.map(|(name, formula)| define(name, formula).map_err(|bad| bad.under(name))).collect()
    }

    pub(super) fn look_up(
        &mut self,
        name: &str,
        context: Context,
        signals: &mut dyn Signals,
    ) -> Result<Value, BadSetting> {
        if let Some(variable) = self.names.variable(name) {
            return Ok(variable);
        }
        // A term that is just the signal of its own name is there only to be reported.
        let is_it = |term: &Term| {
            term.name == name && !matches!(&term.expression, Expression::Signal(own) if own == name)
        };
        let Some(at) = self.names.terms.iter().position(is_it) else {
            let indices = signals
                .find(name, context.robot)
                .map_err(|fault| self.names.add_to_choices(name, fault))?;
            return Ok(self.mean_of_signals(indices, context.timing));
        };
        require(!context.is_in_term, "", format!("a term cannot use a term, such as `{name}`"))?;
        let (term, key) = (&self.names.terms[at], (context.timing, context.robot));
        if let Some(&value) = term.values.get(&key) {
            return Ok(value);
        }
        let value = self.compile(
            &term.expression.clone(),
            Context { is_in_term: true, ..context },
            signals,
        )?;
        self.names.terms[at].values.insert(key, value);
        Ok(value)
    }
}

impl Names {
    fn variable(&self, name: &str) -> Option<Value> {
        self.variables.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }

    fn add_to_choices(&self, name: &str, fault: BadSetting) -> BadSetting {
        if fault.choices.is_empty() {
            return fault;
        }
        let own = self
            .variables
            .iter()
            .map(|(name, _)| name)
            .chain(self.terms.iter().map(|term| &term.name));
        let mut choices: Vec<_> = fault.choices.iter().chain(own).collect();
        choices.sort();
        choices.dedup();
        BadSetting::unknown("", "signal", name, choices)
    }
}
