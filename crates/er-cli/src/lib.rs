//! The `er` command: arguments, progress and messages. The work is done by `er-lab`.

mod arguments;
mod cluster;
mod commands;
mod failure;
mod progress;
mod reporter;
mod signals;
mod wording;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::arguments::Arguments;
use crate::failure::Failure;

/// Carries out the command line of this process.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let result = commands::carry_out(&arguments).and_then(|output| {
        if output.json.is_null() {
            return Ok(ExitCode::SUCCESS);
        }
        let text = if arguments.json { format!("{:#}", output.json) } else { output.text };
        match writeln!(std::io::stdout(), "{text}") {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(Failure::other(error))
            }
            _ => Ok(if output.is_failure { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
        }
    });
    result.unwrap_or_else(|failure| failure.report(arguments.json))
}
