//! The core's cycle counts, composed from the latencies that its blocks declare.
//!
//! A step's cycles run from its first beat in until the core can take the next, with a source that
//! never idles and a sink that never stalls. They depend on what the pool holds.

use super::packets::{ResultLayout, StepLayout};
use super::*;

/// Bounds on the cycles of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepCycles {
    /// No step is faster.
    pub least: u64,
    /// No step is faster once the pool is full.
    pub full_pool: u64,
    /// A step of a stream that has been learned: the pool is full, learning is on, and each active
    /// column was predicted by one segment.
    pub typical: u64,
    /// No step is slower: here every segment is active and grows, and every count is halved.
    pub most: u64,
}

impl StepCycles {
    /// For a core of these sizes.
    pub fn new(sizes: &Sizes) -> StepCycles {
        let (config, layer) = (sizes.config, &sizes.layer);
        let (ranks, segments) = (layer.ranks(), layer.memory.segments);
        let fixed = StepLayout::new(config).beats + sequencer::CYCLES;
        let answering = ResultLayout::new(config).beats;
        let (predicting, classifying) = (predictor::cycles(sizes), classifier::cycles(sizes));
        let recording = features::recording_cycles(sizes);
        let encoding = encoder::cycles(sizes, |_| 1);

        let reading = recording + predicting.0 + classifying.0 + answering;
        let quickest = |words| fixed + settling(layer, encoding.0, words) + reading;

        let job = updater::JOB_CYCLES + updater::visits(layer);
        let sorting = matches::LATENCY + memory::MATCH_LATENCY + segments * job;
        let readouts = (recording + predicting.1 + classifying.1).max(anomaly::most_cycles(sizes));
        let growing = ranks * (job + (pool::MOST_SEARCH_CYCLES + 2).max(job)) + 2 * job;
        let ending = (readouts + answering).max(growing).max(boost::halving_cycles(layer));
        let most = fixed + settling(layer, encoding.1, layer.segment_words()) + sorting + ending;
        let confirming = sorting - segments * job + ranks * updater::JOB_CYCLES;
        let usual = (recording + predicting.1 + classifying.1).max(anomaly::usual_cycles(sizes));
        let settled = fixed + settling(layer, encoding.1, layer.segment_words());
        StepCycles {
            typical: (settled + confirming + usual + answering) as u64,
            least: quickest(1) as u64,
            full_pool: quickest(layer.segment_words()) as u64,
            most: most as u64,
        }
    }
}

/// Cycles from `step_start` to `activity_settled`, both included, if no segment matches. The pooler
/// and the scan of `words` words work side by side.
fn settling(layer: &LayerSizes, encoding: usize, words: usize) -> usize {
    let overlaps = pooler::latency(layer) + layer.column_words() - 1;
    let chosen =
        history::LATENCY + encoding + overlaps + boost::latency(layer) + inhibition::latency(layer);
    chosen.max(1 + words + segments::LATENCY) + 3
}

/// The cycles that clearing takes, after reset or on request.
pub fn clear_cycles(sizes: &Sizes) -> u64 {
    control::clear_cycles(sizes) as u64
}
