//! Experiments that use the streaming core as a building block. `docs/experiments.md` has their
//! results. The generator does not depend on this crate.
//!
//! An experiment is a function in [`studies`] from [`Options`] to [`Findings`], and an example
//! that hands it to [`run`]. It reaches a core only as a [`Subject`], so it runs on every engine.

pub mod agent;
mod findings;
pub mod l_index;
mod options;
pub mod studies;
mod subject;

pub use findings::{Findings, run};
pub use options::{Options, built_in_config};
pub use subject::{Engine, Subject, Work};
