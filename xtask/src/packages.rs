//! The crates as `cargo package` leaves them, used from outside the workspace.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const STANDALONE: [&str; 5] = ["er-physics", "er-neuro", "er-rules", "er-evo", "er-rl"];
const UNPUBLISHED: [&str; 5] = [
    "--exclude=er-fuzz",
    "--exclude=er-py",
    "--exclude=er-tests",
    "--exclude=er-benches",
    "--exclude=xtask",
];

pub fn check(shell: &Shell) -> Result<()> {
    let (target, scratch) = (shell.current_dir().join("target/packages"), shell.create_temp_dir()?);
    shell.set_var("CARGO_TARGET_DIR", &target);
    cmd!(shell, "cargo package --locked --workspace {UNPUBLISHED...} --no-verify --allow-dirty")
        .run()?;
    shell.change_dir(scratch.path());
    let mut patches = "[patch.crates-io]\n".to_owned();
    for file in shell.read_dir(target.join("package"))? {
        let file_name = file.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file_name.strip_suffix(&format!("-{VERSION}.crate")) {
            cmd!(shell, "tar -xmzf {file}").quiet().run()?;
            patches += &format!("{name}.path = '{name}-{VERSION}'\n");
        }
    }
    shell.write_file(".cargo/config.toml", patches)?;

    for name in STANDALONE {
        let readme = shell.read_file(format!("{name}-{VERSION}/README.md"))?;
        let _inside = shell.push_dir(shell.create_dir(format!("uses-{name}"))?);
        let manifest = format!(
            "package = {{ name = 'user', edition = '2024' }}\ndependencies.{name} = '{VERSION}'\n"
        );
        shell.write_file("Cargo.toml", manifest)?;
        shell.write_file("src/main.rs", examples(&readme))?;
        cmd!(shell, "cargo run --quiet").ignore_stdout().run()?;
        let has_rapier = cmd!(shell, "cargo tree --quiet").read()?.contains("rapier2d");
        ensure!(
            has_rapier == (name == "er-physics"),
            "only er-physics should bring rapier, but see {name}"
        );
    }

    cmd!(shell, "cargo install --quiet --debug --path er-cli-{VERSION} --root .").run()?;
    let er = shell.current_dir().join("bin/er");
    shell.change_dir(shell.create_dir("empty")?);
    // With no optimisation, it has time only for a taste.
    let taste = [
        "--set=budget=1",
        "--set=search={population=4,populations=1,trials=1}",
        "--set=trial.steps=5",
    ];
    Ok(cmd!(
        shell,
        "{er} run garbage-collector {taste...} --set=finals.trials=1 --set=test.trials=1"
    )
    .run()?)
}

/// A program that runs each example of a `readme`.
fn examples(readme: &str) -> String {
    let blocks = readme.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next());
    let shown = |block: &str| {
        block.lines().filter(|line| !line.starts_with("# ")).collect::<Vec<_>>().join("\n")
    };
    let body: String = blocks.map(|block| format!("{{\n{}\n}}\n", shown(block))).collect();
    format!("fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{body}Ok(())\n}}\n")
}
