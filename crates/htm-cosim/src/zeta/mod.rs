//! The zeta core's protocol: its driver, and the checks against its model.

mod answer;
mod cosim;
mod driver;
pub(crate) mod random;
mod schedule;
mod scoreboard;

pub use answer::Answer;
pub use cosim::{check, cosim};
pub use driver::{Driver, Inference, Training};
pub use scoreboard::{Flaw, Scoreboard};
