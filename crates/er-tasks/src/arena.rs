//! The task of a wheeled robot in an arena.

use er_lanes::setting::BadSetting;
use er_lanes::{LaneSet, Lanes, Outcome, Real, Seed, SetupError, Simd, Task, dispatch};
use er_physics::amount::Count;
use er_physics::{Setup, Signal, Simulations, State};

use crate::formula::{Formula, Program, Timing, Value, is_true};
use crate::{Rule, Trial};

/// The step counter is an `f32`, and so exact to 2^24.
const MOST_STEPS: u32 = 10_000_000;
const MOST_RULES: usize = 100;

/// A simulation with formulas for its fitness, its end and its rules.
pub struct ArenaTask {
    simulations: Simulations,
    /// How many of the setup's sensors the controller sees. The rest are read for formulas.
    inputs: usize,
    steps: Count,
    last_steps: Lanes,
    program: Program,
    stop: Option<Value>,
    /// The condition of each rule.
    triggers: Vec<Value>,
    fitness: Value,
    success: Option<Value>,
    measures: Vec<Value>,
}

impl ArenaTask {
    /// The task in `setup`, whose sensors are the controller's inputs. Its step and its extras are
    /// taken from `trial` and `rules`.
    pub fn new(mut setup: Setup, trial: &Trial, rules: &[Rule]) -> Result<Self, BadSetting> {
        trial.steps.check("trial.steps", 1..=MOST_STEPS)?;
        if rules.len() > MOST_RULES {
            return Err(BadSetting::new(
                "rule",
                format!("there may be at most {MOST_RULES} rules"),
            ));
        }
        for (index, rule) in rules.iter().enumerate() {
            rule.place
                .check(&setup.world)
                .map_err(|bad| bad.under(format!("rule.{index}.place")))?;
        }
        setup.step = trial.step;
        setup.extras = rules.iter().map(|rule| rule.place.clone()).collect();
        let inputs = setup.sensors.len();

        let mut program = Program::default();
        let mut compile = |key: &str, formula: &Formula, timing| {
            let value = program.add(formula, timing, &mut |name| find_signal(&mut setup, name));
            value.map_err(|bad| bad.under(key))
        };
        let stop = trial.stop.as_ref().map(|stop| compile("trial.stop", stop, Timing::EveryStep));
        let triggers = rules.iter().enumerate();
        let triggers = triggers
            .map(|(at, rule)| compile(&format!("rule.{at}.when"), &rule.when, Timing::EveryStep));
        let triggers = triggers.collect::<Result<_, _>>()?;
        let mut at_end =
            |key: &str, formula| compile(&format!("trial.{key}"), formula, Timing::AtEnd);
        let fitness = at_end("fitness", &trial.fitness)?;
        let success = trial.success.as_ref().map(|success| at_end("success", success));
        let measures = trial
            .measures
            .iter()
            .map(|(name, formula)| at_end(&format!("measures.{name}"), formula));
        let measures = measures.collect::<Result<_, _>>()?;

        let in_trial = |bad: BadSetting| if bad.key == "step" { bad.under("trial") } else { bad };
        Ok(Self {
            simulations: Simulations::new(setup).map_err(in_trial)?,
            inputs,
            steps: trial.steps,
            last_steps: Lanes::ZERO,
            program,
            stop: stop.transpose()?,
            triggers,
            fitness,
            success: success.transpose()?,
            measures,
        })
    }

    /// The worlds in which the trials run.
    pub fn simulations(&self) -> &Simulations {
        &self.simulations
    }

    #[inline(always)]
    fn judge_lanes<S: Simd>(&mut self, simd: S, live: LaneSet) -> LaneSet {
        let signals = self.simulations.signals();
        self.program.run(simd, Timing::EveryStep, signals);
        let mut ended =
            self.last_steps.load(simd).at_most(signals[State::Step as usize].load(simd));
        if let Some(stop) = self.stop {
            ended = ended | is_true(self.program.get(stop, signals).load(simd));
        }
        let ended = ended.lanes() & live;
        if !ended.is_empty() {
            self.program.run(simd, Timing::AtEnd, signals);
        }
        for (rule, &trigger) in self.triggers.iter().enumerate() {
            let holds = is_true(self.program.get(trigger, self.simulations.signals()).load(simd));
            for lane in holds.lanes() & (live - ended) {
                self.simulations.bring_in(lane, rule);
            }
        }
        ended
    }
}

/// The index of the signal called `name`. A sensor that is not yet read is added to the setup.
fn find_signal(setup: &mut Setup, name: &str) -> Result<usize, BadSetting> {
    let signals = || Signal::all(&setup.robot);
    let Some(signal) = signals().find(|signal| signal.to_string() == name) else {
        return Err(BadSetting::unknown(
            "",
            "signal",
            name,
            signals().map(|signal| signal.to_string()),
        ));
    };
    Ok(setup.watch(signal))
}

impl Task for ArenaTask {
    fn reset(&mut self, lane: usize, seed: Seed) -> Result<(), SetupError> {
        self.last_steps[lane] = self.steps.draw(&mut seed.child(u64::MAX).stream()) as f32;
        self.program.reset(lane);
        self.simulations.reset(lane, seed)
    }

    fn sense(&mut self, live: LaneSet) -> &[Lanes] {
        &self.simulations.sense(live)[..self.inputs]
    }

    fn act(&mut self, live: LaneSet, outputs: &[Lanes]) {
        self.simulations.step(live, outputs);
    }

    fn judge(&mut self, live: LaneSet) -> LaneSet {
        dispatch!(simd => self.judge_lanes(simd, live))
    }

    fn outcome(&self, lane: usize) -> Outcome {
        let signals = self.simulations.signals();
        let get = |value| self.program.get(value, signals)[lane];
        Outcome {
            fitness: get(self.fitness),
            success: self.success.is_some_and(|success| is_true(get(success))),
            steps: signals[State::Step as usize][lane] as u32,
            measures: self.measures.iter().copied().map(get).collect(),
        }
    }
}
