//! Circuits as text, with the names of a robot's own sensors and motors.
//!
//! ```text
//! neuron wheel.left  tau 0.5  bias -1
//!   from light.0  weight 3.5  delay 1
//!   from hidden.0  weight -2  rule hebb  rate 0.3
//! ```

use std::fmt::Write;

use er_neuro::{Circuit, Dynamics, Link, Neuron, Rule, Source};
use er_rules::{TextError, Tokens};

use super::Design;

const OF_A_NEURON: [&str; 3] = ["tau", "bias", "gain"];
const OF_A_LINK: [&str; 4] = ["weight", "delay", "rule", "rate"];

impl Design {
    /// What an input or a neuron of its circuit is called.
    pub fn name_of_source(&self, source: Source) -> String {
        let outputs = &self.interface.outputs;
        match source {
            Source::Input(at) => self.interface.inputs[usize::from(at)].name.clone(),
            Source::Neuron(at) => match outputs.get(usize::from(at)) {
                Some(output) => output.name.clone(),
                None => format!("hidden.{}", usize::from(at) - outputs.len()),
            },
        }
    }

    pub(super) fn print_circuit(&self, circuit: &Circuit) -> String {
        let mut text = String::new();
        for (Neuron { tau, bias, gain, .. }, index) in circuit.neurons.iter().zip(0..) {
            let name = self.name_of_source(Source::Neuron(index));
            let gain = if *gain == 1.0 { String::new() } else { format!("  gain {gain}") };
            let _ = writeln!(text, "neuron {name}  tau {tau}  bias {bias}{gain}");
            for &Link { from, weight, delay, rule, rate, .. } in circuit.links_to(index) {
                let _ = write!(text, "  from {}  weight {weight}", self.name_of_source(from));
                if delay > 0 {
                    let _ = write!(text, "  delay {delay}");
                }
                if rule != Rule::Fixed {
                    let _ = write!(text, "  rule {}  rate {rate}", rule.name());
                }
                text.push('\n');
            }
        }
        text
    }

    pub(super) fn parse_circuit(
        &self,
        text: &str,
        dynamics: &Dynamics,
    ) -> Result<Circuit, TextError> {
        let names = self.neurons_in(text, dynamics)?;
        let inputs = self.interface.inputs.iter().map(|input| input.name.as_str());
        let sources: Vec<_> = inputs.chain(names.iter().copied()).collect();
        let neurons = (0..names.len() as u32).map(|id| Neuron::new(id, 1.0, 0.0)).collect();
        let (mut circuit, mut tokens) =
            (Circuit { neurons, links: Vec::new() }, Tokens::words(text));
        while !tokens.peek().is_empty() {
            if !tokens.take("neuron") {
                return Err(
                    tokens.expected("`neuron`, `from`, or the name of one of their numbers")
                );
            }
            let to = tokens.name("neuron", names.iter().copied())?;
            read_neuron(&mut tokens, &mut circuit.neurons[to])?;
            while tokens.take("from") {
                let from =
                    dynamics.source(tokens.name("input or neuron", sources.iter().copied())?);
                if circuit.links_to(to as u16).binary_search_by_key(&from, |link| link.from).is_ok()
                {
                    return Err(tokens.refuse_last("this neuron already has a link from there"));
                }
                let link = read_link(&mut tokens, Link::new(from, to as u16, 0.0))?;
                dynamics.admit_link(&link, names.len()).map_err(|bad| tokens.refuse_last(bad))?;
                circuit.connect(link);
            }
        }
        Ok(circuit)
    }

    /// The names of the outputs, and then of the other neurons that `text` has. A link may come from any.
    fn neurons_in<'a>(
        &'a self,
        text: &'a str,
        dynamics: &Dynamics,
    ) -> Result<Vec<&'a str>, TextError> {
        let mut names: Vec<_> = self.interface.outputs.iter().map(|it| it.name.as_str()).collect();
        let (mut tokens, mut written) = (Tokens::words(text), Vec::new());
        while !tokens.peek().is_empty() {
            if !tokens.take("neuron") {
                tokens.advance();
                continue;
            }
            let name = tokens.peek();
            if !name.starts_with(char::is_alphabetic)
                || OF_A_NEURON.contains(&name)
                || ["from", "neuron"].contains(&name)
            {
                return Err(tokens.expected("the name of a neuron"));
            }
            tokens.advance();
            if written.contains(&name) || self.interface.inputs.iter().any(|it| it.name == name) {
                return Err(tokens.refuse_last("an input or another neuron has this name"));
            }
            written.push(name);
            names.extend((!names.contains(&name)).then_some(name));
            if names.len() > dynamics.neurons {
                return Err(tokens.refuse_last(format!(
                    "the controller's `neurons` allows only {}",
                    dynamics.neurons
                )));
            }
        }
        match names.iter().find(|name| !written.contains(name)) {
            Some(name) => {
                Err(tokens.expected(format!("`neuron {name}`, for each output is a neuron")))
            }
            None => Ok(names),
        }
    }
}

/// Passes the next token if it is one of the `words`, each of which may be given once.
fn next_of(
    tokens: &mut Tokens,
    words: &[&'static str],
    given: &mut Vec<&str>,
) -> Result<Option<&'static str>, TextError> {
    let Some(&word) = words.iter().find(|word| tokens.take(word)) else { return Ok(None) };
    if given.contains(&word) {
        return Err(tokens.refuse_last(format!("`{word}` is given twice")));
    }
    given.push(word);
    Ok(Some(word))
}

fn read_neuron(tokens: &mut Tokens, neuron: &mut Neuron) -> Result<(), TextError> {
    let mut given = Vec::new();
    while let Some(word) = next_of(tokens, &OF_A_NEURON, &mut given)? {
        let number = tokens.number()? as f32;
        match word {
            "tau" if number < 0.0 => {
                return Err(tokens.refuse_last("a time constant cannot be negative"));
            }
            "tau" => neuron.tau = number.abs(),
            "bias" => neuron.bias = number,
            _ => neuron.gain = number,
        }
    }
    Ok(())
}

fn read_link(tokens: &mut Tokens, mut link: Link) -> Result<Link, TextError> {
    let mut given = Vec::new();
    while let Some(word) = next_of(tokens, &OF_A_LINK, &mut given)? {
        match word {
            "weight" => link.weight = tokens.number()? as f32,
            "rule" => {
                link.rule = Rule::ALL[tokens.name("rule", Rule::ALL.map(Rule::name).into_iter())?]
            }
            "rate" => link.rate = tokens.number()? as f32,
            _ => {
                let steps = tokens.number()?;
                if steps < 0.0 || steps.fract() != 0.0 {
                    return Err(tokens.refuse_last("a delay is a whole number of Euler steps"));
                }
                link.delay = steps as u8;
            }
        }
    }
    let needed =
        [("weight", true), ("rate", link.rule != Rule::Fixed), ("rule", given.contains(&"rate"))];
    match needed.iter().find(|(word, is_needed)| *is_needed && !given.contains(word)) {
        Some((word, _)) => Err(tokens.expected(format!("this link's `{word}`"))),
        None => Ok(link),
    }
}
