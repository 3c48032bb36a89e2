//! The rules of a cla config that relate keys to each other, and the limits on its total size.

use anyhow::Result;

use super::{ClaConfig, Encoder, Field, FieldKind, Inputs, Layer};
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
        let input_bits = check_inputs(config, index, &mut problems);
        check_layer(layer, input_bits, &format!("layers.{index}"), &mut problems);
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

/// Gives the size of the layer's input, or the largest legal size if its sources are wrong.
fn check_inputs(config: &ClaConfig, index: usize, problems: &mut Problems) -> usize {
    let layer = &config.layers[index];
    let mut refuse = |key: &str, problem: &str| {
        problems.add(&format!("layers.{index}.{key}"), problem);
        MOST_INPUT_BITS
    };
    if index > 0 && layer.pooler.reconstruct {
        refuse("pooler.reconstruct", "only the first layer can reconstruct; use false");
    }
    let inputs = match (index, layer.inputs.unwrap_or_default()) {
        (0, _) if layer.inputs.is_none() => return config.input_bits(),
        (0, _) => return refuse("inputs", "the first layer takes the fields; remove this key"),
        (_, inputs) => inputs,
    };
    for (key, source) in [("columns", inputs.columns), ("predicted_cells", inputs.predicted_cells)]
    {
        if source.is_some_and(|source| source >= index) {
            let problem = format!("name an earlier layer: at most {}", index - 1);
            return refuse(&format!("inputs.{key}"), &problem);
        }
    }
    if inputs == Inputs::default() {
        return refuse("inputs", "say what this layer takes, such as {\"columns\": 0}");
    }
    let bits = config.layer_input_bits(index);
    if bits > MOST_INPUT_BITS {
        let advice = "take fewer parts, or smaller layers";
        return refuse(
            "inputs",
            &format!("they give {bits} bits, over {MOST_INPUT_BITS}; {advice}"),
        );
    }
    bits
}

fn check_layer(layer: &Layer, input_bits: usize, path: &str, problems: &mut Problems) {
    let Layer { pooler, memory, .. } = layer;
    if pooler.persistence > 0 && pooler.boost.is_some() {
        let problem = "a pooler cannot have both this and a boost; remove one";
        problems.add(&format!("{path}.pooler.persistence"), problem);
    }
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
        ("pooler.min_overlap", pooler.min_overlap, (input_bits.div_ceil(2), "half the input")),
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
    let last = (config.layers.len() - 1, "the last layer");
    at_most("predictor.layer", config.predictor.as_ref().map_or(0, |it| it.layer), last, problems);
    at_most("classifier.layer", config.classifier.map_or(0, |it| it.layer), last, problems);
    if config.gate.is_some() && config.horizons().first() != Some(&1) {
        problems
            .add("gate", "it needs a predictor whose first horizon is 1; add one, or remove it");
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
    let mut problems = Problems::default();
    for (index, Layer { pooler, memory, .. }) in config.layers.iter().enumerate() {
        let keys = [
            (pooler.columns, "pooler.columns"),
            (pooler.active, "pooler.active"),
            (pooler.parallel_columns, "pooler.parallel_columns"),
            (memory.cells, "memory.cells"),
            (memory.synapses, "memory.synapses"),
            (memory.parallel_segments, "memory.parallel_segments"),
        ]
        .map(|(value, key)| (value, format!("layers.{index}.{key}")));
        let [columns, active, parallel_columns, cells, slots, parallel_segments] =
            keys.each_ref().map(|(value, key)| (*value, key.as_str()));
        let proximal = (config.layer_input_bits(index).div_ceil(2), "synapses of a column");
        let totals: [(&str, &[_], u64); _] = [
            ("cells", &[columns, cells], 1 << 16),
            ("proximal synapses", &[columns, proximal], 1 << 22),
            ("overlap lanes", &[parallel_columns, proximal], 1 << 14),
            ("cell comparisons", &[parallel_segments, slots, active], 1 << 16),
        ];
        for (what, factors, limit) in totals {
            check_total(what, factors, limit, &mut problems);
        }
    }
    if let Some(classifier) = config.classifier {
        let layer = config.classifier_layer();
        let features = layer.pooler.columns + usize::from(classifier.cells) * layer.total_cells();
        let factors = [(classifier.classes, "classifier.classes"), (features, "features")];
        check_total("class weights", &factors, 1 << 23, &mut problems);
    }
    problems.into_result()
}
