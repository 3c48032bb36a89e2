//! Random configs under random stimuli, each replayable from its seed and index.
//!
//! ```
//! use htm_cosim::regress::{Regression, Shard};
//!
//! let regression = Regression { verilator: false, ..Regression::new(1) };
//! let summary = regression.run("0/2".parse::<Shard>()?.cases(4), |_| {})?;
//! assert_eq!((summary.passed(), summary.failed()), (2, 0));
//! assert!(summary.junit()?.contains("case_2"));
//! # anyhow::Ok(())
//! ```

mod shard;
mod summary;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use htm_config::{ClaConfig, Config, ZetaConfig};
use netlist_sim::Coverage;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

pub use shard::Shard;
pub use summary::{Outcome, Summary};

use crate::random::exercise;
use crate::{BuildOptions, Core, EngineKind, Report, RunOptions, Variant, cla, zeta};

/// The family of a regression's random cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Image classifiers.
    Zeta,
    /// Streaming cores.
    Cla,
}

impl Family {
    fn config(self, random: &mut impl Rng) -> Config {
        match self {
            Family::Zeta => Config::Zeta(zeta::random::config(random)),
            Family::Cla => Config::Cla(cla::random::config(random)),
        }
    }

    fn variant(self, random: &mut impl Rng) -> Variant {
        let only_infers = self == Family::Zeta && random.random_ratio(1, 6);
        if only_infers { Variant::InferenceOnly } else { Variant::Learning }
    }
}

/// What to run.
#[derive(Clone)]
pub struct Regression<'a> {
    /// With its index, it decides a case.
    pub seed: u64,
    /// Which cores are drawn.
    pub family: Family,
    /// Runs the random cores under Verilator too, in lock step with the simulator.
    pub verilator: bool,
    /// Every case runs on this core, as it was built, and not on a random one.
    pub core: Option<&'a Core>,
    /// A folder for the waveform of each failure, `regress-SEED-INDEX.vcd`. It is made if needed.
    pub waveforms: Option<PathBuf>,
    /// What a replay command needs beside `--seed` and `--case`, such as the config and `--rtl`.
    pub replay_arguments: Vec<String>,
}

impl Regression<'_> {
    /// Random zeta cores on both engines, without waveforms.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            family: Family::Zeta,
            verilator: true,
            core: None,
            waveforms: None,
            replay_arguments: Vec::new(),
        }
    }

    /// Runs the cases of these indices on all of rayon's threads, calling `finished` after each.
    /// A failed case is no error, but a missing tool is.
    pub fn run(
        &self,
        cases: impl Iterator<Item = usize> + Send,
        finished: impl Fn(&Outcome) + Sync,
    ) -> Result<Summary> {
        // Cases differ in length, so each thread takes one at a time.
        let outcomes = cases.par_bridge().map(|index| self.case(index).inspect(&finished));
        let mut outcomes: Vec<_> = outcomes.collect::<Result<_>>()?;
        outcomes.sort_by_key(|outcome| outcome.index);
        let mut coverage = Coverage::default();
        for reached in outcomes.iter_mut().filter_map(|outcome| outcome.report.coverage.take()) {
            coverage.merge(&pooled(reached));
        }
        Ok(Summary { seed: self.seed, outcomes, coverage })
    }

    fn case(&self, index: usize) -> Result<Outcome> {
        let start = Instant::now();
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(index as u64);
        let (stimuli, pauses) = (random.random(), random.random_ratio(3, 4));
        let (config, variant) = match self.core {
            Some(core) => (core.config().clone(), core.options().variant),
            None => (self.family.config(&mut random), self.family.variant(&mut random)),
        };
        let name = format!("regress-{}-{index}.vcd", self.seed);
        let waveform = self.waveforms.as_ref().map(|folder| folder.join(name));
        let options =
            RunOptions { seed: stimuli, pauses, waveform, waveform_from: 0, coverage: true };

        // A generator that panics on one config has failed that case, not the whole run.
        let run = catch_unwind(AssertUnwindSafe(|| self.check(&config, variant, &options)));
        let (report, failure) = match run.unwrap_or_else(|_| Err(anyhow!("htmgen panicked"))) {
            Ok(report) => (report.clone(), report.mismatch.map(|mismatch| mismatch.to_string())),
            Err(error) if is_missing_tool(&error) => return Err(error),
            Err(error) => (Report::default(), Some(format!("{error:#}"))),
        };
        let replay = self.replay(index)?;
        Ok(Outcome { index, config, variant, report, failure, replay, time: start.elapsed() })
    }

    fn check(&self, config: &Config, variant: Variant, options: &RunOptions) -> Result<Report> {
        let run = |core| match config {
            Config::Zeta(_) => exercise::<ZetaConfig>(core, options),
            Config::Cla(_) => exercise::<ClaConfig>(core, options),
        };
        if let Some(core) = self.core {
            return run(core);
        }
        config.validate().context("the random config is not legal")?;
        let engine = if self.verilator { EngineKind::LockStep } else { EngineKind::Simulator };
        run(&Core::build(config, &BuildOptions { variant, ..engine.into() })?)
    }

    fn replay(&self, index: usize) -> Result<String> {
        let (seed, index) = (self.seed.to_string(), index.to_string());
        let names_family = self.core.is_none() && self.family == Family::Cla;
        let words = (["htmgen", "regress"].into_iter())
            .chain(["--family", "cla"].into_iter().filter(|_| names_family))
            .chain(self.replay_arguments.iter().map(String::as_str))
            .chain(["--seed", &seed, "--case", &index]);
        Ok(shlex::try_join(words)?)
    }
}

/// A small legal zeta config, drawn as a regression draws its own.
pub fn random_config(seed: u64) -> Config {
    Family::Zeta.config(&mut ChaCha8Rng::seed_from_u64(seed))
}

/// The same for the cla family.
pub fn random_cla_config(seed: u64) -> Config {
    Family::Cla.config(&mut ChaCha8Rng::seed_from_u64(seed))
}

fn is_missing_tool(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(verilator_sys::Error::MissingTool { .. }))
}

/// The same block in any level, node or layer is one design, so their counts are added up.
fn pooled(coverage: Coverage) -> Coverage {
    let mut pooled = Coverage::default();
    for (own, all) in [(coverage.states, &mut pooled.states), (coverage.covers, &mut pooled.covers)]
    {
        for (point, count) in own {
            let point = htm_blocks::cla::in_any_layer(htm_blocks::zeta::in_any_node(&point));
            *all.entry(point).or_default() += count;
        }
    }
    pooled
}
