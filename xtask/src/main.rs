//! The project's chores, as `cargo xtask NAME`.

#![expect(clippy::print_stdout, reason = "a command-line tool")]

mod fuzz;
mod gallery;
mod limits;
mod mpi;
mod packages;
mod peers;
mod python;
mod replicate;
mod rivals;
mod speeds;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Build in release mode, then `er run NAME ARGS`
    #[command(disable_help_flag = true)]
    Run {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Run rustfmt, clippy, the tests, the doc tests and rustdoc
    Test {
        /// Check only this package
        #[arg(short, long)]
        package: Option<String>,
    },
    /// Lint the reports' script and style, and drive them in Chromium; needs Node.js
    Browser,
    /// Write the reference page and the JSON Schema again, from the code
    Docs,
    /// Time physics, sensors and controllers with criterion
    Bench {
        /// Passed to criterion, such as a filter on the benchmarks' names
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Time the reference workload beside Enki, and print the ratios
    Peers,
    /// Time every built-in scenario, and whole runs on inputs of unusual shapes
    Speeds {
        /// Only the rows whose names contain this
        #[arg(default_value = "")]
        only: String,
        /// Time the Python package in their place
        #[arg(long)]
        python: bool,
    },
    /// Try the documented limits under caps on memory and time; needs Linux
    Limits {
        /// Only those whose names contain this
        #[arg(default_value = "")]
        only: String,
    },
    /// Fuzz our own parsers; needs cargo-fuzz and a C++ compiler
    Fuzz {
        /// For each parser
        #[arg(default_value_t = 60)]
        seconds: u32,
    },
    /// Run the built-in scenarios, and draw them in docs/gallery.md
    Gallery {
        /// As for `replicate`
        #[arg(long)]
        resume: bool,
    },
    /// Time the optimisers beside pycma, neat-python and Kheperax, and print the ratios; needs Python
    Rivals,
    /// Install the Python package, lint, type-check and test it, and check exported C and ONNX; needs Python and `cc`
    Python,
    /// Check that MPI changes no byte of a run; needs Open MPI and libclang
    Mpi,
    /// Package the crates, and use them from outside the workspace
    Packages,
    /// Run the built-in studies, and write what they find into docs/replications.md
    Replicate {
        /// Only this study
        name: Option<String>,
        /// Keep the runs of the last time, which is right only if no result can have changed since
        #[arg(long)]
        resume: bool,
    },
}

fn main() -> Result<ExitCode> {
    let chore = Chore::parse();
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    match chore {
        Chore::Run { arguments } => {
            // Not through the shell: `er` keeps the caller's folder, terminal and exit status.
            let status = Command::new(build_er(&shell)?).arg("run").args(arguments).status()?;
            return Ok(ExitCode::from(status.code().map_or(1, |code| code as u8)));
        }
        Chore::Test { package } => test(&shell, package)?,
        Chore::Browser => browser(&shell)?,
        Chore::Docs => {
            let check =
                cmd!(shell, "cargo test --locked --package er-tests --test suite reference::");
            check.env("ER_REWRITE", "1").run()?;
        }
        Chore::Bench { arguments } => {
            cmd!(shell, "cargo bench --locked --package er-benches -- {arguments...}").run()?;
        }
        Chore::Replicate { name, resume } => {
            replicate::rewrite(&shell, &build_er(&shell)?, name.as_deref(), resume)?
        }
        Chore::Rivals => rivals::compare(&shell, &build_er(&shell)?)?,
        Chore::Python => python::check(&shell, &build_er(&shell)?)?,
        Chore::Mpi => mpi::check(&shell)?,
        Chore::Packages => packages::check(&shell)?,
        Chore::Speeds { python: true, .. } => speeds::measure_python(&shell, &build_er(&shell)?)?,
        Chore::Speeds { only, .. } => speeds::measure(&shell, &build_er(&shell)?, &only)?,
        Chore::Limits { only } => limits::check(&shell, &build_er(&shell)?, &only)?,
        Chore::Fuzz { seconds } => fuzz::run(&shell, seconds)?,
        Chore::Gallery { resume } => gallery::rewrite(&shell, &build_er(&shell)?, resume)?,
        Chore::Peers => peers::compare(&shell, &build_er(&shell)?)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn test(shell: &Shell, package: Option<String>) -> Result<()> {
    // `er-py` needs Python, so `cargo xtask python` checks it.
    let scope = package
        .map_or("--workspace --exclude=er-py".to_owned(), |name| format!("--package={name}"));
    let scope = &scope.split(' ').collect::<Vec<_>>();
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --locked {scope...} --all-targets -- --deny warnings").run()?;
    cmd!(shell, "cargo test --locked {scope...}").run()?;
    cmd!(shell, "cargo doc --locked {scope...} --no-deps")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    Ok(())
}

fn browser(shell: &Shell) -> Result<()> {
    let er = build_er(shell)?;
    shell.change_dir("crates/er-report/page");
    cmd!(shell, "npm ci --no-audit --no-fund").run()?;
    cmd!(shell, "npm run lint").run()?;
    Ok(cmd!(shell, "npm test").env("ER", er).run()?)
}

/// Builds the release binary, and returns its path.
fn build_er(shell: &Shell) -> Result<PathBuf> {
    build(shell, &["--locked", "--release", "--package=er-cli"])
}

/// The same, with these `options` to cargo.
fn build(shell: &Shell, options: &[&str]) -> Result<PathBuf> {
    let build = cmd!(shell, "cargo build {options...} --message-format=json-render-diagnostics");
    // Through `Command`, so that cargo's progress shows while its messages are captured.
    let output = Command::from(build).stderr(std::process::Stdio::inherit()).output()?;
    anyhow::ensure!(output.status.success(), "er did not build");
    let executable = |line: &str| {
        Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into())
    };
    String::from_utf8(output.stdout)?
        .lines()
        .rev()
        .find_map(executable)
        .context("cargo named no executable")
}
