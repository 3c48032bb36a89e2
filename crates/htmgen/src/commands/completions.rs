//! `htmgen completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;
use crate::output::Outcome;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "htmgen", &mut script);
    let script = String::from_utf8(script)?;
    let mut outcome = Outcome::default();
    outcome.line(script.trim_end());
    outcome.set("script", script);
    Ok(outcome)
}
