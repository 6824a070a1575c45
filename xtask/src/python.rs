//! The project's Python, in virtual environments of its own.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

/// The interpreter of the environment with this `name`, once it has these `packages`.
pub fn environment(shell: &Shell, name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = shell.current_dir().join(Path::new("target/python").join(name));
    let python = folder.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
    cmd!(shell, "python3 -m venv {folder}").run()?;
    cmd!(shell, "{python} -m pip install --quiet {packages...}").run()?;
    Ok(python)
}

pub fn check(shell: &Shell, er: &Path) -> Result<()> {
    let tools = ["ruff", "mypy", "pytest", "cma", "ribs", "onnx", "onnxruntime", "./crates/er-py"];
    let python = environment(shell, "checks", &tools)?;
    cmd!(shell, "cargo clippy --locked --package er-py -- --deny warnings").run()?;
    cmd!(shell, "{python} -m ruff check --no-cache .").run()?;
    cmd!(shell, "{python} -m ruff format --no-cache --check benches crates/er-py").run()?;
    let sources = ["benches", "crates/er-py/python/er", "crates/er-py/examples"];
    cmd!(shell, "{python} -m mypy --cache-dir target/python/mypy --strict --ignore-missing-imports {sources...}").run()?;
    Ok(cmd!(shell, "{python} -m pytest -q -p no:cacheprovider crates/er-py/tests")
        .env("ER", er)
        .run()?)
}
