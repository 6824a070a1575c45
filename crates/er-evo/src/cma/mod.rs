//! CMA-ES with the active update (Hansen, 2016), and restarts with growing populations (Auger and Hansen, 2005).
//!
//! A sample is `mean + sigma * step`, where `step = factor * noise` and `factor` is the Cholesky factor of the
//! covariance (Krause and others, 2016), so no eigenvectors are needed. With `weights` by rank, of which the
//! worse half are negative:
//!
//! ```text
//! mean        += sigma * sum over the better half of weight * step
//! paths        fade, and gain that sum of steps, and the same of noise
//! covariance   fades, and gains path * path' and the sum over all of weight * step * step'
//! sigma        grows if the path of noise is longer than chance would make it, and shrinks if not
//! ```
//!
//! Tied samples share their weights. While most of them tie, `sigma` grows.

mod rates;
mod shape;

use er_genome::Random;
use er_lanes::setting::{BadSetting, require, require_within};
use nalgebra::{DMatrix, DVector};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::rates::Rates;
use self::shape::Shape;
use crate::optimiser::check_scores;
use crate::ranking::compare;
use crate::{Batch, NoFiniteScore, Optimiser, best_first};

/// A full covariance takes memory in proportion to the square of this.
const MOST_GENES: usize = 3000;
/// The least and the most that its samples spread, as shares of the first `sigma`.
const SPREADS: [f64; 2] = [1e-9, 100.0];

/// How CMA-ES starts, and starts again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CmaSettings {
    /// The standard deviation of its first samples.
    pub sigma: f64,
    /// Whether it learns only each gene's own variance. That is quicker with many genes.
    pub separable: bool,
    /// How many times its population doubles, once at each restart.
    pub doublings: u32,
}

impl Default for CmaSettings {
    fn default() -> Self {
        Self { sigma: 1.0, separable: false, doublings: 3 }
    }
}

impl CmaSettings {
    /// Refuses settings that cannot search this many `genes` with this `population`.
    pub fn check(&self, genes: usize, population: usize) -> Result<(), BadSetting> {
        require_within("sigma", self.sigma, 1e-6..=1e6)?;
        require_within("doublings", self.doublings, 0..=10)?;
        require(
            genes > 0 && population >= 4,
            "",
            "CMA-ES needs a gene, and a population of at least 4",
        )?;
        require(
            self.separable || genes <= MOST_GENES,
            "separable",
            format_args!("must be true for over {MOST_GENES} genes"),
        )
    }
}

/// Why CMA-ES has started again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Restart {
    /// Its samples had come to be all but the same.
    Converged,
    /// Its scores had ceased to rise.
    Stagnant,
    /// Rounding had spoilt its covariance.
    IllConditioned,
}

/// CMA-ES over vectors of reals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cma {
    settings: CmaSettings,
    start: DVector<f64>,
    random: Random,
    restarts: Vec<Restart>,
    ascent: Ascent,
    /// The mean and the score of the best ascent that has ended.
    best: Option<(Vec<f32>, f64)>,
    /// The noise and the step of each sample that is out.
    #[serde(skip)]
    asked: [DMatrix<f64>; 2],
}

/// The search since its last restart.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Ascent {
    rates: Rates,
    mean: DVector<f64>,
    sigma: f64,
    /// That of noise, and that of steps.
    paths: [DVector<f64>; 2],
    shape: Shape,
    /// The best and the middle score of each generation.
    history: Vec<[f64; 2]>,
}

impl Cma {
    /// The population that Hansen advises for this many `genes`. A noisy fitness needs more.
    pub fn usual_population(genes: usize) -> usize {
        4 + (3.0 * libm::log(genes as f64)) as usize
    }

