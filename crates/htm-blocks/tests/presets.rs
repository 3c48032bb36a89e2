//! Every preset builds, whole and block by block.

use htm_blocks::{Variant, block_design, block_names, core_design};
use htm_config::{Config, cla_presets, zeta_presets};

#[test]
fn a_core_is_made_of_exactly_its_listed_blocks() {
    for preset in zeta_presets() {
        let config = Config::preset(preset.name).unwrap();
        for variant in [Variant::Learning, Variant::InferenceOnly] {
            let core = core_design(&config, variant).unwrap();
            let names = block_names(&config, variant);
            assert!(core.top().instances.iter().all(|instance| names.contains(&instance.name)));
            for name in names {
                let block = block_design(&config, variant, &name).unwrap();
                assert!(core.modules().contains(block.top()), "{name} of {}", preset.name);
            }
        }
    }
}

#[test]
fn every_listed_block_of_a_cla_core_is_in_it() {
    for preset in cla_presets() {
        let config = Config::preset(preset.name).unwrap();
        let core = core_design(&config, Variant::Learning).unwrap();
        for name in block_names(&config, Variant::Learning) {
            let block = block_design(&config, Variant::Learning, &name).unwrap();
            assert!(core.modules().contains(block.top()), "{name} of {}", preset.name);
        }
    }
}

#[test]
fn no_output_of_a_core_depends_on_an_input_within_a_cycle() {
    let core = core_design(&Config::preset("tiny").unwrap(), Variant::Learning).unwrap();
    for (port, inputs) in core.top().ports.iter().zip(&core.top().combinational_inputs) {
        assert!(port.direction == netlist::Direction::Input || inputs.is_empty(), "{}", port.name);
    }
}

#[test]
fn an_unknown_block_is_refused_with_the_known_ones() {
    let config = Config::preset("tiny").unwrap();
    let error = block_design(&config, Variant::InferenceOnly, "tam").unwrap_err().to_string();
    assert!(error.contains("no block `tam`") && error.contains("column_memory"), "{error}");
}

/// The memories that the thesis counts: columns, TAM and weight matrix; top columns and counts.
#[test]
fn the_thesis_core_has_the_memories_that_the_thesis_counts() {
    let core = core_design(&Config::preset("thesis").unwrap(), Variant::Learning).unwrap();
    let memories = core.memories();
    let bits = |path: &str| memories.iter().find(|(name, _)| name == path).unwrap().1.bits();
    for node in 0..16 {
        let counted = ["column_memory.centres", "tam.tam", "pcg.weights"];
        let total: u64 = counted.iter().map(|name| bits(&format!("nodes.node{node}.{name}"))).sum();
        assert_eq!(total as f64 / 8192.0, 130.5);
    }
    assert_eq!(bits("nearest_columns.columns"), 256 * 1024);
    assert_eq!(bits("class_counts.weights"), 256 * 10 * 32);
}
