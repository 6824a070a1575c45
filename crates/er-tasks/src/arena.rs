//! The task of wheeled robots in an arena.

use er_lanes::picture::{Figure, Gauge, GaugeKind, Part};
use er_lanes::setting::{BadSetting, require_at_most};
use er_lanes::{LaneSet, Lanes, Outcome, Seed, SetupError, Simd, Task, dispatch};
use er_physics::{Setup, Simulations, State};

use crate::formula::{Program, Timing};
use crate::referee::{MOST_FORMULAS, Referee};
use crate::routine::Player;
use crate::rule::{Compiler, Rules};
use crate::signals::Watcher;
use crate::{Exchange, Rule, Trial};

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
    referee: Referee,
    rules: Rules,
    routine: Option<Player>,
}

impl ArenaTask {
    /// The task in `setup`, whose step is taken from `trial`.
    pub fn new(
        mut setup: Setup,
        trial: &Trial,
        rules: &[Rule],
        exchange: &Exchange,
    ) -> Result<Self, BadSetting> {
        require_at_most("rule", rules.len(), MOST_FORMULAS)?;
        setup.step = trial.step;
        setup.check()?;

        let (mut program, mut watcher) = (Program::default(), Watcher::new(setup));
        let player = trial.routine.as_ref().map(|it| Player::new(it, &mut program, &mut watcher));
        let mut routine = player.transpose().map_err(|bad| bad.under("trial.routine"))?;
        let mut referee = Referee::new(program, trial, exchange, &mut watcher)?;
        let Referee { program, variables, .. } = &mut referee;
        if let Some((player, routine)) = routine.as_mut().zip(trial.routine.as_ref()) {
            let when = program.add(&routine.when, Timing::EveryStep, &mut watcher);
            player.when = Some(when.map_err(|bad| bad.under("trial.routine.when"))?);
        }
        let mut compiler = Compiler { program, watcher: &mut watcher, variables };
        let compile =
            |(at, rule)| compiler.compile(rule).map_err(|bad| bad.under(format!("rule.{at}")));
        let rules = Rules::new(rules.iter().enumerate().map(compile).collect::<Result<_, _>>()?);
        Ok(Self { simulations: Simulations::new(watcher.setup)?, referee, rules, routine })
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
        let ended = self.referee.judge(simd, live, self.simulations.signals());
        if let Some(routine) = &mut self.routine {
            routine.listen(live - ended, &self.referee.program);
        }
        self.rules.act(simd, live - ended, &mut self.referee.program, &mut self.simulations);
        ended
    }
}

impl Task for ArenaTask {
    fn embody(&mut self, lane: usize, body: &[f32]) {
        self.simulations.embody(lane, body);
    }

    fn reset(&mut self, lane: usize, seed: Seed) -> Result<(), SetupError> {
        self.referee.reset(lane, seed);
        if let Some(routine) = &mut self.routine {
            routine.reset(lane, &mut self.referee.program);
        }
        self.simulations.reset(lane, seed)
    }

    fn sense(&mut self, live: LaneSet) -> &[Lanes] {
        self.simulations.sense(live)
    }

    fn act(&mut self, live: LaneSet, outputs: &[Lanes]) {
        let outputs = self.referee.hear(outputs);
        let steered =
            self.routine.as_mut().map(|it| it.steer(live, outputs, &mut self.referee.program));
        self.simulations.step(live, steered.unwrap_or(outputs));
    }

    fn judge(&mut self, live: LaneSet) -> LaneSet {
        dispatch!(simd => self.judge_lanes(simd, live))
    }

    fn outcome(&self, lane: usize) -> Outcome {
        self.referee.outcome(lane, self.simulations.signals(), || {
            let mishap = EVENTS[..4].iter().find(|&&(event, _)| self.has_happened(lane, event));
            mishap.map(|&(_, ending)| ending)
        })
    }

    fn rewards(&mut self) -> &[Lanes] {
        self.referee.rewards()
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
        let routine = self.routine.iter().map(|player| Gauge {
            labels: player.behaviours.iter().map(|it| it.name.clone()).collect(),
            ..Gauge::new(GaugeKind::Choice, "routine")
        });
        routine.chain(events).chain(self.referee.gauges(poses)).collect()
    }

    fn read_gauges(&mut self, lane: usize, values: &mut Vec<f32>) {
        values.extend(
            self.routine.iter().map(|it| it.behaviour(lane).map_or(f32::NAN, |at| at as f32)),
        );
        values.extend(self.events().map(|event| f32::from(self.has_happened(lane, event))));
        let robots = 0..self.simulations.setup().robot_count();
        let poses = robots.flat_map(|robot| POSE.map(|state| state.index(robot)));
        self.referee.read_gauges(lane, self.simulations.signals(), poses, values);
    }
}
