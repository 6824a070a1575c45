#![doc = include_str!("../README.md")]

mod agent;
mod classifiers;
mod rule;
mod samuel;
mod text;
mod tree;
mod vocabulary;

pub use agent::{Agent, InLanes};
pub use classifiers::{Behaviour, ClassifierAgent, ClassifierSettings, Classifiers, Composition};
pub use rule::Rule;
pub use samuel::{Operator, RuleAgent, RuleBreeder, RuleSet, RuleSettings};
pub use text::{TextError, Tokens};
pub use tree::{Function, Grammar, Move, Tree, TreeAgent, TreeBreeder, TreeSettings};
pub use vocabulary::{Vocabulary, Word, WordKind};
