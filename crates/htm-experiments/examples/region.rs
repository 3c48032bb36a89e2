//! Measures what each layer of a region does.

use std::process::ExitCode;

use clap::Parser;
use htm_experiments::studies::region::Study;
use htm_experiments::{Options, run};

/// Measures what each layer of a region does, beside cores that lack that part.
#[derive(Parser)]
struct Arguments {
    /// What to measure.
    study: Study,
    /// Runs only the first core of the table.
    #[arg(long)]
    no_controls: bool,
    #[command(flatten)]
    options: Options,
}

fn main() -> ExitCode {
    let Arguments { study, no_controls, options } = Arguments::parse();
    run(&options, |options| study.run(options, !no_controls))
}
