//! Results, put into words.

use std::path::Path;

use er_lab::{
    Benchmark, Description, Difference, Exact, Findings, Floor, Replay, Score, Split, StudyFolder,
    Summary, TrialScore, Verification, Warning,
};
use er_report::{count, figure};

/// Of a run's events, only this many are printed.
const MOST_EVENTS: usize = 10;

pub fn list(scenarios: &[(&str, String)], studies: &[(&str, String)]) -> String {
    let width = scenarios.iter().chain(studies).map(|(name, _)| name.len()).max().unwrap_or(0);
    let lines = |all: &[(&str, String)]| -> String {
        all.iter().map(|(name, title)| format!("\n  {name:width$}  {title}")).collect()
    };
    format!(
        "Scenarios, for `er run`:{}\n\nStudies, for `er study`:{}",
        lines(scenarios),
        lines(studies)
    )
}

pub fn how_to_continue(folder: &Path) -> String {
    if StudyFolder::is_at(folder) {
        return "the same `er study` command continues it".to_owned();
    }
    format!("continue with: er resume {}", shell_word(&folder.display().to_string()))
}

pub fn replay(file: &Path, score: &TrialScore, replay: &Replay) -> String {
    let TrialScore { trial, fitness, steps, .. } = score;
    let (file, engine, trials) =
        (file.display(), replay.experiment.test_engine(), replay.trials.len());
    let mut text = format!(
        "Wrote {file}: trial {trial} of {trials} on {engine}, which scores {fitness} in {steps} steps."
    );
    if !replay.is_finished {
        text += &format!(
            "\nThe run is unfinished, so this is the leader of generation {}.",
            replay.generation
        );
    }
    text
}

pub fn verify(verification: &Verification) -> String {
    let Verification { generations, finished, difference, .. } = verification;
    match difference {
        Some(Difference { file, place, saved, derived }) => {
            format!(
                "The run first differs in {file}, at {place}: the folder has {saved}, and the run gives {derived}."
            )
        }
        None if *finished => format!(
            "The run is identical: all {generations} generations, the champion and its scores."
        ),
        None => format!(
            "The run is identical for the {generations} generations that it has. It has not finished."
        ),
    }
}

pub fn study(findings: &Findings, folder: &Path) -> String {
    let tables: String =
        er_report::tables(findings).iter().map(|table| table.to_text() + "\n").collect();
    format!(
        "\n{tables}{}\nOpen {} for the figures, and what the tables mean. Beside it are figures/, results.csv, statistics.md and statistics.tex.",
        er_report::standing(findings),
        folder.join("report.html").display()
    )
}

pub fn new(file: &Path) -> String {
    let argument = shell_word(&file.display().to_string());
    format!(
        "Wrote {}. Edit it, and then:\n  er check {argument}\n  er run {argument}",
        file.display()
    )
}

pub fn check(description: &Description) -> String {
    let Description { scenario, inputs, outputs, parameters, signals, world, map, .. } =
        description;
    let (steps, seconds) = (count(description.most_steps), description.most_cpu_seconds.ceil());
    let mut lines = vec![format!("{scenario} is sound.\n")];
    lines.extend(map.iter().map(|map| format!("  map         {map}")));
    lines.extend(
        description.recordings.iter().map(|(file, held)| format!("  recording   {file}: {held}")),
    );
    lines.push(format!("  robots      {}", description.robots));
    lines.extend(world.map(|Floor { walls, free_area_m2: area }| {
        format!(
            "  world       {walls} pieces of wall, and {} m² of free floor",
            figure(area.into())
        )
    }));
    for (heading, names) in
        [("inputs", inputs), ("outputs", outputs), ("body genes", &description.genes)]
    {
        lines.extend((!names.is_empty()).then(|| format!("  {heading:11} {}", names.join(", "))));
    }
    lines.extend(description.states.map(|states| format!("  states      {states}")));
    lines.extend((*parameters > 0).then(|| format!("  parameters  {parameters}")));
    lines.extend(description.words.iter().map(|word| format!("  word        {word}")));
    lines.extend([
        format!("  signals     {}", signals.join(", ")),
        format!("  cost        at most {steps} training steps, or about {seconds} CPU-seconds"),
    ]);
    lines.extend(description.warnings.iter().map(|warning| match warning {
        Warning::NotSurveyed => "\nwarning: this world is too large to check where the robot can go".to_owned(),
        Warning::BlockedStart => "\nwarning: in the first test trial, the robot has next to no room to move".to_owned(),
        Warning::TooHeavy { object } => {
            format!("\nwarning: on rigid, one robot is too weak to push world.object.{object}, though on fast it can")
        }
        Warning::OutOfReach { zone } => {
            format!("\nwarning: in the first test trial, no way to `{zone}` is wide enough for the robot")
        }
    }));
    lines.join("\n")
}

