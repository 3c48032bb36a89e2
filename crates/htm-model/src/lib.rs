//! Integer reference models of the cores, and their saved state.
//!
//! The hardware must equal these models bit for bit. Results are the same on any CPU and with any
//! number of threads. `docs/zeta.md` and `docs/cla.md` state the algorithms.
//!
//! ```
//! use htm_config::Config;
//! use htm_model::ZetaModel;
//!
//! let config = Config::preset("tiny")?.zeta()?.clone();
//! let upright: Vec<u8> = (0..256).map(|i| if i % 16 == 8 { 255 } else { 0 }).collect();
//! let flat: Vec<u8> = (0..256).map(|i| if i / 16 == 8 { 255 } else { 0 }).collect();
//!
//! let mut model = ZetaModel::new(&config)?;
//! model.train(&[&upright, &flat], &[0u8, 1], |_| {})?;
//! assert_eq!(model.classify(&flat)?.class, 1);
//! # anyhow::Ok(())
//! ```

pub mod cla;
mod file;
mod lanes;
pub mod normalizer;
mod table;
pub mod zeta;

pub use cla::ClaModel;
pub use file::ModelFile;
pub use table::Table;
pub use zeta::{Classification, Phase, Progress, TrainingStats, ZetaModel};
