use er_genome::{Crossover, Random, Variation};
use er_rules::{Agent, Function, Grammar, Move, Tree, TreeAgent, TreeBreeder, TreeSettings};

use crate::{seeing, words};

fn respond(text: &str, moves: Vec<Move>, range: f32) -> Vec<f32> {
    let grammar = Grammar { vocabulary: words(), moves };
    let mut agent = TreeAgent::new(&grammar);
    agent.load(&Tree::parse(text, &grammar).unwrap());
    agent.step(&seeing(range, -90.0)).to_vec()
}

#[test]
fn expressions_work_on_their_words_scales() {
    for (expression, turn) in [
        ("(- (* range 0.25) (+ 1 1.5))", 10.0),
        ("(/ bearing 18)", -5.0),
        ("(/ range 0)", 1.0),
        ("(max -2.5 (min 0 (least)))", -2.5),
        ("(if<= range 50 (if<= 1 0 1 2.5) 3)", 2.5),
        ("(if<= range 49 1 (do 7 5))", 5.0),
        ("(* 1e38 range)", 10.0),
    ] {
        let outputs = respond(&format!("(set speed 0) (set turn {expression})"), Vec::new(), 50.0);
        assert_eq!(outputs, [(turn + 10.0) / 20.0, 0.0], "{expression}");
    }
}

#[test]
fn the_first_move_that_is_reached_is_the_action() {
    let moves = || {
        [("left", 10.0), ("right", -10.0)]
            .map(|(name, turn)| Move { name: name.to_owned(), outputs: vec![turn, 0.0] })
            .to_vec()
    };
    let text = "(do (if<= range 30 (left) 0) (if<= range 60 (do (right) (left)) 1))";
    assert_eq!([20.0, 50.0, 80.0].map(|range| respond(text, moves(), range)[0]), [1.0, 0.0, 0.5]);
}

fn breeder(settings: TreeSettings) -> TreeBreeder {
    let moves = vec![Move { name: "stop".to_owned(), outputs: vec![0.0, 0.0] }];
    TreeBreeder::new(&Grammar { vocabulary: words(), moves }, settings).unwrap()
}

#[test]
fn first_trees_are_ramped_and_half_of_them_are_full() {
    let functions = Some(vec![Function::Add]);
    let breeder = breeder(TreeSettings { functions, most_nodes: 1000, ..TreeSettings::default() });
    let (mut random, mut full) = (Random::new(1), [0; 7]);
    for tree in (0..2000).map(|_| breeder.random(&mut random)) {
        full[tree.depth()] += usize::from(tree.size() == (2 << tree.depth()) - 1);
    }
    assert!(full[3..].iter().all(|count| (160..250).contains(count)), "{full:?}");
}

#[test]
fn breeding_reaches_the_limits_on_bloat_and_never_passes_them() {
    let breeder =
        breeder(TreeSettings { most_nodes: 41, most_depth: 5, ..TreeSettings::default() });
    let mut random = Random::new(1);
    let (mut tree, mut deepest) = (breeder.random(&mut random), 0);
    for _ in 0..2000 {
        let mut child = tree.clone();
        breeder.cross(&mut child, &tree, Crossover::Uniform, &mut random);
        breeder.mutate(&mut child, &mut random);
        deepest = deepest.max(child.depth());
        tree = std::cmp::max_by_key(tree, child, Tree::size);
    }
    assert_eq!((tree.size(), deepest), (41, 5));
}
