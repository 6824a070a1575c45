//! A routine: a sequence of fixed behaviours, which takes the wheels when a condition holds.
//!
//! Which behaviours it has is up to the controller, whose outputs name them after its motors.

use er_lanes::setting::{BadSetting, require, require_within};
use er_lanes::{LANES, LaneSet, Lanes};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::formula::{Formula, Program, Signals, Value, is_true};

/// A sequence of fixed behaviours, chosen by genes, which takes the wheels of a world's only robot.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Routine {
    /// It starts after any step at which this holds, unless it is playing.
    pub when: Formula,
    /// What its genes choose from.
    pub behaviour: Vec<Behaviour>,
    /// How many genes it has.
    pub length: usize,
    /// How many of those are played and judged, from the first. Without this, all.
    pub plays: Option<usize>,
    /// The names of the right behaviours, which no controller sees. Without this, they are drawn from
    /// the run's seed.
    #[serde(default)]
    pub target: Vec<String>,
}

/// One step of a routine.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Behaviour {
    /// What it is called.
    pub name: String,
    /// The robot's first two outputs, each from -1 to 1.
    pub drive: [f32; 2],
    /// How many control steps it lasts.
    pub steps: u32,
}

impl Routine {
    /// The variables that it gives formulas.
    pub(crate) const SIGNALS: [&str; 5] =
        ["routine.playing", "routine.ended", "routine.passed", "routine.correct", "routine.plays"];

    /// Refuses a routine that could not be played, whatever its target.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("length", self.length, 1..=1000)?;
        require_within("plays", self.plays.unwrap_or(1), 1..=self.length)?;
        require_within("behaviour", self.behaviour.len(), 1..=1000)?;
        for (index, Behaviour { name, drive, steps }) in self.behaviour.iter().enumerate() {
            let key = |key| format!("behaviour.{index}.{key}");
            let is_new = self.behaviour[..index].iter().all(|other| other.name != *name);
            require(is_new, key("name"), "another behaviour has this name")?;
            drive
                .iter()
                .try_for_each(|&output| require_within(key("drive"), output, -1.0..=1.0))?;
            require_within(key("steps"), *steps, 1..=1_000_000)?;
        }
        Ok(())
    }
}

/// Plays a routine in each lane.
pub(crate) struct Player {
    pub behaviours: Vec<Behaviour>,
    /// As much of it as is played.
    target: Vec<usize>,
    genes: usize,
    /// Those of [`Routine::SIGNALS`], and then its condition once that is compiled.
    signals: [Value; 5],
    pub when: Option<Value>,
    playing: LaneSet,
    ended: LaneSet,
    places: [Place; LANES],
    motors: Vec<Lanes>,
}

/// How far a lane has got.
#[derive(Clone, Copy, Default)]
struct Place {
    gene: usize,
    step: u32,
    correct: usize,
    /// The behaviour of the last step.
    shown: Option<usize>,
}

impl Player {
    pub fn new(
        routine: &Routine,
        program: &mut Program,
        signals: &mut dyn Signals,
    ) -> Result<Self, BadSetting> {
        routine.check()?;
        require(signals.robots(None)?.len() == 1, "", "a routine needs a world with one robot")?;
        let cause = format!("needs {} names, one for each gene", routine.length);
        require(routine.target.len() == routine.length, "target", cause)?;
        let names = || routine.behaviour.iter().map(|it| &it.name);
        let find = |name: &String| {
            names()
                .position(|own| own == name)
                .ok_or_else(|| BadSetting::unknown("target", "behaviour", name, names()))
        };
        let mut target: Vec<_> = routine.target.iter().map(find).collect::<Result<_, _>>()?;
        target.truncate(routine.plays.unwrap_or(routine.length));
        let [playing, ended, passed, correct, plays] =
            Routine::SIGNALS.map(|name| program.declare(name, signals));
        Ok(Self {
            behaviours: routine.behaviour.clone(),
            target,
            genes: routine.length,
            signals: [playing?, ended?, passed?, correct?, plays?],
            when: None,
            playing: LaneSet::NONE,
            ended: LaneSet::NONE,
            places: Default::default(),
            motors: Vec::new(),
        })
    }

    pub fn reset(&mut self, lane: usize, program: &mut Program) {
        self.playing.set(lane, false);
        self.ended.set(lane, false);
        self.places[lane] = Place::default();
        self.report(lane, program);
    }

    /// The motors of this step, given a controller's `outputs`.
    pub fn steer(&mut self, live: LaneSet, outputs: &[Lanes], program: &mut Program) -> &[Lanes] {
        let (motors, genes) = outputs.split_at(outputs.len() - self.genes);
        motors.clone_into(&mut self.motors);
        for lane in (self.playing | self.ended) & live {
            let place = &mut self.places[lane];
            place.shown = self.playing.contains(lane).then(|| genes[place.gene][lane] as usize);
            if let Some(chosen) = place.shown {
                let Behaviour { drive, steps, .. } = self.behaviours[chosen];
                self.motors
                    .iter_mut()
                    .zip(drive)
                    .for_each(|(motor, it)| motor[lane] = 0.5 + 0.5 * it);
                place.step += 1;
                if place.step == steps {
                    place.correct += usize::from(chosen == self.target[place.gene]);
                    (place.gene, place.step) = (place.gene + 1, 0);
                }
            }
            let is_over = place.gene == self.target.len();
            self.ended.set(lane, is_over && place.shown.is_some());
            self.playing.set(lane, !is_over);
            self.report(lane, program);
        }
        &self.motors
    }

    /// Starts it in those of the `lanes` where its condition holds.
    pub fn listen(&mut self, lanes: LaneSet, program: &Program) {
        let Some(holds) = self.when.map(|when| program.get(when)) else { return };
        for lane in (lanes - self.playing).filter(|&lane| is_true(holds[lane])) {
            self.playing.set(lane, true);
            self.places[lane] = Place { shown: self.places[lane].shown, ..Place::default() };
        }
    }

    /// The index of the behaviour that drove a `lane`'s last step.
    pub fn behaviour(&self, lane: usize) -> Option<usize> {
        self.places[lane].shown
    }

    fn report(&self, lane: usize, program: &mut Program) {
        let (has_ended, correct, plays) =
            (self.ended.contains(lane), self.places[lane].correct, self.target.len());
        let has_passed = has_ended && correct == plays;
        let values = [
            self.playing.contains(lane).into(),
            has_ended.into(),
            has_passed.into(),
            correct as f32,
            plays as f32,
        ];
        for (signal, value) in self.signals.into_iter().zip(values) {
            *program.variable(signal, lane) = value;
        }
    }
}
