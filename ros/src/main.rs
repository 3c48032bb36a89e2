//! A ROS 2 node that predicts a stream of values and flags its anomalies. See `docs/ros.md`.

mod forecaster;
mod messages;
mod node;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use htm_config::Config;
use htm_model::{ClaModel, ModelFile};
use htm_stream::{Scaling, Span};

use crate::forecaster::Forecaster;

/// A ROS 2 node that predicts a stream of values and flags its anomalies.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A cla preset, or a JSON file.
    #[arg(required_unless_present = "resume", conflicts_with = "resume")]
    config: Option<PathBuf>,
    /// Changes a key of the config.
    #[arg(long, value_name = "KEY=VALUE", conflicts_with = "resume")]
    set: Vec<String>,
    /// The range of the first field's values.
    #[arg(long, value_name = "LO..HI", allow_hyphen_values = true)]
    range: Option<Span>,
    /// Goes on from a model that this node or `htmgen stream` saved.
    #[arg(long, value_name = "MODEL")]
    resume: Option<PathBuf>,
    /// Saves the model on Ctrl-C or SIGTERM.
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    #[command(flatten)]
    wiring: node::Wiring,
}

impl Arguments {
    fn forecaster(&self) -> Result<Forecaster> {
        let (model, mut scaling) = if let Some(path) = &self.resume {
            let file = ModelFile::load(path)?;
            (file.cla()?, Scaling::resume(&file)?)
        } else {
            let config = Config::load(self.config.as_ref().context("name a config")?, &self.set)?;
            (ClaModel::new(config.cla()?)?, Scaling::new(config.cla()?))
        };
        if let Some(range) = self.range {
            scaling.choose_range(None, range)?;
        }
        Forecaster::new(model, scaling)
    }

    fn run(&self) -> Result<()> {
        let mut forecaster = self.forecaster()?;
        self.save.as_deref().map(ModelFile::check_destination).transpose()?;
        // What was learned is kept even if the network fails.
        let served = node::serve(&self.wiring, &mut forecaster);
        if let Some(path) =
            self.save.as_ref().filter(|_| served.is_ok() || forecaster.has_learned())
        {
            forecaster.saved().save(path)?;
        }
        served
    }
}

fn main() -> ExitCode {
    let Err(error) = Arguments::parse().run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(2)
}
