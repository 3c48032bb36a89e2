//! The Numenta Anomaly Benchmark: its folder, its score and its result files.

mod corpus;
mod score;

pub use corpus::{Benchmark, Corpus, Labelled, RESULTS_HEADER, Verdict};
pub use score::{Detections, PROFILES, Profile, Tally, best_threshold};
