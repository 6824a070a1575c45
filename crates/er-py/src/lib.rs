//! The door from Python to `er-lab`. `python/er` has the classes that users meet.

mod champion;
mod scenario;
mod threads;
mod worlds;

use er_lab::Error;
use er_lanes::setting::BadSetting;
use er_physics::Channel;
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    er,
    BadInput,
    PyValueError,
    "A scenario, a file or an argument is at fault."
);
pyo3::create_exception!(
    er,
    Failure,
    PyException,
    "The work could not be done, though its input was sound."
);

fn choices(fault: &BadSetting) -> String {
    if fault.choices.is_empty() {
        String::new()
    } else {
        format!("; the choices are {}", fault.choices.join(", "))
    }
}

fn refusal(fault: BadSetting) -> PyErr {
    BadInput::new_err(format!("{fault}{}", choices(&fault)))
}

fn exception(error: Error) -> PyErr {
    match &error {
        Error::Scenario(it) => BadInput::new_err(format!("{error}{}", choices(&it.fault))),
        Error::NoSuchName(fault) | Error::Refused(fault) => {
            BadInput::new_err(format!("{error}{}", choices(fault)))
        }
        Error::Busy(_) | Error::Unwritable { .. } | Error::NoFiniteScore(_) => {
            Failure::new_err(error.to_string())
        }
        _ => BadInput::new_err(error.to_string()),
    }
}

fn names(channels: &[Channel]) -> Vec<String> {
    channels.iter().map(|it| it.name.clone()).collect()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::champion::Pilot;
    #[pymodule_export]
    use super::scenario::Setting;
    #[pymodule_export]
    use super::worlds::Worlds;
    #[pymodule_export]
    use super::{BadInput, Failure};
}
