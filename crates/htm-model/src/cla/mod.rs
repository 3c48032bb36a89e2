//! The streaming core of `docs/cla.md` and `docs/region.md`.
//!
//! ```
//! use htm_config::Config;
//! use htm_model::cla::{ClaModel, Input};
//!
//! let mut model = ClaModel::new(Config::preset("cla")?.cla()?)?;
//! let mut anomalies = Vec::new();
//! for value in [0, 20_000, 40_000, 60_000].into_iter().cycle().take(100) {
//!     anomalies.push(model.step(&Input::words(&[value, 0]))?.anomaly());
//! }
//! assert_eq!((anomalies[0], anomalies[99]), (1.0, 0.0));
//! # anyhow::Ok(())
//! ```

mod activity;
mod anomaly;
mod boost;
mod classifier;
mod encoder;
mod gate;
mod history;
mod inhibition;
mod layer;
mod memory;
mod model;
mod pooler;
mod predictor;
mod random;
mod segments;
mod step;
mod weights;

pub use model::ClaModel;
pub use step::{ActiveColumn, Classified, Input, Output, Value};
