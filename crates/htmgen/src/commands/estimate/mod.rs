//! `htmgen estimate`.

mod energy;
mod text;

use std::path::PathBuf;

use anyhow::Result;
use htm_budget::{Options, estimate};
use serde_json::to_value;

use crate::args::{ConfigArgs, LimitArgs, TechArgs, TestArgs};
use crate::output::Outcome;

#[derive(clap::Args)]
#[command(
    mut_arg("data", |data| data.requires("model")),
    mut_arg("limit", |limit| limit.requires("model"))
)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    tech: TechArgs,
    /// The size of the training set, for the bound on training cycles
    #[arg(long, value_name = "N", default_value_t = Options::default().training_patterns as u32)]
    patterns: u32,
    /// Add the energy of an inference or a step, by simulating this trained model on --data
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    data: TestArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (config, (tech, options)) = (args.config.load()?, args.tech.load()?);
    let options = Options { training_patterns: args.patterns as usize, ..options };
    let estimate = estimate(&config, &tech, &options)?;
    let exceeded = args.limits.get().exceeded(&estimate)?;

    let mut outcome = Outcome::default();
    text::report(&estimate, &mut outcome);
    outcome.set_all(to_value(&estimate)?);
    if let Some(model) = &args.model {
        energy::report(&config, &tech, &options, model, &args.data, &mut outcome)?;
    }
    exceeded.iter().for_each(|excess| outcome.row("EXCEEDED", excess));
    outcome.failed = !exceeded.is_empty();
    outcome.set("exceeded", exceeded);
    Ok(outcome)
}
