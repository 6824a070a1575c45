//! Learning classifier systems, after Dorigo and Colombetti's robot shaping (1994).
//!
//! A controller is one or more behaviours, each a population of rules that learns from a trainer's
//! reward at every step. Their outputs are averaged, or else a switch, which is one more such
//! population, chooses whose are used.

mod agent;
mod population;

use er_lanes::setting::{BadSetting, require, require_at_most, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::agent::ClassifierAgent;
use crate::rule::{MOST_RULES, parse_rules, token};
use crate::text::Tokens;
use crate::vocabulary::check_names;
use crate::{Rule, TextError, Vocabulary, Word};

/// What the switch's one output is called.
const CHOICE: &str = "choice";

/// The parts of a classifier system, and how they are joined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Composition {
    /// The words of the whole.
    pub vocabulary: Vocabulary,
    /// With only one, the system is monolithic.
    pub behaviours: Vec<Behaviour>,
    /// The inputs that the switch reads. Without a switch, the system is flat.
    pub switch: Option<Vec<usize>>,
}

/// One population of classifiers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Behaviour {
    /// What the text calls it.
    pub name: String,
    /// The indices of its inputs.
    pub reads: Vec<usize>,
    /// The indices of its outputs.
    pub sets: Vec<usize>,
}

impl Composition {
    /// Refuses a composition that cannot be used.
    pub fn check(&self) -> Result<(), BadSetting> {
        let Self { vocabulary, behaviours, switch } = self;
        vocabulary.check()?;
        require(!behaviours.is_empty(), "behaviour", "a classifier system needs at least one")?;
        require_at_most("behaviour", behaviours.len(), 64)?;
        check_names("behaviour", behaviours.iter().map(|it| &it.name))?;
        let check = |key: String, indices: &[usize], words: &[Word]| {
            let names = indices.iter().map(|&index| words.get(index).map(|word| &word.name));
            let names: Vec<_> = names
                .collect::<Option<_>>()
                .ok_or(BadSetting::new(&key, "there is no such word"))?;
            check_names(&key, names)
        };
        for (index, Behaviour { reads, sets, .. }) in behaviours.iter().enumerate() {
            check(format!("behaviour.{index}.reads"), reads, &vocabulary.inputs)?;
            check(format!("behaviour.{index}.sets"), sets, &vocabulary.outputs)?;
            require(
                !sets.is_empty(),
                format!("behaviour.{index}.sets"),
                "name at least one output",
            )?;
        }
        let Some(reads) = switch else { return Ok(()) };
        require(behaviours.len() > 1, "switch", "needs two or more behaviours to choose from")?;
        check("switch.reads".to_owned(), reads, &vocabulary.inputs)
    }

    /// The name and the words of each population: the behaviours, and then any switch.
    pub fn populations(&self) -> Vec<(&str, Vocabulary)> {
        let some = |indices: &[usize], words: &[Word]| {
            indices.iter().map(|&at| words[at].clone()).collect()
        };
        let Vocabulary { inputs, outputs } = &self.vocabulary;
        let behaviours = self.behaviours.iter().map(|it| {
            (
                it.name.as_str(),
                Vocabulary { inputs: some(&it.reads, inputs), outputs: some(&it.sets, outputs) },
            )
        });
        let switch = self.switch.iter().map(|reads| {
            let choice = Word::symbolic(CHOICE, self.behaviours.iter().map(|it| &it.name));
            ("switch", Vocabulary { inputs: some(reads, inputs), outputs: vec![choice] })
        });
        behaviours.chain(switch).collect()
    }
}

/// All that a classifier system knows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classifiers {
    /// Those of each of its [populations](Composition::populations).
    pub rules: Vec<Vec<Rule>>,
}

impl Classifiers {
    /// A system that knows nothing yet. It makes up classifiers as it meets new situations.
    pub fn empty(composition: &Composition) -> Self {
        let count = composition.behaviours.len() + usize::from(composition.switch.is_some());
        Self { rules: vec![Vec::new(); count] }
    }

    /// The rules in `text`, each under `BEHAVIOUR name` or `SWITCH`, for a sound `composition`.
    pub fn parse(text: &str, composition: &Composition) -> Result<Self, TextError> {
        let (mut tokens, mut system) = (Tokens::new(text, token), Self::empty(composition));
        let (populations, behaviours) = (composition.populations(), &composition.behaviours);
        while !tokens.peek().is_empty() {
            let index = if tokens.take("BEHAVIOUR") {
                tokens.name("behaviour", behaviours.iter().map(|it| it.name.as_str()))?
            } else if !tokens.take("SWITCH") {
                return Err(tokens.expected("`BEHAVIOUR`, `SWITCH`, or `IF` under one of them"));
            } else if composition.switch.is_none() {
                return Err(tokens.refuse_last("this system has no switch"));
            } else {
                behaviours.len()
            };
            if !system.rules[index].is_empty() {
                return Err(tokens.refuse_last("this already has rules, further up"));
            }
            system.rules[index] = parse_rules(&mut tokens, &populations[index].1, true)?;
        }
        Ok(system)
    }

    /// Its text, a rule to a line.
    pub fn to_text(&self, composition: &Composition) -> String {
        let headings = composition.behaviours.iter().map(|it| format!("BEHAVIOUR {}\n", it.name));
        let parts =
            headings.chain(["SWITCH\n".to_owned()]).zip(composition.populations()).zip(&self.rules);
        let part = |((heading, (_, words)), rules): ((String, (_, Vocabulary)), &Vec<Rule>)| {
            rules.iter().fold(heading, |text, rule| text + &rule.to_text(&words) + "\n")
        };
        parts.map(part).collect()
    }
}

/// How a classifier system learns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClassifierSettings {
    /// The most classifiers in each behaviour. A new one then replaces the one that has gone longest
    /// without making the highest bid.
    pub most: usize,
    /// The share of its strength that a classifier pays when it acts, which is also its rate of
    /// learning.
    pub bid: f32,
    /// The share of the next step's winning bid that is passed back to it.
    pub discount: f32,
    /// The chance that a step's action is random.
    pub exploration: f64,
    /// The chance that a new classifier has a condition on each input.
    pub specificity: f64,
    /// The chance, at each step, that two matching classifiers breed.
    pub breeding: f64,
    /// The chance that mutation changes each of their child's conditions, and its action.
    pub mutation: f64,
}

impl Default for ClassifierSettings {
    fn default() -> Self {
        Self {
            most: 200,
            bid: 0.1,
            discount: 0.3,
            exploration: 0.2,
            specificity: 0.5,
            breeding: 0.05,
            mutation: 0.1,
        }
    }
}

impl ClassifierSettings {
    /// Refuses settings that cannot be used.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("most", self.most, 2..=MOST_RULES)?;
        require_within("bid", self.bid, 0.0..=1.0)?;
        require_within("discount", self.discount, 0.0..=0.999)?;
        let Self { exploration, specificity, breeding, mutation, .. } = *self;
        [
            ("exploration", exploration),
            ("specificity", specificity),
            ("breeding", breeding),
            ("mutation", mutation),
        ]
        .into_iter()
        .try_for_each(|(key, chance)| require_within(key, chance, 0.0..=1.0))
    }
}
