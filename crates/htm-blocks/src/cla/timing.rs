//! The core's cycle counts.

use super::Sizes;

/// Bounds on the cycles of a step, from its first beat in until the core can take the next, with a
/// source that never idles and a sink that never stalls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepCycles {
    /// No step is faster.
    pub least: u64,
    /// No step is faster once the pool is full.
    pub full_pool: u64,
    /// No step is slower.
    pub most: u64,
}

impl StepCycles {
    /// For a core of these sizes.
    pub fn new(sizes: &Sizes) -> StepCycles {
        let (layer, config) = (sizes.layer, sizes.config);
        let learning = (layer.memory.segments + 8 * layer.ranks()) * (2 * layer.ranks() + 8);
        let predicting = (config.horizons().len() + 1) * (8 * (layer.ranks() + layer.inputs) + 999);
        let classes = config.classifier.map_or(0, |classifier| classifier.classes);
        StepCycles {
            least: layer.column_words() as u64,
            full_pool: layer.column_words().max(layer.segment_words()) as u64,
            most: (learning + predicting + 2 * classes + 5 * layer.pooler.columns) as u64,
        }
    }
}

/// The most cycles that clearing takes, after reset or on request.
pub fn clear_cycles(sizes: &Sizes) -> u64 {
    let seeding = sizes.layer.pooler.columns * sizes.layer.column_synapses().div_ceil(4);
    (sizes.state_tables().iter().map(|table| table.capacity).fold(seeding, usize::max) + 8) as u64
}
