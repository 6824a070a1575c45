//! Tasks whose every transition is known.

mod grid;
mod table;
mod taxi;

use std::sync::Arc;

use er_lanes::picture::{Figure, Ink, Part, Shape};
use er_lanes::{LANES, LaneSet, Lanes, Seed, Stream, Vec2};
use er_physics::Channel;
use er_rl::Mdp;

pub use self::grid::{Cells, Grid, Payday};
pub(crate) use self::table::table;
pub use self::taxi::TaxiRules;
use crate::rig::{Plant, Ports, chosen};

/// A finite problem, with names for its parts and a way to draw it.
#[derive(Debug, PartialEq)]
pub struct Puzzle {
    /// Its rules.
    pub mdp: Mdp,
    /// Its sensors: each a name, and a whole number in every state.
    pub variables: Vec<(&'static str, Vec<u32>)>,
    /// How many of those a controller sees, unless others are named.
    usual: usize,
    /// The name of each action.
    actions: Vec<String>,
    /// Where it is played.
    pub board: Board,
}

/// Square cells, numbered row by row from the top left.
#[derive(Debug, Default, PartialEq)]
pub struct Board {
    /// How many there are across.
    pub columns: usize,
    /// And down.
    pub rows: usize,
    /// The agent's cell in each state.
    pub cells: Vec<u32>,
    /// The columns and rows that each of the first actions moves by, if they are moves.
    pub moves: Vec<[i8; 2]>,
    /// The cells that have a thin wall on their right.
    pub fences: Vec<usize>,
    /// Some sets of states that are worth a map, each with what is true in it.
    pub views: Vec<(&'static str, Vec<u32>)>,
    /// Cells that are marked.
    marks: Vec<usize>,
    /// What else moves: its ink, its radius, and its cell in each state.
    tokens: Vec<(Ink, f32, Vec<u32>)>,
}

impl Board {
    /// The cell that a `way` leads to from a `cell`, if it is on the board.
    fn beside(&self, cell: usize, [across, down]: [i8; 2]) -> Option<usize> {
        let column = (cell % self.columns)
            .checked_add_signed(across.into())
            .filter(|&it| it < self.columns)?;
        let row =
            (cell / self.columns).checked_add_signed(down.into()).filter(|&it| it < self.rows)?;
        Some(row * self.columns + column)
    }

    /// A point that is this far `across` and `down` from the top left corner of a `cell`.
    fn point(&self, cell: usize, across: f32, down: f32) -> Vec2 {
        Vec2::new(
            (cell % self.columns) as f32 + across,
            (self.rows - cell / self.columns) as f32 - down,
        )
    }

    fn scenery(&self) -> Vec<Figure> {
        let mut is_open = vec![false; self.columns * self.rows];
        self.cells.iter().for_each(|&cell| is_open[cell as usize] = true);
        let block = |first, width: usize, height: usize| {
            [[0, 0], [0, height], [width, height], [width, 0]]
                .map(|[x, y]| self.point(first, x as f32, y as f32))
                .to_vec()
        };
        let (mut solids, mut first) = (Vec::new(), 0);
        for run in is_open.chunks(self.columns).flat_map(|row| row.chunk_by(|a, b| a == b)) {
            solids.extend((!run[0]).then(|| block(first, run.len(), 1)));
            first += run.len();
        }
        let fences =
            self.fences.iter().map(|&cell| [0.0, 1.0].map(|down| self.point(cell, 1.0, down)));
        let marks = self.marks.iter().map(|&cell| Figure {
            shape: Shape::Area(vec![block(cell, 1, 1)]),
            ink: Ink::Zone,
            strength: 0.35,
        });
        let areas = [(vec![block(0, self.columns, self.rows)], Ink::Floor), (solids, Ink::Solid)];
        let areas =
            areas.into_iter().map(|(outlines, ink)| Figure::new(Shape::Area(outlines), ink));
        areas.chain(marks).chain([Figure::new(Shape::Lines(fences.collect()), Ink::Wall)]).collect()
    }
}

/// A puzzle in every lane. Its signals are the reward, the end, and its variables.
pub(crate) struct Games {
    puzzle: Arc<Puzzle>,
    states: [usize; LANES],
    streams: [Stream; LANES],
}

impl Games {
    pub fn new(puzzle: Arc<Puzzle>) -> Self {
        Self { puzzle, states: [0; LANES], streams: Default::default() }
    }

    fn enter(&mut self, lane: usize, state: usize, signals: &mut [Lanes]) {
        self.states[lane] = state;
        for (signal, (_, values)) in signals[2..].iter_mut().zip(&self.puzzle.variables) {
            signal[lane] = values[state] as f32;
        }
    }
}

impl Plant for Games {
    fn ports(&self) -> Ports {
        let sensors =
            self.puzzle.variables.iter().map(|(name, _)| Channel::new(name, "index", [0.0, 1.0]));
        Ports {
            usual: (0..self.puzzle.usual).collect(),
            ..Ports::discrete(sensors.collect(), &self.puzzle.actions)
        }
    }

    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]) {
        self.streams[lane] = seed.stream();
        let start = self.puzzle.mdp.draw_start(&mut self.streams[lane]);
        self.enter(lane, start, signals);
    }

    fn step(&mut self, live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        for lane in live {
            let taken = *self.puzzle.mdp.draw(
                self.states[lane],
                chosen(motors, lane),
                &mut self.streams[lane],
            );
            (signals[0][lane], signals[1][lane]) = (taken.reward as f32, taken.is_terminal.into());
            self.enter(lane, taken.next as usize, signals);
        }
    }

    fn mishap(&self, lane: usize, signals: &[Lanes]) -> Option<&'static str> {
        (signals[1][lane] > 0.0).then_some("ended")
    }

    fn scenery(&self) -> Vec<Figure> {
        self.puzzle.board.scenery()
    }

    fn draw(&self, lane: usize, _signals: &[Lanes]) -> Vec<Part> {
        let board = &self.puzzle.board;
        let token = |ink, radius, cells: &[u32]| {
            let figures = vec![Figure::new(Shape::Disc(Vec2::default(), radius), ink)];
            Part::at(board.point(cells[self.states[lane]] as usize, 0.5, 0.5), figures)
        };
        let others = board.tokens.iter().map(|(ink, radius, cells)| token(*ink, *radius, cells));
        [token(Ink::Body(0), 0.32, &board.cells)].into_iter().chain(others).collect()
    }
}
