//! Verilog files.

use std::fs;
use std::path::Path;

use crate::error::At;
use crate::{Error, Result};

/// One Verilog file, or a `.vlt` file of settings for Verilator. A build sees only the sources it is
/// given, so list included files too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Its file name, without folders, as messages and `` `include `` spell it.
    pub name: String,
    /// Its contents.
    pub text: Vec<u8>,
}

impl Source {
    /// A file held in memory.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Source {
        Source { name: name.into(), text: text.into() }
    }

    /// Reads a file.
    pub fn read(path: &Path) -> Result<Source> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Source::new(name, fs::read(path).at(path)?))
    }
}

/// Writes the sources into `dir`, and gives the arguments that name them from there.
pub(crate) fn write_all(sources: &[Source], dir: &Path) -> Result<Vec<String>> {
    let mut arguments = Vec::new();
    for Source { name, text } in sources {
        let path = dir.join(name);
        if path.file_name() != Some(name.as_ref()) || path.exists() {
            return Err(Error::Unsupported(format!(
                "each Verilog source needs a file name of its own, without folders: `{name}`"
            )));
        }
        fs::write(&path, text).at(&path)?;
        match name.rsplit('.').next() {
            Some("vh" | "svh") => {}
            // Verilator's configuration applies only to the files after it.
            Some("vlt") => arguments.insert(0, format!("./{name}")),
            _ => arguments.push(format!("./{name}")),
        }
    }
    Ok(arguments)
}
