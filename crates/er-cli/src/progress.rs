//! What a run shows on stderr while it works: a progress bar, and logs.

use std::io::{self, Write};

use er_lab::{Plan, Progress, Study, StudyProgress};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use tracing::Level;

const TICKS: u64 = 100_000;
const SEARCHING: &str = "{prefix} [{bar:24}] {percent}%  {wide_msg} {eta} left";

pub struct Display {
    bar: ProgressBar,
    /// The stage of the last generation shown, or how many of a study's runs had ended.
    stage: Option<usize>,
}

impl Display {
    /// A display with no bar yet, through which all logs pass from now on.
    pub fn with_logs(verbosity: u8) -> Self {
        let bar = ProgressBar::hidden().with_finish(ProgressFinish::AndClear);
        let weak = bar.downgrade();
        tracing_subscriber::fmt()
            .with_max_level([Level::WARN, Level::INFO, Level::DEBUG][usize::from(verbosity.min(2))])
            .with_writer(move || AboveBar(weak.upgrade()))
            .with_target(false)
            .without_time()
            .init();
        Self { bar, stage: None }
    }

    pub fn begin(&self, plan: &Plan) {
        let scenario = &plan.scenario;
        let title = if scenario.title().is_empty() { scenario.name() } else { scenario.title() };
        self.say(&format!("{title} (seed {})", scenario.seed()));
        self.open_bar();
    }

    pub fn begin_study(&self, study: &Study) {
        self.say(&format!("{} ({} runs)", study.title(), study.runs().count()));
        self.open_bar();
    }

    pub fn show_study(&mut self, progress: &StudyProgress) {
        let StudyProgress { runs, earlier, ended, failed, under_way } = *progress;
        if self.stage.replace(ended) != Some(ended) {
            if ended == earlier && earlier > 0 {
                self.say(&format!("  {earlier} of {runs} had already finished"));
            }
            self.bar.set_prefix(format!("{ended}/{runs} runs"));
            self.bar.set_message(if failed > 0 {
                format!("{failed} failed,")
            } else {
                String::new()
            });
        }
        let done = ((ended - earlier) as f64 + under_way) / (runs - earlier).max(1) as f64;
        self.bar.set_position((done * TICKS as f64) as u64);
    }

    fn open_bar(&self) {
        self.bar.set_length(TICKS);
        self.restyle(SEARCHING);
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
    }

    pub fn show(&mut self, plan: &Plan, progress: &Progress) {
        if self.stage.is_none() && progress.generation > 1 {
            self.say(&format!("  continuing after generation {}", progress.generation - 1));
        }
        if self.stage.replace(progress.stage) != Some(progress.stage) {
            let (stage, count) = (&plan.stages[progress.stage], plan.stages.len());
            let name =
                if stage.name.is_empty() { String::new() } else { format!(": {}", stage.name) };
            let label = format!("stage {}/{count}{name}", progress.stage + 1);
            self.say(&format!("  {label}, on {}", stage.engine()));
            self.bar.set_prefix(label);
        }
        self.bar
            .set_message(format!("generation {}, best {:.3}", progress.generation, progress.best));
        self.bar.set_position((progress.done * TICKS as f64) as u64);
        if progress.done >= 1.0 {
            self.restyle("  {spinner}");
            self.say(&format!("  finals and test, on {}", plan.test_engine()));
            self.bar.enable_steady_tick(std::time::Duration::from_millis(100));
        }
    }

    fn restyle(&self, template: &str) {
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        self.bar.set_style(style.progress_chars("=> "));
    }

    fn say(&self, line: &str) {
        // A closed stderr must not stop a run.
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }
}

/// Writes to stderr without tearing the bar.
struct AboveBar(Option<ProgressBar>);

impl Write for AboveBar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = || io::stderr().write_all(bytes);
        let _ = self.0.as_ref().map_or_else(write, |bar| bar.suspend(write));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
