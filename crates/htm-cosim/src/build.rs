//! A config compiled for its engines, ready to run any number of times.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use htm_blocks::{Variant, core_design};
use htm_config::Config;
use netlist::Design;
use netlist_sim::Simulator;
use netlist_verilog::VerilogFile;
use verilator_sys::{Options, Profile, Source, TraceFormat};
use walkdir::WalkDir;

use crate::engine::{Engine, LockStep, Simulated, Verilated, VerilatedModel};

/// What runs the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineKind {
    /// The netlist simulator.
    Simulator,
    /// The Verilog, under Verilator.
    Verilator,
    /// Both, compared on every output in every cycle.
    LockStep,
}

/// Settings of [`Core::build`]. The default is a learning core in the simulator.
#[derive(Clone, Debug)]
pub struct BuildOptions {
    /// What runs the core.
    pub engine: EngineKind,
    /// Whether the core learns.
    pub variant: Variant,
    /// A folder whose Verilog Verilator runs in place of freshly generated files.
    pub rtl: Option<PathBuf>,
    /// Verilator's build time against its speed.
    pub profile: Profile,
    /// Lets Verilator write [`RunOptions::waveform`]. The simulator always can.
    pub traceable: bool,
}

impl Default for BuildOptions {
    fn default() -> BuildOptions {
        EngineKind::Simulator.into()
    }
}

impl From<EngineKind> for BuildOptions {
    fn from(engine: EngineKind) -> BuildOptions {
        let (variant, profile) = (Variant::Learning, Profile::Quick);
        BuildOptions { engine, variant, rtl: None, profile, traceable: false }
    }
}

/// Settings of one run. The default is a host that never pauses, and watches nothing.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Decides the power-up contents and the pauses.
    pub seed: u64,
    /// Makes sources idle and sinks stall at random, on every channel.
    pub pauses: bool,
    /// A VCD file to write: of the whole run for a driver, and only of the cycles that led to a
    /// mismatch for a check. In lock step, Verilator's goes beside it as `NAME.verilator.vcd`.
    pub waveform: Option<PathBuf>,
    /// The cycle at which the waveform starts.
    pub waveform_from: u64,
    /// Counts FSM states and covers in the simulator.
    pub coverage: bool,
}

/// A compiled core.
pub struct Core {
    config: Config,
    options: BuildOptions,
    simulator: Option<Mutex<Simulator>>,
    verilated: Option<VerilatedModel>,
}

impl Core {
    /// Generates the core and compiles it. Verilator's builds are cached.
    pub fn build(config: &Config, options: &BuildOptions) -> Result<Core> {
        let design = core_design(config, options.variant)?;
        let runs = |engine| [engine, EngineKind::LockStep].contains(&options.engine);
        let verilated = runs(EngineKind::Verilator).then(|| verilate(&design, options));
        ensure!(
            verilated.is_some() || options.rtl.is_none(),
            "only Verilator can run a folder of Verilog"
        );
        let simulator = runs(EngineKind::Simulator).then(|| Simulator::new(design.top()));
        Ok(Core {
            config: config.clone(),
            options: options.clone(),
            simulator: simulator.transpose()?.map(Mutex::new),
            verilated: verilated.transpose()?,
        })
    }

    /// What it was made from.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// How it was built.
    pub fn options(&self) -> &BuildOptions {
        &self.options
    }

    /// A new copy of the core, which a [`Bus`](crate::axi::Bus) powers up.
    pub fn engine(&self, coverage: bool) -> Result<Box<dyn Engine>> {
        let simulated = self.simulator.as_ref().map(|simulator| {
            let mut simulator = simulator.lock().unwrap_or_else(PoisonError::into_inner).fork();
            if coverage {
                simulator.start_coverage()?;
            }
            Simulated::new(simulator)
        });
        let verilated = self.verilated.as_ref().map(Verilated::new);
        Ok(match (simulated.transpose()?, verilated.transpose()?) {
            (Some(simulated), Some(verilated)) => Box::new(LockStep::new(simulated, verilated)),
            (Some(simulated), None) => Box::new(simulated),
            (None, verilated) => Box::new(verilated.context("the core has no engine")?),
        })
    }
}

fn verilate(design: &Design, options: &BuildOptions) -> Result<VerilatedModel> {
    let trace = options.traceable.then_some(TraceFormat::Vcd);
    let verilator = Options { trace, ..options.profile.into() };
    let source = |file: VerilogFile| Source::new(file.name, file.text);
    let build = |mut sources: Vec<Source>| {
        sources.insert(0, source(netlist_verilog::verilator_settings(design)));
        VerilatedModel::build(design, &sources, &verilator)
    };
    let Some(folder) = &options.rtl else {
        return build(netlist_verilog::emit(design)?.into_iter().map(source).collect());
    };
    read_sources(folder, &design.full_name(design.top()))
        .and_then(build)
        .with_context(|| format!("the Verilog in {}", folder.display()))
}

/// Every Verilog file in and below `folder`. One of them must declare `top`.
fn read_sources(folder: &Path, top: &str) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        let extension = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
        if entry.file_type().is_file() && ["v", "sv", "vh", "svh"].iter().any(|e| extension == *e) {
            let source = Source::read(entry.path())?;
            // A block that was also generated alone repeats some of the core's files.
            if sources.iter().all(|known: &Source| known.text != source.text) {
                sources.push(source);
            }
        }
    }
    ensure!(!sources.is_empty(), "there is no .v or .sv file; give the folder that holds them");
    let declares_top = |source: &Source| {
        let text = String::from_utf8_lossy(&source.text);
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.windows(2).any(|pair| pair == ["module", top])
    };
    ensure!(
        sources.iter().any(declares_top),
        "no file declares module `{top}`; use the config that it was generated from"
    );
    Ok(sources)
}
