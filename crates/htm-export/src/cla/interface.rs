//! What the templates are told of the cla core as its host sees it.

use std::ops::Range;

use anyhow::Result;
use htm_blocks::cla::packets::{self, ResultLayout, StepLayout};
use htm_blocks::cla::registers::{self, Phase};
use htm_blocks::cla::{Sizes, timing};
use htm_model::ModelFile;
use htm_stream::Scaling;
use serde_json::{Value, json};

use crate::interface::{self, fields};

pub(crate) fn describe(sizes: &Sizes, model: Option<&ModelFile>) -> Result<Value> {
    let config = sizes.config;
    let (step, result) = (StepLayout::new(config), ResultLayout::new(config));
    let phases = Phase::ALL
        .map(|phase| json!({ "name": phase.name(), "code": phase as u32, "doc": phase.doc() }));
    let scaling = model.map_or_else(|| Ok(Scaling::new(config)), Scaling::resume)?;
    let inputs = config.fields.iter().zip(&step.fields).enumerate().map(|(at, (field, place))| {
        let range = scaling.span_of(at).map(|span| <[_; 2]>::from(span.ends()));
        json!({
            "kind": field.kind,
            "column": field.column,
            "buckets": field.buckets,
            "place": words(place),
            "range": range.map(|ends| ends.map(|end| format!("{end:?}"))),
            "categories": scaling.categories(at),
        })
    });
    let (cycles, clear) = (timing::StepCycles::new(sizes), timing::clear_cycles(sizes));
    Ok(json!({
        "learns": true,
        "registers": interface::registers(registers::ALL),
        "phases": phases,
        "has_epochs": false,
        "inputs": "Steps",
        "longest_packet": "step",
        "input_bytes": config.bus.input_bytes_per_beat,
        "input_beats": step.beats,
        "result_beats": result.beats,
        "input_bits": config.input_bits(),
        "layer_inputs": sizes.layers().map(|layer| layer.inputs).collect::<Value>(),
        "gate": config.gate,
        "horizons": config.horizons(),
        "classifier": config.classifier,
        "fields": inputs.collect::<Value>(),
        "step": {
            "header": fields(packets::STEP_HEADER),
            "label": step.label,
            "missing": words(&step.missing),
            "values": words(&(step.missing.end..step.words)),
        },
        "result": {
            "header": fields(packets::RESULT_HEADER),
            "count_fields": fields(packets::COUNTS),
            "rank_fields": fields(packets::RANK),
            "counts": result.counts,
            "predictions": words(&result.predictions),
            "class": words(&result.class),
            "score": words(&result.score),
            "reconstruction": words(&result.reconstruction),
            "ranks": words(&result.ranks),
            "upper": result.upper.iter().map(words).collect::<Value>(),
        },
        "cycles": {
            "least": cycles.least,
            "typical": cycles.typical,
            "most": cycles.most,
            "clear": clear,
        },
        "patience": (2 * (cycles.most + clear) + 4096).min(i32::MAX as u64),
    }))
}

/// Some 16-bit words of a packet.
fn words(range: &Range<usize>) -> Value {
    let (first, last) = (range.start, range.end - 1);
    let text = if first == last { first.to_string() } else { format!("{first} to {last}") };
    json!({ "at": first, "words": range.len(), "text": text })
}
