//! Our optimisers beside those that researchers use today, in one sitting.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

pub fn compare(shell: &Shell, er: &Path) -> Result<()> {
    let python = crate::python::environment(
        shell,
        "rivals",
        &["cma==4.6.0", "neat-python==2.0.0", "kheperax==0.2.0"],
    )?;
    let mut ours =
        cmd!(shell, "cargo run --locked --quiet --release --package er-evo --example cma")
            .read()?;
    let scratch = shell.create_temp_dir()?;
    let rate = |name: &str, seeds: u32, work: fn(&Value) -> Option<f64>| -> Result<f64> {
        let (mut done, mut seconds) = (0.0, 0.0);
        for seed in (101..101 + seeds).map(|seed| seed.to_string()) {
            let out = scratch.path().join(format!("{name}-{seed}"));
            let summary: Value =
                cmd!(shell, "{er} run {name} --seed {seed} --out {out} --threads 1 --json")
                    .ignore_stderr()
                    .read()?
                    .parse()?;
            let figures = work(&summary)
                .zip(summary["cpu_seconds"].as_f64())
                .context("the summary lacks a figure")?;
            (done, seconds) = (done + figures.0, seconds + figures.1);
        }
        Ok(done / seconds)
    };
    ours += &format!(
        "\nXOR generations a CPU-second: {:.0}",
        rate("xor", 20, |it| Some(it["measures"]["evaluations"].as_f64()? / 150.0))?
    );
    ours += &format!(
        "\nmillion maze steps a CPU-second: {:.2}",
        rate("illuminated-maze", 1, |it| Some(it["steps"].as_f64()? / 1e6))?
    );
    let theirs =
        cmd!(shell, "{python} benches/peers/rivals.py").env("OMP_NUM_THREADS", "1").read()?;

    println!("| Figure | er | Peer | Ratio |\n|---|---|---|---|");
    for (own, other) in ours.lines().zip(theirs.lines()) {
        let (name, own) = own.split_once(": ").context("a figure has no name")?;
        println!(
            "| {name} | {own} | {other} | {:.2} |",
            own.parse::<f64>()? / other.parse::<f64>()?
        );
    }
    Ok(())
}
