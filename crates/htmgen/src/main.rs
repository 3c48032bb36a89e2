//! The `htmgen` command line: arguments and printing. `docs/cli.md` is its manual.

mod args;
mod commands;
mod output;
mod testing;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use htm_cosim::Mismatch;

use crate::commands::Command;

const CHECK_FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;

/// Generates, co-simulates and budgets Hierarchical Temporal Memory accelerators.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit codes: 0 success, 1 a check failed, 2 bad input or a missing tool."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true, display_order = 900)]
    json: bool,
}

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        output::note(format_args!("error: {error:#}"));
        if error.is::<Mismatch>() { CHECK_FAILED } else { BAD_INPUT }.into()
    })
}

fn run(cli: Cli) -> Result<ExitCode> {
    let outcome = cli.command.run()?;
    let mut stdout = io::stdout().lock();
    match stdout.write_all(outcome.render(cli.json).as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
        written => written.context("cannot print the result")?,
    }
    Ok(if outcome.failed { CHECK_FAILED.into() } else { ExitCode::SUCCESS })
}
