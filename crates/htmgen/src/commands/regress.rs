//! `htmgen regress`.

use std::collections::BTreeMap;
use std::env;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use clap::ValueEnum;
use htm_config::Config;
use htm_cosim::regress::{self, Regression, Shard, Summary};
use htm_cosim::{BuildOptions, Core, Coverage, EngineKind, Variant};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::cosim::{WAVEFORM_FOLDER_PREFIX, mismatch_json};
use crate::args::{build_core, file_path};
use crate::output::{Kind, Meter, Outcome, OutputFile};

/// Cycles in a typical case, which decide how a given core is compiled.
const CASE_CYCLES: u64 = 100_000;

#[derive(Clone, Copy, ValueEnum)]
enum Family {
    /// Image classifiers
    Zeta,
    /// Streaming cores
    Cla,
}

#[derive(clap::Args)]
pub struct Args {
    /// Run every case on this preset or JSON file [default: a random config for each]
    config: Option<PathBuf>,
    /// The family of the random configs
    #[arg(long, value_enum, ignore_case = true, default_value = "zeta", conflicts_with = "config")]
    family: Family,
    /// Override a key of the config, as in top.epochs=3; may be repeated
    #[arg(long, value_name = "KEY=VALUE", requires = "config")]
    set: Vec<String>,
    /// Leave out the config's learning hardware
    #[arg(long, requires = "config")]
    inference_only: bool,
    /// Check the Verilog in this folder, in place of freshly generated files
    #[arg(long, value_name = "DIR", requires = "config")]
    rtl: Option<PathBuf>,
    /// Compare only the simulator with the model: quick, but it runs no Verilog
    #[arg(long, conflicts_with = "rtl")]
    sim_only: bool,
    /// With its index, it decides a case
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// How many cases there are, over all shards
    #[arg(long, value_name = "N", default_value = "10")]
    count: NonZeroUsize,
    /// Run share I of N; I may count from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run this case alone
    #[arg(long, value_name = "I", conflicts_with_all = ["count", "shard"])]
    case: Option<usize>,
    /// Write the results to this JUnit XML file
    #[arg(long, value_name = "FILE", value_parser = file_path())]
    junit: Option<PathBuf>,
    /// Where to make the folder for failures' waveforms [default: the temporary folder]
    #[arg(long, value_name = "DIR")]
    waveforms: Option<PathBuf>,
}

impl Args {
    fn cases(&self) -> Box<dyn Iterator<Item = usize> + Send> {
        match self.case {
            Some(case) => Box::new([case].into_iter()),
            None => Box::new(self.shard.unwrap_or(Shard::ALL).cases(self.count.get())),
        }
    }

    fn given_core(&self, cases: usize) -> Result<Option<Core>> {
        let Some(config) = &self.config else { return Ok(None) };
        let engine = if self.sim_only { EngineKind::Simulator } else { EngineKind::LockStep };
        let variant = if self.inference_only { Variant::InferenceOnly } else { Variant::Learning };
        let options = BuildOptions { variant, rtl: self.rtl.clone(), ..engine.into() };
        let cycles = CASE_CYCLES.saturating_mul(cases as u64);
        build_core(&Config::load(config, &self.set)?, options, cycles).map(Some)
    }

    fn replay_arguments(&self) -> Vec<String> {
        let config = self.config.iter().map(|path| path.display().to_string());
        let overrides = self.set.iter().map(|assignment| format!("--set={assignment}"));
        let rtl = self.rtl.iter().map(|path| format!("--rtl={}", path.display()));
        let switches = [(self.inference_only, "--inference-only"), (self.sim_only, "--sim-only")];
        let switches = switches.into_iter().filter(|(on, _)| *on).map(|(_, name)| name.to_owned());
        config.chain(overrides).chain(rtl).chain(switches).collect()
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let junit = args.junit.as_deref().map(|path| OutputFile::claim(path, Kind::Junit));
    let junit = junit.transpose()?;
    let parent = args.waveforms.clone().unwrap_or_else(env::temp_dir);
    let mut waveforms = TempDir::with_prefix_in(WAVEFORM_FOLDER_PREFIX, &parent)
        .with_context(|| format!("cannot write waveforms to {}", parent.display()))?;
    let total = args.cases().size_hint().0;
    let core = args.given_core(total)?;
    let regression = Regression {
        seed: args.seed,
        family: match args.family {
            Family::Zeta => regress::Family::Zeta,
            Family::Cla => regress::Family::Cla,
        },
        verilator: !args.sim_only,
        core: core.as_ref(),
        waveforms: Some(waveforms.path().to_owned()),
        replay_arguments: args.replay_arguments(),
    };

    let progress = Mutex::new((Meter::counting(), 0));
    let summary = regression.run(args.cases(), |_| {
        let (meter, done) = &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
        *done += 1;
        meter.show("cases", *done, total);
    })?;
    waveforms.disable_cleanup(summary.failures().any(|case| case.report.mismatch.is_some()));

    let mut outcome = Outcome::default();
    let engines =
        if args.sim_only { " and the simulator" } else { ", the simulator and Verilator" };
    outcome.row("engines", format_args!("the model{engines}"));
    outcome.set("verilator", !args.sim_only);
    report_coverage(&summary.coverage, &mut outcome);
    report_cases(&summary, &mut outcome);
    if let Some(junit) = junit {
        junit.write(summary.junit()?.as_bytes())?;
        outcome.row("saved", junit.path().display());
    }
    Ok(outcome)
}

fn report_coverage(coverage: &Coverage, outcome: &mut Outcome) {
    let reached = |points: &BTreeMap<String, u64>| {
        format!("{} of {}", points.values().filter(|&&count| count > 0).count(), points.len())
    };
    let (states, corners) = (reached(&coverage.states), reached(&coverage.covers));
    outcome.row("reached", format_args!("{states} FSM states, {corners} corner events"));
    let missed: Vec<_> = coverage.missed().collect();
    for (index, point) in missed.iter().enumerate() {
        outcome.row(if index == 0 { "missed" } else { "" }, point);
    }
    let points = json!({ "states": coverage.states, "events": coverage.covers, "missed": missed });
    outcome.set("coverage", points);
}

fn report_cases(summary: &Summary, outcome: &mut Outcome) {
    let mut failures = Vec::new();
    for case in summary.failures() {
        let failure = case.failure.as_deref().unwrap_or_default();
        outcome.row("failed", format_args!("case {}: {failure}", case.index));
        outcome.row("replay", &case.replay);
        failures.push(json!({
            "case": case.index,
            "failure": failure,
            "replay": case.replay,
            "mismatch": case.report.mismatch.as_ref().map(mismatch_json),
            "config": case.config.to_value(),
        }));
    }
    let (passed, failed, seed) = (summary.passed(), summary.failed(), summary.seed);
    let cycles: u64 = summary.outcomes.iter().map(|case| case.report.cycles).sum();
    let counts =
        format!("{passed} passed, {failed} failed; seed {seed}, {cycles} cycles (simulated)");
    outcome.row("cases", counts);
    outcome.set("passed", passed);
    outcome.set("failed", failed);
    outcome.set("cycles", cycles);
    outcome.set("failures", Value::from(failures));
    outcome.failed = failed > 0;
}
