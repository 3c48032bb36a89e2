//! What a regression draws at random: configs, streams, states, and the host's conduct.

mod config;
mod host;
mod region;
mod state;
mod stream;

pub(crate) use config::config;
