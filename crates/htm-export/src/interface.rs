//! What the templates are told of the zeta core as its host sees it.

use htm_blocks::Variant;
use htm_blocks::bus::register_map::Field;
use htm_blocks::bus::state_table::{Extent, StateTable};
use htm_blocks::zeta::registers::{self, Phase};
use htm_blocks::zeta::timing::{self, TrainingBound};
use htm_blocks::zeta::{Sizes, packets};
use serde_json::{Value, json};

/// More images than the core holds at once.
const IMAGES_IN_FLIGHT: usize = 16;
/// The size of training set for which the datasheet gives cycles.
const EXAMPLE_PATTERNS: usize = 1000;

pub(crate) fn describe(sizes: &Sizes) -> Value {
    let config = sizes.config;
    let registers = registers::ALL.iter().map(|register| {
        json!({
            "name": register.name,
            "offset": register.offset,
            "access": register.access.abbreviation(),
            "doc": register.doc,
            "fields": fields(register.fields),
        })
    });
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
        "registers": registers.collect::<Value>(),
        "phases": phases.collect::<Value>(),
        "header": fields(packets::HEADER),
        "image_beats": packets::image_beats(config),
        "result_beats": packets::result_beats(config),
        "tables": sizes.state_tables().iter().map(table).collect::<Value>(),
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

fn fields(fields: &[Field]) -> Value {
    let fields = fields.iter().map(|field| {
        let high = field.low + field.width - 1;
        json!({
            "name": field.name,
            "low": field.low,
            "bits": if high == field.low { high.to_string() } else { format!("{high}:{}", field.low) },
            "mask": field.mask(),
            "doc": field.doc,
        })
    });
    fields.collect()
}

fn table(table: &StateTable) -> Value {
    let (extent, counter) = match table.extent {
        Extent::Count => ("count", table.id),
        Extent::PerColumn(counter) => ("columns", counter),
        Extent::PerPair(counter) => ("pairs", counter),
    };
    json!({
        "id": table.id,
        "name": table.name,
        "doc": table.doc,
        "extent": extent,
        "counter": counter,
        "capacity": table.capacity,
        "largest": table.largest,
        "row": table.row.to_string(),
        "words_per_row": table.words_per_row(),
        "used_in_inference": table.used_in_inference,
    })
}
