//! Runs a generated core over its buses, and holds it to the reference model.
//!
//! | To | Use |
//! |---|---|
//! | Compile a config for the simulator, Verilator or both | [`Core::build`] |
//! | Train and classify in RTL alone | [`zeta::Driver`] |
//! | Step a streaming core on any engine, or its model | [`cla::Runner`] |
//! | Compare the engines with each other and with the model | [`zeta::cosim`], [`cla::cosim`] |
//! | Do so with stimuli of your own | [`zeta::check`], [`cla::check`] |
//! | Do so on random configs and stimuli | [`regress::Regression`] |
//!
//! A core that misbehaves is a [`Mismatch`]. The checks return it in their report; the driver
//! returns it as an error, which `anyhow::Error::is::<Mismatch>` tells from bad input.
//!
//! ```
//! use htm_config::Config;
//! use htm_cosim::zeta::Driver;
//! use htm_cosim::{BuildOptions, Core, RunOptions};
//!
//! let core = Core::build(&Config::preset("tiny")?, &BuildOptions::default())?;
//! let upright: Vec<u8> = (0..256).map(|i| if i % 16 == 8 { 255 } else { 0 }).collect();
//! let flat: Vec<u8> = (0..256).map(|i| if i / 16 == 8 { 255 } else { 0 }).collect();
//!
//! let mut driver = Driver::new(&core, &RunOptions::default())?;
//! driver.train(&[&upright, &flat], &[0u8, 1], |_| {})?;
//! assert_eq!(driver.classify(&[&flat], |_| {})?.answers[0].class, 1);
//! driver.finish()?;
//! # anyhow::Ok(())
//! ```

pub mod axi;
mod build;
pub mod cla;
pub mod engine;
pub mod host;
mod mismatch;
mod random;
pub mod regress;
mod replay;
pub mod zeta;

pub use build::{BuildOptions, Core, EngineKind, RunOptions};
pub use htm_blocks::Variant;
pub use mismatch::{Fault, Mismatch, Place};
pub use netlist_sim::{Coverage, Simulator};
pub use replay::Report;
pub use verilator_sys::Profile;

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress<'a> {
    /// The phase that takes the images or steps now.
    pub phase: &'a str,
    /// Those presented so far, over all phases.
    pub done: usize,
    /// Those to present, over all phases.
    pub total: usize,
}
