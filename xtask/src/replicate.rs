//! `docs/replications.md`: a section for each built-in study, written from its findings.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

const PAGE: &str = "docs/replications.md";
const OPENING: &str = "\
# Replications

Each section is a built-in [study](studies.md): what was published, what we find, and whether the claim holds. Seeds
are consecutive, and none is left out. `cargo xtask replicate [NAME]` runs the studies and writes this page.
";

/// Runs the study called `only`, or all, and replaces their sections.
pub fn rewrite(shell: &Shell, er: &Path, only: Option<&str>, resume: bool) -> Result<()> {
    let list: Value = cmd!(shell, "{er} list --json").read()?.parse()?;
    let studies = list["studies"].as_array().context("er listed no studies")?;
    let names: Vec<_> = studies.iter().filter_map(|study| study["name"].as_str()).collect();
    ensure!(only.is_none_or(|name| names.contains(&name)), "the studies are {}", names.join(", "));

    for name in names.iter().filter(|&&name| only.is_none_or(|only| only == name)) {
        let folder = Path::new("target/replications").join(name);
        if !resume {
            shell.remove_path(&folder)?;
        }
        cmd!(shell, "{er} study {name} --out {folder}").run()?;
        let findings = shell.read_file(folder.join("statistics.md"))?;
        // Its title gives way to the study's name, and its other headings go down a level.
        let section =
            findings.replacen("# ", &format!("`{name}`\n\n"), 1).replace("\n## ", "\n### ");

        let page = shell.read_file(PAGE).unwrap_or_default();
        let old =
            |name: &str| page.split("\n## ").find(|old| old.starts_with(&format!("`{name}`")));
        let sections = names
            .iter()
            .filter_map(|other| if other == name { Some(&section[..]) } else { old(other) });
        shell.write_file(
            PAGE,
            [OPENING].into_iter().chain(sections).collect::<Vec<_>>().join("\n## "),
        )?;
    }
    Ok(())
}
