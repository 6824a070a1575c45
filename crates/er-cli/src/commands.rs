//! What each command does.

use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;
use er_lab::{Crew, Error, Override, Plan, RunFolder, Scenario, Starter, StudyFolder};
use er_lanes::Isa;
use er_lanes::setting::{BadSetting, require};
use er_report::Format;
use serde::Serialize;
use serde_json::json;

use crate::arguments::{
    Arguments, Bench, Check, Command, Engine, Export, InFolder, Language, New, Replay, Run, Study,
    Test,
};
use crate::failure::Failure;
use crate::progress::Display;
use crate::reporter::Reporter;
use crate::{cluster, signals, wording};

/// A command's result, for people and for programs.
#[derive(Default)]
pub struct Output {
    pub text: String,
    pub json: serde_json::Value,
    /// Whether the command was carried out, but its answer is no.
    pub is_failure: bool,
}

impl Output {
    fn new(text: String, data: &impl Serialize) -> Result<Self, Failure> {
        Ok(Self {
            text,
            json: serde_json::to_value(data).map_err(Failure::other)?,
            is_failure: false,
        })
    }
}

pub fn carry_out(arguments: &Arguments) -> Result<Output, Failure> {
    Isa::cap()?;
    let display = Display::with_logs(arguments.verbose);
    match &arguments.command {
        Command::List => list(),
        Command::New(command) => new(command),
        Command::Check(command) => on_threads(Some(1), || check(command)),
        Command::Schema => Output::new(format!("{:#}", er_lab::schema()), &er_lab::schema()),
        Command::Run(command) => {
            on_threads(command.threads, || cluster::together(|crew| run(command, crew, display)))
        }
        Command::Resume(command) => {
            on_threads(command.threads, || cluster::together(|crew| resume(command, crew, display)))
        }
        Command::Verify(command) => on_threads(command.threads, || verify(command, display)),
        Command::Study(command) => on_threads(command.threads, || study(command, display)),
        Command::Test(command) => on_threads(command.threads, || test(command)),
        Command::Replay(command) => on_threads(command.test.threads, || replay(command)),
        Command::Export(command) => on_threads(Some(1), || export(command)),
        Command::Bench(command) => on_threads(Some(command.threads), || bench(command)),
    }
}

fn on_threads(
    threads: Option<u16>,
    work: impl FnOnce() -> Result<Output, Failure> + Send,
) -> Result<Output, Failure> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from));
    pool.build().map_err(Failure::other)?.install(work)
}

fn list() -> Result<Output, Failure> {
    let scenarios = Scenario::built_in()?;
    let scenarios: Vec<_> =
        scenarios.iter().map(|one| (one.name(), one.title().to_owned())).collect();
    let studies = er_lab::Study::built_in()?;
    let entries = |all: &[(&str, String)]| -> Vec<_> {
        all.iter().map(|(name, title)| json!({ "name": name, "title": title })).collect()
    };
    let both = json!({ "scenarios": entries(&scenarios), "studies": entries(&studies) });
    Output::new(wording::list(&scenarios, &studies), &both)
}

fn new(command: &New) -> Result<Output, Failure> {
    let starter =
        command.map.as_deref().map(Starter::Map).or(command.from.as_deref().map(Starter::From));
    starter.unwrap_or(Starter::Blank).write(&command.file)?;
    Output::new(wording::new(&command.file), &json!({ "file": command.file.to_string_lossy() }))
}

fn check(command: &Check) -> Result<Output, Failure> {
    let plan = Scenario::open(&command.scenario, &command.changes.and([]))?.plan()?;
    let description = er_lab::describe(&plan)?;
    Output::new(wording::check(&description), &description)
}

fn run(command: &Run, crew: Option<Arc<dyn Crew>>, display: Display) -> Result<Output, Failure> {
    let start =
        command.from.as_ref().map(std::path::absolute).transpose().map_err(Failure::other)?;
    let changes = command.changes.and([
        command.seed.map(|seed| Override::new("seed", seed)),
        command.engine.map(|engine| engine.at("search.engine")),
        start.map(|path| Override::new("start", path.to_string_lossy().as_ref())),
    ]);
    let plan = Scenario::open(&command.scenario, &changes)?.plan()?;
    let usual =
        Path::new("runs").join(format!("{}-{}", plan.scenario.name(), plan.scenario.seed()));
    let folder = RunFolder::create(command.out.clone().unwrap_or(usual), &plan)?;
    carry_on(&Plan { crew, ..plan }, &folder, display)
}

fn resume(
    command: &InFolder,
    crew: Option<Arc<dyn Crew>>,
    display: Display,
) -> Result<Output, Failure> {
    let folder = RunFolder::open(&command.folder)?.locked()?;
    carry_on(&Plan { crew, ..folder.scenario()?.plan()? }, &folder, display)
}

fn carry_on(plan: &Plan, folder: &RunFolder, mut display: Display) -> Result<Output, Failure> {
    signals::listen(folder.path())?;
    display.begin(plan);
    let mut reporter = Reporter::new(plan, folder);
    let summary = er_lab::run(plan, folder, |progress| {
        display.show(plan, progress);
        reporter.refresh();
        signals::flow()
    });
    let summary = reporter.finish(summary)?;
    Output::new(wording::run(&summary, folder.path()), &summary)
}

