//! Scores, and the search for the best designs. `docs/explore.md` describes the search.
//!
//! ```
//! use htm_budget::{Options, Tech};
//! use htm_config::Config;
//! use htm_eval::{Explorer, Goals, Space};
//!
//! let base = Config::preset("tiny")?;
//! let space = Space { columns: vec![16], groups: vec![4], top_columns: vec![16, 64] };
//! let (train, validation) = htm_data::Sdigit::new(16, 16, 10).train(100, 1)?.holdout(0.2, 1)?;
//! let (tech, options) = (Tech::load("sg13g2")?, Options::default());
//! let explorer = Explorer::new(&base, &space, &tech, options, Goals::default())?;
//! let search = explorer.run(&train, &validation, &|_, _, _| {})?;
//! assert!(!search.front.is_empty());
//! # anyhow::Ok(())
//! ```

mod confusion;
mod explorer;
mod goals;
pub mod nab;
mod parallelism;
mod search;
mod space;
mod swarm;

pub use confusion::{Confusion, train};
pub use explorer::{Explorer, in_parallel};
pub use goals::{Figure, Goals, Limit, Miss, Unit};
pub use parallelism::Parallelism;
pub use search::{Point, SEARCH_MARK, SEARCH_VERSION, Search};
pub use space::{Candidate, Capacity, MAX_CAPACITIES, Space};
pub use swarm::{Knob, Swarm, Trial, with_time_fields};
