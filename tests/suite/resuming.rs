use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use er_lab::{Error, RunFolder, Scenario};

use crate::{Desk, number};

/// Every optimiser and kind of genome, a race, and an `until` that remembers.
const VARIED: &[&str] = &[
    "search={ generations = 3, populations = 2 }",
    "stage=[{ set.search.genome.kind = 'bits' }, { until = 'sum(1) >= 2' }, { set.search.kind = 'es' }]",
    "extra_test=[{ name = 'early', generation = 3 }]",
];
const FILES: [&str; 5] =
    ["scenario.toml", "progress.csv", "champion.json", "trials.csv", "checkpoint.bin"];

impl Desk {
    /// Starts `tiny.toml` with [`VARIED`] in `folder`, and stops it after each of `generations`.
    pub fn interrupt(&self, folder: &str, generations: &[u64]) {
        self.interrupt_with(VARIED, folder, generations);
    }

    /// Checks that a run of `tiny.toml` with these `changes`, which it leaves in `whole`, verifies,
    /// and is the same if it is stopped after each of `generations`.
    #[track_caller]
    pub fn assert_resumes(&self, changes: &[&str], generations: &[u64]) {
        self.er("run tiny.toml --out whole --threads 1", changes).done();
        self.er("verify whole --threads 3", &[]).done();
        self.interrupt_with(changes, "stopped", generations);
        self.er("resume stopped", &[]).done();
        self.assert_ends_as_whole("stopped");
    }

    fn interrupt_with(&self, changes: &[&str], folder: &str, generations: &[u64]) {
        let changes: Vec<_> = changes.iter().map(|change| change.parse().unwrap()).collect();
        let plan = Scenario::open(self.path("tiny.toml"), &changes).unwrap().plan().unwrap();
        let folder = RunFolder::create(self.path(folder), &plan).unwrap();
        for &last in generations {
            let stop = |at: u64| {
                if at == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let result = er_lab::run(&plan, &folder, |progress| stop(progress.generation));
            std::assert_matches!(result, Err(Error::Interrupted(_)));
        }
    }

    #[track_caller]
    fn assert_ends_as_whole(&self, folder: &str) {
        if !self.has("whole") {
            self.er("run tiny.toml --out whole", VARIED).done();
        }
        for name in FILES {
            let [own, whole] =
                [folder, "whole"].map(|folder| fs::read(self.path(folder).join(name)).unwrap());
            let same = own.iter().zip(&whole).take_while(|(own, whole)| own == whole).count();
            let [own, whole] = [&own, &whole].map(|bytes| &bytes[same.saturating_sub(60)..]);
            let (shown, expected) = (own.escape_ascii(), whole.escape_ascii());
            assert!(
                own == whole,
                "{folder}/{name} has {:.120}, not {:.120}",
                shown.to_string(),
                expected.to_string()
            );
        }
        let timeless = |folder: &str| {
            let mut summary: serde_json::Value =
                self.read(&format!("{folder}/summary.json")).parse().unwrap();
            (summary["seconds"], summary["cpu_seconds"]) = Default::default();
            summary
        };
        assert_eq!(timeless(folder), timeless("whole"));
    }

    fn edit(&self, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = fs::read(self.path(name)).unwrap();
        change(&mut bytes);
        self.write(name, bytes);
    }

    fn copy_fixture(&self, name: &str) {
        fs::create_dir(self.path(name)).unwrap();
        for file in
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)).unwrap()
        {
            let file = file.unwrap();
            fs::copy(file.path(), self.path(name).join(file.file_name())).unwrap();
        }
    }
}

#[test]
fn stopped_after_any_generation_a_run_ends_with_the_same_bytes() {
    let desk = Desk::new();
    for last in 1..=8 {
        desk.interrupt(&format!("{last}"), &[last]);
        // As if it had gone on and been killed halfway through a row.
        desk.edit(&format!("{last}/progress.csv"), |log| log.extend(b"9,9,9,1.0,1.0,,,0\n10,"));
        desk.er(&format!("resume {last} --threads {}", last % 3 + 1), &[]).done();
        desk.assert_ends_as_whole(&format!("{last}"));
    }
    assert_eq!(
        desk.json("resume whole", &[]),
        desk.read("whole/summary.json").parse::<serde_json::Value>().unwrap()
    );
}

