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
    /// No step is faster once every pool is full.
    pub full_pool: u64,
    /// A step of a stream that has been learned: the pool is full, learning is on, and each active
    /// column of a memory that learns was predicted by one segment.
    pub typical: u64,
    /// No step is slower: here every segment is active and grows, and every count is halved.
    pub most: u64,
}

/// What a step asks of a layer's memory.
#[derive(Clone, Copy, Default)]
struct Load {
    /// The words that the scan reads.
    words: usize,
    /// The segments that match.
    matches: usize,
    /// The cycles from the first of them to the last, as the memory takes them.
    sorting: usize,
}

impl StepCycles {
    /// For a core of these sizes.
    pub fn new(sizes: &Sizes) -> StepCycles {
        let config = sizes.config;
        let fixed = StepLayout::new(config).beats + sequencer::CYCLES + 1;
        let answering = ResultLayout::new(config).beats;
        let (predicting, classifying) = (predictor::cycles(sizes), classifier::cycles(sizes));
        let recording: usize =
            sizes.layers().map(|it| features::recording_cycles(sizes, &it)).sum();
        let encoding = encoder::cycles(sizes, |_| 1);
        let last = |settled: &[usize]| settled.iter().copied().fold(0, usize::max);

        let quickest = |words: fn(&LayerSizes) -> usize| {
            let load = |layer: &LayerSizes| Load { words: words(layer), ..Load::default() };
            let settled = settling(sizes, encoding.0, load);
            fixed + last(&settled) + recording + predicting.0 + classifying.0 + answering
        };
        let answered = |settled: &[usize], anomaly| {
            let read = last(settled) + recording + predicting.1 + classifying.1;
            read.max(settled[0] + anomaly) + answering
        };

        let settled = settling(sizes, encoding.1, |layer| {
            let segments = if layer.memory.learning { layer.memory.segments } else { 0 };
            let matches = layer.ranks().min(segments);
            let sorting = matches.saturating_sub(1) * updater::JOB_CYCLES;
            Load { words: layer.segment_words(), matches, sorting }
        });
        let typical = answered(&settled, anomaly::usual_cycles(sizes));

        let settled = settling(sizes, encoding.1, |layer| Load {
            words: layer.segment_words(),
            matches: layer.memory.segments,
            sorting: layer.memory.segments * longest_job(layer),
        });
        let learned = sizes.layers().zip(&settled).map(|(layer, at)| at + most_learning(&layer));
        let most = learned.fold(answered(&settled, anomaly::most_cycles(sizes)), usize::max);
        StepCycles {
            least: quickest(|_| 1) as u64,
            full_pool: quickest(LayerSizes::segment_words) as u64,
            typical: (fixed + typical) as u64,
            most: (fixed + most) as u64,
        }
    }
}

fn longest_job(layer: &LayerSizes) -> usize {
    updater::JOB_CYCLES + updater::visits(layer)
}

/// The most cycles for which a layer is busy once it has settled.
fn most_learning(layer: &LayerSizes) -> usize {
    let job = longest_job(layer);
    let growing = layer.ranks() * (job + (pool::MOST_SEARCH_CYCLES + 2).max(job)) + 2 * job;
    growing.max(boost::halving_cycles(layer))
}

/// For each layer, the cycles from `step_start` to its `activity_settled`. A layer waits only for
/// those that feed it.
fn settling(sizes: &Sizes, encoding: usize, load: impl Fn(&LayerSizes) -> Load) -> Vec<usize> {
    let mut settled: Vec<usize> = Vec::new();
    for layer in sizes.layers() {
        let fed =
            sizes.sources_of(&layer).into_iter().map(|it| settled[it.index] + feed::cycles(&it));
        let input = fed.fold(history::LATENCY + encoding, usize::max);
        settled.push(layer_settling(&layer, input, load(&layer)));
    }
    settled
}

/// The same for a layer whose `input_valid` comes at `input`. The pooler and the scan work side by
/// side, unless the pooler is assisted.
fn layer_settling(layer: &LayerSizes, input: usize, load: Load) -> usize {
    let (listing, sorting) = match load.matches {
        0 => (0, 0),
        _ => (matches::LATENCY - 1, memory::MATCH_LATENCY + 1 + load.sorting),
    };
    let listed = 1 + load.words + segments::LATENCY + listing;
    let start = if layer.is_assisted() { input.max(listed + 1 + load.matches) } else { input };
    let overlaps = pooler::latency(layer) + layer.column_words() - 1;
    let chosen = start + overlaps + strength::latency(layer) + inhibition::latency(layer);
    chosen.max(listed) + 2 + sorting
}

/// The cycles that clearing takes, after reset or on request.
pub fn clear_cycles(sizes: &Sizes) -> u64 {
    control::clear_cycles(sizes) as u64
}
