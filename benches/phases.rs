//! Each phase of a control step on its own, in robot steps per second.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use er_genome::{Random, Variation};
use er_lab::{Experiment, Scenario};
use er_lanes::{Controller, LANES, LaneSet, Lanes, Seed, Task};
use er_neuro::{Architecture, Feedback, Networks, Wiring};
use er_physics::EngineKind;
use er_rules::{
    Grammar, InLanes, RuleAgent, RuleBreeder, RuleSettings, TreeAgent, TreeBreeder, TreeSettings,
    Vocabulary, Word,
};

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
        let task = &mut *scenario.experiment().task(engine).unwrap();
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

/// A step of random programs, on inputs that change.
fn programs(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("controller");
    group.throughput(Throughput::Elements(LANES as u64));
    let words =
        |count| (0..count).map(|at| Word::linear(&format!("w{at}"), [0.0, 1.0], 0.05)).collect();
    let grammar = Grammar {
        vocabulary: Vocabulary { inputs: words(8), outputs: words(2) },
        moves: Vec::new(),
    };
    let settings = RuleSettings { initial: 32, ..RuleSettings::default() };
    let mut rules = InLanes::new(RuleAgent::new(&grammar.vocabulary, &settings), 2, 1);
    let mut trees = InLanes::new(TreeAgent::new(&grammar), 2, 1);
    let of_rules = RuleBreeder::new(grammar.vocabulary.clone(), settings).unwrap();
    let of_trees = TreeBreeder::new(
        &grammar,
        TreeSettings { most_nodes: 50, depth: [6, 6], ..TreeSettings::default() },
    )
    .unwrap();
    let random = &mut Random::new(0);
    for lane in 0..LANES {
        rules.load(lane, &of_rules.random(random));
        trees.load(
            lane,
            &std::iter::repeat_with(|| of_trees.random(random))
                .find(|tree| tree.size() >= 48)
                .unwrap(),
        );
    }
    let steps: Vec<_> = (0..256)
        .map(|_| [(); 8].map(|()| Lanes([(); LANES].map(|()| random.unit() as f32))))
        .collect();
    let mut inputs = steps.iter().cycle();
    group.bench_function("32-rules", |bencher| {
        bencher.iter(|| rules.act(inputs.next().unwrap())[0][0])
    });
    group.bench_function("50-nodes", |bencher| {
        bencher.iter(|| trees.act(inputs.next().unwrap())[0][0])
    });
}

fn main() {
    let mut criterion =
        Criterion::default().warm_up_time(Duration::from_secs(1)).configure_from_args();
    engines(&mut criterion);
    controllers(&mut criterion);
    programs(&mut criterion);
    criterion.final_summary();
}
