//! A check's report, and the second run that records the way to its mismatch.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use netlist_sim::Coverage;

use crate::engine::verilator_waveform;
use crate::{BuildOptions, Core, EngineKind, Mismatch, RunOptions};

/// How long before a mismatch its waveform starts.
const WAVEFORM_CYCLES: u64 = 2000;

/// What a check compared, and what it found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Cycles run.
    pub cycles: u64,
    /// Results that equalled the model's.
    pub results: usize,
    /// Values of learned state that equalled the model's.
    pub state_values: usize,
    /// The first mismatch, which ends the run.
    pub mismatch: Option<Mismatch>,
    /// If [`RunOptions::coverage`] asked for it.
    pub coverage: Option<Coverage>,
}

/// Runs without a waveform, and only after a mismatch again with one. Given the same options,
/// `run` must drive the same inputs.
pub(crate) fn with_replay(
    core: &Core,
    options: &RunOptions,
    mut run: impl FnMut(&Core, &RunOptions) -> Result<Report>,
) -> Result<Report> {
    let mut report = run(core, &RunOptions { waveform: None, ..options.clone() })?;
    if let (Some(mismatch), Some(path)) = (&mut report.mismatch, &options.waveform) {
        mismatch.waveforms = record(core, options, mismatch, path, run)
            .with_context(|| format!("cannot record the mismatch at {mismatch}"))?;
    }
    Ok(report)
}

fn record(
    core: &Core,
    options: &RunOptions,
    mismatch: &Mismatch,
    path: &Path,
    run: impl FnOnce(&Core, &RunOptions) -> Result<Report>,
) -> Result<Vec<PathBuf>> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let built = core.options();
    // Up to a mismatch on which the engines agree, the faster one shows it all.
    let traced = match built.engine {
        EngineKind::LockStep if !mismatch.engines_differ() => {
            BuildOptions { variant: built.variant, ..EngineKind::Simulator.into() }
        }
        _ => BuildOptions { traceable: true, ..built.clone() },
    };
    let waveform_from = mismatch.cycle.saturating_sub(WAVEFORM_CYCLES);
    run(&Core::build(core.config(), &traced)?, &RunOptions { waveform_from, ..options.clone() })?;
    let beside = (traced.engine == EngineKind::LockStep).then(|| verilator_waveform(path));
    Ok([path.to_owned()].into_iter().chain(beside).collect())
}
