//! A stage's `until` and `back`: formulas over the statistics of a generation.

use er_lanes::Lanes;
use er_lanes::setting::{BadSetting, require};
use er_tasks::formula::{Formula, Program, Timing, Value, is_true};

use super::sections::StageSection;
use crate::Experiment;

/// What they can read, before `best.TERM` and `mean.TERM` of each term.
const SIGNALS: [&str; 7] =
    ["generation", "validation", "validation_success", "best", "mean", "worst", "success"];

/// What is to follow a generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Move {
    Stay,
    Advance,
    Retreat,
}

#[derive(Clone, Debug)]
pub(crate) struct Supervisor {
    program: Program,
    until: Option<Value>,
    back: Option<Value>,
    /// The index and the name of each signal that `until` reads.
    pub watched: Vec<(usize, String)>,
    pub reads_validation: bool,
}

impl Supervisor {
    pub fn new(section: &StageSection, experiment: &Experiment) -> Result<Self, BadSetting> {
        let terms = experiment.sections.trial.terms.keys();
        let of_terms = terms.flat_map(|term| [format!("best.{term}"), format!("mean.{term}")]);
        let names: Vec<_> = SIGNALS.map(String::from).into_iter().chain(of_terms).collect();
        let (mut program, mut watched, mut reads_validation) =
            (Program::default(), Vec::new(), false);
        let mut compile = |key: &str, formula: &Option<Formula>| {
            let mut find = |name: &str| {
                let index = names.iter().position(|signal| signal == name);
                let cause = format!("`{name}` needs a `trial.success`");
                require(
                    experiment.defines_success()
                        || !["success", "validation_success"].contains(&name),
                    "",
                    cause,
                )?;
                reads_validation |= name.starts_with("validation");
                watched
                    .extend(index.filter(|_| key == "until").map(|index| (index, name.to_owned())));
                index.ok_or_else(|| BadSetting::unknown("", "signal", name, &names))
            };
            let value =
                formula.as_ref().map(|formula| program.add(formula, Timing::EveryStep, &mut find));
            value.transpose().map_err(|bad| bad.under(key))
        };
        let (until, back) = (compile("until", &section.until)?, compile("back", &section.back)?);
        Ok(Self { program, until, back, watched, reads_validation })
    }

    pub fn has_goal(&self) -> bool {
        self.until.is_some()
    }

    pub fn can_retreat(&self) -> bool {
        self.back.is_some()
    }

    /// What its formulas have gathered.
    pub fn memory(&self) -> Vec<f32> {
        self.program.memory(0)
    }

    pub fn recall(&mut self, memory: &[f32]) {
        self.program.recall(0, memory);
    }

    /// Takes in a generation's [`SIGNALS`], and those of its terms.
    pub fn judge(&mut self, signals: &[f64]) -> Move {
        let signals: Vec<_> = signals.iter().map(|&signal| Lanes::splat(signal as f32)).collect();
        self.program.evaluate(Timing::EveryStep, &signals);
        match [self.until, self.back]
            .map(|value| value.is_some_and(|it| is_true(self.program.get(it)[0])))
        {
            [true, _] => Move::Advance,
            [_, true] => Move::Retreat,
            _ => Move::Stay,
        }
    }
}