fn verify(command: &InFolder, mut display: Display) -> Result<Output, Failure> {
    let folder = RunFolder::open(&command.folder)?;
    let plan = folder.scenario()?.plan()?;
    display.begin(&plan);
    let verification = er_lab::verify(&plan, &folder, |progress| display.show(&plan, progress))?;
    let output = Output::new(wording::verify(&verification), &verification)?;
    Ok(Output { is_failure: !verification.identical, ..output })
}

fn study(command: &Study, mut display: Display) -> Result<Output, Failure> {
    let study = er_lab::Study::open(&command.study, command.seeds)?;
    let usual = Path::new("studies").join(study.name());
    let folder = StudyFolder::claim(command.out.clone().unwrap_or(usual), &study)?;
    if let Some(tasks) = command.slurm {
        let tasks = tasks.map_or(cluster::USUAL_TASKS, usize::from).min(study.runs().count());
        let (path, script) = (
            folder.path().join("job.sh"),
            cluster::job_script(&command.study, folder.path(), command.seeds, tasks)?,
        );
        er_lab::save(&path, script.as_bytes())?;
        return Output::new(
            wording::slurm(&path, tasks),
            &json!({ "file": path.to_string_lossy(), "tasks": tasks }),
        );
    }
    signals::listen(folder.path())?;
    display.begin_study(&study);
    let ran = study.run(&folder, command.shard, |progress| {
        display.show_study(progress);
        signals::flow()
    });
    drop(display);
    if let Err(error @ Error::Busy(_)) = ran {
        return Err(error.into());
    }
    let findings =
        folder.conclude(&study, |findings| er_report::publish_study(findings, folder.path()));
    let findings = ran.and(findings)?;
    let output = Output::new(wording::study(&findings, folder.path()), &findings)?;
    Ok(Output { is_failure: findings.finished == 0 && !findings.failed.is_empty(), ..output })
}

fn test(command: &Test) -> Result<Output, Failure> {
    let summary = er_lab::retest(&RunFolder::open(&command.folder)?, &command.overrides())?;
    Output::new(wording::test(&summary), &summary)
}

/// Refuses a `path` for `--out` if it cannot be written, or holds something that is not `ours`.
fn require_free(path: &Path, ours: &str) -> Result<(), BadSetting> {
    let has_folder = path.parent().is_none_or(|parent| parent.is_dir() || parent.is_empty());
    require(has_folder && !path.is_dir(), "--out", "must name a file in a folder that exists")?;
    let is_taken = format!("{} exists and is not {ours}; choose another name", path.display());
    require(er_report::is_replaceable(path), "--out", is_taken)
}

fn export(command: &Export) -> Result<Output, Failure> {
    let folder = RunFolder::open(&command.folder)?;
    let ending = command.out.as_ref().map_or(Some("c".as_ref()), |path| path.extension());
    let named = Language::value_variants()
        .iter()
        .copied()
        .find(|it| ending.is_some_and(|own| own.eq_ignore_ascii_case(it.kind().1)));
    let (language, ending) = command
        .format
        .or(named)
        .ok_or(BadSetting::new("--out", "must end in .c, .rs or .onnx, unless --format is given"))?
        .kind();
    let path =
        command.out.clone().unwrap_or(folder.path().join("controller").with_extension(ending));
    require_free(&path, "an export")?;
    er_lab::save(
        &path,
        &er_lab::export(&folder, command.team.as_deref(), language, &command.prefix)?,
    )?;
    Output::new(format!("Wrote {}.", path.display()), &json!({ "file": path.to_string_lossy() }))
}

fn replay(command: &Replay) -> Result<Output, Failure> {
    let folder = RunFolder::open(&command.test.folder)?;
    let path = command.out.clone().unwrap_or(folder.path().join("replay.html"));
    let format = Format::of(&path)
        .ok_or(BadSetting::new("--out", "must end in .html, .gif, .svg or .csv"))?;
    require_free(&path, "a replay")?;

    let plan = folder.scenario()?.plan()?;
    let replay = er_lab::Replay::open(&plan, &folder, &command.test.overrides())?;
    let replay = replay.ok_or_else(|| Error::Unfinished(folder.path().to_owned()))?;
    let replay = match command.member {
        Some(number) => replay.of_member(number)?,
        None => replay,
    };
    let trial = replay.pick(command.trial)?.trial;
    let score = er_report::write_replay(&plan, &folder, &replay, trial, format, &path)?;
    let mut json = json!(score);
    (json["file"], json["engine"]) =
        (path.to_string_lossy().into(), json!(replay.experiment.test_engine()));
    Output::new(wording::replay(&path, &score, &replay), &json)
}

fn bench(command: &Bench) -> Result<Output, Failure> {
    let scenario = Scenario::open(&command.scenario, &command.changes.and([]))?;
    let engine = command.engine.map_or(scenario.search_engine(), Engine::kind);
    let benchmark = er_lab::bench(&scenario, engine, command.seconds)?;
    Output::new(wording::bench(&benchmark), &benchmark)
}
