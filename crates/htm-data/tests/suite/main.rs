//! Tests through the public interface, on files made here.

mod formats;
mod garbage;
mod guesses;
mod numpy;
mod pictures;
mod refusals;
mod samples;
mod sdigit;
mod series;
mod signals;
mod splits;
