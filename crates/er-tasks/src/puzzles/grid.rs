//! Gridworlds, from maps that people type.

use er_lanes::setting::{BadSetting, require, require_within};
use er_rl::{Mdp, Transition};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Board, Puzzle};

const MOST_CELLS: usize = 25_000_000;
const MOST_STATES: usize = 5_000_000;
const MOVES: [(&str, [i8; 2]); 4] =
    [("up", [0, -1]), ("down", [0, 1]), ("left", [-1, 0]), ("right", [1, 0])];

/// A map of characters: `#` for wall, `.` or a space for floor, `S` for the start and `G` for the goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cells {
    /// How many there are across.
    pub columns: usize,
    /// Row by row, whether each is floor.
    pub is_free: Vec<bool>,
    /// The indices of the start and the goal.
    pub marks: [Option<usize>; 2],
}

impl Cells {
    /// Those in `text`, or why there are none.
    pub fn parse(text: &str) -> Result<Self, String> {
        let lines = (1_usize..).zip(text.trim_end().lines().map(str::trim_end));
        let lines = lines.skip_while(|(_, line)| line.is_empty());
        let indent = lines
            .clone()
            .map(|(_, line)| line.len() - line.trim_start_matches(' ').len())
            .min()
            .unwrap_or(0);
        let lines: Vec<_> = lines.map(|(number, line)| (number, &line[indent..])).collect();
        let (columns, rows) =
            (lines.iter().map(|(_, line)| line.chars().count()).max().unwrap_or(0), lines.len());
        if columns * rows > MOST_CELLS {
            return Err(format!("a grid may have at most {MOST_CELLS} cells"));
        }
        let (mut is_free, mut marks) = (vec![true; columns * rows], [None; 2]);
        for (row, (number, line)) in lines.into_iter().enumerate() {
            if line.is_empty() {
                return Err(format!(
                    "line {number} is blank; remove it, or write a row of floor as dots"
                ));
            }
            for (cell, character) in (row * columns..).zip(line.chars()) {
                match character.to_ascii_uppercase() {
                    '#' => is_free[cell] = false,
                    '.' | ' ' => {}
                    mark @ ('S' | 'G')
                        if marks[usize::from(mark == 'G')].replace(cell).is_none() => {}
                    'S' | 'G' => return Err(format!("line {number} has a second `{character}`")),
                    _ => {
                        return Err(format!(
                            "line {number} has {character:?}, but a grid has only `#` for wall, `.` or a space for floor, `S` and `G`"
                        ));
                    }
                }
            }
        }
        Ok(Self { columns, is_free, marks })
    }
}

/// A gridworld. Its states are the cells of floor, row by row. With one row, it has only `left` and `right`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Grid {
    /// Its map: `#` for wall, `.` for floor, `G` for the goal, and `S` for the start. With no start,
    /// an episode starts anywhere else.
    pub cells: String,
    /// A file that has the map, in place of `cells`, from the folder of the scenario file.
    pub file: Option<String>,
    /// The chance that a move goes one of the other ways.
    pub slip: f64,
    /// What a step pays.
    pub step_reward: f64,
    /// What the last step pays instead.
    pub goal_reward: f64,
    /// Which step that is.
    pub ends_on: Payday,
}

/// Which step ends an episode of a gridworld.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Payday {
    /// The one that reaches the goal.
    Arrival,
    /// Any that is taken from it.
    Departure,
}

impl Default for Grid {
    fn default() -> Self {
        Self {
            cells: String::new(),
            file: None,
            slip: 0.0,
            step_reward: -1.0,
            goal_reward: -1.0,
            ends_on: Payday::Arrival,
        }
    }
}

impl Grid {
    /// Given the `text` of its file, if it has one.
    pub(crate) fn puzzle(&self, text: Option<&str>) -> Result<Puzzle, BadSetting> {
        require_within("slip", self.slip, 0.0..=1.0)?;
        require_within("step_reward", self.step_reward, -1e9..=1e9)?;
        require_within("goal_reward", self.goal_reward, -1e9..=1e9)?;
        let key = if text.is_some() { "file" } else { "cells" };
        let Cells { columns, is_free, marks: [start, goal] } =
            Cells::parse(text.unwrap_or(&self.cells))
                .map_err(|cause| BadSetting::new(key, cause))?;
        let goal = goal.ok_or_else(|| BadSetting::new(key, "the map needs a `G`"))?;
        let cells: Vec<_> =
            (0..is_free.len() as u32).filter(|&cell| is_free[cell as usize]).collect();
        require(
            (2..=MOST_STATES).contains(&cells.len()),
            key,
            format!("the map needs from 2 to {MOST_STATES} cells of floor"),
        )?;
        let mut states = vec![0; is_free.len()];
        cells.iter().zip(0_u32..).for_each(|(&cell, state)| states[cell as usize] = state);

        let moves = &MOVES[if cells.iter().all(|&cell| cell as usize / columns == goal / columns) {
            2
        } else {
            0
        }..];
        let (rows, views) =
            (is_free.len() / columns, vec![("", (0..cells.len() as u32).collect())]);
        let ways = moves.iter().map(|it| it.1).collect();
        let board = Board {
            columns,
            rows,
            cells,
            moves: ways,
            views,
            marks: vec![goal],
            ..Board::default()
        };
        let starts: Vec<_> = board
            .cells
            .iter()
            .map(|&cell| cell as usize)
            .filter(|&cell| start.map_or(cell != goal, |it| it == cell))
            .collect();
        let starts: Vec<_> =
            starts.iter().map(|&cell| (states[cell] as usize, 1.0 / starts.len() as f64)).collect();
        let mdp = Mdp::new(board.cells.len(), moves.len(), &starts, |state, action, outcomes| {
            let cell = board.cells[state] as usize;
            for (taken, &way) in board.moves.iter().enumerate() {
                let chance = if taken == action {
                    1.0 - self.slip
                } else {
                    self.slip / (moves.len() - 1) as f64
                };
                let next = board.beside(cell, way).filter(|&next| is_free[next]).unwrap_or(cell);
                let (is_terminal, reward) = match self.ends_on {
                    Payday::Arrival if cell == goal => (true, 0.0),
                    Payday::Arrival if next == goal => (true, self.goal_reward),
                    Payday::Departure if cell == goal => (true, self.goal_reward),
                    _ => (false, self.step_reward),
                };
                outcomes.extend((chance > 0.0).then_some(Transition {
                    is_terminal,
                    ..Transition::new(chance, states[next] as usize, reward)
                }));
            }
        })?;
        let along = |part: fn(u32, u32) -> u32| {
            board.cells.iter().map(|&cell| part(cell, columns as u32)).collect()
        };
        let variables = vec![
            ("row", along(|cell, columns| cell / columns)),
            ("column", along(|cell, columns| cell % columns)),
        ];
        Ok(Puzzle {
            mdp,
            variables,
            usual: 2,
            actions: moves.iter().map(|it| it.0.to_owned()).collect(),
            board,
        })
    }
}
