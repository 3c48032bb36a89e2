//! The experiments, each on a few seeds.

mod agent;
mod coupling;
mod studies;
