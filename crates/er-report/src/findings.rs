//! A study's findings, as tables.

use er_lab::statistics::Estimate;
use er_lab::{Analysis, Comparison, Findings, Group, Middle, Verdict};

use crate::numbers::rounded;
use crate::{Table, figure};

/// No more failures than this are listed. `results.csv` has them all.
const MOST_FAILURES: usize = 50;

/// How many runs the figures rest on, in a sentence.
pub fn standing(findings: &Findings) -> String {
    let (Findings { runs, finished, .. }, failed, missing) =
        (findings, findings.failed.len(), findings.missing());
    let mut text = format!("{finished} of {runs} runs have a score.");
    text.extend((failed > 0).then(|| format!(" {failed} failed, and count in no figure.")));
    text.extend((missing > 0).then(|| format!(" {missing} have yet to be run.")));
    text
}

/// Every table that has a row.
pub fn tables(findings: &Findings) -> Vec<Table> {
    let of_measures =
        findings.analyses.iter().flat_map(|analysis| [middles(analysis), comparisons(analysis)]);
    let all = [claims(findings), successes(findings)]
        .into_iter()
        .chain(of_measures)
        .chain([failures(findings)]);
    all.filter(|table| !table.rows.is_empty()).collect()
}

fn with_interval(Estimate { value, low, high }: Estimate) -> String {
    format!("{} ({} to {})", figure(value), figure(low), figure(high))
}

fn claims(findings: &Findings) -> Table {
    let row = |verdict: &Verdict| {
        let each = verdict.figures.iter().enumerate().map(|(at, (name, estimate))| {
            match at.checked_sub(1).map(|rival| &verdict.comparisons[rival]) {
                Some(against) => format!(
                    "{name} {} (p = {})",
                    figure(estimate.value),
                    rounded(against.p_holm, 2)
                ),
                None if !verdict.statistic.has_interval() => {
                    format!("{name} {}", figure(estimate.value))
                }
                None => format!("{name} {}", with_interval(*estimate)),
            }
        });
        let ours = format!(
            "{} of {}: {}",
            verdict.statistic.name(),
            verdict.measure,
            each.collect::<Vec<_>>().join("; ")
        );
        let word = match verdict {
            Verdict { decided: false, lacking, .. } => {
                &format!("undecided: {lacking} runs have no value")
            }
            Verdict { holds: true, .. } => "holds",
            _ => "does not hold",
        };
        [verdict.name.clone(), verdict.published.clone(), ours, word.to_owned()]
    };
    let caption = "To beat a rival takes p below 0.05, after Holm's correction over the claim's rivals. Intervals are 95%.";
    Table::new(
        "Claims",
        caption,
        ["Claim", "Published", "Ours", "Verdict"],
        findings.claims.iter().map(row),
    )
}

fn successes(findings: &Findings) -> Table {
    let row = |group: &Group| {
        let of_all = |count: usize| format!("{count} of {}", group.finished);
        let steps = group.steps_to_success.map(|steps| {
            let median =
                if steps.value.is_finite() { with_interval(steps) } else { "never".to_owned() };
            [of_all(group.reached), median]
        });
        let [reached, median] = steps.unwrap_or_default();
        Some([group.name.clone(), of_all(group.solved?), reached, median])
    };
    let caption = format!(
        "To solve is to succeed in {}% of trials: those of the test, or for the steps those of the last stage's validation.",
        figure(findings.solved_at * 100.0)
    );
    let header = ["Condition", "Solve the test", "Solve validation", "Median steps to success"];
    Table::new("Success", caption, header, findings.conditions.iter().filter_map(row))
}

fn middles(analysis: &Analysis) -> Table {
    let row = |Middle { name, runs, median, iqm, mean }: &Middle| {
        [name.clone(), runs.to_string(), with_interval(*median), with_interval(*iqm), figure(*mean)]
    };
    let header = ["Condition", "Runs", "Median", "Interquartile mean", "Mean"];
    Table::new(
        &analysis.measure,
        "With 95% bootstrap intervals.",
        header,
        analysis.conditions.iter().map(row),
    )
}

fn comparisons(analysis: &Analysis) -> Table {
    let row = |Comparison { first, second, test, p_holm }: &Comparison| {
        let p = rounded(test.p, 2) + if test.exact { "" } else { " (approximate)" };
        [first.clone(), second.clone(), format!("{:.2}", test.a12), p, rounded(*p_holm, 2)]
    };
    let caption = "Two-sided Mann-Whitney tests. A12 is the chance that a run of the first has the higher value.";
    let header = ["Condition", "Against", "A12", "p", "p (Holm)"];
    Table::new(
        format!("{}, compared", analysis.measure),
        caption,
        header,
        analysis.comparisons.iter().map(row),
    )
}

fn failures(findings: &Findings) -> Table {
    let rows = findings
        .failed
        .iter()
        .take(MOST_FAILURES)
        .map(|run| [run.condition.clone(), run.seed.to_string(), run.error.clone()]);
    let caption =
        format!("Up to the first {MOST_FAILURES}. Running the study again tries them again.");
    Table::new("Failed runs", caption, ["Condition", "Seed", "Cause"], rows)
}
