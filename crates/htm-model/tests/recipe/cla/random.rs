//! Random configs, and streams that repeat enough to be learned.

use htm_config::cla::{Encoder, Gate, Inputs, Layer};
use htm_config::{ClaConfig, Config};
use htm_model::cla::{Input, Value};
use rand::Rng;
use rand::seq::{IndexedRandom, index::sample};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

/// Mostly from `low` to `usual`, and now and then `extreme`.
fn pick(rng: &mut ChaCha8Rng, low: usize, usual: usize, extreme: usize) -> usize {
    if rng.random_ratio(1, 12) { extreme } else { rng.random_range(low..=usual.min(extreme)) }
}

fn field(rng: &mut ChaCha8Rng, kind: &str, is_weighed: bool) -> serde_json::Value {
    let buckets = pick(rng, 1, 20, if kind == "bits" { 700 } else { 40 });
    if kind == "bits" {
        return json!({ "kind": kind, "buckets": buckets });
    }
    let taps = pick(rng, 1, 2, 4);
    json!({
        "kind": kind,
        "buckets": buckets,
        "width": pick(rng, 1, 5, buckets.min(9)),
        "delays": sample(rng, 5, taps).into_vec(),
        "weight_shift": usize::from(is_weighed) * pick(rng, 0, 6, 16),
    })
}

fn layer(rng: &mut ChaCha8Rng) -> serde_json::Value {
    let columns = pick(rng, 1, 30, 140);
    let active = pick(rng, 1, 7, columns.min(128));
    let mut pooler = json!({
        "columns": columns,
        "active": active,
        "min_overlap": 1,
        "learning": rng.random_bool(0.5),
        "increment": pick(rng, 0, 3, 15),
        "decrement": pick(rng, 0, 2, 15),
        "raise_shift": pick(rng, 0, 3, 15),
        "lower_shift": pick(rng, 0, 4, 15),
        "reconstruct": rng.random_bool(0.3),
        "parallel_columns": 1,
    });
    if rng.random_bool(0.3) {
        let radius = pick(rng, 1, 4, 64);
        pooler["local"] = json!({ "radius": radius, "winners": pick(rng, 1, 3, 2 * radius) });
    }
    if rng.random_bool(0.3) {
        pooler["boost"] = json!({
            "period": pick(rng, 1, 12, 32768),
            "min_duty": pick(rng, 1, 5, 255),
            "strength": pick(rng, 1, 4, 16),
        });
    }
    let synapses = pick(rng, 1, 8, 64);
    let growth = pick(rng, 1, 8, synapses);
    let activation = pick(rng, 1, 3, growth.min(active));
    let memory = json!({
        "cells": 1 << pick(rng, 0, 3, 5),
        "segments": pick(rng, 1, 40, 150),
        "synapses": synapses,
        "growth": growth,
        "activation": activation,
        "matching": pick(rng, 1, 3, activation),
        "learning": rng.random_bool(0.95),
        "initial": pick(rng, 1, 6, 15),
        "connected": pick(rng, 1, 7, 15),
        "increment": pick(rng, 0, 4, 15),
        "decrement": pick(rng, 0, 2, 15),
        "punishment": pick(rng, 0, 2, 15),
        "protect": rng.random_bool(0.5),
        "parallel_segments": 1,
    });
    json!({ "pooler": pooler, "memory": memory })
}

