//! Formulas against Rust's own arithmetic.

use er_lanes::Lanes;
use er_lanes::setting::BadSetting;
use er_tasks::formula::{Formula, Program, Timing};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The formula's value after a trial in which `x` took these values. An earlier trial in the same
/// lane must leave no trace.
fn over(text: &str, xs: impl IntoIterator<Item = f32>) -> Result<f32, BadSetting> {
    let mut program = Program::default();
    let mut find = |name: &str| {
        if name == "x" { Ok(0) } else { Err(BadSetting::unknown("", "signal", name, ["x"])) }
    };
    program.define([(&"twice".to_owned(), &"2 * x".parse()?)].into_iter(), &mut find)?;
    let value = program.add(&text.parse()?, Timing::AtEnd, &mut find)?;
    let mut signals = [Lanes::splat(99.0)];
    program.evaluate(Timing::EveryStep, &signals);
    program.reset(5);
    for x in xs {
        signals[0][5] = x;
        program.evaluate(Timing::EveryStep, &signals);
    }
    program.evaluate(Timing::AtEnd, &signals);
    Ok(program.get(value)[5])
}

#[test]
fn operators_and_functions_mean_what_they_do_on_paper() {
    for (text, expected) in [
        ("1 + 2 * x", 9.0),
        ("(1 + 2) * x", 12.0),
        ("10 - x - 1", 5.0),
        ("hypot(3, x) + pow(x, 1.5) + exp(0) + ln(1) + cos(0) + sin(0)", 15.0),
        ("16 / x / 2", 2.0),
        ("-x * -.5e1", 20.0),
        ("x == 4 or x > 5 and false", 1.0),
        ("not x < 3 and x != 5", 1.0),
        ("(x <= 4) + (x >= 4) + (x > 4)", 2.0),
        ("if(x > 9, 0 / 0, sqrt(abs(-x)))", 2.0),
        ("max(1, x, 2) - min(x, 7, -1)", 5.0),
        ("sum(x)", 3.0),
        ("mean(x * x)", 7.0),
        ("lowest(x) * highest(x)", -8.0),
        ("ever(x < 0) + 2 * ever(x > 4)", 1.0),
        ("sum(recent(x, 0.5))", 5.5),
        ("change(x) + 10 * sum(change(x))", 36.0),
        ("twice + sum(twice)", 14.0),
        ("sum(x == highest(x))", 2.0),
        ("\n x\t+\r\n1 ", 5.0),
    ] {
        assert_eq!(over(text, [1.0, -2.0, 4.0]), Ok(expected), "{text}");
    }
}

#[test]
fn a_mean_over_a_million_steps_keeps_its_precision() {
    assert!((over("mean(x)", std::iter::repeat_n(0.3, 1_000_000)).unwrap() - 0.3).abs() < 1e-7);
}

#[test]
fn nan_is_never_hidden_by_a_comparison_of_sizes() {
    for text in
        ["max(0 / 0, 1)", "max(1, 0 / 0)", "min(0 / 0, 1)", "highest(sqrt(x))", "lowest(sqrt(x))"]
    {
        assert!(over(text, [1.0, -2.0, 4.0]).unwrap().is_nan(), "{text}");
    }
}

#[test]
fn mistakes_are_named() {
    let (deep, long) = ("(".repeat(10_000), "x+".repeat(20_000));
    for (text, cause) in [
        ("", "ends where it needs a number"),
        ("(x + 1", "ends where it needs `)`"),
        ("x x", "has `x` where it needs an operator"),
        ("x = 1", "write `==`"),
        ("x && 1", "write `and`"),
        ("0,5 * x", "with a point"),
        ("1 < x < 3", "cannot be chained"),
        ("y", "unknown signal `y`"),
        ("avg(x)", "unknown function `avg`"),
        ("max(x)", "use `lowest` or `highest`"),
        ("mean(x, 2)", "takes one value"),
        (&deep, "nested at most"),
        (&long, "at most 20000 bytes"),
    ] {
        let message = over(text, []).unwrap_err().cause;
        assert!(message.contains(cause), "{cause}: {message}");
    }
    assert_eq!(over(&("x+".repeat(9_000) + "x"), [1.0]), Ok(9001.0));
}

/// The text of a formula, and its value when `x` is 1.5.
fn arithmetic() -> impl Strategy<Value = (String, f32)> {
    let leaf =
        prop_oneof![Just(("x".to_owned(), 1.5)), (0.0_f32..9.0).prop_map(|n| (n.to_string(), n))];
    leaf.prop_recursive(5, 40, 2, |inner| {
        (inner.clone(), inner, 0..5).prop_map(|((left, a), (right, b), operator)| match operator {
            0 => (format!("({left} + {right})"), a + b),
            1 => (format!("({left} - {right})"), a - b),
            2 => (format!("({left}*{right})"), a * b),
            3 => (format!("({left} / -{right})"), a / -b),
            _ => (format!("({left} < {right})"), f32::from(a < b)),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn random_arithmetic_gives_rusts_bits((text, expected) in arithmetic()) {
        let value = over(&text, [1.5]).unwrap();
        prop_assert!(value.to_bits() == expected.to_bits() || value.is_nan() && expected.is_nan());
    }

    #[test]
    fn any_text_is_a_formula_or_an_error_with_a_cause(text in "(x|if|mean|not|or|[-+*/()<=,.e0-9 ]|\\PC){0,12}") {
        if let Err(bad) = over(&text, [1.0]) {
            prop_assert!(!bad.cause.is_empty());
        } else {
            let wrapped = format!("({text})").parse::<Formula>();
            prop_assert!(wrapped.is_ok());
        }
    }
}