#[test]
fn a_damaged_checkpoint_is_reported_and_the_one_before_it_is_used() {
    let desk = Desk::new();
    type Damage = fn(&mut Vec<u8>);
    let damages: [Damage; 4] =
        [|bytes| bytes.truncate(900), |bytes| bytes[1500] ^= 1, |bytes| bytes[8] = 2, Vec::clear];
    for (folder, damage) in ["cut", "flipped", "header", "empty"].into_iter().zip(damages) {
        desk.interrupt(folder, &[2, 5]);
        desk.edit(&format!("{folder}/checkpoint.bin"), damage);
        desk.er(&format!("resume {folder}"), &[])
            .ends(0, &["cut short or damaged", "continuing after generation 2"]);
        desk.assert_ends_as_whole(folder);
    }
    desk.interrupt("log", &[2, 5]);
    let log = desk.read("log/progress.csv");
    desk.write("log/progress.csv", log.replace('\n', "\r\n"));
    desk.er("resume log", &[]).ends(2, &["progress.csv", "put it back"]);
    desk.write("log/progress.csv", &log[..log.len() - 9]);
    desk.er("resume log", &[]).ends(0, &["has since lost", "continuing after generation 2"]);
    for lost in ["summary.json", "champion.json"] {
        fs::remove_file(desk.path("log").join(lost)).unwrap();
        desk.er("resume log", &[]).done();
        desk.assert_ends_as_whole("log");
    }
}

#[test]
fn a_newer_checkpoint_or_changed_settings_are_refused_and_nothing_is_lost() {
    let desk = Desk::new();
    desk.interrupt("out", &[5]);
    let (scenario, checkpoint) =
        (desk.read("out/scenario.toml"), fs::read(desk.path("out/checkpoint.bin")).unwrap());
    desk.write("out/scenario.toml", scenario.replace("steps = 40", "steps = 41"));
    desk.er("resume out", &[]).ends(2, &["`trial.steps` is not what it was"]);
    desk.write("out/scenario.toml", format!("# A remark changes nothing.\n{scenario}"));

    desk.edit("out/checkpoint.bin", |bytes| {
        bytes[8] = 2;
        bytes.truncate(bytes.len() - 4);
        bytes.extend(crc32fast::hash(bytes).to_le_bytes());
    });
    desk.er("resume out", &[]).ends(2, &["checkpoint.bin", "version 1, not 2"]);
    desk.write("out/checkpoint.bin", checkpoint);
    desk.er("test out", &[]).ends(2, &["has not finished", "er resume out"]);
    desk.er("run tiny.toml --out out", &[]).ends(2, &["er resume out"]);
    desk.er("resume out", &[]).ends(0, &["continuing after generation 5"]);
}

#[test]
fn two_processes_cannot_write_one_folder() {
    let desk = Desk::new();
    desk.interrupt("out", &[2]);
    let held = RunFolder::open(desk.path("out")).unwrap().locked().unwrap();
    desk.er("resume out", &[]).ends(2, &["another er is at work in out"]);
    drop(held);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_that_loses_nothing() {
    let desk = Desk::new();
    desk.interrupt("out", &[5]);
    std::os::unix::fs::symlink("/dev/full", desk.path("out/checkpoint.bin.part")).unwrap();
    desk.er("resume out", &[]).ends(1, &["cannot write out/checkpoint.bin", "No space left"]);
    desk.er("resume out", &[]).ends(0, &["continuing after generation 5"]);
    desk.assert_ends_as_whole("out");
}

#[cfg(unix)]
#[test]
fn a_signal_saves_the_run_and_says_how_to_go_on() {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    let desk = Desk::new();
    for signal in ["-INT", "-TERM"] {
        let mut run = Command::new(env!("CARGO_BIN_EXE_er-under-test"));
        run.args([
            "run",
            "tiny.toml",
            "--set",
            "search.generations=99999999",
            &format!("--out=./{signal}"),
        ]);
        let mut run = run.current_dir(&desk.0).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut text) = (BufReader::new(run.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut text).unwrap();
        Command::new("sh").arg("-c").arg(format!("kill {signal} {}", run.id())).status().unwrap();
        stderr.read_to_string(&mut text).unwrap();
        assert_eq!(run.wait().unwrap().code(), Some(1));
        assert!(
            text.contains("the work so far is saved")
                && desk.has(&format!("{signal}/checkpoint.bin")),
            "{text}"
        );
    }
}

#[test]
fn a_process_that_is_killed_outright_resumes_to_the_same_bytes() {
    let (desk, long) = (Desk::new(), "search.generations=3000");
    desk.er("run tiny.toml --out whole", &[long]).done();
    let mut er = std::process::Command::new(env!("CARGO_BIN_EXE_er-under-test"));
    let mut run = er
        .args(["run", "tiny.toml", "--out=killed", "--set", long])
        .current_dir(&desk.0)
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while !desk.has("killed/progress.csv") && run.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    run.kill().and_then(|()| run.wait()).unwrap();
    assert!(!desk.has("killed/summary.json"));
    desk.er("resume killed", &[]).done();
    for name in ["progress.csv", "champion.json"] {
        assert!(desk.read(&format!("killed/{name}")) == desk.read(&format!("whole/{name}")));
    }
}

#[test]
fn verify_says_identical_or_where_a_run_first_differs() {
    let desk = Desk::new();
    desk.interrupt("out", &[4]);
    assert!(desk.er("verify out", &[]).done().stdout.contains("identical for the 4 generations"));
    desk.er("resume out", &[]).done();
    assert_eq!(desk.json("verify out", &[])["generations"], 8);
    for (file, from, to, place) in [
        (
            "progress.csv",
            "\n3,0,",
            "\n3,1,",
            "generation 3, column `stage`: the folder has 1, and the run gives 0",
        ),
        ("progress.csv", "\n8,", "\n", "generation 8, column `generation`"),
        (
            "champion.json",
            "\"gains\": [\n          1.0",
            "\"gains\": [\n          2.0",
            "`controllers.0.architecture.gains.0`",
        ),
        ("summary.json", "\"trials\": 20", "\"trials\": 21", "summary.json, at `test.trials`"),
        ("scenario.toml", "seed = 1", "seed = 2", "generation 1"),
    ] {
        let (name, good) = (format!("out/{file}"), desk.read(&format!("out/{file}")));
        desk.write(&name, good.replacen(from, to, 1));
        let said = desk.er("verify out", &[]).ends(1, &[]).stdout;
        assert!(said.contains(place), "{said}");
        desk.write(&name, good);
    }
}

#[test]
fn a_run_starts_from_a_population_or_a_champion_and_outlives_it() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out old", &["search={ generations = 40, population = 30 }"]).done();
    let first_mean = |folder: &str| desk.column(folder, "mean")[0].parse::<f64>().unwrap();
    for (new, from, origin) in
        [("a", "old", "the population of tiny"), ("b", "old/champion.json", "the champion of tiny")]
    {
        let summary = desk
            .json(&format!("run tiny.toml --seed 2 --engine rigid --from {from} --out {new}"), &[]);
        assert!(summary["started_from"].as_str().unwrap().starts_with(origin));
        assert!(first_mean(new) > 2.0 * first_mean("old"));
        desk.er(&format!("run tiny.toml --from {from} --out c"), &["robot.inputs=['ir']"])
            .ends(2, &["does not fit"]);
    }
    fs::remove_dir_all(desk.path("old")).unwrap();
    desk.er("verify a", &[]).done();
    desk.er("run b/scenario.toml --out again", &[]).done();
    assert_eq!(desk.read("again/champion.json"), desk.read("b/champion.json"));
}

