//! Which modules are in control during each of an observer's phases.

use er_lanes::picture::GaugeKind;
use er_tasks::formula::is_true;

use super::{ANALYSED_ON, Replay, Trace};
use crate::Error;

/// Trials are followed until they add up to this many steps of all the robots, or this many trials.
const ENOUGH_STEPS: usize = 30_000;
const MOST_TRIALS: usize = 30;
/// A module and a phase correspond if each accounts for this share of the other's steps.
const MATCH: f64 = 0.8;

/// Steps, counted by phase and by the module that decided them, on `fast`.
#[derive(Clone, Debug, PartialEq)]
pub struct ModuleUse {
    /// How many of the test's trials were followed.
    pub trials: usize,
    /// The names of the phases.
    pub phases: Vec<String>,
    /// For each motor that modules compete for: its name, and its steps by phase and then by module.
    pub motors: Vec<(String, Vec<Vec<usize>>)>,
}

impl ModuleUse {
    /// Each phase, motor and module such that the module decides 80% of the phase's steps, and 80% of
    /// its own steps are in that phase.
    pub fn matches(&self) -> Vec<(&str, &str, usize)> {
        let mut found = Vec::new();
        for (motor, counts) in &self.motors {
            for (phase, row) in self.phases.iter().zip(counts) {
                let is_match = |&module: &usize| {
                    let (of_phase, of_module): (usize, usize) =
                        (row.iter().sum(), counts.iter().map(|row| row[module]).sum());
                    row[module] > 0 && row[module] as f64 >= MATCH * of_phase.max(of_module) as f64
                };
                found.extend(
                    (0..row.len())
                        .filter(is_match)
                        .map(|module| (phase.as_str(), motor.as_str(), module)),
                );
            }
        }
        found
    }
}

impl Replay {
    /// Counts the steps, if the scenario names phases and the controller has modules.
    pub fn module_use(&self) -> Result<Option<ModuleUse>, Error> {
        let experiment = &self.experiment;
        let phases: Vec<_> =
            experiment.sections.phase.iter().map(|phase| phase.name.clone()).collect();
        if phases.is_empty()
            || experiment.designs().iter().all(|design| design.architecture.choices() == 0)
        {
            return Ok(None);
        }
        let (mut used, mut steps) = (ModuleUse { trials: 0, phases, motors: Vec::new() }, 0);
        while used.trials < MOST_TRIALS && steps < ENOUGH_STEPS {
            used.trials += 1;
            let task = Box::new(experiment.task_with_phases(ANALYSED_ON)?);
            let mut trace =
                Trace::of(task, experiment, &self.genome, used.trials, self.seed(used.trials))?;
            let choices = trace
                .gauges()
                .iter()
                .enumerate()
                .filter(|(_, gauge)| gauge.kind == GaugeKind::Choice);
            let (columns, names): (Vec<_>, Vec<_>) =
                choices.map(|(at, gauge)| (at, gauge.name.clone())).unzip();
            if used.motors.is_empty() {
                used.motors = names
                    .into_iter()
                    .map(|name| (name, vec![Vec::new(); used.phases.len()]))
                    .collect();
            }
            let mut before = trace.values();
            while steps < 2 * ENOUGH_STEPS && trace.advance() {
                let after = trace.values();
                if let Some(phase) = after[after.len() - used.phases.len()..]
                    .iter()
                    .position(|&holds| is_true(holds))
                {
                    for (&column, (_, counts)) in columns.iter().zip(&mut used.motors) {
                        let module = before[column] as usize;
                        counts.iter_mut().for_each(|row| row.resize(row.len().max(module + 1), 0));
                        counts[phase][module] += 1;
                    }
                }
                (before, steps) = (after, steps + experiment.robots());
            }
        }
        Ok(Some(used))
    }
}
