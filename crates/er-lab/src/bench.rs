//! Timing a scenario, through the same evaluator that runs use.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use er_genome::Random;
use er_lanes::{Controller, Isa, LANES, LaneSet, Lanes, Outcome, Seed, SetupError, Task};
use er_physics::EngineKind;
use er_rl::Structure;
use serde::Serialize;

use crate::controllers::Breeder;
use crate::evolution::{SearchKind, random_genes};
use crate::seeds::{Purpose, seeds};
use crate::{Error, Evaluator, Genome, Scenario, Worker};

/// Bounds the memory for one round's genomes.
const MOST_GENES: usize = 4_000_000;
const SAMPLING_INTERVAL: Duration = Duration::from_millis(1);

/// How fast a scenario runs with random controllers, or those that it writes out, each given one trial.
/// A learner is timed as it learns.
#[derive(Clone, Debug, Serialize)]
pub struct Benchmark {
    /// The name of the scenario.
    pub workload: String,
    /// The engine.
    pub engine: EngineKind,
    /// The instruction set.
    pub simd: &'static str,
    /// How many threads shared the work.
    pub threads: usize,
    /// Every control step that was run. Idle lanes do not count.
    pub steps: u64,
    /// The time on the clock.
    pub seconds: f64,
    /// The processor time of the whole process.
    pub cpu_seconds: f64,
    /// `steps / cpu_seconds`.
    pub steps_per_cpu_second: f64,
    /// Where the time went.
    pub split: Split,
}

/// Shares of the time, which add up to 1.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Split {
    /// Moving bodies, and the gripper.
    pub physics: f64,
    /// Finding nearby obstacles, rays and readings.
    pub sensors: f64,
    /// The network, the rules or the tree.
    pub controller: f64,
    /// Formulas, and all that happens between trials.
    pub task: f64,
}

/// Runs `scenario` on `engine` for about `duration`, and at least one trial in every lane.
pub fn bench(
    scenario: &Scenario,
    engine: EngineKind,
    duration: Duration,
) -> Result<Benchmark, Error> {
    let mut evaluator = Evaluator::new(scenario.experiment(), engine)?;
    let markers: Vec<Marker> = evaluator.pool.workers.iter().map(|_| Marker::default()).collect();
    let mark = |(worker, marker): (Worker<Genome>, &Marker)| Worker {
        task: Box::new(Marked(worker.task, marker.clone())),
        controller: Box::new(Marked(worker.controller, marker.clone())),
    };
    evaluator.pool.workers = evaluator.pool.workers.drain(..).zip(&markers).map(mark).collect();

    let (clock, cpu_clock) = (Instant::now(), ProcessTime::now());
    let is_over = AtomicBool::new(false);
    let split = std::thread::scope(|scope| {
        let sampler = scope.spawn(|| sample(&markers, &is_over));
        let result = run_rounds(scenario, &mut evaluator, duration);
        is_over.store(true, Relaxed);
        result.map(|()| sampler.join().expect("sampling cannot panic"))
    })?;
    let (steps, cpu_seconds) = (evaluator.take_steps(), cpu_clock.elapsed().as_secs_f64());
    Ok(Benchmark {
        workload: scenario.name().to_owned(),
        engine,
        simd: Isa::in_use().name(),
        threads: markers.len(),
        steps,
        seconds: clock.elapsed().as_secs_f64(),
        cpu_seconds,
        steps_per_cpu_second: steps as f64 / cpu_seconds,
        split,
    })
}

