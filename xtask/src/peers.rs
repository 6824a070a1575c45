//! The reference workload on Enki and on each of our engines, timed in turns.

use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// Each figure is the best of this many, taken in turns so that all meet the same machine.
const ROUNDS: usize = 5;

/// An engine, an instruction set, and the least and the hoped-for multiple of Enki's speed.
const TARGETS: [(&str, &str, f64, f64); 5] = [
    ("fast", "avx512", 50.0, 100.0),
    ("fast", "avx2", 25.0, 50.0),
    ("fast", "sse2", 12.0, 25.0),
    ("fast", "neon", 12.0, 25.0),
    ("rigid", "", 0.4, 0.5),
];

pub fn compare(shell: &Shell, er: &Path) -> Result<()> {
    let scratch = shell.create_temp_dir()?;
    let enki = scratch.path().join("enki");
    let build = cmd!(shell, "c++ -O3 -march=native benches/peers/enki.cpp -lenki -o {enki}");
    build.run().context(
        "this needs a C++ compiler and Enki: on Debian, apt-get install g++ libenki-dev",
    )?;

    let (mut theirs, mut ours) = (0.0_f64, [None::<f64>; TARGETS.len()]);
    for _ in 0..ROUNDS {
        theirs = theirs.max(cmd!(shell, "{enki}").read()?.parse()?);
        for ((engine, simd, ..), best) in TARGETS.into_iter().zip(&mut ours) {
            let bench = cmd!(shell, "{er} bench reference --engine {engine} --seconds 2 --json");
            let report: serde_json::Value =
                serde_json::from_str(&bench.env("ER_SIMD", simd).read()?)?;
            let rate = report["steps_per_cpu_second"].as_f64().context("er bench gave no rate")?;
            // This processor may lack the instruction set that was asked for.
            if simd.is_empty() || report["simd"] == simd {
                *best = Some(best.unwrap_or(0.0).max(rate));
            }
        }
    }

    println!("| Engine | Million steps per CPU-second | x Enki | Must reach | Aim |");
    println!("|---|---|---|---|---|");
    println!("| Enki | {:.2} | 1 | | |", theirs / 1e6);
    for ((engine, simd, least, aim), rate) in TARGETS.into_iter().zip(ours) {
        let Some(rate) = rate else { continue };
        let (name, ratio) = (format!("{engine} {simd}"), rate / theirs);
        let verdict = if ratio < least { ", missed" } else { "" };
        println!(
            "| {} | {:.2} | {ratio:.2} | {least}{verdict} | {aim} |",
            name.trim_end(),
            rate / 1e6
        );
    }
    Ok(())
}
