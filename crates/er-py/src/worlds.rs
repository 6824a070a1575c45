//! Worlds that Python steps.

use std::sync::{Mutex, MutexGuard, PoisonError};

use er_lab::{Journey, Pace};
use er_lanes::LANES;
use er_physics::EngineKind;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArrayDyn};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::champion::Pilot;
use crate::scenario::Setting;
use crate::threads::pool;
use crate::{exception, refusal};

#[pyclass(frozen, module = "er._native")]
pub struct Worlds {
    worlds: Mutex<er_lab::Worlds>,
    /// Whether a step takes much longer than waking other threads does.
    is_slow: bool,
}

type Array<'py, T> = Bound<'py, PyArray1<T>>;

impl Worlds {
    fn get(&self) -> MutexGuard<'_, er_lab::Worlds> {
        self.worlds.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Worlds {
    /// The robots have the body of any `champion`.
    #[new]
    fn new(
        setting: &Setting,
        count: usize,
        reward: Option<&str>,
        champion: Option<&Pilot>,
    ) -> PyResult<Self> {
        let (experiment, reward) =
            (&setting.experiment, reward.map(str::parse).transpose().map_err(refusal)?);
        let mut worlds =
            er_lab::Worlds::new(experiment, setting.engine, count, reward).map_err(exception)?;
        if let Some(Pilot { champion, .. }) = champion {
            champion
                .genome_for(experiment)
                .and_then(|genome| worlds.embody(&genome))
                .map_err(exception)?;
        }
        Ok(Self {
            worlds: worlds.into(),
            is_slow: setting.engine == EngineKind::Rigid && count > LANES,
        })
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
        let actions = actions.as_slice()?;
        if self.is_slow {
            let (pool, actions) = (pool()?, actions.to_vec());
            py.detach(|| pool.install(|| self.get().step(&actions))).map_err(exception)?;
        } else {
            self.get().step(actions).map_err(exception)?;
        }
        let worlds = self.get();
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
