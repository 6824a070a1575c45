//! The task of wheeled robots in an arena.

use std::collections::BTreeMap;

use er_lanes::picture::{Figure, Gauge, GaugeKind, Part};
use er_lanes::setting::{BadSetting, require_at_most};
use er_lanes::{LaneSet, Lanes, Outcome, Real, Seed, SetupError, Simd, Task, dispatch};
use er_physics::amount::{Count, Ratio};
use er_physics::{Setup, Simulations, State, check_name};

use crate::formula::{Formula, Program, Timing, Value, is_true};
use crate::routine::Player;
use crate::rule::{Compiler, Rules};
use crate::signals::Watcher;
use crate::{Reward, Rule, Trial};

/// The step counter is an `f32`, and so exact to 2^24.
const MOST_STEPS: u32 = 10_000_000;
/// Of rules, of terms, of variables, and of descriptors.
const MOST_FORMULAS: usize = 100;

/// The events that a replay marks. If a trial stops at one of the first four, that is its ending.
const EVENTS: [(State, &str); 6] = [
    (State::GraspedWall, "grasped a wall"),
    (State::DroppedInside, "dropped an object"),
    (State::Struck, "struck an object"),
    (State::Bumped, "crashed"),
    (State::Grasped, ""),
    (State::Released, ""),
];
/// The states that a replay follows for each robot.
const POSE: [State; 4] = [State::X, State::Y, State::East, State::North];

/// A simulation with formulas for its fitness, its end and its rules.
pub struct ArenaTask {
    simulations: Simulations,
    steps: Count,
    last_steps: Lanes,
    program: Program,
    stop: Option<Value>,
    variables: Vec<(Value, Ratio)>,
    rules: Rules,
    routine: Option<Player>,
    fitness: Value,
    success: Option<Value>,
    terms: Vec<Value>,
    term_names: Vec<String>,
    behaviour: Vec<Value>,
    trainer: Vec<Value>,
    rewards: Vec<Lanes>,
}

impl ArenaTask {
    /// The task in `setup`, whose step is taken from `trial`.
    pub fn new(setup: Setup, trial: &Trial, rules: &[Rule]) -> Result<Self, BadSetting> {
        Self::with_trainer(setup, trial, rules, &[])
    }

