//! A recorded step as C or Rust.

use er_lanes::tape::{Operator, Recording, Term};

use super::{Language, Vector};

/// An expression is given a name of its own once it is this long.
const LONGEST: usize = 600;

fn literal(language: Language, number: f32) -> String {
    let ending = if language == Language::C { "f" } else { "_f32" };
    if number.is_sign_negative() {
        format!("({number:?}{ending})")
    } else {
        format!("{number:?}{ending}")
    }
}

/// The statements of one step. A result that is used once is written where it is used, and one that is not used is left out.
fn statements(language: Language, Recording { operations, memory, outputs }: &Recording) -> String {
    let mut uses = vec![0; operations.len()];
    let count = |uses: &mut [usize], term: &Term, times| {
        if let Term::Result(at) = *term {
            uses[at] += times;
        }
    };
    // These are named, so that all of the memory is read before any is written.
    outputs.iter().chain(memory.iter().map(|it| &it.1)).for_each(|term| count(&mut uses, term, 2));
    for (at, (_, operands)) in operations.iter().enumerate().rev() {
        let times = usize::from(uses[at] > 0);
        operands.iter().for_each(|term| count(&mut uses, term, times));
    }

    let (is_c, mut lines, mut texts) = (language == Language::C, Vec::new(), Vec::<String>::new());
    let cell = |at: usize| {
        if is_c { format!("state->memory[{at}]") } else { format!("self.memory[{at}]") }
    };
    let declare = |kind, name: &str, value: &str| {
        if is_c {
            format!("const {kind} {name} = {value};")
        } else {
            format!("let {name} = {value};")
        }
    };
    let text = |texts: &[String], term: &Term| match *term {
        Term::Constant(number) => literal(language, number),
        Term::Input(at) => format!("inputs[{at}]"),
        Term::Memory(at) => cell(at),
        Term::Result(at) => texts[at].clone(),
    };
    for ((operator, operands), uses) in operations.iter().zip(uses) {
        let [a, b, c] =
            [0, 1, 2].map(|at| operands.get(at).map(|term| text(&texts, term)).unwrap_or_default());
        let (kind, value) = match operator {
            _ if uses == 0 => ("", String::new()),
            Operator::Add => ("float", format!("{a} + {b}")),
            Operator::Subtract => ("float", format!("{a} - {b}")),
            Operator::Multiply => ("float", format!("{a} * {b}")),
            Operator::Divide => ("float", format!("{a} / {b}")),
            Operator::Negate => ("float", format!("-{a}")),
            Operator::Select if is_c => ("float", format!("{a} ? {b} : {c}")),
            Operator::Select => ("float", format!("if {a} {{ {b} }} else {{ {c} }}")),
            Operator::Below => ("int", format!("{a} < {b}")),
            Operator::AtMost => ("int", format!("{a} <= {b}")),
            Operator::Equals => ("int", format!("{a} == {b}")),
            Operator::And => ("int", format!("{a} && {b}")),
            Operator::Or => ("int", format!("{a} || {b}")),
            Operator::Not => ("int", format!("!{a}")),
            Operator::Abs | Operator::Sqrt => {
                unreachable!("no controller takes an absolute value or a root")
            }
        };
        if uses > 1 || value.len() > LONGEST {
            texts.push(format!("v{}", lines.len()));
            lines.push(declare(kind, &texts[texts.len() - 1], &value));
        } else {
            texts.push(format!("({value})"));
        }
    }
    let mut ends: Vec<_> = outputs
        .iter()
        .enumerate()
        .map(|(at, term)| format!("outputs[{at}] = {};", text(&texts, term)))
        .collect();
    for (at, (_, term)) in memory.iter().enumerate() {
        lines.push(declare("float", &format!("m{at}"), &text(&texts, term)));
        ends.push(format!("{} = m{at};", cell(at)));
    }
    let indent = if is_c { "    " } else { "        " };
    lines.into_iter().chain(ends).map(|line| format!("{indent}{line}\n")).collect()
}

pub(super) fn file(
    language: Language,
    prefix: &str,
    notes: &[String],
    recording: &Recording,
    vector: &Vector,
) -> String {
    let is_c = language == Language::C;
    // C has no empty arrays.
    let list = |numbers: &[f32]| {
        let padded = numbers.iter().chain((is_c && numbers.is_empty()).then_some(&0.0));
        padded
            .map(|&number| literal(language, number).replace(['(', ')'], ""))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let rows = |side: usize| -> String {
        let [open, close] = if is_c { ['{', '}'] } else { ['[', ']'] };
        vector.iter().map(|step| format!("    {open}{}{close},\n", list(&step[side]))).collect()
    };
    let firsts: Vec<_> = recording.memory.iter().map(|it| it.0).collect();
    let blanks = [
        ("<prefix>", prefix.to_owned()),
        ("<PREFIX>", prefix.to_uppercase()),
        ("<INPUTS>", vector[0][0].len().to_string()),
        ("<OUTPUTS>", recording.outputs.len().to_string()),
        ("<CELLS>", firsts.len().max(is_c.into()).to_string()),
        ("<STEPS>", vector.len().to_string()),
        ("<FIRSTS>", list(&firsts)),
        ("<GIVEN>\n", rows(0)),
        ("<EXPECTED>\n", rows(1)),
        ("<STATEMENTS>\n", statements(language, recording)),
        (
            "<NOTES>\n",
            notes.iter().map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect(),
        ),
    ];
    let template =
        if is_c { include_str!("controller.c.in") } else { include_str!("controller.rs.in") };
    blanks.iter().fold(template.to_owned(), |text, (blank, filling)| text.replace(blank, filling))
}
