//! A scenario as it stands for one stage or test: checked, and ready to build trials from.

use std::sync::Arc;

use er_lanes::setting::BadSetting;
use er_lanes::{Controller, Seed};
use er_physics::{EngineKind, Setup};
use er_rl::Expectation;

use super::arena::Arena;
use super::document::Document;
use super::sections::Sections;
use super::socket::Socket;
use crate::controllers::ControllerSection;
use crate::learning::Syllabus;
use crate::seeds::{Purpose, seeds, target_seed};
use crate::{Design, Error, Genome, Map, Override, Program, Recording, Repertoire, controllers};

/// How many trials are laid out beforehand, to find a world that is too crowded.
const REHEARSALS: u64 = 16;

/// A world and its robots, or else a rig; the shapes of their controllers; and a way to judge trials.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(crate) document: Document,
    pub(crate) sections: Sections,
    /// It has this unless its scenario has a `task`.
    arena: Option<Arena>,
    /// What the file of its `task` holds.
    text: Option<Arc<str>>,
    pub(crate) syllabus: Option<Arc<Syllabus>>,
    pub(crate) designs: Vec<Design>,
    /// The places, among all the robots' inputs, of any that a lesion keeps from the controller.
    muted: Vec<usize>,
    given: Vec<Option<Program>>,
    /// Whether its task has actions of its own, of which the one with the highest output is taken.
    pub is_discrete: bool,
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
        let text = sections
            .task
            .as_mut()
            .map(|rig| document.build(rig, &sections.saved_files))
            .transpose()?
            .flatten();
        sections.saved_files.clear();
        let arena = sections.world.as_ref().map(|world| Arena::new(world, &sections, &document));
        let (arena, (designs, muted, given)) = (arena.transpose()?, Default::default());
        let mut experiment = Self {
            document,
            sections,
            arena,
            text,
            syllabus: None,
            designs,
            muted,
            given,
            is_discrete: false,
        };
        experiment.design().map_err(|fault| experiment.blame(fault))?;
        experiment.given = experiment.read_texts()?;

        let trials = (0..REHEARSALS).map(Seed);
        experiment.rehearse(trials.clone())?;
        if let Some(arena) = &experiment.arena
            && let setup = arena.setup.at_its_tightest()
            && setup != arena.setup
        {
            let arena = Some(Arena { setup, ..arena.clone() });
            Self { arena, ..experiment.clone() }.rehearse(trials)?;
        }
        Ok(experiment)
    }

    /// Designs the controllers, and checks all that depends on them.
    fn design(&mut self) -> Result<(), BadSetting> {
        let Self { document, sections, arena, .. } = self;
        let sockets = match arena {
            Some(arena) => arena.furnish(sections, document)?,
            None => sections
                .task
                .iter()
                .map(|rig| Socket::of(rig, &sections.trial))
                .collect::<Result<_, _>>()?,
        };
        for (socket, (key, section)) in sockets.into_iter().zip(sections.controllers()) {
            self.is_discrete = socket.is_discrete;
            if section.is_learner() {
                let puzzle = sections.task.as_ref().and_then(|rig| rig.puzzle.clone());
                let syllabus = Syllabus::new(
                    &sections.learner,
                    &socket.interface,
                    socket.is_discrete,
                    puzzle,
                    &sections.trial,
                );
                self.syllabus = Some(syllabus.map_err(|bad| bad.under("learner"))?.into());
            }
            let form = section
                .form(&socket, self.syllabus.as_ref().map(|it| &it.learning))
                .map_err(|bad| bad.under(key))?;
            let repertoire = sections.trial.routine.as_ref().map(|routine| Repertoire {
                length: routine.length,
                behaviours: routine.behaviour.iter().map(|it| it.name.clone()).collect(),
            });
            let Socket { robot, interface, body, .. } = socket;
            self.designs.push(Design { robot, interface, form, body, repertoire });
        }
        self.sections.check(&self.designs)
    }

    fn read_texts(&self) -> Result<Vec<Option<Program>>, Error> {
        let read = |(design, (key, section)): (&Design, (String, &ControllerSection))| {
            let Some(text) = section.text.as_ref().filter(|text| !text.trim().is_empty()) else {
                return Ok(None);
            };
            design
                .parse(text)
                .map_err(|error| self.document.blame_text(&format!("{key}.text"), text, error))
        };
        let teams = self.designs.iter().zip(self.sections.controllers());
        teams.filter(|(design, _)| design.form.is_program()).map(read).collect()
    }

    /// Refuses a circuit that is written with numbers which its search could never have made.
    pub(super) fn check_texts_can_mutate(&self) -> Result<(), Error> {
        let teams = self
            .designs
            .iter()
            .zip(self.sections.controllers())
            .filter(|(design, _)| design.form.is_program());
        for ((design, (key, _)), given) in teams.zip(&self.given) {
            if let (Some(dynamics), Some(Program::Circuit(circuit))) =
                (design.form.dynamics(), given)
                && let Some(range) = dynamics.overstepped_by(circuit)
            {
                let cause = format!(
                    "it has a number outside `ranges.{range}`; widen that, for a search to start from it"
                );
                return Err(self.blame(BadSetting::new(format!("{key}.text"), cause)));
            }
        }
        Ok(())
    }

    /// For each team whose controller is a program, the one that the scenario writes out, if it does.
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
        let mut task = self.task(self.quickest_engine())?;
        trials.try_for_each(|seed| task.reset(0, seed)).map_err(|fault| self.blame(fault))
    }

    pub(crate) fn finals_trials(&self) -> Vec<Seed> {
        seeds(self.sections.seed, Purpose::Finals, 0).take(self.sections.finals.trials).collect()
    }

    /// The trials of its test.
    pub fn test_trials(&self) -> Vec<Seed> {
        seeds(self.sections.seed, Purpose::Test, 0).take(self.sections.test.trials).collect()
    }

    /// The engine for work that needs many trials and no proof.
    pub fn quickest_engine(&self) -> EngineKind {
        self.sections.task.as_ref().map_or(EngineKind::Fast, |rig| rig.kind.engine())
    }

    /// This experiment with the controllers of a `team` reading zero for the `input` with this index.
    pub(crate) fn without_input(&self, team: usize, input: usize) -> Self {
        let widths =
            || self.designs.iter().map(|design| design.interface.inputs.len()).zip(self.teams());
        let first: usize = widths().take(team).map(|(width, members)| width * members).sum();
        let (width, members) = widths().nth(team).unwrap_or_default();
        Self {
            muted: (0..members).map(|member| first + member * width + input).collect(),
            ..self.clone()
        }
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
            self.teams().enumerate(),
            &self.designs,
            &self.sections,
            &self.muted,
        )
        .map_err(|fault| self.blame(fault))
    }

    /// The names of its trials' terms, in the order that outcomes have them.
    pub fn terms(&self) -> impl Iterator<Item = &String> {
        self.sections.trial.terms.keys()
    }

    /// The length of a control step.
    pub fn step_seconds(&self) -> f32 {
        self.sections.trial.step.high
    }

    /// The world and the robots, unless it has a rig in their place.
    pub fn setup(&self) -> Option<&Setup> {
        self.arena.as_ref().map(|arena| &arena.setup)
    }

    /// How many robots each team has. A rig is one team.
    pub(crate) fn teams(&self) -> impl Iterator<Item = usize> {
        self.sections
            .robot
            .iter()
            .map(|team| team.count)
            .chain(self.sections.task.iter().map(|rig| rig.kind.robots()))
    }

    /// How many robots there are, in all teams.
    pub fn robots(&self) -> usize {
        self.teams().sum()
    }

    /// Its map, and what the scenario calls that file.
    pub fn map(&self) -> Option<(&str, &Map)> {
        Some((&self.sections.map.as_ref()?.file, self.arena.as_ref()?.map.as_ref()?))
    }

    /// What the scenario calls the file of its `task`, and what that holds.
    pub(crate) fn file(&self) -> Option<(&str, &str)> {
        Some((self.sections.task.as_ref()?.file()?.1, self.text.as_ref()?))
    }

    /// What a `genome` can expect of its trials, if that can be worked out exactly.
    pub(crate) fn expect(&self, genome: &Genome) -> Option<Expectation> {
        let mut expected = self.syllabus.as_ref()?.expect(genome.pupil()?.policy()?)?;
        expected.ended *= f64::from(self.defines_success());
        self.muted.is_empty().then_some(expected)
    }

    /// Its recordings, by what the scenario calls their files.
    pub fn recordings(&self) -> impl Iterator<Item = (&String, &Recording)> {
        self.arena.iter().flat_map(|arena| &arena.recordings)
    }

    /// The controller of each team.
    pub fn designs(&self) -> &[Design] {
        &self.designs
    }

    /// How many numbers their networks and their bodies have together.
    pub fn genes(&self) -> usize {
        self.designs.iter().map(|design| design.form.weights() + design.body.len()).sum()
    }

    /// The error for a fault, pointing into the scenario.
    pub(crate) fn blame(&self, fault: BadSetting) -> Error {
        self.document.blame(match &self.arena {
            Some(arena) => arena.reword(fault, &self.sections),
            None => fault,
        })
    }
}
