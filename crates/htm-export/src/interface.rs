//! What the templates are told of registers and state tables.

use htm_blocks::bus::register_map::{Field, Register};
use htm_blocks::bus::state_table::{Extent, StateTable};
use serde_json::{Value, json};

pub(crate) fn registers(all: &[Register]) -> Value {
    let registers = all.iter().map(|register| {
        json!({
            "name": register.name,
            "offset": register.offset,
            "access": register.access.abbreviation(),
            "doc": register.doc,
            "fields": fields(register.fields),
        })
    });
    registers.collect()
}

pub(crate) fn fields(fields: &[Field]) -> Value {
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

pub(crate) fn table(table: &StateTable) -> Value {
    let (extent, counter) = match table.extent {
        Extent::Count => ("count", table.id),
        Extent::Fixed(_) => ("fixed", table.id),
        Extent::PerColumn(counter) => ("columns", counter),
        Extent::PerPair(counter) => ("pairs", counter),
        Extent::Square(counter, _) => ("square", counter),
        Extent::IfAny(counter) => ("if_any", counter),
    };
    json!({
        "id": table.id,
        "name": table.name,
        "doc": table.doc,
        "extent": extent,
        "counter": counter,
    "side": if let Extent::Square(_, side) = table.extent { side } else { 0 },
        "capacity": table.capacity,
        "largest": table.largest,
        "row": table.row.to_string(),
        "words_per_row": table.words_per_row(),
        "used_in_inference": table.used_in_inference,
    })
}
