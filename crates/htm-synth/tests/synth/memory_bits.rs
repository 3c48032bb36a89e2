//! The netlist's memory bits are those that Yosys counts in the Verilog.

use anyhow::Result;
use htm_blocks::{Variant, core_design};
use htm_config::{Config, PRESETS};
use htm_synth::count_memory_bits;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::folder;

fn assert_counted_alike(config: &Config, variant: Variant) -> Result<()> {
    let design = core_design(config, variant)?;
    let bits: u64 = design.memories().iter().map(|(_, memory)| memory.bits()).sum();
    assert_eq!(count_memory_bits(&design, folder()?.path())?, bits, "{}", config.to_json());
    Ok(())
}

#[test]
fn of_every_preset() -> Result<()> {
    PRESETS.iter().try_for_each(|preset| assert_counted_alike(&preset.config(), Variant::Learning))
}

#[test]
fn of_random_configs() -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for variant in [Variant::Learning, Variant::Learning, Variant::InferenceOnly].repeat(2) {
        let mut sets = Vec::new();
        let mut set = |key: &str, low: u32, high: u32| {
            let value = if rng.random_bool(0.2) { low } else { rng.random_range(low..=high) };
            sets.push(format!("{key}={value}"));
            value
        };
        set("image.width", 8, 17);
        set("image.pixel_bits", 1, 8);
        set("classes", 2, 12);
        let columns = set("levels.0.columns.capacity", 1, 70);
        set("levels.0.parallel_columns", 1, columns.min(5));
        set("levels.0.columns.fraction_bits", 0, 6);
        set("levels.0.tam.count_bits", 1, 12);
        set("levels.0.groups.count", 1, columns.min(9));
        set("levels.0.groups.max_size", 1, columns);
        set("levels.0.belief.bits", 1, 6);
        set("top.capacity", 8, 150);
        assert_counted_alike(&Config::load("tiny", &sets)?, variant)?;
    }
    Ok(())
}
