//! Genetic programming (Koza, 1992): a controller as expression trees, worked out once a step.

mod agent;
mod breeder;
mod notation;
mod taping;

use std::ops::Range;

use er_lanes::setting::{BadSetting, require, require_at_most};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::agent::TreeAgent;
pub use self::breeder::{TreeBreeder, TreeSettings};
use crate::Vocabulary;
use crate::vocabulary::check_names;

/// These bound any tree's memory, and the recursion over it.
const MOST_NODES: usize = 100_000;
const MOST_DEPTH: usize = 100;

/// What trees can say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grammar {
    /// Trees use these scales, and do not round to the steps.
    pub vocabulary: Vocabulary,
    /// With any of these there is one expression, and the first move that it reaches is the action.
    /// With none, each output is the value of an expression of its own.
    pub moves: Vec<Move>,
}

/// A named action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    /// What trees call it.
    pub name: String,
    /// A value for each output, on its word's scale.
    pub outputs: Vec<f64>,
}

/// An operation in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Function {
    /// `(+ a b)`.
    #[serde(rename = "+")]
    Add,
    /// `(- a b)`.
    #[serde(rename = "-")]
    Subtract,
    /// `(* a b)`.
    #[serde(rename = "*")]
    Multiply,
    /// `(/ a b)`, which is 1 if `b` is 0.
    #[serde(rename = "/")]
    Divide,
    /// `(min a b)`.
    #[serde(rename = "min")]
    Min,
    /// `(max a b)`.
    #[serde(rename = "max")]
    Max,
    /// `(if<= a b c d)` works out `c` if `a` is at most `b`, and otherwise `d`.
    #[serde(rename = "if<=")]
    IfAtMost,
    /// `(do a b)` works out `a`, and then gives `b`.
    #[serde(rename = "do")]
    Do,
    /// `(least)` is the least of all the inputs.
    #[serde(rename = "least")]
    Least,
}

impl Function {
    /// Each of them, with its name and how many arguments it takes.
    const ALL: [(Self, &str, usize); 9] = [
        (Self::Add, "+", 2),
        (Self::Subtract, "-", 2),
        (Self::Multiply, "*", 2),
        (Self::Divide, "/", 2),
        (Self::Min, "min", 2),
        (Self::Max, "max", 2),
        (Self::IfAtMost, "if<=", 4),
        (Self::Do, "do", 2),
        (Self::Least, "least", 0),
    ];

    fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    fn arity(self) -> usize {
        Self::ALL[self as usize].2
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Node {
    Number(f32),
    Input(u16),
    Move(u16),
    Call(Function),
}

impl Node {
    fn arity(self) -> usize {
        if let Self::Call(function) = self { function.arity() } else { 0 }
    }
}

/// A program: one expression, or one for each output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    /// Each node is followed by its arguments, and each expression by the next.
    nodes: Vec<Node>,
}

impl Tree {
    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The most calls that any of its nodes is inside.
    pub fn depth(&self) -> usize {
        // For each call that is open, how many of its arguments have yet to begin.
        let (mut open, mut deepest) = (Vec::new(), 0);
        for node in &self.nodes {
            deepest = deepest.max(open.len());
            if let Some(awaited) = open.last_mut() {
                *awaited -= 1;
            }
            open.push(node.arity());
            while open.pop_if(|awaited| *awaited == 0).is_some() {}
        }
        deepest
    }
}

/// The nodes of the expression that begins at `root`.
fn subtree(nodes: &[Node], root: usize) -> Range<usize> {
    let (mut end, mut awaited) = (root, 1);
    while awaited > 0 {
        awaited = awaited + nodes[end].arity() - 1;
        end += 1;
    }
    root..end
}

impl Grammar {
    /// Refuses a grammar that trees could not use.
    pub fn check(&self) -> Result<(), BadSetting> {
        self.vocabulary.check()?;
        require_at_most("moves", self.moves.len(), 1000)?;
        check_names("moves", self.moves.iter().map(|it| &it.name))?;
        let words = &self.vocabulary.outputs;
        for Move { name, outputs } in &self.moves {
            let key = format!("moves.{name}");
            require(
                Function::ALL.iter().all(|own| own.1 != name),
                &key,
                "a function has this name",
            )?;
            let names: Vec<_> = words.iter().map(|word| word.name.as_str()).collect();
            require(
                outputs.len() == words.len(),
                &key,
                format!("needs a number for each of {}", names.join(", ")),
            )?;
            for (word, value) in words.iter().zip(outputs) {
                let [low, high] = word.scale;
                let cause =
                    format!("`{}` runs from {low} to {high}, so it cannot be {value}", word.name);
                require((low..=high).contains(value), &key, cause)?;
            }
        }
        Ok(())
    }

    /// How many a tree has.
    fn expressions(&self) -> usize {
        if self.moves.is_empty() { self.vocabulary.outputs.len() } else { 1 }
    }
}