/// Rounds grow until one takes a fiftieth of the time, so that their ends are a small part of it.
fn run_rounds(
    scenario: &Scenario,
    evaluator: &mut Evaluator,
    duration: Duration,
) -> Result<(), Error> {
    let (experiment, search) = (scenario.experiment(), &scenario.experiment().sections.search);
    let (genes, size) = (experiment.genes(), search.genome_size(experiment.designs()));
    let breeder = Breeder::new(&experiment.sections, experiment.designs())
        .map_err(|fault| experiment.blame(fault))?;
    let mut random = Random::new(scenario.seed());
    let (start, mut count) = (Instant::now(), LANES * evaluator.pool.workers.len());
    let mut pupils = vec![breeder.founder(&[], &mut random); evaluator.pool.workers.len()];
    let is_a_lone_stack =
        search.kind == SearchKind::Lifetime && search.stack.structure != Structure::Fixed;
    for round in 0.. {
        let round_start = Instant::now();
        let trials: Vec<_> = seeds(scenario.seed(), Purpose::Training, round).take(count).collect();
        let genome = |trial: &Seed| Genome {
            weights: breeder.weights.born(random_genes(
                genes,
                search.genome.range,
                trial.child(round),
            )),
            programs: breeder.programs(experiment.given(), &mut random),
            choices: breeder.choices(&mut random),
            ..Genome::default()
        };
        if experiment.syllabus.is_some() || is_a_lone_stack {
            evaluator.train(&mut pupils, &trials, Seed(round))?;
        } else {
            let genomes: Vec<_> = trials.iter().map(genome).collect();
            let outcomes = evaluator.pool.run(count, |id| (&genomes[id], trials[id]));
            outcomes.map_err(|fault| scenario.experiment().blame(fault))?;
        }
        if start.elapsed() >= duration {
            break;
        }
        if round_start.elapsed() < duration / 50 && 2 * count * size <= MOST_GENES {
            count *= 2;
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Phase {
    Task,
    Sensors,
    Controller,
    Physics,
}

/// The phase that a worker is in. A phase lasts tens of nanoseconds, too short to read a clock
/// around, so another thread samples this instead.
#[derive(Clone, Default)]
struct Marker(Arc<OwnCacheLine>);

#[derive(Default)]
#[repr(align(128))]
struct OwnCacheLine(AtomicUsize);

impl Marker {
    fn enter(&self, phase: Phase) {
        self.0.0.store(phase as usize, Relaxed);
    }
}

fn sample(markers: &[Marker], is_over: &AtomicBool) -> Split {
    let mut counts = [0.0; 4];
    loop {
        markers.iter().for_each(|marker| counts[marker.0.0.load(Relaxed)] += 1.0);
        if is_over.load(Relaxed) {
            let [task, sensors, controller, physics] =
                counts.map(|count| count / counts.iter().sum::<f64>());
            return Split { physics, sensors, controller, task };
        }
        std::thread::sleep(SAMPLING_INTERVAL);
    }
}

/// A task or controller that sets a marker as it works.
struct Marked<T: ?Sized>(Box<T>, Marker);

impl Task for Marked<dyn Task> {
    fn embody(&mut self, lane: usize, body: &[f32]) {
        self.0.embody(lane, body);
    }

    fn reset(&mut self, lane: usize, seed: Seed) -> Result<(), SetupError> {
        self.0.reset(lane, seed)
    }

    fn sense(&mut self, live: LaneSet) -> &[Lanes] {
        self.1.enter(Phase::Sensors);
        self.0.sense(live)
    }

    fn act(&mut self, live: LaneSet, outputs: &[Lanes]) {
        self.1.enter(Phase::Physics);
        self.0.act(live, outputs);
    }

    fn judge(&mut self, live: LaneSet) -> LaneSet {
        self.1.enter(Phase::Task);
        self.0.judge(live)
    }

    fn rewards(&mut self) -> &[Lanes] {
        self.0.rewards()
    }

    fn outcome(&self, lane: usize) -> Outcome {
        self.0.outcome(lane)
    }
}

impl Controller for Marked<dyn Controller<Genome = Genome>> {
    type Genome = Genome;

    fn load(&mut self, lane: usize, genome: &Genome) {
        self.0.load(lane, genome);
    }

    fn body<'a>(&self, genome: &'a Genome) -> &'a [f32] {
        self.0.body(genome)
    }

    fn reset(&mut self, lane: usize, seed: Seed) {
        self.0.reset(lane, seed);
    }

    fn has_diverged(&self, lane: usize) -> bool {
        self.0.has_diverged(lane)
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        self.1.enter(Phase::Controller);
        self.0.act(inputs)
    }
}
