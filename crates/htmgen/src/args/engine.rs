//! What runs the core: the model, or the RTL under one of two simulators.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use htm_blocks::zeta::{Sizes, timing};
use htm_blocks::{Variant, cla};
use htm_config::{ClaConfig, Config, ZetaConfig};
use htm_cosim::cla::Runner;
use htm_cosim::zeta::Driver;
use htm_cosim::{BuildOptions, Core, EngineKind, Profile, RunOptions};
use tether::Scratch;

use crate::output::{Kind, Meter, Outcome, OutputFile};

/// From here on, Verilator's optimised build repays its time; `docs/verilog.md` has the figures.
/// Build time and the cost of a cycle both grow with the design, so one limit serves every size.
const LONG_RUN_CYCLES: u64 = 2_000_000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Engine {
    /// The reference model
    Model,
    /// The RTL, in the built-in cycle simulator
    Sim,
    /// The generated Verilog, under Verilator
    Verilator,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// What runs the core
    #[arg(long, value_enum, ignore_case = true, default_value = "model")]
    engine: Engine,
    /// Write the RTL's signals to this VCD file
    #[arg(long, value_name = "FILE", value_parser = super::file_path())]
    pub waveform: Option<PathBuf>,
    /// Start the waveform at this cycle
    #[arg(long, value_name = "CYCLE", requires = "waveform")]
    waveform_from: Option<u64>,
}

impl EngineArgs {
    pub fn name(&self) -> &'static str {
        match self.engine {
            Engine::Model => "model",
            Engine::Sim => "sim",
            Engine::Verilator => "verilator",
        }
    }

    /// An outcome that starts with what ran the core.
    pub fn outcome(&self, core: &str) -> Outcome {
        let mut outcome = Outcome::default();
        outcome.row("core", format_args!("{core}, engine {}", self.name()));
        outcome.set("engine", self.name());
        outcome
    }

    /// Powers up the RTL for a run of about `cycles`; `None` if the engine is the model.
    /// `other_output` is what else the command will write.
    pub fn start(
        &self,
        config: &Config,
        cycles: u64,
        seed: u64,
        other_output: Option<&Path>,
    ) -> Result<Option<Rtl>> {
        let Some((core, run, waveform)) = self.build(config, cycles, seed, other_output)? else {
            return Ok(None);
        };
        Ok(Some(Rtl { driver: Driver::new(&core, &run)?, waveform }))
    }

    /// Powers up a streaming core, on any engine, for a run of about `steps`.
    pub fn start_stream(
        &self,
        config: &ClaConfig,
        steps: usize,
        other_output: Option<&Path>,
    ) -> Result<Streaming> {
        let (whole, cycles) = (Config::Cla(config.clone()), expected_step_cycles(config, steps));
        Ok(match self.build(&whole, cycles, config.seed.into(), other_output)? {
            Some((core, run, waveform)) => {
                Streaming { runner: Runner::of_core(&core, &run)?, waveform }
            }
            None => Streaming { runner: Runner::new(config, None)?, waveform: None },
        })
    }

    /// Compiles the core once, for many runs of `cycles` in all; `None` if the engine is the model.
    pub fn build_for_many(&self, config: &Config, cycles: u64) -> Result<Option<Core>> {
        ensure!(self.waveform.is_none(), "--waveform records one run; use `htmgen stream`");
        Ok(self.build(config, cycles, 0, None)?.map(|(core, ..)| core))
    }

    fn build(
        &self,
        config: &Config,
        cycles: u64,
        seed: u64,
        other_output: Option<&Path>,
    ) -> Result<Option<(Core, RunOptions, Option<Recording>)>> {
        let engine = match self.engine {
            Engine::Sim => EngineKind::Simulator,
            Engine::Verilator => EngineKind::Verilator,
            Engine::Model => {
                ensure!(self.waveform.is_none(), "--waveform needs --engine sim or verilator");
                return Ok(None);
            }
        };
        let waveform = self.waveform.as_deref().map(|path| Recording::new(path, other_output));
        let waveform = waveform.transpose()?;
        let build = BuildOptions { traceable: waveform.is_some(), ..engine.into() };
        let run = RunOptions {
            seed,
            waveform: waveform.as_ref().map(Recording::draft),
            waveform_from: self.waveform_from.unwrap_or(0),
            ..RunOptions::default()
        };
        Ok(Some((build_core(config, build, cycles)?, run, waveform)))
    }
}

/// A running core.
pub struct Rtl {
    pub driver: Driver,
    waveform: Option<Recording>,
}

impl Rtl {
    /// Ends the run, and puts its waveform in place.
    pub fn finish(self) -> Result<()> {
        let cycles = self.driver.bus.cycle();
        self.driver.finish()?;
        self.waveform.map_or(Ok(()), |waveform| waveform.keep(cycles))
    }
}

/// A running cla core, which may be the model.
pub struct Streaming {
    pub runner: Runner,
    waveform: Option<Recording>,
}

impl Streaming {
    /// Ends the run, and puts its waveform in place.
    pub fn finish(mut self) -> Result<()> {
        let cycles = self.runner.bus().map_or(0, |bus| bus.cycle());
        self.runner.finish()?;
        self.waveform.map_or(Ok(()), |waveform| waveform.keep(cycles))
    }
}

/// A waveform, kept beside its destination until the run is over.
struct Recording {
    file: OutputFile,
    scratch: Scratch,
}

impl Recording {
    fn new(path: &Path, other_output: Option<&Path>) -> Result<Recording> {
        let file = OutputFile::claim(path, Kind::Waveform)?;
        ensure!(
            !other_output.is_some_and(|other| file.is(other)),
            "two outputs are named {}; give --waveform a file of its own",
            path.display()
        );
        Ok(Recording { scratch: Scratch::new_in(file.folder())?, file })
    }

    fn draft(&self) -> PathBuf {
        self.scratch.path().join("run.vcd")
    }

    fn keep(self, cycles: u64) -> Result<()> {
        ensure!(
            self.draft().exists(),
            "there is no waveform: the run ended at cycle {cycles}, before --waveform-from"
        );
        self.file.copy_from(&self.draft())
    }
}

/// About how long the core takes to train on `patterns` images and to classify `tests`.
pub fn expected_cycles(config: &ZetaConfig, patterns: usize, tests: usize) -> u64 {
    let sizes = Sizes::new(config, Variant::Learning);
    let training = (patterns > 0).then(|| timing::TrainingBound::new(&sizes, patterns).total());
    training.unwrap_or(0) + (timing::inference_interval(&sizes) * tests as f64) as u64
}

/// About how long a streaming core takes over `steps`.
pub fn expected_step_cycles(config: &ClaConfig, steps: usize) -> u64 {
    let cycles = cla::timing::StepCycles::new(&cla::Sizes::new(config));
    cycles.typical.saturating_mul(steps as u64)
}

/// Compiles the core as suits a run of about `cycles`.
pub fn build_core(config: &Config, options: BuildOptions, cycles: u64) -> Result<Core> {
    let profile = if cycles < LONG_RUN_CYCLES { Profile::Quick } else { Profile::Fast };
    let _meter = (options.engine != EngineKind::Simulator)
        .then(|| Meter::waiting("building with Verilator, unless the build is cached"));
    Core::build(config, &BuildOptions { profile, ..options })
}
