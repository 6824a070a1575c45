//! Rules as text: `IF range = [10, 20] AND front < 50 THEN SET turn = 5 (strength 0.7)`.

use winnow::Parser;
use winnow::ascii::digit1;
use winnow::combinator::{alt, opt};
use winnow::token::{any, one_of, take_while};

use super::{FIRST_STRENGTH, LARGEST_PAYOFF, MOST_CONDITIONS, MOST_RULES, Record, Rule, Test};
use crate::text::{TextError, Tokens};
use crate::vocabulary::{Level, SLACK, is_in_names};
use crate::{Vocabulary, Word, WordKind};

pub(crate) fn token<'a>(text: &mut &'a str) -> winnow::Result<&'a str> {
    let sign = || opt(one_of(['+', '-']));
    let digits = take_while(1.., ('0'..='9', '.'));
    let number = (sign(), digits, opt((one_of(['e', 'E']), sign(), digit1))).take();
    alt((number, take_while(1.., is_in_names), "<=", ">=", "==", "!=", any.take())).parse_next(text)
}

/// Reads rules for as long as the next token is `IF`. A classifier `must_set_all` the outputs.
pub(crate) fn parse_rules(
    tokens: &mut Tokens,
    words: &Vocabulary,
    must_set_all: bool,
) -> Result<Vec<Rule>, TextError> {
    let mut rules = Vec::new();
    while tokens.take("IF") {
        if rules.len() == MOST_RULES {
            return Err(tokens.refuse_last(format!("there may be at most {MOST_RULES} rules")));
        }
        let (conditions, actions) = Default::default();
        let mut rule = Rule { conditions, actions, strength: FIRST_STRENGTH, record: Record::NEW };
        if !tokens.take("true") {
            rule.read_condition(tokens, words)?;
        }
        while tokens.take("AND") {
            rule.read_condition(tokens, words)?;
        }
        if tokens.is("OR") {
            return Err(tokens.expected("`AND` or `THEN` (for an alternative, write another rule)"));
        } else if !tokens.take("THEN") {
            return Err(tokens.expected("`AND` or `THEN`"));
        }
        tokens.expect("SET")?;
        rule.read_action(tokens, words)?;
        while tokens.take(",") || tokens.take("AND") {
            if tokens.is("IF") || tokens.is("(") {
                return Err(tokens.refuse_last("no output follows this; remove it"));
            }
            tokens.take("SET");
            rule.read_action(tokens, words)?;
        }
        if words.outputs.iter().any(|word| word.name == tokens.peek()) {
            return Err(tokens.expected("`,` between two outputs"));
        }
        if let Some(unset) =
            (0..words.outputs.len()).find(|&output| must_set_all && !rule.sets(output))
        {
            let cause = format!("a classifier must also set `{}`", words.outputs[unset].name);
            return Err(tokens.refuse_last(cause));
        }
        if tokens.take("(") {
            tokens.expect("strength")?;
            rule.strength = tokens.number()? as f32;
            if rule.strength.abs() > LARGEST_PAYOFF * 1e6 {
                return Err(tokens.refuse_last("this strength is too large"));
            }
            tokens.expect(")")?;
        }
        rules.push(rule);
    }
    Ok(rules)
}

impl Rule {
    /// Its text, on one line.
    pub fn to_text(&self, vocabulary: &Vocabulary) -> String {
        let condition = |&(input, test): &(usize, Test)| spell(&vocabulary.inputs[input], test);
        let action = |&(output, level): &(usize, Level)| {
            let word = &vocabulary.outputs[output];
            format!("{} = {}", word.name, word.spell(level))
        };
        let conditions: Vec<_> = self.conditions.iter().map(condition).collect();
        format!(
            "IF {} THEN SET {} (strength {:?})",
            if conditions.is_empty() { "true".to_owned() } else { conditions.join(" AND ") },
            self.actions.iter().map(action).collect::<Vec<_>>().join(", "),
            self.strength
        )
    }

    fn read_condition(&mut self, tokens: &mut Tokens, words: &Vocabulary) -> Result<(), TextError> {
        let input = tokens.name("input", words.inputs.iter().map(|word| word.name.as_str()))?;
        let (word, earlier) = (&words.inputs[input], self.test(input));
        if earlier.is_none() && self.conditions.len() == MOST_CONDITIONS {
            let cause = format!("a rule may have at most {MOST_CONDITIONS} conditions");
            return Err(tokens.refuse_last(cause));
        }
        let test = match (earlier, read_test(tokens, word)?) {
            (None, test) => test,
            (Some(Test::Between(a, b)), Test::Between(c, d)) if a.max(c) <= b.min(d) => {
                Test::Between(a.max(c), b.min(d))
            }
            _ => {
                let cause =
                    format!("this does not fit the rule's other condition on `{}`", word.name);
                return Err(tokens.refuse_last(cause));
            }
        };
        self.ask(input, word, test);
        Ok(())
    }

