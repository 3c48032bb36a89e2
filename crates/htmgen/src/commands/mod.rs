//! The commands, one a file. Each has an `Args` and a `run`.

mod calibrate;
mod classify;
mod completions;
mod cosim;
mod doctor;
mod estimate;
mod explore;
mod generate;
mod labelled;
mod nab;
mod presets;
mod regress;
mod report;
mod stream;
mod synth;
mod train;

use anyhow::Result;

use crate::output::Outcome;

pub use stream::HEADER_START as ROWS_MARK;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the built-in configs, or print one to edit
    Presets(presets::Args),
    /// Write a core's Verilog and its integration files
    Generate(generate::Args),
    /// Train a core, test it, and save what it learned
    Train(train::Args),
    /// Classify images with a saved model
    Classify(classify::Args),
    /// Run a cla core over a series, and write each row's prediction and anomaly
    Stream(stream::Args),
    /// Run and score the Numenta Anomaly Benchmark
    Nab(nab::Args),
    /// Compare the model, the simulator and Verilator on the same input
    Cosim(cosim::Args),
    /// Co-simulate random configs under random stimuli
    Regress(regress::Args),
    /// Calculate a core's budget, without any external tool
    Estimate(estimate::Args),
    /// Measure area and clock with Yosys, and OpenSTA or nextpnr
    Synth(synth::Args),
    /// Make the tech file that `estimate` takes, for a cell library or an FPGA family
    Calibrate(calibrate::Args),
    /// Search capacity and parallelism for the best designs within your limits
    Explore(explore::Args),
    /// Draw a config, a trained model or a search as one HTML page
    Report(report::Args),
    /// Check the external tools, and say how to get those that are missing
    Doctor,
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Command::Presets(args) => presets::run(args),
            Command::Generate(args) => generate::run(args),
            Command::Train(args) => train::run(args),
            Command::Classify(args) => classify::run(args),
            Command::Stream(args) => stream::run(args),
            Command::Nab(args) => nab::run(args),
            Command::Cosim(args) => cosim::run(args),
            Command::Regress(args) => regress::run(args),
            Command::Estimate(args) => estimate::run(args),
            Command::Synth(args) => synth::run(args),
            Command::Calibrate(args) => calibrate::run(args),
            Command::Explore(args) => explore::run(args),
            Command::Report(args) => report::run(args),
            Command::Doctor => Ok(doctor::run()),
            Command::Completions(args) => completions::run(args),
        }
    }
}
