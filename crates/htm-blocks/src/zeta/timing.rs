//! The core's cycle counts, composed from the latencies that its blocks declare.

use htm_config::{Scan, TopKind};

use super::{
    Sizes, class_counts, column_memory, control, energy_buffer, grouping, nearest_columns, packets,
    pcg, pcw, tam, top_columns, window,
};

/// Images after which the pipeline's rhythm has settled, whatever its slowest block.
const SETTLING_IMAGES: usize = 64;
/// A generous allowance for the host's register accesses at each change of phase.
const HOST_CYCLES: usize = 32;

/// Exact cycles from the first beat in to the last beat out, both included, for `images` images
/// with full memories, a source that never idles and a sink that never stalls.
pub fn inference_cycles(sizes: &Sizes, images: usize) -> u64 {
    let mut pipeline = Pipeline {
        levels: vec![Level::default(); sizes.config.levels.len()],
        ..Pipeline::default()
    };
    (0..images).map(|image| pipeline.advance(sizes, image)).last().map_or(0, |end| end as u64 + 1)
}

/// Cycles from one image to the next in a long stream. Two images share a double buffer, so it
/// may end in a half.
pub fn inference_interval(sizes: &Sizes) -> f64 {
    let (early, late) =
        (inference_cycles(sizes, SETTLING_IMAGES), inference_cycles(sizes, 2 * SETTLING_IMAGES));
    (late - early) as f64 / SETTLING_IMAGES as f64
}

/// Cycles from a node's taking its last window to the offer of the image's beliefs.
fn belief_latency(sizes: &Sizes) -> usize {
    sizes.column_words() + column_memory::latency(sizes) + pcg::latency(sizes)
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
    levels: Vec<Level>,
    top_columns: usize,
    energy_slots: [usize; 2],
    scorer: usize,
    normalizer: usize,
}

#[derive(Clone, Copy, Default)]
struct Level {
    column_memory: usize,
    belief_slots: [usize; 2],
}

impl Pipeline {
    /// Passes one image through, and gives the cycle of its last beat out.
    fn advance(&mut self, sizes: &Sizes, image: usize) -> usize {
        let (mut believed, mut slot) = (0, 0);
        for sizes in sizes.levels() {
            let (below, interval) = (slot, column_memory::interval(&sizes));
            slot = image % sizes.buffering().beliefs;
            let level = self.levels[sizes.index];
            let free = level.column_memory.max(level.belief_slots[slot]);
            let last_window = if sizes.index == 0 {
                self.cut_windows(&sizes, image, free)
            } else {
                let last_window = free.max(believed) + (sizes.node_windows() - 1) * interval;
                self.levels[sizes.index - 1].belief_slots[below] = last_window + 1;
                last_window
            };
            self.levels[sizes.index].column_memory = last_window + interval;
            believed = last_window + belief_latency(&sizes);
        }

        let energy = image % sizes.buffering().energies;
        let scored = match sizes.config.top.kind {
            TopKind::Columns => {
                let start = believed.max(self.top_columns).max(self.energy_slots[energy]);
                let last_match = start + sizes.match_words() - 1;
                self.top_columns = last_match + 2;
                (last_match + matching_latency(sizes)).max(self.scorer) + pcw::latency(sizes)
            }
            TopKind::Linear => believed.max(self.scorer) + pcw::latency(sizes),
            TopKind::Nearest => {
                believed.max(self.scorer)
                    + nearest_columns::latency(sizes)
                    + class_counts::latency(sizes)
            }
        };
        let normalizing = scored.max(self.normalizer);
        self.scorer = normalizing + sizes.normalizer().intake() + 1;
        self.energy_slots[energy] = self.scorer;
        let matches_apart = sizes.config.top.kind == TopKind::Columns;
        self.levels[sizes.last().index].belief_slots[slot] =
            if matches_apart { self.top_columns } else { self.scorer };
        self.normalizer =
            normalizing + sizes.normalizer().latency() + packets::result_beats(sizes.config);
        self.normalizer - 1
    }

