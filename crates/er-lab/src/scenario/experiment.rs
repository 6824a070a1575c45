//! A scenario as it stands for one stage or test: checked, and ready to build trials from.

use std::collections::BTreeMap;

use er_lanes::setting::BadSetting;
use er_lanes::{Controller, Seed, Task};
use er_physics::{EngineKind, Fault, FaultKind, Robot, Setup};
use er_tasks::{ArenaTask, Reward};

use super::document::Document;
use super::robot::RobotSection;
use super::sections::Sections;
use crate::seeds::{Purpose, seeds, target_seed};
use crate::{
    Design, Error, Genome, Interface, Map, Override, Program, Recording, Repertoire, controllers,
};

/// How many trials are laid out beforehand, to find a world that is too crowded.
const REHEARSALS: u64 = 16;

/// A world, its robots, the shapes of their controllers and a way to judge trials.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(crate) document: Document,
    pub(crate) sections: Sections,
    map: Option<Map>,
    recordings: BTreeMap<String, Recording>,
    setup: Setup,
    designs: Vec<Design>,
    given: Vec<Option<Program>>,
}

impl Experiment {
    pub(super) fn new(mut document: Document) -> Result<Self, Error> {
        let mut sections = Sections::read(&document)?;
        let seed = *document.run_seed.get_or_insert(sections.seed);
        if let Some(routine) = &mut sections.trial.routine {
            routine.check().map_err(|bad| document.blame(bad.under("trial.routine")))?;
            if routine.target.is_empty() {
                let (mut stream, last) =
                    (target_seed(seed).stream(), routine.behaviour.len() as u32 - 1);
                let mut draw =
                    || routine.behaviour[stream.whole_between(0, last) as usize].name.clone();
                routine.target = (0..routine.length).map(|_| draw()).collect();
            }
        }
        let map = sections.map.as_ref().map(|map| map.load(&sections.saved_maps, &document));
        let robots = sections.robot.iter().map(RobotSection::robot).collect();
        let mut experiment = Self {
            map: map.transpose()?,
            recordings: BTreeMap::new(),
            setup: Setup::with_teams(sections.world.clone(), robots, EngineKind::Fast),
            designs: Vec::new(),
            given: Vec::new(),
            sections,
            document,
        };
        experiment.furnish().map_err(|fault| experiment.blame(fault))?;
        experiment.given = experiment.read_texts()?;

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
            let form = section.controller.form(&interface);
            let form = form.map_err(|bad| bad.under("controller").under(&key))?;
            let repertoire = sections.trial.routine.as_ref().map(|routine| Repertoire {
                length: routine.length,
                behaviours: routine.behaviour.iter().map(|it| it.name.clone()).collect(),
            });
            self.designs.push(Design { robot: robot.name.clone(), interface, form, repertoire });
        }
        self.sections.check(&self.designs)
    }

    fn read_texts(&self) -> Result<Vec<Option<Program>>, Error> {
        let teams = self.designs.iter().zip(&self.sections.robot).enumerate();
        let read = |(team, (design, section)): (usize, (&Design, &RobotSection))| {
            let Some(text) =
                section.controller.text.as_ref().filter(|text| !text.trim().is_empty())
            else {
                return Ok(None);
            };
            let key = format!("robot.{team}.controller.text");
            design.form.parse(text).map_err(|error| self.document.blame_text(&key, text, error))
        };
        teams.filter(|(_, (design, _))| design.form.vocabulary().is_some()).map(read).collect()
    }

    /// For each team that has no network, the program that the scenario writes out, if it does.
    pub fn given(&self) -> &[Option<Program>] {
        &self.given
    }

    /// This experiment with these `changes` made.
    pub(crate) fn with(&self, changes: &[Override]) -> Result<Self, Error> {
        let mut document = self.document.clone();
        changes.iter().try_for_each(|change| document.set(change))?;
        Self::new(document)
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
        let rewards = self.sections.robot.iter().enumerate().flat_map(|(team, section)| {
            section.controller.rewards().map(move |(key, formula)| Reward {
                key: format!("robot.{team}.controller.{key}"),
                formula: formula.clone(),
                robot: self.setup.team(team).start,
            })
        });
        self.task_with(engine, &rewards.collect::<Vec<_>>())
    }

    /// The same, with these `rewards` in place of its controllers'.
    pub(crate) fn task_with(
        &self,
        engine: EngineKind,
        rewards: &[Reward],
    ) -> Result<ArenaTask, Error> {
        let (setup, Sections { trial, rule, .. }) =
            (Setup { engine, ..self.setup.clone() }, &self.sections);
        ArenaTask::with_trainer(setup, trial, rule, rewards).map_err(|fault| self.blame(fault))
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

    /// The names of the behaviours that its routine should have, if it has one.
    pub fn target(&self) -> &[String] {
        self.sections.trial.routine.as_ref().map_or(&[], |routine| &routine.target)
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
    pub fn controller(&self) -> Result<Box<dyn Controller<Genome = Genome>>, Error> {
        controllers::controller(
            self.setup.robots.iter().map(|team| team.count).enumerate(),
            &self.designs,
            &self.sections,
        )
        .map_err(|fault| self.blame(fault))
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
        self.designs.iter().map(|design| design.form.weights()).sum()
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
