//! The statistics against values from SciPy 1.17.

use er_lab::statistics::{RankTest, Sample, holm};

fn sample(scores: &[u8]) -> Sample {
    Sample::new(scores.iter().copied().map(f64::from)).unwrap()
}

/// `count` scattered whole numbers below `modulus`, each put through `then`.
fn scattered(count: u32, stride: u32, modulus: u32, then: impl Fn(f64) -> f64) -> Sample {
    Sample::new((0..count).map(|at| then(f64::from(at * stride % modulus)))).unwrap()
}

#[test]
fn rank_tests_match_mannwhitneyu() {
    for (first, second, wins, p, exact) in [
        // With `method="exact"`.
        (sample(&[1, 2, 3, 4, 5]), sample(&[6, 7, 8, 9, 10]), 0.0, 0.007_936_507_936_507_936, true),
        (
            scattered(30, 7, 31, |x| x),
            scattered(30, 11, 37, |x| x + 4.5),
            277.0,
            0.010_043_807_235_665_855,
            true,
        ),
        // With ties, and every permutation.
        (
            sample(&[1, 2, 2, 3, 3, 3, 7]),
            sample(&[2, 3, 4, 4, 5, 9, 9, 9]),
            10.5,
            0.039_160_839_160_839_164,
            true,
        ),
        (
            sample(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 1]),
            sample(&[0, 0, 0, 0, 1, 1, 1, 1, 1, 1]),
            25.0,
            0.057_275_541_795_665_64,
            true,
        ),
        // With ties, and `method="asymptotic"`.
        (
            scattered(150, 7, 13, |x| x),
            scattered(120, 5, 11, |x| x + 2.0),
            7506.0,
            0.018_771_782_458_835_76,
            false,
        ),
    ] {
        let (test, reversed) = (RankTest::of(&first, &second), RankTest::of(&second, &first));
        let pairs = (first.scores().len() * second.scores().len()) as f64;
        assert_eq!((test.a12, test.exact), (wins / pairs, exact));
        assert!((test.p - p).abs() < 1e-12 && (reversed.p - p).abs() < 1e-12, "{test:?}");
        assert!((test.a12 + reversed.a12 - 1.0).abs() < 1e-12);
    }
}

#[test]
fn equal_scores_show_no_difference() {
    for count in [1, 5, 500] {
        let flat = scattered(count, 0, 1, |_| f64::INFINITY);
        assert_eq!((RankTest::of(&flat, &flat).p, RankTest::of(&flat, &flat).a12), (1.0, 0.5));
    }
}

#[test]
fn middles_match_median_trim_mean_and_bootstrap() {
    let skewed = scattered(30, 7, 31, |x| x * x / 10.0);
    let [median, iqm] = skewed.estimate([Sample::median, Sample::interquartile_mean]);
    for (ours, theirs) in [(median.value, 21.05), (iqm.value, 23.15), (skewed.quantile(0.3), 7.59)]
    {
        assert!((ours - theirs).abs() < 1e-12);
    }
    // SciPy's percentile intervals, from 200,000 resamples.
    for (ours, theirs) in
        [(median.low, 9.05), (median.high, 38.05), (iqm.low, 12.44), (iqm.high, 37.86)]
    {
        assert!((ours / theirs - 1.0).abs() < 0.06, "{ours} against {theirs}");
    }
}

#[test]
fn a_run_that_never_succeeds_counts_as_the_slowest() {
    let median = |steps: &[f64]| Sample::new(steps.iter().copied()).unwrap().median();
    assert_eq!(median(&[f64::INFINITY, 1.0, 5.0]), 5.0);
    assert_eq!(median(&[f64::INFINITY, 1.0]), f64::INFINITY);
}

#[test]
fn holms_correction_steps_down_and_keeps_the_order() {
    assert_eq!(
        holm(&[0.25, 0.015_625, 0.0625, 0.070_312_5, 0.75]),
        [0.5, 0.078_125, 0.25, 0.25, 0.75]
    );
}
