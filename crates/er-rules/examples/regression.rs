//! Koza's first example: find `x⁴ + x³ + x² + x` from twenty points.

#![expect(clippy::print_stdout, reason = "an example")]

use er_evo::{Ga, GaSettings, Optimiser, Selection};
use er_rules::{
    Agent, Function, Grammar, Tree, TreeAgent, TreeBreeder, TreeSettings, Vocabulary, Word,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let vocabulary = Vocabulary {
        inputs: vec![Word::linear("x", [-1.0, 1.0], 0.1)],
        outputs: vec![Word::linear("y", [-4.0, 4.0], 0.1)],
    };
    let grammar = Grammar { vocabulary, moves: Vec::new() };
    let functions =
        Some(vec![Function::Add, Function::Subtract, Function::Multiply, Function::Divide]);
    let growth = TreeSettings {
        functions,
        constants: Some(Vec::new()),
        most_nodes: 25,
        ..TreeSettings::default()
    };
    let breeding = GaSettings {
        selection: Selection::Tournament,
        crossover_rate: 0.9,
        ..GaSettings::default()
    };
    let mut search = Ga::new(TreeBreeder::new(&grammar, growth)?, breeding, 500, 1)?;

    let mut agent = TreeAgent::new(&grammar);
    let mut error = |tree: &Tree| {
        agent.load(tree);
        let miss = |point: u8| {
            let share = f32::from(point) / 19.0;
            let (x, y) = (2.0 * share - 1.0, 8.0 * agent.step(&[share])[0] - 4.0);
            f64::from(y - x * (1.0 + x * (1.0 + x * (1.0 + x)))).abs()
        };
        (0..20).map(miss).sum::<f64>()
    };
    for _ in 0..50 {
        let batch = search.ask();
        let scores: Vec<_> = batch.iter().map(|tree| -error(tree)).collect();
        search.tell(batch, &scores)?;
    }
    let best = search.leader();
    println!("{}misses by {:.4} in all", best.to_text(&grammar), error(&best));
    Ok(())
}
