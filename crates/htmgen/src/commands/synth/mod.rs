//! `htmgen synth`.

mod asic;
mod fpga;

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use htm_blocks::{block_design, core_design};
use htm_budget::Tech;
use htm_synth::{DEVICES, Device, TimingPath};
use netlist::Design;

pub use self::asic::sram_paths;
use crate::args::{ConfigArgs, VariantArgs};
use crate::output::{Outcome, note, table};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true).args(["liberty", "fpga"]))]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    variant: VariantArgs,
    /// A standard-cell library, plain or gzipped
    #[arg(long, value_name = "FILE")]
    liberty: Option<PathBuf>,
    #[command(flatten)]
    cells: asic::Args,
    /// An FPGA to place and route on
    #[arg(long, value_name = "DEVICE", ignore_case = true, value_parser = device_parser())]
    fpga: Option<Device>,
    /// The clock to meet; missing it exits 1 [default: aim at 100, or 50 on an FPGA, and exit 0]
    #[arg(long, value_name = "MHZ")]
    clock_mhz: Option<f64>,
    /// One block alone, in place of the core
    #[arg(long, value_name = "NAME")]
    block: Option<String>,
    /// The tech to estimate with [default: the built-in one for the library or FPGA]
    #[arg(long, value_name = "NAME_OR_FILE")]
    tech: Option<PathBuf>,
    /// Where the scripts and results stay [default: out/synth-TOP-TARGET]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn device_parser() -> impl TypedValueParser<Value = Device> {
    PossibleValuesParser::new(DEVICES.map(|device| device.name)).try_map(|name| {
        DEVICES.into_iter().find(|device| device.name.eq_ignore_ascii_case(&name)).ok_or(name)
    })
}

/// What both flows start from.
struct Job {
    design: Design,
    tech: Option<Tech>,
    clock_mhz: Option<f64>,
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (config, variant) = (args.config.load()?, args.variant.get());
    let design = match &args.block {
        Some(block) => block_design(&config, variant, block)?,
        None => core_design(&config, variant)?,
    };
    let tech = args.tech.map(Tech::load).transpose()?;
    let job = Job { design, tech, clock_mhz: args.clock_mhz, out: args.out };
    match args.fpga {
        Some(device) => fpga::run(&job, device),
        None => asic::run(&job, &args.liberty.unwrap_or_default(), &args.cells),
    }
}

impl Job {
    fn folder(&self, target: &str) -> PathBuf {
        let top = self.design.full_name(self.design.top());
        let target = target.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        self.out
            .clone()
            .unwrap_or_else(|| ["out", &format!("synth-{top}-{target}")].iter().collect())
    }

    /// Fails the run if the user asked for a clock and `fmax_mhz` does not show that it is met.
    fn check_clock(&self, fmax_mhz: Option<f64>, outcome: &mut Outcome) {
        let Some(wanted) = self.clock_mhz else { return };
        let is_met = fmax_mhz.is_some_and(|fmax| fmax >= wanted);
        outcome.row("target", format!("{wanted} MHz is {}met", if is_met { "" } else { "NOT " }));
        outcome.failed |= !is_met;
    }
}

fn progress(step: &str) {
    note(step);
}

/// A figure as estimated and as synthesised, and the estimate's error.
fn beside(name: &str, estimated: Option<f64>, synthesised: f64) -> [String; 4] {
    let error = estimated.filter(|_| synthesised > 0.0).map(|e| 100.0 * (e / synthesised - 1.0));
    [
        name.to_owned(),
        estimated.map_or(String::new(), |figure| format!("{figure:.0}")),
        format!("{synthesised:.0}"),
        error.map_or(String::new(), |error| format!("{error:+.1}")),
    ]
}

fn beside_heading(first: &str) -> [String; 4] {
    [first, "estimated", "synthesised", "error %"].map(String::from)
}

fn report_path(path: &TimingPath, outcome: &mut Outcome) {
    let points = path.points.iter().map(|p| [format!("{:.2}", p.arrival_ns), p.name.clone()]);
    let heading = ["ns", "critical path"].map(String::from);
    outcome.line(table(&[heading].into_iter().chain(points).collect::<Vec<_>>()) + "\n");
}
