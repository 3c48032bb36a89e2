//! Small cores, trained models, and running tools in a folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use htm_config::Config;
use htm_data::{Dataset, Sdigit};
use htm_export::{Options, Package, Variant};
use htm_model::{ModelFile, ZetaModel};
use tempfile::TempDir;

/// A core whose beats divide neither an image nor a result, and are no whole number of words.
pub fn small(changes: &[&str]) -> Result<Config> {
    load("small.json", changes)
}

/// Two levels, with the thesis's kinds of node and top.
pub fn with_levels(changes: &[&str]) -> Result<Config> {
    load("levels.json", changes)
}

fn load(name: &str, changes: &[&str]) -> Result<Config> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/package").join(name);
    Config::load(file, &changes.iter().map(|&change| change.to_owned()).collect::<Vec<_>>())
}

pub fn digits(config: &Config, count: usize, seed: u64) -> Result<Dataset> {
    let zeta = config.zeta()?;
    Sdigit::new(zeta.image.width, zeta.image.height, zeta.classes).train(count, seed)
}

pub fn trained_on(config: &Config, data: &Dataset) -> Result<ModelFile> {
    let zeta = config.zeta()?;
    let mut model = ZetaModel::new(zeta)?;
    model.train(&data.images().collect::<Vec<_>>(), data.labels()?, |_| {})?;
    Ok(ModelFile {
        config: config.clone(),
        class_names: data.class_names().to_vec(),
        pixel_range: Some((-1.0, 1.0)),
        mean_pixel: None,
        stream: None,
        tables: model.tables(),
    })
}

pub fn trained(config: &Config) -> Result<ModelFile> {
    trained_on(config, &digits(config, 12, 1)?)
}

pub fn options(variant: Variant, model: Option<&ModelFile>) -> Options<'_> {
    Options { variant, block: None, model }
}

/// A temporary folder with spaces in its path.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Result<Folder> {
        Ok(Folder(tempfile::Builder::new().prefix("my chip ").tempdir()?))
    }

    pub fn with(config: &Config, options: &Options) -> Result<Folder> {
        let folder = Folder::new()?;
        folder.generate(config, options)?;
        Ok(folder)
    }

    pub fn generate(&self, config: &Config, options: &Options) -> Result<Package> {
        let package = Package::new(config, options)?;
        package.write(self.0.path())?;
        Ok(package)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn read(&self, file: &str) -> Result<String> {
        fs::read_to_string(self.path(file)).context(file.to_owned())
    }

    pub fn write(&self, file: &str, text: impl AsRef<[u8]>) -> Result<()> {
        Ok(fs::write(self.path(file), text)?)
    }

    /// Replaces text that must be there.
    pub fn edit(&self, file: &str, old: &str, new: &str) -> Result<()> {
        let text = self.read(file)?;
        ensure!(text.contains(old), "{file} lacks `{old}`");
        self.write(file, text.replace(old, new))
    }

    /// A program and its arguments, which spaces separate, to be run in the folder.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(self.0.path());
        command
    }

    /// Whether the command succeeded, and all that it printed.
    pub fn attempt(&self, line: &str) -> Result<(bool, String)> {
        let output = self.command(line).output().with_context(|| format!("cannot run {line}"))?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into();
        Ok((output.status.success(), printed))
    }

    pub fn run(&self, line: &str) -> Result<String> {
        let (succeeded, printed) = self.attempt(line)?;
        ensure!(succeeded, "{line} failed:\n{printed}");
        Ok(printed)
    }

    /// Runs a command that must not even warn.
    pub fn run_silently(&self, line: &str) -> Result<()> {
        let printed = self.run(line)?;
        ensure!(printed.is_empty(), "{line} warned:\n{printed}");
        Ok(())
    }
}

pub const STRICT_C: &str = "cc -std=c99 -O1 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror";
