//! The judge of any task's trials: it runs a [`Trial`]'s formulas over the task's signals.

use std::collections::BTreeMap;

use er_lanes::picture::{Gauge, GaugeKind};
use er_lanes::setting::{BadSetting, require_at_most};
use er_lanes::{LaneSet, Lanes, Outcome, Real, Seed, Simd};
use er_physics::amount::{Count, Ratio};
use er_physics::{State, check_name};

use crate::formula::{Formula, Program, Signals, Timing, Value, is_true};
use crate::{Exchange, Reward, Trial};

/// The step counter is an `f32`, and so exact to 2^24.
const MOST_STEPS: u32 = 10_000_000;
/// Of rules, of terms, of variables, and of descriptors.
pub(crate) const MOST_FORMULAS: usize = 100;
/// Where every task keeps its count of steps.
pub(crate) const STEP: usize = State::Step as usize;

pub(crate) struct Referee {
    pub program: Program,
    pub variables: BTreeMap<String, Value>,
    starts: Vec<(Value, Ratio)>,
    steps: Count,
    last_steps: Lanes,
    stop: Option<Value>,
    fitness: Value,
    success: Option<Value>,
    terms: Vec<Value>,
    term_names: Vec<String>,
    behaviour: Vec<Value>,
    reports: Vec<Value>,
    trainer: Vec<Value>,
    rewards: Vec<Lanes>,
}

impl Referee {
    /// Adds the formulas of `trial` to a `program`, which may have variables of its own.
    pub fn new(
        mut program: Program,
        trial: &Trial,
        exchange: &Exchange,
        signals: &mut dyn Signals,
    ) -> Result<Self, BadSetting> {
        trial.steps.check("trial.steps", 1..=MOST_STEPS)?;
        require_at_most("trial.terms", trial.terms.len(), MOST_FORMULAS)?;
        require_at_most("trial.variables", trial.variables.len(), MOST_FORMULAS)?;
        require_at_most("trial.behaviour", trial.behaviour.len(), MOST_FORMULAS)?;

        let reports = exchange
            .reports
            .iter()
            .map(|name| program.declare(name, signals).map_err(|bad| bad.under(name)));
        let (reports, mut variables) = (reports.collect::<Result<_, _>>()?, BTreeMap::new());
        for (name, start) in &trial.variables {
            let key = format!("trial.variables.{name}");
            check_name(&key, name).and(start.check(&key, -1e30..=1e30))?;
            variables.insert(
                name.clone(),
                program.declare(name, signals).map_err(|bad| bad.under(key))?,
            );
        }
        trial.terms.keys().try_for_each(|name| check_name(&format!("trial.terms.{name}"), name))?;
        let terms =
            program.define(trial.terms.iter(), signals).map_err(|bad| bad.under("trial.terms"))?;
        let mut add = |key: &str, formula: &Formula, timing| {
            program.add(formula, timing, signals).map_err(|bad| bad.under(format!("trial.{key}")))
        };
        let stop =
            trial.stop.as_ref().map(|stop| add("stop", stop, Timing::EveryStep)).transpose()?;
        let fitness = add("fitness", &trial.fitness, Timing::AtEnd)?;
        let success =
            trial.success.as_ref().map(|it| add("success", it, Timing::AtEnd)).transpose()?;
        let describe = |(at, formula)| add(&format!("behaviour.{at}"), formula, Timing::AtEnd);
        let behaviour =
            trial.behaviour.iter().enumerate().map(describe).collect::<Result<_, _>>()?;
        let reward = |Reward { key, formula, robot }: &Reward| {
            program.add_held(formula, Some(*robot), signals).map_err(|bad| bad.under(key))
        };
        Ok(Self {
            trainer: exchange.rewards.iter().map(reward).collect::<Result<_, _>>()?,
            program,
            starts: variables.values().copied().zip(trial.variables.values().copied()).collect(),
            variables,
            steps: trial.steps,
            last_steps: Lanes::ZERO,
            stop,
            fitness,
            success,
            terms,
            term_names: trial.terms.keys().cloned().collect(),
            behaviour,
            reports,
            rewards: Vec::new(),
        })
    }

