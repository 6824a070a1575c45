//! Memory stays flat however many trials are run.

use er_lab::{Evaluator, Genome, Scenario};
use er_lanes::Seed;
use er_physics::EngineKind;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[test]
fn memory_is_flat_over_a_hundred_thousand_trials() {
    let scenario =
        Scenario::open("garbage-collector-1997", &["trial.steps=3".parse().unwrap()]).unwrap();
    let mut stream = Seed(0).stream();
    let genome = |_| (0..128).map(|_| stream.between(-5.0, 5.0)).collect::<Vec<_>>().into();
    let genomes: Vec<Genome> = (0..100).map(genome).collect();
    for engine in [EngineKind::Fast, EngineKind::Rigid] {
        let mut evaluator = Evaluator::new(scenario.experiment(), engine).unwrap();
        let mut after_rounds = |rounds: std::ops::Range<u64>| {
            for round in rounds {
                let seeds: Vec<_> = (0..10).map(|trial| Seed(round).child(trial)).collect();
                evaluator.fitness(&genomes, &seeds).unwrap();
            }
            HEAP.current_usage()
        };
        let (early, late) = (after_rounds(0..10), after_rounds(10..110));
        // A leak of ten bytes a trial would be a megabyte.
        assert!(late < early + 1_000_000, "{engine} grew from {early} to {late} bytes");
    }
}
