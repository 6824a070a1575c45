//! A scenario as it stands for one stage or test: checked, and ready to build trials from.

use er_lanes::setting::{BadSetting, require};
use er_lanes::{Seed, Task};
use er_neuro::Architecture;
use er_physics::{EngineKind, Setup};
use er_tasks::ArenaTask;

use super::document::Document;
use super::sections::Sections;
use crate::seeds::{Purpose, seeds};
use crate::{Error, Interface, Map};

/// How many trials are laid out beforehand, to find a world that is too crowded.
const REHEARSALS: u64 = 16;

/// A world, a robot, a controller's shape and a way to judge trials.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(super) document: Document,
    pub(crate) sections: Sections,
    map: Option<Map>,
    setup: Setup,
    architecture: Architecture,
}

impl Experiment {
    pub(super) fn new(document: Document) -> Result<Self, Error> {
        let sections = Sections::read(&document)?;
        let map = sections
            .map
            .as_ref()
            .map(|map| map.load(&sections.saved_maps, &document))
            .transpose()?;
        let describe = || {
            require(sections.robot.len() == 1, "robot", "a scenario has exactly one robot")?;
            let robot = &sections.robot[0];
            let mut setup = Setup::new(sections.world.clone(), robot.robot(), EngineKind::Fast);
            if let Some((section, map)) = sections.map.as_ref().zip(map.as_ref()) {
                map.furnish(
                    section.scale.map_or(map.scale, |scale| scale.high),
                    &mut setup.world,
                    &mut setup.robot,
                );
                setup.robot.heading =
                    robot.heading.or(map.heading.map(Into::into)).unwrap_or(setup.robot.heading);
            }
            setup.sensors = robot.sensors(&setup).map_err(|bad| bad.under("robot.0"))?;
            let architecture = robot.architecture(&setup).map_err(|bad| bad.under("robot.0"))?;
            sections.check(architecture.weight_count())?;
            Ok((setup, architecture))
        };
        let (setup, architecture) = describe().map_err(|fault| document.blame(fault))?;
        let experiment = Self { document, sections, map, setup, architecture };

        let trials = (0..REHEARSALS).map(Seed);
        experiment.rehearse(trials.clone())?;
        let tightest = experiment.setup.at_its_tightest();
        if tightest != experiment.setup {
            Self { setup: tightest, ..experiment.clone() }.rehearse(trials)?;
        }
        Ok(experiment)
    }

    /// Lays `trials` out without running them, and fails if one cannot be.
    pub(super) fn rehearse(&self, mut trials: impl Iterator<Item = Seed>) -> Result<(), Error> {
        let mut task = self.task(EngineKind::Fast)?;
        trials.try_for_each(|seed| task.reset(0, seed)).map_err(|fault| self.blame(fault))
    }

    pub(crate) fn finals_trials(&self) -> Vec<Seed> {
        seeds(self.sections.seed, Purpose::Finals, 0).take(self.sections.finals.trials).collect()
    }

    pub(crate) fn test_trials(&self) -> Vec<Seed> {
        seeds(self.sections.seed, Purpose::Test, 0).take(self.sections.test.trials).collect()
    }

    /// Sixteen lanes of the task, on `engine`.
    pub fn task(&self, engine: EngineKind) -> Result<ArenaTask, Error> {
        let setup = Setup { engine, ..self.setup.clone() };
        ArenaTask::new(setup, &self.sections.trial, &self.sections.rule)
            .map_err(|fault| self.blame(fault))
    }

    /// The world and the robot, with the controller's inputs as its sensors.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Its map, and what the scenario calls that file.
    pub fn map(&self) -> Option<(&str, &Map)> {
        self.sections.map.as_ref().map(|section| section.file.as_str()).zip(self.map.as_ref())
    }

    /// The shape of the controller.
    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// What the controller's inputs and outputs mean.
    pub fn interface(&self) -> Interface {
        Interface {
            inputs: self.setup.sensors.iter().map(|&sensor| self.setup.channel(sensor)).collect(),
            outputs: self.setup.robot.motors(),
            step_seconds: self.sections.trial.step.high,
        }
    }

    /// The error for a fault, pointing into the scenario.
    pub(crate) fn blame(&self, mut fault: BadSetting) -> Error {
        // A simulation has one robot, where a scenario has a list.
        if let Some(inner) =
            fault.key.strip_prefix("robot.").filter(|inner| !inner.starts_with('0'))
        {
            fault.key = format!("robot.0.{inner}");
        }
        if self.map.is_some() && fault.key.starts_with("world.arena") {
            fault = BadSetting::new(
                "map.scale",
                format!("at this scale, the map's size {}", fault.cause),
            );
        }
        let starts_by_map = self.map.as_ref().is_some_and(|map| map.start.is_some())
            && self.sections.robot[0].robot().place != self.setup.robot.place;
        if starts_by_map && fault.key == "robot.0.place" {
            fault = BadSetting::new(
                "map.scale",
                "at this scale, the robot and its clearance do not fit at the map's start",
            );
        }
        self.document.blame(fault)
    }
}
