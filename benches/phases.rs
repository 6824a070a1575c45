//! Each phase of a control step on its own, in robot steps per second.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use er_lab::{Experiment, Scenario};
use er_lanes::{Controller, LANES, LaneSet, Lanes, Seed, Task};
use er_neuro::{Architecture, Feedback, Networks, Wiring};
use er_physics::EngineKind;

const ALL: LaneSet = LaneSet::ALL;
const TRIAL_STEPS: usize = 200;

fn random_networks(architecture: &Architecture, seed: Seed) -> Networks {
    let (mut networks, mut stream) = (Networks::new(architecture.clone()).unwrap(), seed.stream());
    for lane in ALL {
        let weights: Vec<_> =
            (0..architecture.weight_count()).map(|_| stream.between(-5.0, 5.0)).collect();
        networks.load(lane, &weights);
    }
    networks
}

fn start(task: &mut dyn Task, round: usize) {
    ALL.for_each(|lane| task.reset(lane, Seed(round as u64).child(lane as u64)).unwrap());
}

/// The motor commands of several rounds of real trials, so that the engine can be timed on
/// lifelike motion with no controller.
fn record(experiment: &Experiment, task: &mut dyn Task) -> Vec<Vec<Vec<Lanes>>> {
    let round = |round: usize| {
        let mut networks =
            random_networks(experiment.designs()[0].form.network().unwrap(), Seed(round as u64));
        start(task, round);
        let step = |_| {
            let motors = networks.act(task.sense(ALL)).to_vec();
            task.act(ALL, &motors);
            motors
        };
        (0..TRIAL_STEPS).map(step).collect()
    };
    (0..8).map(round).collect()
}

/// The time that replaying takes, less the resets.
fn replay(task: &mut dyn Task, rounds: &[Vec<Vec<Lanes>>], senses: bool) -> Duration {
    let time = |(round, steps): (usize, &Vec<Vec<Lanes>>)| {
        start(task, round);
        let clock = Instant::now();
        for motors in steps {
            if senses {
                black_box(task.sense(ALL));
            }
            task.act(ALL, motors);
        }
        clock.elapsed()
    };
    rounds.iter().enumerate().map(time).sum()
}

fn engines(criterion: &mut Criterion) {
    let scenario = Scenario::open("reference", &[]).unwrap();
    for engine in [EngineKind::Fast, EngineKind::Rigid] {
        let task = &mut scenario.experiment().task(engine).unwrap();
        let rounds = record(scenario.experiment(), task);
        let mut group = criterion.benchmark_group(engine.to_string());
        group
            .sample_size(20)
            .throughput(Throughput::Elements((rounds.len() * TRIAL_STEPS * LANES) as u64));
        group.bench_function("physics", |bencher| {
            bencher.iter_custom(|repeats| (0..repeats).map(|_| replay(task, &rounds, false)).sum());
        });
        // What sensing adds to the same motion.
        group.bench_function("sensors", |bencher| {
            let added = |task: &mut dyn Task| {
                let (with, without) = (replay(task, &rounds, true), replay(task, &rounds, false));
                with.saturating_sub(without).max(Duration::from_nanos(1))
            };
            bencher.iter_custom(|repeats| (0..repeats).map(|_| added(task)).sum());
        });
        group.throughput(Throughput::Elements(LANES as u64));
        group.bench_function("reset", |bencher| bencher.iter(|| start(task, 0)));
    }
}

/// Controllers cost the same on either engine.
fn controllers(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("controller");
    group.throughput(Throughput::Elements(LANES as u64));
    for (name, architecture) in [
        ("reference", Architecture::new(8, 2, Wiring::FeedForward)),
        ("recurrent", Architecture::new(7, 4, Wiring::Recurrent(Feedback::Memory(2)))),
        ("emergent-modular", Architecture::new(7, 4, Wiring::EmergentModular { modules: 2 })),
        (
            "64-hidden",
            Architecture { hidden: vec![64], ..Architecture::new(8, 2, Wiring::FeedForward) },
        ),
    ] {
        let mut networks = random_networks(&architecture, Seed(0));
        let inputs = vec![Lanes::splat(0.3); architecture.inputs()];
        group.bench_function(name, |bencher| {
            bencher.iter(|| networks.act(black_box(&inputs))[0][0])
        });
    }
}

fn main() {
    let mut criterion =
        Criterion::default().warm_up_time(Duration::from_secs(1)).configure_from_args();
    engines(&mut criterion);
    controllers(&mut criterion);
    criterion.final_summary();
}
