//! The arguments that several commands share, and what they resolve to.

mod config;
mod data;
mod engine;

pub use config::{ConfigArgs, VariantArgs};
pub use data::{Sets, TestArgs, TestSet, TrainingArgs};
pub use engine::{EngineArgs, Rtl, build_core, expected_cycles};