    /// A search that tries `population` samples a generation, starting around `centre`.
    pub fn new(
        centre: Vec<f32>,
        settings: CmaSettings,
        population: usize,
        seed: u64,
    ) -> Result<Self, BadSetting> {
        settings.check(centre.len(), population)?;
        let start = DVector::from_iterator(centre.len(), centre.into_iter().map(f64::from));
        let ascent = Ascent::new(start.clone(), settings, population);
        Ok(Self {
            settings,
            start,
            random: Random::new(seed),
            restarts: Vec::new(),
            ascent,
            best: None,
            asked: Default::default(),
        })
    }

    /// The cause of each restart so far.
    pub fn restarts(&self) -> &[Restart] {
        &self.restarts
    }

    fn restart(&mut self, cause: Restart) {
        self.best = Some((
            self.leader(),
            self.ascent.score().max(self.best.as_ref().map_or(f64::MIN, |it| it.1)),
        ));
        let growth = if self.restarts.len() < self.settings.doublings as usize { 2 } else { 1 };
        let mean =
            self.start.map(|gene| gene + self.settings.sigma * f64::from(self.random.normal()));
        self.ascent = Ascent::new(mean, self.settings, growth * self.ascent.rates.weights.len());
        self.restarts.push(cause);
    }
}

impl Ascent {
    fn new(mean: DVector<f64>, settings: CmaSettings, population: usize) -> Self {
        let genes = mean.len();
        Self {
            rates: Rates::new(genes, population, settings.separable),
            sigma: settings.sigma,
            paths: [DVector::zeros(genes), DVector::zeros(genes)],
            shape: Shape::round(genes, settings.separable),
            history: Vec::new(),
            mean,
        }
    }

    /// The mean of its last ten middle scores.
    fn score(&self) -> f64 {
        let last = &self.history[self.history.len().saturating_sub(10)..];
        last.iter().map(|row| row[1] / last.len() as f64).reduce(|a, b| a + b).unwrap_or(f64::MIN)
    }

    /// Learns from samples with these `weights`.
    fn update(
        &mut self,
        [noise, steps]: &[DMatrix<f64>; 2],
        mut weights: Vec<f64>,
    ) -> Result<(), Restart> {
        let Self { rates, mean, sigma, paths: [of_noise, of_steps], shape, history } = self;
        let (genes, total) = (mean.len() as f64, weights.iter().sum::<f64>());
        let [mean_noise, mean_step] = [noise, steps].map(|samples| {
            let mut sum = DVector::zeros(mean.len());
            samples
                .column_iter()
                .zip(&weights)
                .filter(|it| *it.1 > 0.0)
                .for_each(|(sample, &weight)| sum.axpy(weight, &sample, 1.0));
            sum
        });
        mean.axpy(*sigma, &mean_step, 1.0);
        let gain = |rate: f64| (rate * (2.0 - rate) * rates.mass).sqrt();
        of_noise.axpy(gain(rates.noise_path), &mean_noise, 1.0 - rates.noise_path);
        // While sigma is far too small, the path of steps would stretch the covariance instead.
        let filled = 1.0 - libm::pow(1.0 - rates.noise_path, 2.0 * history.len() as f64);
        let is_steady = of_noise.norm_squared() / filled / genes < 2.0 + 4.0 / (genes + 1.0);
        of_steps.axpy(
            if is_steady { gain(rates.step_path) } else { 0.0 },
            &mean_step,
            1.0 - rates.step_path,
        );

        for (weight, noise) in weights.iter_mut().zip(noise.column_iter()) {
            *weight *=
                rates.rank_many * if *weight < 0.0 { genes / noise.norm_squared() } else { 1.0 };
        }
        let lost = if is_steady { 0.0 } else { rates.step_path * (2.0 - rates.step_path) };
        let terms: Vec<_> = weights
            .into_iter()
            .zip(steps.as_slice().chunks(mean.len()))
            .chain([(rates.rank_one, of_steps.as_slice())])
            .collect();
        shape.blend(1.0 - rates.rank_one * (1.0 - lost) - rates.rank_many * total, &terms);
        *sigma *= libm::exp(
            (rates.noise_path / rates.damping * (of_noise.norm() / rates.usual_length - 1.0))
                .min(1.0),
        );
        if history.len().is_multiple_of(rates.patience) {
            shape.factorise().ok_or(Restart::IllConditioned)
        } else {
            Ok(())
        }
    }

