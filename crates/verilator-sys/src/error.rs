//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a model could not be built or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Verilator or the C++ compiler is not installed.
    #[error(
        "`{tool}` was not found. Install Verilator 5 and a C++ compiler \
         (on Debian or Ubuntu: apt install verilator g++ zlib1g-dev)"
    )]
    MissingTool {
        /// The program that was looked for.
        tool: String,
    },
    /// Verilator or the C++ compiler refused its input.
    #[error("`{tool}` failed:\n{messages}")]
    ToolFailed {
        /// The program.
        tool: String,
        /// Its first messages.
        messages: String,
    },
    /// The sources, their ports or the tools are of a kind that cannot be used.
    #[error("{0}")]
    Unsupported(String),
    /// The top module lacks a port, or has it with another direction or width.
    #[error("module `{top}` {problem}")]
    Port {
        /// The top module.
        top: String,
        /// What differs.
        problem: String,
    },
    /// The design ran `$finish`, `$stop` or `$fatal`, or its logic never settled.
    #[error("the Verilog stopped: {0}")]
    Stopped(String),
    /// The shared object in the cache could not be loaded.
    #[error("cannot load the Verilated model: {0}. Delete its folder to build it again")]
    Load(#[from] libloading::Error),
    /// A file or folder could not be used.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

/// Adds the path to an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }
}
