//! The task of a wheeled robot in an arena.

use er_lanes::setting::{BadSetting, require};
use er_lanes::{LaneSet, Lanes, Outcome, Real, Seed, SetupError, Simd, Task, dispatch};
use er_physics::amount::Count;
use er_physics::{Setup, Simulations, State};

use crate::formula::{Formula, Program, Timing, Value, is_true};
use crate::{Rule, Trial};

/// The step counter is an `f32`, and so exact to 2^24.
const MOST_STEPS: u32 = 10_000_000;
/// Of rules, and of terms.
const MOST_FORMULAS: usize = 100;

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
    terms: Vec<Value>,
}

impl ArenaTask {
    /// The task in `setup`, whose sensors are the controller's inputs. Its step and its extras are
    /// taken from `trial` and `rules`.
    pub fn new(mut setup: Setup, trial: &Trial, rules: &[Rule]) -> Result<Self, BadSetting> {
        trial.steps.check("trial.steps", 1..=MOST_STEPS)?;
        for (key, count) in [("rule", rules.len()), ("trial.terms", trial.terms.len())] {
            require(
                count <= MOST_FORMULAS,
                key,
                format!("there may be at most {MOST_FORMULAS} of these"),
            )?;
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
        let signals = &mut |name: &str| find_signal(&mut setup, name);
        let define = |(name, formula): (&String, _)| {
            let signals = &mut |used: &str| {
                signals(used).or_else(|fault| {
                    require(
                        !trial.terms.contains_key(used),
                        "",
                        format!("a term cannot use a term, such as `{used}`"),
                    )?;
                    Err(fault)
                })
            };
            program
                .define(name, formula, signals)
                .map_err(|bad| bad.under(format!("trial.terms.{name}")))
        };
        let terms = trial.terms.iter().map(define).collect::<Result<_, _>>()?;
        let mut add = |key: &str, formula: &Formula, timing| {
            program.add(formula, timing, signals).map_err(|bad| bad.under(key))
        };
        let stop = trial.stop.as_ref().map(|stop| add("trial.stop", stop, Timing::EveryStep));
        let trigger = |(at, rule): (usize, &Rule)| {
            add(&format!("rule.{at}.when"), &rule.when, Timing::EveryStep)
        };
        let triggers = rules.iter().enumerate().map(trigger).collect::<Result<_, _>>()?;
        let fitness = add("trial.fitness", &trial.fitness, Timing::AtEnd)?;
        let success =
            trial.success.as_ref().map(|success| add("trial.success", success, Timing::AtEnd));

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
            terms,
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
    let signal = setup.look_up("signal", name, setup.signals())?;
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
            terms: self.terms.iter().copied().map(get).collect(),
        }
    }
}