    /// Whether neither its best nor its middle scores are any higher lately than they were a while before.
    fn is_stagnant(&self) -> bool {
        let least = 120 + 30 * self.mean.len() / self.rates.weights.len();
        let Some(first) = self.history.len().checked_sub(least.max(self.history.len() / 5)) else {
            return false;
        };
        let (window, part) = (&self.history[first..], (self.history.len() - first) * 3 / 10);
        let median = |rows: &[[f64; 2]], at: usize| {
            let mut scores: Vec<_> = rows.iter().map(|row| row[at]).collect();
            *scores.select_nth_unstable_by(rows.len() / 2, f64::total_cmp).1
        };
        self.history.len().is_multiple_of(10)
            && (0..2)
                .all(|at| median(&window[window.len() - part..], at) <= median(&window[..part], at))
    }
}

impl Optimiser for Cma {
    type Genome = Vec<f32>;

    fn ask(&mut self) -> Batch<Vec<f32>> {
        let Ascent { rates, mean, sigma, shape, .. } = &self.ascent;
        let noise = DMatrix::from_fn(mean.len(), rates.weights.len(), |_, _| {
            f64::from(self.random.normal())
        });
        self.asked = [noise.clone(), shape.stretch(noise)];
        let sample = |step: &[f64]| {
            mean.iter().zip(step).map(|(mean, step)| (mean + sigma * step) as f32).collect()
        };
        self.asked[1].as_slice().chunks(mean.len()).map(sample).collect()
    }

    fn tell(&mut self, batch: Batch<Vec<f32>>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        check_scores(&batch, scores)?;
        let (ascent, order) = (&mut self.ascent, best_first(scores));
        let (mut weights, mut by_rank) = (vec![0.0; scores.len()], &ascent.rates.weights[..]);
        for tied in order.chunk_by(|&a, &b| compare(scores[a], scores[b]).is_eq()) {
            let own = by_rank.split_off(..tied.len()).unwrap_or_default();
            tied.iter()
                .for_each(|&sample| weights[sample] = own.iter().sum::<f64>() / own.len() as f64);
        }
        // Sharing takes something from both signs, so the positive ones are scaled to add up to 1 again.
        let (positive, score_at) =
            (weights.iter().filter(|&&it| it > 0.0).sum::<f64>(), |place: usize| {
                scores[order[place]]
            });
        weights.iter_mut().filter(|it| **it > 0.0).for_each(|weight| *weight /= positive);
        ascent.history.push([
            score_at(0),
            Some(score_at(scores.len() / 2)).filter(|it| it.is_finite()).unwrap_or(f64::MIN),
        ]);
        let is_flat = score_at(0) == score_at(scores.len() * 7 / 10);
        let result = if is_flat { Ok(()) } else { ascent.update(&self.asked, weights) };
        if is_flat {
            ascent.sigma *= 1.2;
        }

        let [least, most] =
            SPREADS.map(|share| share * self.settings.sigma / ascent.shape.widest());
        ascent.sigma = ascent.sigma.min(most);
        match result {
            Err(cause) => self.restart(cause),
            Ok(()) if ascent.sigma < least => self.restart(Restart::Converged),
            Ok(()) if ascent.is_stagnant() => self.restart(Restart::Stagnant),
            Ok(()) => {}
        }
        Ok(())
    }

    /// The mean, or that of an ascent before a restart if its samples did better.
    fn leader(&self) -> Vec<f32> {
        match &self.best {
            Some((mean, score)) if *score > self.ascent.score() => mean.clone(),
            _ => self.ascent.mean.iter().map(|&gene| gene as f32).collect(),
        }
    }

    fn members(&self) -> Vec<Vec<f32>> {
        vec![self.leader()]
    }
}
