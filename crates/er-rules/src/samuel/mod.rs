//! Rule sets in the manner of SAMUEL (Grefenstette, Ramsey and Schultz, 1990).
//!
//! For each output, the rules that come closest to matching bid their strengths, and the highest bid
//! sets it. [`RuleAgent`] learns those strengths from payoff, and [`RuleBreeder`] changes the rules.

mod agent;
mod breeder;
mod operators;
mod taping;

use er_lanes::setting::{BadSetting, require, require_within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::agent::RuleAgent;
pub use self::breeder::RuleBreeder;
pub use self::operators::Operator;
use crate::rule::{MOST_RULES, parse_rules, token};
use crate::text::Tokens;
use crate::vocabulary::Level;
use crate::{Rule, TextError, Vocabulary};

/// Rules that together are one controller.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleSet {
    /// Of two equal bids, the earlier wins.
    pub rules: Vec<Rule>,
    /// What it saw at some steps of its latest trials, for the operators to work from.
    good_moments: Vec<Vec<Level>>,
    bad_moments: Vec<Vec<Level>>,
}

/// Rule sets are equal if their texts are.
impl PartialEq for RuleSet {
    fn eq(&self, other: &Self) -> bool {
        self.rules == other.rules
    }
}

impl RuleSet {
    /// The rules in `text`, in the words of a sound `vocabulary`.
    pub fn parse(text: &str, vocabulary: &Vocabulary) -> Result<Self, TextError> {
        let mut tokens = Tokens::new(text, token);
        let rules = parse_rules(&mut tokens, vocabulary, false)?;
        if rules.is_empty() || !tokens.peek().is_empty() {
            return Err(tokens.expected("`IF`, to begin a rule"));
        }
        Ok(Self { rules, ..Self::default() })
    }

    /// Its text, a rule to a line.
    pub fn to_text(&self, vocabulary: &Vocabulary) -> String {
        self.rules.iter().map(|rule| rule.to_text(vocabulary) + "\n").collect()
    }
}

/// How rule sets learn and are changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSettings {
    /// How many rules a random rule set has.
    pub initial: usize,
    /// Past this many rules, a child loses its least active.
    pub most: usize,
    /// How many operators are tried on each child.
    pub changes: usize,
    /// They are drawn from these. Name one twice to double its chance.
    pub operators: Vec<Operator>,
    /// How far an active rule's mean and variance move towards each trial's payoff.
    pub rate: f32,
    /// A strength is that mean, less this many standard deviations.
    pub caution: f32,
    /// Rules merge only if they share this much of the narrower one's interval, for every input.
    pub overlap: f32,
    /// A rule is idle if it is active in a smaller share of trials than this.
    pub idle: f32,
    /// A rule is weak if its strength is below this share of the strongest's, when that is positive.
    pub weak: f32,
    /// No rule is deleted as idle or weak until it has had this many generations.
    pub grace: u32,
}

impl Default for RuleSettings {
    fn default() -> Self {
        Self {
            initial: 16,
            most: 256,
            changes: 2,
            operators: Operator::ALL.to_vec(),
            rate: 0.01,
            caution: 0.1,
            overlap: 0.75,
            idle: 0.1,
            weak: 0.1,
            grace: 5,
        }
    }
}

impl RuleSettings {
    /// Refuses settings that cannot be used.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("most", self.most, 1..=MOST_RULES)?;
        require_within("initial", self.initial, 1..=MOST_RULES)?;
        require_within("changes", self.changes, 0..=1000)?;
        require(
            !self.operators.is_empty(),
            "operators",
            "name at least one, or set `changes = 0`",
        )?;
        require_within("caution", self.caution, -100.0..=100.0)?;
        [("rate", self.rate), ("overlap", self.overlap), ("idle", self.idle), ("weak", self.weak)]
            .into_iter()
            .try_for_each(|(key, share)| require_within(key, share, 0.0..=1.0))
    }
}
