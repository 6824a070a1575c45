//! Our own parsers, on any bytes. `samples` has a folder for each: good files, whose names start with `good`, and all that
//! `cargo xtask fuzz` has found.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use er_lab::{Design, Map, Plan, Recording, Replay, RunFolder, Scenario};
use er_lanes::Lanes;
use er_lanes::setting::BadSetting;
use er_tasks::formula::{Program, Timing};
use tempfile::TempDir;

/// Whether the `parser` of this name accepts the `bytes`.
///
/// # Panics
/// If it has a fault.
pub fn feed(parser: &str, bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    match parser {
        "formulas" => formula(&text).is_ok(),
        "programs" => DESIGNS.iter().filter(|design| program(design, &text)).count() > 0,
        "mazes" => maze(bytes),
        "recordings" => {
            [Recording::from_table(&text), Recording::from_sample(&text)]
                .into_iter()
                .flatten()
                .map(check_recording)
                .count()
                > 0
        }
        "checkpoints" => checkpoint(bytes),
        _ => panic!("there is no parser called `{parser}`"),
    }
}

fn formula(text: &str) -> Result<(), BadSetting> {
    let mut signals = |name: &str| {
        if name == "x" { Ok(0) } else { Err(BadSetting::unknown("", "signal", name, ["x"])) }
    };
    let mut program = Program::default();
    program.define([(&"twice".to_owned(), &"2 * x".parse()?)].into_iter(), &mut signals)?;
    program.add(&text.parse()?, Timing::AtEnd, &mut signals)?;
    program.reset(0);
    [Timing::EveryStep, Timing::AtEnd]
        .into_iter()
        .for_each(|timing| program.evaluate(timing, &[Lanes::splat(1.5)]));
    Ok(())
}

/// A rule set, a tree, a classifier system and a circuit.
static DESIGNS: LazyLock<[Design; 4]> = LazyLock::new(|| {
    ["sensor-failure", "wall-following", "light-chasing", "centre-seeking"]
        .map(|name| Scenario::open(name, &[]).unwrap().experiment().designs()[0].clone())
});

fn program(design: &Design, text: &str) -> bool {
    let Ok(Some(program)) = design.parse(text) else { return false };
    let printed = design.print(&program);
    assert_eq!(design.parse(&printed).unwrap(), Some(program), "{printed}");
    true
}

fn maze(bytes: &[u8]) -> bool {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("maze.txt"), bytes).unwrap();
    Map::read(&folder.path().join("maze.txt")).is_ok()
}

fn check_recording(Recording { response, .. }: Recording) {
    assert!(
        response.check().is_ok() && response.readings.concat().iter().all(|it| it.abs() <= 1.0)
    );
}

fn finished_run() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/v1-finished")
}

static PLAN: LazyLock<Plan> =
    LazyLock::new(|| RunFolder::open(finished_run()).unwrap().scenario().unwrap().plan().unwrap());

/// The last four bytes are made a true checksum, which a fuzzer could not guess.
fn checkpoint(bytes: &[u8]) -> bool {
    let (folder, body) = (TempDir::new().unwrap(), &bytes[..bytes.len().saturating_sub(4)]);
    for name in ["scenario.toml", "champion.json", "summary.json", "trials.csv", "progress.csv"] {
        fs::copy(finished_run().join(name), folder.path().join(name)).unwrap();
    }
    fs::write(
        folder.path().join("checkpoint.bin"),
        [body, &crc32fast::hash(body).to_le_bytes()].concat(),
    )
    .unwrap();
    let replay = Replay::open(&PLAN, &RunFolder::open(folder.path()).unwrap(), &[]);
    replay.is_ok_and(|replay| replay.is_some_and(|it| !it.earlier.is_empty()))
}

#[test]
fn each_good_sample_is_read_and_each_finding_is_harmless() {
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    for parser in list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("samples")) {
        for sample in list(&parser) {
            let is_read = feed(&name(&parser), &fs::read(&sample).unwrap());
            assert!(is_read || !name(&sample).starts_with("good"), "{sample:?}");
        }
    }
}
