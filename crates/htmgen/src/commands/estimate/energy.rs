//! The energy of an inference, from a run of the simulator.

use std::path::Path;

use anyhow::{Context, Result};
use htm_blocks::core_design;
use htm_budget::{Energy, Options, Tech};
use htm_config::Config;
use htm_cosim::zeta::Driver;
use htm_cosim::{BuildOptions, Core, EngineKind, RunOptions};
use htm_model::ModelFile;
use serde_json::to_value;

use crate::args::TestArgs;
use crate::output::{Meter, Outcome};

/// Counting every toggle is slow, and the mean has settled by then.
const MOST_IMAGES: usize = 100;
const LEFT_OUT: &str = "wires, glitches, fan-out buffers and the clock tree's cells";

pub fn report(
    config: &Config,
    tech: &Tech,
    options: &Options,
    model: &Path,
    data: &TestArgs,
    outcome: &mut Outcome,
) -> Result<()> {
    tech.power()?;
    let model = ModelFile::load(model)?;
    htm_export::check_model(config, &model)?;
    let mut images = data.load(&model)?.images;
    if images.len() > MOST_IMAGES {
        images.shuffle(data.seed());
        images.limit(MOST_IMAGES);
    }
    let images: Vec<_> = images.images().collect();

    let build = BuildOptions { variant: options.variant, ..EngineKind::Simulator.into() };
    let run = RunOptions { seed: data.seed(), ..RunOptions::default() };
    let mut driver = Driver::new(&Core::build(config, &build)?, &run)?;
    driver.load(&model.tables)?;
    driver.bus.simulator().context("only the simulator counts activity")?.start_activity()?;
    driver.classify(&images, Meter::counting().into_callback())?;
    let activity = driver.bus.simulator().and_then(|simulator| simulator.activity());
    let activity = activity.context("the simulator counted no activity")?;
    let design = core_design(config, options.variant)?;
    let energy = Energy::new(&design, tech, options, activity, images.len())?;

    let (count, total) = (images.len(), energy.total_pj());
    let power_mw = total * count as f64 / activity.cycles as f64 * options.clock_mhz / 1000.0;
    let figures = format!("{:.1} nJ an image, {power_mw:.1} mW", total / 1000.0);
    outcome.row("energy", format_args!("{figures} (calculated from {count} simulated images)"));
    let parts = [
        ("gates", energy.gates_pj),
        ("flip-flops", energy.flip_flops_pj),
        ("clock pins", energy.clock_pj),
        ("memories", energy.memories_pj),
        ("leakage", energy.leakage_pj),
    ];
    let parts = parts.map(|(name, pj)| format!("{name} {:.1}", pj / 1000.0));
    outcome.row("", format_args!("in nJ: {}", parts.join(", ")));
    outcome.row("", format_args!("left out: {LEFT_OUT}"));
    outcome.set("energy_per_inference_pj", total);
    outcome.set("power_mw", power_mw);
    outcome.set("energy", to_value(energy)?);
    outcome.set("energy_images", count);
    outcome.set("energy_leaves_out", LEFT_OUT);
    Ok(())
}
