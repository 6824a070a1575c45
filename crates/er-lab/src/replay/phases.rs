//! Which modules are in control during each of an observer's phases.

use er_lanes::LANES;
use er_lanes::picture::GaugeKind;
use er_tasks::formula::is_true;

use super::{Replay, Trace};
use crate::Error;

/// Trials are followed until they add up to this many steps, or this many nanoseconds.
const ENOUGH_STEPS: usize = 30_000;
const EFFORT: f64 = 1e8;
const MOST_TRIALS: usize = 30;

/// Steps, counted by phase and by the module that decided them, on the quickest engine.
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
    /// A module corresponds to a phase if it decides this share of the phase's steps, this share of its
    /// own steps are in the phase, and other modules decide this share of the steps outside it.
    pub const MATCH: f64 = 0.8;

    /// Each phase, motor and module that [correspond](Self::MATCH).
    pub fn matches(&self) -> Vec<(&str, &str, usize)> {
        let is_most =
            |part: usize, whole: usize| part > 0 && part as f64 >= Self::MATCH * whole as f64;
        let mut found = Vec::new();
        for (motor, counts) in &self.motors {
            for (phase, row) in self.phases.iter().zip(counts) {
                let is_match = |&module: &usize| {
                    let (of_phase, of_module): (usize, usize) =
                        (row.iter().sum(), counts.iter().map(|row| row[module]).sum());
                    let outside = counts.iter().flatten().sum::<usize>() - of_phase;
                    is_most(row[module], of_phase.max(of_module))
                        && is_most(outside - (of_module - row[module]), outside)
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
    /// Counts the steps, if any is in one of the scenario's phases and the controller has modules.
    pub fn module_use(&self) -> Result<Option<ModuleUse>, Error> {
        let experiment = &self.experiment;
        let phases: Vec<_> =
            experiment.sections.phase.iter().map(|phase| phase.name.clone()).collect();
        let mut insides = self
            .genome
            .parts(experiment.designs())
            .flat_map(|(design, _, program)| design.insides(program));
        if phases.is_empty()
            || !insides.any(|gauge| gauge.is_some_and(|it| it.kind == GaugeKind::Choice))
        {
            return Ok(None);
        }
        let (mut used, mut steps) = (ModuleUse { trials: 0, phases, motors: Vec::new() }, 0);
        // One lane alone costs as much as all of them.
        let enough = ENOUGH_STEPS.min((EFFORT / (self.cost()?.step * LANES as f64)) as usize);
        while used.trials < MOST_TRIALS.min(self.trials.len()) && steps < enough {
            used.trials += 1;
            let task = experiment.task_with_phases()?;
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
            while steps < 2 * enough && trace.advance() {
                let after = trace.values();
                // The phases are the task's last descriptors, and so the last gauges.
                if let Some(phase) = after[after.len() - used.phases.len()..]
                    .iter()
                    .position(|&holds| is_true(holds))
                {
                    let choices = columns.iter().zip(&mut used.motors);
                    for (&column, (_, counts)) in
                        choices.filter(|&(&column, _)| before[column].is_finite())
                    {
                        let module = before[column] as usize;
                        counts.iter_mut().for_each(|row| row.resize(row.len().max(module + 1), 0));
                        counts[phase][module] += 1;
                    }
                }
                (before, steps) = (after, steps + 1);
            }
        }
        Ok((used.motors.iter().all(|(_, counts)| !counts[0].is_empty()) && steps > 0)
            .then_some(used))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_that_decides_everything_corresponds_to_nothing() {
        let motor =
            |name: &str, counts: [[usize; 2]; 2]| (name.into(), counts.map(Vec::from).into());
        let motors = vec![motor("same", [[90, 0], [10, 0]]), motor("split", [[85, 5], [1, 9]])];
        let used = ModuleUse { trials: 1, phases: vec!["long".into(), "short".into()], motors };
        assert_eq!(used.matches(), [("long", "split", 0)]);
    }
}
