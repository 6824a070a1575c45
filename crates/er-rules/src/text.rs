//! Reading text a token at a time, and saying where it is wrong.

use std::fmt::Display;
use std::ops::Range;

use er_lanes::setting::BadSetting;
use winnow::Parser;
use winnow::combinator::{alt, repeat};
use winnow::token::{take_till, take_while};

/// A zero-width space and a byte order mark, which come along with pasted text.
const INVISIBLE: [char; 2] = ['\u{200b}', '\u{feff}'];

/// Why text is not a controller, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct TextError {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The bytes that are at fault.
    pub span: Range<usize>,
    /// What is wrong.
    pub cause: String,
    /// The names that would have been valid, nearest first, if the fault is an unknown name.
    pub choices: Vec<String>,
}

/// Takes one token off the front of text that is not empty.
pub(crate) type Lexer = for<'a> fn(&mut &'a str) -> winnow::Result<&'a str>;

/// Text with its next token at hand. At the end, that is empty. `#` begins a comment.
pub struct Tokens<'a> {
    text: &'a str,
    lexer: Lexer,
    last: Range<usize>,
    next: Range<usize>,
}

impl<'a> Tokens<'a> {
    /// Text whose tokens are whatever stands between blanks.
    pub fn words(text: &'a str) -> Self {
        Self::new(text, |rest| {
            take_till(1.., |c: char| c.is_whitespace() || c == '#' || INVISIBLE.contains(&c))
                .parse_next(rest)
        })
    }

    pub(crate) fn new(text: &'a str, lexer: Lexer) -> Self {
        let mut tokens = Self { text, lexer, last: 0..0, next: 0..0 };
        tokens.advance();
        tokens
    }

    /// The next token.
    pub fn peek(&self) -> &'a str {
        &self.text[self.next.clone()]
    }

    /// Passes it.
    pub fn advance(&mut self) {
        let mut rest = &self.text[self.next.end..];
        let blank = alt((
            take_while(1.., |c: char| c.is_whitespace() || INVISIBLE.contains(&c)),
            ('#', take_till(0.., '\n')).take(),
        ));
        let _: winnow::Result<()> = repeat(0.., blank).parse_next(&mut rest);
        let start = self.text.len() - rest.len();
        let length = (self.lexer)(&mut rest).map_or(0, str::len);
        self.last = std::mem::replace(&mut self.next, start..start + length);
    }

    /// Whether the next token is `wanted`, in capitals or not.
    pub fn is(&self, wanted: &str) -> bool {
        self.peek().eq_ignore_ascii_case(wanted)
    }

    /// Passes the next token if it is `wanted`.
    pub fn take(&mut self, wanted: &str) -> bool {
        let is_there = self.is(wanted);
        if is_there {
            self.advance();
        }
        is_there
    }

    /// The same, and fails if it is not.
    pub fn expect(&mut self, wanted: &str) -> Result<(), TextError> {
        self.take(wanted).ok_or_else(|| self.expected(format!("`{wanted}`")))
    }

    /// Passes a number that an `f32` can hold.
    pub fn number(&mut self) -> Result<f64, TextError> {
        let number = self.peek().parse::<f64>().ok().filter(|&number| (number as f32).is_finite());
        number.ok_or_else(|| self.expected("a number")).inspect(|_| self.advance())
    }

    /// Where the next token is among the `names` of such `thing`s.
    pub fn name<'n>(
        &mut self,
        thing: &str,
        names: impl Iterator<Item = &'n str> + Clone,
    ) -> Result<usize, TextError> {
        let found = self.peek();
        if let Some(index) = names.clone().position(|name| name == found) {
            self.advance();
            return Ok(index);
        }
        if !found.starts_with(char::is_alphabetic) {
            return Err(self.expected(format!("the name of {}", with_article(thing))));
        }
        let BadSetting { cause, choices, .. } = BadSetting::unknown("", thing, found, names);
        Err(TextError { choices, ..self.error(self.next.clone(), cause) })
    }

    /// The next token is not what is `wanted`.
    pub fn expected(&self, wanted: impl Display) -> TextError {
        match self.peek() {
            "" => self.refuse_last(format!("the text ends where it needs {wanted}")),
            found => {
                let odd = found.chars().find(|c| !c.is_ascii() && !c.is_alphanumeric());
                let note = odd.map(|c| {
                    format!(
                        "; U+{:04X} is not plain ASCII, so type it again or delete it",
                        u32::from(c)
                    )
                });
                self.error(
                    self.next.clone(),
                    format!("expected {wanted}, but found `{found}`{}", note.unwrap_or_default()),
                )
            }
        }
    }

    /// The token that was last passed is wrong.
    pub fn refuse_last(&self, cause: impl Display) -> TextError {
        self.error(self.last.clone(), cause.to_string())
    }

    fn error(&self, span: Range<usize>, cause: String) -> TextError {
        let lines = self.text[..span.start].split('\n');
        let column = lines.clone().next_back().map_or(0, |line| line.chars().count()) + 1;
        TextError { line: lines.count(), column, span, cause, choices: Vec::new() }
    }
}

fn with_article(thing: &str) -> String {
    format!("{} {thing}", if thing.starts_with(['i', 'o']) { "an" } else { "a" })
}
