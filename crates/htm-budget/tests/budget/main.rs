//! What can be checked without Yosys. `htm-synth`'s tests hold the estimates to it.

mod energy;
mod liberty;
mod logic;
mod packing;
mod tech;
