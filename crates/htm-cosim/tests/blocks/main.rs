//! Each hardware block alone, in the simulator, against its part of the model; and the latencies
//! that the blocks declare against the ones that they have.

mod bench;
mod cla_timing;
mod column_memory;
mod control;
mod linear_top;
mod nearest_top;
mod normalizer;
mod pcg;
mod pcw;
mod probability;
mod tam;
mod timing;
mod top_columns;
mod window;
mod zigzag;