pub fn config(rng: &mut ChaCha8Rng) -> ClaConfig {
    let (predicts, classifies) = (rng.random_bool(0.5), rng.random_bool(0.5));
    let mut kinds: Vec<_> = (0..pick(rng, 1, 3, 5))
        .map(|_| *["scalar", "weekday", "category", "bits"].choose(rng).unwrap())
        .collect();
    if predicts {
        kinds[0] = "scalar";
    }
    let mut config = json!({
        "version": 1,
        "family": "cla",
        "name": "random",
        "seed": rng.random_range(0..1 << 30),
        "bus": { "input_bytes_per_beat": 2, "result_bytes_per_beat": 2 },
        "fields": kinds.iter().map(|kind| field(rng, kind, predicts)).collect::<Vec<_>>(),
        "layers": [layer(rng)],
        "anomaly": {
            "smoothing_shift": pick(rng, 0, 4, 10),
            "alarm_level": pick(rng, 1, 20, 64),
            "alarm_level_alone": pick(rng, 1, 20, 64),
            "range_rule": kinds[0] == "scalar" && rng.random_bool(0.7),
            "range_divisor": pick(rng, 1, 30, 255),
            "hold_off": pick(rng, 0, 5, 65535),
        },
    });
    if predicts {
        let (count, cell_shift) = (pick(rng, 1, 2, 5), pick(rng, 0, 5, 16));
        config["predictor"] = json!({
            "horizons": sample(rng, 5, count).iter().map(|it| it + 1).collect::<Vec<_>>(),
            "weight_bits": pick(rng, 4, 20, 24),
            "fraction_bits": pick(rng, 0, 8, 8),
            "error_limit": pick(rng, 1, 60_000, 65535),
            "column_shift": pick(rng, (cell_shift == 0).into(), 5, 16),
            "cell_shift": cell_shift,
        });
    }
    if classifies {
        config["classifier"] = json!({
            "classes": pick(rng, 2, 5, 40),
            "horizon": pick(rng, 0, 2, 9),
            "cells": rng.random_bool(0.5),
            "weight_bits": pick(rng, 2, 5, 16),
            "margin": pick(rng, 0, 10, 65535),
        });
    }
    let mut config = Config::from_value(config).unwrap().cla().unwrap().clone();
    config.layers[0].pooler.min_overlap = rng.random_range(1..=3).min(config.column_synapses());
    make_a_region(&mut config, rng);
    config
}

fn make_a_region(config: &mut ClaConfig, rng: &mut ChaCha8Rng) {
    for index in 1..=*[0, 0, 0, 0, 1, 2].choose(rng).unwrap() {
        let parts = rng.random_range(1..8);
        let mut source = |part: u8| (parts & part != 0).then(|| rng.random_range(0..index));
        let inputs =
            Inputs { fields: parts & 1 != 0, columns: source(2), predicted_cells: source(4) };
        let mut layer: Layer = serde_json::from_value(layer(rng)).unwrap();
        (layer.inputs, layer.pooler.reconstruct) = (Some(inputs), false);
        config.layers.push(layer);
    }
    for Layer { pooler, .. } in &mut config.layers {
        pooler.assist = u32::from(rng.random_bool(0.3)) * pick(rng, 1, 4, 255) as u32;
        let persists = pooler.boost.is_none() && rng.random_bool(0.3);
        pooler.persistence = u32::from(persists) * pick(rng, 1, 3, 10) as u32;
    }
    if let Some(classifier) = &mut config.classifier {
        classifier.layer = rng.random_range(0..config.layers.len());
    }
    if let Some(predictor) = &mut config.predictor {
        predictor.layer = rng.random_range(0..config.layers.len());
        if rng.random_bool(0.5) {
            predictor.horizons.retain(|&horizon| horizon != 1);
            predictor.horizons.insert(0, 1);
            config.gate = Some(Gate {
                bits: rng.random_range(1..=16),
                tolerance: pick(rng, 0, 40_000, 65535) as u32,
                patience: pick(rng, 0, 3, 255) as u32,
            });
        }
    }
}

fn input(config: &ClaConfig, rng: &mut ChaCha8Rng) -> Input {
    let values = config.fields.iter().map(|field| match field.encoder() {
        _ if rng.random_ratio(1, 20) => Value::Missing,
        Encoder::Raw => {
            let density = *[0.1, 0.3, 1.0].choose(rng).unwrap();
            Value::Bits((0..field.buckets).map(|_| rng.random_bool(density)).collect())
        }
        Encoder::Category => Value::Word(rng.random_range(0..=field.buckets as u16)),
        _ => Value::Word(rng.random_range(-4000..70_000).clamp(0, 65535) as u16),
    });
    Input {
        values: values.collect(),
        label: rng.random_range(0..7u16).checked_sub(1),
        ..Input::new(Vec::new())
    }
}

/// A short cycle, broken by noise, resets and steps that do not learn.
pub fn stream(config: &ClaConfig, steps: usize, rng: &mut ChaCha8Rng) -> Vec<Input> {
    let cycle: Vec<_> = (0..rng.random_range(2..9)).map(|_| input(config, rng)).collect();
    let disturb = |step: Input| Input {
        learn: rng.random_bool(0.9),
        reset: rng.random_bool(0.04),
        ..if rng.random_bool(0.15) { input(config, rng) } else { step }
    };
    cycle.into_iter().cycle().take(steps).map(disturb).collect()
}
