//! The core's cycle counts, composed from the latencies that its blocks declare.

use super::{
    Sizes, column_memory, control, energy_buffer, grouping, packets, pcg, pcw, tam, top_columns,
    window,
};

/// Images after which the pipeline's rhythm has settled, whatever its slowest block.
const SETTLING_IMAGES: usize = 64;
/// A generous allowance for the host's register accesses at each change of phase.
const HOST_CYCLES: usize = 32;

/// Exact cycles from the first beat in to the last beat out, both included, for `images` images
/// with full memories, a source that never idles and a sink that never stalls.
pub fn inference_cycles(sizes: &Sizes, images: usize) -> u64 {
    let mut pipeline = Pipeline::default();
    (0..images).map(|image| pipeline.advance(sizes, image)).last().map_or(0, |end| end as u64 + 1)
}

/// Cycles from one image to the next in a long stream. Two images share a double buffer, so it
/// may end in a half.
pub fn inference_interval(sizes: &Sizes) -> f64 {
    let (early, late) =
        (inference_cycles(sizes, SETTLING_IMAGES), inference_cycles(sizes, 2 * SETTLING_IMAGES));
    (late - early) as f64 / SETTLING_IMAGES as f64
}

/// Cycles from reading the last word of top columns to offering the image for scoring.
fn matching_latency(sizes: &Sizes) -> usize {
    if sizes.is_linear() { 0 } else { top_columns::latency(sizes) + energy_buffer::latency(sizes) }
}

/// The first cycle in which each resource is free again.
#[derive(Default)]
struct Pipeline {
    input: usize,
    frame_slots: [usize; 2],
    window_stages: [usize; window::LATENCY],
    column_memory: usize,
    belief_slots: [usize; 2],
    top_columns: usize,
    energy_slots: [usize; 2],
    pcw: usize,
    normalizer: usize,
}

impl Pipeline {
    /// Passes one image through, and gives the cycle of its last beat out.
    fn advance(&mut self, sizes: &Sizes, image: usize) -> usize {
        let slots = sizes.buffering();
        let [frame, belief, energy] =
            [slots.frames, slots.beliefs, slots.energies].map(|count| image % count);
        self.input = self.input.max(self.frame_slots[frame]) + packets::image_beats(sizes.config);
        let mut offered = self.input;
        self.column_memory = self.column_memory.max(self.belief_slots[belief]);
        for _ in 0..sizes.config.windows() {
            // A stage can load in the very cycle in which its content moves on.
            let mut moves = offered.max(self.window_stages[0]);
            offered = moves + 1;
            for stage in 0..window::LATENCY {
                let next_free = self.window_stages.get(stage + 1).unwrap_or(&self.column_memory);
                moves = (moves + 1).max(*next_free);
                self.window_stages[stage] = moves;
            }
            self.column_memory = moves + sizes.column_words();
        }
        self.frame_slots[frame] = offered;

        let believed = self.column_memory + column_memory::latency(sizes) + pcg::latency(sizes);
        let mut matched = believed;
        if !sizes.is_linear() {
            let start = believed.max(self.top_columns).max(self.energy_slots[energy]);
            let last_match = start + sizes.match_words() - 1;
            self.top_columns = last_match + 2;
            matched = last_match + matching_latency(sizes);
        }
        let normalizing = (matched.max(self.pcw) + pcw::latency(sizes)).max(self.normalizer);
        self.pcw = normalizing + sizes.normalizer().intake() + 1;
        self.energy_slots[energy] = self.pcw;
        self.belief_slots[belief] = if sizes.is_linear() { self.pcw } else { self.top_columns };
        self.normalizer =
            normalizing + sizes.normalizer().latency() + packets::result_beats(sizes.config);
        self.normalizer - 1
    }
}

/// Upper bounds on the cycles of each phase of training, with a source that never idles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrainingBound {
    /// Learning the columns.
    pub columns: u64,
    /// Learning the TAM.
    pub tam: u64,
    /// Grouping, and the PCG.
    pub grouping: u64,
    /// All epochs of the top node, if every image moves its weights.
    pub top: u64,
}

impl TrainingBound {
    /// For a training set of `patterns` images.
    pub fn new(sizes: &Sizes, patterns: usize) -> TrainingBound {
        let (config, level) = (sizes.config, sizes.level);
        let beats = packets::image_beats(config) + 1;
        let overhead = HOST_CYCLES + control::SWITCH_CYCLES + inference_cycles(sizes, 1) as usize;
        let windows = level.window.scan_positions(config.image.width)
            * level.window.scan_positions(config.image.height);
        let scans = |interval: usize| {
            let image = (windows * interval).max(beats + windows);
            (patterns.min(level.training_images) * image + overhead + 4 * interval) as u64
        };
        let counting = column_memory::winner_latency(sizes)
            .max(tam::longest_interval(sizes))
            .max(pcg::WINNER_INTERVAL);
        // The last columns' pairs may still be being zeroed when the last window is done.
        let zeroing = level.columns.capacity * (level.columns.capacity + 1) / 2;

        let learning = pcw::longest_training_interval(sizes) + matching_latency(sizes) + 2;
        // An image that moves weights can hold up those behind it by all the time that this takes.
        let moving = pcw::longest_training_interval(sizes) - pcw::latency(sizes);
        let image = (inference_interval(sizes).ceil() as usize + 1 + moving).max(learning);
        TrainingBound {
            columns: scans(column_memory::learning_interval(sizes)) + zeroing as u64,
            tam: scans(counting),
            grouping: (grouping::most_cycles(sizes) + pcg::most_weighing_cycles(sizes) + overhead)
                as u64,
            top: config.top.epochs as u64 * (patterns as u64 * image as u64 + overhead as u64),
        }
    }

    /// All phases together.
    pub fn total(self) -> u64 {
        self.columns + self.tam + self.grouping + self.top
    }
}
