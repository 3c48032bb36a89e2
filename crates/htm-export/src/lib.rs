//! The generated package of a core: Verilog, and what it takes to use it in a design.
//!
//! `docs/integration.md` describes every file.
//!
//! ```
//! use htm_export::{Options, Package};
//!
//! let package = Package::new(&htm_config::Config::preset("tiny")?, &Options::default())?;
//! assert_eq!(package.top, "tiny_core");
//! let folder = tempfile::tempdir()?;
//! package.write(folder.path())?;
//! assert!(package.verilog.iter().all(|file| folder.path().join(file).is_file()));
//! # anyhow::Ok(())
//! ```

mod cla;
mod compatible;
mod contents;
mod folder;
mod interface;
mod manifest;
mod render;
mod state;
mod structure;
mod vectors;
mod zeta;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use htm_blocks::Variant;
use htm_config::Config;
use htm_model::ModelFile;

pub use compatible::check_model;
pub use folder::{Written, update as update_folder};

/// What to put in a package. The default is a whole core that learns.
#[derive(Clone, Debug)]
pub struct Options<'a> {
    /// Whether the core has its learning hardware.
    pub variant: Variant,
    /// One block alone, in place of the core.
    pub block: Option<String>,
    /// A trained state, which adds memory images and is what the testbench loads.
    pub model: Option<&'a ModelFile>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { variant: Variant::Learning, block: None, model: None }
    }
}

/// The files of a core or a block. The same input always gives the same bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package {
    /// The top module.
    pub top: String,
    /// The paths of the synthesizable files, children first.
    pub verilog: Vec<String>,
    files: Files,
    manifest: String,
}

/// Text by path. A path is relative to the output folder, with `/` between its parts.
type Files = BTreeMap<String, String>;

impl Package {
    /// Makes every file, in memory.
    pub fn new(config: &Config, options: &Options) -> Result<Package> {
        let design = match &options.block {
            Some(block) => htm_blocks::block_design(config, options.variant, block)?,
            None => htm_blocks::core_design(config, options.variant)?,
        };
        if let Some(model) = options.model {
            ensure!(options.block.is_none(), "a model loads into a whole core, not into a block");
            check_model(config, model)?;
        }
        let top = design.full_name(design.top());
        // A block has a folder to itself, so that it can stand beside its core and other blocks.
        let (home, name) = match options.block {
            Some(_) => (format!("{top}/"), top.as_str()),
            None => (String::new(), design.prefix()),
        };
        let modules = netlist_verilog::emit(&design)?;
        let verilog: Vec<_> = modules.iter().map(|module| module.name.clone()).collect();
        let mut files: Files = modules.into_iter().map(|file| (file.name, file.text)).collect();
        files.insert(format!("{name}.config.json"), config.to_json());
        files.insert(format!("{name}.f"), verilog.join("\n") + "\n");
        let facts = contents::facts(config, &design, name, &verilog);
        files.extend(match options.block {
            Some(_) => contents::of_block(name, &facts)?,
            None => contents::of_core(config, options.variant, options.model, &design, facts)?,
        });
        Ok(Package {
            verilog: verilog.iter().map(|path| format!("{home}{path}")).collect(),
            files: files.into_iter().map(|(path, text)| (format!("{home}{path}"), text)).collect(),
            manifest: format!("{home}{name}.manifest.json"),
            top,
        })
    }

    /// The path and text of every file, in order of path.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// Writes the files into `folder`, which is made if it is missing, and removes those of an
    /// earlier run that are no longer wanted.
    ///
    /// Fails, and changes nothing, if that would replace a file that htmgen did not write or that
    /// was edited since. Each file appears whole or not at all.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<Written> {
        let folder = folder.as_ref();
        folder::update(folder, &self.manifest, &self.files)
            .with_context(|| format!("cannot write {} to {}", self.top, folder.display()))
    }
}