    /// The same, which also gives these `rewards` after every step.
    pub fn with_trainer(
        mut setup: Setup,
        trial: &Trial,
        rules: &[Rule],
        rewards: &[Reward],
    ) -> Result<Self, BadSetting> {
        trial.steps.check("trial.steps", 1..=MOST_STEPS)?;
        require_at_most("rule", rules.len(), MOST_FORMULAS)?;
        require_at_most("trial.terms", trial.terms.len(), MOST_FORMULAS)?;
        require_at_most("trial.variables", trial.variables.len(), MOST_FORMULAS)?;
        require_at_most("trial.behaviour", trial.behaviour.len(), MOST_FORMULAS)?;
        setup.step = trial.step;
        setup.check()?;

        let (mut program, mut watcher) = (Program::default(), Watcher::new(setup));
        let mut variables = BTreeMap::new();
        for (name, start) in &trial.variables {
            let key = format!("trial.variables.{name}");
            check_name(&key, name).and(start.check(&key, -1e30..=1e30))?;
            variables.insert(
                name.clone(),
                program.declare(name, &mut watcher).map_err(|bad| bad.under(key))?,
            );
        }
        let player = trial.routine.as_ref().map(|it| Player::new(it, &mut program, &mut watcher));
        let mut routine = player.transpose().map_err(|bad| bad.under("trial.routine"))?;
        trial.terms.keys().try_for_each(|name| check_name(&format!("trial.terms.{name}"), name))?;
        let terms = program
            .define(trial.terms.iter(), &mut watcher)
            .map_err(|bad| bad.under("trial.terms"))?;
        let mut add = |key: &str, formula: &Formula, timing| {
            program
                .add(formula, timing, &mut watcher)
                .map_err(|bad| bad.under(format!("trial.{key}")))
        };
        let stop =
            trial.stop.as_ref().map(|stop| add("stop", stop, Timing::EveryStep)).transpose()?;
        if let Some((player, routine)) = routine.as_mut().zip(trial.routine.as_ref()) {
            player.when = Some(add("routine.when", &routine.when, Timing::EveryStep)?);
        }
        let fitness = add("fitness", &trial.fitness, Timing::AtEnd)?;
        let success =
            trial.success.as_ref().map(|it| add("success", it, Timing::AtEnd)).transpose()?;
        let describe = |(at, formula)| add(&format!("behaviour.{at}"), formula, Timing::AtEnd);
        let behaviour =
            trial.behaviour.iter().enumerate().map(describe).collect::<Result<_, _>>()?;

        let reward = |Reward { key, formula, robot }: &Reward| {
            program.add_held(formula, Some(*robot), &mut watcher).map_err(|bad| bad.under(key))
        };
        let trainer = rewards.iter().map(reward).collect::<Result<_, _>>()?;

        let mut compiler =
            Compiler { program: &mut program, watcher: &mut watcher, variables: &variables };
        let compile =
            |(at, rule)| compiler.compile(rule).map_err(|bad| bad.under(format!("rule.{at}")));
        let triggers = rules.iter().enumerate().map(compile).collect::<Result<_, _>>()?;
        Ok(Self {
            simulations: Simulations::new(watcher.setup)?,
            steps: trial.steps,
            last_steps: Lanes::ZERO,
            program,
            stop,
            variables: variables.into_values().zip(trial.variables.values().copied()).collect(),
            rules: Rules::new(triggers),
            routine,
            fitness,
            success,
            terms,
            term_names: trial.terms.keys().cloned().collect(),
            behaviour,
            trainer,
            rewards: Vec::new(),
        })
    }

    /// The worlds in which the trials run.
    pub fn simulations(&self) -> &Simulations {
        &self.simulations
    }

    fn has_happened(&self, lane: usize, event: State) -> bool {
        let (signals, robots) =
            (self.simulations.signals(), self.simulations.setup().robot_count());
        (0..robots).any(|robot| signals[event.index(robot)][lane] > 0.0)
    }

    fn has_timed_out(&self, lane: usize) -> bool {
        !self.stop.is_some_and(|stop| is_true(self.program.get(stop)[lane]))
    }

    fn ending(&self, lane: usize) -> &'static str {
        if self.has_timed_out(lane) {
            return "ran out of time";
        }
        let mishap = EVENTS[..4].iter().find(|&&(event, _)| self.has_happened(lane, event));
        mishap.map_or("met the stop condition", |&(_, ending)| ending)
    }

    /// Those of the [`EVENTS`] that can happen.
    fn events(&self) -> impl Iterator<Item = State> + use<> {
        let has_gripper = self.simulations.setup().robots.iter().any(|robot| robot.gripper);
        EVENTS
            .into_iter()
            .map(|(event, _)| event)
            .rev()
            .filter(move |&event| has_gripper || event == State::Bumped)
    }

    #[inline(always)]
    fn judge_lanes<S: Simd>(&mut self, simd: S, live: LaneSet) -> LaneSet {
        let signals = self.simulations.signals();
        self.program.run(simd, Timing::EveryStep, signals);
        let mut ended =
            self.last_steps.load(simd).at_most(signals[State::Step as usize].load(simd));
        if let Some(stop) = self.stop {
            ended = ended | is_true(self.program.get(stop).load(simd));
        }
        let ended = ended.lanes() & live;
        if !ended.is_empty() {
            self.program.run(simd, Timing::AtEnd, signals);
        }
        if let Some(routine) = &mut self.routine {
            routine.listen(live - ended, &self.program);
        }
        self.rules.act(simd, live - ended, &mut self.program, &mut self.simulations);
        ended
    }
}

