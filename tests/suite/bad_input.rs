use crate::{Desk, TINY};

#[test]
fn a_fault_in_a_file_gets_its_line_its_cause_and_the_nearest_name() {
    let desk = Desk::new();
    let stage = |set: &str| format!("[[stage]]\nname = \"easy\"\n{set}\n[search]");
    for (good, bad, line, phrases) in [
        (
            "generations",
            "generatons",
            22,
            &["unknown key `generatons`", "did you mean `generations`?"][..],
        ),
        ("steps = 40", "steps\u{a0}= 40", 16, &["U+00A0"]),
        ("[finals]", "[finls]", 30, &["did you mean `finals`?"]),
        ("\"recurrent\"", "\"recurent\"", 13, &["did you mean `recurrent`?"]),
        ("ir.front", "ir.fornt", 12, &["unknown sensor", "did you mean `ir.front`?"]),
        ("ir.front", "gripper.barrier", 12, &["needs `gripper = true`"]),
        ("sum(speed)", "sum(sped)", 18, &["unknown signal `sped`", "did you mean `speed`?"]),
        ("sum(speed)", "sum(speed", 18, &["needs `)`"]),
        ("400 mm", "400 mn", 4, &["unknown unit `mn`", "`mm`"]),
        ("400 mm", "-4 cm", 4, &["world.arena.width", "must be from"]),
        ("count = 3", "count = 1900", 6, &["too crowded"]),
        ("count = 3", "count = 4000000000", 8, &["must be from 0 to 2000"]),
        ("steps = 40", "steps = 0", 16, &["must be from 1 to"]),
        ("steps = 40", "steps = 40 40", 16, &[]),
        ("steps = 40\n", "", 15, &["missing key `steps`"]),
        ("population = 10", "population = -1", 23, &["expected a whole number"]),
        ("sum(speed)", "removed", 18, &["`removed` needs `gripper = true`"]),
        ("stop", "terms.x = 1\nstop", 17, &["a signal has this name"]),
        ("stop", "terms = { a = 1, b = 'a' }\nstop", 17, &["a term cannot use a term"]),
        ("\"400 mm\"", "[0.05, 9]", 10, &["wider than the arena"]),
        ("arena", "wall = [{ points = [[30, 0], [30, 12]] }]\narena", 4, &["outside the arena"]),
        (
            "model",
            "fault = [{ sensor = 'ir.7', kind = 'dead' }]\nmodel",
            11,
            &["unknown input `ir.7`"],
        ),
        ("model", "body.radius = 0\nmodel", 11, &["robot.0.body.radius"]),
        ("title", "version = 2\ntitle", 1, &["version 1, not 2"]),
        (
            "[search]",
            &stage("set.trial.stpes = 9"),
            23,
            &["did you mean `steps`?", "in stage `easy`"],
        ),
        ("[search]", &stage("set = { \"trial.steps\" = 0 }"), 23, &["must be from 1 to"]),
        ("[search]", &stage("set.test.trials = 9"), 23, &["`test` is not a section that can be"]),
        ("[search]", &stage("set.robot.controller.memory = 3"), 23, &["one controller must fit"]),
        ("[search]", &stage("until = \"bets > 1\""), 23, &["did you mean `best`?"]),
        ("trials = 20", "set.world.object.can.radius = 0", 34, &["radius", "in the test"]),
    ] {
        desk.write("bad.toml", TINY.replacen(good, bad, 1));
        desk.er("run bad.toml", &[]).ends(2, phrases).ends(2, &[&format!("bad.toml:{line}:")]);
        assert!(!desk.has("runs"), "work began");
    }
}

#[test]
fn a_fault_on_the_command_line_is_blamed_on_it() {
    let desk = Desk::new();
    for (change, phrase) in [
        ("trail.steps=5", "did you mean `trial`?"),
        ("world.object.cna.count=1", "did you mean `can`?"),
        ("search.population=1", "must be from 2 to"),
        ("robot.1.gripper=true", "has 1 elements"),
        ("trial.steps.low=1", "is a single value"),
        ("search={ kind = 'es', population = 7 }", "must be even"),
    ] {
        desk.er("run tiny.toml", &[change]).ends(2, &[phrase, "from the command line"]);
    }
    desk.er("run tiny.toml", &["trial.steps"]).ends(2, &["KEY=VALUE"]);
    desk.er("run garbage-colector", &[]).ends(2, &["did you mean `garbage-collector`?"]);
    desk.er("run tiny", &[]).ends(2, &["did you mean `tiny.toml`?"]);
    desk.er("run missing.toml", &[]).ends(2, &["cannot read missing.toml"]);
    desk.er("test missing", &[]).ends(2, &["no such folder"]);
    desk.er_on("avx3", "list", &[]).ends(2, &["ER_SIMD", "did you mean `avx2`?"]);
    assert!(!desk.has("runs"));
}

#[test]
fn an_error_is_one_json_object_when_json_is_asked_for() {
    let reply = Desk::new().er("run tiny.toml --json", &["search.trials=0"]).ends(2, &[]);
    assert_eq!(reply.stdout.parse::<serde_json::Value>().unwrap()["at"], "search.trials=0");
}

#[test]
fn an_occupied_or_impossible_folder_fails_before_any_work() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out out", &[]).done();
    let champion = desk.read("out/champion.json");
    for (folder, cause) in [
        ("out", "already exists"),
        (".", "already exists"),
        ("tiny.toml", "it is a file"),
        ("tiny.toml/out", "tiny.toml"),
    ] {
        let reply =
            desk.er(&format!("run tiny.toml --seed 2 --out {folder}"), &[]).ends(2, &[cause]);
        assert!(!reply.stderr.contains("stage"));
    }
    assert_eq!(
        (desk.read("out/champion.json"), desk.read("tiny.toml")),
        (champion, TINY.to_owned())
    );
}

#[test]
fn a_file_as_windows_saves_it_gives_the_clean_files_result() {
    let desk = Desk::new();
    let clean = desk.json("run tiny.toml", &[])["test"].clone();
    let saved =
        format!("\u{feff}# Géométrie\n{TINY}").replace('\n', "\r\n").replace("400 mm", "40CM");
    desk.write("bom.toml", &saved);
    desk.write("wide.toml", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for file in ["bom.toml", "wide.toml"] {
        assert_eq!(desk.json(&format!("run {file}"), &[])["test"], clean);
    }
    desk.write("latin.toml", b"title = \"G\xe9o\"");
    desk.er("run latin.toml", &[]).ends(2, &["save it as UTF-8"]);
}

#[test]
fn a_damaged_or_newer_champion_is_refused() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out out", &[]).done();
    let champion = desk.read("out/champion.json");
    for (text, cause) in [
        (champion[..300].to_owned(), "EOF"),
        (champion.replacen("\"version\": 1", "\"version\": 2", 1), "version 1, not 2"),
        (champion.replacen("\"weights\": [", "\"weights\": [1,", 1), "the network needs"),
    ] {
        desk.write("out/champion.json", text);
        desk.er("test out", &[]).ends(2, &["champion.json", cause]);
    }
}
