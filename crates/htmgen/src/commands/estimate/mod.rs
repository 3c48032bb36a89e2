//! `htmgen estimate`.

mod energy;
mod text;

use std::path::PathBuf;

use anyhow::Result;
use htm_budget::{
    DEFAULT_TECH, Limits, Memories, Options, Tech, estimate, parse_area, parse_count, parse_memory,
};
use serde_json::to_value;

use crate::args::{ConfigArgs, TestArgs, VariantArgs};
use crate::output::Outcome;

#[derive(Clone, Copy, clap::ValueEnum)]
enum MemoryStyle {
    /// SRAM macros or an FPGA's RAM, wherever they are smaller than flip-flops
    Macros,
    /// Flip-flops only
    Flops,
}

#[derive(clap::Args)]
#[command(
    mut_arg("data", |data| data.requires("model")),
    mut_arg("limit", |limit| limit.requires("model"))
)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    variant: VariantArgs,
    /// sg13g2, sky130hd, ice40, ecp5, or a file from `htmgen calibrate`
    #[arg(long, value_name = "NAME_OR_FILE", default_value = DEFAULT_TECH)]
    tech: PathBuf,
    /// What memories are made of
    #[arg(long, value_enum, ignore_case = true, default_value = "macros")]
    memories: MemoryStyle,
    /// The clock, for throughput and power
    #[arg(long, value_name = "MHZ", default_value_t = Options::default().clock_mhz)]
    clock_mhz: f64,
    /// The size of the training set, for the bound on training cycles
    #[arg(long, value_name = "N", default_value_t = Options::default().training_patterns as u32)]
    patterns: u32,
    /// Add the energy of an inference, by simulating this trained model on --data
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    data: TestArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits, which exit 1 when exceeded")]
struct LimitArgs {
    /// Logic and memories, as in 3mm2; a plain number is um2
    #[arg(long, value_name = "AREA", value_parser = parse_area)]
    max_area: Option<f64>,
    /// All memories, as in 96KB; a plain number is bits
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    max_memory: Option<f64>,
    /// An FPGA's LUTs
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_luts: Option<f64>,
    /// An FPGA's block RAMs
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_block_rams: Option<f64>,
    /// Cycles from one inference to the next
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_cycles: Option<f64>,
}

impl LimitArgs {
    fn get(&self) -> Limits {
        Limits {
            area_um2: self.max_area,
            memory_bits: self.max_memory,
            luts: self.max_luts,
            block_rams: self.max_block_rams,
            cycles_per_inference: self.max_cycles,
        }
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let (config, tech) = (args.config.load()?, Tech::load(&args.tech)?);
    let options = Options {
        variant: args.variant.get(),
        memories: match args.memories {
            MemoryStyle::Macros => Memories::Macros,
            MemoryStyle::Flops => Memories::Flops,
        },
        clock_mhz: args.clock_mhz,
        training_patterns: args.patterns as usize,
    };
    let estimate = estimate(&config, &tech, &options)?;
    let exceeded = args.limits.get().exceeded(&estimate)?;

    let mut outcome = Outcome::default();
    text::report(&estimate, &mut outcome);
    for (key, value) in to_value(&estimate)?.as_object().into_iter().flatten() {
        outcome.set(key, value.clone());
    }
    if let Some(model) = &args.model {
        energy::report(&config, &tech, &options, model, &args.data, &mut outcome)?;
    }
    exceeded.iter().for_each(|excess| outcome.row("EXCEEDED", excess));
    outcome.failed = !exceeded.is_empty();
    outcome.set("exceeded", exceeded);
    Ok(outcome)
}
