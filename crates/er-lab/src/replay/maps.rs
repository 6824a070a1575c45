//! What a learner would do, and takes that to be worth, over two dimensions of what it sees.

use er_rl::Observation;
use er_tasks::Board;

use super::Replay;

/// A larger board is sampled.
const LONGEST_SIDE: usize = 64;
/// How many cells span an input that has no bins.
const STEPS: usize = 32;

/// A grid of situations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValueMap {
    /// What is the same in all of them, in words that can follow a comma.
    pub setting: String,
    /// What rises to the right, and upwards, if it is not a board.
    pub axes: [String; 2],
    /// How many there are across.
    pub columns: usize,
    /// Row by row from the top, where there is one: its first action, and its value if that is known.
    pub cells: Vec<Option<(usize, Option<f64>)>>,
    /// The columns and rows that each of the first actions moves by.
    pub moves: Vec<[i8; 2]>,
    /// The cells that have a thin wall on their right.
    pub fences: Vec<usize>,
}

impl Replay {
    /// Those of its controller, if that is a learner.
    pub fn maps(&self) -> Vec<ValueMap> {
        let (Some(syllabus), Some(policy)) =
            (&self.experiment.syllabus, self.genome.pupil().and_then(|it| it.policy()))
        else {
            return Vec::new();
        };
        let in_state = |state| Some(policy.outlook(&Observation { state, reals: Vec::new() }));
        if let Some(puzzle) = &syllabus.puzzle {
            let Board { columns, rows, cells, moves, fences, views, .. } = &puzzle.board;
            let stride = columns.max(rows).div_ceil(LONGEST_SIDE);
            let [across, down] = [columns, rows].map(|side| side.div_ceil(stride));
            let map = |(setting, states): &(&str, Vec<u32>)| {
                let mut shown = vec![None; across * down];
                for state in states.iter().map(|&state| state as usize) {
                    let cell = cells[state] as usize;
                    let place =
                        &mut shown[cell / columns / stride * across + cell % columns / stride];
                    *place = place.or_else(|| in_state(syllabus.looks[state] as usize));
                }
                ValueMap {
                    setting: (*setting).to_owned(),
                    columns: across,
                    cells: shown,
                    moves: moves.clone(),
                    fences: fences.clone(),
                    ..ValueMap::default()
                }
            };
            return views.iter().map(map).collect();
        }

        let (bins, inputs) =
            (&syllabus.learning.bins, &self.experiment.designs()[0].interface.inputs);
        let binned = bins.variables.iter().map(|it| (it.name.clone(), it.count));
        let sides: Vec<_> = if bins.states() > 0 {
            binned.collect()
        } else {
            inputs.iter().map(|it| (it.name.clone(), STEPS)).collect()
        };
        let [(first, columns), (second, rows)] =
            [0, 1].map(|at| sides.get(at).cloned().unwrap_or((String::new(), 1)));
        let others: usize = bins.variables.iter().skip(2).map(|it| it.count).product();
        let cell = |at: usize| {
            let (x, y) = (at % columns, rows - 1 - at / columns);
            let mut reals = [x, y].map(|step| (step as f64 + 0.5) / STEPS as f64).to_vec();
            reals.resize(inputs.len(), 0.0);
            Some(policy.outlook(&Observation { state: (x * rows + y) * others, reals }))
        };
        let setting = if sides.len() > 2 { "with all else at 0" } else { "" }.to_owned();
        let cells = (0..columns * rows).map(cell).collect();
        let map =
            ValueMap { setting, axes: [first, second], columns, cells, ..ValueMap::default() };
        (columns.max(rows) <= LONGEST_SIDE).then_some(map).into_iter().collect()
    }
}
