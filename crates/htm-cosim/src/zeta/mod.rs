//! The zeta core's protocol: its driver, and the checks against its model.

mod answer;
mod cosim;
mod driver;
mod family;
pub(crate) mod random;
mod schedule;
mod scoreboard;

pub use answer::Answer;
pub use cosim::{check, cosim};
pub use driver::{Inference, Training};

pub use crate::host::Flaw;

/// The host of a running zeta core.
pub type Driver = crate::host::Driver<htm_config::ZetaConfig>;
/// A zeta core, and what it should be like.
pub type Scoreboard = crate::host::Scoreboard<htm_config::ZetaConfig>;
