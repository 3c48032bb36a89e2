//! The tests of `htm-eval`.

mod search;
mod stream;
