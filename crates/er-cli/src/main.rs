//! The `er` binary.

fn main() -> std::process::ExitCode {
    er_cli::main()
}
