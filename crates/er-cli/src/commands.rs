//! What each command does.

use std::path::Path;

use er_lab::{Override, RunFolder, Scenario, Starter};
use er_lanes::Isa;
use serde::Serialize;
use serde_json::json;

use crate::arguments::{Arguments, Bench, Check, Command, Engine, New, Run, Test};
use crate::failure::Failure;
use crate::progress::Display;
use crate::wording;

/// A command's result, for people and for programs.
pub struct Output {
    pub text: String,
    pub json: serde_json::Value,
}

impl Output {
    fn new(text: String, data: &impl Serialize) -> Result<Self, Failure> {
        Ok(Self { text, json: serde_json::to_value(data).map_err(Failure::other)? })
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
        Command::Run(command) => on_threads(command.threads, || run(command, display)),
        Command::Test(command) => on_threads(command.threads, || test(command)),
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
    let entry = |scenario: &Scenario| json!({ "name": scenario.name(), "title": scenario.title() });
    let entries: Vec<_> = scenarios.iter().map(entry).collect();
    Output::new(wording::list(&scenarios), &json!({ "scenarios": entries }))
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

fn run(command: &Run, mut display: Display) -> Result<Output, Failure> {
    let changes = command.changes.and([
        command.seed.map(|seed| Override::new("seed", seed)),
        command.engine.map(|engine| engine.at("search.engine")),
    ]);
    let plan = Scenario::open(&command.scenario, &changes)?.plan()?;
    let usual =
        Path::new("runs").join(format!("{}-{}", plan.scenario.name(), plan.scenario.seed()));
    let folder = RunFolder::create(command.out.clone().unwrap_or(usual), &plan)?;

    display.begin(&plan);
    let summary = er_lab::run(&plan, &folder, |progress| display.show(&plan, progress))?;
    Output::new(wording::run(&summary, folder.path()), &summary)
}

fn test(command: &Test) -> Result<Output, Failure> {
    let changes = command.changes.and([
        command.seed.map(|seed| Override::new("seed", seed)),
        command.engine.map(|engine| engine.at("test.engine")),
        command.trials.map(|trials| Override::new("test.trials", trials)),
    ]);
    let summary = er_lab::retest(&RunFolder::open(&command.folder)?, &changes)?;
    Output::new(wording::test(&summary), &summary)
}

fn bench(command: &Bench) -> Result<Output, Failure> {
    let scenario = Scenario::open(&command.scenario, &command.changes.and([]))?;
    let engine = command.engine.map_or(scenario.search_engine(), Engine::kind);
    let benchmark = er_lab::bench(&scenario, engine, command.seconds)?;
    Output::new(wording::bench(&benchmark), &benchmark)
}
