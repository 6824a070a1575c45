//! Searches that are made of others, on problems whose answers are known.

use er_evo::{
    Adversary, Choices, Cooperation, Ga, GaSettings, Opponents, Optimiser, RealVectors, Rivalry,
    Stages, Tournament, Transfer, Variation,
};

fn ga<V: Variation>(variation: V, seed: u64) -> Ga<V> {
    Ga::new(variation, GaSettings::default(), 20, seed).unwrap()
}

fn reals() -> RealVectors {
    RealVectors { genes: 1, range: 5.0, mutation: 1.0, sigma: 0.2 }
}

fn run<O: Optimiser>(search: &mut O, generations: usize, score: impl Fn(&O::Genome) -> f32) {
    for _ in 0..generations {
        let batch = search.ask();
        let scores: Vec<_> = batch.iter().map(|genome| score(genome).into()).collect();
        search.tell(batch, &scores).unwrap();
    }
}

#[test]
fn a_mixed_genome_finds_a_real_and_a_choice() {
    let mut search =
        ga((reals(), Choices { options: vec![16], are_ordered: false, mutation: 0.3 }), 1);
    run(&mut search, 50, |(real, choice)| f32::from(choice[0] == 11) - (real[0] - 3.0).abs());
    let (real, choice) = search.leader();
    assert!(choice == [11] && (real[0] - 3.0).abs() < 0.05);
}

#[test]
fn pools_cooperate_and_each_member_is_in_as_many_teams() {
    let mut search = Cooperation::new(vec![ga(reals(), 1), ga(reals(), 2), ga(reals(), 3)], 4, 0);
    let batch = search.ask();
    for pool in 0..3 {
        assert!(
            batch
                .iter()
                .all(|team| batch.iter().filter(|other| other[pool] == team[pool]).count() == 4)
        );
    }
    run(&mut search, 60, |team| {
        -(team[0][0] - 1.0).abs() - (team[1][0] + 2.0).abs() - (team[2][0] - team[0][0]).abs()
    });
    for (member, best) in search.leader().iter().zip([1.0, -2.0, 1.0]) {
        assert!((member[0] - best).abs() < 0.3, "{:?}", search.leader());
    }
}

#[test]
fn credit_by_contribution_is_not_drowned_by_a_noisy_partner() {
    let error = |is_shared: bool, seed| {
        let mut search =
            Cooperation::new(vec![ga(reals(), seed), ga(reals(), seed + 100)], 1, seed);
        for _ in 0..20 {
            let batch = search.ask();
            let shares: Vec<_> = batch
                .iter()
                .map(|team| [-(team[0][0] - 1.0).abs(), -1000.0 * team[1][0].abs()].map(f64::from))
                .collect();
            search
                .tell_shares(batch, |team, pool| {
                    if is_shared { shares[team][0] + shares[team][1] } else { shares[team][pool] }
                })
                .unwrap();
        }
        (search.leader()[0][0] - 1.0).abs()
    };
    let [uniform, by_share] = [true, false]
        .map(|is_shared| (0..10).map(|seed| error(is_shared, seed)).sum::<f32>() / 10.0);
    assert!(by_share < 0.05 && uniform > 0.3, "{by_share} {uniform}");
}

#[test]
fn rivals_reach_the_saddle_point_of_their_game() {
    let mut search = Rivalry::new([ga(reals(), 1), ga(reals(), 2)], Opponents::Last, 3, 0);
    run(&mut search, 40, |game| (game[1][0] + 1.0).abs() - (game[0][0] - 2.0).abs());
    let leader = search.leader();
    assert!((leader[0][0] - 2.0).abs() < 0.05 && (leader[1][0] + 1.0).abs() < 0.05, "{leader:?}");
}

#[test]
fn only_a_hall_of_fame_plays_old_champions() {
    for (opponents, plays_old) in [(Opponents::Last, false), (Opponents::HallOfFame, true)] {
        let wide = || RealVectors { range: 1e6, ..reals() };
        let restless = |seed| {
            Ga::new(wide(), GaSettings { elites: 0, ..GaSettings::default() }, 20, seed).unwrap()
        };
        let mut search = Rivalry::new([restless(1), restless(2)], opponents, 5, 0);
        run(&mut search, 30, |game| game[0][0] + game[1][0]);
        let batch = search.ask();
        let age = |round: &[Vec<Vec<f32>>]| {
            search.champions().iter().rev().position(|pair| pair[1] == round[0][1]).unwrap()
        };
        let ages: Vec<_> = batch.chunks(40).map(age).collect();
        assert!(ages[0] == 0 && ages.iter().any(|&age| age >= 5) == plays_old, "{ages:?}");
    }
}

#[test]
fn a_tournament_finds_each_sides_winner_and_progress() {
    let scores = vec![vec![2.0, 0.0, 1.0], vec![6.0, 4.0, 5.0], vec![4.0, 2.0, 3.0]];
    let tournament = Tournament { generations: vec![1, 2, 3], scores };
    assert_eq!([tournament.means(0), tournament.means(1)], [[1.0, 5.0, 3.0], [4.0, 2.0, 3.0]]);
    assert_eq!(
        [0, 1].map(|side| (tournament.winner(side), tournament.progress(side))),
        [(1, 2.0), (1, 1.0)]
    );
    let entrants = |count, most| Tournament::entrants(count, most).collect::<Vec<_>>();
    assert_eq!(
        [entrants(101, 3), entrants(2, 9), entrants(5, 1)],
        [vec![0, 50, 100], vec![0, 1], vec![4]]
    );
}

#[test]
fn environments_settle_where_the_set_share_of_trials_fail() {
    for (virulence, level) in [(0.7, 7), (1.0, 10)] {
        let levels = Choices { options: vec![11], are_ordered: true, mutation: 0.5 };
        let mut search = Adversary { search: ga(levels, 1), virulence };
        run(&mut search, 20, |genome| f32::from(genome[0]) / 10.0);
        assert_eq!(search.leader(), [level]);
    }
}

#[test]
fn genes_flow_from_the_rewarded_to_those_who_hear() {
    let (mut transfer, mut genomes) =
        (Transfer::new(3, 0.5, 0.0, 1), vec![vec![1.0; 4], vec![2.0; 4], vec![3.0; 4]]);
    transfer.reward(0, 1.0);
    let faithful = RealVectors { genes: 4, mutation: 0.0, ..reals() };
    let broadcasts: u64 = (0..1000)
        .map(|_| transfer.step(&mut genomes, &faithful, |a, b| a + b == 1).broadcasts)
        .sum();
    assert_eq!(genomes, [[1.0; 4], [1.0; 4], [3.0; 4]]);
    // The chances add up to 0.5 * (1 + 0.02 + 0.02).
    assert!((470..570).contains(&broadcasts), "{broadcasts}");
}

#[test]
fn a_search_that_always_steps_back_still_ends() {
    let (mut stages, mut visited) = (Stages::new(vec![2, 4]), Vec::new());
    while let Some(stage) = stages.current() {
        visited.push(stage);
        if stage == 0 { stages.advance(true) } else { stages.retreat() }
    }
    assert_eq!(visited, [0, 1, 0, 1, 1, 1]);
}
