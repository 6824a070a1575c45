//! Describing a plan without running it.

use std::collections::{BTreeMap, HashSet};
use std::f32::consts::PI;
use std::time::Duration;

use er_physics::{Channel, Object, ObjectKind, Reach, Setup, Simulation, Survey};
use serde::Serialize;

use crate::{Design, Error, Experiment, Plan, bench, controllers};

/// What a scenario would do.
#[derive(Clone, Debug, Serialize)]
pub struct Description {
    /// Its name.
    pub scenario: String,
    /// How many robots it has.
    pub robots: usize,
    /// What the controllers read, in order. Among several teams, each starts with its team's name.
    pub inputs: Vec<String>,
    /// What they drive, likewise.
    pub outputs: Vec<String>,
    /// How many weights and other numbers evolve, outside programs.
    pub parameters: usize,
    /// The words of those that are programs, each with its values.
    pub words: Vec<String>,
    /// What formulas can read.
    pub signals: Vec<String>,
    /// How many states a learner has, if it has a table.
    pub states: Option<usize>,
    /// The genes of the bodies.
    pub genes: Vec<String>,
    /// The world of one trial, if its robots have wheels.
    pub world: Option<Floor>,
    /// What its map held, if it has one.
    pub map: Option<String>,
    /// What each of its recordings held.
    pub recordings: BTreeMap<String, String>,
    /// The control steps of the search's training, if no trial or stage ends early.
    pub most_steps: f64,
    /// The processor time for that many, from a moment's timing.
    pub most_cpu_seconds: f64,
    /// What looks like a mistake, though it would run.
    pub warnings: Vec<Warning>,
}

/// The size of a world.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Floor {
    /// The straight pieces of wall, with the arena's own.
    pub walls: usize,
    /// The floor that is not solid.
    pub free_area_m2: f32,
}

/// A doubt about one trial's world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Warning {
    /// The world is too large, beside the robot, for the doubts below to be looked into.
    NotSurveyed,
    /// The robot starts with next to no room to move.
    BlockedStart,
    /// An object that `fast` lets any robot push is too heavy for one on `rigid`.
    TooHeavy {
        /// The index of its group.
        object: usize,
    },
    /// No way that is wide enough for the robot leads to a zone.
    OutOfReach {
        /// The zone's name.
        zone: String,
    },
}

/// Describes `plan`. It takes a moment, to time the scenario and survey its first test trial.
pub fn describe(plan: &Plan) -> Result<Description, Error> {
    let experiment = &plan.test;
    let (setup, designs) = (experiment.setup(), experiment.designs());
    let names = |channels: fn(&Design) -> &[Channel]| {
        let of_teams = designs.iter().flat_map(|design| {
            let team = if designs.len() > 1 { format!("{}.", design.robot) } else { String::new() };
            channels(design).iter().map(move |channel| format!("{team}{}", channel.name))
        });
        of_teams.collect()
    };
    let (recordings, mut seen) = (experiment.recordings(), HashSet::new());
    let vocabularies = designs.iter().filter_map(|design| design.form.vocabulary());
    let survey = setup.map(|setup| survey(setup, experiment)).transpose()?;
    let most_steps =
        plan.budget().unwrap_or_else(|| plan.stages.iter().map(|stage| stage.most_steps()).sum());
    let timing = bench(&plan.scenario, plan.stages[0].engine(), Duration::from_millis(100))?;
    Ok(Description {
        scenario: plan.scenario.name().to_owned(),
        robots: experiment.robots(),
        inputs: names(|design| &design.interface.inputs),
        outputs: names(|design| &design.interface.outputs),
        parameters: experiment.genes(),
        words: vocabularies
            .flat_map(|it| it.inputs.iter().chain(&it.outputs))
            .map(ToString::to_string)
            .collect(),
        states: experiment
            .syllabus
            .as_ref()
            .map(|it| it.learning.bins.states())
            .filter(|&states| states > 0),
        genes: names(|design| &design.body),
        signals: signals(experiment)?
            .into_iter()
            .filter(|name| seen.insert(name.clone()))
            .collect(),
        world: survey.as_ref().map(|it| Floor { walls: it.walls, free_area_m2: it.free_area }),
        map: experiment.map().map(|(_, map)| map.description.clone()),
        recordings: recordings.map(|(file, it)| (file.clone(), it.description.clone())).collect(),
        most_steps,
        most_cpu_seconds: most_steps / timing.steps_per_cpu_second,
        warnings: setup
            .zip(survey)
            .into_iter()
            .flat_map(|(setup, survey)| {
                warnings(setup, survey.reach).into_iter().chain(too_heavy(setup))
            })
            .collect(),
    })
}

fn signals(experiment: &Experiment) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    if let Some(setup) = experiment.setup() {
        names.extend(
            (0..setup.robots.len()).flat_map(|team| setup.signals(team)).map(|(name, _)| name),
        );
    }
    if let Some(rig) = &experiment.sections.task {
        let (ports, _) =
            rig.ports(&experiment.sections.trial).map_err(|fault| experiment.blame(fault))?;
        names.extend(ports.signals().map(String::from));
    }
    names.extend(controllers::reports(experiment.designs()));
    Ok(names)
}

fn warnings(setup: &Setup, reach: Option<Reach>) -> Vec<Warning> {
    let Some(reach) = reach else { return vec![Warning::NotSurveyed] };
    let radius = setup.robots[0].body.radius.high;
    let blocked = (reach.area < PI * radius * radius).then_some(Warning::BlockedStart);
    let missed = setup.world.zones.iter().zip(reach.zones).filter(|(_, is_reached)| !is_reached);
    blocked
        .into_iter()
        .chain(missed.map(|(zone, _)| Warning::OutOfReach { zone: zone.name.clone() }))
        .collect()
}

fn too_heavy(setup: &Setup) -> impl Iterator<Item = Warning> {
    let strongest =
        setup.robots.iter().map(|robot| 2.0 * robot.body.wheel_force.low).fold(0.0, f32::max);
    let resists = move |object: &Object| {
        matches!(object.kind, ObjectKind::Pushable | ObjectKind::Graspable)
            && object.mass.high * object.friction.high * 9.81 > strongest
    };
    let groups = setup.world.objects.iter().enumerate();
    groups
        .filter(move |(_, object)| resists(object))
        .map(|(object, _)| Warning::TooHeavy { object })
}

fn survey(setup: &Setup, experiment: &Experiment) -> Result<Survey, Error> {
    let simulation = Simulation::new(setup.clone(), experiment.test_trials()[0].0);
    Ok(simulation.map_err(|fault| experiment.blame(fault))?.survey())
}
