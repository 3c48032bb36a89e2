//! The cla core's protocol: its driver, and the checks against its model.

mod cosim;
mod driver;
mod family;
pub(crate) mod random;
mod runner;
mod scoreboard;

pub use cosim::{check, cosim};
pub use htm_model::cla::{Input, Output, Value};
pub use runner::Runner;

pub use crate::host::Flaw;

/// The host of a running cla core.
pub type Driver = crate::host::Driver<htm_config::ClaConfig>;
/// A cla core, and what it should be like.
pub type Scoreboard = crate::host::Scoreboard<htm_config::ClaConfig>;

const RUN: u32 = htm_blocks::cla::registers::Phase::Run as u32;
