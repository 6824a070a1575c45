//! A champion, to be called.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use er_lab::{Champion, RunFolder};
use er_lanes::Seed;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::scenario::Setting;
use crate::{BadInput, exception, names, refusal};

#[pyclass(frozen, module = "er._native")]
pub struct Pilot {
    pub champion: Champion,
    pilot: Mutex<er_lab::Pilot>,
}

impl Pilot {
    fn get(&self) -> MutexGuard<'_, er_lab::Pilot> {
        self.pilot.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Pilot {
    /// That of the `json` of a champion, in a `setting`.
    #[new]
    fn new(setting: &Setting, json: &str, team: Option<&str>) -> PyResult<Self> {
        let champion = Champion::from_json(json).map_err(BadInput::new_err)?;
        let pilot = champion
            .genome_for(&setting.experiment)
            .and_then(|genome| er_lab::Pilot::new(&setting.experiment, genome, team));
        Ok(Self { champion, pilot: pilot.map_err(exception)?.into() })
    }

    /// The JSON of the champion in a run's `folder`.
    #[staticmethod]
    fn read(folder: PathBuf) -> PyResult<String> {
        let champion =
            RunFolder::open(folder).and_then(|folder| folder.champion()).map_err(exception)?;
        Ok(serde_json::to_string(&champion).expect("a champion is plain data"))
    }

    #[getter]
    fn weights<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_slice(py, &self.get().genome().weights)
    }

    /// Those of its inputs and outputs.
    #[getter]
    fn names(&self) -> [Vec<String>; 2] {
        let interface = &self.champion.controllers[self.get().team()].design.interface;
        [names(&interface.inputs), names(&interface.outputs)]
    }

    fn reset(&self, seed: u64) {
        self.get().reset(Seed(seed));
    }

    fn step<'py>(&self, py: Python<'py>, inputs: Vec<f32>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        Ok(self.get().step(&inputs).map_err(refusal)?.into_pyarray(py))
    }
}
