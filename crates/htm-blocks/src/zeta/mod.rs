//! The zeta core, which classifies images.

mod activation;
pub mod activation_buffer;
pub mod belief_buffer;
mod block;
mod buffering;
pub mod child_window;
pub mod class_counts;
mod class_score;
pub mod column_memory;
pub mod control;
pub(crate) mod core;
mod distance;
pub mod energy_buffer;
pub mod frame_buffer;
pub mod grouping;
pub mod lodging;
mod moves;
pub mod nearest_columns;
pub mod nodes;
pub mod packets;
pub mod pcg;
mod pcg_learner;
pub mod pcw;
mod probability;
pub mod registers;
mod sizes;
mod state;
pub mod tam;
pub mod timing;
pub mod top_columns;
mod top_sizes;
mod turns;
pub mod window;

pub use block::{Block, in_any_node};
pub use buffering::Buffering;
pub use sizes::Sizes;
