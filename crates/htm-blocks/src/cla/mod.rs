//! The cla core, which predicts a stream and flags its anomalies. `docs/cla-hardware.md` gives
//! its structure.

#![expect(dead_code, reason = "the blocks follow")]

pub mod packets;
pub mod registers;
mod sizes;
mod state;
pub mod timing;

pub use sizes::{LayerSizes, Sizes};
