//! What a regression draws at random: configs, images, learned states, and the host's conduct.

mod config;
mod data;
mod host;
mod kinds;

pub(crate) use config::config;
