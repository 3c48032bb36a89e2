//! The core's cycle counts, composed from the latencies that its blocks declare.
//!
//! A step's cycles run from its first beat in to its last beat out, both included, with a source
//! that never idles and a sink that never stalls. The next step's first beat is taken after one
//! more cycle, or when learning has ended; only `most` includes that wait.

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

        // Until the activity is settled, if one segment is active.
        let scan = layer.segment_words() + matches::LATENCY - 1;
        let settled = fixed + settling(layer, encoding.1, scan) + memory::MATCH_LATENCY + 1;
        let readouts =
            |anomaly| (recording + predicting.1 + classifying.1).max(anomaly) + answering;
        let typical =
            settled + (ranks - 1) * updater::JOB_CYCLES + readouts(anomaly::usual_cycles(sizes));

        let job = updater::JOB_CYCLES + updater::visits(layer);
        let growing = ranks * (job + (pool::MOST_SEARCH_CYCLES + 2).max(job)) + 2 * job;
        let ending =
            readouts(anomaly::most_cycles(sizes)).max(growing).max(boost::halving_cycles(layer));
        StepCycles {
            least: quickest(1) as u64,
            full_pool: quickest(layer.segment_words()) as u64,
            typical: typical as u64,
            most: (settled + segments * job + ending) as u64,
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
