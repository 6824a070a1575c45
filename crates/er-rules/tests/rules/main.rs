//! Rule sets, trees and classifier systems against worked examples, closed forms and their own text.

mod classifiers;
mod samuel;
mod text;
mod trees;

use er_rules::{Vocabulary, Word};

fn words() -> Vocabulary {
    Vocabulary {
        inputs: vec![
            Word::linear("range", [0.0, 100.0], 10.0),
            Word::cyclic("bearing", [-180.0, 180.0], 30.0),
            Word::symbolic("floor", ["white", "grey", "black"]),
        ],
        outputs: vec![
            Word::linear("turn", [-10.0, 10.0], 5.0),
            Word::linear("speed", [0.0, 0.3], 0.1),
        ],
    }
}

/// The inputs for a range, a bearing and a white floor.
fn seeing(range: f32, bearing: f32) -> [f32; 3] {
    [range / 100.0, bearing / 360.0 + 0.5, 0.0]
}
