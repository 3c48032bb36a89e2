//! The cla core, which predicts a stream and flags its anomalies. `docs/cla-hardware.md` gives
//! its structure. Each block's file opens with its ports and its latency.

mod activity;
mod anomaly;
mod answer;
mod assist;
pub(crate) mod block;
mod boost;
mod classifier;
mod clear;
mod control;
pub(crate) mod core;
mod encoder;
mod features;
mod feed;
mod gate;
mod history;
mod inhibition;
mod layer;
mod matches;
mod memory;
pub mod packets;
mod persistence;
mod pool;
mod pooler;
mod predictor;
mod random;
mod receiver;
pub mod registers;
mod segments;
mod sequencer;
mod sizes;
mod state;
mod strength;
pub mod timing;
mod updater;

pub use block::in_any_layer;
pub use sizes::{LayerSizes, Sizes};
