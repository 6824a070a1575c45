//! Scenarios: scoring genomes in them, and running them.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use er_lab::{Error, Evaluator, Experiment, Genome, Override, RunFolder, Scenario};
use er_lanes::{LANES, Outcome, Seed};
use er_physics::EngineKind;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::champion::Pilot;
use crate::threads::{PATIENCE, interruptibly, pool};
use crate::{exception, names, refusal};

/// A scenario, as it is written or as it is tested.
#[pyclass(frozen, module = "er._native")]
pub struct Setting {
    scenario: Scenario,
    pub experiment: Experiment,
    pub engine: EngineKind,
    evaluator: Mutex<Option<Evaluator>>,
}

#[derive(FromPyObject)]
enum Genomes<'py> {
    Numbers(PyReadonlyArray2<'py, f32>),
    Texts(Vec<String>),
    Champions(Vec<PyRef<'py, Pilot>>),
}

type Scores<'py> = (
    Bound<'py, PyArray1<f32>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray1<u32>>,
    Bound<'py, PyArray1<f32>>,
    Bound<'py, PyArray1<f32>>,
);

#[pymethods]
impl Setting {
    /// The `source` is a name or a path, unless it `is_text`.
    #[new]
    fn new(source: &str, is_text: bool, changes: Vec<String>, is_tested: bool) -> PyResult<Self> {
        let changes: Vec<Override> = changes
            .iter()
            .map(|it| it.parse())
            .collect::<Result<_, _>>()
            .map_err(|error| crate::BadInput::new_err(format!("{error}")))?;
        let scenario = if is_text {
            Scenario::from_text("scenario", source, &changes)
        } else {
            Scenario::open(source, &changes)
        }
        .map_err(exception)?;
        let experiment = if is_tested {
            scenario.test(&[]).map_err(exception)?
        } else {
            scenario.experiment().clone()
        };
        let engine = if is_tested { experiment.test_engine() } else { scenario.search_engine() };
        Ok(Self { engine, scenario, experiment, evaluator: Mutex::new(None) })
    }

    /// It as a file that needs no other.
    fn text(&self) -> PyResult<String> {
        Ok(self.scenario.clone().plan().map_err(exception)?.to_toml())
    }

    #[getter]
    fn name(&self) -> &str {
        self.scenario.name()
    }

    #[getter]
    fn genes(&self) -> usize {
        self.experiment.genes()
    }

    #[getter]
    fn bounds(&self) -> Vec<[f32; 2]> {
        self.experiment.bounds()
    }

    /// The names of its first team's inputs and outputs, and of its terms.
    #[getter]
    fn names(&self) -> [Vec<String>; 3] {
        let interface = &self.experiment.designs()[0].interface;
        [
            names(&interface.inputs),
            names(&interface.outputs),
            self.experiment.terms().cloned().collect(),
        ]
    }

    #[getter]
    fn is_discrete(&self) -> bool {
        self.experiment.is_discrete
    }

    #[getter]
    fn step_seconds(&self) -> f32 {
        self.experiment.step_seconds()
    }

    #[getter]
    fn test_seeds(&self) -> Vec<u64> {
        self.experiment.test_trials().into_iter().map(|seed| seed.0).collect()
    }

    /// Each trial's fitness, success, steps, descriptors and terms, genome by genome.
    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        genomes: Genomes<'py>,
        seeds: Vec<u64>,
    ) -> PyResult<Scores<'py>> {
        let experiment = &self.experiment;
        let genomes: Vec<Genome> = match genomes {
            Genomes::Numbers(all) => experiment
                .genomes_of(all.as_array().rows().into_iter().map(|row| row.to_vec()))
                .map_err(refusal)?,
            Genomes::Texts(all) => all
                .iter()
                .map(|text| experiment.genome_from(text))
                .collect::<Result<_, _>>()
                .map_err(refusal)?,
            Genomes::Champions(all) => all
                .iter()
                .map(|it| it.champion.genome_for(experiment))
                .collect::<Result<_, _>>()
                .map_err(exception)?,
        };
        let (pool, lanes) = (pool()?, if self.engine == EngineKind::Fast { LANES } else { 1 });
        let (count, mut slice, mut outcomes) = (
            genomes.len() * seeds.len(),
            lanes * pool.current_num_threads(),
            Vec::<Outcome>::new(),
        );
        while outcomes.len() < count {
            let (jobs, clock) = (outcomes.len()..count.min(outcomes.len() + slice), Instant::now());
            let work = || {
                let mut kept = self.evaluator.lock().unwrap_or_else(PoisonError::into_inner);
                let evaluator =
                    kept.take().map_or_else(|| Evaluator::new(experiment, self.engine), Ok)?;
                kept.insert(evaluator).run(jobs.len(), |at| {
                    (
                        &genomes[(jobs.start + at) / seeds.len()],
                        Seed(seeds[(jobs.start + at) % seeds.len()]),
                    )
                })
            };
            outcomes.extend(py.detach(|| pool.install(work)).map_err(exception)?);
            slice = (slice as f64 * PATIENCE.div_duration_f64(clock.elapsed()).clamp(1.0, 64.0))
                as usize;
            py.check_signals()?;
        }
        let all = || outcomes.iter();
        Ok((
            PyArray1::from_iter(py, all().map(|it| it.fitness)),
            PyArray1::from_iter(py, all().map(|it| it.success)),
            PyArray1::from_iter(py, all().map(|it| it.steps)),
            all().flat_map(|it| it.behaviour.iter().copied()).collect::<Vec<_>>().into_pyarray(py),
            all().flat_map(|it| it.terms.iter().copied()).collect::<Vec<_>>().into_pyarray(py),
        ))
    }

    /// Runs it in a new `folder`, or goes on with the run that is there if it is to `resume`. Returns the summary as JSON.
    fn run(&self, py: Python, folder: PathBuf, resume: bool) -> PyResult<String> {
        let summary = interruptibly(py, |stop| {
            let plan = self.scenario.clone().plan()?;
            let folder = if resume {
                RunFolder::open(folder)?.locked()
            } else {
                RunFolder::create(folder, &plan)
            }?;
            let summary = er_lab::run(&plan, &folder, |_| {
                if stop.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            er_report::publish_run(&plan, &folder, er_report::Freshness::Final)?;
            Ok::<_, Error>(summary)
        })?;
        Ok(serde_json::to_string(&summary.map_err(exception)?).expect("a summary is plain data"))
    }
}
