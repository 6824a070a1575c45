//! Trees as S-expressions: `(if<= sonar.0 2.3 (left) (forward))`, or `(set turn (- a b))`.

use winnow::Parser;
use winnow::combinator::alt;
use winnow::token::take_till;

use super::{Function, Grammar, MOST_DEPTH, MOST_NODES, Node, Tree, subtree};
use crate::TextError;
use crate::text::Tokens;

/// An expression that is wider than this has an argument on each line.
const WIDTH: usize = 72;

fn token<'a>(text: &mut &'a str) -> winnow::Result<&'a str> {
    alt(("(", ")", take_till(1.., |c: char| c.is_whitespace() || "()#".contains(c))))
        .parse_next(text)
}

impl Tree {
    /// The program in `text`, in a sound `grammar`.
    pub fn parse(text: &str, grammar: &Grammar) -> Result<Self, TextError> {
        let mut reader = Reader { tokens: Tokens::new(text, token), grammar, count: 0 };
        let mut nodes = Vec::new();
        if grammar.moves.is_empty() {
            nodes = reader.assignments()?;
        } else {
            reader.expression(0, &mut nodes)?;
        }
        if !reader.tokens.peek().is_empty() {
            return Err(reader.tokens.expected("the end of the program"));
        }
        Ok(Self { nodes })
    }

    /// Its text.
    pub fn to_text(&self, grammar: &Grammar) -> String {
        if !grammar.moves.is_empty() {
            return spell(&self.nodes, grammar) + "\n";
        }
        let outputs = grammar.vocabulary.outputs.iter().zip(expressions(&self.nodes));
        outputs
            .map(|(word, nodes)| {
                call(&format!("set {}", word.name), &[spell(nodes, grammar)]) + "\n"
            })
            .collect()
    }
}

/// The expressions that follow one another in `nodes`.
fn expressions(mut nodes: &[Node]) -> impl Iterator<Item = &[Node]> {
    std::iter::from_fn(move || nodes.first().and_then(|_| nodes.split_off(..subtree(nodes, 0).end)))
}

fn spell(nodes: &[Node], grammar: &Grammar) -> String {
    match nodes[0] {
        Node::Number(number) => format!("{number:?}"),
        Node::Input(input) => grammar.vocabulary.inputs[usize::from(input)].name.clone(),
        Node::Move(index) => call(&grammar.moves[usize::from(index)].name, &[]),
        Node::Call(function) => {
            let arguments: Vec<_> =
                expressions(&nodes[1..]).map(|own| spell(own, grammar)).collect();
            call(function.name(), &arguments)
        }
    }
}

fn call(head: &str, arguments: &[String]) -> String {
    let width: usize = arguments.iter().map(|argument| argument.len() + 1).sum();
    let gap = if head.len() + width > WIDTH { "\n  " } else { " " };
    let arguments =
        arguments.iter().map(|argument| format!("{gap}{}", argument.replace('\n', "\n  ")));
    format!("({head}{})", arguments.collect::<String>())
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    grammar: &'a Grammar,
    count: usize,
}

impl Reader<'_> {
    /// A `(set OUTPUT EXPRESSION)` for each output, in any order.
    fn assignments(&mut self) -> Result<Vec<Node>, TextError> {
        let words = &self.grammar.vocabulary.outputs;
        let mut each = vec![Vec::new(); words.len()];
        while let Some(missing) = each.iter().position(Vec::is_empty) {
            if !(self.tokens.take("(") && self.tokens.take("set")) {
                return Err(self.tokens.expected(format!("`(set {} ...)`", words[missing].name)));
            }
            let output = self.tokens.name("output", words.iter().map(|word| word.name.as_str()))?;
            if !each[output].is_empty() {
                return Err(self.tokens.refuse_last("this output is already set"));
            }
            self.expression(0, &mut each[output])?;
            self.tokens.expect(")")?;
        }
        Ok(each.concat())
    }

    fn expression(&mut self, depth: usize, nodes: &mut Vec<Node>) -> Result<(), TextError> {
        self.count += 1;
        if depth > MOST_DEPTH || self.count > MOST_NODES {
            let cause = format!("a tree may have {MOST_NODES} nodes, and be {MOST_DEPTH} deep");
            return Err(self.tokens.refuse_last(cause));
        }
        if !self.tokens.take("(") {
            nodes.push(self.leaf()?);
            return Ok(());
        }
        let (head, moves) =
            (self.tokens.peek(), self.grammar.moves.iter().map(|it| it.name.as_str()));
        let thing = if self.grammar.moves.is_empty() { "function" } else { "function or move" };
        let index = self.tokens.name(thing, Function::ALL.iter().map(|own| own.1).chain(moves))?;
        let node = match index.checked_sub(Function::ALL.len()) {
            Some(index) => Node::Move(index as u16),
            None => Node::Call(Function::ALL[index].0),
        };
        nodes.push(node);
        let arity = node.arity();
        for given in 0..arity {
            if self.tokens.take(")") {
                return Err(self
                    .tokens
                    .refuse_last(format!("`{head}` takes {arity} arguments, not {given}")));
            }
            self.expression(depth + 1, nodes)?;
        }
        if self.tokens.take(")") {
            return Ok(());
        }
        Err(self.tokens.expected(format!("`)` after the {arity} arguments of `{head}`")))
    }

    fn leaf(&mut self) -> Result<Node, TextError> {
        let found = self.tokens.peek();
        if !found.starts_with(char::is_alphabetic) {
            let number = self.tokens.number();
            return number
                .map(|it| Node::Number(it as f32))
                .map_err(|_| self.tokens.expected("a number, an input or `(`"));
        }
        let inputs = self.grammar.vocabulary.inputs.iter().map(|word| word.name.as_str());
        self.tokens.name("input", inputs).map(|input| Node::Input(input as u16)).map_err(|error| {
            let is_move = self.grammar.moves.iter().any(|it| it.name == found);
            if is_move { self.tokens.expected(format!("`({found})`")) } else { error }
        })
    }
}
