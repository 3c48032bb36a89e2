//! `htmgen cosim`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use htm_config::{ClaConfig, Config, ZetaConfig};
use htm_cosim::{BuildOptions, Core, EngineKind, Mismatch, Report, RunOptions};
use htm_model::cla::Input;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::args::{
    ConfigArgs, TrainingArgs, VariantArgs, build_core, expected_cycles, expected_step_cycles,
    file_path,
};
use crate::output::{Kind, Meter, Outcome, OutputFile};

/// Without a test set, results are compared on this many of the training images.
const STAND_IN_TESTS: usize = 200;
/// Of a built-in series, without `--limit`.
const BUILT_IN_STEPS: usize = 300;
pub(super) const WAVEFORM_FOLDER_PREFIX: &str = "htmgen-mismatch-";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    variant: VariantArgs,
    /// Check the Verilog in this folder, in place of freshly generated files
    #[arg(long, value_name = "DIR")]
    rtl: Option<PathBuf>,
    /// Let the host idle and stall at random on every channel
    #[arg(long)]
    pauses: bool,
    /// The VCD file for the cycles before a mismatch [default: in a new temporary folder]
    #[arg(long, value_name = "FILE", value_parser = file_path())]
    waveform: Option<PathBuf>,
    #[command(flatten)]
    data: TrainingArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let config = args.config.load()?;
    let destinations = args.waveform.as_deref().map(claim_waveforms).transpose()?;
    let scratch = TempDir::with_prefix(WAVEFORM_FOLDER_PREFIX)?;
    let options = RunOptions {
        seed: args.data.seed(),
        pauses: args.pauses,
        waveform: Some(scratch.path().join(format!("{}.vcd", config.name()))),
        ..RunOptions::default()
    };
    let build = |cycles| {
        let (variant, rtl) = (args.variant.get(), args.rtl.clone());
        build_core(&config, BuildOptions { variant, rtl, ..EngineKind::LockStep.into() }, cycles)
    };

    let mut outcome = Outcome::default();
    outcome.row("core", format_args!("{}: the model, the simulator and Verilator", config.name()));
    let (mut report, start) = match &config {
        Config::Zeta(zeta) => on_images(zeta, &args.data, build, &options, &mut outcome)?,
        Config::Cla(cla) => on_series(cla, &args.data, build, &options, &mut outcome)?,
    };
    let seconds = start.elapsed().as_secs_f64();
    if let Some(mismatch) = &mut report.mismatch {
        keep_waveforms(mismatch, scratch, destinations)?;
    }
    describe(&report, seconds, &mut outcome);
    Ok(outcome)
}

/// Gives the report, and when the run started. `build` takes its expected cycles.
fn on_images(
    config: &ZetaConfig,
    data: &TrainingArgs,
    build: impl FnOnce(u64) -> Result<Core>,
    options: &RunOptions,
    outcome: &mut Outcome,
) -> Result<(Report, Instant)> {
    let sets = data.load(config)?;
    let images: Vec<_> = sets.train.images().collect();
    let test: Vec<_> = match &sets.test {
        Some(test) => test.images().collect(),
        None => sets.train.images().take(STAND_IN_TESTS).collect(),
    };
    outcome.row("data", format_args!("{}, and {} to test", sets.describe(), test.len()));
    outcome.set("patterns", images.len());
    outcome.set("test_images", test.len());
    let core = build(expected_cycles(config, images.len(), test.len()))?;
    let (examples, start) = ((&images[..], sets.train.labels()?), Instant::now());
    let progress = Meter::counting().into_callback();
    Ok((htm_cosim::zeta::cosim(&core, options, examples, &test, progress)?, start))
}

/// The same for a streaming core.
fn on_series(
    config: &ClaConfig,
    data: &TrainingArgs,
    build: impl FnOnce(u64) -> Result<Core>,
    options: &RunOptions,
    outcome: &mut Outcome,
) -> Result<(Report, Instant)> {
    let samples = data.samples(config)?;
    let most = if data.is_sized() { usize::MAX } else { BUILT_IN_STEPS };
    let tests = samples.test.into_iter().flatten().map(|step| Input { learn: false, ..step.input });
    let train = samples.train.into_iter().map(|step| step.input);
    let inputs: Vec<_> = train.take(most).chain(tests.take(most)).collect();
    outcome.row("data", format_args!("{} steps of {}", inputs.len(), samples.source));
    outcome.set("steps", inputs.len());
    let (core, start) = (build(expected_step_cycles(config, inputs.len()))?, Instant::now());
    Ok((htm_cosim::cla::cosim(&core, options, &inputs, Meter::counting().into_callback())?, start))
}

/// The simulator's waveform, and Verilator's beside it.
fn claim_waveforms(path: &Path) -> Result<[OutputFile; 2]> {
    let claim = |path: &Path| OutputFile::claim(path, Kind::Waveform);
    Ok([claim(path)?, claim(&path.with_extension("verilator.vcd"))?])
}

fn keep_waveforms(
    mismatch: &mut Mismatch,
    mut scratch: TempDir,
    destinations: Option<[OutputFile; 2]>,
) -> Result<()> {
    scratch.disable_cleanup(destinations.is_none());
    for (path, file) in mismatch.waveforms.iter_mut().zip(destinations.iter().flatten()) {
        file.copy_from(path)?;
        *path = file.path().to_owned();
    }
    Ok(())
}

fn describe(report: &Report, seconds: f64, outcome: &mut Outcome) {
    let Report { cycles, results, state_values, mismatch, .. } = report;
    outcome.row("ports", format_args!("{cycles} cycles compared in {seconds:.1} s (simulated)"));
    outcome.row("model", format_args!("{results} results and {state_values} state values equal"));
    outcome.row("mismatch", mismatch.as_ref().map_or("none".to_owned(), Mismatch::to_string));
    outcome.set("cycles", *cycles);
    outcome.set("seconds", seconds);
    outcome.set("results_compared", *results);
    outcome.set("state_values_compared", *state_values);
    outcome.set("mismatches", u8::from(mismatch.is_some()));
    outcome.set("first_mismatch", mismatch.as_ref().map(mismatch_json));
    outcome.failed = mismatch.is_some();
}

pub(super) fn mismatch_json(mismatch: &Mismatch) -> Value {
    let waveforms = mismatch.waveforms.iter().map(|path| path.to_string_lossy());
    json!({
        "cycle": mismatch.cycle,
        "phase": mismatch.place.phase,
        "sample": mismatch.place.sample,
        "fault": mismatch.fault.to_string(),
        "waveforms": waveforms.collect::<Vec<_>>(),
    })
}
