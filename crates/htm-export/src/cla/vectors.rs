//! The testbench's steps, and what the reference model makes of them.
//!
//! The run is short, so that an event-driven simulator can finish it, yet it learns a sequence.

use anyhow::Result;
use htm_blocks::cla::{Sizes, registers};
use htm_config::ClaConfig;
use htm_config::cla::{Encoder, Field};
use htm_model::ClaModel;
use htm_packets::{Input, Value, result_packet, step_packet};
use serde_json::json;

use crate::state::Image;
use crate::vectors::Vectors;

/// The steps repeat this many elements, and end with a gap, a reset and an outlier.
const ELEMENTS: usize = 3;
const STEPS: usize = 21;
const GAP: usize = STEPS - 3;
const RESET: usize = STEPS - 2;
const OUTLIER: usize = STEPS - 1;
/// Of a table that is not loaded, about this many words are read back.
const MOST_WORDS: usize = 256;

/// The vectors, and what the testbench must know of them. Without a `trained` model to load, the
/// state in them is that after the last step.
pub(super) fn bench(
    sizes: &Sizes,
    trained: Option<ClaModel>,
) -> Result<(Vectors, serde_json::Value)> {
    let config = sizes.config;
    let loaded = trained.as_ref().map(ClaModel::tables);
    let mut model = trained.map_or_else(|| ClaModel::new(config), Ok)?;
    let (mut steps, mut results, mut events) = (Vec::new(), Vec::new(), registers::DONE.mask());
    for input in (0..STEPS).map(|number| step(config, number)) {
        let output = model.step(&input)?;
        events |= registers::ALARM.put(output.alarm.into());
        steps.push(step_packet(config, &input)?);
        results.push(result_packet(config, Some(output)));
    }

    let (mut file, loads) = (Vectors::default(), loaded.is_some());
    let inputs_at = file.add_packets("Step packet", steps, config.bus.input_bytes_per_beat);
    let results_at = file.add_packets("Expected result", results, config.bus.result_bytes_per_beat);
    let images = Image::all(&sizes.state_tables(), &loaded.unwrap_or_else(|| model.tables()))?;
    let add_table = |mut image: Image| {
        if !loads {
            image.words.truncate(MOST_WORDS.next_multiple_of(image.layout.words_per_row()));
        }
        file.add_table(&image, usize::MAX, loads.then(|| image.path(&config.name)))
    };
    let tables: serde_json::Value = images.into_iter().map(add_table).collect();
    let facts = json!({
        "loads": loads,
        "tests": STEPS,
        "events": events,
        "inputs_at": inputs_at,
        "results_at": results_at,
        "tables": tables,
    });
    Ok((file, facts))
}

fn step(config: &ClaConfig, number: usize) -> Input {
    let element = if number == OUTLIER { ELEMENTS } else { number % ELEMENTS };
    let value = |field| if number == GAP { Value::Missing } else { value(field, element) };
    Input {
        reset: number == RESET,
        learn: number != RESET,
        label: config.classifier.map(|classifier| (element % classifier.classes) as u16),
        values: config.fields.iter().map(value).collect(),
    }
}

/// The elements lie far apart in every field.
fn value(field: &Field, element: usize) -> Value {
    const PARTS: usize = ELEMENTS + 1;
    match field.encoder() {
        Encoder::Raw => Value::Bits((0..field.buckets).map(|bit| bit % PARTS == element).collect()),
        Encoder::Category => Value::Word((element % field.buckets) as u16),
        _ => Value::Word(((2 * element + 1) * 0x8000 / PARTS) as u16),
    }
}