    /// Takes an image in and to the first level, which is `free` from then on. Gives the cycle in
    /// which that level takes its last window.
    fn cut_windows(&mut self, sizes: &Sizes, image: usize, mut free: usize) -> usize {
        let (frame, interval) = (image % sizes.buffering().frames, column_memory::interval(sizes));
        self.input = self.input.max(self.frame_slots[frame]) + packets::image_beats(sizes.config);
        let mut offered = self.input;
        for _ in 0..sizes.node_windows() {
            // A stage can load in the very cycle in which its content moves on.
            let mut moves = offered.max(self.window_stages[0]);
            offered = moves + 1;
            for stage in 0..window::LATENCY {
                moves = (moves + 1).max(*self.window_stages.get(stage + 1).unwrap_or(&free));
                self.window_stages[stage] = moves;
            }
            free = moves + interval;
        }
        self.frame_slots[frame] = offered;
        free - interval
    }
}

/// Upper bounds on the cycles of each phase of training, with a source that never idles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrainingBound {
    /// Learning the columns, of all levels.
    pub columns: u64,
    /// Learning their TAM.
    pub tam: u64,
    /// Their grouping, and PCG.
    pub grouping: u64,
    /// All epochs of the top node, if every image moves its weights.
    pub top: u64,
}

impl TrainingBound {
    /// For a training set of `patterns` images.
    pub fn new(sizes: &Sizes, patterns: usize) -> TrainingBound {
        let overhead = (HOST_CYCLES + control::SWITCH_CYCLES) as u64 + inference_cycles(sizes, 1);
        let image = top_interval(sizes) as u64;
        let top = sizes.config.top.epochs as u64 * (patterns as u64 * image + overhead);
        let mut bound = TrainingBound { columns: 0, tam: 0, grouping: 0, top };
        for level in &sizes.levels().collect::<Vec<_>>() {
            let images = patterns.min(level.level.training_images) as u64;
            let phase = |scans, interval: usize| {
                images * scan_cycles(level, scans, interval) + overhead + 4 * interval as u64
            };
            let counting = (column_memory::winner_latency(level)
                .max(column_memory::interval(level)))
            .max(tam::longest_interval(level))
            .max(pcg::WINNER_INTERVAL);
            // The last columns' pairs may still be being zeroed when the last window is done.
            bound.columns += phase(1, column_memory::learning_interval(level))
                + tam::most_zeroing_cycles(level) as u64;
            bound.tam += phase(if level.level.scan == Scan::Zigzag { 2 } else { 1 }, counting);
            bound.grouping +=
                (grouping::most_cycles(level) + pcg::most_weighing_cycles(level)) as u64 + overhead;
        }
        bound
    }

    /// All phases together.
    pub fn total(self) -> u64 {
        self.columns + self.tam + self.grouping + self.top
    }
}

/// The most cycles for an image's `scans`, if the level takes a window every `interval` cycles.
fn scan_cycles(sizes: &Sizes, scans: usize, interval: usize) -> u64 {
    let (rows, windows) = sizes.scan_shape();
    // At worst, the levels below take their turns with this one.
    let below =
        sizes.levels().take(sizes.index).map(|level| level.level_cycles() + belief_latency(&level));
    let work = (scans * rows) as u64 * (windows * interval + below.sum::<usize>()) as u64;
    let beats = packets::image_beats(sizes.config) as u64 + 1;
    match sizes.buffering().frames {
        1 => work + beats,
        _ => work.max(beats + (scans * rows * windows) as u64),
    }
}

/// The most cycles for an image of the top node's training.
fn top_interval(sizes: &Sizes) -> usize {
    let labelled = inference_interval(sizes).ceil() as usize + 1;
    if sizes.is_nearest() {
        return labelled;
    }
    // An image that moves weights can hold up those behind it by all the time that this takes.
    let moving = pcw::longest_training_interval(sizes) - pcw::latency(sizes);
    (labelled + moving).max(pcw::longest_training_interval(sizes) + matching_latency(sizes) + 2)
}