#[test]
fn a_budget_ends_the_search_and_extra_tests_change_nothing() {
    let desk = Desk::new();
    let extras = "extra_test=[{ name = 'same' }, { name = 'early', generation = 3, engine = 'fast', trials = 7 }, \
        { name = 'late', generation = 999 }, { name = 'short', set.trial.steps = 1 }]";
    let summary = desk.json("run tiny.toml --out a", &["budget=2e4", extras]);
    let steps: Vec<f64> =
        desk.column("a", "steps").iter().map(|steps| steps.parse().unwrap()).collect();
    std::assert_matches!(steps[..], [_, _, _, _, .., before, last] if before < 2e4 && last >= 2e4);
    assert_eq!(desk.json("run tiny.toml --out b", &["budget=20000"])["test"], summary["test"]);
    assert!(!desk.column("a", "validation").pop().unwrap().is_empty());
    let extras = &summary["extra_tests"];
    assert!(extras["same"] == summary["test"] && extras["late"].is_null());
    assert_eq!([&extras["early"]["trials"], &extras["short"]["steps"]].map(number), [7.0, 20.0]);
}

/// These folders were written by the first release of each format, and must never be rewritten.
#[test]
fn stored_runs_still_open_test_resume_and_verify() {
    let desk = Desk::new();
    ["v1-stopped", "v1-finished"].into_iter().for_each(|name| desk.copy_fixture(name));
    let stored: serde_json::Value = desk.read("v1-finished/summary.json").parse().unwrap();
    assert_eq!(desk.json("test v1-finished", &[])["test"], stored["test"]);
    desk.er("verify v1-finished", &[]).done();
    desk.er("run v1-finished/scenario.toml --from v1-finished --out next", &[]).done();
    let resumed = desk.er("resume v1-stopped", &[]).ends(0, &["continuing after generation 4"]);
    assert!(!resumed.stderr.contains("WARN"));
    for name in ["progress.csv", "champion.json"] {
        assert_eq!(
            desk.read(&format!("v1-stopped/{name}")),
            desk.read(&format!("v1-finished/{name}"))
        );
    }
}

#[test]
fn a_stored_run_of_each_other_method_still_resumes_and_verifies() {
    let desk = Desk::new();
    for name in ["v1-embedded", "v1-competitive", "v1-co-evolved", "v1-embodied"] {
        desk.copy_fixture(name);
        let resumed =
            desk.er(&format!("resume {name}"), &[]).ends(0, &["continuing after generation 3"]);
        assert!(!resumed.stderr.contains("WARN"), "{name}: {}", resumed.stderr);
        desk.er(&format!("verify {name}"), &[]).done();
    }
}
