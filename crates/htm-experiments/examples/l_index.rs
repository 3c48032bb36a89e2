//! Finds which of two series drives the other.

use std::process::ExitCode;

use clap::Parser;
use htm_experiments::studies::coupling::{Analysis, study};
use htm_experiments::{Options, run};

/// Finds which of two series drives the other.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    analysis: Analysis,
}

fn main() -> ExitCode {
    let Arguments { options, analysis } = Arguments::parse();
    run(&options, |options| study(options, &analysis))
}
