//! Runs under `mpirun`, held against plain ones.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

/// Networks over several stages, rule sets that learn from their trials, and rivals.
const SCENARIOS: [&str; 3] = ["garbage-collector", "wall-following", "predator-prey"];
const SMALL: [&str; 4] =
    ["--threads=1", "--set=search.population=20", "--set=budget=3e6", "--set=test.trials=4"];
const LAUNCH: [&str; 6] =
    ["--oversubscribe", "--allow-run-as-root", "--mca", "btl", "self,vader", "-n"];

pub fn check(shell: &Shell) -> Result<()> {
    let options = &["--locked", "--package=er-cli", "--features=mpi"];
    cmd!(shell, "cargo clippy {options...} -- --deny warnings").run()?;
    let (er, scratch) = (&crate::build(shell, options)?, shell.create_temp_dir()?);
    shell.change_dir(scratch.path());
    for name in SCENARIOS {
        cmd!(shell, "{er} run {name} {SMALL...} --out {name}").ignore_stdout().run()?;
        for ranks in ["1", "2", "3"] {
            cmd!(
                shell,
                "mpirun {LAUNCH...} {ranks} {er} run {name} {SMALL...} --out {name}{ranks}"
            )
            .ignore_stdout()
            .run()?;
            require_same(shell, name, &format!("{name}{ranks}"))?;
        }
    }

    let long = ["run", "reference", "--threads=1", "--set=search.generations=1500"];
    cmd!(shell, "{er} {long...} --out whole").ignore_stdout().run()?;
    let mut job = Command::from(cmd!(shell, "mpirun {LAUNCH...} 2 {er} {long...} --out killed"))
        .stdout(Stdio::null())
        .spawn()?;
    while !shell.path_exists("killed/checkpoint.bin") && job.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let launcher = job.id().to_string();
    cmd!(shell, "pkill -KILL -P {launcher}").run()?;
    ensure!(!job.wait()?.success(), "the job finished before it was killed");
    cmd!(shell, "mpirun {LAUNCH...} 3 {er} resume killed --threads=1").ignore_stdout().run()?;
    require_same(shell, "whole", "killed")
}

fn require_same(shell: &Shell, plain: &str, shared: &str) -> Result<()> {
    for name in ["progress.csv", "champion.json", "trials.csv", "checkpoint.bin", "report.html"] {
        let read = |folder| shell.read_binary_file(Path::new(folder).join(name));
        ensure!(read(plain)? == read(shared)?, "{shared}/{name} differs from a plain run's");
    }
    Ok(())
}
