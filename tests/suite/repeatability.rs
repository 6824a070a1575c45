use er_lab::{Evaluator, Genome, Scenario};
use er_lanes::Seed;
use er_physics::EngineKind;

use crate::{Desk, TINY};

/// The garbage collector's gripper, rules, stages and optimisers, in small.
const SHORT: &[&str] = &[
    "search={ population = 30, trials = 5, populations = 2, generations = 6 }",
    "stage=[{}, { set.search.genome.kind = 'reals' }, { set.search.kind = 'es' }]",
    "validation={ trials = 10, every = 3 }",
    "finals={ finalists = 2, trials = 4 }",
    "test={ trials = 4, set.trial.steps = 300 }",
    "trial.fitness=removed + 0.1 * ever(grasped) + mean(speed)",
];

fn files(desk: &Desk, folder: &str) -> [String; 2] {
    ["champion.json", "progress.csv"].map(|name| desk.read(&format!("{folder}/{name}")))
}

#[test]
fn threads_and_instruction_sets_do_not_change_a_byte() {
    let desk = Desk::new();
    let results = [("", 1), ("", 2), ("", 5), ("sse2", 2), ("avx2", 1), ("avx512", 3), ("neon", 1)]
        .map(|(simd, threads)| {
            let folder = format!("{simd}-{threads}-threads");
            desk.er_on(
                simd,
                &format!("run garbage-collector-1997 --threads {threads} --out=./{folder}"),
                SHORT,
            )
            .done();
            files(&desk, &folder)
        });
    assert!(results.iter().all(|result| *result == results[0]));
}

/// These hold on every platform. A change that moves them changes every user's results.
#[test]
fn results_match_their_committed_digests() {
    let desk = Desk::new();
    let digests = ["fast", "rigid"].map(|engine| {
        desk.er(&format!("run garbage-collector-1997 --engine {engine} --out {engine}"), SHORT)
            .done();
        let fnv = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        format!("{:016x}", files(&desk, engine).concat().bytes().fold(0xcbf2_9ce4_8422_2325, fnv))
    });
    assert_eq!(digests, ["77f953f541fd212f", "f0374cf99da6dc0e"]);
}

#[test]
fn a_run_folders_scenario_repeats_the_run() {
    let desk = Desk::new();
    desk.er("run garbage-collector-1997 --seed 9 --out first", SHORT).done();
    desk.er("run first/scenario.toml --out second", &[]).done();
    assert_eq!(files(&desk, "first"), files(&desk, "second"));
}

#[test]
fn seed_zero_is_an_ordinary_seed() {
    let desk = Desk::new();
    let progress = |(folder, seed)| {
        desk.er(&format!("run tiny.toml --seed {seed} --out {folder}"), &[]).done();
        desk.column(folder, "mean")
    };
    let [zero, again, one] = [("a", 0), ("b", 0), ("c", 1)].map(progress);
    assert!(zero == again && zero != one);
}

#[test]
fn a_recurrent_genome_scores_the_same_first_or_after_a_thousand_others() {
    let scenario =
        Scenario::from_text("tiny", TINY, &["trial.stop=step > 20 and crashed".parse().unwrap()])
            .unwrap();
    let (genes, mut stream) = (scenario.experiment().genes(), Seed(0).stream());
    let mut genomes: Vec<Genome> = (0..1001)
        .map(|_| (0..genes).map(|_| stream.between(-3.0, 3.0)).collect::<Vec<_>>().into())
        .collect();
    genomes.extend_from_within(..20);
    for engine in [EngineKind::Fast, EngineKind::Rigid] {
        let scores = Evaluator::new(scenario.experiment(), engine)
            .unwrap()
            .fitness(&genomes, &[Seed(1), Seed(2)])
            .unwrap();
        assert_eq!(scores[..20], scores[1001..]);
        assert_ne!(scores[0], scores[1]);
    }
}
