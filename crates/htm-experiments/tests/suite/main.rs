//! The experiments, each on a few seeds.

mod agent;
mod coupling;
mod region;
mod studies;
