//! The cla core's protocol: its driver, and the checks against its model.

pub(crate) mod random;
mod runner;

pub use htm_model::cla::{Input, Output, Value};
pub use runner::Runner;
