//! The zeta core, which classifies images.

mod activation;
pub mod activation_buffer;
pub mod belief_buffer;
mod block;
mod buffering;
mod class_score;
pub mod column_memory;
pub mod control;
pub(crate) mod core;
pub mod energy_buffer;
pub mod frame_buffer;
pub mod grouping;
pub mod lodging;
pub mod packets;
pub mod pcg;
pub mod pcw;
pub mod registers;
mod sizes;
mod state;
pub mod tam;
pub mod timing;
pub mod top_columns;
pub mod window;

pub use block::Block;
pub use buffering::Buffering;
pub use sizes::Sizes;
