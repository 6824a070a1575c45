//! What a study expects to find, and whether it does.

use er_lanes::setting::{BadSetting, require};
use serde::{Deserialize, Serialize};

use super::results::Measure;
use super::{Comparison, Findings, Study, check_label, find};
use crate::statistics::{Estimate, Sample};

/// A difference counts if its corrected p-value is below this.
const LEVEL: f64 = 0.05;

/// A `[[claim]]`. `docs/studies.md` says what its keys mean.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Claim {
    name: String,
    #[serde(default)]
    published: String,
    #[serde(default = "test_fitness")]
    pub measure: String,
    condition: Option<String>,
    #[serde(default)]
    beats: Vec<String>,
    lower_is_better: Option<bool>,
    statistic: Option<Statistic>,
    at_least: Option<f64>,
    at_most: Option<f64>,
}

fn test_fitness() -> String {
    Measure::test_fitness().to_string()
}

/// A figure that stands for a condition's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Statistic {
    /// The middle one.
    Median,
    /// The interquartile mean.
    Iqm,
    /// The mean.
    Mean,
    /// The lowest.
    Lowest,
    /// The highest.
    Highest,
}

/// Whether a claim holds, and on what evidence.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// The claim, in words.
    pub name: String,
    /// It is false unless the claim is `decided`.
    pub holds: bool,
    /// Whether every run of the conditions that it names has a value.
    pub decided: bool,
    /// How many have none.
    pub lacking: usize,
    /// What a paper reported, in words.
    pub published: String,
    /// The column of `results.csv` that it is about.
    pub measure: String,
    /// What its figures are.
    pub statistic: Statistic,
    /// That of its own condition, and then of each that it should beat.
    pub figures: Vec<(String, Estimate)>,
    /// Against each that it should beat.
    pub comparisons: Vec<Comparison>,
}

impl Claim {
    pub fn check(&self, study: &Study) -> Result<(), BadSetting> {
        check_label("name", &self.name)?;
        study.measure("measure", &self.measure)?;
        match &self.condition {
            Some(name) => _ = find("condition", "condition", name, study.conditions())?,
            None => {
                require(study.conditions.len() == 1, "", "must say which `condition` it is about")?
            }
        }
        for (index, rival) in self.beats.iter().enumerate() {
            let key = format!("beats.{index}");
            find(&key, "condition", rival, study.conditions())?;
            require(
                self.condition.as_ref().is_some_and(|own| own != rival),
                key,
                "a condition cannot beat itself",
            )?;
        }
        let claims_something = !self.beats.is_empty() || self.at_least.or(self.at_most).is_some();
        require(claims_something, "", "needs `beats`, `at_least` or `at_most`")
    }

    pub fn judge(&self, study: &Study, findings: &Findings) -> Verdict {
        let measure = study.measure("", &self.measure).ok();
        let own = self.condition.as_ref().unwrap_or(&findings.conditions[0].name);
        let sample = |name: &'_ String| {
            let condition = findings.conditions.iter().position(|group| group.name == *name)?;
            findings.sample(&self.measure, condition)
        };
        let names = || [own].into_iter().chain(&self.beats);
        let samples: Vec<_> = names().map(sample).collect::<Option<_>>().unwrap_or_default();
        let named: Vec<_> = names().map(String::as_str).zip(&samples).collect();

        // The median of what is 0 or 1 says little.
        let statistic = self.statistic.unwrap_or(if measure == Some(&Measure::Solved) {
            Statistic::Mean
        } else {
            Statistic::Median
        });
        let figure = |&(name, sample): &(&str, &Sample)| {
            (name.to_owned(), sample.estimate([statistic.of()])[0])
        };
        let figures: Vec<_> = named.iter().map(figure).collect();
        let comparisons = Comparison::family(named.iter().skip(1).map(|&rival| [named[0], rival]));

        let fewer_is_better =
            self.lower_is_better.unwrap_or(measure.is_some_and(Measure::is_a_cost));
        let wins = |against: &Comparison| {
            against.p_holm < LEVEL && (against.test.a12 < 0.5) == fewer_is_better
        };
        let is_within = |value: f64| {
            self.at_least.is_none_or(|it| value >= it) && self.at_most.is_none_or(|it| value <= it)
        };
        // The runs that have no value may be just those that would have told against it.
        let named = study.conditions.iter().filter(|own| names().any(|name| *name == own.name));
        let lacking =
            named.map(|own| own.seeds - sample(&own.name).map_or(0, |it| it.scores().len())).sum();
        let decided = lacking == 0;
        Verdict {
            name: self.name.clone(),
            holds: decided && is_within(figures[0].1.value) && comparisons.iter().all(wins),
            decided,
            lacking,
            published: self.published.clone(),
            measure: self.measure.clone(),
            statistic,
            figures,
            comparisons,
        }
    }
}

impl Statistic {
    /// What a study calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Median => "median",
            Self::Iqm => "iqm",
            Self::Mean => "mean",
            Self::Lowest => "lowest",
            Self::Highest => "highest",
        }
    }

    /// Whether the bootstrap gives it a sound interval.
    pub fn has_interval(self) -> bool {
        !matches!(self, Self::Lowest | Self::Highest)
    }

    fn of(self) -> fn(&Sample) -> f64 {
        match self {
            Self::Median => Sample::median,
            Self::Iqm => Sample::interquartile_mean,
            Self::Mean => Sample::mean,
            Self::Lowest => |sample| sample.quantile(0.0),
            Self::Highest => |sample| sample.quantile(1.0),
        }
    }
}
