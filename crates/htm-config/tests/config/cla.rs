//! Configs of the cla family.

use htm_config::Config;

use crate::{assert_refused, leaf_paths};

/// Overrides that give `cla` every optional key.
const EVERY_KEY: &str = r#"
    fields=[{"kind":"scalar","column":"kw","range":[0,1],"buckets":64,"width":9,"weight_shift":8}]
    pooler.local={"radius":4,"winners":2} pooler.boost={"period":99,"min_duty":1,"strength":1}
    classifier={"classes":2,"horizon":0,"cells":true,"weight_bits":8,"margin":0}"#;

/// `pooler.` and `memory.` stand for those of the first layer.
fn cla_with(overrides: &str) -> anyhow::Result<Config> {
    let in_full = |set: &str| match set.split('.').next() {
        Some("pooler" | "memory") => format!("layers.0.{set}"),
        _ => set.to_owned(),
    };
    Config::load("cla", &overrides.split_whitespace().map(in_full).collect::<Vec<_>>())
}

#[test]
fn sizes_follow_from_the_fields_and_horizons() {
    let fields = r#"fields=[{"kind":"scalar","buckets":10,"width":3,"delays":[0,5]},{"kind":"weekday","buckets":7,"width":2},{"kind":"category","buckets":4,"width":5},{"kind":"bits","buckets":6}]"#;
    for (horizons, rings) in [("[2]", (8, 4)), ("[3,1]", (16, 4)), ("[4]", (16, 8))] {
        let config = cla_with(&format!("{fields} predictor.horizons={horizons}")).unwrap();
        let cla = config.cla().unwrap();
        assert_eq!((cla.input_bits(), cla.column_synapses()), (24 + 7 + 20 + 6, 29));
        assert_eq!((cla.value_ring_rows(), cla.column_ring_rows()), rings);
    }
}

#[test]
fn every_key_is_bounded_and_documented() {
    let manual = include_str!("../../../../docs/config.md");
    let mut paths = Vec::new();
    leaf_paths(&cla_with(EVERY_KEY).unwrap().to_value(), "", &mut paths);
    for path in &paths {
        let key = path.trim_end_matches(".0");
        let sections = [
            "layers.0.pooler.",
            "layers.0.memory.",
            "fields.0.",
            "anomaly.",
            "predictor.",
            "classifier.",
        ];
        let short = sections.iter().find_map(|section| key.strip_prefix(section)).unwrap_or(key);
        assert!(manual.contains(&format!("`{short}`")), "docs/config.md lacks {path}");
        if !["description", "column"].contains(&short) {
            assert_refused(cla_with(&format!("{EVERY_KEY} {path}=1073741824")), key);
        }
    }
}

