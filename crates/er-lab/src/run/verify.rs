//! Deriving a run again, and holding it against its folder.

use serde::Serialize;
use serde_json::Value;

use super::search::Search;
use crate::store::{header, row};
use crate::{Error, Plan, Progress, RunFolder, Summary};

/// Whether a run folder holds what its scenario gives.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verification {
    /// Whether nothing differs.
    pub identical: bool,
    /// How many generations agree.
    pub generations: u64,
    /// Whether the run has finished, so that it has a champion and scores to compare.
    pub finished: bool,
    /// The first thing that differs.
    pub difference: Option<Difference>,
}

/// A value in a run folder that is not what the run gives.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The name of its file.
    pub file: &'static str,
    /// Where in that file it is.
    pub place: String,
    /// What the file has.
    pub saved: String,
    /// What the run gives.
    pub derived: String,
}

/// Runs the `plan` of a `folder` again, as far as it got or until something differs. It writes
/// nothing.
pub fn verify(
    plan: &Plan,
    folder: &RunFolder,
    mut watch: impl FnMut(&Progress),
) -> Result<Verification, Error> {
    let (summary, mut search) = (folder.summary(), Search::new(plan, None)?);
    let (finished, header) = (summary.is_some(), header(plan));
    let verdict = |generations, difference: Option<_>| {
        Ok(Verification { identical: difference.is_none(), generations, finished, difference })
    };

    let mut lines = folder.progress_lines()?;
    let (mut derived, mut place, mut agreed) = (Some(header.clone()), "the header".to_owned(), 0);
    loop {
        let saved = lines.next();
        if saved.is_none() && (!finished || derived.is_none()) {
            break;
        }
        if let Some(difference) = rows_differ(&header, &place, saved.as_deref(), derived.as_deref())
        {
            return verdict(agreed, Some(difference));
        }
        agreed = search.generation;
        let progress = search.advance()?.inspect(&mut watch);
        (derived, place) = (progress.as_ref().map(row), format!("generation {}", agreed + 1));
    }
    let Some(saved) = summary else { return verdict(agreed, None) };

    let (champion, summary) = search.conclude()?;
    let summary = Summary { seconds: saved.seconds, cpu_seconds: saved.cpu_seconds, ..summary };
    let of_champion =
        values_differ("champion.json", "", &json(&folder.champion()?), &json(&champion));
    let trials = folder.trials()?.unwrap_or_else(|| summary.test.each.clone());
    let of_trials = || values_differ("trials.csv", "", &json(&trials), &json(&summary.test.each));
    let of_summary = || values_differ("summary.json", "", &json(&saved), &json(&summary));
    let tournament = folder.tournament()?.or(summary.tournament.clone());
    let of_games =
        || values_differ("tournament.csv", "", &json(&tournament), &json(&summary.tournament));
    verdict(agreed, of_champion.or_else(of_summary).or_else(of_trials).or_else(of_games))
}

fn rows_differ(
    header: &str,
    place: &str,
    saved: Option<&str>,
    derived: Option<&str>,
) -> Option<Difference> {
    let cells = |line: Option<&str>| {
        line.unwrap_or_default().trim_end().split(',').map(str::to_owned).collect::<Vec<_>>()
    };
    let (columns, saved, derived) = (cells(Some(header)), cells(saved), cells(derived));
    let at = (0..saved.len().max(derived.len())).find(|&at| saved.get(at) != derived.get(at))?;
    let shown = |cells: &[String]| {
        cells.get(at).filter(|cell| !cell.is_empty()).cloned().unwrap_or("nothing".to_owned())
    };
    let place = format!("{place}, column `{}`", shown(&columns));
    Some(Difference { file: "progress.csv", place, saved: shown(&saved), derived: shown(&derived) })
}

/// By way of text, so that an `f32` keeps its short spelling.
fn json(value: &impl Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| text.parse()).expect("results are plain data")
}

fn values_differ(
    file: &'static str,
    key: &str,
    saved: &Value,
    derived: &Value,
) -> Option<Difference> {
    let inside = |step: &dyn ToString, saved, derived| {
        values_differ(
            file,
            format!("{key}.{}", step.to_string()).trim_start_matches('.'),
            saved,
            derived,
        )
    };
    match (saved, derived) {
        (Value::Object(old), Value::Object(new)) => {
            old.keys().chain(new.keys()).find_map(|name| inside(name, &saved[name], &derived[name]))
        }
        (Value::Array(old), Value::Array(new)) => {
            (0..old.len().max(new.len())).find_map(|at| inside(&at, &saved[at], &derived[at]))
        }
        _ if saved == derived => None,
        _ => Some(Difference {
            file,
            place: format!("`{key}`"),
            saved: saved.to_string(),
            derived: derived.to_string(),
        }),
    }
}