    pub fn reset(&mut self, lane: usize, seed: Seed) {
        let stream = &mut seed.child(u64::MAX).stream();
        self.last_steps[lane] = self.steps.draw(stream) as f32;
        for &(variable, start) in &self.starts {
            *self.program.variable(variable, lane) = start.draw(stream);
        }
        self.program.reset(lane);
    }

    /// Notes the reports among a controller's `outputs`, and returns the rest.
    #[inline]
    pub fn hear<'a>(&mut self, outputs: &'a [Lanes]) -> &'a [Lanes] {
        let (rest, reports) = outputs.split_at(outputs.len() - self.reports.len());
        self.reports
            .iter()
            .zip(reports)
            .for_each(|(&variable, report)| self.program.set(variable, *report));
        rest
    }

    /// Follows a step, and returns those of the `live` lanes whose trials it ended.
    #[inline(always)]
    pub fn judge<S: Simd>(&mut self, simd: S, live: LaneSet, signals: &[Lanes]) -> LaneSet {
        self.program.run(simd, Timing::EveryStep, signals);
        let mut ended = self.last_steps.load(simd).at_most(signals[STEP].load(simd));
        if let Some(stop) = self.stop {
            ended = ended | is_true(self.program.get(stop).load(simd));
        }
        let ended = ended.lanes() & live;
        if !ended.is_empty() {
            self.program.run(simd, Timing::AtEnd, signals);
        }
        ended
    }

    /// That of a trial which has just ended. If it was stopped, any `mishap` is given as the cause.
    pub fn outcome(
        &self,
        lane: usize,
        signals: &[Lanes],
        mishap: impl FnOnce() -> Option<&'static str>,
    ) -> Outcome {
        let get = |value| self.program.get(value)[lane];
        let timed_out = !self.stop.is_some_and(|stop| is_true(get(stop)));
        Outcome {
            fitness: get(self.fitness),
            success: self.success.is_some_and(|success| is_true(get(success))),
            steps: signals[STEP][lane] as u32,
            timed_out,
            ending: if timed_out {
                "ran out of time"
            } else {
                mishap().unwrap_or("met the stop condition")
            },
            terms: self.terms.iter().copied().map(get).collect(),
            behaviour: self.behaviour.iter().copied().map(get).collect(),
        }
    }

    pub fn rewards(&mut self) -> &[Lanes] {
        self.rewards.clear();
        self.rewards.extend(self.trainer.iter().map(|&value| *self.program.get(value)));
        &self.rewards
    }

    /// The fitness, its terms, the names of the task's own `states`, and then the descriptors of behaviour.
    pub fn gauges(&self, states: impl Iterator<Item = String>) -> impl Iterator<Item = Gauge> {
        let terms = self.term_names.iter().map(|name| Gauge::new(GaugeKind::Term, name));
        let states = states.chain((0..self.behaviour.len()).map(|at| format!("behaviour.{at}")));
        let scores = [Gauge::new(GaugeKind::Fitness, "fitness")].into_iter().chain(terms);
        scores.chain(states.map(|name| Gauge::new(GaugeKind::State, name)))
    }

    /// Adds the `values` of those, given the indices of the `states` among the `signals`.
    pub fn read_gauges(
        &mut self,
        lane: usize,
        signals: &[Lanes],
        states: impl Iterator<Item = usize>,
        values: &mut Vec<f32>,
    ) {
        self.program.evaluate(Timing::AtEnd, signals);
        let get = |&value: &Value| self.program.get(value)[lane];
        values.extend([&self.fitness].into_iter().chain(&self.terms).map(get));
        values.extend(states.map(|index| signals[index][lane]));
        values.extend(self.behaviour.iter().map(get));
    }
}
