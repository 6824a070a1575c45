//! The `er` binary, for the tests to run.

fn main() -> std::process::ExitCode {
    er_cli::main()
}
