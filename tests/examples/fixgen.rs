//! x
use std::{fs, ops::ControlFlow, path::Path};
fn main() {
    for (name, stops) in [("v1-co-evolved", &[3][..]), ("v1-competitive", &[3]), ("v1-embedded", &[3]), ("v1-embodied", &[3]), ("v1-finished", &[9999]), ("v1-stopped", &[2, 4])] {
        let (from, t) = (Path::new("/work/main/tests/fixtures").join(name), tempfile::tempdir().unwrap());
        fs::copy(from.join("scenario.toml"), t.path().join("scenario.toml")).unwrap();
        let folder = er_lab::RunFolder::open(t.path()).unwrap();
        let plan = folder.scenario().unwrap().plan().unwrap();
        for &s in stops { let _ = er_lab::run(&plan, &folder, |p| if p.generation == s { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }); }
        for f in fs::read_dir(&from).unwrap() { let n = f.unwrap().file_name(); if n != "summary.json" { fs::copy(t.path().join(&n), from.join(&n)).unwrap(); } }
    }
}
