//! An agent whose model of the world is a streaming core, and the agents it is compared with.
//!
//! ```
//! use htm_experiments::agent::{CoreModel, Gps, Grid, Outcome, Planner, drives, episode};
//! use htm_experiments::{Engine, Subject, built_in_config};
//!
//! let mut world = Grid::parse("A..#\n.#..\n...a", 1)?;
//! let core = Subject::new(&built_in_config("agent")?, Engine::Model)?;
//! let mut agent = Planner::new(CoreModel::new(core)?, drives::seeker(), 1);
//! for _ in 0..5 {
//!     episode(&mut world, &Gps, &mut agent, 200)?;
//! }
//! let last = episode(&mut world, &Gps, &mut agent, 200)?;
//! assert_eq!((last.outcome, last.steps()), (Outcome::Success, 5));
//! # anyhow::Ok(())
//! ```

mod baselines;
mod core_model;
pub mod drives;
mod grid;
mod mirror;
mod planner;
mod table_model;
mod world;

pub use baselines::{QLearning, QSettings, RandomWalk};
pub use core_model::CoreModel;
pub use drives::{Prospect, Utility};
pub use grid::{Gps, Grid};
pub use mirror::Mirror;
pub use planner::{Planner, WorldModel};
pub use table_model::TableModel;
pub use world::{Action, Agent, Episode, Outcome, Percept, Place, Senses, Thing, World, episode};
