//! Text to [`Expression`]. From loosest to tightest: `or`, `and`, `not`, comparisons, `+ -`, `* /`
//! and a leading `-`.

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, opt, preceded, repeat};
use winnow::token::{any, one_of, take_while};
use winnow::{Parser, Result};

use super::{Expression, Operator};

const MOST_BYTES: usize = 20_000;
const MOST_NESTING: usize = 50;

const COMPARISONS: &[(&str, Operator)] = &[
    ("<", Operator::Less),
    ("<=", Operator::AtMost),
    (">", Operator::Greater),
    (">=", Operator::AtLeast),
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
];

/// What other languages write, and what to write here.
const ADVICE: &[(&str, &str)] = &[
    ("=", "write `==` to compare"),
    ("&", "write `and`"),
    ("|", "write `or`"),
    ("!", "write `not`"),
    ("^", "write `x * x` for a square"),
    (",", "write decimals with a point"),
];

fn number<'a>(input: &mut &'a str) -> Result<&'a str> {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    (digits, opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1))).take().parse_next(input)
}

fn word<'a>(input: &mut &'a str) -> Result<&'a str> {
    let rest = take_while(0.., |c: char| c.is_alphanumeric() || c == '_' || c == '.');
    (one_of(|c: char| c.is_alphabetic() || c == '_'), rest).take().parse_next(input)
}

fn tokens<'a>(input: &mut &'a str) -> Result<Vec<&'a str>> {
    let token = alt((number, word, alt(("<=", ">=", "==", "!=")), any.take()));
    repeat(0.., preceded(take_while(0.., char::is_whitespace), token)).parse_next(input)
}

type Parsed = std::result::Result<Expression, String>;

pub(super) fn parse(mut text: &str) -> Parsed {
    if text.len() > MOST_BYTES {
        return Err(format!("a formula may be at most {MOST_BYTES} bytes long"));
    }
    let tokens = tokens(&mut text).map_err(|error| error.to_string())?;
    let mut reader = Reader { tokens: &tokens, nesting: 0 };
    let expression = reader.either()?;
    if reader.tokens.is_empty() { Ok(expression) } else { Err(reader.expected("an operator")) }
}

struct Reader<'a> {
    tokens: &'a [&'a str],
    nesting: usize,
}

impl Reader<'_> {
    fn either(&mut self) -> Parsed {
        self.chain(&[("or", Operator::Or)], Self::both)
    }

    fn both(&mut self) -> Parsed {
        self.chain(&[("and", Operator::And)], Self::negation)
    }

    fn negation(&mut self) -> Parsed {
        if self.take("not") {
            return Ok(Expression::Not(Box::new(self.nested(Self::negation)?)));
        }
        let left = self.sum()?;
        let Some(comparison) = self.operator(COMPARISONS) else { return Ok(left) };
        let right = self.sum()?;
        if self.operator(COMPARISONS).is_some() {
            return Err("comparisons cannot be chained; write `a < b and b < c`".to_owned());
        }
        Ok(Expression::Chain(Box::new(left), vec![(comparison, right)]))
    }

    fn sum(&mut self) -> Parsed {
        self.chain(&[("+", Operator::Add), ("-", Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain(&[("*", Operator::Multiply), ("/", Operator::Divide)], Self::factor)
    }

    fn factor(&mut self) -> Parsed {
        if self.take("-") {
            return Ok(Expression::Negate(Box::new(self.nested(Self::factor)?)));
        }
        if self.take("(") {
            let inner = self.nested(Self::either)?;
            return self.close(inner);
        }
        let token = self.tokens.first().copied().unwrap_or_default();
        let value = match token {
            "true" => Expression::Number(1.0),
            "false" => Expression::Number(0.0),
            _ if word.parse(token).is_ok() && !["and", "or", "not"].contains(&token) => {
                Expression::Signal(token.to_owned())
            }
            _ => Expression::Number(
                token.parse().map_err(|_| self.expected("a number, a signal or `(`"))?,
            ),
        };
        self.tokens = &self.tokens[1..];
        match value {
            Expression::Signal(name) if self.take("(") => {
                let mut arguments = vec![self.nested(Self::either)?];
                while self.take(",") {
                    arguments.push(self.nested(Self::either)?);
                }
                self.close(Expression::Call(name, arguments))
            }
            value => Ok(value),
        }
    }

    fn chain(
        &mut self,
        operators: &[(&str, Operator)],
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.operator(operators) {
            rest.push((operator, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Chain(Box::new(first), rest) })
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed) -> Parsed {
        if self.nesting == MOST_NESTING {
            return Err(format!("a formula may be nested at most {MOST_NESTING} deep"));
        }
        self.nesting += 1;
        let expression = inner(self);
        self.nesting -= 1;
        expression
    }

    fn close(&mut self, expression: Expression) -> Parsed {
        if self.take(")") { Ok(expression) } else { Err(self.expected("`)`")) }
    }

    fn operator(&mut self, operators: &[(&str, Operator)]) -> Option<Operator> {
        operators.iter().find(|(symbol, _)| self.take(symbol)).map(|&(_, operator)| operator)
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.tokens.first() == Some(&token);
        self.tokens = &self.tokens[usize::from(found)..];
        found
    }

    fn expected(&self, wanted: &str) -> String {
        let Some(found) = self.tokens.first() else {
            return format!("the formula ends where it needs {wanted}");
        };
        let advice = ADVICE.iter().find(|(symbol, _)| symbol == found);
        let advice = advice.map(|(_, advice)| format!("; {advice}")).unwrap_or_default();
        format!("the formula has `{found}` where it needs {wanted}{advice}")
    }
}
