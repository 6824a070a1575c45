//! Dietterich's taxi (2000), and Gymnasium's.
//!
//! The `cell` is five times the row plus the column. The `passenger` is at one of four stands, or 4 for
//! aboard, and the `destination` is a stand. Each action costs 1, or 10 if it is an illegal pickup or putdown.

use er_lanes::picture::Ink;
use er_lanes::setting::BadSetting;
use er_rl::{Mdp, Transition};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Board, Puzzle};

/// The cells of R, G, Y and B.
const STANDS: [usize; 4] = [0, 4, 20, 23];
const ABOARD: usize = 4;
const ACTIONS: [&str; 6] = ["south", "north", "east", "west", "pickup", "putdown"];
const PICKUP: usize = 4;

/// Whose rules the taxi has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TaxiRules {
    /// Delivery pays 20. The passenger never starts at the destination, and can be put down at any stand.
    #[default]
    Gymnasium,
    /// Delivery pays 19. The passenger can start anywhere, and can be put down only at the destination.
    Dietterich,
    /// The same, but a move slips to each side one time in ten.
    Noisy,
    /// The same again, and as the taxi leaves with the passenger, they change the destination three times in ten.
    Fickle,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Scene {
    cell: usize,
    passenger: usize,
    destination: usize,
    /// Whether a fickle passenger has just got in.
    is_fresh: bool,
}

impl TaxiRules {
    pub(crate) fn puzzle(self) -> Result<Puzzle, BadSetting> {
        let all = (0..1000).map(|at| Scene {
            cell: at / 40,
            passenger: at / 8 % 5,
            destination: at / 2 % 4,
            is_fresh: at % 2 == 1,
        });
        let can_be_fresh = |it: &Scene| {
            self == Self::Fickle && it.passenger == ABOARD && STANDS.contains(&it.cell)
        };
        let scenes: Vec<_> = all.filter(|it| !it.is_fresh || can_be_fresh(it)).collect();
        let each = |value: fn(&Scene) -> usize| {
            scenes.iter().map(|it| value(it) as u32).collect::<Vec<_>>()
        };
        let those = |holds: &dyn Fn(&Scene) -> bool| {
            (0..scenes.len() as u32).filter(|&at| holds(&scenes[at as usize])).collect::<Vec<_>>()
        };
        let view = |passenger| {
            those(&|it| (it.passenger, it.destination, it.is_fresh) == (passenger, 3, false))
        };
        let board = Board {
            columns: 5,
            rows: 5,
            cells: each(|it| it.cell),
            moves: vec![[0, 1], [0, -1], [1, 0], [-1, 0]],
            fences: vec![1, 6, 15, 20, 17, 22],
            views: vec![
                ("with the passenger at the top left", view(0)),
                ("with the passenger aboard, for the bottom right", view(ABOARD)),
            ],
            marks: STANDS.to_vec(),
            tokens: vec![
                (Ink::Lamp, 0.1, each(|it| STANDS[it.destination])),
                (Ink::Loose, 0.17, each(|it| *STANDS.get(it.passenger).unwrap_or(&it.cell))),
            ],
        };
        let starts = those(&|it| {
            it.passenger != ABOARD && (self != Self::Gymnasium || it.passenger != it.destination)
        });
        let starts: Vec<_> =
            starts.iter().map(|&state| (state as usize, 1.0 / starts.len() as f64)).collect();
        let mdp = Mdp::new(scenes.len(), ACTIONS.len(), &starts, |state, action, outcomes| {
            self.play(&board, scenes[state], action, |chance, next, reward| {
                let next = scenes.partition_point(|scene| *scene < next);
                outcomes.push(Transition {
                    is_terminal: reward > 0.0,
                    ..Transition::new(chance, next, reward)
                });
            });
        })?;
        let mut variables = vec![
            ("cell", each(|it| it.cell)),
            ("passenger", each(|it| it.passenger)),
            ("destination", each(|it| it.destination)),
        ];
        variables.push(("fresh", each(|it| it.is_fresh.into())));
        Ok(Puzzle { mdp, variables, usual: 3, actions: ACTIONS.map(String::from).to_vec(), board })
    }

    /// Gives the chance, the scene and the reward of `each` outcome of an `action`.
    fn play(
        self,
        board: &Board,
        scene: Scene,
        action: usize,
        mut each: impl FnMut(f64, Scene, f64),
    ) {
        let (stand, is_aboard) =
            (STANDS.iter().position(|&it| it == scene.cell), scene.passenger == ABOARD);
        let left_at = |passenger| Scene { passenger, is_fresh: false, ..scene };
        let Some(&[across, down]) = board.moves.get(action) else {
            return match stand {
                Some(stand) if action == PICKUP && stand == scene.passenger => each(
                    1.0,
                    Scene { passenger: ABOARD, is_fresh: self == Self::Fickle, ..scene },
                    -1.0,
                ),
                Some(stand) if action != PICKUP && is_aboard && stand == scene.destination => {
                    each(1.0, left_at(stand), if self == Self::Gymnasium { 20.0 } else { 19.0 })
                }
                Some(stand) if action != PICKUP && is_aboard && self == Self::Gymnasium => {
                    each(1.0, left_at(stand), -1.0)
                }
                _ => each(1.0, scene, -10.0),
            };
        };
        let sure = [(1.0, [across, down])];
        let slips = [(0.8, [across, down]), (0.1, [down, across]), (0.1, [-down, -across])];
        for &(chance, way) in
            if matches!(self, Self::Noisy | Self::Fickle) { &slips[..] } else { &sure[..] }
        {
            let is_open =
                |next: &usize| way[0] == 0 || !board.fences.contains(next.min(&scene.cell));
            match board.beside(scene.cell, way).filter(is_open) {
                None => each(chance, scene, -1.0),
                Some(cell) if !scene.is_fresh => each(chance, Scene { cell, ..scene }, -1.0),
                Some(cell) => (0..STANDS.len()).for_each(|destination| {
                    let whim = if destination == scene.destination { 0.7 } else { 0.1 };
                    each(
                        chance * whim,
                        Scene { cell, destination, is_fresh: false, ..scene },
                        -1.0,
                    );
                }),
            }
        }
    }
}
