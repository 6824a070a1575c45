//! `docs/gallery.md`: every built-in scenario, run and drawn.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

const OPENING: &str = "\
# Gallery

Each picture is a typical test trial of the champion that its command gives, with the default seed. Things are faint where they began, and rings mark
events. `cargo xtask gallery` runs them all and writes this page. The seconds are those of [the benchmark machine](performance.md).

| Trial | Scenario |
|---|---|
";

pub fn rewrite(shell: &Shell, er: &Path, resume: bool) -> Result<()> {
    let (list, mut page): (Value, _) =
        (cmd!(shell, "{er} list --json").read()?.parse()?, OPENING.to_owned());
    shell.remove_path("docs/gallery")?;
    shell.create_dir("docs/gallery")?;
    for scenario in list["scenarios"].as_array().context("er listed no scenarios")? {
        let [name, title] = ["name", "title"].map(|key| scenario[key].as_str().unwrap_or_default());
        let folder = &Path::new("target/gallery").join(name);
        if !resume {
            shell.remove_path(folder)?;
        }
        let run = if shell.path_exists(folder) {
            cmd!(shell, "{er} resume {folder}")
        } else {
            cmd!(shell, "{er} run {name} --out {folder}")
        };
        let summary: Value = run.arg("--json").read()?.parse()?;
        cmd!(shell, "{er} replay {folder} --out docs/gallery/{name}.svg").run()?;

        let number = |pointer| summary.pointer(pointer).and_then(Value::as_f64).unwrap_or(f64::NAN);
        let (fitness, success, seconds) =
            (number("/test/fitness"), 100.0 * number("/test/success"), number("/cpu_seconds"));
        let success = if summary["defines_success"] == true {
            format!(", with {success:.0}% success")
        } else {
            String::new()
        };
        let seconds = if seconds < 0.1 { "under 0.1".to_owned() } else { format!("{seconds:.1}") };
        writeln!(
            page,
            "| <img src=\"gallery/{name}.svg\" alt=\"{name}\" width=\"320\"> | [{title}](../scenarios/{name}.toml)<br>`er run {name}`<br>\
             Test fitness {fitness:.3}{success}, after {seconds} CPU-seconds. |"
        )?;
    }
    Ok(shell.write_file("docs/gallery.md", page)?)
}
