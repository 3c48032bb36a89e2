//! Which core a command is about.

use std::path::PathBuf;

use anyhow::Result;
use htm_blocks::Variant;
use htm_config::Config;

#[derive(clap::Args)]
pub struct ConfigArgs {
    /// A preset's name, or a JSON file
    config: PathBuf,
    /// Override a key of the config, as in top.epochs=3; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl ConfigArgs {
    pub fn load(&self) -> Result<Config> {
        Config::load(&self.config, &self.set)
    }
}

#[derive(clap::Args)]
pub struct VariantArgs {
    /// Leave out the learning hardware
    #[arg(long)]
    inference_only: bool,
}

impl VariantArgs {
    pub fn get(&self) -> Variant {
        if self.inference_only { Variant::InferenceOnly } else { Variant::Learning }
    }
}
