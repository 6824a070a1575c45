//! Tasks that are not wheeled robots in an arena. Each kind is a [`Plant`], and all share the rest.

mod task;

use std::sync::Arc;

use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use er_lanes::setting::{BadSetting, require};
use er_lanes::{LaneSet, Lanes, Seed, Task, Vec2};
use er_physics::{Channel, EngineKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::task::RigTask;
use crate::cues::Cues;
use crate::examples::Quiz;
use crate::legs::{Dragger, Insect, Trotter};
use crate::lifting::{LIFTERS, Lifters};
use crate::mountain_car::MountainCar;
use crate::navigator::Navigator;
use crate::poles::DoublePole;
use crate::puzzles::{self, Games};
use crate::{
    Crawler, Example, Exchange, Grid, Labyrinth, Leg, Puzzle, Quadruped, TaxiRules, Trial,
};

/// A task other than wheeled robots in an arena. A kind ignores the tables of the others.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rig {
    /// What it is.
    pub kind: RigKind,
    /// The sensors that the controller sees, in order. The last word of some names stands for them all. By
    /// default a walker, a hexapod or a quadruped has none, and any other task has its usual ones.
    pub inputs: Option<Vec<String>>,
    /// The keys of amounts, such as `leg.length`, that evolve within the ranges that they are given.
    #[serde(default)]
    pub genes: Vec<String>,
    /// For the walker and the hexapod.
    #[serde(default)]
    pub leg: Leg,
    /// For the quadruped.
    #[serde(default)]
    pub quadruped: Quadruped,
    /// For the crawler.
    #[serde(default)]
    pub crawler: Crawler,
    /// For a table: its [JSON file](learning.md#tables), from the folder of the scenario file.
    pub table: Option<String>,
    /// For a gridworld.
    #[serde(default)]
    pub grid: Grid,
    /// The rules of the taxi.
    #[serde(default)]
    pub taxi: TaxiRules,
    /// For cues: their numbers from 0, in the order in which they should be answered. No controller sees it.
    #[serde(default)]
    pub precedence: Vec<usize>,
    /// For examples.
    #[serde(default)]
    pub example: Vec<Example>,
    /// For the navigator.
    pub maze: Option<Labyrinth>,
    /// What [`build`](Self::build) gives. A table, a gridworld or the taxi needs it.
    #[serde(skip)]
    pub puzzle: Option<Arc<Puzzle>>,
}

/// The kinds of [`Rig`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RigKind {
    /// Beer's body with one leg, on `fast`.
    Walker,
    /// Beer's insect, with six such legs, on `fast`.
    Hexapod,
    /// Four jointed legs, seen from the side, on `rigid`.
    Quadruped,
    /// An arm of two links that drags a body, on `rigid`.
    Crawler,
    /// A car that is too weak to drive straight up its hill.
    MountainCar,
    /// A table of transitions.
    Table,
    /// A map of cells.
    Gridworld,
    /// A taxi on five by five cells, which must fetch a passenger and deliver them.
    Taxi,
    /// Three robots that lift an object together.
    Lifting,
    /// Cues that come at random, and have a hidden order of precedence.
    Cues,
    /// Inputs with the outputs that are right for them.
    Examples,
    /// Two poles to be balanced on one cart.
    DoublePole,
    /// Lehman and Stanley's robot in a maze.
    Navigator,
}

/// What a rig reads and drives, and what can be known of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ports {
    /// The signals that no controller sees, and how a replay shows each.
    pub states: Vec<(String, GaugeKind)>,
    /// The signals that one can.
    pub sensors: Vec<Channel>,
    /// The indices of those that it sees unless others are named.
    pub usual: Vec<usize>,
    /// Whether its motors are actions, of which the first with the highest output is taken.
    pub is_discrete: bool,
    /// Its motors, in order.
    pub motors: Vec<Channel>,
    /// The genes of its body, in order.
    pub genes: Vec<Channel>,
}

/// A rig's physics, in sixteen lanes. Its `signals` are its states and then each robot's sensors.
pub(crate) trait Plant: Send {
    fn ports(&self) -> Ports;
    fn embody(&mut self, _lane: usize, _genes: &[f32]) {}
    /// The lane's signals have been zeroed.
    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]);
    fn step(&mut self, live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]);
    /// What has gone wrong in the last step, if anything has.
    fn mishap(&self, _lane: usize, _signals: &[Lanes]) -> Option<&'static str> {
        None
    }
    fn scenery(&self) -> Vec<Figure>;
    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part>;
}

impl RigKind {
    /// How many like robots it has. Each has all the sensors and motors of its [`Ports`].
    pub fn robots(self) -> usize {
        if self == Self::Lifting { LIFTERS } else { 1 }
    }

    /// The only one that it runs on.
    pub fn engine(self) -> EngineKind {
        match self {
            Self::Quadruped | Self::Crawler => EngineKind::Rigid,
            _ => EngineKind::Fast,
        }
    }
}

impl Rig {
    /// The key and the path of the file that it needs, if any.
    pub fn file(&self) -> Option<(&'static str, &str)> {
        match self.kind {
            RigKind::Table => Some(("task.table", self.table.as_ref()?)),
            RigKind::Gridworld => Some(("task.grid.file", self.grid.file.as_ref()?)),
            _ => None,
        }
    }

    /// Its puzzle, if it is one, given the `text` of its file.
    pub fn build(&self, text: Option<&str>) -> Result<Option<Puzzle>, BadSetting> {
        match self.kind {
            RigKind::Table => {
                let text = text.ok_or_else(|| {
                    BadSetting::new("task", "needs a `table`, which is the path of a file")
                })?;
                puzzles::table(text).map(Some).map_err(|cause| BadSetting::new("task.table", cause))
            }
            RigKind::Gridworld => {
                self.grid.puzzle(text).map(Some).map_err(|bad| bad.under("task.grid"))
            }
            RigKind::Taxi => self.taxi.puzzle().map(Some),
            _ => Ok(None),
        }
    }

