//! A user's table of transitions, in JSON.

use er_rl::{Mdp, Transition};
use serde::Deserialize;

use super::{Board, Puzzle};

/// Any other keys are left for people.
#[derive(Deserialize)]
struct File {
    states: Whole,
    actions: Whole,
    start: Vec<(Whole, f64)>,
    transitions: Vec<Row>,
}

/// A state, an action, a probability, the next state, a reward, and whether it is terminal.
#[derive(Deserialize)]
struct Row(Whole, Whole, f64, Whole, f64, Flag);

/// It may have a point, as all the numbers from one NumPy array do.
#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Whole(usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let whole = Some(number as u32).filter(|&whole| f64::from(whole) == number);
        whole
            .map(|it| Self(it as usize))
            .ok_or_else(|| format!("{number} is not a count or an index"))
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true or false for whether a transition is terminal")]
enum Flag {
    Truth(bool),
    Number(f64),
}

pub(crate) fn table(text: &str) -> Result<Puzzle, String> {
    let File { states: Whole(states), actions: Whole(actions), start, transitions: mut rows } =
        serde_json::from_str(text).map_err(|error| error.to_string())?;
    for (number, Row(Whole(state), Whole(action), _, Whole(next), _, flag)) in (1..).zip(&rows) {
        for (what, index, count) in
            [("state", state, states), ("action", action, actions), ("next state", next, states)]
        {
            if *index >= count {
                return Err(format!(
                    "transition {number} has {what} {index}, but there are {count}, numbered from 0"
                ));
            }
        }
        if matches!(flag, Flag::Number(value) if ![0.0, 1.0].contains(value)) {
            return Err(format!(
                "transition {number} must end with true or false, for whether it is terminal"
            ));
        }
    }
    rows.sort_by_key(|row| (row.0.0, row.1.0));
    let mut pairs = rows.chunk_by(|a, b| (a.0.0, a.1.0) == (b.0.0, b.1.0));
    let mut listed = pairs.clone().map(|rows| (rows[0].0.0, rows[0].1.0));
    let mut all = (0..states)
        .take_while(|_| actions > 0)
        .flat_map(|state| (0..actions).map(move |action| (state, action)));
    if let Some((state, action)) = all.find(|&pair| listed.next() != Some(pair)) {
        return Err(format!(
            "state {state}, action {action}: it has no transition; where nothing follows, give it a terminal one"
        ));
    }
    let start: Vec<_> = start.into_iter().map(|(Whole(state), chance)| (state, chance)).collect();
    let mdp = Mdp::new(states, actions, &start, |_, _, outcomes| {
        outcomes.extend(pairs.next().into_iter().flatten().map(
            |Row(_, _, chance, Whole(next), reward, flag)| Transition {
                is_terminal: matches!(flag, Flag::Truth(true) | Flag::Number(1.0)),
                ..Transition::new(*chance, *next, *reward)
            },
        ));
    });
    let (mdp, numbers) =
        (mdp.map_err(|bad| bad.to_string())?, (0..states as u32).collect::<Vec<_>>());
    let columns = (states - 1).isqrt() + 1;
    let views = vec![("with the states in order, row by row", numbers.clone())];
    Ok(Puzzle {
        mdp,
        board: Board {
            columns,
            rows: states.div_ceil(columns),
            cells: numbers.clone(),
            views,
            ..Board::default()
        },
        variables: vec![("state", numbers)],
        usual: 1,
        actions: (0..actions).map(|action| format!("action.{action}")).collect(),
    })
}
