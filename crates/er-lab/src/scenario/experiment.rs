//! A scenario as it stands for one stage or test: checked, and ready to build trials from.

use std::collections::BTreeMap;

use er_lanes::setting::BadSetting;
use er_lanes::{Controller, Seed, Task};
use er_neuro::Architecture;
use er_physics::{EngineKind, Fault, FaultKind, Robot, Setup};
use er_tasks::ArenaTask;

use super::document::Document;
use super::robot::RobotSection;
use super::sections::Sections;
use crate::seeds::{Purpose, seeds};
use crate::{Design, Error, Interface, Map, Recording, teams};

/// How many trials are laid out beforehand, to find a world that is too crowded.
const REHEARSALS: u64 = 16;

/// A world, its robots, the shapes of their controllers and a way to judge trials.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(super) document: Document,
    pub(crate) sections: Sections,
    map: Option<Map>,
    recordings: BTreeMap<String, Recording>,
    setup: Setup,
    designs: Vec<Design>,
}

impl Experiment {
    pub(super) fn new(document: Document) -> Result<Self, Error> {
        let sections = Sections::read(&document)?;
        let map = sections.map.as_ref().map(|map| map.load(&sections.saved_maps, &document));
        let robots = sections.robot.iter().map(RobotSection::robot).collect();
        let mut experiment = Self {
            map: map.transpose()?,
            recordings: BTreeMap::new(),
            setup: Setup::with_teams(sections.world.clone(), robots, EngineKind::Fast),
            designs: Vec::new(),
            sections,
            document,
        };
        experiment.furnish().map_err(|fault| experiment.blame(fault))?;

        let trials = (0..REHEARSALS).map(Seed);
        experiment.rehearse(trials.clone())?;
        let tightest = experiment.setup.at_its_tightest();
        if tightest != experiment.setup {
            Self { setup: tightest, ..experiment.clone() }.rehearse(trials)?;
        }
        Ok(experiment)
    }

