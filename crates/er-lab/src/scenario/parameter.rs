//! A scenario's `[[parameter]]`: a dial of its environment.

use er_lanes::setting::{BadSetting, require, require_at_most};
use er_physics::check_name;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Value;

use super::{Experiment, OF_A_TEST, Override};
use crate::{Design, Error};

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
        number(tuned.or_else(|| experiment.document.find(&self.key))?)
    }
}

impl Experiment {
    /// The environment in which each parameter is at its level.
    pub(crate) fn at(&self, levels: &[u16]) -> Result<Self, Error> {
        let change = |(it, &level): (&Parameter, &u16)| {
            Override::new(&it.key, it.values[usize::from(level)].clone())
        };
        self.with(&self.sections.parameter.iter().zip(levels).map(change).collect::<Vec<_>>())
    }

    /// Refuses a parameter that it does not write, or a value that, alone, it could not take.
    pub(super) fn check_parameters(&self) -> Result<(), Error> {
        for (index, parameter) in self.sections.parameter.iter().enumerate() {
            let refuse = |key: String, cause: String| {
                self.blame(BadSetting::new(format!("parameter.{index}.{key}"), cause))
            };
            if parameter.value(None, self).is_none() {
                return Err(refuse(
                    "key".to_owned(),
                    format!("the scenario must give `{}` a bare number", parameter.key),
                ));
            }
            for (at, value) in parameter.values.iter().enumerate() {
                let cause = match self.with(&[Override::new(&parameter.key, value.clone())]) {
                    Ok(changed) => {
                        Design::difference(self.designs(), changed.designs()).map(|difference| {
                            format!("one controller must fit every value, but {difference}")
                        })
                    }
                    Err(Error::Scenario(error)) => Some(error.fault.to_string()),
                    Err(other) => return Err(other),
                };
                cause.map_or(Ok(()), |cause| Err(refuse(format!("values.{at}"), cause)))?;
            }
        }
        Ok(())
    }
}
