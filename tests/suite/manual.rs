//! Every command in the manual is run, cut short, and every link in it is followed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Desk;

/// Makes any search brief.
const BUDGET: &str = "budget=1";
const BRIEF: [&str; 6] = [
    BUDGET,
    "search.population=8",
    "search.trials=2",
    "validation.trials=2",
    "finals.trials=1",
    "test.trials=2",
];

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([root.join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Does what a `line` of a shell block says, if it is a use of `er`.
fn obey(desk: &Desk, line: &str) -> bool {
    let mut words = shlex::split(&line.replace("cargo xtask run", "er run")).unwrap();
    if words.first().is_none_or(|word| word != "er") {
        return false;
    }
    for at in 2..words.len() {
        // A page may speak of a run that another page makes.
        let run = words[at]
            .strip_prefix("runs/")
            .filter(|_| words[at - 1] != "--out" && !desk.has(&words[at]));
        if let Some((name, seed)) = run.and_then(|it| it.rsplit_once('-')) {
            obey(desk, &format!("er run {name} --seed {seed}"));
        } else if ["--trials", "--seeds"].contains(&words[at - 1].as_str()) {
            words[at] = "2".to_owned();
        }
    }
    match words[1].as_str() {
        "run" => words.extend(BRIEF.map(|change| format!("--set={change}"))),
        "bench" => words.push("--seconds=0.01".to_owned()),
        // A built-in study is only checked.
        "study" if !desk.has(&words[2]) && !line.contains("--slurm") => {
            words.push("--slurm".to_owned())
        }
        _ => {}
    }
    let reply = Command::new(env!("CARGO_BIN_EXE_er-under-test"))
        .args(&words[1..])
        .current_dir(&desk.0)
        .output()
        .unwrap();
    assert!(reply.status.success(), "{line}\n{}", String::from_utf8_lossy(&reply.stderr));
    true
}

/// Saves a TOML `block` that opens by naming its file.
fn save(desk: &Desk, block: &str) {
    let opening = block.lines().nth(1).unwrap_or_default();
    if let Some(name) = opening.strip_prefix("# Save as ") {
        let is_study = block.contains("\nscenario = ");
        desk.write(name, if is_study { format!("{BUDGET}{block}") } else { block.to_owned() });
    } else if let Some(name) = opening.strip_prefix("# Add to the end of ") {
        desk.write(name, desk.read(name) + block);
    }
}

#[test]
fn every_command_works_in_a_folder_that_has_only_what_its_page_gives() {
    let mut count = 0;
    for (_, page) in pages() {
        let desk = Desk::new();
        desk.write("office.pgm", "P2 3 3 255 254 254 254 254 0 254 254 254 254\n");
        desk.write(
            "office.yaml",
            "image: office.pgm\nresolution: 1\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
        );
        for block in page.split("```").skip(1).step_by(2) {
            block.strip_prefix("toml").into_iter().for_each(|block| save(&desk, block));
            let lines = block.strip_prefix("sh").unwrap_or_default().replace("\\\n", "");
            count += lines.lines().filter(|line| obey(&desk, line)).count();
        }
    }
    assert!(count > 40, "{count}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push((path.clone(), link.to_owned()));
            }
        }
    }
    assert_eq!(broken, []);
}

#[test]
fn the_gallery_has_every_scenario() {
    let gallery = include_str!("../../docs/gallery.md");
    for scenario in er_lab::Scenario::built_in().unwrap() {
        assert!(
            gallery.contains(&format!("`er run {}`", scenario.name())),
            "run `cargo xtask gallery`"
        );
    }
}
