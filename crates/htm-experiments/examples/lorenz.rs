//! Predicts the Lorenz system, beside persistence and nearest neighbour.

use std::process::ExitCode;

use clap::Parser;
use htm_experiments::studies::lorenz::{Length, study};
use htm_experiments::{Options, run};

/// Predicts the Lorenz system, beside persistence and nearest neighbour.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    length: Length,
}

fn main() -> ExitCode {
    let Arguments { options, length } = Arguments::parse();
    run(&options, |options| study(options, length))
}
