//! Worlds that Python steps.

use std::sync::{Mutex, MutexGuard, PoisonError};

use er_lab::{Journey, Pace};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArrayDyn};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::scenario::Setting;
use crate::{exception, refusal};

#[pyclass(frozen, module = "er._native")]
pub struct Worlds(Mutex<er_lab::Worlds>);

type Array<'py, T> = Bound<'py, PyArray1<T>>;

impl Worlds {
    fn get(&self) -> MutexGuard<'_, er_lab::Worlds> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Worlds {
    #[new]
    fn new(setting: &Setting, count: usize, reward: Option<&str>) -> PyResult<Self> {
        let reward = reward.map(str::parse).transpose().map_err(refusal)?;
        Ok(Self(
            er_lab::Worlds::new(&setting.experiment, setting.engine, count, reward)
                .map_err(exception)?
                .into(),
        ))
    }

    /// Gives each a seed and the actions so far, and returns their observations.
    fn start<'py>(
        &self,
        py: Python<'py>,
        journeys: Vec<(u64, Vec<f32>)>,
    ) -> PyResult<Array<'py, f32>> {
        let (journeys, mut worlds): (Vec<_>, _) = (
            journeys.into_iter().map(|(seed, actions)| Journey { seed, actions }).collect(),
            self.get(),
        );
        worlds.start(&journeys).map_err(exception)?;
        Ok(worlds.observations().into_pyarray(py))
    }

    fn journeys(&self) -> Vec<(u64, Vec<f32>)> {
        self.get().journeys().map(|it| (it.seed, it.actions.clone())).collect()
    }

    /// The observations, the rewards, and which have been terminated and truncated.
    #[expect(clippy::type_complexity, reason = "it is what Gymnasium asks for")]
    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: PyReadonlyArrayDyn<f32>,
    ) -> PyResult<(Array<'py, f32>, Array<'py, f64>, Array<'py, bool>, Array<'py, bool>)> {
        let mut worlds = self.get();
        worlds.step(actions.as_slice()?).map_err(exception)?;
        let flags = |flag: fn(&Pace) -> bool| PyArray1::from_iter(py, worlds.paces().map(flag));
        let rewards = PyArray1::from_iter(py, worlds.paces().map(|it| it.reward));
        Ok((
            worlds.observations().into_pyarray(py),
            rewards,
            flags(|it| it.is_terminal),
            flags(|it| it.has_timed_out),
        ))
    }

    /// The fitness and the success of each that has just ended.
    fn results<'py>(&self, py: Python<'py>) -> (Array<'py, f32>, Array<'py, bool>) {
        let worlds = self.get();
        (
            PyArray1::from_iter(py, worlds.paces().map(|it| it.fitness)),
            PyArray1::from_iter(py, worlds.paces().map(|it| it.success)),
        )
    }

    /// The red, green and blue of each pixel of one, and the number of rows.
    fn render<'py>(&self, py: Python<'py>, index: usize) -> PyResult<(Array<'py, u8>, usize)> {
        let (scenery, parts) = self
            .get()
            .picture(index)
            .ok_or_else(|| PyIndexError::new_err("there is no such world"))?;
        let (pixels, rows) = er_report::still(scenery, parts);
        Ok((pixels.into_pyarray(py), rows))
    }
}
