//! From the rows of a series to the steps of a cla core, and back to the series' units.
//! `docs/stream.md` has the rules.
//!
//! ```
//! use htm_config::Config;
//! use htm_stream::{Errors, Feed, Scaling, Signal};
//! use htm_model::ClaModel;
//!
//! let config = Config::preset("cla")?.cla()?.clone();
//! let series = Feed::signal(Signal::Sine, 1000, 1, Scaling::new(&config))?.load()?;
//! let (mut model, mut errors) = (ClaModel::new(&config)?, Errors::new(1, 900));
//! for step in &series.steps {
//!     let prediction = model.step(&step.input)?.predictions[0];
//!     errors.add(step.number(), series.scaling.value_of(prediction));
//! }
//! assert!(errors.mean_absolute() < errors.of_persistence());
//! # anyhow::Ok(())
//! ```

mod alarms;
mod errors;
mod feed;
mod hits;
mod scaling;
mod signal;
mod span;
mod step;
mod trace;
mod words;

pub use alarms::{Alarms, HoldOff};
pub use errors::Errors;
pub use feed::{Feed, MAX_LOADED_ROWS, Series, before_holdout};
pub use hits::Hits;
pub use scaling::Scaling;
pub use signal::Signal;
pub use span::{Span, brief, show};
pub use step::{Note, Step, is_orderless};
pub use trace::{Extremes, Moment, Stretch, Trace};