pub fn run(summary: &Summary, folder: &Path) -> String {
    let shown = folder.display();
    let (argument, report) = (shell_word(&shown.to_string()), folder.join("report.html"));
    let report = report.display();
    let other_seed = (summary.seed + 1) % (1 << 63);
    let events = summary.events.iter().take(MOST_EVENTS);
    let mut events: String =
        events.map(|it| format!("\nGeneration {}: {}", it.generation, it.text)).collect();
    if summary.events.len() > MOST_EVENTS {
        events += &format!("\nAll {} events are in summary.json.", summary.events.len());
    }
    let text = folder.join("champion.txt");
    let values = folder.join("values.csv");
    let others = if values.exists() {
        format!("{} has the value of each state.", values.display())
    } else if text.exists() {
        format!("{} has it as text.", text.display())
    } else {
        "The other files are beside that.".to_owned()
    };
    let harder =
        format!("er test {argument} --set robot.body.wheel_noise=0.1  # noisier wheels\n  ");
    // Only wheeled robots have two engines.
    let harder = if summary.other_engine.is_some() { &harder } else { "" };
    format!(
        "{events}\n{}\n\
         That took {:.1} s ({:.1} CPU-seconds) and {} control steps.\n\n\
         Open {report} to watch it. {others}\n\n\
         Try next:\n  \
           er test {argument} --trials 1000 --seed {other_seed}  # more unseen trials\n  \
           {harder}er run {} --seed {other_seed}  # the same experiment again",
        test(summary),
        summary.seconds,
        summary.cpu_seconds,
        count(summary.steps as f64),
        shell_word(&folder.join("scenario.toml").display().to_string()),
    )
}

pub fn test(summary: &Summary) -> String {
    let mut lines = vec![achievement(&summary.test, summary.defines_success)];
    let terms = summary.test.terms.iter().map(|(name, mean)| format!("{name} {}", figure(*mean)));
    let terms: Vec<_> = terms.collect();
    if !terms.is_empty() {
        lines.push(format!("  Per trial: {}.", terms.join(", ")));
    }
    let behaviour: Vec<_> = summary.test.behaviour.iter().map(|&mean| figure(mean)).collect();
    if !behaviour.is_empty() {
        lines.push(format!("  Mean behaviour: {}.", behaviour.join(", ")));
    }
    lines.extend(
        summary.other_engine.iter().map(|score| achievement(score, summary.defines_success)),
    );
    lines.extend(summary.extra_tests.iter().map(|(name, score)| {
        let success = if summary.defines_success {
            format!(", and {:.1}% success", 100.0 * score.success)
        } else {
            String::new()
        };
        format!(
            "The extra test `{name}`, on {}, gives a mean fitness of {}{success}.",
            score.engine,
            figure(score.fitness)
        )
    }));
    lines.join("\n")
}

fn achievement(score: &Score, defines_success: bool) -> String {
    let Score { engine, trials, success, .. } = score;
    let fitness = figure(score.fitness);
    if let Some(Exact { discounted, steps }) = score.exact {
        let ends = if defines_success {
            format!(", and {:.1}% of them end in time", 100.0 * success)
        } else {
            String::new()
        };
        let [fitness, discounted] = [score.fitness, discounted].map(|it| (it * 1e8).round() / 1e8);
        return format!(
            "The champion's exact mean return is {fitness}, or {discounted} with its discount.\n  An episode takes {} steps on average{ends}.",
            figure(steps)
        );
    }
    if !defines_success {
        return format!(
            "On {engine}, the champion's mean fitness over {trials} unseen trials is {fitness}."
        );
    }
    let (successes, percent) = ((success * *trials as f64).round(), success * 100.0);
    format!(
        "On {engine}, the champion succeeds in {successes} of {trials} unseen trials ({percent:.1}%), \
         with mean fitness {fitness}."
    )
}

pub fn bench(benchmark: &Benchmark) -> String {
    let Benchmark { workload, engine, simd, threads, .. } = benchmark;
    let mut text = format!(
        "{workload} on {engine}, with {simd} and {threads} thread{}\n\
         {} control steps per CPU-second, and {} per second\n",
        if *threads == 1 { "" } else { "s" },
        count(benchmark.steps_per_cpu_second),
        count(benchmark.steps as f64 / benchmark.seconds),
    );
    let Split { physics, sensors, controller, task } = benchmark.split;
    for (phase, share) in
        [("physics", physics), ("sensors", sensors), ("controller", controller), ("task", task)]
    {
        let nanoseconds = share * 1e9 / benchmark.steps_per_cpu_second;
        text += &format!("\n  {phase:10} {:3.0}% {nanoseconds:8.1} ns a step", share * 100.0);
    }
    text
}

pub fn slurm(script: &Path, tasks: usize) -> String {
    format!(
        "Wrote an array of {tasks} tasks. Submit it with: sbatch {}",
        shell_word(&script.to_string_lossy())
    )
}

/// `text` as one argument of a command that the user may paste.
pub fn shell_word(text: &str) -> String {
    let is_plain =
        |c: char| c.is_alphanumeric() || "-_./:".contains(c) || c == std::path::MAIN_SEPARATOR;
    if text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
