//! The rules of a cla config that relate keys to each other, and the limits on its total size.

use anyhow::Result;

use super::{ClaConfig, Encoder, Field, FieldKind, Layer};
use crate::problems::Problems;
use crate::rules::{at_most, check_even, check_name, check_total};

const MOST_INPUT_BITS: usize = 8192;

/// Every key is already within its own range.
pub(crate) fn check(config: &ClaConfig) -> Result<()> {
    let mut problems = Problems::default();
    check_name(&config.name, &mut problems);
    check_even("bus.input_bytes_per_beat", config.bus.input_bytes_per_beat, &mut problems);
    check_even("bus.result_bytes_per_beat", config.bus.result_bytes_per_beat, &mut problems);
    for (index, field) in config.fields.iter().enumerate() {
        check_field(config, field, &format!("fields.{index}"), &mut problems);
    }
    let bits = config.input_bits();
    if bits > MOST_INPUT_BITS {
        let advice = "use fewer buckets, delays or fields";
        problems.add("fields", format!("they give {bits} bits, over {MOST_INPUT_BITS}; {advice}"));
    }
    for (index, layer) in config.layers.iter().enumerate() {
        check_layer(config, layer, &format!("layers.{index}"), &mut problems);
    }
    check_readouts(config, &mut problems);
    problems.into_result()?;
    check_totals(config)
}

fn check_field(config: &ClaConfig, field: &Field, path: &str, problems: &mut Problems) {
    let mut refuse = |key: &str, problem: &str| problems.add(&format!("{path}.{key}"), problem);
    match (field.kind, field.bounds()) {
        (FieldKind::Scalar | FieldKind::Cyclic, Some((low, high))) if low >= high => {
            refuse("range", "give the lower end first, and then a higher one");
        }
        (FieldKind::Scalar, _) | (FieldKind::Cyclic, Some(_)) => {}
        (FieldKind::Cyclic, None) => refuse("range", "give one period, such as [0, 360]"),
        (_, Some(_)) => refuse("range", "only a scalar or cyclic field has this key; remove it"),
        (_, None) => {}
    }
    if field.encoder() == Encoder::Raw {
        for (key, is_plain) in [
            ("width", field.width == 1),
            ("delays", field.delays == [0]),
            ("weight_shift", field.weight_shift == 0),
        ] {
            if !is_plain {
                refuse(key, "raw bits are taken as they are; remove this key");
            }
        }
    } else if field.weight_shift > 0 && config.predictor.is_none() {
        refuse("weight_shift", "there is no predictor; add one, or remove this key");
    }
    check_distinct(&format!("{path}.delays"), &field.delays, problems);
    if field.encoder() == Encoder::Cyclic {
        at_most(&format!("{path}.width"), field.width, (field.buckets, "buckets"), problems);
    }
}

fn check_distinct(path: &str, list: &[usize], problems: &mut Problems) {
    if let Some(at) = (0..list.len()).find(|&at| list[..at].contains(&list[at])) {
        problems.add(path, format!("{} is there twice; keep one", list[at]));
    }
}

fn check_layer(config: &ClaConfig, layer: &Layer, path: &str, problems: &mut Problems) {
    let Layer { pooler, memory } = layer;
    if !memory.cells.is_power_of_two() {
        let problem = format!("{} is not legal; use 1, 2, 4, 8, 16 or 32", memory.cells);
        problems.add(&format!("{path}.memory.cells"), problem);
    }
    let columns = (pooler.columns, "pooler.columns");
    let synapses = (memory.synapses, "memory.synapses");
    let local = pooler.local.map(|local| {
        ("pooler.local.winners", local.winners, (2 * local.radius, "twice the radius"))
    });
    let limits = [
        ("pooler.active", pooler.active, columns),
        ("pooler.min_overlap", pooler.min_overlap, (config.column_synapses(), "half the input")),
        ("pooler.parallel_columns", pooler.parallel_columns, columns),
        ("memory.growth", memory.growth, synapses),
        ("memory.activation", memory.activation, synapses),
        ("memory.matching", memory.matching, (memory.activation, "memory.activation")),
        ("memory.parallel_segments", memory.parallel_segments, (memory.segments, "the segments")),
    ];
    for (key, value, limit) in limits.into_iter().chain(local) {
        at_most(&format!("{path}.{key}"), value, limit, problems);
    }
}

fn check_readouts(config: &ClaConfig, problems: &mut Problems) {
    if config.fields[0].kind != FieldKind::Scalar {
        let need = "it needs a first field of kind \"scalar\"; put one first, or";
        if config.anomaly.range_rule {
            problems.add("anomaly.range_rule", format!("{need} use false"));
        }
        if config.predictor.is_some() {
            problems.add("predictor", format!("{need} remove the predictor"));
        }
    }
    check_distinct("predictor.horizons", config.horizons(), problems);
    if let Some(predictor) = &config.predictor {
        let field_shifts = config.fields.iter().map(|field| field.weight_shift);
        if field_shifts.chain([predictor.column_shift, predictor.cell_shift]).all(|d| d == 0) {
            problems
                .add("predictor.column_shift", "every shift is 0, so nothing learns; raise one");
        }
    }
}

/// Bounds the time and memory that building or running any legal core takes.
fn check_totals(config: &ClaConfig) -> Result<()> {
    let Layer { pooler, memory } = &config.layers[0];
    let columns = (pooler.columns, "layers.0.pooler.columns");
    let active = (pooler.active, "layers.0.pooler.active");
    let parallel_columns = (pooler.parallel_columns, "layers.0.pooler.parallel_columns");
    let proximal = (config.column_synapses(), "synapses of a column");
    let cells = (memory.cells, "layers.0.memory.cells");
    let slots = (memory.synapses, "layers.0.memory.synapses");
    let parallel_segments = (memory.parallel_segments, "layers.0.memory.parallel_segments");
    let classes = (config.classifier.map_or(0, |it| it.classes), "classifier.classes");
    let weighs_cells = config.classifier.is_some_and(|it| it.cells);
    let features = pooler.columns * (1 + usize::from(weighs_cells) * memory.cells);

    let mut problems = Problems::default();
    let totals: [(&str, &[_], u64); _] = [
        ("cells", &[columns, cells], 1 << 16),
        ("proximal synapses", &[columns, proximal], 1 << 22),
        ("overlap lanes", &[parallel_columns, proximal], 1 << 14),
        ("cell comparisons", &[parallel_segments, slots, active], 1 << 16),
        ("class weights", &[classes, (features, "features")], 1 << 23),
    ];
    for (what, factors, limit) in totals {
        check_total(what, factors, limit, &mut problems);
    }
    problems.into_result()
}