    /// Works the map and the recordings into the setup, and designs the controllers.
    fn furnish(&mut self) -> Result<(), BadSetting> {
        let Self { document, sections, setup, .. } = self;
        if let Some((section, map)) = sections.map.as_ref().zip(self.map.as_ref()) {
            map.furnish(section.scale.map_or(map.scale, |scale| scale.high), setup);
            if let Some((robot, section)) = setup.robots.first_mut().zip(sections.robot.first()) {
                robot.heading =
                    section.heading.or(map.heading.map(Into::into)).unwrap_or(robot.heading);
            }
        }
        for (team, section) in sections.robot.iter().enumerate() {
            for (kind, file) in section.recordings() {
                let read = || Recording::read(&document.source.folder().join(file));
                let recording = sections.saved_recordings.get(file).cloned().map_or_else(read, Ok);
                let key = format!("robot.{team}.recording.{}", kind.name());
                let recording = recording.map_err(|error| BadSetting::new(key, error))?;
                let ring = setup.robots[team].ring(kind);
                if !document.has(&format!("robot.{team}.{}.range", kind.name())) {
                    ring.range = recording.response.range().into();
                }
                ring.response = Some(recording.response.clone());
                self.recordings.insert(file.clone(), recording);
            }
        }
        setup.step = sections.trial.step;
        setup.check()?;

        for (team, section) in sections.robot.iter().enumerate() {
            let key = format!("robot.{team}");
            if let Some(name) =
                section.inputs.iter().find(|&name| sections.trial.variables.contains_key(name))
            {
                let cause = format!(
                    "no controller sees `trial.variables`; make `{name}` one of the robot's own `variables`"
                );
                return Err(BadSetting::new(format!("{key}.inputs"), cause));
            }
            setup.robots[team].inputs =
                section.inputs(setup, team).map_err(|bad| bad.under(&key))?;
            let robot = &setup.robots[team];
            let interface = Interface {
                inputs: robot.inputs.iter().map(|&sensor| setup.channel(team, sensor)).collect(),
                outputs: robot.motors(),
                step_seconds: setup.step.high,
            };
            let architecture = section.controller.architecture(&interface);
            let architecture = architecture.map_err(|bad| bad.under("controller").under(&key))?;
            self.designs.push(Design { robot: robot.name.clone(), interface, architecture });
        }
        self.sections.check(self.genes())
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

    /// The same, with the scenario's phases after its descriptors of behaviour.
    pub(crate) fn task_with_phases(&self, engine: EngineKind) -> Result<ArenaTask, Error> {
        let (mut trial, own) = (self.sections.trial.clone(), self.sections.trial.behaviour.len());
        trial.behaviour.extend(self.sections.phase.iter().map(|phase| phase.when.clone()));
        ArenaTask::new(Setup { engine, ..self.setup.clone() }, &trial, &self.sections.rule).map_err(
            |mut fault| {
                let index = fault
                    .key
                    .strip_prefix("trial.behaviour.")
                    .and_then(|index| index.parse::<usize>().ok());
                if let Some(phase) = index.and_then(|index| index.checked_sub(own)) {
                    fault.key = format!("phase.{phase}.when");
                }
                self.blame(fault)
            },
        )
    }

    /// This experiment with one `input` of a `team` dead from the start.
    pub(crate) fn without_input(&self, team: usize, input: &str) -> Self {
        let mut lesioned = self.clone();
        let fault =
            Fault { sensor: input.to_owned(), kind: FaultKind::Dead, with: None, after: None };
        lesioned.setup.robots[team].faults.push(fault);
        lesioned
    }

    /// The most steps that a trial lasts.
    pub fn most_steps(&self) -> u32 {
        self.sections.trial.steps.high
    }

    /// The engine of its test.
    pub fn test_engine(&self) -> EngineKind {
        self.sections.test.engine
    }

    /// Whether it says what success is.
    pub fn defines_success(&self) -> bool {
        self.sections.trial.success.is_some()
    }

    /// Sixteen lanes of the controller of all its robots.
    pub fn controller(&self) -> Result<Box<dyn Controller<Genome = [f32]>>, Error> {
        let shapes: Vec<Architecture> =
            self.designs.iter().map(|own| own.architecture.clone()).collect();
        teams::controller(&self.setup.robots, &shapes).map_err(|fault| self.blame(fault))
    }

    /// The world and the robots.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// How many robots there are, in all teams.
    pub fn robots(&self) -> usize {
        self.setup.robot_count()
    }

    /// Its map, and what the scenario calls that file.
    pub fn map(&self) -> Option<(&str, &Map)> {
        self.sections.map.as_ref().map(|section| section.file.as_str()).zip(self.map.as_ref())
    }

    /// Its recordings, by what the scenario calls their files.
    pub fn recordings(&self) -> &BTreeMap<String, Recording> {
        &self.recordings
    }

    /// The controller of each team.
    pub fn designs(&self) -> &[Design] {
        &self.designs
    }

    /// How many weights those have together.
    pub fn genes(&self) -> usize {
        self.designs.iter().map(|design| design.architecture.weight_count()).sum()
    }

    /// The error for a fault, pointing into the scenario.
    pub(crate) fn blame(&self, mut fault: BadSetting) -> Error {
        if self.map.is_some() && fault.key.starts_with("world.arena") {
            fault = BadSetting::new(
                "map.scale",
                format!("at this scale, the map's size {}", fault.cause),
            );
        }
        let is_moved =
            |(section, robot): (&RobotSection, &Robot)| section.robot().place != robot.place;
        let starts_by_map =
            self.sections.robot.first().zip(self.setup.robots.first()).is_some_and(is_moved);
        if starts_by_map && fault.key == "robot.0.place" {
            let cause = "at this scale, the robot and its clearance do not fit at the map's start";
            fault = BadSetting::new("map.scale", cause);
        }
        self.document.blame(fault)
    }
}
