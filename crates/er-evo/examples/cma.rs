//! CMA-ES on the usual test functions: its evaluations to reach 1e-10, and its own cost. `cargo xtask rivals` sets these
//! beside pycma's.

#![expect(clippy::print_stdout, reason = "an example")]

use std::time::Instant;

use er_evo::{Cma, CmaSettings, Optimiser};

type Function = fn(&[f64]) -> f64;

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

fn ellipsoid(x: &[f64]) -> f64 {
    x.iter()
        .enumerate()
        .map(|(at, own)| libm::pow(1e6, at as f64 / (x.len() - 1) as f64) * own * own)
        .sum()
}

fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|x| 100.0 * sphere(&[x[0] * x[0] - x[1]]) + sphere(&[1.0 - x[0]])).sum()
}

fn start(genes: usize, at: f32, seed: u64) -> Cma {
    let settings = CmaSettings { sigma: 0.5, ..CmaSettings::default() };
    Cma::new(vec![at; genes], settings, Cma::usual_population(genes), seed)
        .expect("the settings are sound")
}

/// Has one generation, and returns its scores.
fn advance(search: &mut Cma, function: Function) -> Vec<f64> {
    let batch = search.ask();
    let scores: Vec<_> = batch
        .iter()
        .map(|x| -function(&x.iter().copied().map(f64::from).collect::<Vec<_>>()))
        .collect();
    search.tell(batch, &scores).expect("the scores are finite");
    scores
}

/// The median over those of 21 seeds that get there with no restart.
fn evaluations(function: Function, genes: usize, at: f32) -> usize {
    let run = |seed| {
        let (mut search, mut count) = (start(genes, at, seed), 0);
        while search.restarts().is_empty() {
            let scores = advance(&mut search, function);
            count += scores.len();
            if scores.iter().any(|&score| score >= -1e-10) {
                return Some(count);
            }
        }
        None
    };
    let mut counts: Vec<_> = (101..=121).filter_map(run).collect();
    counts.sort_unstable();
    counts[counts.len() / 2]
}

fn main() {
    for genes in [10, 20] {
        for (name, function, at) in [
            ("sphere", sphere as Function, 1.0),
            ("ellipsoid", ellipsoid, 1.0),
            ("rosenbrock", rosenbrock, 0.0),
        ] {
            println!(
                "evaluations on the {name}, n = {genes}: {}",
                evaluations(function, genes, at)
            );
        }
    }
    for genes in [128, 512] {
        let (mut search, clock) = (start(genes, 1.0, 1), Instant::now());
        (0..200).for_each(|_| drop(advance(&mut search, sphere)));
        println!(
            "milliseconds a generation, n = {genes}: {:.3}",
            clock.elapsed().as_secs_f64() * 5.0
        );
    }
}

/// The figures are the medians of pycma 4.6.0.
#[test]
fn it_needs_about_as_many_evaluations_as_pycma() {
    for (function, at, theirs) in
        [(sphere as Function, 1.0, 1660), (ellipsoid, 1.0, 4240), (rosenbrock, 0.0, 5180)]
    {
        let ours = evaluations(function, 10, at);
        assert!(ours * 100 <= theirs * 115, "{ours} against {theirs}");
    }
}
