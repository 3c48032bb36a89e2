//! What the templates are told of the zeta core as its host sees it.

use htm_blocks::Variant;
use htm_blocks::zeta::registers::{self, Phase};
use htm_blocks::zeta::timing::{self, TrainingBound};
use htm_blocks::zeta::{Sizes, packets};
use serde_json::{Value, json};

use crate::interface::{self, fields};

/// More images than the core holds at once.
const IMAGES_IN_FLIGHT: usize = 16;
/// The size of training set for which the datasheet gives cycles.
const EXAMPLE_PATTERNS: usize = 1000;

pub(crate) fn describe(sizes: &Sizes) -> Value {
    let config = sizes.config;
    let phases = (Phase::ALL.into_iter().filter(|phase| sizes.learns || !phase.learns()))
        .map(|phase| json!({ "name": phase.name(), "code": phase as u32, "doc": phase.doc() }));
    let training = sizes.learns.then(|| {
        let bound = TrainingBound::new(sizes, EXAMPLE_PATTERNS);
        json!({
            "patterns": EXAMPLE_PATTERNS,
            "columns": bound.columns,
            "tam": bound.tam,
            "grouping": bound.grouping,
            "top": bound.top,
        })
    });
    json!({
        "learns": sizes.learns,
        "registers": interface::registers(registers::ALL),
        "phases": phases.collect::<Value>(),
        "header": fields(packets::HEADER),
        "has_epochs": true,
        "epoch_shift": registers::PHASE_EPOCH.low,
        "inputs": "Images",
        "longest_packet": "training",
        "input_bytes": config.bus.pixels_per_beat,
        "input_beats": packets::image_beats(config),
        "result_beats": packets::result_beats(config),
        "latency": timing::inference_cycles(sizes, 1),
        "interval": timing::inference_interval(sizes).to_string(),
        "training": training,
        "patience": patience(sizes),
    })
}

/// More cycles than a working core ever makes its host wait: longer than a whole training run on
/// as many images as it can hold, with no cap on those that the level scans.
fn patience(sizes: &Sizes) -> u64 {
    let mut config = sizes.config.clone();
    config.top.epochs = 1;
    config.levels.iter_mut().for_each(|level| level.training_images = IMAGES_IN_FLIGHT);
    let bound = TrainingBound::new(&Sizes::new(&config, Variant::Learning), IMAGES_IN_FLIGHT);
    bound.total().min(i32::MAX as u64)
}
