//! One trial in a file of its own.

use std::fmt::Write;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use er_lab::{Error, Plan, Replay, RunFolder, Trace, TrialScore, save};
use er_lanes::picture::{Gauge, GaugeKind};

use crate::pages::{Freshness, RunPage};
use crate::picture::{Film, animation, footfall, stage};

/// The most moments that a picture of paths is drawn through.
const PATH_POINTS: usize = 20_000;
const CSV_OPENING: &str = "step,time";
/// Every other kind of replay has these words near its start.
pub(crate) const SIGNATURE: &str = "Replayed by er";

/// The kinds of file that a replay can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The run's report, which opens on the trial.
    Html,
    /// An animation.
    Gif,
    /// A picture of the paths, or of a walker's footfalls.
    Svg,
    /// A row for each step.
    Csv,
}

impl Format {
    /// The one that the ending of `path` names.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_string_lossy().to_lowercase().as_str() {
            "html" | "htm" => Some(Self::Html),
            "gif" => Some(Self::Gif),
            "svg" => Some(Self::Svg),
            "csv" => Some(Self::Csv),
            _ => None,
        }
    }
}

/// Whether nothing would be lost with the file at `path`: it is missing, empty, or an earlier replay or export.
pub fn is_replaceable(path: &Path) -> bool {
    let mut start = Vec::new();
    match File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start)) {
        Ok(_) => {
            let start = String::from_utf8_lossy(&start);
            let is_trace = start.starts_with(CSV_OPENING) && start.contains(",motor.");
            start.is_empty()
                || is_trace
                || [SIGNATURE, er_lab::EXPORT_SIGNATURE].iter().any(|it| start.contains(it))
        }
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}

/// Saves the `trial` with this number at `path`, and returns the score that replaying it gave.
pub fn write_replay(
    plan: &Plan,
    folder: &RunFolder,
    replay: &Replay,
    trial: usize,
    format: Format,
    path: &Path,
) -> Result<TrialScore, Error> {
    let mut trace = replay.trace(trial, None)?;
    let contents = match format {
        Format::Html => {
            let page = RunPage {
                plan,
                folder,
                replay: Some(replay),
                trial: Some(trial),
                freshness: Freshness::Final,
            };
            while trace.advance() {}
            page.to_html()?.into_bytes()
        }
        Format::Gif => animation::gif(&Film::shoot(&mut trace, animation::MOST_FRAMES)),
        Format::Svg => {
            let (seconds, title) = (replay.experiment.step_seconds(), plan.scenario.name());
            let picture = match footfall::Footfalls::of(&mut trace, seconds) {
                Some(footfalls) => footfalls.diagram(title),
                None => stage::paths(&Film::shoot(&mut trace, PATH_POINTS), title),
            };
            while trace.advance() {}
            picture.into_string().into_bytes()
        }
        Format::Csv => csv(&mut trace, replay.experiment.step_seconds()).into_bytes(),
    };
    save(path, contents)?;
    Ok(trace.score().expect("the trial has been run to its end").clone())
}

/// Names are words and dots, so no cell needs quoting.
fn csv(trace: &mut Trace, step_seconds: f32) -> String {
    let column = |Gauge { kind, name, .. }: &Gauge| {
        let group = match kind {
            GaugeKind::Event => "event.",
            GaugeKind::Foot => "foot.",
            GaugeKind::Sensor => "sensor.",
            GaugeKind::Neuron => "neuron.",
            GaugeKind::Choice => "module.",
            GaugeKind::Rule => "rule.",
            GaugeKind::Motor => "motor.",
            GaugeKind::Term => "term.",
            GaugeKind::Fitness | GaugeKind::Curve | GaugeKind::State => "",
        };
        format!(",{group}{}", name.replace(' ', "."))
    };
    let micros = (f64::from(step_seconds) * 1e6).round();
    let mut text =
        format!("{CSV_OPENING}{}\n", trace.gauges().iter().map(column).collect::<String>());
    loop {
        let _ = write!(text, "{},{}", trace.step(), f64::from(trace.step()) * micros / 1e6);
        trace.values().iter().for_each(|value| _ = write!(text, ",{value}"));
        text.push('\n');
        if !trace.advance() {
            return text;
        }
    }
}
