//! Running a rule set, and learning its strengths by profit sharing.
//!
//! A rule is active in a trial if it ever bids for the value that wins. At the trial's end, each
//! active rule learns from the `payoff`:
//!
//! ```text
//! mean     += rate * (payoff - mean)
//! variance += rate * ((payoff - mean)² - variance)
//! strength  = mean - caution * sqrt(variance)
//! ```

use er_lanes::{Seed, Stream};

use super::{RuleSet, RuleSettings};
use crate::agent::REST;
use crate::rule::{BLOCK, LARGEST_PAYOFF, Matcher, members};
use crate::vocabulary::Level;
use crate::{Agent, Vocabulary};

/// A trial is remembered by two of its steps: one of this many last ones, and one of the very last.
const RECENT_STEPS: usize = 256;
const LAST_STEPS: usize = 8;
/// The most trials of each sort, good and bad, that a rule set remembers.
const MOST_REMEMBERED: usize = 8;
/// The weight of the latest generation in a rule's activity.
const FORGETTING: f32 = 0.5;

/// Runs a [`RuleSet`]. Inspecting it gives, for each output, the index of the rule that set it, or
/// NaN if none did.
#[derive(Clone, Debug)]
pub struct RuleAgent {
    matcher: Matcher,
    rate: f32,
    caution: f32,
    variances: Vec<f32>,
    fired: Vec<Option<usize>>,
    outputs: Vec<f32>,
    life: Option<Life>,
}

/// What it gathers while it learns.
#[derive(Clone, Debug)]
struct Life {
    stream: Stream,
    /// A bit for each rule.
    is_active: Vec<u64>,
    /// The levels of the trial's recent steps, one step after another.
    recent: Vec<Level>,
    trials: Vec<Experience>,
}

#[derive(Clone, Debug)]
struct Experience {
    payoff: f32,
    was_active: Vec<u64>,
    moments: [Vec<Level>; 2],
}

impl Experience {
    fn has_used(&self, rule: usize) -> bool {
        self.was_active[rule / BLOCK] >> (rule % BLOCK) & 1 == 1
    }
}

impl RuleAgent {
    /// An agent with no rules yet, for a sound `vocabulary`.
    pub fn new(vocabulary: &Vocabulary, settings: &RuleSettings) -> Self {
        Self {
            matcher: Matcher::new(vocabulary),
            rate: settings.rate,
            caution: settings.caution,
            variances: Vec::new(),
            fired: vec![None; vocabulary.outputs.len()],
            outputs: vec![REST; vocabulary.outputs.len()],
            life: None,
        }
    }

    /// Sets every output. If it `is_learning`, it notes the step.
    #[inline(always)]
    fn decide(&mut self, inputs: &[f32], is_learning: bool) -> &[f32] {
        let (matcher, mut winner) = (&mut self.matcher, None);
        let mut life = self.life.as_mut().filter(|_| is_learning);
        matcher.see(inputs);
        for (output, (fired, value)) in self.fired.iter_mut().zip(&mut self.outputs).enumerate() {
            if !matcher.shares_auction(output) {
                winner = matcher.auction(output).map(|(winner, _)| winner);
            }
            (*fired, *value) =
                (winner, winner.map_or(REST, |winner| matcher.output(winner, output)));
            if let Some((life, winner)) = life.as_mut().zip(winner) {
                matcher.mark_supporters(winner, output, &mut life.is_active);
            }
        }
        if let Some(Life { recent, .. }) = life {
            if recent.len() >= 2 * RECENT_STEPS * inputs.len() {
                recent.drain(..RECENT_STEPS * inputs.len());
            }
            recent.extend_from_slice(&matcher.levels);
        }
        &self.outputs
    }
}

impl Agent for RuleAgent {
    type Genome = RuleSet;

    fn load(&mut self, set: &RuleSet) {
        self.matcher.load(&set.rules);
        self.variances.clear();
        self.variances.extend(set.rules.iter().map(|rule| rule.record.variance));
        self.life = None;
    }

    #[inline]
    fn respond(&mut self, inputs: &[f32]) -> &[f32] {
        self.decide(inputs, false)
    }

    fn inspect(&self, values: &mut Vec<f32>) {
        values.extend(self.fired.iter().map(|rule| rule.map_or(f32::NAN, |rule| rule as f32)));
    }

    #[inline]
    fn step(&mut self, inputs: &[f32]) -> &[f32] {
        self.decide(inputs, true)
    }

    fn start_learning(&mut self, seed: Seed) {
        let is_active = vec![0; self.variances.len().div_ceil(BLOCK)];
        self.life =
            Some(Life { stream: seed.stream(), is_active, recent: Vec::new(), trials: Vec::new() });
    }

    fn end_trial(&mut self, payoff: f32, _timed_out: bool) {
        let Some(life) = &mut self.life else { return };
        let was_active =
            std::mem::replace(&mut life.is_active, vec![0; self.variances.len().div_ceil(BLOCK)]);
        let width = self.matcher.levels.len();
        let steps = life.recent.len().checked_div(width).unwrap_or(1);
        if payoff.is_finite() && steps > 0 {
            let payoff = payoff.clamp(-LARGEST_PAYOFF, LARGEST_PAYOFF);
            for rule in
                was_active.iter().enumerate().flat_map(|(block, &mask)| members(block, mask))
            {
                let (strength, variance) =
                    (&mut self.matcher.strengths[rule], &mut self.variances[rule]);
                let mut mean = *strength + self.caution * variance.sqrt();
                mean += self.rate * (payoff - mean);
                let surprise = (payoff - mean).clamp(-LARGEST_PAYOFF, LARGEST_PAYOFF);
                *variance += self.rate * (surprise * surprise - *variance);
                *strength = mean - self.caution * variance.sqrt();
            }
            let moments = [RECENT_STEPS, LAST_STEPS].map(|among| {
                let step = steps - life.stream.whole_between(1, among.min(steps) as u32) as usize;
                life.recent[step * width..][..width].to_vec()
            });
            life.trials.push(Experience { payoff, was_active, moments });
        }
        life.recent.clear();
    }

    fn hand_back(&mut self, set: &mut RuleSet) {
        let Some(Life { mut trials, .. }) = self.life.take() else { return };
        trials.sort_by(|a, b| b.payoff.total_cmp(&a.payoff));
        let Some(best) = trials.first() else { return };
        for (index, rule) in set.rules.iter_mut().enumerate() {
            let active = trials.iter().filter(|trial| trial.has_used(index)).count();
            if active > 0 {
                rule.settle_at(self.matcher.strengths[index]);
            }
            let record = &mut rule.record;
            record.variance = self.variances[index];
            record.activity += FORGETTING * (active as f32 / trials.len() as f32 - record.activity);
            record.age = record.age.saturating_add(1);
            record.is_in_best = best.has_used(index);
        }
        let kept = trials.len().div_ceil(4).min(MOST_REMEMBERED);
        let moments =
            |trials: &[Experience]| trials.iter().flat_map(|it| it.moments.clone()).collect();
        set.good_moments = moments(&trials[..kept]);
        set.bad_moments = moments(&trials[trials.len() - kept..]);
    }
}
