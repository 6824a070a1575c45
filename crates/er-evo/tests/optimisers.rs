//! Optimisers on problems with known answers.

use er_evo::{
    BitStrings, Crossover, Es, EsSettings, Ga, GaSettings, Microbial, MicrobialSettings,
    NoFiniteScore, Optimiser, PolicyGradient, PolicyGradientSettings, Race, RealVectors, Selection,
    Stages,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const REALS: RealVectors = RealVectors { genes: 8, range: 5.0, mutation: 0.2, sigma: 0.2 };
const SELECTIONS: [Selection; 4] =
    [Selection::Truncation, Selection::Tournament, Selection::Roulette, Selection::Rank];

/// Zero where every gene is 2, and negative elsewhere.
fn bowl(genes: &[f32]) -> f64 {
    -genes.iter().map(|&gene| f64::from((gene - 2.0) * (gene - 2.0))).sum::<f64>()
}

fn evolve<O: Optimiser>(search: &mut O, generations: usize, score: impl Fn(&O::Genome) -> f64) {
    for _ in 0..generations {
        let batch = search.ask();
        let scores: Vec<_> = batch.iter().map(&score).collect();
        search.tell(batch, &scores).unwrap();
    }
}

fn ga(seed: u64) -> Ga<RealVectors> {
    Ga::new(REALS, GaSettings { crossover_rate: 0.5, ..GaSettings::default() }, 20, seed).unwrap()
}

fn es(start: f32) -> Es {
    Es::new(vec![start; 8], EsSettings { sigma: 0.1, learning_rate: 0.05, decay: 0.0 }, 20, 1)
        .unwrap()
}

#[test]
fn every_selection_solves_one_max_and_a_bowl() {
    for selection in SELECTIONS {
        let settings = GaSettings {
            selection,
            crossover: Crossover::Uniform,
            crossover_rate: 0.7,
            ..GaSettings::default()
        };
        let strings = BitStrings { genes: 8, bits: 8, range: 1.0, mutation: 0.02 };
        let mut on_bits = Ga::new(strings, settings, 60, 1).unwrap();
        evolve(&mut on_bits, 100, |genes| {
            genes.iter().map(|gene| f64::from(gene.count_ones())).sum()
        });
        assert_eq!(on_bits.leader(), [255; 8], "{selection:?}");

        let mut on_reals = Ga::new(REALS, settings, 60, 1).unwrap();
        evolve(&mut on_reals, 200, |genes| bowl(genes));
        assert!(bowl(&on_reals.leader()) > -0.01, "{selection:?}");
    }
}

#[test]
fn with_an_elite_the_best_score_never_falls() {
    let (mut search, mut best) = (ga(3), f64::MIN);
    for _ in 0..100 {
        evolve(&mut search, 1, |genes| bowl(genes));
        assert!(bowl(&search.leader()) >= best);
        best = bowl(&search.leader());
    }
}

#[test]
fn the_best_twenty_make_five_copies_each() {
    let settings = GaSettings { elites: 0, ..GaSettings::default() };
    let founders = (0..100_u8).map(|number| vec![f32::from(number)]).collect();
    let unchanging = RealVectors { genes: 1, range: 100.0, mutation: 0.0, sigma: 0.0 };
    let mut search = Ga::starting_from(founders, unchanging, settings, 100, 0).unwrap();
    evolve(&mut search, 1, |genes| f64::from(genes[0]));
    let children = search.ask();
    assert!(
        (80..100_u8).all(|parent| children
            .iter()
            .filter(|child| child[0] == f32::from(parent))
            .count()
            == 5)
    );
}

#[test]
fn the_strategy_mirrors_its_samples_and_finds_the_bottom_of_a_bowl() {
    let mut search = es(-1.0);
    assert!(
        search
            .ask()
            .chunks(2)
            .all(|pair| pair[0] != pair[1] && (pair[0][3] + pair[1][3] + 2.0).abs() < 1e-6)
    );
    evolve(&mut search, 400, |genes| bowl(genes));
    assert!(bowl(&search.leader()) > -0.01);
}

#[test]
fn adams_first_step_is_the_learning_rate_and_only_ranks_matter() {
    let (mut plain, mut warped) = (es(0.0), es(0.0));
    evolve(&mut plain, 1, |genes| bowl(genes));
    assert!(plain.leader().iter().all(|gene| (gene.abs() - 0.05).abs() < 1e-5));
    evolve(&mut plain, 19, |genes| bowl(genes));
    evolve(&mut warped, 20, |genes| 1e9 / -bowl(genes));
    assert_eq!(plain.leader(), warped.leader());
}

#[test]
fn ties_leave_the_strategy_in_place_and_decay_shrinks_it() {
    let mut search = es(1.0);
    evolve(&mut search, 5, |_| -3.0);
    assert_eq!(search.leader(), [1.0; 8]);
    let mut search =
        Es::new(vec![1.0], EsSettings { sigma: 1.0, learning_rate: 0.5, decay: 0.5 }, 2, 0)
            .unwrap();
    evolve(&mut search, 2, |_| 0.0);
    assert_eq!(search.leader(), [0.5625]);
}

#[test]
fn a_generation_with_no_finite_score_is_refused() {
    fn check(mut search: impl Optimiser) {
        let batch = search.ask();
        let scores = [f64::NAN, f64::INFINITY].repeat(batch.len() / 2);
        assert_eq!(search.tell(batch, &scores), Err(NoFiniteScore));
    }
    check(ga(0));
    check(es(0.0));
    check(Race::new([ga(0), ga(1)], 1));
}

#[test]
fn a_restored_optimiser_goes_on_exactly_as_the_original() {
    fn check<O: Optimiser<Genome = Vec<f32>> + Serialize + DeserializeOwned>(mut search: O) {
        evolve(&mut search, 5, |genes| bowl(genes));
        let mut restored: O =
            serde_json::from_str(&serde_json::to_string(&search).unwrap()).unwrap();
        evolve(&mut search, 5, |genes| bowl(genes));
        evolve(&mut restored, 5, |genes| bowl(genes));
        assert_eq!(search.ask()[..], restored.ask()[..]);
    }
    check(ga(0));
    check(es(0.0));
    check(Race::new([ga(0), ga(1)], 1));
}

#[test]
fn racing_changes_no_population_and_ranks_them_on_validation() {
    let (mut race, mut alone) = (Race::new([es(-3.0), es(1.0), es(-1.0)], 2), es(1.0));
    let validate =
        |leaders: &[Vec<f32>]| Ok::<_, ()>(leaders.iter().map(|genes| bowl(genes)).collect());
    for generation in [10, 20] {
        evolve(&mut race, 10, |genes| bowl(genes));
        evolve(&mut alone, 10, |genes| bowl(genes));
        race.validate(generation, validate).unwrap();
    }
    assert_eq!(race.leader(), alone.leader());
    assert!(race.standings().is_sorted_by_key(|search| -bowl(&search.leader())));

    // A leader that has not changed is not a second finalist, and one with no score is none.
    race.validate(30, validate).unwrap();
    evolve(&mut race, 1, |genes| bowl(genes));
    race.validate(31, |_| Ok::<_, ()>(vec![f64::INFINITY, f64::NAN, -1e9])).unwrap();
    assert_eq!(
        race.finalists().iter().map(|record| record.generation).collect::<Vec<_>>(),
        [20, 10]
    );
}

#[test]
fn a_stage_ends_at_its_length_or_its_goal() {
    let (mut stages, mut visited) = (Stages::new(vec![2, 9, 1]), Vec::new());
    while let Some(stage) = stages.current() {
        visited.push(stage);
        stages.advance(stages.generations() == 4);
    }
    assert_eq!(visited, [0, 0, 1, 1, 1, 2]);
}

#[test]
fn the_microbial_ga_changes_only_losers_and_finds_the_bowl() {
    let mut search =
        Microbial::new(Vec::new(), REALS, MicrobialSettings::default(), 20, 1).unwrap();
    for _ in 0..400 {
        let batch = search.ask();
        let (before, scores) =
            (batch.to_vec(), batch.iter().map(|it| bowl(it)).collect::<Vec<_>>());
        search.tell(batch, &scores).unwrap();
        let changed = search.ask().iter().zip(&before).filter(|(new, old)| new != old).count();
        assert!(changed <= 10 && scores.iter().all(|&score| score <= bowl(&search.leader())));
    }
    assert!(bowl(&search.leader()) > -0.01);
}

#[test]
fn a_converged_population_is_one_genome_and_its_mutants() {
    let mut search =
        Ga::new(REALS, GaSettings { converged: true, ..GaSettings::default() }, 20, 1).unwrap();
    let batch = search.ask();
    assert!(
        batch
            .iter()
            .all(|it| it.iter().zip(&batch[0]).all(|(own, first)| (own - first).abs() < 1.0))
    );
    assert!(batch.iter().any(|it| *it != batch[0]));
}

#[test]
fn the_policy_gradient_steps_its_length_up_the_slope_and_leaves_a_peak_alone() {
    let settings = PolicyGradientSettings { shift: 0.1, step: 2.0 };
    let mut search = PolicyGradient::new(vec![0.0; 3], settings, 30_000, 1).unwrap();
    evolve(&mut search, 1, |x| f64::from(3.0 * x[0] - 4.0 * x[1] - 5.0 * x[2].abs()));
    let centre = search.leader();
    assert!(
        (centre[0] - 0.12).abs() < 0.003 && (centre[1] + 0.16).abs() < 0.003 && centre[2] == 0.0,
        "{centre:?}"
    );

    let mut search = PolicyGradient::new(vec![0.0; 8], settings, 15, 1).unwrap();
    evolve(&mut search, 80, |x| bowl(x));
    assert!(bowl(&search.leader()) > -0.3);
}
