//! CMA-ES, novelty search, MAP-Elites and NSGA-II, on problems whose answers are known.

use er_evo::{
    Cma, CmaSettings, Explorer, Ga, GaSettings, MapElites, MapElitesSettings, Novelty,
    NoveltySettings, Nsga, Optimiser, RealVectors, Restart,
};
use er_genome::Random;

const PLANE: RealVectors = RealVectors { genes: 2, range: 1.0, mutation: 1.0, sigma: 0.1 };

fn climb(mut search: Cma, generations: usize, mut score: impl FnMut(&[f32]) -> f64) -> Cma {
    for _ in 0..generations {
        let batch = search.ask();
        let scores: Vec<_> = batch.iter().map(|x| score(x)).collect();
        search.tell(batch, &scores).unwrap();
    }
    search
}

fn explore<E: Explorer<Genome = Vec<f32>>>(
    mut search: E,
    generations: usize,
    mut judge: impl FnMut(f64, f64) -> (f64, Vec<f64>),
) -> E {
    for _ in 0..generations {
        let batch = search.ask();
        let (scores, traits): (Vec<_>, Vec<_>) =
            batch.iter().map(|x| judge(x[0].into(), x[1].into())).unzip();
        search.tell(batch, &scores, &traits).unwrap();
    }
    search
}

fn gap(x: &[f32], from: f32) -> f64 {
    x.iter().map(|x| f64::from((x - from) * (x - from))).sum::<f64>().sqrt()
}

#[test]
fn cma_crosses_a_plain_and_sees_through_noise() {
    for separable in [false, true] {
        let start = |genes, population| {
            Cma::new(
                vec![0.0; genes],
                CmaSettings { sigma: 0.3, separable, doublings: 0 },
                population,
                1,
            )
            .unwrap()
        };
        let on_a_plain = climb(start(2, 20), 100, |x| (3.0 - gap(x, 4.0)).max(0.0));
        assert!(gap(&on_a_plain.leader(), 4.0) < 1e-3);
        let mut random = Random::new(1);
        let in_noise = climb(start(10, 100), 100, |x| f64::from(random.normal()) - gap(x, 2.0));
        assert!(gap(&in_noise.leader(), 2.0) < 1.0);
    }
}

#[test]
fn cma_restarts_with_twice_the_population_and_keeps_its_best() {
    let settings = CmaSettings { doublings: 1, ..CmaSettings::default() };
    let mut search = climb(Cma::new(vec![1.0; 3], settings, 6, 1).unwrap(), 600, |x| -gap(x, 0.0));
    assert_eq!(search.restarts()[..2], [Restart::Converged; 2]);
    assert_eq!(search.ask().len(), 12);
    assert!(gap(&search.leader(), 0.0) < 1e-6);
}

#[test]
fn novelty_leaves_a_peak_that_fitness_would_stay_on() {
    let ga = Ga::starting_from(vec![vec![0.0; 2]], PLANE, GaSettings::default(), 20, 1).unwrap();
    let search = explore(Novelty::new(ga, NoveltySettings::default(), 1).unwrap(), 100, |x, y| {
        (if x.min(y) > 0.9 { 1.0 } else { -x * x - y * y }, vec![x, y])
    });
    assert!(search.leader().iter().all(|&gene| gene > 0.9) && search.collection().len() == 400);
}

#[test]
fn map_elites_fills_its_grid_and_retries_undo_luck() {
    let luck = |retries| {
        let (settings, mut random) = (
            MapElitesSettings { ranges: vec![[-1.0, 1.0]], cells: 10, retries, line: 0.2 },
            Random::new(1),
        );
        let search =
            explore(MapElites::new(Vec::new(), PLANE, settings, 20, 1).unwrap(), 200, |x, y| {
                (0.3 * f64::from(random.normal()) - y.abs(), vec![x])
            });
        let elites = search.collection();
        assert!(
            elites
                .iter()
                .zip(0..)
                .all(|(elite, cell)| (5.0 * elite.traits[0] + 4.5 - f64::from(cell)).abs() <= 0.5)
                && elites.len() == 10
        );
        elites.iter().map(|elite| elite.score + f64::from(elite.genome[1].abs())).sum::<f64>()
            / 10.0
    };
    assert!(luck(0.0) > 0.7 && luck(0.5) < 0.35);
}

#[test]
fn nsga_spreads_along_the_true_front() {
    // The best trade-offs between being near (0, 0) and near (0.8, 0) are on the line between them.
    let judge =
        |x: f64, y: f64| (x, [0.0, 0.8].map(|to| -((x - to) * (x - to) + y * y).sqrt()).to_vec());
    let search = explore(
        Nsga::new(Vec::new(), PLANE, er_genome::Crossover::Uniform, 0.5, 40, 1).unwrap(),
        100,
        judge,
    );
    let front = search.collection();
    assert!(front.len() == 40 && front.iter().all(|it| it.traits[0] + it.traits[1] > -0.85));
    assert!(
        front.windows(2).all(|pair| (0.0..0.06).contains(&(pair[1].traits[0] - pair[0].traits[0]))
            && pair[0].traits[1] >= pair[1].traits[1])
    );
    assert!(front[0].traits[1] > -0.02 && front[39].traits[0] > -0.02);
}
