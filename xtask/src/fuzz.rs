//! Our own parsers under libFuzzer. What it finds is saved among the samples, which the tests read.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(shell: &Shell, seconds: u32) -> Result<()> {
    // The parsers have no `unsafe`, so they need no sanitiser, and thus no nightly compiler.
    let options = [
        "--sanitizer=none",
        "--debug-assertions",
        "--features=libfuzzer",
        "--codegen-units=16",
        "--target-dir=target/fuzz",
    ];
    shell.set_var("RUSTFLAGS", "-Copt-level=1");
    for samples in shell.read_dir("fuzz/samples")? {
        let parser = samples.file_name().unwrap_or_default();
        let (corpus, seconds) =
            (shell.create_dir("target/fuzz/corpus")?.join(parser), seconds.to_string());
        shell.create_dir(&corpus)?;
        let limits = [
            "-timeout=5",
            "-rss_limit_mb=1000",
            "-verbosity=0",
            "-print_funcs=0",
            "-print_final_stats=1",
        ];
        let fuzz = cmd!(
            shell,
            "cargo fuzz run {options...} parsers {corpus} {samples} -- {limits...} -max_total_time={seconds} -artifact_prefix={samples}/"
        );
        fuzz.env("ER_PARSER", parser).run()?;
    }
    Ok(())
}