    fn read_action(&mut self, tokens: &mut Tokens, words: &Vocabulary) -> Result<(), TextError> {
        let output = tokens.name("output", words.outputs.iter().map(|word| word.name.as_str()))?;
        if self.sets(output) {
            return Err(tokens.refuse_last("this rule already sets this output"));
        }
        tokens.expect("=")?;
        let level = read_level(tokens, &words.outputs[output])?;
        self.actions
            .insert(self.actions.partition_point(|&(own, _)| own < output), (output, level));
        Ok(())
    }
}

fn spell(word: &Word, test: Test) -> String {
    let (name, is_linear) = (&word.name, word.kind == WordKind::Linear);
    match test {
        Test::Between(0, high) if is_linear => format!("{name} < {}", word.spell(high + 1)),
        Test::Between(low, high) if is_linear && high + 1 == word.levels() => {
            format!("{name} > {}", word.spell(low - 1))
        }
        Test::Between(low, high) if low == high => format!("{name} = {}", word.spell(low)),
        Test::Between(low, high) => format!("{name} = [{}, {}]", word.spell(low), word.spell(high)),
        Test::OneOf(_) => {
            let levels = (0..word.levels()).filter(|&level| test.holds(level));
            match &levels.map(|level| word.spell(level)).collect::<Vec<_>>()[..] {
                [only] => format!("{name} = {only}"),
                several => format!("{name} = {{{}}}", several.join(", ")),
            }
        }
    }
}

fn read_test(tokens: &mut Tokens, word: &Word) -> Result<Test, TextError> {
    let relation = tokens.peek();
    if let WordKind::Symbols(_) = word.kind {
        tokens.expect(if relation == "==" { "==" } else { "=" })?;
        let is_set = tokens.take("{");
        let mut symbols = 1 << read_level(tokens, word)?;
        while is_set && !tokens.take("}") {
            tokens.expect(",")?;
            symbols |= 1 << read_level(tokens, word)?;
        }
        return Ok(Test::OneOf(symbols));
    }
    if !["=", "==", "<", "<=", ">", ">="].contains(&relation) {
        return Err(tokens.expected("`=`, `<`, `<=`, `>` or `>=`"));
    }
    tokens.advance();
    let top = f64::from(word.levels() - 1);
    let (low, high) = match relation {
        "<" => (0.0, read_position(tokens, word)?.ceil() - 1.0),
        "<=" => (0.0, read_position(tokens, word)?.floor()),
        ">" => (read_position(tokens, word)?.floor() + 1.0, top),
        ">=" => (read_position(tokens, word)?.ceil(), top),
        _ if tokens.take("[") => read_interval(tokens, word)?,
        _ => return read_level(tokens, word).map(|level| Test::Between(level, level)),
    };
    if low > high {
        return Err(tokens.refuse_last(format!("nothing meets this condition: {word}")));
    }
    Ok(Test::around(word, low as Level, [0, (high - low) as i32]))
}

/// The first and last levels inside it. If it goes round, the last is counted on past the top.
fn read_interval(tokens: &mut Tokens, word: &Word) -> Result<(f64, f64), TextError> {
    let low = read_position(tokens, word)?;
    tokens.expect(",")?;
    let mut high = read_position(tokens, word)?;
    if high < low && word.kind == WordKind::Linear {
        return Err(tokens
            .refuse_last(format!("`{}` is not cyclic, so the lower end comes first", word.name)));
    } else if high < low {
        high += f64::from(word.levels());
    }
    tokens.expect("]")?;
    Ok((low.ceil(), high.floor()))
}

/// How many steps up the scale the next number is.
fn read_position(tokens: &mut Tokens, word: &Word) -> Result<f64, TextError> {
    let exact = word.position(tokens.number()?);
    let position = if (exact - exact.round()).abs() < SLACK { exact.round() } else { exact };
    if position < 0.0 || position > word.position(word.scale[1]).round() {
        return Err(tokens.refuse_last(format!("this is off the scale: {word}")));
    }
    Ok(position)
}

fn read_level(tokens: &mut Tokens, word: &Word) -> Result<Level, TextError> {
    if let WordKind::Symbols(symbols) = &word.kind {
        return Ok(tokens.name("symbol", symbols.iter().map(String::as_str))? as Level);
    }
    let position = read_position(tokens, word)?;
    if position.fract() != 0.0 {
        return Err(tokens.refuse_last(format!("this is between two steps: {word}")));
    }
    Ok(position as Level % word.levels())
}