impl Task for ArenaTask {
    fn reset(&mut self, lane: usize, seed: Seed) -> Result<(), SetupError> {
        let stream = &mut seed.child(u64::MAX).stream();
        self.last_steps[lane] = self.steps.draw(stream) as f32;
        for &(variable, start) in &self.variables {
            *self.program.variable(variable, lane) = start.draw(stream);
        }
        self.program.reset(lane);
        if let Some(routine) = &mut self.routine {
            routine.reset(lane, &mut self.program);
        }
        self.simulations.reset(lane, seed)
    }

    fn sense(&mut self, live: LaneSet) -> &[Lanes] {
        self.simulations.sense(live)
    }

    fn act(&mut self, live: LaneSet, outputs: &[Lanes]) {
        let steered = self.routine.as_mut().map(|it| it.steer(live, outputs, &mut self.program));
        self.simulations.step(live, steered.unwrap_or(outputs));
    }

    fn judge(&mut self, live: LaneSet) -> LaneSet {
        dispatch!(simd => self.judge_lanes(simd, live))
    }

    fn outcome(&self, lane: usize) -> Outcome {
        let signals = self.simulations.signals();
        let get = |value| self.program.get(value)[lane];
        Outcome {
            fitness: get(self.fitness),
            success: self.success.is_some_and(|success| is_true(get(success))),
            steps: signals[State::Step as usize][lane] as u32,
            timed_out: self.has_timed_out(lane),
            ending: self.ending(lane),
            terms: self.terms.iter().copied().map(get).collect(),
            behaviour: self.behaviour.iter().copied().map(get).collect(),
        }
    }

    fn rewards(&mut self) -> &[Lanes] {
        self.rewards.clear();
        self.rewards.extend(self.trainer.iter().map(|&value| *self.program.get(value)));
        &self.rewards
    }

    fn scenery(&self, lane: usize) -> Vec<Figure> {
        self.simulations.scenery(lane)
    }

    fn draw(&mut self, lane: usize) -> Vec<Part> {
        self.simulations.draw(lane)
    }

    /// The last are the descriptors of behaviour.
    fn gauges(&self) -> Vec<Gauge> {
        let events = self.events().map(|event| Gauge::new(GaugeKind::Event, event.name()));
        let terms = self.term_names.iter().map(|name| Gauge::new(GaugeKind::Term, name));
        let terms = [Gauge::new(GaugeKind::Fitness, "fitness")].into_iter().chain(terms);
        let setup = self.simulations.setup();
        let robots = setup.robots.iter().flat_map(|team| {
            (0..team.count).map(move |member| {
                if setup.robot_count() > 1 {
                    format!("{}.{member}.", team.name)
                } else {
                    String::new()
                }
            })
        });
        let poses = robots.flat_map(|robot| POSE.map(|state| format!("{robot}{}", state.name())));
        let states = poses.chain((0..self.behaviour.len()).map(|at| format!("behaviour.{at}")));
        let routine = self.routine.iter().map(|player| Gauge {
            labels: player.behaviours.iter().map(|it| it.name.clone()).collect(),
            ..Gauge::new(GaugeKind::Choice, "routine")
        });
        routine
            .chain(events)
            .chain(terms)
            .chain(states.map(|name| Gauge::new(GaugeKind::State, name)))
            .collect()
    }

    fn read_gauges(&mut self, lane: usize, values: &mut Vec<f32>) {
        let signals = self.simulations.signals();
        self.program.evaluate(Timing::AtEnd, signals);
        let get = |&value: &Value| self.program.get(value)[lane];
        values.extend(
            self.routine.iter().map(|it| it.behaviour(lane).map_or(f32::NAN, |at| at as f32)),
        );
        values.extend(self.events().map(|event| f32::from(self.has_happened(lane, event))));
        values.extend([&self.fitness].into_iter().chain(&self.terms).map(get));
        let robots = 0..self.simulations.setup().robot_count();
        values.extend(robots.flat_map(|robot| POSE.map(|state| signals[state.index(robot)][lane])));
        values.extend(self.behaviour.iter().map(get));
    }
}
