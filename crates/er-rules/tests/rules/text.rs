use er_genome::{Crossover, Random, Variation};
use er_rules::{
    Grammar, Move, RuleBreeder, RuleSet, RuleSettings, Tree, TreeBreeder, TreeSettings,
};

use crate::words;

fn grammars() -> [Grammar; 2] {
    let stop = Move { name: "stop".to_owned(), outputs: vec![0.0, 0.0] };
    [Vec::new(), vec![stop]].map(|moves| Grammar { vocabulary: words(), moves })
}

/// Three hundred genomes of one lineage.
fn lineage<V: Variation>(breeder: &V) -> Vec<V::Genome> {
    let mut random = Random::new(1);
    let mut genome = breeder.random(&mut random);
    let next = |_| {
        breeder.cross(&mut genome, &breeder.random(&mut random), Crossover::Uniform, &mut random);
        breeder.mutate(&mut genome, &mut random);
        genome.clone()
    };
    (0..300).map(next).collect()
}

#[test]
fn what_is_printed_parses_back_to_the_same_controller() {
    for set in lineage(&RuleBreeder::new(words(), RuleSettings::default()).unwrap()) {
        assert_eq!(RuleSet::parse(&set.to_text(&words()), &words()), Ok(set));
    }
    for grammar in grammars() {
        for tree in lineage(&TreeBreeder::new(&grammar, TreeSettings::default()).unwrap()) {
            assert_eq!(Tree::parse(&tree.to_text(&grammar), &grammar), Ok(tree));
        }
    }
}

#[test]
fn a_rule_may_be_typed_in_many_ways() {
    let clean =
        "IF range = [10, 20] AND floor = black THEN SET turn = 5, speed = 0.1 (strength 0.5)\n";
    for typed in [
        "IF range = [10,20] AND floor = black THEN SET turn = 5, speed = 0.1 (Strength 0.5)",
        "if floor == {black} and range >= 10 and range < 25\r\n\tthen set speed=.1 and set turn=+5 # note",
        "\u{feff}# note\n\n\u{200b}IF range=[5,2.9e1]AND floor=black THEN SET turn=5.0,speed=0.10",
    ] {
        assert_eq!(RuleSet::parse(typed, &words()).unwrap().to_text(&words()), clean, "{typed}");
    }
}

#[test]
fn a_malformed_rule_gets_its_line_column_and_cause() {
    for (rule, column, cause) in [
        ("IF rnage < 50 THEN SET turn = 5", 4, "unknown input `rnage`"),
        ("IF range < 50 SET turn = 5", 15, "expected `AND` or `THEN`, but found `SET`"),
        ("IF range < 500 THEN SET turn = 5", 12, "off the scale"),
        ("IF range = [30, 10] THEN SET turn = 5", 17, "not cyclic"),
        ("IF range < 0 THEN SET turn = 5", 12, "nothing meets"),
        ("IF true THEN SET turn = 3", 25, "between two steps"),
        ("IF floor = pink THEN SET turn = 5", 12, "unknown symbol"),
        ("IF true THEN SET turn = 5 (strength NaN)", 37, "expected a number"),
        ("IF true THEN SET turn = 5 speed = 0", 27, "`,` between"),
        ("IF true THEN SET turn = 5,\nIF true", 26, "remove it"),
        ("IF true THEN SET turn = −5", 25, "U+2212"),
        ("IF true THEN SET turn =", 23, "the text ends"),
    ] {
        let error = RuleSet::parse(&format!("IF true THEN SET turn = 0 # é\n{rule}"), &words())
            .unwrap_err();
        assert_eq!((error.line, error.column), (2, column), "{rule}: {error}");
        assert!(error.cause.contains(cause), "{rule}: {error}");
    }
}

#[test]
fn a_malformed_tree_gets_its_column_and_cause() {
    let [_, grammar] = grammars();
    for (tree, column, cause) in [
        ("(+ range)", 9, "takes 2 arguments, not 1"),
        ("(+ 1 2 3)", 8, "expected `)`"),
        ("(do stop 1)", 5, "expected `(stop)`"),
        ("(stop) (stop)", 8, "the end of the program"),
        (&"(+ 1 ".repeat(100_000), 502, "100 deep"),
    ] {
        let error = Tree::parse(tree, &grammar).unwrap_err();
        assert!(error.column == column && error.cause.contains(cause), "{error}");
    }
}

#[test]
fn no_jumble_of_tokens_makes_a_reader_panic() {
    let seeds = [
        "IF range = [ 10 , 20 ] AND bearing > 170 AND floor = { grey , black } THEN SET turn = 5 ( strength 1 )",
        "( do ( if<= range 1e38 ( stop ) ( least ) ) -180 )",
    ];
    let tokens: Vec<_> = seeds
        .iter()
        .flat_map(|text| text.split(' '))
        .chain(["é", "<=", "180", "#", "\n", ""])
        .collect();
    let (mut random, [_, grammar], mut read) = (Random::new(2), grammars(), 0);
    for round in 0..20_000 {
        let mut text: Vec<_> = seeds[round % 2].split(' ').collect();
        for _ in 0..=random.index(3) {
            let at = random.index(text.len());
            text[at] = tokens[random.index(tokens.len())];
        }
        let text = text.join(" ");
        read += usize::from(
            RuleSet::parse(&text, &words()).is_ok() || Tree::parse(&text, &grammar).is_ok(),
        );
    }
    assert!((100..10_000).contains(&read), "{read}");
}
