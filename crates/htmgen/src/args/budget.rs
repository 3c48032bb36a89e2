//! What a budget assumes, and the limits on it.

use std::path::PathBuf;

use anyhow::Result;
use htm_budget::{
    DEFAULT_TECH, Limits, Memories, Options, Tech, parse_area, parse_count, parse_memory,
};

use super::VariantArgs;

#[derive(Clone, Copy, clap::ValueEnum)]
enum MemoryStyle {
    /// SRAM macros or an FPGA's RAM, wherever they are smaller than flip-flops
    Macros,
    /// Flip-flops only
    Flops,
}

#[derive(clap::Args)]
pub struct TechArgs {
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
}

impl TechArgs {
    pub fn load(&self) -> Result<(Tech, Options)> {
        let memories = match self.memories {
            MemoryStyle::Macros => Memories::Macros,
            MemoryStyle::Flops => Memories::Flops,
        };
        let (variant, clock_mhz) = (self.variant.get(), self.clock_mhz);
        Ok((
            Tech::load(&self.tech)?,
            Options { variant, memories, clock_mhz, ..Options::default() },
        ))
    }

    pub fn is_default(&self) -> bool {
        self.tech.as_os_str() == DEFAULT_TECH
            && self.load().is_ok_and(|(_, options)| options == Options::default())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits, which exit 1 when they are not met")]
pub struct LimitArgs {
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
    pub fn get(&self) -> Limits {
        Limits {
            area_um2: self.max_area,
            memory_bits: self.max_memory,
            luts: self.max_luts,
            block_rams: self.max_block_rams,
            cycles_per_inference: self.max_cycles,
        }
    }
}
