//! The arguments that several commands share, and what they resolve to.

mod budget;
mod config;
mod data;
mod engine;
mod samples;
mod series;
mod source;

use std::path::{PathBuf, is_separator};

use clap::builder::{PathBufValueParser, TypedValueParser};

pub use budget::{LimitArgs, TechArgs};
pub use config::{ConfigArgs, VariantArgs};
pub use data::{Sets, TestArgs, TrainingArgs, ValidationArgs};
pub use engine::{EngineArgs, Rtl, build_core, expected_cycles, expected_step_cycles};
pub use series::{Origin, SeriesArgs};
pub use source::TestSet;

/// Parses the path of a file to write. `out/` would only fail once the run is over.
pub fn file_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.to_string_lossy().ends_with(is_separator) {
        true => Err("this names a folder; add a file name"),
        false => Ok(path),
    })
}