#[test]
fn keys_that_contradict_each_other_are_refused() {
    for (overrides, expected) in [
        ("bus.input_bytes_per_beat=3", "use an even number"),
        ("fields=[]", "fields: a list of 0 is not legal"),
        ("fields.0.range=[1,1]", "fields.0.range: give the lower end first"),
        ("fields.0.range=[1]", "fields.0.range: "),
        ("fields.1.range=[0,1]", "fields.1.range: only a scalar or cyclic field"),
        ("fields.1.kind=cyclic", "fields.1.range: give one period"),
        ("fields.1.buckets=8 fields.1.width=9", "fields.1.width: 9 is too large; use at most 8"),
        ("fields.1.kind=bits fields.1.width=2", "fields.1.width: raw bits are taken as they are"),
        ("fields.1.kind=bits fields.1.delays=[1]", "fields.1.delays: raw bits"),
        ("fields.1.kind=bits fields.1.weight_shift=1", "fields.1.weight_shift: raw bits"),
        ("fields.0.delays=[0,3,3]", "fields.0.delays: 3 is there twice"),
        ("fields.0.kind=category", "anomaly.range_rule: it needs a first field of kind"),
        ("fields.0.kind=category", "predictor: it needs a first field of kind"),
        ("predictor=null fields.0.weight_shift=4", "there is no predictor"),
        ("predictor.horizons=[2,2]", "predictor.horizons: 2 is there twice"),
        ("predictor.column_shift=0 predictor.cell_shift=0", "every shift is 0"),
        ("pooler.columns=8", "layers.0.pooler.active: 16 is too large; use at most 8"),
        ("pooler.min_overlap=500", "(half the input)"),
        ("pooler.columns=16 pooler.parallel_columns=17", "parallel_columns: 17 is too large"),
        (r#"pooler.local={"radius":2,"winners":5}"#, "winners: 5 is too large; use at most 4"),
        ("memory.cells=6", "layers.0.memory.cells: 6 is not legal; use 1, 2, 4"),
        ("memory.growth=17", "growth: 17 is too large; use at most 16"),
        ("memory.activation=17", "activation: 17 is too large; use at most 16"),
        ("memory.matching=9", "matching: 9 is too large; use at most 8"),
        ("memory.segments=4 memory.parallel_segments=5", "parallel_segments: 5 is too large"),
    ] {
        assert_refused(cla_with(overrides), expected);
    }
}

#[test]
fn each_total_is_legal_at_its_limit_and_refused_past_it() {
    let bits = |bits| format!("fields.0.buckets={} pooler.parallel_columns=1", bits - 8);
    for (base, key, most, expected) in [
        (bits(64), "fields.0.buckets", 8184, "8193 bits, over 8192"),
        ("memory.cells=32".into(), "pooler.columns", 2048, "cells, and the limit is 65536"),
        (bits(8192), "pooler.columns", 1024, "proximal synapses"),
        (bits(8192), "pooler.parallel_columns", 4, "overlap lanes"),
        (
            "memory.synapses=64 pooler.active=128".into(),
            "memory.parallel_segments",
            8,
            "comparisons",
        ),
        ("pooler.columns=8192 memory.cells=1".into(), "classifier.classes", 512, "class weights"),
    ] {
        let with = |value: usize| cla_with(&format!("{EVERY_KEY} {base} {key}={value}"));
        with(most).unwrap();
        assert_refused(with(most + 1), expected);
    }
}

#[test]
fn a_region_is_sized_by_its_inputs_and_refused_if_miswired() {
    let region = |overrides: &str| {
        Config::load("region", &overrides.split_whitespace().map(String::from).collect::<Vec<_>>())
    };
    let config = region(r#"layers.3.inputs={"fields":true,"columns":0,"predicted_cells":0}"#);
    assert_eq!(config.unwrap().cla().unwrap().layer_input_parts(3), [4 * 73, 1024, 1024]);
    for (overrides, expected) in [
        (r#"layers.0.inputs={"fields":true}"#, "layers.0.inputs: the first layer takes the fields"),
        ("layers.1.inputs=null", "layers.1.inputs: say what this layer takes"),
        ("layers.1.inputs={}", "layers.1.inputs: say what this layer takes"),
        ("layers.1.inputs.columns=1", "layers.1.inputs.columns: name an earlier layer"),
        ("layers.2.inputs.predicted_cells=6", "predicted_cells: name an earlier layer"),
        ("layers.0.memory.cells=16", "layers.1.inputs: they give 16384 bits, over 8192"),
        ("layers.1.pooler.min_overlap=513", "use at most 512"),
        ("layers.1.pooler.parallel_columns=33", "overlap lanes"),
        ("layers.1.pooler.reconstruct=true", "only the first layer can reconstruct"),
        (
            r#"layers.1.pooler.boost={"period":9,"min_duty":1,"strength":1}"#,
            "both this and a boost",
        ),
        ("layers.1.pooler.persistence=11", "layers.1.pooler.persistence"),
        ("layers.0.pooler.assist=256", "layers.0.pooler.assist"),
        ("predictor.layer=4", "predictor.layer: 4 is too large; use at most 3"),
        ("classifier.layer=4", "classifier.layer: 4 is too large; use at most 3"),
        ("predictor.horizons=[2,1]", "gate: it needs a predictor whose first horizon is 1"),
        ("gate.bits=0", "gate.bits"),
    ] {
        assert_refused(region(overrides), expected);
    }
}
