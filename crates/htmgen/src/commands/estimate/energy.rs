//! The energy of an inference or a step, from a run of the simulator.

use std::path::Path;

use anyhow::{Context, Result};
use htm_blocks::core_design;
use htm_budget::{Energy, Options, Tech};
use htm_config::Config;
use htm_cosim::axi::Bus;
use htm_cosim::{BuildOptions, Core, EngineKind, RunOptions, Simulator, cla, zeta};
use htm_model::ModelFile;
use serde_json::to_value;

use crate::args::TestArgs;
use crate::output::{Meter, Outcome};

/// Counting every toggle is slow, and the mean has settled by then.
const MOST_SAMPLES: usize = 100;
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
    let build = BuildOptions { variant: options.variant, ..EngineKind::Simulator.into() };
    let core = Core::build(config, &build)?;
    let run = RunOptions { seed: data.seed(), ..RunOptions::default() };
    let ((mut bus, count), one, many) = match config {
        Config::Zeta(_) => (classify(&core, &run, &model, data)?, "an image", "images"),
        Config::Cla(_) => (step(&core, &run, &model, data)?, "a step", "steps"),
    };
    let activity = simulator(&mut bus)?.activity().context("the simulator counted no activity")?;
    let design = core_design(config, options.variant)?;
    let energy = Energy::new(&design, tech, options, activity, count)?;

    let total = energy.total_pj();
    let power_mw = total * count as f64 / activity.cycles as f64 * options.clock_mhz / 1000.0;
    let figures = format!("{:.1} nJ {one}, {power_mw:.1} mW", total / 1000.0);
    outcome.row("energy", format_args!("{figures} (calculated from {count} simulated {many})"));
    if config.cla().is_ok() {
        let cycles = activity.cycles as f64 / count as f64;
        outcome.row("", format_args!("they learned, and took {cycles:.1} cycles each (simulated)"));
        outcome.set("energy_per_step_pj", total);
        outcome.set("simulated_cycles_per_step", cycles);
    }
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
    outcome.set(&format!("energy_{many}"), count);
    outcome.set("energy_leaves_out", LEFT_OUT);
    Ok(())
}

fn simulator(bus: &mut Bus) -> Result<&mut Simulator> {
    bus.simulator().context("only the simulator counts activity")
}

/// Counts the activity of a loaded core, and gives its buses and the number of images.
fn classify(
    core: &Core,
    run: &RunOptions,
    model: &ModelFile,
    data: &TestArgs,
) -> Result<(Bus, usize)> {
    let mut images = data.load(model)?.images;
    if images.len() > MOST_SAMPLES {
        images.shuffle(data.seed());
        images.limit(MOST_SAMPLES);
    }
    let images: Vec<_> = images.images().collect();
    let mut driver = zeta::Driver::new(core, run)?;
    driver.load(&model.tables)?;
    simulator(&mut driver.bus)?.start_activity()?;
    driver.classify(&images, Meter::counting().into_callback())?;
    Ok((driver.bus, images.len()))
}

/// The same for the first steps of a series.
fn step(core: &Core, run: &RunOptions, model: &ModelFile, data: &TestArgs) -> Result<(Bus, usize)> {
    let steps = data.samples(model)?.into_iter().take(MOST_SAMPLES);
    let inputs: Vec<_> = steps.map(|step| step.input).collect();
    let mut driver = cla::Driver::new(core, run)?;
    driver.load(&model.tables)?;
    driver.start()?;
    simulator(&mut driver.bus)?.start_activity()?;
    driver.steps(&inputs)?;
    Ok((driver.bus, inputs.len()))
}
