//! The netlist's memory bits are those that Yosys counts in the Verilog.

use anyhow::Result;
use htm_blocks::{Variant, core_design};
use htm_config::{Config, zeta_presets};
use htm_cosim::regress::{random_cla_config, random_config};
use htm_synth::count_memory_bits;

use crate::folder;

fn assert_counted_alike(config: &Config, variant: Variant) -> Result<()> {
    let design = core_design(config, variant)?;
    let bits: u64 = design.memories().iter().map(|(_, memory)| memory.bits()).sum();
    assert_eq!(count_memory_bits(&design, folder()?.path())?, bits, "{}", config.to_json());
    Ok(())
}

#[test]
fn of_every_preset() -> Result<()> {
    zeta_presets().try_for_each(|preset| assert_counted_alike(&preset.config(), Variant::Learning))
}

#[test]
fn of_random_configs() -> Result<()> {
    (0..8).try_for_each(|seed| {
        let variant = if seed % 4 == 3 { Variant::InferenceOnly } else { Variant::Learning };
        assert_counted_alike(&random_config(seed), variant)
    })
}

#[test]
fn of_cla_cores() -> Result<()> {
    let mut configs = (0..2).map(random_cla_config).chain([Config::preset("cla-small")?]);
    configs.try_for_each(|config| assert_counted_alike(&config, Variant::Learning))
}
