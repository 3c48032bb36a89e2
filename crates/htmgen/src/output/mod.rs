//! What a command leaves: its result on stdout, progress on stderr, and files.

mod file;
mod meter;
mod outcome;
pub mod predictions;
mod score;

use std::fmt::Display;
use std::io::{self, Write};

pub use file::{Kind, OutputFile};
pub use meter::Meter;
pub use outcome::{Outcome, table};
pub use score::{report_accuracy, report_counts};

/// A line on stderr. Unlike `eprintln!`, it survives a closed pipe.
pub fn note(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}
