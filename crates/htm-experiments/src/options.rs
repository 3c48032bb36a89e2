//! What every experiment takes.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::value_parser;
use htm_config::{ClaConfig, Config};

use crate::{Engine, Subject};

/// The options of every example.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// What runs the core. The RTL engines are checked against the model in every step.
    #[arg(long, value_enum, default_value_t)]
    pub engine: Engine,
    /// How many runs to make, each with its own data and its own seed in the core.
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..=1000))]
    pub seeds: u32,
    /// The seed of the first run.
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(..=1_000_000))]
    pub seed: u32,
    /// A preset or a JSON file, in place of the experiment's own config.
    #[arg(long)]
    pub config: Option<PathBuf>,
    /// Changes a key of the config.
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// The folder for the plots.
    #[arg(long, value_name = "DIR", default_value = "out/experiments")]
    pub out: PathBuf,
}

impl Options {
    /// So many runs from seed 1, on the model.
    pub fn with_seeds(seeds: u32) -> Options {
        let (engine, out) = (Engine::Model, PathBuf::new());
        Options { engine, seeds, seed: 1, config: None, set: Vec::new(), out }
    }

    /// The seed of each run.
    pub fn seeds(&self) -> Range<u64> {
        u64::from(self.seed)..u64::from(self.seed) + u64::from(self.seeds)
    }

    /// The user's config or else [`built_in_config`], with the user's changes.
    pub fn config(&self, built_in: &str) -> Result<ClaConfig> {
        load(&self.config.clone().unwrap_or_else(|| path_of(built_in)), &self.set)
    }

    /// A fresh core for the run of this seed.
    pub fn subject(&self, config: &ClaConfig, seed: u64) -> Result<Subject> {
        Subject::new(&ClaConfig { seed: seed.try_into()?, ..config.clone() }, self.engine)
    }
}

/// The config of this name in the crate's `configs` folder, or else the preset.
pub fn built_in_config(name: &str) -> Result<ClaConfig> {
    load(&path_of(name), &[])
}

fn path_of(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("configs/{name}.json"));
    if path.exists() { path } else { name.into() }
}

fn load(path: &Path, overrides: &[String]) -> Result<ClaConfig> {
    Config::load(path, overrides)?.cla().cloned()
}