    fn plant(&self, trial: &Trial) -> Result<Box<dyn Plant>, BadSetting> {
        trial.step.check_exact("trial.step", 0.001..=1.0)?;
        require(trial.routine.is_none(), "trial.routine", "a routine needs a wheeled robot")?;
        let (step, of_task) = (trial.step.high, |bad: BadSetting| bad.under("task"));
        let has_body = matches!(
            self.kind,
            RigKind::Walker | RigKind::Hexapod | RigKind::Quadruped | RigKind::Crawler
        );
        require(has_body || self.genes.is_empty(), "task.genes", "this task has no body")?;
        Ok(match self.kind {
            RigKind::Crawler => {
                Box::new(Dragger::new(&self.crawler, &self.genes, step).map_err(of_task)?)
            }
            RigKind::Lifting => Box::new(Lifters { step }),
            RigKind::Cues => Box::new(Cues::new(&self.precedence).map_err(of_task)?),
            RigKind::Examples => Box::new(Quiz::new(&self.example).map_err(of_task)?),
            RigKind::DoublePole => {
                require(
                    step <= 0.05,
                    "trial.step",
                    "the short pole needs 50 ms or less; the usual step is 20 ms",
                )?;
                Box::new(DoublePole::new(step))
            }
            RigKind::Navigator => {
                let maze =
                    self.maze.as_ref().ok_or_else(|| BadSetting::new("task", "needs a `maze`"))?;
                Box::new(Navigator::new(maze).map_err(of_task)?)
            }
            RigKind::MountainCar => Box::new(MountainCar),
            RigKind::Table | RigKind::Gridworld | RigKind::Taxi => Box::new(Games::new(
                self.puzzle.clone().ok_or_else(|| BadSetting::new("task", "has not been built"))?,
            )),
            RigKind::Walker => {
                Box::new(Insect::<1>::new(&self.leg, &self.genes, step).map_err(of_task)?)
            }
            RigKind::Hexapod => {
                Box::new(Insect::<6>::new(&self.leg, &self.genes, step).map_err(of_task)?)
            }
            RigKind::Quadruped => {
                Box::new(Trotter::new(&self.quadruped, &self.genes, step).map_err(of_task)?)
            }
        })
    }

    /// Its ports in such a `trial`, and the controller's inputs among their sensors.
    pub fn ports(&self, trial: &Trial) -> Result<(Ports, Vec<Channel>), BadSetting> {
        let ports = self.plant(trial)?.ports();
        let inputs =
            self.find_inputs(&ports)?.into_iter().map(|at| ports.sensors[at].clone()).collect();
        Ok((ports, inputs))
    }

    /// Sixteen lanes of such trials.
    pub fn task(&self, trial: &Trial, exchange: &Exchange) -> Result<Box<dyn Task>, BadSetting> {
        let plant = self.plant(trial)?;
        let inputs = self.find_inputs(&plant.ports())?;
        Ok(Box::new(RigTask::new(plant, self.kind.robots(), &inputs, trial, exchange)?))
    }

    fn find_inputs(&self, ports: &Ports) -> Result<Vec<usize>, BadSetting> {
        let (mut inputs, names) = (Vec::new(), ports.sensors.iter().map(|it| it.name.as_str()));
        let Some(wanted) = &self.inputs else { return Ok(ports.usual.clone()) };
        for (index, name) in wanted.iter().enumerate() {
            let (key, before) = (format!("task.inputs.{index}"), inputs.len());
            for (at, own) in names.clone().enumerate() {
                if own == name || own.rsplit('.').next() == Some(name) {
                    require(!inputs.contains(&at), &key, format!("`{own}` is already an input"))?;
                    inputs.push(at);
                }
            }
            if inputs.len() == before {
                return Err(BadSetting::unknown(key, "sensor", name, names));
            }
        }
        Ok(inputs)
    }
}

impl Ports {
    /// Those of a task that takes one of these `actions` in each step, and whose controller usually sees all
    /// its `sensors`. Its first states are its `reward` and whether it has `ended`.
    pub(crate) fn discrete(sensors: Vec<Channel>, actions: &[impl AsRef<str>]) -> Self {
        Self {
            states: vec![
                ("reward".to_owned(), GaugeKind::State),
                (task::ENDED.to_owned(), GaugeKind::Event),
            ],
            usual: (0..sensors.len()).collect(),
            sensors,
            is_discrete: true,
            motors: actions
                .iter()
                .map(|action| Channel::new(action.as_ref(), "bid", [0.0, 1.0]))
                .collect(),
            genes: Vec::new(),
        }
    }

    /// What formulas call each signal, in order.
    pub fn signals(&self) -> impl Iterator<Item = &str> + Clone {
        let states = self.states.iter().map(|(name, _)| name.as_str());
        task::CLOCK.into_iter().chain(states).chain(self.sensors.iter().map(|it| it.name.as_str()))
    }
}

/// The action that a `lane` takes, if the `motors` are alternatives.
pub(crate) fn chosen(motors: &[Lanes], lane: usize) -> usize {
    (1..motors.len()).fold(
        0,
        |best, action| if motors[action][lane] > motors[best][lane] { action } else { best },
    )
}

/// A rectangle of floor, by its corners.
pub(crate) fn floor([left, bottom]: [f32; 2], [right, top]: [f32; 2]) -> Figure {
    let outline =
        [[left, bottom], [right, bottom], [right, top], [left, top]].map(|[x, y]| Vec2::new(x, y));
    Figure::new(Shape::Area(vec![outline.to_vec()]), Ink::Floor)
}
