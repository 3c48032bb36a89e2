//! What a regression draws at random: configs, streams, states, and the host's conduct.

mod config;

pub(crate) use config::config;
