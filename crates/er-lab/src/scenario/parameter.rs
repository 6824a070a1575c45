//! A scenario's `[[parameter]]`: a dial of its environment.

use std::collections::HashSet;

use er_lanes::setting::{BadSetting, require, require_at_most};
use er_physics::check_name;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Value;

use super::{Experiment, OF_A_TEST, Override};
use crate::{Design, Error};

/// Past this many parameters, only some combinations of their ends are tried beforehand.
const MOST_CROSSED: usize = 6;

/// A number of the scenario that [shaping](shaping.md) varies.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parameter {
    /// What `progress.csv` and the report call it.
    pub name: String,
    /// Its key, as an override writes it, in `map`, `world`, `robot`, `trial` or `rule`.
    key: String,
    /// What a genome or a co-evolving environment may set it to: bare numbers, in order.
    #[serde(default)]
    #[schemars(with = "Vec<f64>")]
    pub values: Vec<Value>,
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

impl Parameter {
    pub fn check_all(all: &[Self]) -> Result<(), BadSetting> {
        require_at_most("parameter", all.len(), 32)?;
        for (index, Self { name, key, values }) in all.iter().enumerate() {
            let at = |key| format!("parameter.{index}.{key}");
            check_name(&at("name"), name)?;
            require(
                all[..index].iter().all(|other| other.name != *name),
                at("name"),
                "another parameter has this name",
            )?;
            let section = Override::new(key, 0).section().to_owned();
            require(
                OF_A_TEST.contains(&&*section),
                at("key"),
                format!("must be in one of {}", OF_A_TEST.join(", ")),
            )?;
            require_at_most(at("values"), values.len(), 100)?;
            require(
                values.iter().all(|value| number(value).is_some()),
                at("values"),
                "must be bare numbers, in SI units",
            )?;
        }
        Ok(())
    }

    /// Its value at a `level`, or else as an `experiment` writes it, if that is a bare number.
    pub fn value(&self, level: Option<u16>, experiment: &Experiment) -> Option<f64> {
        let tuned = level.map(|level| &self.values[usize::from(level)]);
        number(
            tuned.or_else(|| {
                experiment.document.get(experiment.document.places(&self.key).first()?)
            })?,
        )
    }
}

impl Experiment {
    /// The environment in which each parameter is at its level. It must suit the same controllers.
    pub(crate) fn at(&self, levels: &[u16]) -> Result<Self, Error> {
        self.with_values(self.sections.parameter.iter().zip(levels.iter().copied()), "parameter")
    }

    /// A fault is blamed on `key`.
    fn with_values<'a>(
        &self,
        levels: impl Iterator<Item = (&'a Parameter, u16)>,
        key: &str,
    ) -> Result<Self, Error> {
        let change = |(it, level): (&Parameter, u16)| {
            Override::new(&it.key, it.values[usize::from(level)].clone())
        };
        let changes: Vec<_> = levels.map(change).collect();
        let cause = match self.with(&changes) {
            Ok(changed) => match Design::difference(self.designs(), changed.designs()) {
                Some(difference) => {
                    format!("one controller must fit every value, but {difference}")
                }
                None => return Ok(changed),
            },
            Err(Error::Scenario(error)) => error.fault.to_string(),
            Err(other) => return Err(other),
        };
        let changes: Vec<_> = changes.iter().map(Override::to_string).collect();
        Err(self.blame(BadSetting::new(key, format!("with {}: {cause}", changes.join(" and ")))))
    }

    /// Refuses a parameter that it does not write, or a value that it could not take: alone, or at the
    /// ends of the others' lists.
    pub(super) fn check_parameters(&self) -> Result<(), Error> {
        let (parameters, mut taken) = (&self.sections.parameter, HashSet::new());
        for (index, parameter) in parameters.iter().enumerate() {
            let (key, cause) = (
                format!("parameter.{index}.key"),
                format!("the scenario must give `{}` a bare number", parameter.key),
            );
            let is_new =
                self.document.places(&parameter.key).into_iter().all(|place| taken.insert(place));
            require(parameter.value(None, self).is_some(), &key, cause)
                .and(require(is_new, &key, "an earlier parameter sets the same number"))
                .map_err(|fault| self.blame(fault))?;
            for level in 0..parameter.values.len() as u16 {
                self.with_values(
                    [(parameter, level)].into_iter(),
                    &format!("parameter.{index}.values.{level}"),
                )?;
            }
        }
        let tuned: Vec<_> = parameters.iter().filter(|it| !it.values.is_empty()).collect();
        for corner in (0..1 << tuned.len().min(MOST_CROSSED)).filter(|_| tuned.len() > 1) {
            let level = |at: usize| {
                (corner >> (at % MOST_CROSSED) & 1) * (tuned[at].values.len() as u16 - 1)
            };
            self.with_values((0..tuned.len()).map(|at| (tuned[at], level(at))), "parameter")?;
        }
        Ok(())
    }
}
